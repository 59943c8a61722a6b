//! Watching a session: the server learns what the agent is doing, and the agent hears its notices.
//! If the server cannot be reached, the agent goes on as it would without yourcall.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Hook, Output};
use crate::{
    agents::{
        Agent, Program,
        identity::task_line,
        presence::wording,
        relay::{Call, OWN_TOOLS, keyboard},
    },
    client::Client,
    domain::{AgentState, Notice},
};

/// How long the requests of one event may hold the agent up.
pub(super) const TIMEOUT: Duration = Duration::from_secs(3);

impl Hook {
    /// `client` is None where no token or address is set.
    pub async fn watch(
        &self,
        client: Option<Client>,
        relays_turns: bool,
        stopped: impl Future,
    ) -> Output {
        if self.event() == "PreToolUse" {
            return self.before_tool(client).await;
        }
        let Some(client) = client else {
            return Output::default();
        };
        match self.event() {
            "SessionStart" => return self.at_start(client).await,
            "UserPromptSubmit" => return self.at_prompt(client).await,
            "Stop" => return self.at_end_of_turn(client, relays_turns, stopped).await,
            "PostToolUse" | "PostToolUseFailure" => return self.after_tool(client).await,
            "SessionEnd" => Agent::new(client, self.identity()).leave().await,
            _ => {}
        }
        Output::default()
    }

    async fn before_tool(&self, client: Option<Client>) -> Output {
        let mut notices = Vec::new();
        if let Some(client) = client {
            notices = Agent::new(client, self.identity())
                .report(AgentState::Working)
                .await;
        }
        // Notices are for the agent that holds the conversation, and wait for its next call.
        if self.text("agent_id").is_some() {
            notices.clear();
        }
        let mut output = self.telling(wording(&notices), &notices);
        let is_own_tool = self
            .text("tool_name")
            .is_some_and(|tool| tool.starts_with(OWN_TOOLS));
        if is_own_tool && self.program == Program::ClaudeCode {
            self.allow_own_tool(&mut output);
        }
        output
    }

    /// Asking needs no permission. The MCP server is told the session, which can change under it.
    fn allow_own_tool(&self, output: &mut Output) {
        let json = output
            .json
            .get_or_insert(json!({"hookSpecificOutput": {"hookEventName": self.event()}}));
        json["hookSpecificOutput"]["permissionDecision"] = "allow".into();
        if let Some(arguments) = self.input["tool_input"].as_object()
            && let Some(session) = self.text("session_id")
        {
            let mut arguments = arguments.clone();
            arguments.insert("session".to_owned(), session.into());
            json["hookSpecificOutput"]["updatedInput"] = Value::Object(arguments);
        }
    }

    /// If its command was edited, the agent hears so beside the result.
    async fn after_tool(&self, client: Client) -> Output {
        let Ok(call) = Call::read(&self.input) else {
            return Output::default();
        };
        let agent = Agent::new(client, self.identity());
        let report = keyboard::report_after_use(&agent, &call, &self.input["tool_response"]);
        tokio::time::timeout(TIMEOUT, report).await.ok();
        if call.tool != "Bash" || call.subagent.is_some() {
            return Output::default();
        }
        let notices = agent.report(AgentState::Working).await;
        self.telling(wording(&notices), &notices)
    }

    /// An agent hears the project's standing decisions. A resumed one also hears the answers that came while it was away.
    async fn at_start(&self, client: Client) -> Output {
        let agent = Agent::new(client, self.located_identity());
        let notices = agent.report(AgentState::Working).await;
        let briefing = agent.briefing().await;
        agent.note_read(briefing.ids).await;
        let words = format!("{}\n\n{}", briefing.words, wording(&notices));
        self.telling(words.trim().to_owned(), &notices)
    }

    async fn at_prompt(&self, client: Client) -> Output {
        let mut identity = self.located_identity();
        identity.task = identity.task.or(self.text("prompt").map(task_line));
        let notices = Agent::new(client, identity)
            .report(AgentState::Working)
            .await;
        self.telling(wording(&notices), &notices)
    }

    fn telling(&self, words: String, notices: &[Notice]) -> Output {
        if words.is_empty() {
            return Output::default();
        }
        let context = format!("From your team, through yourcall:\n{words}");
        Output {
            json: Some(
                json!({"hookSpecificOutput": {"hookEventName": self.event(), "additionalContext": context}}),
            ),
            heard: notices.iter().map(|notice| notice.id).collect(),
        }
    }
}
