//! The tasks extension: in place of waiting, a client gets a task, which it polls until there is news.
//!
//! A task is stored nowhere. Its id says which decisions it waits for, and how they stood when it
//! began, so it outlives any restart.

use rmcp::{
    ErrorData,
    model::{DetailedTask, Task, TaskPayload, TaskStatus},
};
use serde_json::json;

use super::results::{self, Found};
use crate::{
    agents::Program,
    client::{self, Client},
    domain::{DecisionId, State, limits},
    wire::Decision,
};

const POLL_EVERY_MS: u64 = 2_000;
const WAITING: &str = "Waiting for a person. This is not consent.";

/// A task for these decisions, if they have nothing to tell yet.
pub fn begin(decisions: &[Decision]) -> Option<Task> {
    let marks: Vec<String> = decisions.iter().map(mark).collect();
    let id = marks.join("_");
    if has_news(&id, decisions) {
        return None;
    }
    Some(task(&id, TaskStatus::Working, decisions).with_status_message(WAITING))
}

pub async fn get(client: &Client, id: &str, program: Program) -> Result<DetailedTask, ErrorData> {
    let mut decisions = decisions_of(client, id).await?;
    if !has_news(id, &decisions) {
        let working = task(id, TaskStatus::Working, &decisions).with_status_message(WAITING);
        return Ok(DetailedTask::new(working, TaskPayload::Working));
    }
    if decisions
        .iter()
        .all(|decision| decision.state == State::Cancelled)
    {
        return Ok(DetailedTask::new(
            task(id, TaskStatus::Cancelled, &decisions),
            TaskPayload::Cancelled,
        ));
    }
    for decision in &mut decisions {
        *decision = client.pick_up(decision.id).await.map_err(failed)?;
    }
    let completed = task(id, TaskStatus::Completed, &decisions);
    let found = match decisions[0].history.batch {
        Some(batch) if decisions.len() > 1 => {
            Found::Batch(client.batch(batch).await.map_err(failed)?)
        }
        _ => Found::Decision(Box::new(decisions.remove(0))),
    };
    let result = json!(results::success(&found, &[], program));
    let result = result.as_object().cloned().unwrap_or_default();
    Ok(DetailedTask::new(
        completed,
        TaskPayload::Completed { result },
    ))
}

/// Withdraws the task's open decisions.
pub async fn cancel(client: &Client, id: &str) -> Result<(), ErrorData> {
    for decision in decisions_of(client, id).await? {
        if decision.state == State::Open {
            client.cancel(decision.id).await.map_err(failed)?;
        }
    }
    Ok(())
}

/// Names the decision, in such a way that one of another database cannot pass for it.
fn name(decision: &Decision) -> String {
    format!(
        "{}.{}.",
        decision.id,
        decision.created_at.timestamp_millis()
    )
}

/// Changes when the decision is reopened or discussed.
fn mark(decision: &Decision) -> String {
    format!(
        "{}{}.{}",
        name(decision),
        decision.round,
        decision.history.discussion.len()
    )
}

fn has_news(id: &str, decisions: &[Decision]) -> bool {
    let has_changed = |(then, decision): (&str, &Decision)| {
        then != mark(decision) || decision.question_back().is_some()
    };
    id.split('_').zip(decisions).any(has_changed)
        || decisions
            .iter()
            .all(|decision| decision.state != State::Open)
}

async fn decisions_of(client: &Client, id: &str) -> Result<Vec<Decision>, ErrorData> {
    let unknown = || ErrorData::invalid_params("there is no such task", None);
    let marks: Vec<&str> = id.split('_').collect();
    if marks.len() > limits::BATCH {
        return Err(unknown());
    }
    let mut decisions = Vec::new();
    for mark in marks {
        let (decision_id, _) = mark.split_once('.').ok_or_else(unknown)?;
        let decision_id: DecisionId = decision_id.parse().map_err(|_| unknown())?;
        let decision = match client.peek(decision_id).await {
            Ok(decision) if mark.starts_with(&name(&decision)) => decision,
            Err(error) if error.is_transient() => return Err(failed(error)),
            _ => return Err(unknown()),
        };
        decisions.push(decision);
    }
    Ok(decisions)
}

fn task(id: &str, status: TaskStatus, decisions: &[Decision]) -> Task {
    let created = decisions[0].created_at;
    let settled = decisions
        .iter()
        .filter_map(|decision| decision.settled_at)
        .max();
    let updated = settled.unwrap_or(created);
    Task::new(id, status, created.to_rfc3339(), updated.to_rfc3339())
        .with_poll_interval_ms(POLL_EVERY_MS)
}

fn failed(error: client::Error) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
