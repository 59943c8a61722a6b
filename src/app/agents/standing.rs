//! Giving, listing and revoking standing approvals.

use std::sync::Arc;

use crate::{
    app::{
        App, Result,
        decisions::read::{load, view},
    },
    domain::{Author, Caller, Command, Decision, DecisionId, TeamId},
    store::Record,
    wire,
};

impl App {
    pub async fn allow_for_project(
        &self,
        found: &Decision,
        hours: u32,
        author: Author,
    ) -> Result<Arc<Record>> {
        let (team, id) = (found.team(), found.id());
        self.write_or_undo(team, move |app, tx, now| {
            Box::pin(async move {
                // Whoever goes on to allow more has not tapped by mistake.
                let mut record = load(tx, team, id).await?;
                if record
                    .decision
                    .tap()
                    .is_some_and(|tap| author.person().is_some_and(|person| person.id == tap.by.id))
                {
                    record = app.count_tap(tx, record, now).await?;
                }
                let command = Command::AllowForProject { hours };
                app.carry_out(tx, record, command, &author, now).await
            })
        })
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
