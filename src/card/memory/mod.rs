//! What a team remembers and has learned.

pub mod learnings;
pub mod pairings;
pub mod remembered;
