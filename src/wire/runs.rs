//! Runs and memory.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::{self, Deadline, Memory, Mode, Scope, Timestamp};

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

impl From<domain::Run> for Run {
    fn from(
        domain::Run {
            name,
            mode,
            preferences,
            deadline,
            just_decide,
            finished_at,
            ..
        }: domain::Run,
    ) -> Self {
        Self {
            name,
            mode,
            preferences,
            deadline,
            just_decide,
            finished_at,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Cancelled {
    pub cancelled: Vec<domain::DecisionId>,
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
