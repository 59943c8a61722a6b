//! Rounds, and the failures and revisions that start a new one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Body, Decision, Resolution, Source, Status, Transition, command::Draft};
use crate::domain::{
    AskerRun, Availability, ChoiceOption, Owner, Recommendation, Refusal, Request, Run, Timestamp,
    limits, text, words,
};

/// Bounds what a pipeline in a loop can add to one decision.
const MOST_ROUNDS: usize = 50;

/// A round that has ended. It never changes.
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
    RoundEnd as "Ending" {
        Failed = "failed",
        Revised = "revised",
        Overruled = "overruled",
        Revoked = "revoked",
    }
}

words! {
    OutcomeResult as "Verdict" { Ok = "ok", Failed = "failed" }
}

/// A pipeline's report of how an answer worked out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub round: u32,
    pub result: OutcomeResult,
    #[serde(default)]
    pub detail: Option<String>,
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

impl Revision {
    fn applied_to(self, mut request: Request) -> Request {
        if let Some(question) = self.question {
            request.question = question;
        }
        if self.context.is_some() {
            request.context = self.context;
        }
        if !self.options.is_empty() {
            request.options = self.options;
            request.recommendation = None;
        }
        if self.recommendation.is_some() {
            request.recommendation = self.recommendation;
        }
        request
    }
}

impl Decision {
    /// The request as it was first made.
    pub fn first_request(&self) -> &Request {
        self.past_rounds
            .first()
            .map_or(&self.request, |past| &past.request)
    }

    /// The round before this one, if it ended in a failure.
    pub fn last_failure(&self) -> Option<&PastRound> {
        self.past_rounds
            .last()
            .filter(|past| past.ended == RoundEnd::Failed)
    }

    fn failed_answers(&self) -> impl Iterator<Item = &Resolution> {
        self.past_rounds
            .iter()
            .filter(|past| past.ended == RoundEnd::Failed)
            .filter_map(|past| past.resolution.as_ref())
    }

    pub fn has_failed(&self, option: &str) -> bool {
        self.failed_answers()
            .any(|resolution| resolution.options.iter().any(|id| id == option))
    }

    pub(super) fn require_answer_in(&self, round: Option<u32>) -> Result<(), Refusal> {
        if self.resolution().is_none() {
            let why = format!("{} is {}, so it has no answer", self.id, self.state());
            return Err(Refusal::Conflict(why));
        }
        self.require_round(round)
    }

    fn already_knows(&self, outcome: &Outcome) -> bool {
        let is_of_a_past_round = (1..self.round).contains(&outcome.round);
        let is_repeated = self
            .reported
            .as_ref()
            .is_some_and(|known| known.round == outcome.round && known.result == outcome.result);
        is_of_a_past_round || is_repeated
    }

    /// After a failure: the ★ if it has not failed, else the next option, and the fallback last.
    fn next_best_option(&self, run: Option<AskerRun>) -> Option<String> {
        // A precedent's answer is none of its options, so any of them may be the one that failed.
        if self
            .failed_answers()
            .any(|failed| failed.source == Source::Precedent)
        {
            return None;
        }
        let request = &self.request;
        let star = request.star().map(|(_, star)| &star.id);
        // With no ★ to begin with, nothing says that the next in the list is safe to take.
        let was_advised = self.first_request().star().is_some();
        let is_left = |option: &&ChoiceOption| {
            let failed_in_run = run.is_some_and(|run| run.has_failed(request, &option.id));
            option.status == Availability::Available
                && !self.has_failed(&option.id)
                && !failed_in_run
                && (was_advised || option.fallback)
        };
        let left = request.options.iter().filter(is_left);
        let best = left.min_by_key(|option| (Some(&option.id) != star, option.fallback))?;
        Some(best.id.clone())
    }
}

impl Draft<'_> {
    /// Moves the present round to the past, and opens the next.
    pub fn next_round(&mut self, ended: RoundEnd, detail: Option<String>) -> Result<(), Refusal> {
        let decision = &mut self.decision;
        if decision.past_rounds.len() + 1 >= MOST_ROUNDS {
            let problem = format!(
                "{} is at the limit of {MOST_ROUNDS} rounds; ask afresh",
                decision.id
            );
            return Err(Refusal::invalid("round", problem));
        }
        decision.past_rounds.push(PastRound {
            round: decision.round,
            request: decision.request.clone(),
            resolution: decision.resolution().cloned(),
            could_answer: decision.could_answer.clone(),
            ended,
            detail,
            at: self.now,
        });
        decision.round += 1;
        decision.status = Status::Open;
        decision.picked_up_at = None;
        decision.reported = None;
        if let Body::Choice(choice) = &mut decision.body {
            choice.asked_again = None;
            choice.picks.clear();
        }
        Ok(())
    }

    /// Takes the pipeline's report. A failure opens a new round.
    pub fn report(&mut self, mut outcome: Outcome, run: Option<&Run>) -> Result<(), Refusal> {
        self.author.may_manage(&self.decision)?;
        let detail = text::safe(outcome.detail.as_deref().unwrap_or_default());
        text::within("detail", &detail, limits::ANSWER)?;
        outcome.detail = if detail.is_empty() {
            None
        } else {
            Some(detail)
        };
        if self.decision.already_knows(&outcome) {
            return Ok(());
        }
        self.decision.require_answer_in(Some(outcome.round))?;
        if outcome.result == OutcomeResult::Failed {
            return self.reopen_after_failure(outcome.detail, run);
        }
        self.decision.picked_up_at.get_or_insert(self.now);
        self.decision.reported = Some(outcome);
        self.record(Transition::Succeeded);
        Ok(())
    }

    fn reopen_after_failure(
        &mut self,
        detail: Option<String>,
        run: Option<&Run>,
    ) -> Result<(), Refusal> {
        let run = run.map(|run| run.for_decision(&self.decision));
        self.decision.choice_mut("reopened by a failure")?;
        self.next_round(RoundEnd::Failed, detail)?;

        let next = self.decision.next_best_option(run);
        let request = &mut self.decision.request;
        let keeps_its_star = request
            .star()
            .is_some_and(|(_, star)| Some(&star.id) == next.as_ref());
        if !keeps_its_star {
            request.recommendation = next.map(|option| Recommendation {
                option,
                rationale: Some("It is the next option that has not failed.".to_owned()),
                ..Recommendation::default()
            });
        }
        self.begin_round(run, Transition::Failed);
        if run.is_some_and(|run| run.unattended().is_some()) {
            self.take_default(Source::Fallback, None);
        }
        Ok(())
    }

    pub fn revise(
        &mut self,
        revision: Revision,
        sharers: &[Decision],
        run: Option<&Run>,
    ) -> Result<(), Refusal> {
        self.author.may_manage(&self.decision)?;
        self.decision.require_open()?;
        self.decision.require_untapped()?;
        self.decision.choice_mut("revised")?;
        let revised = revision
            .applied_to(self.decision.request.clone())
            .checked()?;
        if revised == self.decision.request {
            return Ok(());
        }
        self.next_round(RoundEnd::Revised, None)?;
        if sharers
            .iter()
            .filter(|sharer| !sharer.is_joiner())
            .any(|sharer| sharer.is_open() || sharer.resolution().is_some())
        {
            let id = self.decision.id;
            let why = format!("{id} shares its card with other askers; cancel it and ask afresh");
            return Err(Refusal::Conflict(why));
        }
        self.decision.request = revised;
        self.refresh_share_key();
        let run = run.map(|run| run.for_decision(&self.decision));
        self.begin_round(run, Transition::Revised);
        Ok(())
    }

    /// Puts a round that has just opened under the team's present rules.
    fn begin_round(&mut self, run: Option<AskerRun>, transition: Transition) {
        self.settings.raise(&mut self.decision.request);
        self.set_timer(run);
        self.start_clock_if_no_card();
        self.record(transition);
    }
}
