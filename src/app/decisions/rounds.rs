//! Outcomes and revisions, which start new rounds, and the discussion within one.

use std::sync::Arc;

use crate::app::{
    App, Author, Part, Result,
    decisions::read::{load, view},
    decisions::settle::commit,
    outbox::cards::tell_in_thread,
};
use crate::{
    domain::{
        Caller, DecisionId, Outcome, Refusal, Remark, Resolution, Revision, Run, Settings, Source,
        TeamId, Timestamp,
    },
    store::{Record, Tx},
    wire::{self, EventKind},
};

impl App {
    /// The pipeline says how the answer worked out.
    pub async fn report(
        &self,
        caller: &Caller,
        id: DecisionId,
        outcome: Outcome,
    ) -> Result<wire::Decision> {
        let reporter = caller.clone();
        let record = self.write(caller.team, move |app, tx, now| {
            Box::pin(async move {
                let (team, mut record) = (reporter.team, load(tx, reporter.team, id).await?);
                reporter.may_manage(&record.decision)?;
                let mut run = tx.run(team, record.decision.request.run.as_deref()).await?;
                let tried = record
                    .decision
                    .resolution
                    .iter()
                    .flat_map(Resolution::answers)
                    .cloned()
                    .collect::<Vec<_>>();
                if !record.decision.report(outcome, run.as_ref(), now)? {
                    return Ok(Arc::new(record));
                }
                if !record.decision.is_open() {
                    return commit(tx, record, false, EventKind::Succeeded, now).await;
                }
                if let Some(run) = &mut run {
                    run.failed
                        .entry(record.decision.request.topic())
                        .or_default()
                        .extend(tried);
                    tx.save_run(team, run).await?;
                }
                app.begin_round(tx, record, run.as_ref(), EventKind::Failed, now)
                    .await
            })
        });
        let record = record.await?;
        self.hand_over(caller, &record).await
    }

    /// The asker changes the question or its options, which retires the old buttons.
    pub async fn revise(
        &self,
        caller: &Caller,
        id: DecisionId,
        revision: Revision,
    ) -> Result<wire::Decision> {
        let reviser = caller.clone();
        let record = self.write(caller.team, move |app, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, reviser.team, id).await?;
                reviser.may_manage(&record.decision)?;
                if !record.decision.revise(revision, now)? {
                    return Ok(Arc::new(record));
                }
                let fellows = tx.fellow_sharers(&record.decision).await?;
                if fellows
                    .iter()
                    .any(|it| it.decision.is_open() || it.decision.resolution.is_some())
                {
                    return Err(Refusal::Conflict(format!(
                        "{id} shares its card with other askers; cancel it and ask afresh"
                    ))
                    .into());
                }
                record.decision.share_key = record
                    .decision
                    .request
                    .share_key()
                    .filter(|_| record.decision.trail.batch.is_none());
                let run = tx
                    .run(reviser.team, record.decision.request.run.as_deref())
                    .await?;
                app.begin_round(tx, record, run.as_ref(), EventKind::Revised, now)
                    .await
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
            if record
                .cards
                .iter()
                .all(|card| card.channel_ref.channel.platform != seat.channel.platform)
            {
                record
                    .cards
                    .push(tx.insert_card(&record.decision, seat, None, now).await?);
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
        person: Author,
        text: String,
    ) -> Result<Arc<Record>> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let (settings, record) =
                    (&tx.team(team).await?.settings, load(tx, team, id).await?);
                record
                    .decision
                    .answerable(round.or(Some(record.decision.round)))?;
                person.may_answer(settings, &record.decision)?;
                let remark = Remark {
                    by: person.author(),
                    from_asker: false,
                    round: record.decision.round,
                    text,
                    at: now,
                };
                add_remark(tx, record, remark, settings).await
            })
        })
        .await
    }

    pub async fn discuss_by_token(
        &self,
        caller: &Caller,
        id: DecisionId,
        text: String,
    ) -> Result<wire::Decision> {
        Ok(view(
            &caller.team_name,
            &*self
                .discuss(caller.team, id, None, Author::Token(caller.clone()), text)
                .await?,
        ))
    }

    /// The asker replies in the card's thread.
    pub async fn reply(
        &self,
        caller: &Caller,
        id: DecisionId,
        text: String,
    ) -> Result<wire::Decision> {
        let asker = caller.clone();
        let record = self.write(caller.team, move |_, tx, now| {
            Box::pin(async move {
                let (settings, record) = (
                    &tx.team(asker.team).await?.settings,
                    load(tx, asker.team, id).await?,
                );
                asker.may_manage(&record.decision)?;
                let remark = Remark {
                    by: asker.author(),
                    from_asker: true,
                    round: record.decision.round,
                    text,
                    at: now,
                };
                add_remark(tx, record, remark, settings).await
            })
        });
        Ok(view(&caller.team_name, &*record.await?))
    }
}

/// A person's question goes to everyone who shares the card, and a reply from any of them answers it.
async fn add_remark(
    tx: &mut Tx,
    mut record: Record,
    remark: Remark,
    settings: &Settings,
) -> Result<Arc<Record>> {
    let (now, kind) = (
        remark.at,
        if remark.from_asker {
            EventKind::Replied
        } else {
            EventKind::Discussed
        },
    );
    record.decision.remark(remark.clone(), settings)?;
    for mut fellow in tx.fellow_sharers(&record.decision).await? {
        if fellow
            .decision
            .remark(
                Remark {
                    round: fellow.decision.round,
                    ..remark.clone()
                },
                settings,
            )
            .is_ok()
        {
            commit(tx, fellow, true, kind, now).await?;
        }
    }
    let number = record.decision.trail.discussion.len() as u32 - 1;
    tell_in_thread(tx, &record, None, Part::Remark, number, now).await?;
    commit(tx, record, true, kind, now).await
}
