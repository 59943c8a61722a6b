//! The commands that connect yourcall to agents, and to other tools' files.

pub mod agents;
pub mod bridge;
pub mod export;
pub mod import;
mod rstack_lock;
