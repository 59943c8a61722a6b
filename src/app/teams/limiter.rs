//! The caps on each team's request rate, and on its costly reads.

use std::{
    collections::HashMap,
    num::NonZeroU32,
    sync::{Arc, Mutex},
};

use tokio::sync::OwnedMutexGuard;

use crate::domain::{Caller, Refusal, Role, TeamId, Timestamp};

pub struct Limiter {
    per_second: NonZeroU32,
    buckets: Mutex<HashMap<BucketKey, Bucket>>,
    turns: Mutex<HashMap<TeamId, Arc<tokio::sync::Mutex<()>>>>,
}

/// A team's askers have one bucket and everyone else another, so that a runaway agent cannot lock
/// out the person who comes to answer it or to revoke its token.
#[derive(PartialEq, Eq, Hash)]
struct BucketKey {
    team: TeamId,
    is_for_askers: bool,
}

/// An allowance of requests. It refills at a steady rate, and holds one second's worth.
struct Bucket {
    requests_left: f64,
    refilled_at: Timestamp,
}

impl Bucket {
    /// Takes one request out, if there is one.
    fn take(&mut self, per_second: f64, now: Timestamp) -> bool {
        let seconds = (now - self.refilled_at).as_seconds_f64().max(0.0);
        self.requests_left = per_second.min(self.requests_left + per_second * seconds);
        self.refilled_at = now;
        if self.requests_left < 1.0 {
            return false;
        }
        self.requests_left -= 1.0;
        true
    }
}

impl Limiter {
    pub fn new(per_second: NonZeroU32) -> Self {
        Self {
            per_second,
            buckets: Mutex::default(),
            turns: Mutex::default(),
        }
    }

    /// Waits for the team's turn. A team has one digest, retro or search at a time, which leaves
    /// connections and cores to the other teams.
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
        let per_second = f64::from(self.per_second.get());
        let key = BucketKey {
            team: caller.team,
            is_for_askers: caller.token.role == Role::Ask,
        };
        let full = Bucket {
            requests_left: per_second,
            refilled_at: now,
        };
        let mut buckets = self.buckets.lock().expect("not poisoned");
        if buckets.entry(key).or_insert(full).take(per_second, now) {
            Ok(())
        } else {
            Err(Refusal::TooFast(self.per_second.get()))
        }
    }
}
