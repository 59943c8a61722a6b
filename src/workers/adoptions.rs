//! Takes new settings to the rest of a team's open decisions, if nobody else is there to do it.

use crate::{
    app::{self, App},
    domain::TeamId,
    lanes::{Next, Worker},
};

pub struct Adoptions {
    pub app: App,
}

impl Worker for Adoptions {
    type Key = TeamId;
    type State = ();

    /// The team's lock keeps two replicas from doing a slice twice.
    const IS_SHARED: bool = false;

    fn name(team: &TeamId) -> String {
        format!("new settings of team {}", team.0)
    }

    async fn busy(&self) -> app::Result<Vec<TeamId>> {
        self.app.teams_adopting().await
    }

    async fn tick(&self, team: &TeamId, (): &mut ()) -> app::Result<Next> {
        self.app.finish_adoption(*team).await?;
        Ok(Next::Idle)
    }
}
