//! Digests, retros and the other messages that are not a decision's.

pub(super) mod agreement;
pub(super) mod bulletin;
pub(super) mod digest;
pub(super) mod figures;
pub(super) mod news;
pub(super) mod retro;
#[cfg(test)]
mod tests;
