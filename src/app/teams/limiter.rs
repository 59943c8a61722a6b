//! The caps on each team's request rate, and on its costly reads.

use std::{collections::HashMap, num::NonZeroU32, sync::Mutex, time::Duration};

use tokio::sync::OwnedMutexGuard;

use super::turns::Turns;
use crate::domain::{Caller, Refusal, Role, TeamId, Timestamp, TokenId};

/// A token that has been silent for this long has no share of its team's rate.
const ACTIVE_FOR: Duration = Duration::from_secs(2);

pub struct Limiter {
    per_second: NonZeroU32,
    buckets: Mutex<HashMap<BucketKey, Allowance>>,
    turns: Turns,
}

/// A team's askers have one bucket and everyone else another, so that a runaway agent cannot lock
/// out the person who comes to answer it or to revoke its token.
#[derive(PartialEq, Eq, Hash)]
struct BucketKey {
    team: TeamId,
    is_for_askers: bool,
}

/// Whoever comes first may use what the team has left. Each token is sure of an equal share besides.
struct Allowance {
    common: Bucket,
    shares: HashMap<TokenId, Bucket>,
}

impl Allowance {
    fn take(&mut self, token: TokenId, per_second: f64, now: Timestamp) -> bool {
        self.shares
            .retain(|_, share| now < share.refilled_at + ACTIVE_FOR);
        self.shares
            .entry(token)
            .or_insert(Bucket::full(per_second, now));
        let share = (per_second / self.shares.len() as f64).max(1.0);
        let own = self.shares.get_mut(&token).expect("inserted above");
        let is_within_share = own.take(share, now);
        self.common.take(per_second, now) || is_within_share
    }
}

/// A number of requests. It refills at a steady rate, and holds one second's worth.
struct Bucket {
    requests_left: f64,
    refilled_at: Timestamp,
}

impl Bucket {
    fn full(per_second: f64, now: Timestamp) -> Self {
        Self {
            requests_left: per_second,
            refilled_at: now,
        }
    }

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
            turns: Turns::default(),
        }
    }

    /// Waits for the team's turn. A team has one digest, retro or search at a time, which leaves
    /// connections and cores to the other teams.
    pub async fn costly_turn(&self, team: TeamId) -> OwnedMutexGuard<()> {
        self.turns.take(team).await
    }

    pub fn admit(&self, caller: &Caller, now: Timestamp) -> Result<(), Refusal> {
        let per_second = f64::from(self.per_second.get());
        let key = BucketKey {
            team: caller.team,
            is_for_askers: caller.token.role == Role::Ask,
        };
        let mut buckets = self.buckets.lock().expect("not poisoned");
        let allowance = buckets.entry(key).or_insert_with(|| Allowance {
            common: Bucket::full(per_second, now),
            shares: HashMap::new(),
        });
        if allowance.take(caller.token.id, per_second, now) {
            Ok(())
        } else {
            Err(Refusal::TooFast(self.per_second.get()))
        }
    }
}
