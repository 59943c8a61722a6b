//! Plans, profiles and model catalogues.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Format;
use crate::domain::{
    plans::{self, Agenda, Layer, Profile, Provider, Turn},
    words,
};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    #[serde(flatten)]
    pub plan: plans::Plan,
    pub team: String,
    pub ready: bool,
    /// The first that is not passed.
    pub gate: Option<String>,
    pub agenda: Agenda,
    /// Null for a part that nothing sets.
    pub effective_routing: BTreeMap<String, Option<Sourced>>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sourced {
    pub value: String,
    pub from: Layer,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Plans {
    pub plans: Vec<Plan>,
}

words! {
    #[derive(Default)]
    PlanView { #[default] Whole = "whole", Summary = "summary", Launch = "launch" }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PlanQuery {
    pub wait: u64,
    pub format: Format,
    /// For Markdown and text.
    pub view: PlanView,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TurnQuery {
    pub after: u32,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Turns {
    pub turns: Vec<Turn>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PreviewQuery {
    pub profile: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Profiles {
    pub profiles: Vec<Profile>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AccountQuery {
    pub account: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Model {
    pub name: String,
    pub efforts: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub name: String,
    pub provider: Provider,
    pub models: Vec<Model>,
    /// Why its catalogue could not be read.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Accounts {
    pub accounts: Vec<Account>,
}
