//! Discord's rate limits: the buckets that its headers announce, and the global limit.

use std::{
    collections::{HashMap, VecDeque},
    sync::Mutex,
    time::Duration,
};

use reqwest::{Method, StatusCode, header::HeaderMap};
use serde_json::Value;

use crate::domain::Timestamp;

const GLOBAL_PER_SECOND: usize = 50;
const SECOND: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(86_400);

/// A kind of call, and the channel or guild that it is counted for.
pub struct Route {
    /// The path with `*` for each id, and the method.
    shape: String,
    /// The first id in the path, which Discord calls the major parameter.
    major: String,
}

impl Route {
    pub fn new(method: &Method, path: &str) -> Self {
        let segments: Vec<&str> = path
            .split('?')
            .next()
            .unwrap_or_default()
            .split('/')
            .collect();
        let is_id = |segment: &str| segment.starts_with(|c: char| c.is_ascii_digit());
        let shape: Vec<&str> = segments
            .iter()
            .map(|&segment| if is_id(segment) { "*" } else { segment })
            .collect();
        let major = segments
            .iter()
            .find(|segment| is_id(segment))
            .unwrap_or(&"");
        Self {
            shape: format!("{}{method}", shape.join("/")),
            major: (*major).to_owned(),
        }
    }

    /// Replies to an interaction carry their own token, and are outside the bot's limits.
    pub fn is_interaction(&self) -> bool {
        self.shape.starts_with("/interactions/") || self.shape.starts_with("/webhooks/")
    }
}

#[derive(Default)]
pub struct Pacer(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// Discord's name for each shape's bucket. Several shapes may share one.
    buckets: HashMap<String, String>,
    /// When each exhausted bucket fills again.
    empty_until: HashMap<(String, String), Timestamp>,
    /// When a throttle on all calls ends.
    all_until: Option<Timestamp>,
    /// The calls of the last second.
    recent: VecDeque<Timestamp>,
}

impl Known {
    fn key(&self, route: &Route) -> (String, String) {
        (
            self.buckets
                .get(&route.shape)
                .unwrap_or(&route.shape)
                .clone(),
            route.major.clone(),
        )
    }
}

impl Pacer {
    /// Counts the call, or says how long it must wait.
    pub fn admit(&self, route: &Route, now: Timestamp) -> Result<(), Duration> {
        let mut known = self.0.lock().expect("not poisoned");
        known.recent.retain(|&at| at + SECOND > now);
        let mut full_until = None;
        if known.recent.len() >= GLOBAL_PER_SECOND {
            full_until = known.recent.front().map(|&oldest| oldest + SECOND);
        }
        let until = [
            known.empty_until.get(&known.key(route)).copied(),
            known.all_until,
            full_until,
        ]
        .into_iter()
        .flatten()
        .max();
        if let Some(until) = until
            && until > now
        {
            return Err((until - now).to_std().unwrap_or_default());
        }
        known.recent.push_back(now);
        Ok(())
    }

    /// Takes in what a reply says. Returns the wait if the call was throttled.
    pub fn learn(
        &self,
        route: &Route,
        status: StatusCode,
        headers: &HeaderMap,
        error: &Value,
        now: Timestamp,
    ) -> Option<Duration> {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let length = |seconds: f64| {
            Duration::try_from_secs_f64(seconds)
                .ok()
                .map(|wait| wait.min(LONGEST_WAIT))
        };
        let seconds = |name: &str| length(header(name)?.parse().ok()?);
        let throttle = (status == StatusCode::TOO_MANY_REQUESTS).then(|| {
            error["retry_after"]
                .as_f64()
                .and_then(length)
                .or(seconds("retry-after"))
                .unwrap_or(SECOND)
        });
        if route.is_interaction() {
            return throttle;
        }

        let mut known = self.0.lock().expect("not poisoned");
        if let Some(bucket) = header("x-ratelimit-bucket") {
            known.buckets.insert(route.shape.clone(), bucket.to_owned());
        }
        let exhausted = match header("x-ratelimit-remaining") {
            Some("0") => seconds("x-ratelimit-reset-after"),
            _ => None,
        };
        let is_global = error["global"] == true || header("x-ratelimit-global").is_some();
        if is_global && let Some(wait) = throttle {
            known.all_until = Some(now + wait);
        } else if let Some(wait) = throttle.max(exhausted) {
            let key = known.key(route);
            known.empty_until.retain(|_, until| *until > now);
            known.empty_until.insert(key, now + wait);
        }
        throttle
    }
}
