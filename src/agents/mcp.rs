//! The MCP server. Its tools ask and read; none can answer.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use anyhow::Context;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
        ServerConfig,
    },
    service::RequestContext,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{
    Agent,
    claude::{Call, Permission},
};
use crate::{
    client::RetryPolicy,
    domain::{self, DecisionId, Memory, Outcome, Request, Scope, Source, State, fingerprint, text},
    wire::{self, Decision, DeliveryState},
};

const LONGEST_WAIT: u64 = 3_600;
const PROGRESS_EVERY: Duration = Duration::from_secs(10);
/// How long a server that is restarting is given.
const CONTACT: Duration = Duration::from_secs(10);
const PERMISSION_WAIT: Duration = Duration::from_secs(23 * 3_600);
const INSTRUCTIONS: &str = "Ask the team instead of assuming. Call `recall` first, `ask` only where the choice matters and \
                            intent is unclear, and `wait` until there is an answer. An open decision is never consent.";

struct Tools {
    agent: Agent,
    default_wait: Duration,
    /// Names the run of permission requests, which say nothing of their session.
    session: String,
    /// The id given to each request that has not been handed back as settled, so that a repeated call asks nothing new.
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

/// Serves one client on standard input and output, until it leaves.
pub async fn serve(agent: Agent, default_wait: Duration) -> anyhow::Result<()> {
    let tools = Tools {
        agent,
        default_wait,
        session: format!("{:08x}", rand::random::<u32>()),
        unsettled: Mutex::default(),
    };
    tools
        .serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}

/// The first words alone say whether the model may act.
fn standing(decision: &Decision) -> String {
    let id = decision.id;
    let Some(resolution) = &decision.resolution else {
        let problems = decision
            .delivery
            .iter()
            .filter(|it| it.state == DeliveryState::Failed)
            .filter_map(|it| it.problem.as_ref());
        let problems: String = problems
            .map(|problem| format!(" Its card has not been posted: {problem}."))
            .collect();
        let next = match (decision.state, decision.question_back()) {
            (State::Open, Some(remark)) => {
                format!(
                    "A person asks you: {}\nRespond with `reply`, and then call `wait`.",
                    remark.text
                )
            }
            (State::Open, None) => {
                format!(
                    "Call `wait` with this id, or do work that does not depend on it.{problems}"
                )
            }
            _ => "No answer will come.".to_owned(),
        };
        return format!(
            "NOT ANSWERED. {id} is {}. This is not consent or approval, and you must not act on any option. {next}",
            decision.state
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
    let note = resolution
        .note
        .as_ref()
        .map(|note| format!("\nTheir note: {note}"))
        .unwrap_or_default();
    format!(
        "{lead}. {id}, round {}, was settled {how}: {}{note}",
        decision.round,
        resolution.text()
    )
}

fn result(said: String, mut structured: Value) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(&said)]);
    // Some clients show a model nothing but the structured content.
    if let Some(fields) = structured.as_object_mut() {
        fields.shift_insert(0, "message".to_owned(), said.into());
    }
    result.structured_content = Some(structured);
    result
}

impl Tools {
    async fn call(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
        dropped: &CancellationToken,
    ) -> anyhow::Result<CallToolResult> {
        let (client, mut patience) = (&self.agent.client, RetryPolicy::new(Some(CONTACT)));
        arguments.retain(|_, value| !value.is_null());
        let seconds = arguments
            .shift_remove("wait_seconds")
            .map(|it| it.as_u64().filter(|&it| it <= LONGEST_WAIT));
        let seconds = seconds
            .map(|it| {
                it.with_context(|| {
                    format!("wait_seconds: must be a whole number from 0 to {LONGEST_WAIT}")
                })
            })
            .transpose()?;
        let (until, arguments) = (
            Instant::now() + seconds.map_or(self.default_wait, Duration::from_secs),
            Value::Object(arguments),
        );
        let wait = async |decision: Decision| {
            dropped
                .run_until_cancelled(self.agent.wait(decision, until))
                .await
                .context("the call was cancelled")
        };
        let decision = match name {
            "ask" => {
                wait(
                    self.agent
                        .ask(&self.identified(wire::strictly(arguments)?), CONTACT)
                        .await?,
                )
                .await??
            }
            "ask_batch" => {
                let wire::NewBatch { decisions } = wire::strictly(arguments)?;
                let new = wire::NewBatch {
                    decisions: decisions
                        .into_iter()
                        .map(|it| self.identified(it))
                        .collect(),
                };
                let mut batch: wire::Batch =
                    patience.persist(|| client.post(&["batches"], &new)).await?;
                for member in &mut batch.decisions {
                    *member = wait(member.clone()).await??;
                    if member.question_back().is_some() {
                        break;
                    }
                }
                // An early answer may have been overruled while the later ones were awaited.
                for member in &mut batch.decisions {
                    *member = client.read(member.id, wire::ReadQuery::default()).await?;
                }
                self.forget_if_settled(&batch.decisions);
                return Ok(result(
                    batch
                        .decisions
                        .iter()
                        .map(standing)
                        .collect::<Vec<_>>()
                        .join("\n"),
                    json!(batch),
                ));
            }
            "wait" => {
                let WaitArgs { id } = wire::strictly(arguments)?;
                wait(
                    patience
                        .persist(|| client.read(id, wire::ReadQuery::default()))
                        .await?,
                )
                .await??
            }
            "reply" => {
                let ReplyArgs { id, text } = wire::strictly(arguments)?;
                client.act(id, "reply", &wire::Text { text }).await?
            }
            "report_outcome" => {
                let OutcomeArgs {
                    id,
                    result,
                    round,
                    detail,
                } = wire::strictly(arguments)?;
                let outcome = Outcome {
                    round: client.round_tried(id, round).await??,
                    result,
                    detail,
                };
                patience
                    .persist(|| client.act(id, "outcome", &outcome))
                    .await?
            }
            "recall" => return self.recall(wire::strictly(arguments)?).await,
            _ => {
                let verdict = match Call::read(&arguments, &self.session) {
                    Ok(call) => {
                        call.relay(
                            &self.agent,
                            Instant::now() + PERMISSION_WAIT,
                            dropped.cancelled(),
                        )
                        .await
                    }
                    Err(error) => Permission::failed(&error),
                };
                // Claude Code takes exactly one block of text.
                return Ok(CallToolResult::success(vec![ContentBlock::text(
                    verdict.behavior().to_string(),
                )]));
            }
        };
        self.forget_if_settled(std::slice::from_ref(&decision));
        Ok(result(standing(&decision), json!(decision)))
    }

    fn forget_if_settled(&self, decisions: &[Decision]) {
        if decisions.iter().all(|it| it.state != State::Open) {
            let mut unsettled = self.unsettled.lock().expect("not poisoned");
            unsettled.retain(|_, id| {
                decisions
                    .iter()
                    .all(|it| it.request.request_id.as_ref() != Some(id))
            });
        }
    }

    fn identified(&self, request: Request) -> Request {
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

    async fn recall(
        &self,
        RecallArgs {
            key,
            project,
            run,
            agent,
            phase,
        }: RecallArgs,
    ) -> anyhow::Result<CallToolResult> {
        let (client, project) = (&self.agent.client, project.or(self.agent.project.clone()));
        let places = [
            (Scope::Run, run.or(self.agent.run.clone())),
            (Scope::Project, project.clone()),
            (Scope::Team, None),
        ];
        let mut memories: Vec<Memory> = Vec::new();
        for (scope, within) in places
            .into_iter()
            .filter(|(scope, within)| *scope == Scope::Team || within.is_some())
        {
            let found = client
                .memories(
                    &wire::MemoryFilter {
                        key: key.clone(),
                        scope: Some(scope),
                        within,
                    },
                    false,
                )
                .await?;
            // The narrowest answer under a key is the one that holds.
            let wider: Vec<Memory> = found
                .memories
                .into_iter()
                .filter(|it| memories.iter().all(|held| held.slot.key != it.slot.key))
                .collect();
            memories.extend(wider);
        }
        let wire::Learnings { learnings } = client
            .query(
                &["learnings"],
                &wire::LearningQuery {
                    project,
                    agent,
                    phase,
                    all: false,
                },
            )
            .await?;
        let remembered = memories.iter().map(
            |Memory {
                 slot,
                 decision,
                 question,
                 resolution,
                 ..
             }| {
                let how = if resolution.source == Source::Person {
                    ""
                } else {
                    ", automatic"
                };
                format!(
                    "Decided ({decision}, key {}{how}): {question} → {}",
                    slot.key,
                    resolution.text()
                )
            },
        );
        let tendencies = learnings.iter().map(|it| {
            format!(
                "A tendency, not an answer ({}, confidence {:.2}): {}",
                it.id, it.confidence, it.sentence
            )
        });
        let lines: Vec<String> = remembered.chain(tendencies).collect();
        let said = if lines.is_empty() {
            "Nothing is remembered or learned here.".to_owned()
        } else {
            lines.join("\n")
        };
        Ok(result(
            said,
            json!({"memories": memories, "learnings": learnings}),
        ))
    }
}

fn listed() -> Vec<rmcp::model::Tool> {
    serde_json::from_str(include_str!("tools.json")).expect("the file is constant")
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("yourcall", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(listed()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if listed().iter().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`", request.name),
                None,
            ));
        }
        let progress = async {
            let began = Instant::now();
            while let Some(token) = context.meta.get_progress_token() {
                tokio::time::sleep(if began.elapsed().as_secs() == 0 {
                    Duration::from_secs(1)
                } else {
                    PROGRESS_EVERY
                })
                .await;
                let note = ProgressNotificationParam::new(token, began.elapsed().as_secs() as f64)
                    .with_message("Waiting for a person");
                context.peer.notify_progress(note).await.ok();
            }
            std::future::pending().await
        };
        let called = tokio::select! {
            called = self.call(&request.name, request.arguments.unwrap_or_default(), &context.ct) => called,
            never = progress => never,
        };
        let failed = |error: anyhow::Error| {
            CallToolResult::error(vec![ContentBlock::text(format!(
                "FAILED, which is no answer: {}",
                text::mask(&format!("{error:#}"))
            ))])
        };
        Ok(called.unwrap_or_else(failed).into())
    }
}
