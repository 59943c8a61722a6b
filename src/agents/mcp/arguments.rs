//! The tools' arguments. `ask` takes a `Request`, and `ask_batch` a `NewBatch`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::domain::{DecisionId, OutcomeResult};

pub const LONGEST_WAIT_SECONDS: u64 = 3_600;

/// What the tools that wait take besides.
#[derive(Deserialize, JsonSchema)]
pub struct Waiting {
    /// 45 by default. Keep it under your client's time-out.
    #[schemars(range(max = LONGEST_WAIT_SECONDS))]
    pub wait_seconds: Option<u64>,
}

/// What `ask` takes in place of a request's `attachments`.
#[derive(Deserialize, JsonSchema)]
pub struct Attaching {
    /// Plans, diffs, logs or pictures for them to look at: up to ten files and 10 MiB.
    pub attachments: Vec<GivenFile>,
}

#[derive(Deserialize, JsonSchema)]
pub struct GivenFile {
    /// A file in your working folder or the temporary one. Or else give `name` and `text`.
    pub path: Option<String>,
    pub name: Option<String>,
    pub text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct WaitArgs {
    /// Such as D-12.
    pub id: DecisionId,
}

#[derive(Deserialize, JsonSchema)]
pub struct ReplyArgs {
    pub id: DecisionId,
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct OutcomeArgs {
    pub id: DecisionId,
    pub result: OutcomeResult,
    /// The round of the answer that you acted on. It may be left out in round 1.
    pub round: Option<u32>,
    /// For a failure: the specific error.
    pub detail: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RecallArgs {
    /// What you want to know, in your own words. It finds the decisions that were worded alike.
    pub question: Option<String>,
    /// Only the answers under this key, such as database_engine.
    pub key: Option<String>,
    pub project: Option<String>,
    pub run: Option<String>,
    /// Your role, such as architect.
    pub agent: Option<String>,
    pub phase: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PermissionArgs {
    pub tool_name: String,
    pub input: Map<String, Value>,
    pub tool_use_id: Option<String>,
}
