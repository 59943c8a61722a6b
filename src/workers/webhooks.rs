//! Sends events to webhook endpoints, signed as the Standard Webhooks specification says.

use std::{error::Error, net::SocketAddr, time::Duration};

use reqwest::{
    Client,
    dns::{Addrs, Name, Resolve, Resolving},
    header::{CONTENT_TYPE, RETRY_AFTER},
    redirect::Policy,
};
use standardwebhooks::{
    HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook,
};
use tokio::sync::OnceCell;

use crate::{
    app::{self, AddressPolicy, App, WebhookId, WebhookJob, WebhookReply},
    lanes::{Next, Worker},
};

/// The statuses by which an endpoint says that it is overloaded.
const OVERLOADED: [u16; 3] = [429, 502, 504];
/// How long an overloaded endpoint's other events are held back, at most.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Webhooks {
    app: App,
    timeout: Duration,
    /// Built at first use, since it loads the system's certificates.
    client: OnceCell<Client>,
}

impl Worker for Webhooks {
    type Key = WebhookId;
    type State = ();

    fn name(id: &WebhookId) -> String {
        format!("webhook {}", id.0)
    }

    async fn busy(&self) -> app::Result<Vec<WebhookId>> {
        self.app.busy_webhooks().await
    }

    async fn tick(&self, id: &WebhookId, (): &mut ()) -> app::Result<Next> {
        let Some(job) = self.app.webhook_job(*id).await? else {
            return Ok(Next::Idle);
        };
        if job.due_at > self.app.clock.now() {
            return Ok(Next::At(job.due_at));
        }
        let reply = self.send(&job).await.map_err(|error| format!("{error:#}"));
        let team_id = job.endpoint.team.0;
        let decision = job.event.decision.map(tracing::field::display);
        let attempt = self.app.record_attempt(job, reply).await?;
        let Some(error) = attempt.error else {
            return Ok(Next::Again);
        };
        self.app.metrics.failed_webhooks.inc();
        tracing::warn!(
            team_id,
            decision,
            webhook = id.0,
            event = attempt.seq,
            "a webhook failed: {error}"
        );
        Ok(match (attempt.status, attempt.retry_at) {
            (Some(status), Some(retry_at)) if OVERLOADED.contains(&status) => {
                Next::pause_until(retry_at.min(attempt.at + LONGEST_PAUSE))
            }
            _ => Next::Again,
        })
    }
}

impl Webhooks {
    pub fn new(app: App, timeout: Duration) -> Self {
        Self {
            app,
            timeout,
            client: OnceCell::new(),
        }
    }

    fn build_client(&self) -> reqwest::Result<Client> {
        Client::builder()
            .user_agent(concat!("yourcall/", env!("CARGO_PKG_VERSION")))
            .timeout(self.timeout)
            // A proxy would resolve the name itself, out of the policy's sight.
            .no_proxy()
            .redirect(Policy::none())
            .dns_resolver(Resolver(self.app.addresses.clone()))
            .build()
    }

    async fn send(&self, job: &WebhookJob) -> anyhow::Result<WebhookReply> {
        let WebhookJob {
            endpoint, event, ..
        } = job;
        let url = endpoint.url.parse()?;
        // The operator may have narrowed the policy since the endpoint was added.
        self.app
            .addresses
            .check_url(&url)
            .map_err(anyhow::Error::msg)?;
        let client = self
            .client
            .get_or_try_init(async || self.build_client())
            .await?;
        let timestamp = self.app.clock.now().timestamp();
        let signature =
            Webhook::new(&endpoint.secret)?.sign(&event.id, timestamp, event.body.as_bytes())?;
        let request = client
            .post(url)
            .header(CONTENT_TYPE, "application/json")
            .header(HEADER_WEBHOOK_ID, &event.id)
            .header(HEADER_WEBHOOK_TIMESTAMP, timestamp)
            .header(HEADER_WEBHOOK_SIGNATURE, signature)
            .body(event.body.clone());
        // An address may hold a secret of its own.
        let reply = request.send().await.map_err(reqwest::Error::without_url)?;
        let seconds = reply
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.trim().parse().ok());
        Ok(WebhookReply {
            status: reply.status().as_u16(),
            retry_after: seconds.map(Duration::from_secs),
        })
    }
}

/// Checks the very addresses that will be dialled, so a name cannot change its answer after the check.
struct Resolver(AddressPolicy);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let policy = self.0.clone();
        Box::pin(async move {
            let found: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            let allowed: Vec<SocketAddr> = found
                .iter()
                .copied()
                .filter(|address| policy.check(address.ip()).is_ok())
                .collect();
            // With no address left, the error says why the first one was refused.
            if allowed.is_empty()
                && let Some(refused) = found.first()
            {
                policy
                    .check(refused.ip())
                    .map_err(Box::<dyn Error + Send + Sync>::from)?;
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}
