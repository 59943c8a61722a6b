//! A plan: structured state that a model proposes changes to, and that only these rules change.

mod agenda;
mod changes;
mod effects;
mod profile;
mod questions;
mod routing;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, fmt, str::FromStr};

pub use agenda::Agenda;
pub use changes::{Change, Document, Preview, Start, When};
pub use effects::Proposal;
pub use profile::{Profile, Requirement};
pub use questions::Question;
pub use routing::{Layer, Provider, Route, Routing, Routings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Channel, DecisionId, Resolution, Source, TeamId, Timestamp, as_text, words};

/// The gate that makes a plan ready. Those after it are only there to defer to.
pub const LAUNCH: &str = "launch";

/// These keep a plan, and so its prompt, bounded.
pub mod limits {
    pub const GOAL: usize = 1_000;
    pub const ITEMS: usize = 80;
    pub const TITLE: usize = 150;
    pub const KEY: usize = 40;
    pub const NOTES: usize = 200;
    pub const NOTE: usize = 500;
    pub const ARTIFACTS: usize = 20;
    pub const ARTIFACT: usize = 6_000;
    pub const SOURCES: usize = 10;
    /// Of all sources together.
    pub const SOURCE_TEXT: usize = 40_000;
    pub const QUEUED: usize = 10;
    pub const REPLY: usize = 1_500;
}

/// Written `P-1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlanId(pub i64);

impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "P-{}", self.0)
    }
}

impl FromStr for PlanId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text
            .trim()
            .strip_prefix(['P', 'p'])
            .and_then(|rest| rest.trim_start_matches('-').parse().ok());
        number
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a plan's id; write it like P-1"))
    }
}

as_text!(PlanId, "examples": ["P-1"]);

words! {
    #[derive(Default)]
    Style { #[default] Simple = "simple", Expert = "expert" }
}

words! {
    Stage { Planning = "planning", Parked = "parked", Scheduled = "scheduled", Launched = "launched" }
}

words! {
    ItemState {
        Unresolved = "unresolved", Asked = "asked", Accepted = "accepted", Inferred = "inferred",
        Deferred = "deferred", Parked = "parked", Retained = "retained",
    }
}

words! {
    #[derive(Default)]
    Impact { Low = "low", #[default] Medium = "medium", High = "high" }
}

words! {
    #[derive(Default)]
    Nature { #[default] Decision = "decision", Risk = "risk", Information = "information", Setup = "setup", Research = "research" }
}

words! {
    /// Where the launch review shows an item.
    #[derive(Default)]
    Section {
        Outcome = "outcome", Scope = "scope", NonGoals = "non_goals", #[default] Delivery = "delivery",
        Connections = "connections", Approvals = "approvals", Preflight = "preflight",
    }
}

words! {
    NoteKind { Finding = "finding", Risk = "risk", Question = "question" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    #[serde(flatten)]
    pub requirement: Requirement,
    pub gate: String,
    pub required: bool,
    pub from_profile: bool,
    pub state: ItemState,
    /// A reopened item keeps its last one, for the record.
    pub answer: Option<Settled>,
    pub deferral: Option<Deferral>,
    /// What each source says, where they disagree.
    pub conflict: Vec<Claim>,
    /// Whether a person has answered it since the conflict was noted.
    pub conflict_resolved: bool,
    /// For research.
    pub risk_if_skipped: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settled {
    pub decision: DecisionId,
    pub resolution: Resolution,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Deferral {
    pub gate: String,
    pub risk: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub source: String,
    pub says: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    /// Counted from 1.
    pub number: usize,
    pub kind: NoteKind,
    pub text: String,
    pub open: bool,
}

/// The one question that is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Asked {
    pub item: String,
    pub decision: DecisionId,
    pub question: String,
    pub options: Vec<String>,
}

/// What an owner wrote to the planner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Input {
    pub by: String,
    pub text: String,
    pub at: Timestamp,
}

/// All that a revision stands for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contents {
    pub mode: Style,
    pub profile: String,
    pub gates: Vec<String>,
    pub items: Vec<Item>,
    /// The keys that people moved to the front, the foremost first.
    pub order: Vec<String>,
    pub notes: Vec<Note>,
    /// The one that changed last comes last.
    pub artifacts: Vec<Document>,
    pub sources: Vec<Document>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    pub revision: u32,
    pub at: Timestamp,
    pub by: String,
}

/// The API shows all of it but the skipped fields, which the store keeps beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Plan {
    pub id: PlanId,
    #[serde(skip)]
    pub team_id: TeamId,
    /// Random, and part of each of its buttons.
    #[serde(skip)]
    pub tag: String,
    pub goal: String,
    pub project: Option<String>,
    pub channel: Option<Channel>,
    /// Its decisions belong to this run, which pipelines use once it is launched.
    pub run: String,
    pub state: Stage,
    pub revision: u32,
    #[serde(flatten)]
    pub contents: Contents,
    pub question: Option<Asked>,
    /// Its own override.
    pub routing: Routing,
    /// What no turn has responded to yet.
    pub inputs: Vec<Input>,
    /// Whether a turn is due or in progress.
    pub working: bool,
    /// Why the last turn failed, until one is tried again.
    pub failure: Option<String>,
    pub turns: u32,
    pub launch: Option<Launch>,
    pub started_by: String,
    pub created_at: Timestamp,
    /// The latest chat messages that were taken as input, by id, as a platform may deliver one twice.
    #[serde(skip)]
    pub heard: BTreeMap<String, Timestamp>,
}

words! {
    /// `Stale` means that the plan changed during the call, so that another turn follows.
    TurnEnd { Applied = "applied", Failed = "failed", Stale = "stale" }
}

/// Written once, when it ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// The items that it inferred.
    pub inferred: Vec<(String, String)>,
    /// For each proposal that was refused, why.
    pub refusals: Vec<Vec<String>>,
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Item {
    pub fn key(&self) -> &str {
        &self.requirement.key
    }

    /// Its answer, if that holds.
    pub fn standing_answer(&self) -> Option<&Settled> {
        self.answer.as_ref().filter(|_| {
            matches!(
                self.state,
                ItemState::Accepted | ItemState::Inferred | ItemState::Retained
            )
        })
    }

    pub fn is_in_conflict(&self) -> bool {
        !self.conflict.is_empty() && !self.conflict_resolved
    }
}

impl Settled {
    /// Whether a person chose it, here or as memory repeats.
    pub fn is_a_persons(&self) -> bool {
        matches!(self.resolution.source, Source::Person | Source::Memory)
            && self.resolution.by.is_some()
    }

    fn state(&self) -> ItemState {
        if self.resolution.by.is_some() {
            ItemState::Accepted
        } else {
            ItemState::Inferred
        }
    }
}

impl Contents {
    pub fn item(&self, key: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.key() == key)
    }

    fn item_mut(&mut self, key: &str) -> Option<&mut Item> {
        self.items.iter_mut().find(|item| item.key() == key)
    }

    pub fn open_notes(&self, kind: NoteKind) -> impl Iterator<Item = &Note> {
        self.notes
            .iter()
            .filter(move |note| note.open && note.kind == kind)
    }

    fn note(&mut self, kind: NoteKind, text: String) {
        if self.open_notes(kind).all(|note| note.text != text) {
            self.notes.push(Note {
                number: self.notes.len() + 1,
                kind,
                text,
                open: true,
            });
        }
    }
}

impl Plan {
    /// When the worker must next look at it.
    pub fn due_at(&self) -> Option<Timestamp> {
        match self.state {
            Stage::Planning => self.working.then_some(self.created_at),
            Stage::Scheduled => self.launch.as_ref().map(|launch| launch.at),
            Stage::Parked | Stage::Launched => None,
        }
    }

    pub fn is_at_work(&self) -> bool {
        self.working && self.state == Stage::Planning
    }
}
