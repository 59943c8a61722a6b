//! Learnings: patterns in what people choose. They inform recommendations, and never settle
//! anything.

mod patterns;
mod reach;
mod subject;
#[cfg(test)]
mod tests;

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use patterns::pattern;
pub use reach::Reach;
pub use subject::Subject;

use crate::domain::{
    ChoiceOption, Decision, DecisionId, Kind, Refusal, Request, Timestamp, as_text, limits, text,
    words,
};

/// The confidence with which a learning starts, from a pattern or from a person.
const FROM_A_PATTERN: f64 = 0.85;
const FROM_A_PERSON: f64 = 0.9;
/// What one more answer adds to the confidence.
const AGREEMENT: f64 = 0.05;
const CONTRADICTION: f64 = -0.1;
const USED_FROM: f64 = 0.4;
const RETIRED_BELOW: f64 = 0.2;
/// A pattern is looked for in this many answers, and a card counts as many.
pub const LAST_FEW: usize = 5;
/// Those answers are picked from this many with the same similarity key.
pub const ANSWERS_READ: usize = 40;
const EVIDENCE_KEPT: usize = 20;

/// Written `L-3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LearningId(pub i64);

impl fmt::Display for LearningId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "L-{}", self.0)
    }
}

impl FromStr for LearningId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text
            .trim()
            .trim_start_matches(['L', 'l'])
            .trim_start_matches('-')
            .parse();
        number
            .map(Self)
            .map_err(|_| format!("`{text}` is not a learning's id; write it like L-3"))
    }
}

as_text!(LearningId, "examples": ["L-1"]);

words! {
    Standing {
        Active = "active",
        Confirmed = "confirmed",
        Retired = "retired",
        Dismissed = "dismissed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sighting {
    pub decision: DecisionId,
    pub agreed: bool,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Learning {
    pub id: LearningId,
    pub sentence: String,
    pub status: Standing,
    pub confidence: f64,
    pub scope: Reach,
    /// With `answer`, what lets answers bear on it and cards show it. One that a person adds may have neither.
    pub subject: Option<Subject>,
    pub answer: Option<String>,
    /// The latest last.
    pub evidence: Vec<Sighting>,
    /// The last few answers in its project, from any agent and phase, which is what cards count.
    pub recent: Vec<Sighting>,
    /// None if it was found as a pattern.
    pub added_by: Option<String>,
    /// Whoever last confirmed or dismissed it.
    pub judged_by: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What a card says of a learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Habit {
    pub learning: LearningId,
    pub answer: String,
    pub chosen: usize,
    pub of: usize,
}

/// What a person gives to add a learning.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lesson {
    pub sentence: String,
    pub scope: Reach,
    pub key: Option<String>,
    pub answer: Option<String>,
    /// From 0 to 1, for one that another tool has weighed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
}

/// The form in which labels and questions are compared.
fn folded(text: &str) -> String {
    text::one_line(text).to_lowercase()
}

impl Sighting {
    /// Adds the sighting to a list that keeps the latest `most`. An overrule takes the place of the
    /// answer that it changes, which is returned.
    fn join(&self, list: &mut Vec<Self>, most: usize) -> Option<Self> {
        let position = list
            .iter()
            .position(|other| other.decision == self.decision);
        let replaced = position.map(|position| list.remove(position));
        list.push(self.clone());
        list.drain(..list.len().saturating_sub(most));
        replaced
    }
}

impl Learning {
    fn new(id: LearningId, sentence: String, scope: Reach, now: Timestamp) -> Self {
        Self {
            id,
            sentence,
            status: Standing::Active,
            confidence: FROM_A_PATTERN,
            scope,
            subject: None,
            answer: None,
            evidence: Vec::new(),
            recent: Vec::new(),
            added_by: None,
            judged_by: None,
            created_at: now,
            updated_at: now,
        }
    }

    /// A learning that a person adds.
    pub fn added(
        id: LearningId,
        lesson: Lesson,
        by: &str,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        if lesson.key.is_some() != lesson.answer.is_some() {
            return Err(Refusal::invalid(
                "key",
                "give `key` and `answer` together, or neither",
            ));
        }
        let scope = lesson.scope.checked()?;
        let mut subject = None;
        let mut answer = None;
        if let (Some(key), Some(written)) = (&lesson.key, &lesson.answer) {
            subject = Some(Subject {
                key: Some(text::slug(&text::name("key", key)?)),
                ..Subject::default()
            });
            answer = Some(text::name("answer", written)?);
        }
        let sentence = text::exact(
            "sentence",
            &text::one_line(&lesson.sentence),
            limits::QUESTION,
        )?;
        Ok(Self {
            confidence: lesson.confidence.unwrap_or(FROM_A_PERSON).clamp(0.0, 1.0),
            subject,
            answer,
            added_by: Some(by.to_owned()),
            ..Self::new(id, sentence, scope, now)
        })
    }

    pub fn is_live(&self) -> bool {
        matches!(self.status, Standing::Active | Standing::Confirmed)
    }

    /// Whether agents and cards are told of it.
    pub fn is_used(&self) -> bool {
        self.is_live() && self.confidence >= USED_FROM
    }

    fn is_about(&self, request: &Request) -> bool {
        let Some(subject) = &self.subject else {
            return false;
        };
        request.kind == Kind::Choice && subject.is_like(&Subject::of(request))
    }

    /// Whether a person could give this answer to the request.
    fn can_be_given(&self, answer: &str, request: &Request) -> bool {
        let find = |label: &str| {
            request
                .options
                .iter()
                .find(|option| folded(&option.label) == folded(label))
        };
        let was_option = |label: &str| {
            self.subject
                .iter()
                .any(|subject| subject.options.contains(&folded(label)))
        };
        if let Some(option) = find(answer) {
            return option.can_be_chosen();
        }
        // An answer of several options lists their labels.
        if answer.split(", ").all(was_option) {
            let is_offered = |label: &str| find(label).is_some_and(ChoiceOption::can_be_chosen);
            return request.multiple && answer.split(", ").all(is_offered);
        }
        // Custom text can always be given.
        !was_option(answer)
    }

    /// The learning's answer, if the request is in its project and that answer could be given.
    fn answer_on_offer(&self, request: &Request) -> Option<&str> {
        let answer = self.answer.as_deref()?;
        let applies = self.scope.covers_project_of(request) && self.is_about(request);
        if !applies || !self.can_be_given(answer, request) {
            return None;
        }
        Some(answer)
    }

    /// As `answer_on_offer`, if the request is also from one of its agents and phases.
    fn answer_for(&self, request: &Request) -> Option<&str> {
        if !self.scope.covers(request) {
            return None;
        }
        self.answer_on_offer(request)
    }

    /// Whether the decision's answer is the one that the learning holds for such a request.
    pub fn expects(&self, decision: &Decision) -> bool {
        let answer = self.answer_for(decision.request());
        self.is_live() && answer.is_some_and(|answer| decision.teaches(answer))
    }

    /// What the request's card says of the learning, if anything.
    pub fn habit(&self, request: &Request) -> Option<Habit> {
        if !self.is_used() {
            return None;
        }
        Some(Habit {
            learning: self.id,
            answer: self.answer_for(request)?.to_owned(),
            chosen: self
                .recent
                .iter()
                .filter(|sighting| sighting.agreed)
                .count(),
            of: self.recent.len(),
        })
    }

    /// Takes a person's answer as agreement or contradiction. Returns whether anything changed.
    pub fn weigh(&mut self, decision: &Decision, now: Timestamp) -> bool {
        if !self.is_live() || decision.lesson().is_none() {
            return false;
        }
        let Some(answer) = self.answer_on_offer(decision.request()) else {
            return false;
        };
        let sighting = decision.sighting(answer);
        sighting.join(&mut self.recent, LAST_FEW);
        if self.scope.covers(decision.request()) {
            self.add_evidence(&sighting);
            self.updated_at = now;
        }
        true
    }

    fn add_evidence(&mut self, sighting: &Sighting) {
        let replaced = sighting.join(&mut self.evidence, EVIDENCE_KEPT);
        let is_news = replaced
            .as_ref()
            .is_none_or(|old| old.agreed != sighting.agreed);
        if is_news {
            let change = if sighting.agreed {
                AGREEMENT
            } else {
                CONTRADICTION
            };
            self.confidence = to_hundredths((self.confidence + change).min(1.0));
        }
        // A pattern falls at once if every answer that it was found in has been overruled.
        let is_baseless = replaced.is_some()
            && self.added_by.is_none()
            && self.evidence.iter().all(|sighting| !sighting.agreed);
        if self.confidence < RETIRED_BELOW || is_baseless {
            self.status = Standing::Retired;
        }
    }

    /// A person confirms the learning if `is_right`, and dismisses it otherwise.
    pub fn judge(&mut self, is_right: bool, by: &str, now: Timestamp) {
        if is_right {
            self.status = Standing::Confirmed;
            self.confidence = self.confidence.max(FROM_A_PERSON);
        } else {
            self.status = Standing::Dismissed;
            self.confidence = 0.0;
        }
        self.judged_by = Some(by.to_owned());
        self.updated_at = now;
    }
}

/// Rounds, so that repeated steps do not drift past a threshold.
fn to_hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
