//! Noticing that the agent's program, which started this process, has been killed.

use std::{os::unix::process::parent_id, time::Duration};

const CHECK_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct Parent(u32);

impl Parent {
    pub fn now() -> Self {
        Self(parent_id())
    }

    /// The children of a process that dies get another parent at once, even before it is reaped.
    pub fn has_died(self) -> bool {
        parent_id() != self.0
    }

    pub async fn death(self) {
        while !self.has_died() {
            tokio::time::sleep(CHECK_EVERY).await;
        }
    }
}
