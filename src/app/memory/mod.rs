//! Remembered answers, learnings and similar decisions.

pub(super) mod learnings;
pub(super) mod recall;
pub(super) mod study;
