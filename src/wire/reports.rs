//! Digests, retros and learnings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Decision;
use crate::domain::{
    Agreement, Concern, Day, Figures, Learning, LearningId, Scope, Timestamp, words,
};

words! {
    #[derive(Default)]
    Format { #[default] Json = "json", Markdown = "markdown", Text = "text", Png = "png" }
}

/// A report in the format that was asked for.
pub enum Report<T> {
    Json(T),
    Markdown(String),
    Text(String),
    Png(Vec<u8>),
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DigestQuery {
    /// With none, it covers the time since the last digest.
    pub period: Option<String>,
    pub format: Format,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Digest {
    pub team: String,
    pub from: Timestamp,
    pub to: Timestamp,
    /// Whether this call had it posted.
    pub posted: bool,
    pub waiting: Vec<Entry>,
    pub decided_without_you: Vec<Entry>,
    pub decided: Vec<Entry>,
    pub needs_attention: Vec<Entry>,
    pub figures: Figures,
    pub previous_figures: Figures,
    pub days: Vec<Day>,
    pub keeps_being_asked: Vec<Entry>,
    pub new_learnings: Vec<Announcement>,
}

/// A decision, with what its section says of it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Entry {
    #[serde(flatten)]
    pub decision: Decision,
    #[serde(rename = "reception", skip_serializing_if = "Option::is_none")]
    pub agreement: Option<Agreement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub askers: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concern: Option<Concern>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Announcement {
    pub id: LearningId,
    pub sentence: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RetroQuery {
    pub run: Option<String>,
    pub project: Option<String>,
    pub period: Option<String>,
    pub format: Format,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LearningQuery {
    pub project: Option<String>,
    pub agent: Option<String>,
    pub phase: Option<String>,
    /// Every learning, and not only the strongest of those in use.
    pub all: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Learnings {
    pub learnings: Vec<Learning>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewRule {
    pub scope: Scope,
}
