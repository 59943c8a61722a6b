//! Rides out restarts and throttling.

use std::{io::Write, time::Duration};

use tokio::time::{Instant, sleep};

use crate::client::{self, Error};

/// A server that was never reached is more likely absent than restarting.
pub const FIRST_CONTACT: Duration = Duration::from_secs(10);
pub const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

/// Repeats requests that are safe to repeat.
#[derive(Clone)]
pub struct RetryPolicy {
    began: Instant,
    give_up_at: Option<Instant>,
    reached: bool,
}

impl RetryPolicy {
    pub fn new(limit: Option<Duration>) -> Self {
        let began = Instant::now();
        Self {
            began,
            give_up_at: limit.map(|limit| began + limit),
            reached: false,
        }
    }

    /// For a server that has answered before, and so is waited for however long it is away.
    pub fn in_contact(self) -> Self {
        Self {
            reached: true,
            ..self
        }
    }

    /// None if there is no limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.give_up_at
            .map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Returns the first success, a lasting error, or the last error once time is up.
    pub async fn persist<T, F: Future<Output = client::Result<T>>>(
        &mut self,
        request: impl Fn() -> F,
    ) -> client::Result<T> {
        let (mut backoff, mut told) = (FIRST_BACKOFF, false);
        loop {
            let result = request().await;
            self.reached |= !matches!(result, Err(Error::Unreachable(_)));
            let error = match result {
                Err(error) if error.is_transient() => error,
                done => return done,
            };
            let absent =
                !self.reached && self.give_up_at.is_none() && self.began.elapsed() > FIRST_CONTACT;
            if absent || self.time_left() == Some(Duration::ZERO) {
                return Err(error);
            }
            if !std::mem::replace(&mut told, true) {
                writeln!(std::io::stderr(), "Trying again: {error}.").ok();
            }
            let wait = match error {
                Error::Api {
                    retry_after: Some(wait),
                    ..
                } => wait,
                _ => backoff,
            };
            sleep(self.time_left().map_or(wait, |left| left.min(wait))).await;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
        }
    }
}
