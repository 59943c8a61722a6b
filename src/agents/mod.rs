//! What AI agents ask through. Like the commands, these are ordinary clients of the API.

mod asking;
pub mod hook;
mod identity;
pub mod mcp;
mod parent;
mod precedents;
mod presence;
mod relay;
mod repository;
pub mod setup;
mod surroundings;
mod transcript;

pub use identity::{Identity, Program};
pub use parent::Parent;
pub use repository::Repository;
pub use surroundings::{Stated, Surroundings};

use crate::client::Client;

/// One session of an agent, and its connection to the server.
#[derive(Clone)]
pub struct Agent {
    client: Client,
    identity: Identity,
}

impl Agent {
    pub fn new(client: Client, identity: Identity) -> Self {
        Self {
            client: client.in_run(identity.run.clone()),
            identity,
        }
    }

    /// The same agent, asking and waiting in this run.
    fn in_run(&self, run: Option<String>) -> Self {
        let identity = Identity {
            run,
            ..self.identity.clone()
        };
        Self::new(self.client.clone(), identity)
    }
}
