use std::{sync::Mutex, time::Duration};

use chrono::{DateTime, Utc};
use tokio::sync::watch;
use yourcall::Clock;

use super::eventually;

pub struct ManualClock {
    now: watch::Sender<DateTime<Utc>>,
    alarms: Mutex<Vec<DateTime<Utc>>>,
}

impl ManualClock {
    pub fn new() -> Self {
        Self {
            now: watch::Sender::new("2027-01-15T08:00:00Z".parse().unwrap()),
            alarms: Mutex::default(),
        }
    }

    pub fn advance(&self, seconds: u64) {
        self.now
            .send_modify(|now| *now += Duration::from_secs(seconds));
    }

    /// Sets it to a time in 2027 UTC, such as `03-24T08:00`, which may be in its past.
    pub fn set(&self, time: &str) {
        self.now
            .send_replace(format!("2027-{time}:00Z").parse().unwrap());
    }

    /// Waits until the server has gone to sleep for exactly this long.
    pub async fn sleeping_for(&self, seconds: u64) {
        let time = self.now() + Duration::from_secs(seconds);
        eventually("the server to sleep", async || {
            let mut alarms = self.alarms.lock().unwrap();
            alarms
                .iter()
                .position(|alarm| *alarm == time)
                .map(|index| alarms.swap_remove(index))
        })
        .await;
    }
}

#[async_trait::async_trait]
impl Clock for ManualClock {
    fn now(&self) -> DateTime<Utc> {
        *self.now.borrow()
    }

    async fn sleep_until(&self, time: DateTime<Utc>) {
        self.alarms.lock().unwrap().push(time);
        self.now
            .subscribe()
            .wait_for(|now| *now >= time)
            .await
            .unwrap();
    }
}
