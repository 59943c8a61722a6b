//! Has each team's digest made as it falls due.

use crate::{
    app::{self, App, Error},
    chat::{Chats, digest::recipients},
    domain::{Refusal, TeamId},
    lanes::{Next, Worker},
};

pub struct Digests {
    pub app: App,
    pub chats: Chats,
}

impl Worker for Digests {
    type Key = TeamId;
    type State = ();

    const HAS_ONE_SUBJECT: bool = true;

    fn name(team: &TeamId) -> String {
        format!("digests of team {}", team.0)
    }

    async fn busy(&self) -> app::Result<Vec<TeamId>> {
        self.app.teams_with_digests().await
    }

    async fn tick(&self, id: &TeamId, (): &mut ()) -> app::Result<Next> {
        match self.app.digest_due(*id).await? {
            None => return Ok(Next::Idle),
            Some(due) if due > self.app.clock.now() => return Ok(Next::At(due)),
            Some(_) => {}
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
