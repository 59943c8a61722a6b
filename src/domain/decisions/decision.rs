//! A decision's state, and what can be read from it.

use std::collections::BTreeMap;

use super::{
    Approval, Approver, Assignment, Departure, Outcome, PastRound, Remark, Resolution, Reviewed,
    Snooze, Source, Tap, Timer,
    batch::{BatchId, Pick},
};
use crate::domain::{
    Asker, DecisionId, Habit, Hint, Owner, Principal, Refusal, Request, TeamId, Timestamp,
    plans::PlanId, words,
};

/// One question to a team.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub(super) team: TeamId,
    pub(super) id: DecisionId,
    /// Random, and part of every button, so that a card cannot answer another team's `D-12`.
    pub(super) tag: String,
    pub(super) asker: Asker,
    pub(super) created_at: Timestamp,
    /// What the present round shows.
    pub(super) request: Request,
    pub(super) body: Body,
    pub(super) status: Status,
    pub(super) placement: Placement,
    pub(super) round: u32,
    pub(super) past_rounds: Vec<PastRound>,
    pub(super) timer: Timer,
    /// Who may answer this round or, once it has ended, who could.
    pub(super) could_answer: Vec<Owner>,
    pub(super) discussion: Vec<Remark>,
    /// When the pipeline first read this round's answer.
    pub(super) picked_up_at: Option<Timestamp>,
    /// The pipeline's report that this round's answer worked.
    pub(super) reported: Option<Outcome>,
    /// Whether it has joined a card that has yet to show its agent and lead-in.
    pub(super) is_unseen: bool,
    pub(super) departure: Option<Departure>,
    /// Whether the run that asked has finished, so that nothing waits for the answer.
    pub(super) is_run_finished: bool,
    /// An answer that can still be undone.
    pub(super) tap: Option<Box<Tap>>,
    pub(super) snoozes: Vec<Snooze>,
}

/// A stored decision, from which the store rebuilds it. Each field is that of [`Decision`].
pub struct Restored {
    pub team: TeamId,
    pub id: DecisionId,
    pub tag: String,
    pub asker: Asker,
    pub created_at: Timestamp,
    pub request: Request,
    pub body: Body,
    pub status: Status,
    pub placement: Placement,
    pub round: u32,
    pub past_rounds: Vec<PastRound>,
    pub timer: Timer,
    pub could_answer: Vec<Owner>,
    pub discussion: Vec<Remark>,
    pub picked_up_at: Option<Timestamp>,
    pub reported: Option<Outcome>,
    pub is_unseen: bool,
    pub departure: Option<Departure>,
    pub is_run_finished: bool,
    pub tap: Option<Box<Tap>>,
    pub snoozes: Vec<Snooze>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Choice(Choice),
    Approval(Approval),
}

/// What only a choice has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    /// The last one holds.
    pub assignments: Vec<Assignment>,
    /// In a batch, what each person has picked and not yet confirmed.
    pub picks: BTreeMap<String, Pick>,
    /// By which a later request finds this choice's card. None if the card is never shared.
    pub share_key: Option<String>,
    /// Whether it has left a shared card, which may still have a button for it.
    pub has_left_a_card: bool,
    /// The open precedent on whose card it was put, unless it has left that card.
    pub joined: Option<DecisionId>,
    /// Whether another choice has ever joined it so.
    pub has_joiners: bool,
    /// Why a remembered answer was not used.
    pub asked_again: Option<String>,
    pub similar: Vec<Hint>,
    /// The learnings that bore on it when it was asked.
    pub habits: Vec<Habit>,
    /// The plan that asked it.
    pub plan: Option<PlanId>,
    /// Whether its first option is the planner's recommendation, put up for review.
    pub is_review: bool,
}

/// Whether the present round is open, or how it ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Open,
    Resolved {
        resolution: Box<Resolution>,
        at: Timestamp,
    },
    Expired {
        at: Timestamp,
    },
    Cancelled {
        by: String,
        at: Timestamp,
    },
    Superseded {
        at: Timestamp,
    },
}

words! {
    /// The name of a [`Status`], by which decisions are listed.
    State {
        Open = "open",
        Resolved = "resolved",
        Expired = "expired",
        Cancelled = "cancelled",
        Superseded = "superseded",
    }
}

/// Which card shows the decision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Own,
    /// On the card of an earlier decision that asks the same.
    Shared {
        holder: DecisionId,
    },
    InBatch(BatchId),
}

impl Decision {
    pub fn restore(stored: Restored) -> Self {
        Self {
            team: stored.team,
            id: stored.id,
            tag: stored.tag,
            asker: stored.asker,
            created_at: stored.created_at,
            request: stored.request,
            body: stored.body,
            status: stored.status,
            placement: stored.placement,
            round: stored.round,
            past_rounds: stored.past_rounds,
            timer: stored.timer,
            could_answer: stored.could_answer,
            discussion: stored.discussion,
            picked_up_at: stored.picked_up_at,
            reported: stored.reported,
            is_unseen: stored.is_unseen,
            departure: stored.departure,
            is_run_finished: stored.is_run_finished,
            tap: stored.tap,
            snoozes: stored.snoozes,
        }
    }

    pub fn team(&self) -> TeamId {
        self.team
    }

    pub fn id(&self) -> DecisionId {
        self.id
    }

    pub fn tag(&self) -> &str {
        &self.tag
    }

    pub fn asker(&self) -> &Asker {
        &self.asker
    }

    pub fn created_at(&self) -> Timestamp {
        self.created_at
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn placement(&self) -> Placement {
        self.placement
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    pub fn past_rounds(&self) -> &[PastRound] {
        &self.past_rounds
    }

    pub fn timer(&self) -> &Timer {
        &self.timer
    }

    pub fn could_answer(&self) -> &[Owner] {
        &self.could_answer
    }

    pub fn discussion(&self) -> &[Remark] {
        &self.discussion
    }

    pub fn picked_up_at(&self) -> Option<Timestamp> {
        self.picked_up_at
    }

    pub fn reported(&self) -> Option<&Outcome> {
        self.reported.as_ref()
    }

    pub fn state(&self) -> State {
        match self.status {
            Status::Open => State::Open,
            Status::Resolved { .. } => State::Resolved,
            Status::Expired { .. } => State::Expired,
            Status::Cancelled { .. } => State::Cancelled,
            Status::Superseded { .. } => State::Superseded,
        }
    }

    pub fn is_open(&self) -> bool {
        self.status == Status::Open
    }

    pub fn resolution(&self) -> Option<&Resolution> {
        match &self.status {
            Status::Resolved { resolution, .. } => Some(resolution),
            _ => None,
        }
    }

    pub fn cancelled_by(&self) -> Option<&str> {
        match &self.status {
            Status::Cancelled { by, .. } => Some(by),
            _ => None,
        }
    }

    pub fn settled_at(&self) -> Option<Timestamp> {
        match self.status {
            Status::Open => None,
            Status::Resolved { at, .. }
            | Status::Expired { at }
            | Status::Cancelled { at, .. }
            | Status::Superseded { at } => Some(at),
        }
    }

    pub fn as_choice(&self) -> Option<&Choice> {
        match &self.body {
            Body::Choice(choice) => Some(choice),
            Body::Approval(_) => None,
        }
    }

    pub fn as_approval(&self) -> Option<&Approval> {
        match &self.body {
            Body::Choice(_) => None,
            Body::Approval(approval) => Some(approval),
        }
    }

    pub fn is_approval(&self) -> bool {
        self.as_approval().is_some()
    }

    pub fn assignments(&self) -> &[Assignment] {
        self.as_choice().map_or(&[], |choice| &choice.assignments)
    }

    pub fn asked_again(&self) -> Option<&str> {
        self.as_choice()?.asked_again.as_deref()
    }

    pub fn similar(&self) -> &[Hint] {
        self.as_choice().map_or(&[], |choice| &choice.similar)
    }

    pub fn habits(&self) -> &[Habit] {
        self.as_choice().map_or(&[], |choice| &choice.habits)
    }

    pub fn plan(&self) -> Option<PlanId> {
        self.as_choice()?.plan
    }

    pub fn is_review(&self) -> bool {
        self.as_choice().is_some_and(|choice| choice.is_review)
    }

    pub fn approvers(&self) -> &[Approver] {
        self.as_approval()
            .map_or(&[], |approval| &approval.approvers)
    }

    pub fn editor(&self) -> Option<&Principal> {
        self.as_approval()?.editor.as_ref()
    }

    pub fn reviewed_decisions(&self) -> &[Reviewed] {
        self.as_approval()
            .map_or(&[], |approval| &approval.reviewed)
    }

    pub fn batch(&self) -> Option<BatchId> {
        match self.placement {
            Placement::InBatch(batch) => Some(batch),
            _ => None,
        }
    }

    /// The decision to which its cards belong.
    pub fn card_holder(&self) -> DecisionId {
        match self.placement {
            Placement::Own => self.id,
            Placement::Shared { holder } => holder,
            Placement::InBatch(BatchId(first)) => first,
        }
    }

    /// The card's holder, if that is another decision.
    pub fn shares(&self) -> Option<DecisionId> {
        let holder = self.card_holder();
        if holder == self.id {
            None
        } else {
            Some(holder)
        }
    }

    /// Equal for the decisions that people saw as one question.
    pub fn asked_as(&self) -> DecisionId {
        match self.placement {
            Placement::Shared { holder } => holder,
            _ => self.id,
        }
    }

    /// When its present round began.
    pub fn opened_at(&self) -> Timestamp {
        self.past_rounds
            .last()
            .map_or(self.created_at, |past| past.at)
    }

    pub fn awaits_pickup(&self) -> bool {
        self.resolution().is_some() && self.picked_up_at.is_none()
    }

    /// Whether it was settled before the time, and neither a pipeline nor a plan needs it.
    pub fn is_spent(&self, before: Timestamp) -> bool {
        let last_used = self
            .settled_at()
            .max(self.picked_up_at)
            .max(self.stands_until());
        let is_awaited = self.asker.is_pipeline() && self.awaits_pickup();
        last_used.is_some_and(|at| at < before) && !is_awaited && self.plan().is_none()
    }

    /// Refuses unless `round` is open, and nobody has tapped an answer. It may be left out in the first round.
    pub fn answerable(&self, round: Option<u32>) -> Result<(), Refusal> {
        self.require_open()?;
        self.require_round(round)?;
        self.require_untapped()
    }

    pub(super) fn require_open(&self) -> Result<(), Refusal> {
        if !self.is_open() {
            return Err(Refusal::Settled(Box::new(self.clone())));
        }
        Ok(())
    }

    pub(super) fn require_round(&self, round: Option<u32>) -> Result<(), Refusal> {
        if round.unwrap_or(1) != self.round {
            return Err(Refusal::StaleRound {
                id: self.id,
                current: self.round,
            });
        }
        Ok(())
    }

    /// The choice, or a refusal which says that an approval cannot be `done`.
    pub(super) fn choice_mut(&mut self, done: &str) -> Result<&mut Choice, Refusal> {
        match &mut self.body {
            Body::Choice(choice) => Ok(choice),
            Body::Approval(_) => Err(Refusal::not_for_approvals(done)),
        }
    }

    /// What a search looks through, in lower case.
    pub fn searchable(&self) -> String {
        let request = &self.request;
        let mut optional = vec![
            &request.context,
            &request.key,
            &request.project,
            &request.run,
            &request.phase,
            &request.agent,
            &request.branch,
            &request.task,
        ];
        if let Some(resolution) = self.resolution() {
            optional.extend([&resolution.custom, &resolution.note, &resolution.by_name]);
        }
        let labels = request.options.iter().map(|option| &option.label);
        let mut text = self.id.to_string();
        for part in optional
            .into_iter()
            .flatten()
            .chain(labels)
            .chain([&request.question])
        {
            text.push('\n');
            text.push_str(part);
        }
        text.to_lowercase()
    }

    /// How it ended, for someone who came too late.
    pub fn outcome(&self) -> String {
        let Some(resolution) = self.resolution() else {
            return match self.successor() {
                Some(successor) => format!("{} is already superseded by {successor}", self.id),
                None => format!("{} is already {}", self.id, self.state()),
            };
        };
        let answer = resolution.brief();
        if resolution.source != Source::Person {
            return format!("{} was already settled automatically: {answer}", self.id);
        }
        let by = resolution.by_name.as_deref().or(resolution.by.as_deref());
        format!(
            "{} was already answered by {}: {answer}",
            self.id,
            by.unwrap_or_default()
        )
    }
}
