//! Answers, cancellations and silence, which all end a round by the same path.

use std::sync::Arc;

use crate::app::{
    App, Author, Error, Part, Result, decisions::read::load, decisions::read::view,
    memory::learnings::teach, memory::recall::remember, outbox::cards::tell_in_thread,
    outbox::feed,
};
use crate::{
    domain::{
        Answer, Caller, Decision, DecisionId, Lapse, Person, Refusal, Role, Settings, Source,
        State, TeamId, Timestamp, Vote,
    },
    store::{Record, Tx},
    wire::{self, EventKind},
};

impl App {
    pub async fn answer(
        &self,
        caller: &Caller,
        id: DecisionId,
        body: wire::AnswerBody,
    ) -> Result<wire::Decision> {
        caller.require(Role::Answer)?;
        let (round, answerer) = (body.round, caller.clone());
        let answer = body.into_answer()?;
        if let Answer::Option { id: option, note } = &answer
            && let Some(vote) = Vote::of(option, note.clone())
            && self
                .store
                .record(caller.team, id)
                .await?
                .is_some_and(|it| it.decision.approved().is_some())
        {
            return Ok(view(
                &caller.team_name,
                &*self
                    .vote(caller.team, id, round, Author::Token(answerer), vote)
                    .await?,
            ));
        }
        self.settle_for(caller, id, move |decision, settings, now| {
            settings.may_answer_by_token(&decision.request, &answerer)?;
            decision.answer(round, &answer, &answerer.author(), now)
        })
        .await
    }

    pub async fn cancel(&self, caller: &Caller, id: DecisionId) -> Result<wire::Decision> {
        let canceller = caller.clone();
        let cancelled = self.settle_for(caller, id, move |decision, _, now| {
            canceller.may_manage(decision)?;
            decision.cancel(&canceller.author(), now)
        });
        match cancelled.await {
            // A client whose reply was lost sends it again.
            Err(Error::Refused(Refusal::Settled(decision)))
                if decision.state == State::Cancelled =>
            {
                self.read(caller, id, wire::ReadQuery::default()).await
            }
            other => other,
        }
    }

    async fn settle_for<F>(
        &self,
        caller: &Caller,
        id: DecisionId,
        rule: F,
    ) -> Result<wire::Decision>
    where
        F: FnOnce(&mut Decision, &Settings, Timestamp) -> std::result::Result<(), Refusal>
            + Send
            + 'static,
    {
        let team = caller.team;
        let settled = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, team, id).await?;
                rule(&mut record.decision, &tx.team(team).await?.settings, now)?;
                app.commit_settled(tx, record, None, now).await
            })
        });
        Ok(view(&caller.team_name, &*settled.await?))
    }

    /// The reminders and deadlines that come first.
    pub async fn next_deadlines(&self, limit: u32) -> Result<Vec<(TeamId, DecisionId, Timestamp)>> {
        Ok(self.store.next_deadlines(limit).await?)
    }

    /// Sends the decision's reminder or applies its deadline, if that is still due.
    pub async fn lapse(&self, team: TeamId, id: DecisionId) -> Result<()> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let Some(mut record) = tx.record(team, id).await? else {
                    return Ok(());
                };
                match record.decision.lapse(&tx.team(team).await?.settings, now) {
                    None => {}
                    Some(Lapse::Remind(number)) => {
                        tx.update_decision(&record.decision).await?;
                        tell_in_thread(tx, &record, None, Part::Reminder, number, now).await?;
                        if record.decision.timer.is_escalated() {
                            tx.redraw(&record, now).await?;
                        }
                    }
                    Some(Lapse::Settled) => {
                        let settled = app.commit_settled(tx, record, None, now).await?;
                        let decision = &settled.decision;
                        if let Some(run) = tx
                            .run(
                                team,
                                decision
                                    .request
                                    .run
                                    .as_deref()
                                    .filter(|_| decision.lapses_with_its_run()),
                            )
                            .await?
                        {
                            app.start_just_deciding(tx, team, run, None, now).await?;
                        }
                    }
                }
                Ok(())
            })
        })
        .await
    }

    /// Stores a round that has just ended. A person's answer is remembered, and settles all who share the card.
    pub(in crate::app) async fn commit_settled(
        &self,
        tx: &mut Tx,
        record: Record,
        actor: Option<&Person>,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let record = self.commit_ending(tx, record, now).await?;
        remember(tx, &record.decision, actor, now).await?;
        teach(tx, &record.decision, now).await?;
        self.tell_plan(tx, &record.decision, now).await?;
        if let Some(resolution) = record
            .decision
            .resolution
            .as_ref()
            .filter(|it| it.source == Source::Person)
        {
            self.metrics
                .answer_seconds
                .observe((now - record.decision.created_at).as_seconds_f64());
            for mut fellow in tx
                .fellow_sharers(&record.decision)
                .await?
                .into_iter()
                .filter(|it| it.decision.is_open())
            {
                fellow.decision.resolve(resolution.clone(), now);
                remember(tx, &fellow.decision, actor, now).await?;
                self.commit_ending(tx, fellow, now).await?;
            }
        }
        Ok(record)
    }

    async fn commit_ending(
        &self,
        tx: &mut Tx,
        mut record: Record,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let decision = &mut record.decision;
        tx.team(decision.team)
            .await?
            .settings
            .note_audience(decision);
        // This commit hands the answer to a pipeline that is waiting, which spares a second write and edit.
        if self
            .signals
            .parked
            .subscribers(&(decision.team, decision.id))
            > 0
            || decision.trail.plan.is_some()
        {
            decision.pick_up(now);
        }
        let kind = match decision.state {
            State::Expired => EventKind::Expired,
            State::Cancelled => EventKind::Cancelled,
            State::Superseded => EventKind::Superseded,
            _ => EventKind::Resolved,
        };
        let record = commit(tx, record, true, kind, now).await?;
        if let Some(asker) = record
            .decision
            .asked_by
            .person()
            .filter(|asker| record.decision.cancelled_by != Some(asker.to_string()))
        {
            tell_in_thread(tx, &record, Some(asker.platform), Part::Verdict, 0, now).await?;
        }
        Ok(record)
    }
}

/// Stores the new state, appends the event and marks the cards.
pub(in crate::app) async fn commit(
    tx: &mut Tx,
    record: Record,
    was_open: bool,
    kind: EventKind,
    now: Timestamp,
) -> Result<Arc<Record>> {
    let record = Arc::new(record);
    tx.save_decision(&record, was_open).await?;
    feed::emit(tx, kind, &record, now).await?;
    tx.redraw(&record, now).await?;
    Ok(record)
}
