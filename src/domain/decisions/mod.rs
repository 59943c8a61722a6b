//! A decision, and the one function through which it changes.

pub(super) mod approval;
pub mod batch;
pub(super) mod decision;
pub(super) mod intake;
pub(super) mod rounds;
pub(super) mod silence;
