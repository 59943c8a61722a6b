//! Asking so that a repeated call finds its card: after a time-out, a crash or a restart.

use std::time::Duration;

use super::caller::Caller;
use crate::{
    agents::asking::{fit, is_repeat},
    client::{self, RetryPolicy},
    domain::Request,
    wire::{Batch, Decision, NewBatch},
};

/// How long a server that is restarting is given to take a request.
const RESTART_TIMEOUT: Duration = Duration::from_secs(10);

pub fn retries() -> RetryPolicy {
    RetryPolicy::new(Some(RESTART_TIMEOUT))
}

pub enum Asked {
    Decision(Box<Decision>),
    /// The agent is to judge these precedents first.
    NotYet(Vec<Decision>),
}

impl Caller {
    pub async fn ask(&self, given: Request, offers_precedents: bool) -> anyhow::Result<Asked> {
        let has_own_id = given.request_id.is_some();
        let request = self.as_first_asked(given).await?;
        let agent = self.agent.in_run(request.run.clone());
        if !has_own_id {
            let checked = request
                .clone()
                .checked()?
                .sealed_with(&agent.client.seal_key());
            for earlier in agent.awaited(RESTART_TIMEOUT).await? {
                if earlier.history.batch.is_none() && is_repeat(&checked, &earlier) {
                    let decision = retries()
                        .persist(|| agent.client.pick_up(earlier.id))
                        .await?;
                    return Ok(Asked::Decision(Box::new(decision)));
                }
            }
        }
        if offers_precedents && !(has_own_id && self.was_asked(&request).await?) {
            // The model may repeat an id of its own, and must not get the same offer for it again.
            let this_call = self.complete(Request {
                request_id: None,
                ..request.clone()
            });
            let precedents = agent
                .offered_precedents(&this_call, RESTART_TIMEOUT)
                .await?;
            if !precedents.is_empty() {
                return Ok(Asked::NotYet(precedents));
            }
        }
        let decision = agent.ask(&request, RESTART_TIMEOUT).await?;
        Ok(Asked::Decision(Box::new(decision)))
    }

    async fn was_asked(&self, request: &Request) -> client::Result<bool> {
        let id = request.request_id.as_deref().unwrap_or_default();
        let found = retries()
            .persist(|| self.agent.client.by_request_id(id))
            .await?;
        Ok(found.is_some())
    }

    pub async fn ask_batch(&self, given: NewBatch) -> anyhow::Result<Batch> {
        let client = &self.agent.client;
        let has_own_ids = given
            .decisions
            .iter()
            .any(|request| request.request_id.is_some());
        let mut decisions = Vec::new();
        for request in given.decisions {
            decisions.push(self.as_first_asked(request).await?);
        }
        if !has_own_ids && let Some(batch) = self.earlier_batch(&decisions).await? {
            return Ok(batch);
        }
        let new = NewBatch { decisions };
        Ok(retries().persist(|| client.ask_batch(&new)).await?)
    }

    async fn earlier_batch(&self, requests: &[Request]) -> client::Result<Option<Batch>> {
        let awaited = self.agent.awaited(RESTART_TIMEOUT).await?;
        let mut ids: Vec<_> = awaited
            .iter()
            .filter_map(|decision| decision.history.batch)
            .collect();
        ids.dedup();
        for id in ids {
            let batch = self.agent.client.batch(id).await?;
            let repeats = |(request, earlier): (&Request, &Decision)| {
                request
                    .clone()
                    .checked()
                    .is_ok_and(|checked| is_repeat(&checked, earlier))
            };
            if requests.len() == batch.decisions.len()
                && requests.iter().zip(&batch.decisions).all(repeats)
            {
                return Ok(Some(batch));
            }
        }
        Ok(None)
    }

    /// The completed request. One that has been asked under its id is completed as it was then,
    /// since the server refuses an id whose request has changed.
    async fn as_first_asked(&self, given: Request) -> client::Result<Request> {
        let Some(id) = &given.request_id else {
            return Ok(self.complete(given));
        };
        let found = retries()
            .persist(|| self.agent.client.by_request_id(id))
            .await?;
        let Some(Decision { request: first, .. }) = found else {
            return Ok(self.complete(given));
        };
        // Two projects may choose the same id for different questions.
        let project = given
            .project
            .as_ref()
            .or(self.agent.identity.project.as_ref());
        if first.project.is_some() && first.project.as_ref() != project {
            return Ok(self.complete(given));
        }
        Ok(fit(Request {
            session: first.session,
            project: given.project.or(first.project),
            run: given.run.or(self.agent.identity.run.clone()),
            agent: given.agent.or(first.agent),
            scope: given.scope.or(first.scope),
            branch: given.branch.or(first.branch),
            task: given.task.or(first.task),
            lead_in: given.lead_in.or(first.lead_in),
            ..given
        }))
    }
}
