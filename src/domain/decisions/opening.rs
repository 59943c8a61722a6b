//! Opening a decision. A single request, a batch's member and a plan's question all come this way.

use super::{
    Approval, Body, Choice, Decision, Event, MOST_JOINERS, Placement, Resolution, Reviewed, Source,
    Status, Timer, Transition, Waiter,
    batch::BatchId,
    command::Draft,
    event::Events,
    intake::{Intake, intake},
};
use crate::domain::{
    Asker, Author, DecisionId, Habit, Hint, Kind, Memory, Precedent, Refusal, Request, Run,
    Settings, TeamId, Timestamp, limits, plans::PlanId, text,
};

pub struct NewDecision {
    pub team: TeamId,
    pub id: DecisionId,
    pub tag: String,
    pub asker: Asker,
    /// As [`Request::checked`] returned it.
    pub request: Request,
    pub grouping: Grouping,
}

/// What a new decision is part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    Alone,
    InBatch(BatchId),
    OfPlan {
        plan: PlanId,
        is_review: bool,
        /// Whether the planner takes the first option unasked, unless memory has an answer.
        is_inferred: bool,
        may_recall: bool,
    },
}

/// What the team's record holds that bears on a new request.
#[derive(Default)]
pub struct Background {
    pub run: Option<Run>,
    /// What the request's slots hold, the narrowest first.
    pub memories: Vec<Memory>,
    /// An open decision with one of the request's share keys.
    pub partner: Option<Decision>,
    /// The decision that `same_as` names.
    pub precedent: Option<Precedent>,
    /// How many wait on that decision's card as joiners.
    pub joiners: usize,
    pub similar: Vec<Hint>,
    pub habits: Vec<Habit>,
    /// For an approval, the answered choices of its phase.
    pub phase: Vec<Reviewed>,
    /// For a use of a tool, the decisions whose standing approvals may cover it.
    pub standing: Vec<Decision>,
}

/// Returns `Asked`, followed by `Resolved` if nobody has to be asked.
pub fn open(
    mut new: NewDecision,
    background: Background,
    settings: &Settings,
    now: Timestamp,
) -> Result<Vec<Event>, Refusal> {
    settings.raise(&mut new.request);
    if let Some(precedent) = &background.precedent {
        precedent.admit(&new.request, settings)?;
    }
    let grouping = new.grouping;
    let mut draft = Draft {
        decision: first_round(new, now),
        events: Events::of_new_decision(),
        author: &Author::System,
        settings,
        now,
    };
    if draft.decision.is_approval() {
        draft.open_approval(background);
    } else {
        draft.open_choice(grouping, background)?;
    }
    Ok(draft.events.into_list())
}

/// As `open`, for a choice that was given these `answers` in another tool, at the time `at`.
pub fn import(
    new: NewDecision,
    answers: &[String],
    at: Timestamp,
    settings: &Settings,
    now: Timestamp,
) -> Result<Vec<Event>, Refusal> {
    let request = &new.request;
    if request.kind == Kind::Approval
        || !request.attachments.is_empty()
        || request.same_as.is_some()
    {
        return Err(Refusal::invalid(
            "request",
            "only a plain choice can be imported",
        ));
    }
    let is_chosen = |label: &str| answers.iter().any(|answer| text::same(answer, label));
    let chosen: Vec<_> = request
        .numbered()
        .filter(|(_, option)| is_chosen(&option.label))
        .collect();
    let is_custom = chosen.is_empty();
    let mut resolution = Resolution::of_several(chosen, Source::Imported, None, at);
    if is_custom {
        resolution.custom = Some(text::exact("answers", &answers.join(", "), limits::ANSWER)?);
    }
    let mut draft = Draft {
        decision: first_round(new, now),
        events: Events::of_new_decision(),
        author: &Author::System,
        settings,
        now,
    };
    draft.settle_at_once(resolution);
    Ok(draft.events.into_list())
}

fn first_round(new: NewDecision, now: Timestamp) -> Decision {
    let body = match (new.request.kind, new.grouping) {
        (Kind::Approval, _) => Body::Approval(Approval::default()),
        (
            Kind::Choice,
            Grouping::OfPlan {
                plan, is_review, ..
            },
        ) => Body::Choice(Choice {
            plan: Some(plan),
            is_review,
            ..Choice::default()
        }),
        (Kind::Choice, _) => Body::Choice(Choice::default()),
    };
    let placement = match new.grouping {
        Grouping::InBatch(batch) => Placement::InBatch(batch),
        _ => Placement::Own,
    };
    Decision {
        team: new.team,
        id: new.id,
        tag: new.tag,
        asker: new.asker,
        created_at: now,
        request: new.request,
        body,
        status: Status::Open,
        placement,
        round: 1,
        past_rounds: Vec::new(),
        timer: Timer::default(),
        could_answer: Vec::new(),
        discussion: Vec::new(),
        picked_up_at: None,
        reported: None,
        is_unseen: false,
        departure: None,
        is_run_finished: false,
        tap: None,
        snoozes: Vec::new(),
    }
}

impl Draft<'_> {
    fn open_approval(&mut self, background: Background) {
        let request = &self.decision.request;
        let mut approval = Approval {
            reviewed: background.phase,
            gate_key: request.gate_key(self.settings),
            ..Approval::default()
        };
        if let Some(token) = self.decision.asker.token() {
            approval.waiters.push(Waiter {
                session: request.session.clone(),
                ..Waiter::new(token, request.run.as_deref())
            });
        }
        self.decision.body = Body::Approval(approval);
        self.set_timer(None);

        let mut origins = background.standing.iter();
        if let Some(origin) = origins.find(|origin| self.standing_from(origin).is_some()) {
            self.record(Transition::Asked);
            self.decision.picked_up_at = Some(self.now);
            self.use_standing(origin);
            return;
        }
        self.place(background.partner.as_ref());
        self.record(Transition::Asked);
    }

    /// Puts it on the partner's card if it fits there, and otherwise on one of its own.
    fn place(&mut self, partner: Option<&Decision>) {
        match partner {
            Some(partner) if self.can_join(partner) => self.join_card_of(partner),
            _ => self.start_clock_if_no_card(),
        }
    }

    fn open_choice(
        &mut self,
        grouping: Grouping,
        mut background: Background,
    ) -> Result<(), Refusal> {
        let Decision { request, asker, .. } = &self.decision;
        if let Grouping::OfPlan { may_recall, .. } = grouping {
            // The run holds the plan's own earlier answers, which are drafts until it launches.
            background.run = None;
            background
                .memories
                .retain(|memory| may_recall && memory.outlives_its_run());
        }
        let precedent = background.precedent.map(|precedent| precedent.decision);
        let quote = precedent
            .as_ref()
            .and_then(|precedent| precedent.quoted(precedent.id));
        let run = background
            .run
            .as_ref()
            .map(|run| run.for_decision(&self.decision));
        let again = match intake(
            request,
            asker,
            run,
            &background.memories,
            quote,
            self.settings,
            self.now,
        )? {
            Intake::Settle(resolution) => {
                self.settle_at_once(*resolution);
                return Ok(());
            }
            Intake::Ask { again } => again,
        };
        if let Grouping::OfPlan {
            is_inferred: true, ..
        } = grouping
            && request.is_reversible()
        {
            self.settle_at_once(Resolution::inferred(request, self.now));
            return Ok(());
        }

        let choice = self.decision.choice_mut("asked as a choice")?;
        choice.asked_again = again;
        choice.similar = background.similar;
        choice.habits = background.habits;
        self.set_timer(run);
        match precedent {
            Some(precedent) if grouping != Grouping::Alone => {
                let problem = format!(
                    "{} is open, and a batch has a card of its own",
                    precedent.id
                );
                return Err(Refusal::invalid("same_as", problem));
            }
            Some(precedent)
                if background.joiners < MOST_JOINERS && !self.decision.request.urgent =>
            {
                self.join_precedent(&precedent)
            }
            _ => {
                self.refresh_share_key();
                self.place(background.partner.as_ref());
            }
        }
        self.record(Transition::Asked);
        Ok(())
    }

    /// The asker gets the answer in the reply to its request, so it is picked up too.
    fn settle_at_once(&mut self, resolution: Resolution) {
        self.record(Transition::Asked);
        self.decision.picked_up_at = Some(self.now);
        self.resolve(resolution, Transition::Resolved);
    }
}

impl Decision {
    /// Refuses unless the request, which has this decision's `request_id`, is the one that made it.
    pub fn require_same_request(&self, request: &Request) -> Result<(), Refusal> {
        let stored = self.first_request();
        // A rule may have raised the stored one.
        let repeated = request.clone().raised_like(stored);
        // An agent's question may be relayed twice, with more or less known of its circumstances.
        if repeated == *stored || (request.session.is_some() && request.repeats(stored)) {
            return Ok(());
        }
        let request_id = request.request_id.as_deref().unwrap_or_default();
        let why = format!(
            "request_id `{request_id}` was used for {}, with a different body",
            self.id
        );
        Err(Refusal::Conflict(why))
    }
}
