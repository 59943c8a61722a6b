//! Decisions and batches: their cards, the messages under those, and their private views and forms.

mod approval;
pub(super) mod askers;
mod audience;
pub mod batch;
pub(super) mod controls;
mod details;
pub mod files;
pub mod forms;
pub mod joiners;
pub mod lists;
pub mod look_alikes;
mod message;
mod people;
mod request;
mod rerun;
mod small_print;
pub mod standing;
pub mod thread;
mod verdict;
pub mod written;

pub(super) use approval::approvers;
pub use askers::Askers;
pub use audience::{Audience, Resemblance, Tally};
pub use details::details;
pub use files::{FileState, Files};
pub use lists::Listed;
pub use message::{decision, moved, outcome, question};
pub use people::Called;
pub(super) use people::{author, labelled_reason, owners, settler};
pub(super) use verdict::Verdict;
