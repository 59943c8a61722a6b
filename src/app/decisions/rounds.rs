//! Outcomes and revisions, which start new rounds, and the discussion within one.

use std::sync::Arc;

use super::read::{load, view};
use crate::{
    app::{App, Result},
    domain::{Author, Caller, Command, DecisionId, Outcome, Revision, TeamId},
    store::Record,
    wire,
};

impl App {
    /// The pipeline says how the answer worked out.
    pub async fn report(
        &self,
        caller: &Caller,
        id: DecisionId,
        outcome: Outcome,
    ) -> Result<wire::Decision> {
        let team = caller.team;
        let author = Author::Token(caller.clone());
        let reported = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let record = load(tx, team, id).await?;
                let run = tx
                    .run(team, record.decision.request().run.as_deref())
                    .await?;
                let command = Command::Report {
                    outcome,
                    run: run.as_ref(),
                };
                app.carry_out(tx, record, command, &author, now).await
            })
        });
        let record = reported.await?;
        self.hand_over(caller, &record).await
    }

    /// The asker changes the question or its options, which retires the old buttons.
    pub async fn revise(
        &self,
        caller: &Caller,
        id: DecisionId,
        revision: Revision,
    ) -> Result<wire::Decision> {
        let team = caller.team;
        let author = Author::Token(caller.clone());
        let revised = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let record = load(tx, team, id).await?;
                let run = tx
                    .run(team, record.decision.request().run.as_deref())
                    .await?;
                let sharers = tx.other_sharers(&record.decision).await?;
                let sharers: Vec<_> = sharers.into_iter().map(|sharer| sharer.decision).collect();
                let command = Command::Revise {
                    revision,
                    sharers: &sharers,
                    run: run.as_ref(),
                };
                app.carry_out(tx, record, command, &author, now).await
            })
        });
        let record = revised.await?;
        Ok(view(&caller.team_name, &record))
    }

    /// Puts a question to the asker, which holds the deadline. `round` is the one that the author saw.
    pub async fn discuss(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        author: Author,
        text: String,
    ) -> Result<Arc<Record>> {
        self.command(team, id, author, Command::Discuss { round, text })
            .await
    }

    pub async fn discuss_by_token(
        &self,
        caller: &Caller,
        id: DecisionId,
        text: String,
    ) -> Result<wire::Decision> {
        let author = Author::Token(caller.clone());
        let record = self.discuss(caller.team, id, None, author, text).await?;
        Ok(view(&caller.team_name, &record))
    }

    /// The asker replies in the card's thread.
    pub async fn reply(
        &self,
        caller: &Caller,
        id: DecisionId,
        text: String,
    ) -> Result<wire::Decision> {
        let author = Author::Token(caller.clone());
        let record = self
            .command(caller.team, id, author, Command::Reply { text })
            .await?;
        Ok(view(&caller.team_name, &record))
    }
}
