//! The commands that need the server's own code, and not just its API.

mod database;
mod demo;
mod logging;
mod serve;

use std::sync::Arc;

pub use database::{back_up, copy_database};
pub use demo::demo;
pub use serve::serve;

use super::{Session, command::DatabaseArgs};
use crate::{clock::SystemClock, config::Config, server::Platforms, wire::Check};

/// For `doctor` when no server answers: checks the chat tokens in these settings, though not the
/// teams' channels.
pub async fn check_chats(config: &Config) -> anyhow::Result<Vec<Check>> {
    let chats = Platforms::new(config, Arc::new(SystemClock))?.chats;
    if chats.is_empty() {
        return Ok(vec![Check::note("chat", "not checked")]);
    }
    Ok(chats.diagnose(&[]).await)
}

impl DatabaseArgs {
    /// The settings, with this flag laid over them.
    fn config(self, session: &Session) -> anyhow::Result<Config> {
        session
            .clone()
            .with("YOURCALL_DATABASE_URL", self.database_url)
            .config()
    }
}
