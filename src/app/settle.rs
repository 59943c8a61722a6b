//! Answers, cancellations and deadlines, which all end a decision by the same path.

use std::{sync::Arc, time::Duration};

use super::{App, Result, cards::adopt_stray, feed, read::view};
use crate::{
    card::Target,
    domain::{Actor, Answer, Caller, Decision, DecisionId, Refusal, Request, Role, Seat, State, TeamId, Timestamp},
    store::{Record, Tx},
    wire::{self, EventKind},
};

/// Someone in chat acting on a card.
#[derive(Clone, Debug)]
pub struct Press {
    pub seat: Seat,
    pub actor: Actor,
    pub target: Target,
    /// The message that carried the button, if others can see it.
    pub message: Option<String>,
}

impl App {
    pub async fn answer(&self, caller: &Caller, id: DecisionId, body: wire::AnswerBody) -> Result<wire::Decision> {
        caller.require(Role::Answer)?;
        let (round, by) = (body.round, caller.author());
        let answer = body.into_answer()?;
        self.settle_for(caller, id, move |decision, now| decision.answer(round, &answer, &by, now)).await
    }

    pub async fn cancel(&self, caller: &Caller, id: DecisionId) -> Result<wire::Decision> {
        let canceller = caller.clone();
        let cancelled = self.settle_for(caller, id, move |decision, now| {
            canceller.may_cancel(decision)?;
            decision.cancel(&canceller.author(), now)
        });
        match cancelled.await {
            // A client whose reply was lost sends it again.
            Err(super::Error::Refused(Refusal::Settled(decision))) if decision.state == State::Cancelled => {
                self.read(caller, id, wire::ReadQuery::default()).await
            }
            other => other,
        }
    }

    async fn settle_for<F>(&self, caller: &Caller, id: DecisionId, rule: F) -> Result<wire::Decision>
    where
        F: FnOnce(&mut Decision, Timestamp) -> std::result::Result<(), Refusal> + Send + 'static,
    {
        let team = caller.team;
        let settled = self.write(move |app, tx, now| {
            Box::pin(async move {
                let mut record = tx.record(team, id).await?.ok_or_else(|| Refusal::no_decision(id))?;
                rule(&mut record.decision, now)?;
                app.commit_settled(tx, record, now).await
            })
        });
        Ok(view(&caller.team_name, &*settled.await?))
    }

    /// The open decision behind a button, if the person may answer it.
    pub async fn inspect(&self, press: &Press) -> Result<Decision> {
        let team = self.team_at(&press.seat).await?.ok_or_else(foreign_card)?;
        let record = behind(self.store.record(team.id, press.target.id).await?, press)?;
        record.decision.answerable(Some(press.target.round))?;
        team.settings.permit(&record.decision.request, &press.actor)?;
        Ok(record.decision)
    }

    /// Answers for a person in chat. Once that is stored, returns the decision, and a future that tells
    /// whether a card has shown the answer within `patience`.
    pub async fn answer_in_chat<F>(
        &self,
        press: &Press,
        patience: Duration,
        read: F,
    ) -> Result<(Decision, impl Future<Output = bool> + use<F>)>
    where
        F: FnOnce(&Request) -> std::result::Result<Answer, Refusal> + Send + 'static,
    {
        let team_id = self.team_at(&press.seat).await?.ok_or_else(foreign_card)?.id;
        let mut drawn = self.signals.drawn.subscribe((team_id, press.target.id));
        let press = press.clone();
        let settled = self.write(move |app, tx, now| {
            Box::pin(async move {
                let mut record = behind(tx.record(team_id, press.target.id).await?, &press)?;
                let decision = &mut record.decision;
                decision.answerable(Some(press.target.round))?;
                tx.team(team_id).await?.settings.permit(&decision.request, &press.actor)?;
                decision.answer_as(&press.actor, press.target.round, &read(&decision.request)?, now)?;
                adopt_stray(tx, &mut record, &press, now).await?;
                app.commit_settled(tx, record, now).await
            })
        });
        let decision = settled.await?.decision.clone();
        let (app, until) = (self.clone(), self.after(patience));
        Ok((decision, async move {
            // A stopping server may still draw the card.
            app.wait(until, drawn.next()).await.is_some()
                || app.stopping.is_cancelled() && tokio::time::timeout(patience, drawn.next()).await.is_ok()
        }))
    }

    /// The deadlines that come first.
    pub async fn next_deadlines(&self, limit: u32) -> Result<Vec<(TeamId, DecisionId, Timestamp)>> {
        Ok(self.store.next_deadlines(limit).await?)
    }

    /// Applies the decision's deadline, if it is still open and the deadline has still passed.
    pub async fn lapse(&self, team: TeamId, id: DecisionId) -> Result<()> {
        self.write(move |app, tx, now| {
            Box::pin(async move {
                if let Some(mut record) = tx.record(team, id).await?
                    && record.decision.lapse(now)
                {
                    app.commit_settled(tx, record, now).await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// Stores the new state, appends the event and marks the cards.
    async fn commit_settled(&self, tx: &mut Tx, mut record: Record, now: Timestamp) -> Result<Arc<Record>> {
        let decision = &mut record.decision;
        // This commit hands the answer to a pipeline that is waiting, which spares a second write and edit.
        if self.signals.parked.has_subscriber(&(decision.team, decision.id)) {
            decision.pick_up(now);
        }
        let kind = match decision.state {
            State::Expired => EventKind::Expired,
            State::Cancelled => EventKind::Cancelled,
            _ => EventKind::Resolved,
        };
        let record = Arc::new(record);
        tx.settle_decision(&record).await?;
        feed::emit(tx, kind, &record, now).await?;
        tx.redraw(&record, now).await?;
        Ok(record)
    }
}

/// The team comes from the channel. The tag then shows that the button was made for that team's decision.
fn behind(record: Option<Record>, press: &Press) -> std::result::Result<Record, Refusal> {
    record.filter(|record| record.decision.tag == press.target.tag).ok_or_else(foreign_card)
}

fn foreign_card() -> Refusal {
    Refusal::NotFound("This card is not from this channel's team, so nothing was recorded.".to_owned())
}
