//! A pipeline's webhook endpoint.

use std::{
    collections::{HashSet, VecDeque},
    sync::{Arc, Mutex},
};

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::{eventually, serve};

/// A status that stands for never replying.
pub const HANG: u16 = 0;

#[derive(Clone, Debug)]
pub struct Hook {
    pub headers: HeaderMap,
    pub body: String,
}

impl Hook {
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct Receiver {
    pub url: String,
    hooks: Arc<Mutex<Vec<Hook>>>,
}

impl Receiver {
    /// Answers with these statuses in turn, and then with 200.
    pub async fn start(statuses: &[u16]) -> Self {
        let hooks = Arc::new(Mutex::new(Vec::new()));
        let (seen, statuses) = (
            hooks.clone(),
            Arc::new(Mutex::new(VecDeque::from(statuses.to_vec()))),
        );
        let router = axum::Router::new().fallback(async move |headers: HeaderMap, body: String| {
            seen.lock().unwrap().push(Hook { headers, body });
            let status = statuses.lock().unwrap().pop_front().unwrap_or(200);
            if status == HANG {
                std::future::pending::<()>().await;
            }
            let wait = if status == 429 { "90" } else { "0" };
            (
                StatusCode::from_u16(status).unwrap(),
                [("location", "/elsewhere"), ("retry-after", wait)],
            )
        });
        Self {
            url: serve(router).await + "/hook",
            hooks,
        }
    }

    pub fn count(&self) -> usize {
        self.hooks.lock().unwrap().len()
    }

    pub fn bodies(&self) -> HashSet<String> {
        self.hooks
            .lock()
            .unwrap()
            .iter()
            .map(|hook| hook.body.clone())
            .collect()
    }

    /// Waits for the request with this number, counted from 1.
    pub async fn hook(&self, number: usize) -> Hook {
        eventually("a webhook", async || {
            self.hooks.lock().unwrap().get(number - 1).cloned()
        })
        .await
    }
}
