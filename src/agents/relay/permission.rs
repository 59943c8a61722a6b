//! What Claude Code is told: to go on with the answers, or why it may not.

use serde_json::{Value, json};

use super::{Call, QUESTION_TOOL, questions::input_with_answers};
use crate::{
    agents::asking::answerer,
    domain::{Resolution, Source, State, text},
    wire::Decision,
};

pub enum Permission {
    Allow { input: Value, context: String },
    Deny(String),
}

impl Permission {
    /// What follows from the call's decisions, which are in the order of its questions.
    pub(super) fn of(call: &Call, decisions: &[Decision]) -> Self {
        let answers: Option<Vec<&Resolution>> = decisions
            .iter()
            .map(|decision| decision.resolution.as_ref())
            .collect();
        let Some(answers) = answers else {
            return Self::Deny(why_unanswered(decisions));
        };
        let credits: Vec<String> = decisions.iter().map(credit).collect();
        let context = credits.join(" ");
        if call.tool == QUESTION_TOOL {
            let input = input_with_answers(call, &answers);
            return Self::Allow { input, context };
        }
        // Any other call is a single approval.
        if decisions[0].approved == Some(true) {
            let mut input = call.input.clone();
            if let Some(amended) = &answers[0].amended {
                input["command"] = amended.as_str().into();
            }
            return Self::Allow { input, context };
        }
        let mut reason = format!("Not approved: {}. {context}", answers[0].text());
        if answers[0].option.as_deref() == Some("edit_directly") {
            reason += " They have made changes themselves: look at those, and ask again if it is still needed.";
        }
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

    pub fn for_permission_request(self) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": self.behavior()}})
    }

    pub fn for_pre_tool_use(self) -> Value {
        let output = match self {
            Self::Allow { input, context } => json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": "allow",
                "updatedInput": input,
                "additionalContext": context,
            }),
            Self::Deny(reason) => json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }),
        };
        json!({"hookSpecificOutput": output})
    }
}

fn credit(decision: &Decision) -> String {
    let id = decision.id;
    let who = answerer(decision);
    match decision.resolution.as_ref().map(|given| given.source) {
        Some(Source::Deadline | Source::Fallback) => {
            format!("Nobody answered {id} in time, so your recommendation was taken.")
        }
        Some(Source::Precedent) => {
            format!(
                "{id} has the answer that {who} gave to the earlier question. Read it with that question."
            )
        }
        _ => format!("Decided by {who} in yourcall ({id})."),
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
