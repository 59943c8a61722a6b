//! Runs and memory.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::{
    self, Author, Deadline, DecisionId, Mode, Principal, Request, Resolution, Scope, Slot,
    Timestamp,
};

/// What is given replaces what was there.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunChange {
    pub mode: Option<Mode>,
    pub preferences: Option<BTreeMap<String, Value>>,
    pub deadline: Option<Deadline>,
    pub just_decide: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub name: String,
    pub mode: Mode,
    pub preferences: BTreeMap<String, Value>,
    pub deadline: Option<Deadline>,
    pub just_decide: bool,
    pub finished_at: Option<Timestamp>,
}

impl From<RunChange> for domain::RunChange {
    fn from(change: RunChange) -> Self {
        Self {
            mode: change.mode,
            preferences: change.preferences,
            deadline: change.deadline,
            just_decide: change.just_decide,
        }
    }
}

impl Run {
    pub fn new(run: &domain::Run, reader: &Author) -> Self {
        let (settings, just_decide) = run.shown_to(reader);
        Self {
            name: run.name.clone(),
            mode: settings.mode,
            preferences: settings.preferences.clone(),
            deadline: settings.deadline,
            just_decide,
            finished_at: run.finished_at,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cancelled {
    pub cancelled: Vec<DecisionId>,
}

/// Open decisions. Each field that is given narrows them, and one must be.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Selection {
    pub token_id: Option<i64>,
    pub agent: Option<String>,
    pub project: Option<String>,
}

/// Each field that is given narrows the selection.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MemoryFilter {
    pub key: Option<String>,
    pub scope: Option<Scope>,
    /// A run or a project.
    pub within: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Memories {
    pub memories: Vec<Memory>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Memory {
    #[serde(flatten)]
    pub slot: Slot,
    pub decision: DecisionId,
    pub question: String,
    pub resolution: Resolution,
    /// The groups that the person was known to be in. None if the answer did not come from chat.
    pub groups: Option<Vec<Principal>>,
    /// Whether it holds only for an agent that leads into the question with the same words.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_same_lead_in: bool,
}

impl From<domain::Memory> for Memory {
    fn from(memory: domain::Memory) -> Self {
        Self {
            slot: memory.slot,
            decision: memory.decision,
            question: memory.question,
            resolution: memory.resolution,
            groups: memory.groups,
            needs_same_lead_in: !memory.lead_ins.is_empty(),
        }
    }
}

impl From<Vec<domain::Memory>> for Memories {
    fn from(memories: Vec<domain::Memory>) -> Self {
        Self {
            memories: memories.into_iter().map(Memory::from).collect(),
        }
    }
}

/// A choice that was decided in another tool.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ImportedDecision {
    /// With a `request_id`, importing it into the same run again changes nothing.
    pub request: Request,
    /// The labels that were chosen, or the custom text.
    pub answers: Vec<String>,
    pub at: Option<Timestamp>,
}
