//! The hook, which an agent's program runs at its events. Claude Code defines the protocol, and Codex
//! follows it.
//!
//! A hook either relays a call to chat, or only watches the session.

mod turns;
mod watch;

use std::{path::PathBuf, time::Duration};

use serde_json::Value;
use tokio::time::Instant;

use super::{
    Agent, Identity, Parent, Program, Surroundings,
    relay::{Call, Interruption, Permission, QUESTION_TOOL},
    transcript::Transcript,
};
use crate::{client::Client, domain::NoticeId};

const CHECK_PROGRAM_EVERY: Duration = Duration::from_millis(500);

/// One event, and what is known around it.
pub struct Hook {
    pub program: Program,
    pub input: Value,
    pub surroundings: Surroundings,
    pub parent: Parent,
    /// When a wait for a person ends.
    pub until: Instant,
}

/// What a watching hook prints, and the notices that this hands to the model.
#[derive(Default)]
pub struct Output {
    pub json: Option<Value>,
    heard: Vec<NoticeId>,
}

impl Hook {
    /// The call that the event asks permission for, if it is a question or a use of a tool to approve.
    pub fn call_to_relay(&self, approve: &[String]) -> anyhow::Result<Option<Call>> {
        if !matches!(self.event(), "PreToolUse" | "PermissionRequest") {
            return Ok(None);
        }
        let call = Call::read(&self.input)?;
        let is_this_tool = |listed: &String| listed.trim().eq_ignore_ascii_case(&call.tool);
        if call.tool == QUESTION_TOOL || approve.iter().any(is_this_tool) {
            return Ok(Some(call));
        }
        Ok(None)
    }

    /// Returns what to print, if anything. `stopped` ends when the hook is told to stop.
    pub async fn relay(
        &self,
        client: Client,
        mut call: Call,
        stopped: impl Future,
    ) -> anyhow::Result<Option<Value>> {
        let mut transcript = self.transcript();
        if let Some(subagent) = self.text("agent_id") {
            transcript = transcript.and_then(|session| session.of_subagent(subagent));
        }
        if let Some(transcript) = &transcript {
            call.complete_from(transcript).await;
        }
        if self.event() == "PermissionRequest" {
            call.keyboard = transcript;
        }
        let agent = Agent::new(client, self.located_identity());
        let permission = call
            .relay(&agent, self.until, self.interruption(stopped))
            .await?;
        Ok(permission.map(|permission| self.answer(permission)))
    }

    /// What to print when the relay has failed. A terminal that is asking too is left to it.
    pub fn failure(&self, error: &anyhow::Error) -> Option<Value> {
        if self.event() == "PermissionRequest" && self.surroundings.claude.is_attended {
            return None;
        }
        Some(self.answer(Permission::failed(error)))
    }

    /// Once the output is printed, says that its notices have been handed over.
    pub async fn confirm(&self, client: Client, output: Output) {
        Agent::new(client, self.identity())
            .confirm(output.heard)
            .await;
    }

    fn answer(&self, permission: Permission) -> Value {
        if self.event() == "PermissionRequest" {
            permission.for_permission_request()
        } else {
            permission.for_pre_tool_use()
        }
    }

    async fn interruption(&self, stopped: impl Future) -> Interruption {
        tokio::select! {
            _ = stopped => Interruption::Cancelled,
            () = self.parent.death() => Interruption::Died,
            () = self.death_of_program() => Interruption::Died,
        }
    }

    /// For a hook that a shell or a wrapper runs, which outlives the program.
    async fn death_of_program(&self) {
        let (Program::ClaudeCode, Some(process)) = (self.program, self.surroundings.claude.process)
        else {
            return std::future::pending().await;
        };
        // A process that cannot be seen from here at first, as from a sandbox, is not watched.
        if rustix::process::test_kill_process(process).is_err() {
            return std::future::pending().await;
        }
        while rustix::process::test_kill_process(process).is_ok() {
            tokio::time::sleep(CHECK_PROGRAM_EVERY).await;
        }
    }

    fn event(&self) -> &str {
        self.text("hook_event_name").unwrap_or("PreToolUse")
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.input[field].as_str().filter(|text| !text.is_empty())
    }

    fn transcript(&self) -> Option<Transcript> {
        Some(Transcript::at(
            self.program,
            self.text("transcript_path")?.into(),
        ))
    }

    fn identity(&self) -> Identity {
        let session = self.text("session_id").map(str::to_owned);
        Identity::new(self.program, session, &self.surroundings)
    }

    /// This runs git, which is too slow for every tool call.
    fn located_identity(&self) -> Identity {
        let folder = self.text("cwd").map(PathBuf::from);
        self.identity()
            .located(&self.surroundings, folder, self.transcript().as_ref())
    }
}
