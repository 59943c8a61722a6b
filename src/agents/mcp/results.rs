//! What a tool returns: words for the model, and structured content.

use rmcp::model::{CallToolResult, ContentBlock};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::catalog::Tool;
use crate::{
    agents::{
        Program,
        precedents::{HOW_TO_JUDGE, listed},
        presence::wording,
        relay::Permission,
    },
    client,
    domain::{
        BatchId, DecisionId, Learning, Notice, Refusal, Resolution, RoundEnd, Source, State, text,
    },
    wire::{Batch, Decision, DeliveryState, Memory},
};

pub enum Found {
    Decision(Box<Decision>),
    Batch(Batch),
    /// Nothing has been asked, as the agent is to judge these first.
    Precedents(Vec<Decision>),
    Recalled {
        memories: Vec<Memory>,
        precedents: Vec<Decision>,
        learnings: Vec<Learning>,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct Words {
    message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct BriefDecision {
    message: String,
    id: DecisionId,
    state: State,
    round: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolution: Option<BriefResolution>,
    /// Only for an approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    approved: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
struct BriefResolution {
    #[serde(skip_serializing_if = "Option::is_none")]
    option: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    custom: Option<String>,
    #[schemars(with = "String")]
    source: Source,
}

impl From<&Resolution> for BriefResolution {
    fn from(resolution: &Resolution) -> Self {
        Self {
            option: resolution.option.clone(),
            label: resolution.label.clone(),
            custom: resolution.custom.clone(),
            source: resolution.source,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct BriefBatch {
    message: String,
    id: BatchId,
}

impl Found {
    pub fn decisions(&self) -> &[Decision] {
        match self {
            Self::Decision(decision) => std::slice::from_ref(decision),
            Self::Batch(batch) => &batch.decisions,
            Self::Precedents(_) | Self::Recalled { .. } => &[],
        }
    }

    fn words(&self) -> String {
        match self {
            Self::Recalled {
                memories,
                precedents,
                learnings,
            } => recalled(memories, precedents, learnings),
            Self::Precedents(precedents) => format!(
                "NOT ASKED YET. The team may have had this question already:\n{}\n{HOW_TO_JUDGE}\n\
                 Call `ask` again now: with `same_as` set to the id of the one that is the same, \
                 or else unchanged, and it is posted.",
                listed(precedents)
            ),
            Self::Decision(_) | Self::Batch(_) => {
                let lines: Vec<String> = self.decisions().iter().map(standing).collect();
                lines.join("\n")
            }
        }
    }

    fn brief(&self, message: String) -> Value {
        match self {
            Self::Decision(decision) => json!(BriefDecision {
                message,
                id: decision.id,
                state: decision.state,
                round: decision.round,
                resolution: decision.resolution.as_ref().map(BriefResolution::from),
                approved: decision.approved,
            }),
            Self::Batch(batch) => json!(BriefBatch {
                message,
                id: batch.id
            }),
            Self::Precedents(_) | Self::Recalled { .. } => json!(Words { message }),
        }
    }

    fn whole(&self, message: String) -> Value {
        let mut whole = match self {
            Self::Decision(decision) => json!(decision),
            Self::Batch(batch) => json!(batch),
            Self::Precedents(precedents) => json!({"precedents": precedents}),
            Self::Recalled {
                memories,
                precedents,
                learnings,
            } => {
                json!({"memories": memories, "precedents": precedents, "learnings": learnings})
            }
        };
        if let Some(fields) = whole.as_object_mut() {
            fields.shift_insert(0, "message".to_owned(), message.into());
        }
        whole
    }
}

pub fn success(found: &Found, notices: &[Notice], program: Program) -> CallToolResult {
    let said = with_notices(found.words(), notices);
    let mut result = CallToolResult::success(vec![ContentBlock::text(&said)]);
    // The agent programs show their model the structured content in place of the text. Any other
    // client may be a script that reads its fields.
    result.structured_content = Some(match program {
        Program::Other => found.whole(said),
        _ => found.brief(said),
    });
    result
}

/// Claude Code takes exactly one block of text from a permission tool.
pub fn permission(permission: Permission) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(permission.behavior().to_string())])
}

pub fn failure(tool: Tool, error: &anyhow::Error, notices: &[Notice]) -> CallToolResult {
    let reason = text::mask(&format!("{error:#}"));
    let mut said = format!("FAILED, which is no answer: {reason}");
    let from_server: Option<&client::Error> = error.downcast_ref();
    if error.is::<Refusal>() || from_server.is_some_and(client::Error::is_bad_input) {
        said += &format!(
            "\nChange that, and call again. A call that works: {}",
            tool.example()
        );
    }
    CallToolResult::error(vec![ContentBlock::text(with_notices(said, notices))])
}

fn with_notices(said: String, notices: &[Notice]) -> String {
    if notices.is_empty() {
        return said;
    }
    format!("{said}\n\nAlso, from your team:\n{}", wording(notices))
}

fn recalled(memories: &[Memory], precedents: &[Decision], learnings: &[Learning]) -> String {
    let mut lines = Vec::new();
    for memory in memories {
        let is_automatic = memory.resolution.source != Source::Person;
        let how = if is_automatic { ", automatic" } else { "" };
        lines.push(format!(
            "Decided ({}, key {}{how}): {} → {}",
            memory.decision,
            memory.slot.key,
            memory.question,
            memory.resolution.text()
        ));
    }
    if !precedents.is_empty() {
        lines.push(format!(
            "Worded alike, which need not be the same decision:\n{}",
            listed(precedents)
        ));
    }
    for learning in learnings {
        lines.push(format!(
            "A tendency, not an answer ({}, confidence {:.2}): {}",
            learning.id, learning.confidence, learning.sentence
        ));
    }
    if lines.is_empty() {
        lines.push("Nothing is remembered or learned here.".to_owned());
    }
    lines.join("\n")
}

/// Where the decision stands. The first words alone say whether the model may act.
fn standing(decision: &Decision) -> String {
    let id = decision.id;
    let Some(resolution) = &decision.resolution else {
        return format!(
            "NOT ANSWERED. {id} is {}. This is not consent or approval, \
             and you must not act on any option. {}",
            decision.state,
            what_to_do_next(decision)
        );
    };
    let who = resolution
        .by_name
        .as_ref()
        .or(resolution.by.as_ref())
        .map_or("nobody", String::as_str);
    let how = match resolution.source {
        Source::Person => format!("by {who}"),
        Source::Precedent => {
            format!("by what {who} answered to the earlier question; read the two together")
        }
        source => format!(
            "automatically ({}), not by a person just now",
            json!(source).as_str().unwrap_or_default()
        ),
    };
    let lead = match decision.approved {
        Some(true) => "APPROVED",
        Some(false) => "NOT APPROVED",
        None => "ANSWERED",
    };
    let mut said = format!(
        "{lead}. {id}, round {}, was settled {how}: {}",
        decision.round,
        chosen(decision, resolution)
    );
    if decision
        .history
        .rounds
        .last()
        .is_some_and(|past| past.ended == RoundEnd::Overruled)
    {
        said += "\nThis OVERRULES the earlier answer. Revisit what you did under that one.";
    }
    if let Some(amended) = &resolution.amended {
        said += &format!("\nThey EDITED it. Only this version is approved:\n{amended}");
    }
    if let Some(note) = &resolution.note {
        said += &format!("\nTheir note: {note}");
    }
    said
}

/// The answer. An option whose label is also another's is given with its number.
fn chosen(decision: &Decision, resolution: &Resolution) -> String {
    let request = &decision.request;
    let mut words = resolution.text().to_owned();
    for (number, option) in request.numbered() {
        let namesakes = request
            .options
            .iter()
            .filter(|other| other.label == option.label);
        if namesakes.count() > 1 && resolution.options.contains(&option.id) {
            words += &format!(" (option {number})");
        }
    }
    words
}

fn what_to_do_next(unanswered: &Decision) -> String {
    if unanswered.state != State::Open {
        return "No answer will come.".to_owned();
    }
    if let Some(remark) = unanswered.question_back() {
        let question = &remark.text;
        return format!(
            "A person asks you: {question}\nRespond with `reply`, and then call `wait`."
        );
    }
    let mut advice = "Call `wait` with this id, or do work that does not depend on it.".to_owned();
    for delivery in &unanswered.delivery {
        if delivery.state == DeliveryState::Failed
            && let Some(problem) = &delivery.problem
        {
            advice += &format!(" Its card has not been posted: {problem}.");
        }
    }
    advice
}
