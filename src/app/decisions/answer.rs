//! Answering and cancelling with a token, and overruling.

use std::sync::Arc;

use super::{
    followers::runs_that_used_old_answer,
    read::{load, view, view_in_run},
};
use crate::{
    app::{App, Result, plans::check_still_planned, precedents::joining::note_overrule},
    domain::{Answer, Author, Caller, Command, DecisionId, Refusal, Request, Role, TeamId, apply},
    store::Record,
    wire,
};

impl App {
    pub async fn answer(
        &self,
        caller: &Caller,
        id: DecisionId,
        body: wire::AnswerBody,
    ) -> Result<wire::Decision> {
        // So that an `ask` token is told that it may not answer, whatever it sent.
        caller.require(Role::Answer)?;
        let command = Command::Answer {
            round: body.round,
            answer: body.into_answer()?,
        };
        let author = Author::Token(caller.clone());
        let record = self
            .answer_or_vote(caller.team, id, author, command)
            .await?;
        Ok(view(&caller.team_name, &record))
    }

    pub async fn cancel(
        &self,
        caller: &Caller,
        id: DecisionId,
        query: wire::CancelQuery,
    ) -> Result<wire::Decision> {
        let caller = caller.clone();
        self.write(caller.team, move |app, tx, now| {
            Box::pin(async move {
                let record = load(tx, caller.team, id).await?;
                let only_run = query.run.as_deref();
                let author = Author::Token(caller.clone());
                let record = app
                    .carry_out(tx, record, Command::Cancel { only_run }, &author, now)
                    .await?;
                Ok(view_in_run(&caller, &record, only_run))
            })
        })
        .await
    }

    pub async fn overrule_by_token(
        &self,
        caller: &Caller,
        id: DecisionId,
        body: wire::AnswerBody,
    ) -> Result<wire::Decision> {
        caller.require(Role::Answer)?;
        let round = body.round;
        let answer = body.into_answer()?;
        let author = Author::Token(caller.clone());
        let (record, _) = self
            .overrule(caller.team, id, round, author, move |_| Ok(answer))
            .await?;
        Ok(view(&caller.team_name, &record))
    }

    /// Changes a settled choice to what `read` makes of the author's input. Returns the decision,
    /// and the runs that used the old answer.
    pub async fn overrule<F>(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        author: Author,
        read: F,
    ) -> Result<(Arc<Record>, Vec<String>)>
    where
        F: FnOnce(&Request) -> std::result::Result<Answer, Refusal> + Send + 'static,
    {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let before = load(tx, team, id).await?;
                let answer = read(before.decision.request())?;
                let events = apply(
                    &before.decision,
                    Command::Overrule { round, answer },
                    &author,
                    settings,
                    now,
                )?;
                check_still_planned(tx, &before.decision).await?;
                note_overrule(tx, &before.decision, &author, now).await?;
                let mut runs = Vec::new();
                if let Some(overruled) = events.last() {
                    runs = runs_that_used_old_answer(tx, overruled.decision()).await?;
                }
                // A plan's run only holds the answers, and is given the new one.
                if before.decision.plan().is_some() {
                    runs.retain(|run| Some(run) != before.decision.request().run.as_ref());
                }
                let after = app.commit(tx, &before.cards, events, &author, now).await?;
                Ok((after.unwrap_or_else(|| Arc::new(before)), runs))
            })
        })
        .await
    }
}
