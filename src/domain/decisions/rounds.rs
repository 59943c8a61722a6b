//! What happens around an answer: discussion, and the failures, revisions and overrules that start a new round.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Approver, Availability, BatchId, ChoiceOption, Decision, Habit, Hint, Owner, Principal,
    Recommendation, Refusal, Request, Resolution, Reviewed, Run, Settings, State, Timestamp,
    limits, plans::PlanId, text, words,
};

/// Bounds what a pipeline in a loop can add to one decision.
const MOST_ROUNDS: usize = 50;
const MOST_REMARKS: usize = 100;

/// Everything that has happened to a decision, besides its present state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trail {
    /// The past rounds, which never change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<PastRound>,
    /// Who may answer this round or, once it has ended, who could.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub could_answer: Vec<Owner>,
    /// The last one holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assignments: Vec<Assignment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub discussion: Vec<Remark>,
    /// Set once the pipeline reports that this round's answer worked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// Why a remembered answer was not used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_again: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<Hint>,
    /// The learnings that bore on it when it was asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub habits: Vec<Habit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchId>,
    /// The plan that asked it, and whether its first option is a recommendation that is up for review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub review: bool,
    /// In a batch, the option that each person has picked and not yet confirmed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub picks: BTreeMap<String, String>,
    /// For an approval: those who have approved, whoever is editing, and its phase's decisions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Approver>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editing: Option<Principal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reviewed: Vec<Reviewed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PastRound {
    pub round: u32,
    /// As it was shown.
    pub request: Request,
    pub resolution: Option<Resolution>,
    #[serde(default)]
    pub could_answer: Vec<Owner>,
    pub ended: RoundEnd,
    /// The error, for one that failed.
    pub detail: Option<String>,
    pub at: Timestamp,
}

words! {
    RoundEnd as "Ending" { Failed = "failed", Revised = "revised", Overruled = "overruled", Revoked = "revoked" }
}

words! {
    OutcomeResult as "Verdict" { Ok = "ok", Failed = "failed" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub round: u32,
    pub result: OutcomeResult,
    #[serde(default)]
    pub detail: Option<String>,
}

/// An owner handed the choice to someone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub to: Principal,
    pub by: Principal,
    pub at: Timestamp,
}

/// A question to the asker, or the asker's reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    pub by: String,
    pub from_asker: bool,
    pub round: u32,
    pub text: String,
    pub at: Timestamp,
}

/// What is given replaces what was there. New options drop the old recommendation.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Revision {
    pub question: Option<String>,
    pub context: Option<String>,
    #[serde(deserialize_with = "crate::domain::requests::request::labels_or_objects")]
    #[schemars(schema_with = "crate::domain::requests::request::schema_of_options")]
    pub options: Vec<ChoiceOption>,
    pub recommendation: Option<Recommendation>,
}

impl Decision {
    /// The request as it was first made.
    pub fn first_request(&self) -> &Request {
        self.trail
            .rounds
            .first()
            .map_or(&self.request, |round| &round.request)
    }

    /// The round before this one, if it ended in a failure.
    pub fn last_failure(&self) -> Option<&PastRound> {
        self.trail
            .rounds
            .last()
            .filter(|round| round.ended == RoundEnd::Failed)
    }

    pub fn has_failed(&self, option: &str) -> bool {
        let mut failures = self
            .trail
            .rounds
            .iter()
            .filter(|round| round.ended == RoundEnd::Failed);
        failures.any(|round| {
            round
                .resolution
                .as_ref()
                .is_some_and(|it| it.options.iter().any(|id| id == option))
        })
    }

    pub(in crate::domain) fn next_round(
        &mut self,
        ended: RoundEnd,
        detail: Option<String>,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        if self.trail.rounds.len() + 1 >= MOST_ROUNDS {
            return Err(Refusal::invalid(
                "round",
                format!(
                    "{} is at the limit of {MOST_ROUNDS} rounds; ask afresh",
                    self.id
                ),
            ));
        }
        let (request, resolution) = (self.request.clone(), self.resolution.take());
        self.trail.rounds.push(PastRound {
            round: self.round,
            request,
            resolution,
            could_answer: self.trail.could_answer.clone(),
            ended,
            detail,
            at: now,
        });
        (self.round, self.state, self.settled_at, self.picked_up_at) =
            (self.round + 1, State::Open, None, None);
        (self.trail.outcome, self.trail.asked_again) = (None, None);
        self.trail.picks.clear();
        Ok(())
    }

    fn answered_in(&self, round: Option<u32>) -> Result<(), Refusal> {
        if self.state != State::Resolved {
            return Err(Refusal::Conflict(format!(
                "{} is {}, so it has no answer",
                self.id, self.state
            )));
        }
        if round.unwrap_or(1) != self.round {
            return Err(Refusal::StaleRound {
                id: self.id,
                current: self.round,
            });
        }
        Ok(())
    }

    /// Sets the answer aside. The caller gives the new one in the same transaction.
    pub fn reopen_to_overrule(
        &mut self,
        round: Option<u32>,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.request.only_for_choices("overruled")?;
        self.answered_in(round)?;
        self.next_round(RoundEnd::Overruled, None, now)
    }

    /// Takes the pipeline's report. A failure opens a new round, with the ★ on the next best option.
    /// Returns whether anything changed, so a repeated report is harmless.
    pub fn report(
        &mut self,
        mut outcome: Outcome,
        run: Option<&Run>,
        now: Timestamp,
    ) -> Result<bool, Refusal> {
        outcome.detail = outcome
            .detail
            .map(|detail| text::safe(&detail))
            .filter(|detail| !detail.is_empty());
        text::within(
            "detail",
            outcome.detail.as_deref().unwrap_or_default(),
            limits::ANSWER,
        )?;
        let is_past = (1..self.round).contains(&outcome.round);
        if is_past
            || self
                .trail
                .outcome
                .as_ref()
                .is_some_and(|known| (known.round, known.result) == (outcome.round, outcome.result))
        {
            return Ok(false);
        }
        self.answered_in(Some(outcome.round))?;
        if outcome.result == OutcomeResult::Ok {
            self.pick_up(now);
            self.trail.outcome = Some(outcome);
            return Ok(true);
        }
        self.request.only_for_choices("reopened by a failure")?;
        self.next_round(RoundEnd::Failed, outcome.detail, now)?;
        let request = &self.request;
        let failed = |choice: &ChoiceOption| {
            self.has_failed(&choice.id)
                || run.is_some_and(|run| run.has_failed(request, &choice.id))
        };
        let left = request
            .options
            .iter()
            .filter(|choice| choice.status == Availability::Available && !failed(choice));
        // With no ★ to begin with, nothing says that the next in the list is safe to take.
        let left = left.filter(|choice| choice.fallback || self.first_request().star().is_some());
        let star = request.star().map(|(_, choice)| &choice.id);
        let next = left
            .min_by_key(|choice| (Some(&choice.id) != star, choice.fallback))
            .map(|choice| choice.id.clone());
        if next.as_ref() != star || next.is_none() {
            let rationale = Some("It is the next option that has not failed.".to_owned());
            self.request.recommendation = next.map(|option| Recommendation {
                option,
                rationale,
                ..Recommendation::default()
            });
        }
        Ok(true)
    }

    /// Returns whether anything changed, so a repeated revision is harmless.
    pub fn revise(&mut self, revision: Revision, now: Timestamp) -> Result<bool, Refusal> {
        self.answerable(Some(self.round))?;
        self.request.only_for_choices("revised")?;
        let old = self.request.clone();
        let kept_advice = old
            .recommendation
            .clone()
            .filter(|_| revision.options.is_empty());
        let revised = Request {
            question: revision.question.unwrap_or(old.question),
            context: revision.context.or(old.context),
            recommendation: revision.recommendation.or(kept_advice),
            options: if revision.options.is_empty() {
                old.options
            } else {
                revision.options
            },
            ..old
        }
        .checked()?;
        let is_new = revised != self.request;
        if is_new {
            self.next_round(RoundEnd::Revised, None, now)?;
            self.request = revised;
        }
        Ok(is_new)
    }

    /// Whether a person's question has yet to be replied to, which holds the deadline.
    pub fn is_held(&self) -> bool {
        self.is_open()
            && self
                .trail
                .discussion
                .last()
                .is_some_and(|last| !last.from_asker && last.round == self.round)
    }

    /// A person's question stops the clock, and the asker's reply starts it afresh.
    pub fn remark(&mut self, mut remark: Remark, settings: &Settings) -> Result<(), Refusal> {
        self.answerable(Some(self.round))?;
        if self.trail.discussion.len() >= MOST_REMARKS {
            return Err(Refusal::invalid(
                "text",
                format!("{} is at the limit of {MOST_REMARKS} remarks", self.id),
            ));
        }
        let written = if remark.from_asker {
            text::safe(&remark.text)
        } else {
            remark.text
        };
        remark.text = text::exact("text", &written, limits::ANSWER)?;
        if !remark.from_asker {
            (
                self.timer.shown_at,
                self.timer.deadline_at,
                self.timer.remind_at,
            ) = (Some(remark.at), None, None);
        } else if self.is_held() {
            self.timer.shown_at = None;
            self.show(settings, remark.at);
        }
        self.trail.discussion.push(remark);
        Ok(())
    }
}
