//! One thing that a plan must settle, and its answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Requirement;
use crate::domain::{Decision, DecisionId, Resolution, Source, words};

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
    Nature {
        #[default] Decision = "decision",
        Risk = "risk",
        Information = "information",
        Setup = "setup",
        Research = "research",
    }
}

words! {
    /// Where the launch review shows an item.
    #[derive(Default)]
    Section {
        Outcome = "outcome",
        Scope = "scope",
        NonGoals = "non_goals",
        #[default] Delivery = "delivery",
        Connections = "connections",
        Approvals = "approvals",
        Preflight = "preflight",
    }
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

impl Item {
    /// An unresolved item that a profile requires.
    pub(super) fn new(requirement: Requirement, gate: &str) -> Self {
        Self {
            requirement,
            gate: gate.to_owned(),
            required: true,
            from_profile: true,
            state: ItemState::Unresolved,
            answer: None,
            deferral: None,
            conflict: Vec::new(),
            conflict_resolved: false,
            risk_if_skipped: None,
        }
    }

    pub fn key(&self) -> &str {
        &self.requirement.key
    }

    /// The item's answer, unless the item has been reopened since.
    pub fn standing_answer(&self) -> Option<&Settled> {
        match self.state {
            ItemState::Accepted | ItemState::Inferred | ItemState::Retained => self.answer.as_ref(),
            ItemState::Unresolved | ItemState::Asked | ItemState::Deferred | ItemState::Parked => {
                None
            }
        }
    }

    pub fn is_in_conflict(&self) -> bool {
        !self.conflict.is_empty() && !self.conflict_resolved
    }

    pub(super) fn is_research(&self) -> bool {
        self.requirement.nature == Nature::Research
    }

    pub(super) fn depends_on(&self, key: &str) -> bool {
        self.requirement
            .depends_on
            .iter()
            .any(|needed| needed == key)
    }
}

impl Settled {
    /// None if the decision has no answer.
    pub fn of(decision: &Decision) -> Option<Self> {
        let resolution = decision.resolution()?.clone();
        let basis = decision
            .followed_recommendation()
            .and_then(|advice| advice.basis.clone());
        Some(Self {
            decision: decision.id(),
            reason: resolution.note.clone().or(basis),
            resolution,
        })
    }

    /// Whether a person chose it, here or as memory repeats.
    pub fn is_a_persons(&self) -> bool {
        matches!(self.resolution.source, Source::Person | Source::Memory)
            && self.resolution.by.is_some()
    }

    /// The state of an item that has this answer.
    pub(super) fn state(&self) -> ItemState {
        if self.resolution.by.is_some() {
            ItemState::Accepted
        } else {
            ItemState::Inferred
        }
    }

    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        self.resolution.text() == other.resolution.text()
    }
}
