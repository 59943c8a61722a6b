//! Answers, cancellations and deadlines, which all end a decision by the same path.

use std::sync::Arc;

use super::{App, Part, Result, cards::tell_in_thread, feed, read::view};
use crate::{
    domain::{Caller, Decision, DecisionId, Refusal, Role, State, TeamId, Timestamp},
    store::{Record, Tx},
    wire::{self, EventKind},
};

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
    pub(super) async fn commit_settled(&self, tx: &mut Tx, mut record: Record, now: Timestamp) -> Result<Arc<Record>> {
        let decision = &mut record.decision;
        // This commit hands the answer to a pipeline that is waiting, which spares a second write and edit.
        if self.signals.parked.subscribers(&(decision.team, decision.id)) > 0 {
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
        if let Some(asker) =
            record.decision.asked_by.person().filter(|asker| record.decision.cancelled_by != Some(asker.to_string()))
        {
            tell_in_thread(tx, &record, asker, Part::Verdict, 0, now).await?;
        }
        Ok(record)
    }
}
