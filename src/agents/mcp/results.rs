//! What a tool returns: words for the model, and the same as structured content.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use crate::{
    agents::claude::Permission,
    domain::{Learning, Source, State, text},
    wire::{Batch, Decision, DeliveryState, Memory},
};

pub fn decision(decision: &Decision) -> CallToolResult {
    success(standing(decision), json!(decision))
}

pub fn batch(batch: &Batch) -> CallToolResult {
    let lines: Vec<String> = batch.decisions.iter().map(standing).collect();
    success(lines.join("\n"), json!(batch))
}

pub fn recalled(memories: &[Memory], learnings: &[Learning]) -> CallToolResult {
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
    for learning in learnings {
        lines.push(format!(
            "A tendency, not an answer ({}, confidence {:.2}): {}",
            learning.id, learning.confidence, learning.sentence
        ));
    }
    if lines.is_empty() {
        lines.push("Nothing is remembered or learned here.".to_owned());
    }
    let structured = json!({"memories": memories, "learnings": learnings});
    success(lines.join("\n"), structured)
}

/// Claude Code takes exactly one block of text from a permission tool.
pub fn permission(permission: Permission) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(permission.behavior().to_string())])
}

pub fn failure(error: anyhow::Error) -> CallToolResult {
    let reason = text::mask(&format!("{error:#}"));
    let said = format!("FAILED, which is no answer: {reason}");
    CallToolResult::error(vec![ContentBlock::text(said)])
}

fn success(said: String, mut structured: Value) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(&said)]);
    // Some clients show a model nothing but the structured content.
    if let Some(fields) = structured.as_object_mut() {
        fields.shift_insert(0, "message".to_owned(), said.into());
    }
    result.structured_content = Some(structured);
    result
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
        resolution.text()
    );
    if let Some(note) = &resolution.note {
        said += &format!("\nTheir note: {note}");
    }
    said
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
