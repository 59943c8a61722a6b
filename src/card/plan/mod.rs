//! A plan's messages: its summary, which starts its thread, the turns in that thread, and its private pages.

mod document;
mod jobs;
pub mod pages;
mod parts;
mod review;
mod summary;
mod turn;

pub use document::{brief, whole};
pub use jobs::job;
pub use review::{outdated, review, review_with_revision};
pub use summary::{summary, summary_with_model};
pub use turn::turn;

pub use crate::card::buttons::handle;
