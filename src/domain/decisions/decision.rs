//! A decision, and every way in which its state can change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Asker, Assignment, ChoiceOption, DecisionId, Person, Principal, Refusal, Request, TeamId,
    Timer, Timestamp, Trail, limits, text, words,
};

words! {
    State { Open = "open", Resolved = "resolved", Expired = "expired", Cancelled = "cancelled", Superseded = "superseded" }
}

/// What settled a round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Person,
    Deadline,
    Defaults,
    Express,
    Memory,
    Replay,
    Fallback,
    Planner,
    /// How a client reads a source that a newer server has.
    #[serde(other)]
    Automatic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resolution {
    pub option: Option<String>,
    pub number: Option<usize>,
    pub label: Option<String>,
    pub options: Vec<String>,
    pub custom: Option<String>,
    pub note: Option<String>,
    pub source: Source,
    /// A person (`slack:U1`) or a token (`token:admin`). Silence has no author.
    pub by: Option<String>,
    /// The person's name in chat, for places that cannot look `by` up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    /// For a recalled answer, when it was first given.
    pub at: Timestamp,
    /// The decision whose answer memory repeated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recalled_from: Option<DecisionId>,
}

impl Resolution {
    pub(in crate::domain) fn of(
        option: Option<(usize, &ChoiceOption)>,
        source: Source,
        by: Option<&str>,
        at: Timestamp,
    ) -> Self {
        let id = option.map(|(_, choice)| choice.id.clone());
        Self {
            options: id.iter().cloned().collect(),
            option: id,
            number: option.map(|(number, _)| number),
            label: option.map(|(_, choice)| choice.label.clone()),
            custom: None,
            note: None,
            source,
            by: by.map(str::to_owned),
            by_name: None,
            recalled_from: None,
            at,
        }
    }

    /// Of several options: the first stands as `option` and `number`, and `label` lists them all.
    pub(in crate::domain) fn of_several(
        mut chosen: Vec<(usize, &ChoiceOption)>,
        source: Source,
        by: Option<&str>,
        at: Timestamp,
    ) -> Self {
        chosen.sort_by_key(|(number, _)| *number);
        chosen.dedup_by_key(|(number, _)| *number);
        let labels: Vec<&str> = chosen
            .iter()
            .map(|(_, choice)| choice.label.as_str())
            .collect();
        let options = chosen.iter().map(|(_, choice)| choice.id.clone()).collect();
        Self {
            options,
            label: chosen.first().map(|_| labels.join(", ")),
            ..Self::of(chosen.first().copied(), source, by, at)
        }
    }

    /// The chosen label, or the custom text.
    pub fn text(&self) -> &str {
        self.label
            .as_deref()
            .or(self.custom.as_deref())
            .unwrap_or_default()
    }

    /// The answer in one short line, with its number if it is an option.
    pub fn brief(&self) -> String {
        let number = self
            .number
            .filter(|_| self.options.len() == 1)
            .map(|number| format!("{number}. "))
            .unwrap_or_default();
        number + &text::shorten(&text::one_line(self.text()), limits::LABEL)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Option {
        id: String,
        note: Option<String>,
    },
    Several {
        ids: Vec<String>,
        note: Option<String>,
    },
    Custom {
        text: String,
        note: Option<String>,
    },
    /// "Take the ★", which is recorded as such and not as the person's own choice.
    Defaults,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub team: TeamId,
    pub id: DecisionId,
    /// Random, and part of every button, so that a card cannot answer another team's or database's `D-12`.
    pub tag: String,
    pub asked_by: Asker,
    pub request: Request,
    pub state: State,
    pub round: u32,
    pub resolution: Option<Resolution>,
    pub cancelled_by: Option<String>,
    pub trail: Trail,
    pub timer: Timer,
    /// The earlier decision whose card it shares.
    pub shares: Option<DecisionId>,
    /// Equal for decisions that one answer may settle together.
    pub share_key: Option<String>,
    pub created_at: Timestamp,
    pub settled_at: Option<Timestamp>,
    pub picked_up_at: Option<Timestamp>,
}

impl Decision {
    pub fn open(
        team: TeamId,
        id: DecisionId,
        tag: String,
        asked_by: Asker,
        request: Request,
        now: Timestamp,
    ) -> Self {
        Self {
            team,
            id,
            tag,
            asked_by,
            state: State::Open,
            round: 1,
            resolution: None,
            cancelled_by: None,
            trail: Trail::default(),
            timer: Timer::default(),
            shares: None,
            share_key: None,
            created_at: now,
            settled_at: None,
            picked_up_at: None,
            request,
        }
    }

    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    /// The decision to which its cards belong.
    pub fn card_holder(&self) -> DecisionId {
        self.shares.unwrap_or(self.id)
    }

    /// Equal for the decisions that people saw as one question.
    pub fn asked_as(&self) -> DecisionId {
        if self.share_key.is_some() {
            self.card_holder()
        } else {
            self.id
        }
    }

    /// When its present round began.
    pub fn opened_at(&self) -> Timestamp {
        self.trail
            .rounds
            .last()
            .map_or(self.created_at, |past| past.at)
    }

    /// Refuses unless `round` is the one that is open. It may be left out in the first round.
    pub fn answerable(&self, round: Option<u32>) -> Result<(), Refusal> {
        if !self.is_open() {
            return Err(Refusal::Settled(Box::new(self.clone())));
        }
        if round.unwrap_or(1) != self.round {
            return Err(Refusal::StaleRound {
                id: self.id,
                current: self.round,
            });
        }
        Ok(())
    }

    pub fn answer(
        &mut self,
        round: Option<u32>,
        answer: &Answer,
        by: &str,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.answerable(round)?;
        self.request.only_for_choices("answered with text")?;
        let checked_note = |note: &Option<String>| {
            let note = note.as_deref().filter(|note| !note.trim().is_empty());
            note.map(|note| text::exact("note", note, limits::ANSWER))
                .transpose()
        };
        let personal = |option| Resolution::of(option, Source::Person, Some(by), now);
        let resolution = match answer {
            Answer::Option { id, note } => Resolution {
                note: checked_note(note)?,
                ..personal(Some(self.offered(id)?))
            },
            Answer::Several { ids, .. }
                if ids.is_empty() || ids.len() > 1 && !self.request.multiple =>
            {
                let count = if self.request.multiple {
                    "at least"
                } else {
                    "exactly"
                };
                return Err(Refusal::invalid(
                    "options",
                    format!("this decision takes {count} one option"),
                ));
            }
            Answer::Several { ids, note } => {
                let chosen = ids
                    .iter()
                    .map(|id| self.offered(id))
                    .collect::<Result<_, _>>()?;
                Resolution {
                    note: checked_note(note)?,
                    ..Resolution::of_several(chosen, Source::Person, Some(by), now)
                }
            }
            Answer::Custom { text, note } => Resolution {
                custom: Some(text::exact("custom", text, limits::ANSWER)?),
                note: checked_note(note)?,
                ..personal(None)
            },
            Answer::Defaults => {
                let none = || {
                    Refusal::invalid(
                        "defaults",
                        "only a delegable choice with an available ★ has a default",
                    )
                };
                Resolution::of(
                    Some(self.request.default_option().ok_or_else(none)?),
                    Source::Defaults,
                    Some(by),
                    now,
                )
            }
        };
        self.settle(State::Resolved, Some(resolution), now);
        Ok(())
    }

    pub fn answer_as(
        &mut self,
        actor: &Person,
        round: u32,
        answer: &Answer,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.answer(Some(round), answer, &actor.id.to_string(), now)?;

        self.resolution
            .iter_mut()
            .for_each(|resolution| resolution.by_name = actor.display_name());
        Ok(())
    }

    fn offered(&self, id: &str) -> Result<(usize, &ChoiceOption), Refusal> {
        match self.request.by_id(id) {
            Some(found @ (_, choice)) if choice.can_be_chosen() => Ok(found),
            Some((number, choice)) => Err(Refusal::invalid(
                "option",
                format!("{number}. {} is not available", choice.label),
            )),
            None => {
                let ids: Vec<&str> = self
                    .request
                    .options
                    .iter()
                    .map(|choice| choice.id.as_str())
                    .collect();
                Err(Refusal::invalid(
                    "option",
                    format!("`{id}` is not among the options [{}]", ids.join(", ")),
                ))
            }
        }
    }

    pub fn assignee(&self) -> Option<&Principal> {
        self.trail
            .assignments
            .last()
            .map(|assignment| &assignment.to)
    }

    /// Returns whether anything changed.
    pub fn assign(&mut self, assignment: Assignment) -> Result<bool, Refusal> {
        self.answerable(Some(self.round))?;
        self.request.only_for_choices("handed on")?;
        let is_new = self.assignee() != Some(&assignment.to);
        self.trail.assignments.extend(is_new.then_some(assignment));
        Ok(is_new)
    }

    pub fn cancel(&mut self, by: &str, now: Timestamp) -> Result<(), Refusal> {
        self.answerable(Some(self.round))?;
        self.cancelled_by = Some(by.to_owned());
        self.settle(State::Cancelled, None, now);
        Ok(())
    }

    /// Takes the ★ without a person, if it is open and may be settled so. Returns whether it was.
    pub fn take_default(&mut self, source: Source, by: Option<&str>, now: Timestamp) -> bool {
        let source = if self.last_failure().is_some() {
            Source::Fallback
        } else {
            source
        };
        let option = self.default_option().filter(|_| self.is_open());
        let resolution = option.map(|option| Resolution::of(Some(option), source, by, now));
        resolution
            .map(|resolution| self.resolve(resolution, now))
            .is_some()
    }

    pub fn resolve(&mut self, resolution: Resolution, now: Timestamp) {
        self.settle(State::Resolved, Some(resolution), now);
    }

    pub fn awaits_pickup(&self) -> bool {
        self.state == State::Resolved && self.picked_up_at.is_none()
    }

    /// Whether it was settled before the time, and neither a pipeline nor a plan has a claim on it.
    pub fn is_spent(&self, before: Timestamp) -> bool {
        let is_awaited = self.asked_by.is_pipeline() && self.awaits_pickup();
        self.settled_at
            .max(self.picked_up_at)
            .is_some_and(|at| at < before)
            && !is_awaited
            && self.trail.plan.is_none()
    }

    /// Records that the pipeline has the answer, once. Returns whether anything changed.
    pub fn pick_up(&mut self, now: Timestamp) -> bool {
        let first = self.awaits_pickup();
        if first {
            self.picked_up_at = Some(now);
        }
        first
    }

    pub(in crate::domain) fn settle(
        &mut self,
        state: State,
        resolution: Option<Resolution>,
        now: Timestamp,
    ) {
        (self.state, self.resolution, self.settled_at) = (state, resolution, Some(now));
        self.trail.picks.clear();
    }

    /// What a search looks through, in lower case.
    pub fn searchable(&self) -> String {
        let request = &self.request;
        let answer = self
            .resolution
            .iter()
            .flat_map(|it| [&it.custom, &it.note, &it.by_name]);
        let optional = [
            &request.context,
            &request.key,
            &request.project,
            &request.run,
            &request.phase,
            &request.agent,
        ];
        let labels = request.options.iter().map(|choice| &choice.label);
        let parts = optional
            .into_iter()
            .chain(answer)
            .flatten()
            .chain(labels)
            .chain([&request.question]);
        parts
            .fold(self.id.to_string(), |all, part| all + "\n" + part)
            .to_lowercase()
    }

    /// How it ended, for someone who came too late.
    pub fn outcome(&self) -> String {
        match &self.resolution {
            Some(resolution) if resolution.source == Source::Person => {
                let by = resolution
                    .by_name
                    .as_ref()
                    .or(resolution.by.as_ref())
                    .map_or("", String::as_str);
                format!(
                    "{} was already answered by {by}: {}",
                    self.id,
                    resolution.brief()
                )
            }
            Some(resolution) => format!(
                "{} was already settled automatically: {}",
                self.id,
                resolution.brief()
            ),
            None => format!("{} is already {}", self.id, self.state),
        }
    }
}

/// What the other modules may read.
#[allow(dead_code)]
impl Decision {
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
        &self.asked_by
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn state(&self) -> State {
        self.state
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    pub fn resolution(&self) -> Option<&Resolution> {
        self.resolution.as_ref()
    }

    pub fn cancelled_by(&self) -> Option<&str> {
        self.cancelled_by.as_deref()
    }

    pub fn created_at(&self) -> Timestamp {
        self.created_at
    }

    pub fn settled_at(&self) -> Option<Timestamp> {
        self.settled_at
    }

    pub fn picked_up_at(&self) -> Option<Timestamp> {
        self.picked_up_at
    }

    pub fn shown_at(&self) -> Option<Timestamp> {
        self.timer.shown_at
    }

    pub fn deadline_at(&self) -> Option<Timestamp> {
        self.timer.deadline_at
    }

    pub fn past_rounds(&self) -> &[super::rounds::PastRound] {
        &self.trail.rounds
    }

    pub fn discussion(&self) -> &[super::rounds::Remark] {
        &self.trail.discussion
    }

    pub fn assignments(&self) -> &[Assignment] {
        &self.trail.assignments
    }

    pub fn reported(&self) -> Option<&super::rounds::Outcome> {
        self.trail.outcome.as_ref()
    }

    pub fn asked_again(&self) -> Option<&str> {
        self.trail.asked_again.as_deref()
    }

    pub fn similar(&self) -> &[crate::domain::Hint] {
        &self.trail.similar
    }

    pub fn habits(&self) -> &[crate::domain::Habit] {
        &self.trail.habits
    }

    pub fn batch(&self) -> Option<crate::domain::BatchId> {
        self.trail.batch
    }

    pub fn plan(&self) -> Option<crate::domain::plans::PlanId> {
        self.trail.plan
    }

    pub fn is_review(&self) -> bool {
        self.trail.review
    }

    pub fn is_approval(&self) -> bool {
        self.approved().is_some()
    }

    pub fn approvers(&self) -> &[crate::domain::Approver] {
        &self.trail.approvals
    }

    pub fn editor(&self) -> Option<&Principal> {
        self.trail.editing.as_ref()
    }

    pub fn reviewed_decisions(&self) -> &[crate::domain::Reviewed] {
        &self.trail.reviewed
    }

    pub fn may_share_card(&self) -> bool {
        self.share_key.is_some()
    }

    /// A copy with the deadline that it would have if its card were first shown at `now`. It is only for drawing.
    pub fn as_shown_at(&self, settings: &crate::domain::Settings, now: Timestamp) -> Self {
        let mut shown = self.clone();
        shown.show(settings, now);
        shown
    }
}
