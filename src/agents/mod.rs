//! What AI agents ask through. Like the commands, these are ordinary clients of the API.

pub mod claude;
pub mod mcp;

use std::time::Duration;

use tokio::time::Instant;

use crate::{
    client::{self, Client, LONG_POLL, RetryPolicy},
    domain::{Request, State},
    wire::{self, Decision},
};

/// An agent's connection, and what its requests say of where they come from.
#[derive(Clone)]
pub struct Agent {
    pub client: Client,
    pub run: Option<String>,
    pub project: Option<String>,
}

impl Agent {
    /// The same agent, asking and waiting in this run.
    fn in_run(&self, run: Option<String>) -> Self {
        Self {
            client: self.client.clone().in_run(run.clone()),
            run,
            project: self.project.clone(),
        }
    }

    /// The request needs an id, since it is sent again if its reply is lost.
    async fn ask(&self, request: &Request, timeout: Duration) -> client::Result<Decision> {
        RetryPolicy::new(Some(timeout))
            .persist(|| self.client.ask(request))
            .await
    }

    /// Returns once the decision is settled, a person asks something back, or time is up. It rides
    /// out restarts.
    async fn wait(&self, mut decision: Decision, until: Instant) -> client::Result<Decision> {
        let id = decision.id;
        let asked_at = decision.created_at;
        let mut retries = RetryPolicy::new(None).in_contact();
        while decision.state == State::Open && decision.question_back().is_none() {
            let query = wire::ReadQuery {
                wait: LONG_POLL.as_secs(),
                remarks: Some(decision.history.discussion.len()),
                ..wire::ReadQuery::default()
            };
            let read = retries.persist(|| self.client.decision(id, &query));
            let Ok(current) = tokio::time::timeout_at(until, read).await else {
                break;
            };
            decision = current?;
            if decision.created_at != asked_at {
                return Err(client::Error::Replaced(id));
            }
        }
        Ok(decision)
    }
}
