//! The planner's turns, and the messages that it responds to.

use serde::{Deserialize, Serialize};

use super::{Asked, Plan, Route};
use crate::domain::{Timestamp, words};

/// What an owner wrote to the planner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The author's display name, or their id if no name is known.
    pub by: String,
    /// The author's id, if `by` is a display name. An erasure finds their words by it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author_id: Option<String>,
    pub text: String,
    pub at: Timestamp,
}

words! {
    /// `Stale` means that the plan changed during the call, so that another turn follows.
    TurnEnd { Applied = "applied", Failed = "failed", Stale = "stale" }
}

/// One response of the planner. It is written once, when it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub number: u32,
    pub ended: TurnEnd,
    pub at: Timestamp,
    /// The revision that the model saw.
    pub revision: u32,
    /// None if configuration was required.
    pub route: Option<Route>,
    pub inputs: Vec<Input>,
    /// The model's reply, or why there is none.
    pub reply: String,
    /// The title and the answer of each item that it settled without asking.
    pub inferred: Vec<(String, String)>,
    /// The question that was open at its end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Asked>,
    /// Each item that was reopened since the turn before, with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reopened: Vec<String>,
    /// For each proposal that was refused, why.
    pub refusals: Vec<Vec<String>>,
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Plan {
    /// Has a turn follow.
    pub(super) fn wake(&mut self) {
        self.working = true;
        self.failure = None;
    }

    /// Shows the latest input under its author's display name.
    pub fn sign_last_input(&mut self, name: String) {
        if let Some(input) = self.inputs.last_mut() {
            let id = std::mem::replace(&mut input.by, name);
            input.author_id = Some(id);
        }
    }

    /// Whether a proposal that was made for the plan as `seen` is out of date.
    pub fn has_moved_since(&self, seen: &Self) -> bool {
        self.revision != seen.revision || self.question != seen.question || !self.is_at_work()
    }

    /// Ends a turn that failed. It is tried again only if something changed during it.
    pub fn note_failed_turn(&mut self, seen: &Self, why: &str) {
        if self.has_moved_since(seen) || self.inputs != seen.inputs || self.routing != seen.routing
        {
            self.wake();
        } else {
            self.working = false;
            self.failure = Some(why.to_owned());
        }
    }

    /// Ends a turn that was applied. Input that came during it calls for another.
    pub fn note_applied_turn(&mut self, seen: &Self) {
        self.inputs.drain(..seen.inputs.len());
        self.has_new_source = false;
        self.working = !self.inputs.is_empty();
        self.failure = None;
    }
}
