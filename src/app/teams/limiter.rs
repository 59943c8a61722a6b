//! The caps on each team's request rate, and on its costly reads.

use std::{
    collections::HashMap,
    num::NonZeroU32,
    sync::{Arc, Mutex},
};

use tokio::sync::OwnedMutexGuard;

use crate::domain::{Caller, Refusal, Role, TeamId, Timestamp};

/// Token buckets that hold one second's worth. Askers have one bucket and everyone else another, so
/// that a runaway agent cannot lock out the person who comes to answer it or revoke its token.
pub struct Limiter {
    per_second: NonZeroU32,
    buckets: Mutex<HashMap<(TeamId, bool), (f64, Timestamp)>>,
    turns: Mutex<HashMap<TeamId, Arc<tokio::sync::Mutex<()>>>>,
}

impl Limiter {
    pub fn new(per_second: NonZeroU32) -> Self {
        Self {
            per_second,
            buckets: Mutex::default(),
            turns: Mutex::default(),
        }
    }

    /// A team has one digest, retro or search at a time, which leaves connections and cores to the others.
    pub async fn costly_turn(&self, team: TeamId) -> OwnedMutexGuard<()> {
        let turn = self
            .turns
            .lock()
            .expect("not poisoned")
            .entry(team)
            .or_default()
            .clone();
        turn.lock_owned().await
    }

    pub fn admit(&self, caller: &Caller, now: Timestamp) -> Result<(), Refusal> {
        let full = f64::from(self.per_second.get());
        let mut buckets = self.buckets.lock().expect("not poisoned");
        let (level, filled_at) = buckets
            .entry((caller.team, caller.token.role == Role::Ask))
            .or_insert((full, now));
        *level = full.min(*level + full * (now - *filled_at).as_seconds_f64().max(0.0));
        *filled_at = now;
        if *level < 1.0 {
            return Err(Refusal::TooFast(self.per_second.get()));
        }
        *level -= 1.0;
        Ok(())
    }
}
