//! A pipeline or a person asks.

use std::sync::Arc;

use crate::app::{
    App, ChatContext, Result, decisions::approvals, decisions::read::view,
    memory::learnings::habits, outbox::feed, random,
};
use crate::{
    domain::{
        Asker, Caller, Decision, Intake, Refusal, Remark, Request, Resolution, Run, Source, Team,
        TeamId, Timestamp, intake,
    },
    store::{Record, Tx},
    wire::{self, EventKind},
};

impl App {
    /// Returns the decision, and whether this call created it.
    pub async fn ask(&self, caller: &Caller, request: Request) -> Result<(wire::Decision, bool)> {
        let (record, created) = self
            .open_decision(caller.team, Asker::Token(caller.token.id), request)
            .await?;
        let decision = if created {
            view(&caller.team_name, &record)
        } else {
            self.collect(caller, &record).await?
        };
        Ok((decision, created))
    }

    /// A person asks their team. In one of its channels, the card goes there.
    pub async fn ask_in_chat(
        &self,
        context: &ChatContext,
        team: &str,
        request: Request,
    ) -> Result<Decision> {
        if context.person().is_guest {
            return Err(
                Refusal::Forbidden("Guests cannot put decisions to this team.".to_owned()).into(),
            );
        }
        let request = Request {
            channel: context
                .channel_ref
                .as_ref()
                .map(|seat| seat.channel.clone()),
            ..request
        };
        let asker = Asker::Person(context.person().id.clone());
        Ok(self
            .open_decision(context.team(Some(team))?.id, asker, request)
            .await?
            .0
            .decision
            .clone())
    }

    async fn open_decision(
        &self,
        team_id: TeamId,
        asker: Asker,
        request: Request,
    ) -> Result<(Arc<Record>, bool)> {
        let mut request = request.checked()?;
        let similar = self.similar(team_id, &request).await?;
        self.write(team_id, move |app, tx, now| {
            Box::pin(async move {
                let team = tx.team(team_id).await?;
                if let Some(record) = repeated(tx, team_id, &request).await? {
                    return Ok((Arc::new(record), false));
                }
                team.settings.raise(&mut request);
                team.settings.admit(&request)?;
                let gate_key = request.gate_key(&team.settings);
                if let Some(key) = &gate_key
                    && let Some(gate) =
                        approvals::standing_gate(tx, team_id, &request, key, now).await?
                {
                    return Ok((Arc::new(gate), false));
                }
                let (run, verdict) = consider(tx, &team, &request, now).await?;
                app.check_room(tx, team_id, std::slice::from_ref(&verdict))
                    .await?;

                let mut record = begin(tx, team_id, asker, request, run.is_some(), now).await?;
                let record = match verdict {
                    Intake::Settle(resolution) => {
                        app.settle_at_once(tx, record, *resolution, now).await?
                    }
                    Intake::Ask { again } => {
                        record.decision.trail.similar = similar;
                        prepare(tx, &team, &mut record.decision, run.as_ref(), again, now).await?;
                        if gate_key.is_some() {
                            let Decision { request, trail, .. } = &mut record.decision;
                            (trail.similar, trail.reviewed) = (
                                Vec::new(),
                                approvals::phase_decisions(tx, team_id, request).await?,
                            );
                            app.supersede(tx, team_id, request, now).await?;
                        }
                        let record = put_to_team(tx, &team, record, now).await?;
                        if let Some(key) = &gate_key {
                            tx.mark_gate(&record.decision, key).await?;
                        }
                        Arc::new(record)
                    }
                };
                Ok((record, true))
            })
        })
        .await
    }

    /// Refuses if those that are to be asked would take the team past its limit.
    pub(in crate::app) async fn check_room(
        &self,
        tx: &mut Tx,
        team: TeamId,
        verdicts: &[Intake],
    ) -> Result<()> {
        let asking = verdicts
            .iter()
            .filter(|verdict| matches!(verdict, Intake::Ask { .. }))
            .count() as i64;
        let cap = self.limits.open_decisions.get();
        if asking > 0 && tx.open_decisions(team).await? + asking > i64::from(cap) {
            return Err(Refusal::TooManyOpen(cap).into());
        }
        Ok(())
    }

    pub(in crate::app) async fn settle_at_once(
        &self,
        tx: &mut Tx,
        mut record: Record,
        resolution: Resolution,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        tx.insert_decision(&record.decision).await?;
        feed::emit(tx, EventKind::Created, &record, now).await?;
        let Decision { team, request, .. } = &record.decision;
        if let Some(mut run) = tx
            .run(
                *team,
                request
                    .run
                    .as_deref()
                    .filter(|_| resolution.source == Source::Replay),
            )
            .await?
            && run.note_replay(request)
        {
            tx.save_run(*team, &run).await?;
        }
        record.decision.resolve(resolution, now);
        record.decision.pick_up(now);
        self.commit_settled(tx, record, None, now).await
    }
}

/// The request's run, and what is to become of the request. It writes nothing.
pub(in crate::app) async fn consider(
    tx: &mut Tx,
    team: &Team,
    request: &Request,
    now: Timestamp,
) -> Result<(Option<Run>, Intake)> {
    let run = tx.run(team.id, request.run.as_deref()).await?;
    let memories = tx.memories(team.id, &request.slots()).await?;
    let verdict = intake(request, run.as_ref(), &memories, &team.settings, now)?;
    Ok((run, verdict))
}

/// Numbers a decision that is about to be stored, and creates its run at the first mention.
pub(in crate::app) async fn begin(
    tx: &mut Tx,
    team: TeamId,
    asker: Asker,
    request: Request,
    run_exists: bool,
    now: Timestamp,
) -> Result<Record> {
    if let (false, Some(name), Asker::Token(token)) = (run_exists, &request.run, &asker) {
        tx.save_run(team, &Run::new(name, *token, now)).await?;
    }
    let id = tx.next_decision_id(team).await?;
    Ok(Record {
        decision: Decision::open(team, id, random::tag(), asker, request, now),
        cards: Vec::new(),
    })
}

/// Readies a decision that people are to be asked. `again` says why an earlier answer does not do.
pub(in crate::app) async fn prepare(
    tx: &mut Tx,
    team: &Team,
    decision: &mut Decision,
    run: Option<&Run>,
    again: Option<String>,
    now: Timestamp,
) -> Result<()> {
    (decision.trail.asked_again, decision.trail.habits) =
        (again, habits(tx, team.id, &decision.request).await?);
    decision.arm(run, &team.settings, now);
    Ok(())
}

/// The decision that the request's id already stands for, if there is one.
pub(in crate::app) async fn repeated(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
) -> Result<Option<Record>> {
    let Some(request_id) = &request.request_id else {
        return Ok(None);
    };
    let Some(record) = tx.record_for_request(team, request_id).await? else {
        return Ok(None);
    };
    let stored = record.decision.first_request();
    // A rule may have raised the stored one.
    if *stored
        != (Request {
            authority: request.authority.max(stored.authority),
            quorum: request.quorum.max(stored.quorum),
            ..request.clone()
        })
    {
        let id = record.decision.id;
        return Err(Refusal::Conflict(format!(
            "request_id `{request_id}` was used for {id}, with a different body"
        ))
        .into());
    }
    Ok(Some(record))
}

/// Stores an open decision, on the card of one that asks the same or else on cards of its own.
pub(in crate::app) async fn put_to_team(
    tx: &mut Tx,
    team: &Team,
    mut record: Record,
    now: Timestamp,
) -> Result<Record> {
    let decision = &mut record.decision;
    decision.share_key = decision
        .request
        .share_key()
        .filter(|_| decision.trail.plan.is_none());
    let partner = match &decision.share_key {
        Some(key) => tx.open_with_share_key(team.id, key).await?,
        None => None,
    };
    let seats = team.settings.destinations(&decision.request);
    if partner.as_ref().map_or(seats.is_empty(), |partner| {
        partner.decision.timer.shown_at.is_some()
    }) {
        decision.show(&team.settings, now);
    }
    if let Some(partner) = &partner {
        // So that the thread's remarks have the same numbers for all who share it.
        let remarks = partner.decision.trail.discussion.iter().cloned();
        decision.trail.discussion = remarks
            .map(|remark| Remark {
                round: (remark.round == partner.decision.round).into(),
                ..remark
            })
            .collect();
        if decision.is_held() {
            (decision.timer.deadline_at, decision.timer.remind_at) = (None, None);
        }
    }
    decision.shares = partner
        .as_ref()
        .map(|partner| partner.decision.card_holder());
    tx.insert_decision(decision).await?;
    match partner {
        Some(partner) => {
            record.cards = partner.cards;
            tx.redraw(&record, now).await?;
        }
        None => {
            for seat in seats {
                record
                    .cards
                    .push(tx.insert_card(&record.decision, seat, None, now).await?);
            }
        }
    }
    feed::emit(tx, EventKind::Created, &record, now).await?;
    Ok(record)
}
