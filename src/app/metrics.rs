//! What `/metrics` reports. It needs no token, so nothing in it names a team.

use std::time::Duration;

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

use super::App;
use crate::domain::Platform;

/// Each bucket of a histogram is this many times as wide as the one before.
const BUCKET_GROWTH: f64 = 4.0;
const BUCKETS: u16 = 9;
const FIRST_ANSWER_BUCKET: Duration = Duration::from_secs(15);
const FIRST_DELIVERY_BUCKET: Duration = Duration::from_millis(250);
/// A database that hangs must not take the other metrics with it.
const COUNT_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Metrics {
    registry: Registry,
    pub unreadable_payloads: Counter,
    pub throttled_calls: Counter,
    pub failed_calls: Counter,
    pub failed_webhooks: Counter,
    pub(super) limited_requests: Counter,
    pub(super) answer_seconds: Histogram,
    pub(super) delivery_seconds: Histogram,
    open_decisions: Gauge,
    connected: Family<[(&'static str, String); 1], Gauge>,
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

fn histogram(first_bucket: Duration) -> Histogram {
    Histogram::new(exponential_buckets(
        first_bucket.as_secs_f64(),
        BUCKET_GROWTH,
        BUCKETS,
    ))
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("yourcall");
        let mut counter =
            |name: &str, help: &str| add(&mut registry, name, help, Counter::default());
        Self {
            unreadable_payloads: counter(
                "chat_unreadable_payloads",
                "Payloads from chat that could not be read",
            ),
            throttled_calls: counter(
                "chat_throttled_calls",
                "Posts and edits that chat asked to slow down",
            ),
            failed_calls: counter(
                "chat_failed_calls",
                "Posts and edits that were refused or got no reply",
            ),
            failed_webhooks: counter(
                "webhook_failed_attempts",
                "Webhook attempts that got no 2xx",
            ),
            limited_requests: counter(
                "rate_limited_requests",
                "Requests refused for a team's rate",
            ),
            answer_seconds: add(
                &mut registry,
                "answer_seconds",
                "From asking to a person's answer",
                histogram(FIRST_ANSWER_BUCKET),
            ),
            delivery_seconds: add(
                &mut registry,
                "card_delivery_seconds",
                "From asking to the card's first post",
                histogram(FIRST_DELIVERY_BUCKET),
            ),
            open_decisions: add(
                &mut registry,
                "open_decisions",
                "Open decisions, of all teams",
                Gauge::default(),
            ),
            connected: add(
                &mut registry,
                "chat_connected",
                "1 while the platform is signed in and connected",
                Family::default(),
            ),
            registry,
        }
    }
}

impl App {
    /// While the database fails, the count of open decisions stays as it last was.
    pub async fn render_metrics(&self, connected: Vec<(Platform, bool)>) -> String {
        let metrics = &self.metrics;
        if let Ok(Ok(open)) = tokio::time::timeout(COUNT_TIMEOUT, self.store.count_open()).await {
            metrics.open_decisions.set(open);
        }
        for (platform, is_up) in connected {
            metrics
                .connected
                .get_or_create(&[("platform", platform.to_string())])
                .set(is_up.into());
        }
        let mut text = String::new();
        encode(&mut text, &metrics.registry).expect("writing to a string cannot fail");
        text
    }
}
