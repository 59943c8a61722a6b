//! How queries run: connections, the writers and their queue, transactions, leases and replicas.

pub mod backup;
mod connection;
pub mod copy;
mod counters;
pub mod leases;
mod migrations;
pub mod pace;
pub mod postgres;
mod query;
mod queue;
pub mod readers;
pub mod replicas;
pub mod row;
pub mod sqlite;
mod sqlite_writer;
pub mod tx;
pub mod writer;

pub(super) use query::{Pool, Sql, Value, sql};
pub(super) use row::Row;
