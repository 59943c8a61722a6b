//! What waits for a person: their queue, the message that greets the morning, and taking many ★s at once.

pub mod fold;
pub mod morning;
pub mod pending;
mod rows;
pub mod stars;

pub(super) use rows::{brief, open_button};
