//! Notices the agents that have stopped checking in.

use std::time::Duration;

use crate::{
    app::{self, App},
    domain::Timestamp,
    lanes::{Next, Worker},
};

const EVERY: Duration = Duration::from_secs(15);
/// While the server was stopped or asleep, no agent could check in. They get this long afterwards.
const GRACE: Duration = Duration::from_secs(90);

pub struct Agents {
    pub app: App,
}

/// A stretch of time in which the worker has run without a gap.
pub struct Watch {
    since: Timestamp,
    until: Timestamp,
}

impl Worker for Agents {
    type Key = ();
    type State = Option<Watch>;

    fn name((): &()) -> String {
        "agents".to_owned()
    }

    async fn busy(&self) -> app::Result<Vec<()>> {
        Ok(vec![()])
    }

    async fn tick(&self, (): &(), watch: &mut Option<Watch>) -> app::Result<Next> {
        let now = self.app.clock.now();
        let since = match watch {
            Some(watch) if now < watch.until + GRACE => watch.since.min(now),
            _ => now,
        };
        *watch = Some(Watch { since, until: now });
        if now >= since + GRACE && self.app.notice_silent_agents().await? > 0 {
            return Ok(Next::Again);
        }
        Ok(Next::pause_until(now + EVERY))
    }
}
