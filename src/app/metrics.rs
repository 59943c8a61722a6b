//! What `/metrics` reports.

use prometheus_client::{encoding::text::encode, metrics::counter::Counter, registry::Registry};

pub struct Metrics {
    registry: Registry,
    pub unreadable_payloads: Counter,
    pub throttled_calls: Counter,
    pub failed_calls: Counter,
    pub failed_webhooks: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("yourcall");
        let mut counter = |name: &str, help: &str| {
            let counter = Counter::default();
            registry.register(name, help, counter.clone());
            counter
        };
        Self {
            unreadable_payloads: counter("chat_unreadable_payloads", "Payloads from chat that could not be read"),
            throttled_calls: counter("chat_throttled_calls", "Posts and edits that chat asked to slow down"),
            failed_calls: counter("chat_failed_calls", "Posts and edits that were refused or got no reply"),
            failed_webhooks: counter("webhook_failed_attempts", "Webhook attempts that got no 2xx"),
            registry,
        }
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }
}
