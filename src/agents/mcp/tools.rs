//! What each tool does.

use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{
    arguments::{LONGEST_WAIT_SECONDS, OutcomeArgs, RecallArgs, ReplyArgs, WaitArgs, Waiting},
    attachments,
    caller::Caller,
    catalog::Tool,
    finding::{Asked, retries},
    results::Found,
};
use crate::{
    agents::{
        Agent, Surroundings,
        asking::{Reading, fit},
    },
    domain::{Outcome, Refusal, Request, Scope},
    wire::{self, Batch, Decision, Memory, strictly},
};

/// One call of a tool other than the permission prompt.
pub struct Call<'a> {
    pub caller: &'a Caller,
    pub surroundings: &'a Surroundings,
    /// When a wait for an answer ends.
    pub until: Instant,
    pub cancelled: &'a CancellationToken,
    /// Held from looking for an earlier decision until the new one is made.
    pub asking: &'a tokio::sync::Mutex<()>,
    pub offers_precedents: bool,
}

/// Removes `wait_seconds`, which is no part of a request.
pub fn take_wait(arguments: &mut Value) -> anyhow::Result<Option<Duration>> {
    let given = arguments
        .as_object_mut()
        .and_then(|fields| fields.shift_remove("wait_seconds"));
    let refusal = || {
        let problem = format!("must be a whole number from 0 to {LONGEST_WAIT_SECONDS}");
        Refusal::invalid("wait_seconds", problem)
    };
    let waiting: Waiting = strictly(json!({"wait_seconds": given})).map_err(|_| refusal())?;
    ensure!(
        waiting.wait_seconds <= Some(LONGEST_WAIT_SECONDS),
        refusal()
    );
    Ok(waiting.wait_seconds.map(Duration::from_secs))
}

impl Call<'_> {
    pub async fn run(&self, tool: Tool, arguments: Value) -> anyhow::Result<Found> {
        let decision = match tool {
            Tool::Ask => return self.ask(arguments).await,
            Tool::Wait => self.wait(strictly(arguments)?).await?,
            Tool::Reply => self.reply(strictly(arguments)?).await?,
            Tool::ReportOutcome => self.report_outcome(strictly(arguments)?).await?,
            Tool::AskBatch => return Ok(Found::Batch(self.ask_batch(strictly(arguments)?).await?)),
            Tool::Recall => return self.recall(strictly(arguments)?).await,
            Tool::PermissionPrompt => unreachable!("it is relayed, and returns no decision"),
        };
        Ok(Found::Decision(Box::new(decision)))
    }

    fn agent(&self) -> &Agent {
        &self.caller.agent
    }

    async fn ask(&self, mut arguments: Value) -> anyhow::Result<Found> {
        let files = attachments::take(&mut arguments, self.surroundings)?;
        let mut request: Request = strictly(arguments)?;
        request.attachments = self.agent().client.upload_all(&files, retries()).await?;
        let agent = self
            .agent()
            .in_run(request.run.clone().or(self.agent().identity.run.clone()));
        let asked = {
            let _one_at_a_time = self.asking.lock().await;
            self.caller.ask(request, self.offers_precedents).await?
        };
        Ok(match asked {
            Asked::Decision(decision) => {
                Found::Decision(Box::new(self.follow(&agent, *decision).await?))
            }
            Asked::NotYet(precedents) => Found::Precedents(precedents),
        })
    }

    async fn ask_batch(&self, new: wire::NewBatch) -> anyhow::Result<Batch> {
        let mut batch = {
            let _one_at_a_time = self.asking.lock().await;
            self.caller.ask_batch(new).await?
        };
        for member in &mut batch.decisions {
            *member = self.follow(self.agent(), member.clone()).await?;
            if member.question_back().is_some() {
                break;
            }
        }
        // An early answer may have been overruled while the later ones were awaited.
        for member in &mut batch.decisions {
            *member = self.agent().client.pick_up(member.id).await?;
        }
        Ok(batch)
    }

    async fn wait(&self, args: WaitArgs) -> anyhow::Result<Decision> {
        let decision = retries()
            .persist(|| self.agent().client.pick_up(args.id))
            .await?;
        self.follow(self.agent(), decision).await
    }

    async fn reply(&self, args: ReplyArgs) -> anyhow::Result<Decision> {
        Ok(self.agent().client.reply(args.id, args.text).await?)
    }

    async fn report_outcome(&self, args: OutcomeArgs) -> anyhow::Result<Decision> {
        let client = &self.agent().client;
        let outcome = Outcome {
            round: client.round_tried(args.id, args.round).await?,
            result: args.result,
            detail: args.detail,
        };
        let report = || client.report_outcome(args.id, &outcome);
        Ok(retries().persist(report).await?)
    }

    async fn recall(&self, args: RecallArgs) -> anyhow::Result<Found> {
        let Agent { client, identity } = self.agent();
        let run = args.run.or(identity.run.clone());
        let project = args.project.or(identity.project.clone());
        let has_key = args.key.is_some();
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
            // "Proceed? → Yes" would read as consent to anything.
            found.retain(|memory| !memory.needs_same_lead_in);
            // The narrowest answer under a key is the one that holds.
            found.retain(|wider| memories.iter().all(|held| held.slot.key != wider.slot.key));
            memories.extend(found);
        }
        // A key that finds nothing may still be close to how the question was put.
        let mut precedents = Vec::new();
        let unknown_key = if memories.is_empty() { args.key } else { None };
        if let Some(question) = args.question.or(unknown_key) {
            let request = fit(Request {
                question,
                project: project.clone(),
                ..Request::default()
            });
            precedents = client.precedents(&request).await?;
            precedents.retain(|decision| decision.request.has_a_subject());
            if !has_key {
                memories.clear();
            }
        }
        let query = wire::LearningQuery {
            project,
            agent: args.agent,
            phase: args.phase,
            all: false,
        };
        let learnings = client.learnings(&query).await?.learnings;
        let mut read: Vec<_> = memories.iter().map(|memory| memory.decision).collect();
        let settled = precedents
            .iter()
            .filter(|decision| decision.resolution.is_some());
        read.extend(settled.map(|decision| decision.id));
        self.agent().note_read(read).await;
        Ok(Found::Recalled {
            memories,
            precedents,
            learnings,
        })
    }

    async fn follow(&self, agent: &Agent, decision: Decision) -> anyhow::Result<Decision> {
        let wait = agent.wait(decision, self.until, Reading::PickUp);
        let waited = self.cancelled.run_until_cancelled(wait).await;
        Ok(waited.context("the call was cancelled")??)
    }
}
