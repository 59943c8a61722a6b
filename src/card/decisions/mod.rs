//! Decisions and batches: their cards, the messages under those, and their private views and forms.

mod approval;
pub(super) mod askers;
pub mod batch;
pub(super) mod controls;
mod details;
pub mod forms;
pub mod joiners;
pub mod lists;
pub mod look_alikes;
mod message;
mod people;
mod request;
mod small_print;
pub mod standing;
pub mod thread;
mod verdict;
pub mod written;

pub use askers::Askers;
pub use details::details;
pub use lists::Listed;
pub use message::{Audience, Resemblance, Tally, decision, moved, outcome, question};
pub use people::Called;
pub(super) use people::{author, labelled_reason, owners, settler};
pub(super) use verdict::Verdict;
