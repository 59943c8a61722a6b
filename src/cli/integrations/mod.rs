//! The commands that connect yourcall to other tools' files.

pub mod bridge;
pub mod export;
pub mod import;
mod rstack_lock;
