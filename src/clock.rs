//! The only reading of the time.

use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, SubsecRound, Utc};

/// The server's source of time. Tests pass one that they move by hand.
#[async_trait]
pub trait Clock: Send + Sync + 'static {
    fn now(&self) -> DateTime<Utc>;

    /// Returns once `now` has reached `time`.
    async fn sleep_until(&self, time: DateTime<Utc>);
}

pub(crate) struct SystemClock;

/// The system's timers stand still during a suspend, so a long sleep looks at the time again this often.
const LONGEST_NAP: Duration = Duration::from_secs(60);

#[async_trait]
impl Clock for SystemClock {
    /// In whole milliseconds, as the database keeps it.
    fn now(&self) -> DateTime<Utc> {
        Utc::now().trunc_subsecs(3)
    }

    async fn sleep_until(&self, time: DateTime<Utc>) {
        while time > self.now() {
            tokio::time::sleep(
                (time - self.now())
                    .to_std()
                    .unwrap_or_default()
                    .min(LONGEST_NAP),
            )
            .await;
        }
    }
}
