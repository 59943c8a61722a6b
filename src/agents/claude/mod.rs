//! Relays Claude Code's questions and permission requests. Whatever goes wrong, Claude Code gets a
//! denial with its reason.

mod permission;
mod requests;
mod settings;

use std::time::Duration;

use anyhow::Context;
use futures_util::future::try_join_all;
pub use permission::{HookEvent, Permission};
use serde_json::Value;
pub use settings::install;
use tokio::time::Instant;

use super::Agent;
use crate::{
    client,
    domain::{State, fingerprint},
    wire::Decision,
};

pub const QUESTION_TOOL: &str = "AskUserQuestion";
const PLAN_TOOL: &str = "ExitPlanMode";
/// How long a server that is restarting is given to take the request.
const ASK_TIMEOUT: Duration = Duration::from_secs(20);
/// How long the withdrawal of unanswered cards may take.
const WITHDRAW_TIMEOUT: Duration = Duration::from_secs(3);

/// One use of a tool.
pub struct Call {
    pub tool: String,
    pub input: Value,
    /// The same each time that this very use is relayed.
    pub id: String,
    pub session: String,
    pub folder: Option<String>,
    pub agent: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("no answer came")]
struct Unanswered;

impl Call {
    /// Reads a hook's input, or a permission tool's arguments. `session` stands in where they name
    /// none.
    pub fn read(given: &Value, session: &str) -> anyhow::Result<Self> {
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
        let session = text("session_id").unwrap_or(session.to_owned());
        let use_id = text("tool_use_id").unwrap_or_else(|| rand::random::<u128>().to_string());
        Ok(Self {
            tool,
            id: fingerprint(&(&session, use_id, input)),
            input: input.clone(),
            session,
            folder: text("cwd"),
            agent: text("agent_type"),
        })
    }

    fn questions(&self) -> impl Iterator<Item = &Value> {
        self.input["questions"].as_array().into_iter().flatten()
    }

    /// Waits for the answers until `until` or `interrupted`. Cards that are left open are
    /// withdrawn, as nothing waits for them.
    pub async fn relay(
        &self,
        agent: &Agent,
        until: Instant,
        interrupted: impl Future,
    ) -> Permission {
        let run = agent
            .run
            .clone()
            .unwrap_or(format!("claude-{}", self.session));
        let agent = &agent.in_run(Some(run));
        let mut asked = Vec::new();
        let answered = tokio::select! {
            answered = self.ask_and_wait(agent, until, &mut asked) => answered,
            _ = interrupted => Err(anyhow::anyhow!("the wait was interrupted")),
        };
        let error = match answered {
            Ok(decisions) => return Permission::of(self, &decisions),
            Err(error) => error,
        };
        let withdrawals = try_join_all(asked.iter().map(|decision| withdraw(agent, decision)));
        match tokio::time::timeout(WITHDRAW_TIMEOUT, withdrawals).await {
            Ok(Ok(decisions)) if error.is::<Unanswered>() => Permission::of(self, &decisions),
            _ => Permission::failed(&error),
        }
    }

    /// Fails as soon as one decision is left without an answer. `asked` then holds what may need
    /// withdrawing.
    async fn ask_and_wait(
        &self,
        agent: &Agent,
        until: Instant,
        asked: &mut Vec<Decision>,
    ) -> anyhow::Result<Vec<Decision>> {
        for request in requests::of(self, agent)? {
            let timeout = ASK_TIMEOUT.min(until - Instant::now());
            asked.push(agent.ask(&request, timeout).await?);
        }
        let wait_for_answer = async |decision: &Decision| {
            let decision = agent.wait(decision.clone(), until).await?;
            if decision.resolution.is_none() {
                return Err(Unanswered.into());
            }
            Ok(decision)
        };
        try_join_all(asked.iter().map(wait_for_answer)).await
    }
}

/// Cancels the decision if it is still open, and returns it as it stood before that.
async fn withdraw(agent: &Agent, decision: &Decision) -> client::Result<Decision> {
    let latest = agent.client.pick_up(decision.id).await?;
    if latest.state == State::Open {
        agent.client.cancel(latest.id).await?;
    }
    Ok(latest)
}
