//! Has each team's digests made, and its absences ended, as they fall due.

use crate::{
    app::{self, App, Error},
    chat::{Chats, digest::recipients},
    domain::{Refusal, TeamId},
    lanes::{Next, Worker},
};

pub struct Schedules {
    pub app: App,
    pub chats: Chats,
}

impl Worker for Schedules {
    type Key = TeamId;
    type State = ();

    const HAS_ONE_SUBJECT: bool = true;

    fn name(team: &TeamId) -> String {
        format!("digests of team {}", team.0)
    }

    async fn busy(&self) -> app::Result<Vec<TeamId>> {
        self.app.teams_with_schedules().await
    }

    async fn tick(&self, id: &TeamId, (): &mut ()) -> app::Result<Next> {
        let next_return = self.app.end_absences(*id).await?;
        let next_digest = self.app.digest_due(*id).await?;
        if next_digest.is_none_or(|due| due > self.app.clock.now()) {
            return Ok(next_digest
                .into_iter()
                .chain(next_return)
                .min()
                .map_or(Next::Idle, Next::At));
        }
        let team = self.app.team_by_id(*id).await?;
        let recipients = recipients(&self.chats, &team).await;
        match self.app.post_due_digest(&team, &recipients).await {
            // A conflict means that someone else made the digest first.
            Ok(()) | Err(Error::Refused(Refusal::Conflict(_))) => Ok(Next::Again),
            Err(error) => Err(error),
        }
    }
}
