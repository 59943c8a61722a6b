//! What is kept of earlier answers: memories, runs and learnings.

pub(super) mod learning;
pub(super) mod recall;
pub(super) mod replay;
pub(super) mod reuse;
pub(super) mod run;
