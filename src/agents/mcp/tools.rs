//! What each tool of `tools.json` does.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use anyhow::{Context, bail};
use rmcp::model::CallToolResult;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::results;
use crate::{
    agents::{
        Agent,
        claude::{Call, Permission},
    },
    client::RetryPolicy,
    domain::{self, DecisionId, Outcome, Request, Scope, State, fingerprint},
    wire::{self, Decision, Memory, strictly},
};

const LONGEST_WAIT_SECONDS: u64 = 3_600;
/// How long a server that is restarting is given to take a request.
const RESTART_TIMEOUT: Duration = Duration::from_secs(10);
const PERMISSION_WAIT: Duration = Duration::from_hours(23);

pub struct Tools {
    agent: Agent,
    default_wait: Duration,
    /// Names the run of permission requests, which say nothing of their session.
    session: String,
    /// The id given to each request that has not been handed back as settled, so that a repeated
    /// call asks nothing new.
    unsettled: Mutex<HashMap<String, String>>,
}

#[derive(Deserialize)]
struct WaitArgs {
    id: DecisionId,
}

#[derive(Deserialize)]
struct ReplyArgs {
    id: DecisionId,
    text: String,
}

#[derive(Deserialize)]
struct OutcomeArgs {
    id: DecisionId,
    result: domain::OutcomeResult,
    round: Option<u32>,
    detail: Option<String>,
}

#[derive(Deserialize)]
struct RecallArgs {
    key: Option<String>,
    project: Option<String>,
    run: Option<String>,
    agent: Option<String>,
    phase: Option<String>,
}

/// What ends a call's wait for an answer.
struct WaitLimit<'a> {
    until: Instant,
    cancelled: &'a CancellationToken,
}

impl Tools {
    pub fn new(agent: Agent, default_wait: Duration) -> Self {
        Self {
            agent,
            default_wait,
            session: format!("{:08x}", rand::random::<u32>()),
            unsettled: Mutex::default(),
        }
    }

    /// `name` is one of those in `tools.json`.
    pub async fn call(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
        cancelled: &CancellationToken,
    ) -> anyhow::Result<CallToolResult> {
        arguments.retain(|_, value| !value.is_null());
        let until = Instant::now() + self.take_wait(&mut arguments)?;
        let limit = WaitLimit { until, cancelled };
        let arguments = Value::Object(arguments);
        let decision = match name {
            "ask" => self.ask(strictly(arguments)?, &limit).await?,
            "wait" => self.wait(strictly(arguments)?, &limit).await?,
            "reply" => self.reply(strictly(arguments)?).await?,
            "report_outcome" => self.report_outcome(strictly(arguments)?).await?,
            "ask_batch" => return self.ask_batch(strictly(arguments)?, &limit).await,
            "recall" => return self.recall(strictly(arguments)?).await,
            _ => return Ok(self.relay_permission(&arguments, cancelled).await),
        };
        self.forget_if_settled(std::slice::from_ref(&decision));
        Ok(results::decision(&decision))
    }

    /// Removes `wait_seconds`, which is no part of a request, and returns how long to wait.
    fn take_wait(&self, arguments: &mut Map<String, Value>) -> anyhow::Result<Duration> {
        let Some(given) = arguments.shift_remove("wait_seconds") else {
            return Ok(self.default_wait);
        };
        match given.as_u64() {
            Some(seconds) if seconds <= LONGEST_WAIT_SECONDS => Ok(Duration::from_secs(seconds)),
            _ => bail!("wait_seconds: must be a whole number from 0 to {LONGEST_WAIT_SECONDS}"),
        }
    }

    async fn ask(&self, request: Request, limit: &WaitLimit<'_>) -> anyhow::Result<Decision> {
        let request = self.completed(request);
        let asked = self.agent.ask(&request, RESTART_TIMEOUT).await?;
        follow(&self.agent.in_run(request.run), asked, limit).await
    }

    async fn ask_batch(
        &self,
        new: wire::NewBatch,
        limit: &WaitLimit<'_>,
    ) -> anyhow::Result<CallToolResult> {
        let client = &self.agent.client;
        let requests = new.decisions.into_iter();
        let new = wire::NewBatch {
            decisions: requests.map(|request| self.completed(request)).collect(),
        };
        let mut batch = retries().persist(|| client.ask_batch(&new)).await?;
        for member in &mut batch.decisions {
            *member = follow(&self.agent, member.clone(), limit).await?;
            if member.question_back().is_some() {
                break;
            }
        }
        // An early answer may have been overruled while the later ones were awaited.
        for member in &mut batch.decisions {
            *member = client.pick_up(member.id).await?;
        }
        self.forget_if_settled(&batch.decisions);
        Ok(results::batch(&batch))
    }

    async fn wait(&self, args: WaitArgs, limit: &WaitLimit<'_>) -> anyhow::Result<Decision> {
        let client = &self.agent.client;
        let decision = retries().persist(|| client.pick_up(args.id)).await?;
        follow(&self.agent, decision, limit).await
    }

    async fn reply(&self, args: ReplyArgs) -> anyhow::Result<Decision> {
        Ok(self.agent.client.reply(args.id, args.text).await?)
    }

    async fn report_outcome(&self, args: OutcomeArgs) -> anyhow::Result<Decision> {
        let client = &self.agent.client;
        let outcome = Outcome {
            round: client.round_tried(args.id, args.round).await?,
            result: args.result,
            detail: args.detail,
        };
        let report = || client.report_outcome(args.id, &outcome);
        Ok(retries().persist(report).await?)
    }

    async fn recall(&self, args: RecallArgs) -> anyhow::Result<CallToolResult> {
        let client = &self.agent.client;
        let run = args.run.or(self.agent.run.clone());
        let project = args.project.or(self.agent.project.clone());
        let mut memories: Vec<Memory> = Vec::new();
        for (scope, within) in [
            (Scope::Run, run),
            (Scope::Project, project.clone()),
            (Scope::Team, None),
        ] {
            if scope != Scope::Team && within.is_none() {
                continue;
            }
            let filter = wire::MemoryFilter {
                key: args.key.clone(),
                scope: Some(scope),
                within,
            };
            let mut found = client.memories(&filter).await?.memories;
            // The narrowest answer under a key is the one that holds.
            found.retain(|wider| memories.iter().all(|held| held.slot.key != wider.slot.key));
            memories.extend(found);
        }
        let query = wire::LearningQuery {
            project,
            agent: args.agent,
            phase: args.phase,
            all: false,
        };
        let learnings = client.learnings(&query).await?.learnings;
        Ok(results::recalled(&memories, &learnings))
    }

    async fn relay_permission(
        &self,
        arguments: &Value,
        cancelled: &CancellationToken,
    ) -> CallToolResult {
        let until = Instant::now() + PERMISSION_WAIT;
        let permission = match Call::read(arguments, &self.session) {
            Ok(call) => call.relay(&self.agent, until, cancelled.cancelled()).await,
            Err(error) => Permission::failed(&error),
        };
        results::permission(permission)
    }

    /// Once all of these are settled, the same requests are new questions again.
    fn forget_if_settled(&self, decisions: &[Decision]) {
        if decisions
            .iter()
            .any(|decision| decision.state == State::Open)
        {
            return;
        }
        let mut unsettled = self.unsettled.lock().expect("not poisoned");
        for decision in decisions {
            unsettled.retain(|_, id| decision.request.request_id.as_ref() != Some(id));
        }
    }

    /// Fills in the request's run, project and id, where it has none.
    fn completed(&self, request: Request) -> Request {
        let mut request = Request {
            run: request.run.or(self.agent.run.clone()),
            project: request.project.or(self.agent.project.clone()),
            ..request
        };
        if request.request_id.is_none() {
            let mut unsettled = self.unsettled.lock().expect("not poisoned");
            let id = unsettled
                .entry(fingerprint(&request))
                .or_insert_with(|| format!("mcp-{:032x}", rand::random::<u128>()));
            request.request_id = Some(id.clone());
        }
        request
    }
}

fn retries() -> RetryPolicy {
    RetryPolicy::new(Some(RESTART_TIMEOUT))
}

async fn follow(
    agent: &Agent,
    decision: Decision,
    limit: &WaitLimit<'_>,
) -> anyhow::Result<Decision> {
    let wait = agent.wait(decision, limit.until);
    let waited = limit.cancelled.run_until_cancelled(wait).await;
    Ok(waited.context("the call was cancelled")??)
}
