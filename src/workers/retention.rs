//! Deletes finished records as they pass their retention, and the files that no decision uses.

use std::time::Duration;

use crate::{
    app::{self, App},
    lanes::{Next, Worker},
};

const EVERY: Duration = Duration::from_secs(6 * 3_600);

pub struct Retention {
    pub app: App,
    pub period: Option<Duration>,
}

impl Worker for Retention {
    type Key = ();
    type State = ();

    fn name((): &()) -> String {
        "retention".to_owned()
    }

    async fn busy(&self) -> app::Result<Vec<()>> {
        Ok(vec![()])
    }

    async fn tick(&self, (): &(), (): &mut ()) -> app::Result<Next> {
        let now = self.app.clock.now();
        let pruning = async {
            if let Some(period) = self.period {
                self.app.prune(now - period).await?;
            }
            self.app.prune_attachments().await
        };
        if let Some(result) = self.app.stopping.run_until_cancelled(pruning).await {
            result?;
        }
        Ok(Next::pause_until(now + EVERY))
    }
}
