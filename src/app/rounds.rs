//! Outcomes, revisions and overrules, which start new rounds, and the discussion within one.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    App, Part, Result,
    cards::tell_in_thread,
    feed,
    learnings::teach,
    memory::{amend_rules, remember},
    plans::check_still_planned,
    read::{load, view},
    settle::commit,
};
use crate::{
    domain::{
        Actor, Answer, Caller, Decision, DecisionId, Memory, Outcome, Refusal, Remark, Request, Resolution, Revision,
        Role, Run, Settings, Source, TeamId, Timestamp,
    },
    store::{Record, Tx},
    wire::{self, EventKind},
};

/// Someone who may answer, through either door.
#[derive(Clone)]
pub enum Person {
    InChat(Actor),
    WithToken(Caller),
}

impl Person {
    pub(super) fn may_answer(&self, settings: &Settings, decision: &Decision) -> std::result::Result<(), Refusal> {
        match self {
            Self::InChat(actor) if decision.is_open() => settings.may_answer(decision, actor),
            // Changing an answer is for owners, not for whoever it was once handed to.
            Self::InChat(actor) => settings.permit(&decision.request, actor),
            Self::WithToken(caller) => settings.may_answer_by_token(&decision.request, caller),
        }
    }

    /// Answers the decision's present round.
    pub(super) fn answer(
        &self,
        decision: &mut Decision,
        answer: &Answer,
        now: Timestamp,
    ) -> std::result::Result<(), Refusal> {
        match self {
            Self::InChat(actor) => decision.answer_as(actor, decision.round, answer, now),
            Self::WithToken(caller) => decision.answer(Some(decision.round), answer, &caller.author(), now),
        }
    }

    pub(super) fn actor(&self) -> Option<&Actor> {
        if let Self::InChat(actor) = self { Some(actor) } else { None }
    }

    pub(super) fn author(&self) -> String {
        match self {
            Self::InChat(actor) => actor.id.to_string(),
            Self::WithToken(caller) => caller.author(),
        }
    }
}

impl App {
    /// The pipeline says how the answer worked out.
    pub async fn report(&self, caller: &Caller, id: DecisionId, outcome: Outcome) -> Result<wire::Decision> {
        let reporter = caller.clone();
        let record = self.write(move |app, tx, now| {
            Box::pin(async move {
                let (team, mut record) = (reporter.team, load(tx, reporter.team, id).await?);
                reporter.may_manage(&record.decision)?;
                let mut run = tx.run(team, record.decision.request.run.as_deref()).await?;
                let tried =
                    record.decision.resolution.iter().flat_map(Resolution::answers).cloned().collect::<Vec<_>>();
                if !record.decision.report(outcome, run.as_ref(), now)? {
                    return Ok(Arc::new(record));
                }
                if !record.decision.is_open() {
                    return commit(tx, record, false, EventKind::Succeeded, now).await;
                }
                if let Some(run) = &mut run {
                    run.failed.entry(record.decision.request.topic()).or_default().extend(tried);
                    tx.save_run(team, run).await?;
                }
                app.begin_round(tx, record, run.as_ref(), EventKind::Failed, now).await
            })
        });
        let record = record.await?;
        self.hand_over(caller, &record).await
    }

    /// The asker changes the question or its options, which retires the old buttons.
    pub async fn revise(&self, caller: &Caller, id: DecisionId, revision: Revision) -> Result<wire::Decision> {
        let reviser = caller.clone();
        let record = self.write(move |app, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, reviser.team, id).await?;
                reviser.may_manage(&record.decision)?;
                if !record.decision.revise(revision, now)? {
                    return Ok(Arc::new(record));
                }
                let fellows = tx.fellow_sharers(&record.decision).await?;
                if fellows.iter().any(|it| it.decision.is_open() || it.decision.resolution.is_some()) {
                    return Err(Refusal::Conflict(format!(
                        "{id} shares its card with other askers; cancel it and ask afresh"
                    ))
                    .into());
                }
                record.decision.share_key =
                    record.decision.request.share_key().filter(|_| record.decision.trail.batch.is_none());
                let run = tx.run(reviser.team, record.decision.request.run.as_deref()).await?;
                app.begin_round(tx, record, run.as_ref(), EventKind::Revised, now).await
            })
        });
        Ok(view(&caller.team_name, &*record.await?))
    }

    /// Stores a round that has just opened. After a failure, an unattended run falls back by itself.
    async fn begin_round(
        &self,
        tx: &mut Tx,
        mut record: Record,
        run: Option<&Run>,
        kind: EventKind,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let team = tx.team(record.decision.team).await?;
        let was_open = kind == EventKind::Revised;
        team.settings.raise(&mut record.decision.request);
        record.decision.arm(run, &team.settings, now);
        let mut settled = record.clone();
        if !was_open
            && run.and_then(Run::unattended).is_some()
            && settled.decision.take_default(Source::Fallback, None, now)
        {
            commit(tx, record, was_open, kind, now).await?;
            return self.commit_settled(tx, settled, None, now).await;
        }
        tell_in_thread(tx, &record, None, Part::Round, 0, now).await?;
        // What was settled automatically has had no card yet.
        for seat in team.settings.destinations(&record.decision.request) {
            if record.cards.iter().all(|card| card.seat.channel.platform != seat.channel.platform) {
                record.cards.push(tx.insert_card(&record.decision, seat, None, now).await?);
            }
        }
        if record.cards.is_empty() {
            record.decision.show(&team.settings, now);
        }
        commit(tx, record, was_open, kind, now).await
    }

    /// A person puts a question to the asker, which holds the deadline. `round` is the one that they saw.
    pub async fn discuss(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        person: Person,
        text: String,
    ) -> Result<Arc<Record>> {
        self.write(move |_, tx, now| {
            Box::pin(async move {
                let (settings, record) = (&tx.team(team).await?.settings, load(tx, team, id).await?);
                record.decision.answerable(round.or(Some(record.decision.round)))?;
                person.may_answer(settings, &record.decision)?;
                let remark =
                    Remark { by: person.author(), from_asker: false, round: record.decision.round, text, at: now };
                add_remark(tx, record, remark, settings).await
            })
        })
        .await
    }

    pub async fn discuss_by_token(&self, caller: &Caller, id: DecisionId, text: String) -> Result<wire::Decision> {
        Ok(view(
            &caller.team_name,
            &*self.discuss(caller.team, id, None, Person::WithToken(caller.clone()), text).await?,
        ))
    }

    /// The asker replies in the card's thread.
    pub async fn reply(&self, caller: &Caller, id: DecisionId, text: String) -> Result<wire::Decision> {
        let asker = caller.clone();
        let record = self.write(move |_, tx, now| {
            Box::pin(async move {
                let (settings, record) = (&tx.team(asker.team).await?.settings, load(tx, asker.team, id).await?);
                asker.may_manage(&record.decision)?;
                let remark =
                    Remark { by: asker.author(), from_asker: true, round: record.decision.round, text, at: now };
                add_remark(tx, record, remark, settings).await
            })
        });
        Ok(view(&caller.team_name, &*record.await?))
    }

    pub async fn overrule_by_token(
        &self,
        caller: &Caller,
        id: DecisionId,
        body: wire::AnswerBody,
    ) -> Result<wire::Decision> {
        caller.require(Role::Answer)?;
        let (round, person) = (body.round, Person::WithToken(caller.clone()));
        let answer = body.into_answer()?;
        Ok(view(&caller.team_name, &self.overrule(caller.team, id, round, person, move |_| Ok(answer)).await?.0))
    }

    /// Changes a settled choice, and with it memory and whatever shared or repeated the old answer. Returns
    /// the decision, and the runs that used the old answer.
    pub async fn overrule<F>(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        person: Person,
        read: F,
    ) -> Result<(Arc<Record>, Vec<String>)>
    where
        F: FnOnce(&Request) -> std::result::Result<Answer, Refusal> + Send + 'static,
    {
        self.write(move |app, tx, now| {
            Box::pin(async move {
                let (settings, mut record) = (&tx.team(team).await?.settings, load(tx, team, id).await?);
                let decision = &mut record.decision;
                // A rule may have been made since it was settled.
                let mut as_ruled = decision.clone();
                settings.raise(&mut as_ruled.request);
                person.may_answer(settings, &as_ruled)?;
                check_still_planned(tx, decision).await?;
                let (old, answer) = (decision.resolution.clone(), read(&decision.request)?);
                if answer == Answer::Defaults {
                    return Err(Refusal::invalid("defaults", "an overrule names its answer").into());
                }
                decision.reopen_to_overrule(round, now)?;
                let actor = person.actor();
                person.answer(decision, &answer, now)?;
                settings.note_audience(decision);

                let mut dependents = tx.fellow_sharers(decision).await?;
                dependents.retain(|fellow| {
                    fellow
                        .decision
                        .resolution
                        .as_ref()
                        .zip(old.as_ref())
                        .is_some_and(|(theirs, old)| theirs.answers().eq(old.answers()))
                });
                for source in [decision.clone()]
                    .into_iter()
                    .chain(dependents.iter().map(|it| it.decision.clone()).collect::<Vec<_>>())
                {
                    dependents.extend(tx.recalled_from(&source).await?);
                }
                let requests = dependents.iter().map(|it| &it.decision.request).chain([&decision.request]);
                let used: BTreeSet<(String, String)> =
                    requests.filter_map(|it| Some((it.run.clone()?, it.topic()))).collect();
                for (name, topic) in &used {
                    if let Some(mut run) = tx.run(team, Some(name)).await? {
                        run.overruled.insert(topic.clone());
                        tx.save_run(team, &run).await?;
                    }
                }
                remember(tx, decision, actor, now).await?;
                amend_rules(tx, decision, &person, now).await?;
                let (record, runs) = (Arc::new(record), used.into_iter().map(|(name, _)| name).collect::<Vec<_>>());
                tx.save_decision(&record, false).await?;
                feed::emit_naming(tx, EventKind::Overruled, &record, Some(runs.clone()), now).await?;
                tx.redraw(&record, now).await?;
                teach(tx, &record.decision, now).await?;
                app.tell_plan(tx, &record.decision, now).await?;
                for dependent in dependents {
                    follow(tx, dependent, &record.decision, actor, settings, now).await?;
                }
                Ok((record, runs))
            })
        })
        .await
    }
}

/// Gives the new answer to a decision that shared or repeated the old one, if it could have been given it.
async fn follow(
    tx: &mut Tx,
    mut record: Record,
    overruled: &Decision,
    actor: Option<&Actor>,
    settings: &Settings,
    now: Timestamp,
) -> Result<()> {
    let decision = &mut record.decision;
    let run = tx.run(decision.team, decision.request.run.as_deref()).await?;
    let resolution = match decision.resolution.as_ref().and_then(|it| it.recalled_from) {
        None => overruled.resolution.clone(),
        Some(_) => Memory::of(overruled, actor)
            .and_then(|memory| memory.recall(&decision.request, run.as_ref(), settings).ok()),
    };
    if let Some(resolution) = resolution
        && decision.reopen_to_overrule(Some(decision.round), now).is_ok()
    {
        decision.resolve(resolution, now);
        remember(tx, decision, actor, now).await?;
        commit(tx, record, false, EventKind::Overruled, now).await?;
    }
    Ok(())
}

/// A person's question goes to everyone who shares the card, and a reply from any of them answers it.
async fn add_remark(tx: &mut Tx, mut record: Record, remark: Remark, settings: &Settings) -> Result<Arc<Record>> {
    let (now, kind) = (remark.at, if remark.from_asker { EventKind::Replied } else { EventKind::Discussed });
    record.decision.remark(remark.clone(), settings)?;
    for mut fellow in tx.fellow_sharers(&record.decision).await? {
        if fellow.decision.remark(Remark { round: fellow.decision.round, ..remark.clone() }, settings).is_ok() {
            commit(tx, fellow, true, kind, now).await?;
        }
    }
    let number = record.decision.trail.discussion.len() as u32 - 1;
    tell_in_thread(tx, &record, None, Part::Remark, number, now).await?;
    commit(tx, record, true, kind, now).await
}
