//! Webhook endpoints, where they may point, and what follows an attempt.

use std::{net::IpAddr, sync::Arc, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use ipnet::IpNet;
use url::{Host, Url};

use crate::app::{App, Result, WebhookId, WebhookJob, decisions::read::pick_up};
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
const GONE: u16 = 410;
const URL_LIMIT: usize = 2_000;
const ATTEMPTS_SHOWN: u32 = 100;

/// The special-purpose ranges of IPv4. IPv6 is public only within 2000::/3, less the ranges that follow.
const NOT_PUBLIC: [&str; 16] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/3",
    "::/3",
    "4000::/2",
    "8000::/1",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
];

/// Keeps webhooks off the operator's own network, except where that is allowed.
#[derive(Clone, Debug)]
pub struct AddressPolicy {
    allowed: Arc<[IpNet]>,
    private: Arc<[IpNet]>,
}

impl AddressPolicy {
    pub fn new(allowed: Vec<IpNet>) -> Self {
        Self {
            allowed: allowed.into(),
            private: NOT_PUBLIC
                .map(|net| net.parse().expect("a constant"))
                .into(),
        }
    }

    pub fn check(&self, address: IpAddr) -> std::result::Result<(), String> {
        let address = address.to_canonical();
        let within = |networks: &[IpNet]| networks.iter().any(|network| network.contains(&address));
        if within(&self.private) && !within(&self.allowed) {
            return Err(format!(
                "{address} is a private address; the operator can allow it in webhooks.allow_private"
            ));
        }
        Ok(())
    }

    /// Judges an address written in the URL. A name is judged when it is resolved, at each attempt.
    pub fn check_url(&self, url: &Url) -> std::result::Result<(), String> {
        match url
            .host()
            .filter(|_| matches!(url.scheme(), "http" | "https"))
        {
            None => Err("must start with https:// or http://".to_owned()),
            Some(Host::Ipv4(address)) => self.check(address.into()),
            Some(Host::Ipv6(address)) => self.check(address.into()),
            Some(Host::Domain("localhost")) => self.check([127, 0, 0, 1].into()),
            Some(Host::Domain(_)) => Ok(()),
        }
    }
}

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
        let (team, secret) = (
            caller.team,
            format!("whsec_{}", STANDARD.encode(rand::random::<[u8; 32]>())),
        );
        let kinds: Vec<&str> = new.events.iter().map(|kind| kind.as_str()).collect();
        let endpoint = self.write(team, move |_, tx, _| {
            Box::pin(async move {
                Ok(tx
                    .insert_endpoint(team, url.as_str(), &secret, &kinds)
                    .await?)
            })
        });
        let endpoint = endpoint.await?;
        Ok(wire::Webhook {
            secret: Some(endpoint.secret.clone()),
            ..view(endpoint)
        })
    }

    pub async fn list_webhooks(&self, caller: &Caller) -> Result<Vec<wire::Webhook>> {
        caller.require(Role::Admin)?;
        Ok(self
            .store
            .endpoints(caller.team)
            .await?
            .into_iter()
            .map(view)
            .collect())
    }

    async fn endpoint(&self, caller: &Caller, id: WebhookId) -> Result<Endpoint> {
        caller.require(Role::Admin)?;
        let endpoint = self
            .store
            .endpoints(caller.team)
            .await?
            .into_iter()
            .find(|endpoint| endpoint.id == id);
        Ok(endpoint
            .ok_or_else(|| Refusal::NotFound(format!("this team has no webhook {}", id.0)))?)
    }

    pub async fn remove_webhook(&self, caller: &Caller, id: WebhookId) -> Result<wire::Webhook> {
        let endpoint = self.endpoint(caller, id).await?;
        self.write(endpoint.team, move |_, tx, _| {
            Box::pin(async move {
                Ok(tx
                    .delete_endpoint(&endpoint)
                    .await
                    .map(|()| view(endpoint))?)
            })
        })
        .await
    }

    pub async fn webhook_attempts(
        &self,
        caller: &Caller,
        id: WebhookId,
    ) -> Result<Vec<wire::Attempt>> {
        let attempts = self
            .store
            .attempts(&self.endpoint(caller, id).await?, ATTEMPTS_SHOWN)
            .await?;
        let view = |Attempt {
                        seq,
                        at,
                        status,
                        error,
                        retry_at,
                    }| wire::Attempt {
            event: seq,
            at,
            status,
            error,
            retry_at,
        };
        Ok(attempts.into_iter().map(view).collect())
    }

    /// Also switches a disabled endpoint back on.
    pub async fn resend(
        &self,
        caller: &Caller,
        id: WebhookId,
        resend: wire::Resend,
    ) -> Result<wire::Queued> {
        let endpoint = self.endpoint(caller, id).await?;
        if let Some(seq) = resend.event
            && self
                .store
                .events(caller.team, seq.saturating_sub(1), 1)
                .await?
                .iter()
                .all(|event| event.seq != seq)
        {
            return Err(Refusal::NotFound(format!("this team has no event {seq}")).into());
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
        Ok(self.store.webhook_job(id).await?)
    }

    /// Logs the attempt, and schedules the next one if it failed.
    pub async fn record_attempt(
        &self,
        job: WebhookJob,
        reply: std::result::Result<Reply, String>,
    ) -> Result<Attempt> {
        let status = reply.as_ref().ok().map(|reply| reply.status);
        let asked_wait = reply
            .as_ref()
            .ok()
            .and_then(|reply| reply.retry_after)
            .unwrap_or_default();
        let error = match reply.map(|reply| reply.status) {
            Ok(200..=299) => None,
            Ok(status @ 300..=399) => Some(format!("HTTP {status}: redirects are not followed")),
            Ok(GONE) => Some(format!(
                "HTTP {GONE}: the endpoint is disabled until the next resend"
            )),
            Ok(status) => Some(format!("HTTP {status}")),
            Err(error) => Some(text::mask(&error)),
        };
        let wait = RETRY_SECONDS
            .get(job.failures as usize)
            .filter(|_| error.is_some() && status != Some(GONE));
        // Up to a tenth sooner, so that deliveries which failed together do not return together.
        let wait = wait
            .map(|&seconds| Duration::from_secs(seconds).mul_f64(rand::random_range(0.9..=1.0)));
        let wait = wait.map(|wait| wait.max(asked_wait.min(LONGEST_RETRY_AFTER)));
        self.write(job.endpoint.team, move |_, tx, now| {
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
                if let Some(id) = event.decision.filter(|_| {
                    attempt.error.is_none() && event.kind == EventKind::Resolved.as_str()
                }) {
                    pick_up(tx, endpoint.team, id, now).await?;
                }
                Ok(attempt)
            })
        })
        .await
    }
}

fn view(endpoint: Endpoint) -> wire::Webhook {
    let Endpoint {
        id,
        url,
        kinds,
        enabled,
        ..
    } = endpoint;
    wire::Webhook {
        id: id.0,
        url: text::mask(&url),
        events: kinds,
        enabled,
        secret: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_and_allowed_addresses_pass() {
        let policy = AddressPolicy::new(vec!["10.1.0.0/16".parse().unwrap()]);
        let passes = |host: &str| {
            policy
                .check_url(&format!("http://{host}/hook").parse().unwrap())
                .is_ok()
        };
        for host in [
            "127.0.0.1",
            "2130706433",
            "localhost",
            "10.2.0.1",
            "169.254.0.1",
            "[::1]",
            "[::ffff:10.2.0.1]",
            "[fd00::1]",
        ] {
            assert!(!passes(host), "{host}");
        }
        for host in [
            "10.1.2.3",
            "[::ffff:10.1.2.3]",
            "203.0.113.7",
            "[2600::1]",
            "example.com",
        ] {
            assert!(passes(host), "{host}");
        }
    }
}
