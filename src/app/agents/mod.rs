//! Agents: their coming and going, what they are told, and standing approvals.

mod messages;
mod presence;
mod standing;
