//! GitHub, as far as `actions/get-workflow-run` and `actions/re-run-workflow-failed-jobs` of its
//! OpenAPI description go. It has one run: number 42 of acme/shop.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{
    Json,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use chrono::{DateTime, Utc};
use serde_json::json;

use super::{Trouble, chat::troubled, serve};

pub const TOKEN: &str = "token-for-shop";
const RUN: &str = "/repos/acme/shop/actions/runs/42";

pub struct Run {
    pub attempt: u32,
    /// None while it runs.
    pub conclusion: Option<&'static str>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    pub may_write: bool,
    /// For the next calls that would re-run it.
    pub troubles: VecDeque<Trouble>,
    pub calls: usize,
}

pub struct FakeGitHub {
    pub url: String,
    run: Arc<Mutex<Run>>,
}

fn refusal(status: u16, message: &str) -> Response {
    let body = json!({"message": message, "documentation_url": "https://docs.github.com/rest", "status": status.to_string()});
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

impl Run {
    fn read(&self) -> Response {
        let status = if self.conclusion.is_some() {
            "completed"
        } else {
            "in_progress"
        };
        Json(json!({
            "id": 42, "run_number": 7, "run_attempt": self.attempt, "event": "push", "head_sha": "4f2a91c",
            "status": status, "conclusion": self.conclusion, "created_at": self.created_at, "updated_at": self.updated_at,
        }))
        .into_response()
    }

    fn rerun(&mut self) -> Response {
        if !self.may_write {
            return refusal(403, "Resource not accessible by personal access token");
        }
        if self.conclusion.take().is_none() {
            return refusal(403, "This workflow is already running");
        }
        self.attempt += 1;
        (StatusCode::CREATED, Json(json!({}))).into_response()
    }
}

impl FakeGitHub {
    pub async fn start(now: DateTime<Utc>) -> Self {
        let run = Arc::new(Mutex::new(Run {
            attempt: 1,
            conclusion: None,
            created_at: now,
            updated_at: now,
            may_write: true,
            troubles: VecDeque::new(),
            calls: 0,
        }));
        let shared = run.clone();
        let handle = async move |method: Method, uri: Uri, headers: HeaderMap| {
            shared.lock().unwrap().calls += 1;
            if !headers.contains_key("user-agent") {
                return refusal(403, "Request forbidden by administrative rules");
            }
            if headers["authorization"] != format!("Bearer {TOKEN}").as_str() {
                return refusal(401, "Bad credentials");
            }
            match (method.as_str(), uri.path().strip_prefix(RUN)) {
                ("GET", Some("")) => shared.lock().unwrap().read(),
                ("POST", Some("/rerun-failed-jobs")) => {
                    let trouble = shared.lock().unwrap().troubles.pop_front();
                    troubled(trouble, || shared.lock().unwrap().rerun()).await
                }
                _ => refusal(404, "Not Found"),
            }
        };
        Self {
            url: serve(axum::Router::new().fallback(handle)).await,
            run,
        }
    }

    pub fn run(&self) -> MutexGuard<'_, Run> {
        self.run.lock().unwrap()
    }
}
