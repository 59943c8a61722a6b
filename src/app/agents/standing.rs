//! Giving, listing and revoking standing approvals.

use std::sync::Arc;

use crate::{
    app::{App, Result, decisions::read::view},
    domain::{Author, Caller, Command, Decision, DecisionId, TeamId},
    store::Record,
    wire,
};

impl App {
    /// `round` is the one that the author saw.
    pub async fn allow_for_run(
        &self,
        found: &Decision,
        round: u32,
        author: Author,
    ) -> Result<Arc<Record>> {
        let command = Command::AllowForRun { round: Some(round) };
        self.command(found.team(), found.id(), author, command)
            .await
    }

    pub async fn allow_for_project(
        &self,
        found: &Decision,
        hours: u32,
        author: Author,
    ) -> Result<Arc<Record>> {
        let command = Command::AllowForProject { hours };
        self.command(found.team(), found.id(), author, command)
            .await
    }

    /// Revokes all that was allowed on the decision's card.
    pub async fn revoke_standing(
        &self,
        team: TeamId,
        id: DecisionId,
        author: Author,
    ) -> Result<Arc<Record>> {
        self.command(team, id, author, Command::RevokeStanding)
            .await
    }

    pub async fn revoke_standing_by_token(
        &self,
        caller: &Caller,
        id: DecisionId,
    ) -> Result<wire::Decision> {
        let author = Author::Token(caller.clone());
        let record = self.revoke_standing(caller.team, id, author).await?;
        Ok(view(&caller.team_name, &record))
    }

    /// The decisions that hold a standing approval which has not ended.
    pub(in crate::app) async fn standing_origins(&self, team: TeamId) -> Result<Vec<Decision>> {
        let records = self.store.standing(team, self.clock.now()).await?;
        Ok(records.into_iter().map(|record| record.decision).collect())
    }

    pub async fn standing_approvals(&self, team: TeamId) -> Result<wire::StandingApprovals> {
        let now = self.clock.now();
        let mut standing_approvals = Vec::new();
        for origin in self.standing_origins(team).await? {
            for standing in origin.standing_approvals() {
                if standing.stands(now) {
                    standing_approvals.push(wire::StandingApproval::new(&origin, standing));
                }
            }
        }
        Ok(wire::StandingApprovals { standing_approvals })
    }
}
