//! Agents: their coming and going, what they are told, and standing approvals.

mod messages;
pub(super) mod presence;
mod standing;
