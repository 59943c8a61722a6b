//! Learns from new answers, a moment after they were given.

use std::time::Duration;

use crate::{
    app::{self, App},
    domain::TeamId,
    lanes::{Next, Worker},
};

/// The answers of this long share one commit, which comes after their pipelines have gone on.
const GATHER_FOR: Duration = Duration::from_millis(250);

pub struct Study {
    pub app: App,
}

impl Worker for Study {
    type Key = TeamId;
    type State = ();

    /// The team's lock keeps two replicas from doing it twice.
    const IS_SHARED: bool = false;

    fn name(team: &TeamId) -> String {
        format!("learnings of team {}", team.0)
    }

    async fn busy(&self) -> app::Result<Vec<TeamId>> {
        self.app.teams_with_unstudied().await
    }

    async fn tick(&self, team: &TeamId, (): &mut ()) -> app::Result<Next> {
        let gathering = tokio::time::sleep(GATHER_FOR);
        self.app.stopping.run_until_cancelled(gathering).await;
        self.app.catch_up(*team).await?;
        Ok(Next::Idle)
    }
}
