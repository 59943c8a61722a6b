//! Precedents and look-alikes: finding them, handing them to agents and owners, and keeping what
//! people say of them.

mod finding;
pub(super) mod index;
pub(super) mod joining;
mod look_alikes;
pub(super) mod meaning;
mod offering;
mod pairings;
