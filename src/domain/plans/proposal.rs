//! What a model may propose, and the checks on a proposal as a whole. It applies whole or not at
//! all.

use serde::{Deserialize, Serialize};

use super::{Claim, Impact, Nature, NoteKind, Plan, Question, limits, prose};
use crate::domain::{Authority, Confidence, Settings, text};

const MOST_EFFECTS: usize = 40;

#[derive(Clone, Debug, Deserialize)]
pub struct Proposal {
    /// The revision that the model reasoned over.
    pub revision: u32,
    pub reply: String,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Effect {
    AddItem(NewItem),
    Infer(Infer),
    Ask(Ask),
    ReadAnswer(Reading),
    Reopen {
        item: String,
        why: String,
    },
    SuggestResearch(Research),
    Defer {
        item: String,
        gate: String,
        risk: String,
    },
    Conflict {
        item: String,
        claims: Vec<Claim>,
    },
    Note {
        kind: NoteKind,
        text: String,
    },
    CloseNote {
        number: usize,
    },
    Artifact {
        name: String,
        text: String,
    },
    DeclareReady,
}

#[derive(Clone, Debug, Deserialize)]
pub struct NewItem {
    pub key: String,
    pub title: String,
    pub authority: Authority,
    pub impact: Impact,
    pub nature: Nature,
    pub depends_on: Vec<String>,
    pub required: bool,
}

/// An option, as a model writes it.
#[derive(Clone, Debug, Deserialize)]
pub struct Offer {
    pub label: String,
    pub consequence: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Advice {
    pub label: String,
    pub confidence: Confidence,
    pub basis: String,
    pub consequences: String,
    pub would_change: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Ask {
    pub item: String,
    pub question: String,
    pub options: Vec<Offer>,
    pub recommendation: Option<Advice>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Infer {
    pub item: String,
    pub question: String,
    pub recommendation: Advice,
    pub alternatives: Vec<Offer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub item: String,
    pub answer: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Research {
    pub key: String,
    pub title: String,
    pub why: String,
    pub risk_if_skipped: String,
}

impl Effect {
    fn as_reading(&self) -> Option<Reading> {
        match self {
            Self::ReadAnswer(reading) => Some(reading.clone()),
            _ => None,
        }
    }
}

/// A proposal that holds. Its questions are still to be stored as decisions.
pub struct Accepted {
    pub plan: Plan,
    pub reply: String,
    pub questions: Vec<Question>,
}

impl Plan {
    /// The error holds every reason, for the model to repair. `has_input` says whether an owner
    /// wrote anything for this turn.
    pub fn consider(
        &self,
        proposal: &Proposal,
        has_input: bool,
        settings: &Settings,
    ) -> Result<Accepted, Vec<String>> {
        if proposal.revision != self.revision {
            return Err(vec![format!(
                "stale revision: the plan is at revision {}, not {}",
                self.revision, proposal.revision
            )]);
        }
        if proposal.effects.len() > MOST_EFFECTS {
            return Err(vec![format!(
                "a turn may have at most {MOST_EFFECTS} effects"
            )]);
        }

        let mut plan = self.clone();
        let mut questions = Vec::new();
        let mut reasons = Vec::new();
        for (effect, number) in proposal.effects.iter().zip(1..) {
            match plan.apply(effect.clone(), settings) {
                Ok(Some(question)) => questions.push(question),
                Ok(None) => {}
                Err(refusal) => {
                    let why = text::shorten(&refusal.to_string(), limits::NOTE);
                    reasons.push(format!("effect {number}: {why}"));
                }
            }
        }
        let readings: Vec<Reading> = proposal
            .effects
            .iter()
            .filter_map(Effect::as_reading)
            .collect();
        if !readings.is_empty() {
            match plan.read_answers(&readings, has_input, settings) {
                Ok(question) => {
                    plan.anticipate(&question);
                    questions.push(question);
                }
                Err(refusal) => reasons.push(format!("read_answer: {refusal}")),
            }
        }

        reasons.extend(plan.faults_in_questions(&questions, &proposal.reply));
        // An owner's message, or a question that was open already, may lead elsewhere.
        if self.question.is_none()
            && !has_input
            && let Some(first) = plan.skipped_pinned_item()
        {
            reasons.push(format!(
                "out of order: an owner put `{first}` first, so take that up"
            ));
        }
        let reply = prose("reply", &proposal.reply, limits::REPLY);
        if let Err(refusal) = &reply {
            reasons.push(refusal.to_string());
        }
        let declares_ready = proposal
            .effects
            .iter()
            .any(|effect| matches!(effect, Effect::DeclareReady));
        if declares_ready && let Some(why) = plan.why_not_ready() {
            reasons.push(format!("the plan is not ready to launch: {why}"));
        }
        if reasons.is_empty()
            && let Some(next) = plan.neglected_item()
        {
            reasons.push(format!(
                "no next step: the plan is unfinished and no question is open; \
                 take up `{next}`, and go on until you have asked one"
            ));
        }
        match reply {
            Ok(reply) if reasons.is_empty() => Ok(Accepted {
                plan,
                reply,
                questions,
            }),
            _ => Err(reasons),
        }
    }

    /// A turn may ask one question, which must still be open at its end.
    fn faults_in_questions(&self, questions: &[Question], reply: &str) -> Vec<String> {
        let on_cards = questions
            .iter()
            .filter(|question| !question.is_inferred)
            .count();
        let mut faults = Vec::new();
        if on_cards > 1 || count_questions(reply) > 1 {
            let fault =
                "more than one question: ask at most one, and keep questions out of the reply";
            faults.push(fault.to_owned());
        }
        if on_cards > 0 && self.question.is_none() {
            let fault =
                "invalid transition: an item that this turn asks about cannot also be deferred";
            faults.push(fault.to_owned());
        }
        faults
    }

    /// The item that an owner put first, if the open question is about one that nobody pinned.
    fn skipped_pinned_item(&self) -> Option<&str> {
        let asked = self.question.as_ref()?;
        let first = self.contents.available().into_iter().next()?.key();
        if self.contents.is_pinned(first) && !self.contents.is_pinned(&asked.item) {
            return Some(first);
        }
        None
    }

    /// The item to take up next, if the plan is unfinished and nobody is being asked anything.
    fn neglected_item(&self) -> Option<String> {
        if self.is_ready() || self.question.is_some() {
            return None;
        }
        self.agenda().now
    }
}

/// Counts the words that end in a question mark, even inside quotes or emphasis.
fn count_questions(prose: &str) -> usize {
    prose
        .split_whitespace()
        .map(|word| word.trim_end_matches(['*', '_', '"', '”', ')']))
        .filter(|word| word.ends_with(['?', '？']))
        .count()
}
