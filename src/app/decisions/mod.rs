//! Asking, answering and every other change to a decision.
//!
//! A use case here loads, applies and commits. The rules are in `domain/decisions`.

pub(super) mod announce;
mod answer;
pub(super) mod approvals;
pub(super) mod ask;
pub(super) mod attachments;
mod batches;
pub(super) mod bulk;
pub(super) mod commit;
pub(super) mod followers;
mod imports;
pub(super) mod in_chat;
pub(super) mod read;
pub(super) mod rounds;
pub(super) mod runs;
mod show;
pub(super) mod stars;
pub(super) mod taps;
pub(super) mod timers;
pub(super) mod written;
