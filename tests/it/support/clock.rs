use std::{sync::Mutex, time::Duration};

use chrono::{DateTime, Utc};
use tokio::sync::watch;
use yourcall::Clock;

use super::eventually;

pub struct ManualClock {
    now: watch::Sender<DateTime<Utc>>,
    alarms: Mutex<Vec<DateTime<Utc>>>,
    /// How far the steady time is ahead of the date.
    set_back_by: Mutex<Duration>,
}

impl ManualClock {
    pub fn new() -> Self {
        Self {
            now: watch::Sender::new("2027-01-15T08:00:00Z".parse().unwrap()),
            alarms: Mutex::default(),
            set_back_by: Mutex::default(),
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

    /// Moves the date, and not the steady time.
    pub fn set_back(&self, seconds: u64) {
        let length = Duration::from_secs(seconds);
        *self.set_back_by.lock().unwrap() += length;
        self.now.send_modify(|now| *now -= length);
    }

    /// So that `sleeping_for` is not misled by a server that has stopped.
    pub fn forget_alarms(&self) {
        self.alarms.lock().unwrap().clear();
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

    fn steady(&self) -> DateTime<Utc> {
        self.now() + *self.set_back_by.lock().unwrap()
    }

    async fn sleep_until_steady(&self, time: DateTime<Utc>) {
        let set_back_by = || *self.set_back_by.lock().unwrap();
        self.alarms.lock().unwrap().push(time - set_back_by());
        self.now
            .subscribe()
            .wait_for(|now| *now + set_back_by() >= time)
            .await
            .unwrap();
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
