//! Remembers the members of user groups, since Slack lists only about twenty groups a minute.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use tokio::time::Instant;

use crate::chat::fault::Fault;

/// For reading, and while Slack throttles, a list this recent is used.
const OLDEST_LIST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Groups(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// Each group's members, and when they were listed.
    lists: HashMap<String, (Instant, Vec<String>)>,
    /// Until when Slack throttles, and the fault by which it said so.
    throttled: Option<(Instant, Fault)>,
}

impl Groups {
    /// `fetch` asks Slack, and is awaited only if that is needed and allowed.
    pub async fn members(
        &self,
        group: &str,
        fresh: bool,
        fetch: impl Future<Output = Result<Vec<String>, Fault>>,
    ) -> Result<Vec<String>, Fault> {
        if !fresh && let Some(members) = self.recent(group) {
            return Ok(members);
        }
        if let Some(throttle) = self.throttle() {
            return self.recent(group).ok_or(throttle);
        }
        match fetch.await {
            Ok(members) => {
                let list = (Instant::now(), members.clone());
                self.known().lists.insert(group.to_owned(), list);
                Ok(members)
            }
            Err(fault) => {
                let Some(wait) = fault.asked_wait() else {
                    return Err(fault);
                };
                self.known().throttled = Some((Instant::now() + wait, fault.clone()));
                self.recent(group).ok_or(fault)
            }
        }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().expect("not poisoned")
    }

    fn recent(&self, group: &str) -> Option<Vec<String>> {
        match self.known().lists.get(group) {
            Some((at, members)) if at.elapsed() < OLDEST_LIST => Some(members.clone()),
            _ => None,
        }
    }

    fn throttle(&self) -> Option<Fault> {
        match &self.known().throttled {
            Some((until, fault)) if Instant::now() < *until => Some(fault.clone()),
            _ => None,
        }
    }
}
