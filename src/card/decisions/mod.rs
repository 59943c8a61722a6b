//! Decisions and batches: their cards, the messages under those, and their private views and forms.

mod approval;
mod askers;
pub mod batch;
mod controls;
mod details;
pub mod forms;
pub mod joiners;
pub mod lists;
pub mod look_alikes;
mod message;
mod people;
mod request;
mod small_print;
pub mod thread;
mod verdict;

pub use askers::Askers;
pub use details::details;
pub use lists::Listed;
pub use message::{Audience, Resemblance, Tally, decision, moved, outcome, question};
pub(super) use people::{author, owners, settler};
pub(super) use verdict::Verdict;
