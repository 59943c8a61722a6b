//! The only reading of the time.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use chrono::{DateTime, SubsecRound, Utc};

/// The server's source of time. Tests pass one that they move by hand.
#[async_trait]
pub trait Clock: Send + Sync + 'static {
    fn now(&self) -> DateTime<Utc>;

    /// Returns once `now` has reached `time`.
    async fn sleep_until(&self, time: DateTime<Utc>);

    /// A time that does not jump when the date is set. Waits are measured by it, and it is never stored.
    fn steady(&self) -> DateTime<Utc> {
        self.now()
    }

    /// Returns once `steady` has reached `time`.
    async fn sleep_until_steady(&self, time: DateTime<Utc>) {
        self.sleep_until(time).await;
    }
}

pub(crate) struct SystemClock;

/// The system's timers stand still during a suspend, so a long sleep looks at the time again this often.
const LONGEST_NAP: Duration = Duration::from_secs(60);

static START: LazyLock<(Instant, DateTime<Utc>)> = LazyLock::new(|| (Instant::now(), Utc::now()));

#[async_trait]
impl Clock for SystemClock {
    fn steady(&self) -> DateTime<Utc> {
        let (instant, time) = *START;
        time + instant.elapsed()
    }

    async fn sleep_until_steady(&self, time: DateTime<Utc>) {
        if let Ok(length) = (time - self.steady()).to_std() {
            tokio::time::sleep(length).await;
        }
    }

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
