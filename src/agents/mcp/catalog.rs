//! The tools as a client sees them: their words for the model, their schemas and their annotations.

use std::sync::Arc;

use rmcp::model::ToolAnnotations;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};

use super::{
    arguments::{Attaching, OutcomeArgs, PermissionArgs, RecallArgs, ReplyArgs, WaitArgs, Waiting},
    results::{BriefBatch, BriefDecision, Words},
};
use crate::{domain::Request, wire::NewBatch};

const RECALL: &str = "See what the team has already decided and what it tends to prefer. Call this \
    before `ask`, with your `question`, and before you recommend anything. A remembered answer holds: use it, and do not \
    ask again. A learning is only a tendency: let it shape your recommendation, but never treat it \
    as an answer.";
const ASK: &str = "Put a decision to the people who own it, in their chat. Call `recall` first.\n\n\
    Ask when their intent is unclear and the choice changes the outcome: two readings of a \
    requirement, a trade-off between designs, installing a tool, spending money, or anything that \
    is hard to undo. Do not ask what is trivial, what the project's conventions, linters or earlier \
    decisions settle, what users would never notice, or what you can find out by looking.\n\n\
    They read it on a phone and have not seen your work. Say why it matters, give two to four \
    options with their trade-offs, and recommend one only if you have a reason. They can always \
    write their own answer, so add no \"Other\". Never include or ask for a secret. Set `reversible` \
    to false if acting on the answer cannot be undone, as with deleting data, sending, publishing or \
    paying: then no deadline or precedent settles it.\n\n\
    An answer may take hours. If the result says NOT ANSWERED, nothing has been decided or \
    approved: call `wait`, or do work that does not depend on it. Never go on with your \
    recommendation instead.";
const ASK_BATCH: &str = "Put two to ten related choices to the same people on one card, which they \
    confirm together. Each takes the arguments of `ask`, and needs options. Each has its own line \
    in the result; call `wait` for any that is NOT ANSWERED.";
const WAIT: &str = "Go on waiting for a decision that `ask` returned as NOT ANSWERED. It returns \
    when the decision is settled, when a person asks you something back, or when the time is up. \
    People can take hours, so call it as often as needed; do not ask again, and do not assume an \
    answer.";
const REPLY: &str = "Respond to a person who asked you something about your open decision. This \
    does not answer the decision: call `wait` afterwards.";
const REPORT_OUTCOME: &str = "Once you have acted on an answer, say whether it worked. A failure \
    reopens the decision, with your detail on its card; then call `wait` for the new answer, and \
    do not pick another option yourself.";
const PERMISSION_PROMPT: &str = "For Claude Code's --permission-prompt-tool: has a person approve \
    a tool's use, or answer its questions. Do not call it yourself; use `ask`.";

/// Fields of a request that are filled in for an agent, or that only scripts need. They are
/// accepted, but would lengthen every prompt.
const UNLISTED: [&str; 14] = [
    "seal",
    "order",
    "session",
    "assumed_authority",
    "tool",
    "lead_in",
    "branch",
    "thread",
    "channel",
    "owners",
    "exclude_requester",
    "quorum",
    "valid_for",
    "evidence",
];
const LISTED_FOR_A_BATCH: [&str; 6] = [
    "question",
    "context",
    "options",
    "recommendation",
    "key",
    "reversible",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Recall,
    Ask,
    AskBatch,
    Wait,
    Reply,
    ReportOutcome,
    PermissionPrompt,
}

impl Tool {
    pub const ALL: [Self; 7] = [
        Self::Recall,
        Self::Ask,
        Self::AskBatch,
        Self::Wait,
        Self::Reply,
        Self::ReportOutcome,
        Self::PermissionPrompt,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Recall => "recall",
            Self::Ask => "ask",
            Self::AskBatch => "ask_batch",
            Self::Wait => "wait",
            Self::Reply => "reply",
            Self::ReportOutcome => "report_outcome",
            Self::PermissionPrompt => "permission_prompt",
        }
    }

    pub fn waits(self) -> bool {
        matches!(self, Self::Ask | Self::AskBatch | Self::Wait)
    }

    fn description(self) -> &'static str {
        match self {
            Self::Recall => RECALL,
            Self::Ask => ASK,
            Self::AskBatch => ASK_BATCH,
            Self::Wait => WAIT,
            Self::Reply => REPLY,
            Self::ReportOutcome => REPORT_OUTCOME,
            Self::PermissionPrompt => PERMISSION_PROMPT,
        }
    }

    /// Arguments that it accepts, to show a model whose call was refused.
    pub fn example(self) -> Value {
        let port = json!({"question": "Which port?", "options": ["Kiel", "Hull"]});
        let day = json!({"question": "Which day?", "options": ["Monday", "Friday"]});
        match self {
            Self::Recall => json!({"key": "database_engine"}),
            Self::Ask => {
                json!({"question": "Which port?", "options": ["Kiel", "Hull"], "recommendation": {"option": "Kiel"}})
            }
            Self::AskBatch => json!({"decisions": [port, day]}),
            Self::Wait => json!({"id": "D-12", "wait_seconds": 45}),
            Self::Reply => json!({"id": "D-12", "text": "About 2 GB."}),
            Self::ReportOutcome => json!({"id": "D-12", "result": "failed", "detail": "No driver"}),
            Self::PermissionPrompt => json!({"tool_name": "Bash", "input": {"command": "make"}}),
        }
    }

    /// The schema of all that it accepts.
    pub fn input_schema(self) -> Value {
        let mut schema = match self {
            Self::Recall => schema_of::<RecallArgs>(),
            Self::Ask => schema_of::<Request>(),
            Self::AskBatch => schema_of::<NewBatch>(),
            Self::Wait => schema_of::<WaitArgs>(),
            Self::Reply => schema_of::<ReplyArgs>(),
            Self::ReportOutcome => schema_of::<OutcomeArgs>(),
            Self::PermissionPrompt => schema_of::<PermissionArgs>(),
        };
        if self == Self::Ask {
            schema["properties"]["attachments"] =
                schema_of::<Attaching>()["properties"]["attachments"].take();
        }
        if self.waits() {
            schema["properties"]["wait_seconds"] =
                schema_of::<Waiting>()["properties"]["wait_seconds"].take();
        }
        schema
    }

    fn listed_input_schema(self) -> Value {
        let mut schema = self.input_schema();
        if self == Self::Ask {
            keep_properties(&mut schema, |name| !UNLISTED.contains(&name));
        }
        if self == Self::AskBatch {
            let member = &mut schema["properties"]["decisions"]["items"];
            keep_properties(member, |name| LISTED_FOR_A_BATCH.contains(&name));
            let option = &mut member["properties"]["options"]["items"]["anyOf"][1];
            keep_properties(option, |name| matches!(name, "label" | "description"));
        }
        schema
    }

    fn output_schema(self) -> Option<Value> {
        match self {
            Self::Recall => Some(result_schema_of::<Words>()),
            Self::AskBatch => Some(result_schema_of::<BriefBatch>()),
            Self::Ask => {
                // A result that lists precedents has no decision yet.
                let mut schema = result_schema_of::<BriefDecision>();
                schema["required"] = json!(["message"]);
                Some(schema)
            }
            Self::Wait | Self::Reply | Self::ReportOutcome => {
                Some(result_schema_of::<BriefDecision>())
            }
            // Claude Code takes nothing but one block of text from a permission tool.
            Self::PermissionPrompt => None,
        }
    }

    pub fn listing(self) -> rmcp::model::Tool {
        // Without these, the specification's defaults call a tool destructive, and Codex refuses it.
        let annotations = ToolAnnotations::new()
            .read_only(matches!(self, Self::Recall | Self::Wait))
            .destructive(false)
            .open_world(false);
        let input = object(self.listed_input_schema());
        let listing = rmcp::model::Tool::new(self.name(), self.description(), input)
            .with_annotations(annotations);
        match self.output_schema() {
            Some(output) => listing.with_raw_output_schema(object(output)),
            None => listing,
        }
    }
}

/// A schema with no references and no nulls, which is what every model's vendor can read.
fn schema_of<T: JsonSchema>() -> Value {
    inlined::<T>(SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify)))
}

/// Clients check results against it, and a whole decision has nulls.
fn result_schema_of<T: JsonSchema>() -> Value {
    inlined::<T>(SchemaSettings::draft2020_12())
}

fn inlined<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("description");
    schema.to_value()
}

fn simplify(schema: &mut Schema) {
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    for noise in ["title", "default", "format", "examples"] {
        fields.shift_remove(noise);
    }
    if let Some(Value::Array(values)) = fields.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = fields.get("type")
        && let Some(only) = types.iter().find(|name| *name != "null").cloned()
    {
        fields.insert("type".to_owned(), only);
    }
}

fn keep_properties(schema: &mut Value, keep: impl Fn(&str) -> bool) {
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.retain(|name, _| keep(name));
    }
}

fn object(schema: Value) -> Arc<Map<String, Value>> {
    Arc::new(schema.as_object().cloned().unwrap_or_default())
}
