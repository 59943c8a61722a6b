//! One use of a tool, as a hook or the permission tool hears of it.

use anyhow::Context;
use serde_json::Value;

use super::{QUESTION_TOOL, questions};
use crate::{
    agents::{
        Agent,
        transcript::{Tail, Transcript},
    },
    domain::fingerprint,
};

#[derive(Clone)]
pub struct Call {
    pub tool: String,
    pub input: Value,
    /// Claude Code's id for the use.
    pub use_id: Option<String>,
    /// What the agent said just before.
    pub lead_in: Option<String>,
    /// The kind of subagent that makes the call, if one does.
    pub subagent: Option<String>,
    /// The permission rule that Claude Code suggests for such uses.
    pub rule: Option<String>,
    /// Where an answer at the keyboard would show, if the terminal asks too.
    pub keyboard: Option<Transcript>,
    /// Whether the agent is first handed the precedents of its questions.
    pub offers_precedents: bool,
}

impl Call {
    /// Reads a hook's input, or a permission tool's arguments.
    pub fn read(given: &Value) -> anyhow::Result<Self> {
        let text = |name: &str| {
            given[name]
                .as_str()
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
        };
        let tool = text("tool_name").context("the input has no `tool_name`")?;
        let input = given
            .get("tool_input")
            .or(given.get("input"))
            .filter(|input| input.is_object())
            .context("the input holds no object for the tool")?;
        let mut subagent = None;
        if text("agent_id").is_some() {
            subagent = text("agent_type").or(Some("subagent".to_owned()));
        }
        Ok(Self {
            rule: suggested_rule(&given["permission_suggestions"], &tool),
            tool,
            input: input.clone(),
            use_id: text("tool_use_id"),
            lead_in: None,
            subagent,
            keyboard: None,
            offers_precedents: false,
        })
    }

    /// Adds the lead-in and, as a `PermissionRequest` names none, the use's id. Returns what it read.
    pub async fn complete_from(&mut self, transcript: &Transcript) -> Tail {
        let find = |tail: &Tail| match &self.use_id {
            Some(id) if tail.has_use(id) => Some(id.clone()),
            Some(_) => None,
            None => tail.waiting_use(&self.tool, &self.input),
        };
        // A transcript that lags would show the last use of the tool as the one that waits.
        if self.use_id.is_none() {
            Transcript::let_catch_up().await;
        }
        let tail = transcript.tail_with(|tail| find(tail).is_some()).await;
        if let Some(id) = find(&tail) {
            self.lead_in = tail.lead_in(&id);
            self.use_id = Some(id);
        }
        tail
    }

    /// The same each time that this very use is relayed. None if the use's id is not known. It is
    /// stored, so it is keyed, lest it help anyone to guess a secret in the input.
    pub(super) fn id(&self, agent: &Agent) -> Option<String> {
        let mut input = self.input.clone();
        if self.tool == QUESTION_TOOL {
            // The answers are added to the input on their way back.
            input = Value::from(self.questions());
        }
        let plain = fingerprint(&(&agent.identity.session, self.use_id.as_ref()?, input));
        Some(fingerprint(&agent.client.seal_key().sign(plain.as_bytes())))
    }

    /// Its questions, in which no two texts and no two labels of a question are the same.
    pub(super) fn questions(&self) -> Vec<Value> {
        questions::made_distinct(
            self.input["questions"]
                .as_array()
                .cloned()
                .unwrap_or_default(),
        )
    }
}

/// The one rule that "don't ask again" would add. Several mean a compound command.
fn suggested_rule(suggestions: &Value, tool: &str) -> Option<String> {
    let mut rules = Vec::new();
    for suggestion in suggestions.as_array()? {
        if suggestion["type"] == "addRules" && suggestion["behavior"] == "allow" {
            rules.extend(suggestion["rules"].as_array()?);
        }
    }
    match rules[..] {
        [rule] if rule["toolName"] == tool => Some(rule["ruleContent"].as_str()?.trim().to_owned()),
        _ => None,
    }
}
