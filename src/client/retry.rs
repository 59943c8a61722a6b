//! Rides out restarts and throttling.

use std::{io::Write, time::Duration};

use tokio::time::{Instant, sleep};

use crate::{
    client::{self, Error},
    wire::ErrorCode,
};

/// How long a server is waited for at first. One that was never reached is more likely absent than
/// restarting.
pub const FIRST_CONTACT: Duration = Duration::from_secs(10);
pub const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

/// Repeats requests that are safe to repeat.
#[derive(Clone)]
pub struct RetryPolicy {
    began: Instant,
    give_up_at: Option<Instant>,
    reached: bool,
    waits_for_room: bool,
}

impl RetryPolicy {
    pub fn new(limit: Option<Duration>) -> Self {
        let began = Instant::now();
        Self {
            began,
            give_up_at: limit.map(|limit| began + limit),
            reached: false,
            waits_for_room: true,
        }
    }

    /// For a server that has answered before, and so is waited for however long it is away.
    pub fn in_contact(self) -> Self {
        Self {
            reached: true,
            ..self
        }
    }

    /// Gives up if the team takes no more open decisions, since only people can change that.
    pub fn without_waiting_for_room(self) -> Self {
        Self {
            waits_for_room: false,
            ..self
        }
    }

    /// The time until it gives up, or `None` if there is no limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.give_up_at
            .map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Returns the first success, a lasting error, or the last error once time is up.
    pub async fn persist<T, F: Future<Output = client::Result<T>>>(
        &mut self,
        request: impl Fn() -> F,
    ) -> client::Result<T> {
        let mut backoff = FIRST_BACKOFF;
        let mut is_first_failure = true;
        loop {
            let result = request().await;
            if !matches!(result, Err(Error::Unreachable(_))) {
                self.reached = true;
            }
            let error = match result {
                Err(error) if error.is_transient() => error,
                done => return done,
            };
            if self.should_give_up()
                || (!self.waits_for_room && error.has_code(ErrorCode::TooManyOpen))
            {
                return Err(error);
            }
            if is_first_failure {
                writeln!(std::io::stderr(), "Trying again: {error}.").ok();
                is_first_failure = false;
            }
            let wait = error.retry_after().unwrap_or(backoff);
            sleep(self.time_left().map_or(wait, |left| left.min(wait))).await;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
        }
    }

    fn should_give_up(&self) -> bool {
        match self.time_left() {
            Some(left) => left.is_zero(),
            None => !self.reached && self.began.elapsed() > FIRST_CONTACT,
        }
    }
}
