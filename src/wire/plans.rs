//! Plans, profiles and model catalogues.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Format;
use crate::domain::{
    Channel, Timestamp,
    plans::{
        self, Agenda, Asked, Document, Item, Job, Launch, Layer, Note, PlanId, Profile, Provider,
        Route, Routing, Stage, Style, TurnEnd,
    },
    words,
};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    #[serde(flatten)]
    pub plan: PlanBody,
    pub team: String,
    pub ready: bool,
    /// The first that is not passed.
    pub gate: Option<String>,
    pub agenda: Agenda,
    /// Null for a part that nothing sets.
    pub effective_routing: BTreeMap<String, Option<Sourced>>,
}

// The fields of a `Plan` that are stored. The others are worked out from them.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PlanBody {
    pub id: PlanId,
    pub goal: String,
    pub project: Option<String>,
    pub channel: Option<Channel>,
    /// Its decisions belong to this run, which pipelines use once it is launched.
    pub run: String,
    pub state: Stage,
    pub revision: u32,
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
    /// What its workers are to do, or have done.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<Job>,
    pub started_by: String,
    pub created_at: Timestamp,
}

impl PlanBody {
    /// Whether the planner has yet to finish a turn.
    pub fn is_at_work(&self) -> bool {
        self.working && self.state == Stage::Planning
    }
}

impl From<plans::Plan> for PlanBody {
    fn from(plan: plans::Plan) -> Self {
        let contents = plan.contents;
        Self {
            id: plan.id,
            goal: plan.goal,
            project: plan.project,
            channel: plan.channel,
            run: plan.run,
            state: plan.state,
            revision: plan.revision,
            mode: contents.mode,
            profile: contents.profile,
            gates: contents.gates,
            items: contents.items,
            order: contents.order,
            notes: contents.notes,
            artifacts: contents.artifacts,
            sources: contents.sources,
            question: plan.question,
            routing: plan.routing,
            inputs: plan.inputs.into_iter().map(Input::from).collect(),
            working: plan.working,
            failure: plan.failure,
            turns: plan.turns,
            launch: plan.launch,
            jobs: plan.jobs,
            started_by: plan.started_by,
            created_at: plan.created_at,
        }
    }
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

/// What an owner wrote to the planner.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Input {
    pub by: String,
    pub text: String,
    pub at: Timestamp,
}

impl From<plans::Input> for Input {
    fn from(input: plans::Input) -> Self {
        Self {
            by: input.by,
            text: input.text,
            at: input.at,
        }
    }
}

/// Written once, when it ends.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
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
    /// Each item that was reopened since the turn before, with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reopened: Vec<String>,
    /// For each proposal that was refused, why.
    pub refusals: Vec<Vec<String>>,
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl From<plans::Turn> for Turn {
    fn from(turn: plans::Turn) -> Self {
        Self {
            number: turn.number,
            ended: turn.ended,
            at: turn.at,
            revision: turn.revision,
            route: turn.route,
            inputs: turn.inputs.into_iter().map(Input::from).collect(),
            reply: turn.reply,
            inferred: turn.inferred,
            reopened: turn.reopened,
            refusals: turn.refusals,
            calls: turn.calls,
            input_tokens: turn.input_tokens,
            output_tokens: turn.output_tokens,
        }
    }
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
    /// Whether the provider can enforce a schema, if its catalogue says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub structured_outputs: Option<bool>,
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

/// A worker offers to take a job.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WorkClaim")]
#[serde(default)]
pub struct Claim {
    /// With none, it takes the plans that name no project.
    pub project: Option<String>,
    /// What people know the worker by.
    pub worker: String,
    /// Random, and new for each job. Sent again, it gets the same job.
    pub claim: String,
    /// The names of the environment variables that the worker has.
    pub variables: Vec<String>,
    /// How many seconds to wait for a job.
    pub wait: u64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Claimed {
    pub work: Option<Work>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Work {
    pub plan: PlanId,
    pub run: String,
    pub is_research: bool,
    /// What is to be done, and the whole plan, as Markdown.
    pub brief: String,
}

/// How a job ended.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct WorkReport {
    pub claim: String,
    /// The command's exit status.
    pub status: u8,
    /// The end of its standard output.
    pub output: String,
}
