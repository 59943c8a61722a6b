//! A plan's messages: its summary, which starts its thread, the turns in that thread, and its private pages.

pub mod pages;
mod parts;
mod review;
mod summary;
mod turn;

pub use review::{outdated, review, whole};
pub use summary::summary;
pub use turn::turn;

pub use crate::card::buttons::handle;
