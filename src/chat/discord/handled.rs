//! Keeps an interaction from being handled twice.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use crate::domain::Timestamp;

/// How old a signed request may be. Discord documents no window, so this is Slack's.
pub const REPLAY_WINDOW: Duration = Duration::from_secs(300);

/// The interactions seen lately, since Discord may deliver one twice and anyone may replay a request.
#[derive(Default)]
pub struct Handled(Mutex<HashMap<String, Timestamp>>);

impl Handled {
    /// Notes the interaction, and returns whether this is the first time.
    pub fn is_new(&self, id: String, now: Timestamp) -> bool {
        let mut seen = self.0.lock().expect("not poisoned");
        // Old entries are cleared just before the map would grow.
        if seen.len() == seen.capacity() {
            seen.retain(|_, at| *at + 2 * REPLAY_WINDOW > now);
        }
        seen.insert(id, now).is_none()
    }
}
