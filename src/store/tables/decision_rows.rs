//! A decision as a row: reading one, and writing one from an event.
//!
//! The types here are the stored form. Their field names are part of the data format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::{
    Approval, Approver, Asker, Assignment, BatchId, Body, Choice, Decision, DecisionId, Departure,
    Event, Habit, Hint, Hold, Kind, Outcome, Owner, PastRound, Period, Pick, Placement, Principal,
    Remark, Request, Resolution, Restored, Reviewed, Snooze, Source, StandingApproval, State,
    Status, Tap, TeamId, Timer, Timestamp, TokenId, Transition, Waiter, Withdrawal, plans::PlanId,
};
use crate::store::{
    Change, Error, Result, Tx,
    engine::{
        Row, Sql,
        row::{self, Columns, millis},
        sql,
    },
    unless_damaged,
};

/// The `trail` column: whatever has no column of its own.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredTrail {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rounds: Vec<PastRound>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    could_answer: Vec<Owner>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assignments: Vec<Assignment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    discussion: Vec<Remark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    asked_again: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    similar: Vec<Hint>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    habits: Vec<Habit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    batch: Option<BatchId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<PlanId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    review: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_left_a_card: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    joined: Option<DecisionId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_joiners: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    picks: BTreeMap<String, String>,
    /// The picks that are more, or less, than an option.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    other_picks: BTreeMap<String, Pick>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    approvals: Vec<Approver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    editing: Option<Principal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reviewed: Vec<Reviewed>,
    /// Version 0.1.0 has none, which means that only the first asker waits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waiters: Vec<StoredWaiter>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    standing: Vec<StandingApproval>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unseen: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    agent_gone: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    keyboard: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    run_finished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tap: Option<Box<Tap>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    snoozes: Vec<Snooze>,
    #[serde(skip_serializing_if = "Option::is_none")]
    successor: Option<DecisionId>,
}

#[derive(Serialize, Deserialize)]
struct StoredWaiter {
    token: TokenId,
    run: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    session: Option<String>,
    /// Who withdrew its wait, and when.
    withdrawal: Option<(Option<String>, Timestamp)>,
}

/// The `timer` column. The timer's times have columns of their own.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredTimer {
    #[serde(rename = "patience")]
    wait: Option<Period>,
    #[serde(rename = "standing")]
    is_inherited: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_for_hook: bool,
    reminders_sent: u32,
    hold: Hold,
    star_failed: bool,
}

impl From<&Waiter> for StoredWaiter {
    fn from(waiter: &Waiter) -> Self {
        Self {
            token: waiter.token,
            run: waiter.run.clone(),
            session: waiter.session.clone(),
            withdrawal: waiter
                .withdrawal
                .clone()
                .map(|Withdrawal { by, at }| (by, at)),
        }
    }
}

impl From<StoredWaiter> for Waiter {
    fn from(stored: StoredWaiter) -> Self {
        Self {
            token: stored.token,
            run: stored.run,
            session: stored.session,
            withdrawal: stored.withdrawal.map(|(by, at)| Withdrawal { by, at }),
        }
    }
}

/// Reads the columns that `decision_columns!` lists.
pub(in crate::store) fn read_decision(row: &mut Columns) -> Result<Decision> {
    let team = TeamId(row.get()?);
    let id = DecisionId(row.get()?);
    read_contents(row, team, id).map_err(|cause| Error::Damaged {
        team,
        id,
        cause: Box::new(cause),
    })
}

/// Leaves out those that are damaged. It is for advice, such as precedents and learnings, which
/// must not keep anyone from asking or answering.
pub(super) fn read_sound_decisions(rows: &[Row]) -> Result<Vec<Decision>> {
    let decisions = row::each(rows, |row| unless_damaged(read_decision(row)))?;
    Ok(decisions.into_iter().flatten().collect())
}

fn read_contents(row: &mut Columns, team: TeamId, id: DecisionId) -> Result<Decision> {
    let tag = row.get()?;
    let asker: Asker = row.word()?;
    let request: Request = row.json()?;
    let state = row.word()?;
    let round = row.count()?;
    let resolution = row.maybe_json()?;
    let cancelled_by = row.get()?;
    let trail: StoredTrail = row.json()?;
    let timer = read_timer(row, request.kind)?;
    let shares: Option<i64> = row.get()?;
    let share_key = row.get()?;
    let gate_key = row.get()?;
    let created_at = row.time()?;
    let settled_at = row.maybe_time()?;
    let picked_up_at = row.maybe_time()?;

    let mut picks = trail.other_picks;
    for (person, option) in trail.picks {
        picks.insert(person, Pick::of_option(&option));
    }
    let body = match request.kind {
        Kind::Choice => Body::Choice(Choice {
            assignments: trail.assignments,
            picks,
            share_key,
            has_left_a_card: trail.has_left_a_card,
            joined: trail.joined,
            has_joiners: trail.has_joiners,
            asked_again: trail.asked_again,
            similar: trail.similar,
            habits: trail.habits,
            plan: trail.plan,
            is_review: trail.review,
        }),
        Kind::Approval => Body::Approval(Approval {
            approvers: trail.approvals,
            editor: trail.editing,
            reviewed: trail.reviewed,
            waiters: waiters(trail.waiters, &asker, &request),
            gate_key,
            standing: trail.standing,
            successor: trail.successor,
        }),
    };
    let departure = match trail.keyboard {
        Some(answer) => Some(Departure::Keyboard(answer)),
        None if trail.agent_gone => Some(Departure::Gone),
        None => None,
    };
    let placement = match (trail.batch, shares) {
        (Some(batch), _) => Placement::InBatch(batch),
        (None, Some(holder)) => Placement::Shared {
            holder: DecisionId(holder),
        },
        (None, None) => Placement::Own,
    };
    Ok(Decision::restore(Restored {
        team,
        id,
        tag,
        asker,
        created_at,
        request,
        body,
        status: status(state, resolution, cancelled_by, settled_at)?,
        placement,
        round,
        past_rounds: trail.rounds,
        timer,
        could_answer: trail.could_answer,
        discussion: trail.discussion,
        picked_up_at,
        reported: trail.outcome,
        is_unseen: trail.unseen,
        departure,
        is_run_finished: trail.run_finished,
        tap: trail.tap,
        snoozes: trail.snoozes,
    }))
}

fn read_timer(row: &mut Columns, kind: Kind) -> Result<Timer> {
    let stored: StoredTimer = row.json()?;
    Ok(Timer {
        wait: stored.wait,
        is_inherited: stored.is_inherited,
        is_for_hook: stored.is_for_hook,
        is_for_approval: kind == Kind::Approval,
        reminders_sent: stored.reminders_sent,
        hold: stored.hold,
        star_failed: stored.star_failed,
        shown_at: row.maybe_time()?,
        deadline_at: row.maybe_time()?,
        remind_at: row.maybe_time()?,
    })
}

fn status(
    state: State,
    resolution: Option<Box<Resolution>>,
    cancelled_by: Option<String>,
    settled_at: Option<Timestamp>,
) -> Result<Status> {
    let at = || row::required(settled_at);
    Ok(match state {
        State::Open => Status::Open,
        State::Resolved => Status::Resolved {
            resolution: row::required(resolution)?,
            at: at()?,
        },
        State::Expired => Status::Expired { at: at()? },
        State::Cancelled => Status::Cancelled {
            by: row::required(cancelled_by)?,
            at: at()?,
        },
        State::Superseded => Status::Superseded { at: at()? },
    })
}

fn waiters(stored: Vec<StoredWaiter>, asker: &Asker, request: &Request) -> Vec<Waiter> {
    match asker.token() {
        Some(token) if stored.is_empty() => vec![Waiter::new(token, request.run.as_deref())],
        _ => stored.into_iter().map(Waiter::from).collect(),
    }
}

fn trail_json(decision: &Decision) -> Result<String> {
    let mut trail = StoredTrail {
        rounds: decision.past_rounds().to_vec(),
        could_answer: decision.could_answer().to_vec(),
        discussion: decision.discussion().to_vec(),
        outcome: decision.reported().cloned(),
        batch: decision.batch(),
        standing: decision.standing_approvals().to_vec(),
        unseen: decision.is_unseen(),
        agent_gone: decision.is_agent_gone(),
        keyboard: decision.keyboard_answer().map(str::to_owned),
        run_finished: decision.is_run_finished(),
        tap: decision.tap().cloned().map(Box::new),
        snoozes: decision.snoozes().to_vec(),
        ..StoredTrail::default()
    };
    if let Some(choice) = decision.as_choice() {
        trail.assignments = choice.assignments.clone();
        trail.picks = decision.picked_options();
        trail.other_picks = choice.picks.clone();
        trail.other_picks.retain(|_, pick| pick.option().is_none());
        trail.asked_again = choice.asked_again.clone();
        trail.similar = choice.similar.clone();
        trail.habits = choice.habits.clone();
        trail.has_left_a_card = choice.has_left_a_card;
        trail.joined = choice.joined;
        trail.has_joiners = choice.has_joiners;
        trail.plan = choice.plan;
        trail.review = choice.is_review;
    }
    if let Some(approval) = decision.as_approval() {
        trail.approvals = approval.approvers.clone();
        trail.successor = approval.successor;
        trail.editing = approval.editor.clone();
        trail.reviewed = approval.reviewed.clone();
        trail.waiters = approval.waiters.iter().map(StoredWaiter::from).collect();
    }
    Ok(serde_json::to_string(&trail)?)
}

fn timer_json(timer: &Timer) -> Result<String> {
    let stored = StoredTimer {
        wait: timer.wait,
        is_inherited: timer.is_inherited,
        is_for_hook: timer.is_for_hook,
        reminders_sent: timer.reminders_sent,
        hold: timer.hold,
        star_failed: timer.star_failed,
    };
    Ok(serde_json::to_string(&stored)?)
}

/// Binds `$1` to `$6`: the row's key, and the timer's times.
fn with_key_and_times<'q>(text: &'static str, decision: &Decision) -> Sql<'q> {
    let timer = decision.timer();
    sql(text)
        .bind(decision.team().0)
        .bind(decision.id().0)
        .bind(millis(timer.shown_at))
        .bind(millis(timer.deadline_at))
        .bind(millis(timer.remind_at))
        .bind(millis(decision.due_at()))
}

/// Binds those, and then `$7` to `$12`, which a new row and a changed one both set.
fn with_contents<'q>(text: &'static str, decision: &'q Decision) -> Result<Sql<'q>> {
    Ok(with_key_and_times(text, decision)
        .bind(decision.shares().map(|holder| holder.0))
        .bind(decision.share_key())
        .bind(
            decision
                .as_approval()
                .and_then(|approval| approval.gate_key.as_deref()),
        )
        .bind(timer_json(decision.timer())?)
        .bind(trail_json(decision)?)
        .bind(serde_json::to_string(decision.request())?))
}

fn insert(decision: &Decision) -> Result<Sql<'_>> {
    let text = "INSERT INTO decisions (
            team_id, number, shown_at, deadline_at, remind_at, due_at,
            shares, share_key, gate_key, timer, trail, request,
            tag, asked_by, request_id, project, run, lineage, created_at, agent, beyond_project,
            asker, state, round)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12,
            $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, 'open', 1)";
    let request = decision.request();
    let beyond_project = request.is_beyond_project().then_some(1_i64);
    Ok(with_contents(text, decision)?
        .bind(decision.tag())
        .bind(decision.asker().to_string())
        .bind(&request.request_id)
        .bind(&request.project)
        .bind(&request.run)
        .bind(request.lineage())
        .bind(decision.created_at().timestamp_millis())
        .bind(decision.agent_id().map(|id| id.0))
        .bind(beyond_project)
        .bind(decision.asker_key().0))
}

fn update(decision: &Decision) -> Result<Sql<'_>> {
    let text = "UPDATE decisions SET shown_at = $3, deadline_at = $4, remind_at = $5, due_at = $6,
            shares = $7, share_key = $8, gate_key = $9, timer = $10, trail = $11, request = $12,
            state = $13, round = $14, resolution = $15, cancelled_by = $16, settled_at = $17,
            picked_up_at = $18, answered_by = $19, recalled = $20, stands_until = $21
        WHERE team_id = $1 AND number = $2";
    let resolution = decision.resolution();
    let answered_by = match resolution {
        Some(resolution) if resolution.source == Source::Person => resolution.by.as_deref(),
        _ => None,
    };
    let recalled = resolution.and_then(|resolution| resolution.recalled_from);
    Ok(with_contents(text, decision)?
        .bind(decision.state().as_str())
        .bind(i64::from(decision.round()))
        .bind(resolution.map(serde_json::to_string).transpose()?)
        .bind(decision.cancelled_by())
        .bind(millis(decision.settled_at()))
        .bind(millis(decision.picked_up_at()))
        .bind(answered_by)
        .bind(recalled.map(|id| id.0))
        .bind(millis(decision.stands_until())))
}

/// Every card that is posted starts a clock, so this writes no more than that changes.
fn update_times<'q>(decision: &Decision) -> Sql<'q> {
    let text = "UPDATE decisions SET shown_at = $3, deadline_at = $4, remind_at = $5, due_at = $6
        WHERE team_id = $1 AND number = $2";
    with_key_and_times(text, decision)
}

impl Tx {
    /// Stores the decision as the event left it. There is no other way to write one.
    pub async fn save_decision(&mut self, event: &Event) -> Result<()> {
        let decision = event.decision();
        let statement = match event.transition() {
            Transition::Rerouted => return Ok(()),
            Transition::Asked => insert(decision)?,
            Transition::Shown => update_times(decision),
            _ => update(decision)?,
        };
        self.execute(statement).await?;
        if event.transition() == Transition::Asked {
            self.insert_attachment_uses(decision).await?;
        }

        let counters = self.counters(decision.team()).await?;
        counters.last_decision = counters.last_decision.max(decision.id().0);
        match (event.was_open(), decision.is_open()) {
            (false, true) => counters.open_decisions += 1,
            (true, false) => counters.open_decisions -= 1,
            _ => {}
        }
        if decision.due_at().is_some() {
            self.announce(Change::Deadlines);
        }
        Ok(())
    }
}
