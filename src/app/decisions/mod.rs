//! Asking, answering and every other change to a decision.

pub(super) mod approvals;
pub(super) mod ask;
pub(super) mod batches;
pub(super) mod in_chat;
pub(super) mod overrule;
pub(super) mod read;
pub(super) mod rounds;
pub(super) mod runs;
pub(super) mod settle;
