//! Webhook endpoints, and what follows an attempt.

use std::{ops::RangeInclusive, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use url::Url;

use crate::app::{App, Result, WebhookId, WebhookJob};
use crate::{
    domain::{Caller, Refusal, Role, text},
    store::{Attempt, Endpoint},
    wire::{self, EventKind},
};

/// The waits between attempts: about three days in all.
const RETRY_SECONDS: [u64; 13] = [
    1, 3, 10, 30, 120, 300, 1_800, 7_200, 18_000, 36_000, 50_400, 72_000, 86_400,
];
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(86_400);
/// A retry comes up to a tenth sooner, so that deliveries which failed together spread out.
const JITTER: RangeInclusive<f64> = 0.9..=1.0;
const SECRET_BYTES: usize = 32;
const GONE: u16 = 410;
const URL_LIMIT: usize = 2_000;
const ATTEMPTS_SHOWN: u32 = 100;

/// What an endpoint answered.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub retry_after: Option<Duration>,
}

impl App {
    pub async fn add_webhook(
        &self,
        caller: &Caller,
        new: wire::NewWebhook,
    ) -> Result<wire::Webhook> {
        caller.require(Role::Admin)?;
        text::within("url", &new.url, URL_LIMIT)?;
        let url =
            Url::parse(&new.url).map_err(|error| Refusal::invalid("url", error.to_string()))?;
        self.addresses
            .check_url(&url)
            .map_err(|problem| Refusal::invalid("url", problem))?;
        let team = caller.team;
        let key: [u8; SECRET_BYTES] = rand::random();
        let secret = format!("whsec_{}", STANDARD.encode(key));
        let kinds: Vec<&str> = new.events.iter().map(|kind| kind.as_str()).collect();
        let write = self.write(team, move |_, tx, _| {
            Box::pin(async move {
                let url = url.as_str();
                Ok(tx.insert_endpoint(team, url, &secret, &kinds).await?)
            })
        });
        let endpoint = write.await?;
        Ok(wire::Webhook {
            secret: Some(endpoint.secret.clone()),
            ..view(endpoint)
        })
    }

    pub async fn list_webhooks(&self, caller: &Caller) -> Result<Vec<wire::Webhook>> {
        caller.require(Role::Admin)?;
        let endpoints = self.store.endpoints(caller.team).await?;
        Ok(endpoints.into_iter().map(view).collect())
    }

    async fn endpoint(&self, caller: &Caller, id: WebhookId) -> Result<Endpoint> {
        caller.require(Role::Admin)?;
        let endpoints = self.store.endpoints(caller.team).await?;
        match endpoints.into_iter().find(|endpoint| endpoint.id == id) {
            Some(endpoint) => Ok(endpoint),
            None => Err(Refusal::NotFound(format!("this team has no webhook {}", id.0)).into()),
        }
    }

    pub async fn remove_webhook(&self, caller: &Caller, id: WebhookId) -> Result<wire::Webhook> {
        let endpoint = self.endpoint(caller, id).await?;
        self.write(endpoint.team, move |_, tx, _| {
            Box::pin(async move {
                tx.delete_endpoint(&endpoint).await?;
                Ok(view(endpoint))
            })
        })
        .await
    }

    pub async fn webhook_attempts(
        &self,
        caller: &Caller,
        id: WebhookId,
    ) -> Result<Vec<wire::Attempt>> {
        let endpoint = self.endpoint(caller, id).await?;
        let attempts = self.store.attempts(&endpoint, ATTEMPTS_SHOWN).await?;
        Ok(attempts.into_iter().map(attempt_view).collect())
    }

    /// Also switches a disabled endpoint back on.
    pub async fn resend(
        &self,
        caller: &Caller,
        id: WebhookId,
        resend: wire::Resend,
    ) -> Result<wire::Queued> {
        let endpoint = self.endpoint(caller, id).await?;
        if let Some(seq) = resend.event {
            let before = seq.saturating_sub(1);
            let next = self.store.events(caller.team, before, 1).await?;
            if next.first().is_none_or(|event| event.seq != seq) {
                return Err(Refusal::NotFound(format!("this team has no event {seq}")).into());
            }
        }
        self.write(endpoint.team, move |_, tx, now| {
            Box::pin(async move {
                tx.set_endpoint_enabled(&endpoint, true).await?;
                let queued = match resend.event {
                    Some(seq) => tx.requeue_event(endpoint.id, seq, now).await?,
                    None => tx.requeue_undelivered(endpoint.id, now).await?,
                };
                Ok(wire::Queued { queued })
            })
        })
        .await
    }

    pub async fn busy_webhooks(&self) -> Result<Vec<WebhookId>> {
        Ok(self.store.busy_webhooks().await?)
    }

    pub async fn webhook_job(&self, id: WebhookId) -> Result<Option<WebhookJob>> {
        let Some(mut job) = self.store.webhook_job(id).await? else {
            return Ok(None);
        };
        job.event = self.whole_event(job.endpoint.team, job.event).await?;
        Ok(Some(job))
    }

    /// Logs the attempt, and schedules the next one if it failed.
    pub async fn record_attempt(
        &self,
        job: WebhookJob,
        reply: std::result::Result<Reply, String>,
    ) -> Result<Attempt> {
        let error = failure(&reply);
        let reply = reply.ok();
        let status = reply.as_ref().map(|reply| reply.status);
        let wait = if error.is_some() && status != Some(GONE) {
            wait_before_retry(job.failures, reply.and_then(|reply| reply.retry_after))
        } else {
            None
        };
        self.write(job.endpoint.team, move |app, tx, now| {
            Box::pin(async move {
                let WebhookJob {
                    endpoint, event, ..
                } = job;
                let attempt = Attempt {
                    seq: event.seq,
                    at: now,
                    status,
                    error,
                    retry_at: wait.map(|wait| now + wait),
                };
                tx.record_attempt(endpoint.id, &attempt).await?;
                if status == Some(GONE) {
                    tx.set_endpoint_enabled(&endpoint, false).await?;
                }
                // An answer that reached an endpoint counts as picked up.
                if attempt.error.is_none()
                    && event.kind == EventKind::Resolved.as_str()
                    && let Some(id) = event.decision
                {
                    app.pick_up(tx, endpoint.team, id, now).await?;
                }
                Ok(attempt)
            })
        })
        .await
    }
}

/// Why the attempt failed, if it did.
fn failure(reply: &std::result::Result<Reply, String>) -> Option<String> {
    let status = match reply {
        Ok(reply) => reply.status,
        Err(error) => return Some(text::mask(error)),
    };
    match status {
        200..=299 => None,
        300..=399 => Some(format!("HTTP {status}: redirects are not followed")),
        GONE => Some(format!(
            "HTTP {GONE}: the endpoint is disabled until the next resend"
        )),
        _ => Some(format!("HTTP {status}")),
    }
}

/// None once the retries have run out. `asked` is the endpoint's `Retry-After`.
pub(super) fn wait_before_retry(
    earlier_failures: u32,
    asked: Option<Duration>,
) -> Option<Duration> {
    let seconds = *RETRY_SECONDS.get(earlier_failures as usize)?;
    let planned = Duration::from_secs(seconds).mul_f64(rand::random_range(JITTER));
    let asked = asked.unwrap_or_default().min(LONGEST_RETRY_AFTER);
    Some(planned.max(asked))
}

/// The endpoint without its secret, which is shown only once.
fn view(endpoint: Endpoint) -> wire::Webhook {
    wire::Webhook {
        id: endpoint.id.0,
        url: text::mask(&endpoint.url),
        events: endpoint.kinds,
        enabled: endpoint.enabled,
        secret: None,
    }
}

fn attempt_view(attempt: Attempt) -> wire::Attempt {
    wire::Attempt {
        event: attempt.seq,
        at: attempt.at,
        status: attempt.status,
        error: attempt.error,
        retry_at: attempt.retry_at,
    }
}
