//! Earlier decisions that look like a new request. Likeness settles nothing: it only finds the
//! candidates, which the asking agent or an owner then judges.

pub(super) mod look_alike;
pub(super) mod offers;
pub(super) mod pairing;
pub(super) mod precedent;
pub mod ranking;
pub(super) mod wording;

#[cfg(test)]
mod tests;
