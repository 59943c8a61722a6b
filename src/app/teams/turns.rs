//! Work of which each team does one piece at a time.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use tokio::sync::OwnedMutexGuard;

use crate::domain::TeamId;

#[derive(Default)]
pub struct Turns(Mutex<HashMap<TeamId, Arc<tokio::sync::Mutex<()>>>>);

impl Turns {
    /// Waits for the team's turn, which lasts until the result is dropped.
    pub async fn take(&self, team: TeamId) -> OwnedMutexGuard<()> {
        let turn = self
            .0
            .lock()
            .expect("not poisoned")
            .entry(team)
            .or_default()
            .clone();
        turn.lock_owned().await
    }
}
