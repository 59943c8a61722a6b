//! How queries run: connections, the writer and its queue, transactions, leases and replicas.

pub mod copy;
pub mod db;
pub mod leases;
pub mod postgres;
mod queue;
pub mod replicas;
pub mod row;
pub mod sqlite;
pub mod tx;
pub mod writer;

pub(super) use db::{Pool, Row, Sql, Value, sql};
