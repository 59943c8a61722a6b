//! The commands that connect AI agents, and those that oversee them.

pub mod checks;
pub mod hook;
pub mod init;
pub mod mcp;
pub mod overview;
pub mod standing;

use std::path::PathBuf;

use super::Session;
use crate::agents::Surroundings;

/// Those of an agent that works in `folder`, or else where this command was started.
fn surroundings(session: &Session, folder: Option<PathBuf>) -> Surroundings {
    let folder = folder
        .or_else(|| std::env::current_dir().ok())
        .unwrap_or_default();
    Surroundings::local(folder, |name| session.var(name))
}
