//! What Claude Code is told: to go on with the answers, or why it may not.

use serde_json::{Map, Value, json};

use super::{Call, QUESTION_TOOL, requests::original_label};
use crate::{
    domain::{Resolution, State, text},
    wire::Decision,
};

/// The events of Claude Code that the hook answers.
#[derive(Clone, Copy)]
pub enum HookEvent {
    PreToolUse,
    PermissionRequest,
}

impl HookEvent {
    /// The event of a hook's input, or `None` if it is one that the hook leaves alone.
    pub fn of(input: &Value) -> Option<Self> {
        match input["hook_event_name"].as_str() {
            Some("PreToolUse") | None => Some(Self::PreToolUse),
            Some("PermissionRequest") => Some(Self::PermissionRequest),
            Some(_) => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PreToolUse => "PreToolUse",
            Self::PermissionRequest => "PermissionRequest",
        }
    }
}

pub enum Permission {
    Allow { input: Value, context: String },
    Deny(String),
}

impl Permission {
    /// What follows from the call's decisions, which are in the order of its questions.
    pub(super) fn of(call: &Call, decisions: &[Decision]) -> Self {
        for decision in decisions {
            if let Some(remark) = decision.question_back() {
                return Self::Deny(format!(
                    "Nothing was decided. About {}, a person asks: {}\n\
                     Ask again, with your reply in the request.",
                    decision.id, remark.text
                ));
            }
        }
        let answers: Option<Vec<&Resolution>> = decisions
            .iter()
            .map(|decision| decision.resolution.as_ref())
            .collect();
        let Some(answers) = answers else {
            return Self::Deny(why_unanswered(decisions));
        };
        let credits: Vec<String> = decisions
            .iter()
            .zip(&answers)
            .map(|(decision, answer)| {
                let who = answer
                    .by_name
                    .as_deref()
                    .or(answer.by.as_deref())
                    .unwrap_or("replay");
                format!("Decided by {who} in yourcall ({}).", decision.id)
            })
            .collect();
        let context = credits.join(" ");
        if call.tool == QUESTION_TOOL {
            let input = input_with_answers(call, &answers);
            return Self::Allow { input, context };
        }
        // Any other call is a single approval.
        if decisions[0].approved == Some(true) {
            let input = call.input.clone();
            return Self::Allow { input, context };
        }
        let mut reason = format!("Not approved: {}. {context}", answers[0].text());
        if let Some(note) = &answers[0].note {
            reason += &format!("\n{note}");
        }
        Self::Deny(reason)
    }

    pub fn failed(error: &anyhow::Error) -> Self {
        Self::Deny(format!(
            "yourcall could not get an answer, so nothing was decided or approved: {}",
            text::mask(&format!("{error:#}"))
        ))
    }

    /// As a permission tool returns it, and as the `PermissionRequest` hook holds it.
    pub fn behavior(self) -> Value {
        match self {
            Self::Allow { input, .. } => json!({"behavior": "allow", "updatedInput": input}),
            Self::Deny(reason) => json!({"behavior": "deny", "message": reason}),
        }
    }

    pub fn hook_output(self, event: HookEvent) -> Value {
        let output = match (event, self) {
            (HookEvent::PermissionRequest, permission) => json!({
                "hookEventName": event.name(),
                "decision": permission.behavior(),
            }),
            (HookEvent::PreToolUse, Self::Allow { input, context }) => json!({
                "hookEventName": event.name(),
                "permissionDecision": "allow",
                "updatedInput": input,
                "additionalContext": context,
            }),
            (HookEvent::PreToolUse, Self::Deny(reason)) => json!({
                "hookEventName": event.name(),
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }),
        };
        json!({"hookSpecificOutput": output})
    }
}

/// Names the decisions that have no answer, and gives the answers of the others.
fn why_unanswered(decisions: &[Decision]) -> String {
    let mut missing = Vec::new();
    let mut given = String::new();
    for decision in decisions {
        if let Some(resolution) = &decision.resolution {
            let question = &decision.request.question;
            given += &format!(" “{question}” was answered: {}.", resolution.text());
        } else if decision.state == State::Open {
            missing.push(format!("{} got no answer in time", decision.id));
        } else {
            missing.push(format!("{} {}", decision.id, decision.state));
        }
    }
    let missing = missing.join("; ");
    format!("{missing}. That is not consent: do not assume an answer.{given}")
}

/// The tool's input with its `answers`, and with any notes as `annotations`, both by question.
fn input_with_answers(call: &Call, resolutions: &[&Resolution]) -> Value {
    let mut input = call.input.as_object().cloned().unwrap_or_default();
    let mut annotations = call.input["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    let mut answers = Map::new();
    for (question, resolution) in call.questions().zip(resolutions) {
        let asked = question["question"].as_str().unwrap_or_default();
        let labels: Vec<&str> = resolution
            .options
            .iter()
            .filter_map(|id| original_label(question, id))
            .collect();
        let answer = resolution.custom.clone().unwrap_or(labels.join(", "));
        answers.insert(asked.to_owned(), answer.into());
        if let Some(note) = &resolution.note {
            annotations.insert(asked.to_owned(), json!({"notes": note}));
        }
    }
    input.insert("answers".to_owned(), answers.into());
    if annotations.is_empty() {
        input.shift_remove("annotations");
    } else {
        input.insert("annotations".to_owned(), annotations.into());
    }
    input.into()
}
