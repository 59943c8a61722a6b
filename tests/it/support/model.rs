//! A scripted model behind Anthropic's and OpenAI's wire formats. A call waits until the test gives it its reply.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    routing::{get, post},
};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{Setup, World, eventually, json::items, serve};

pub const KEY: &str = "model-key-of-the-test";

type Answer = (StatusCode, Json<Value>);

pub struct ModelCall {
    pub path: String,
    pub body: Value,
    reply: oneshot::Sender<Answer>,
}

#[derive(Clone, Default)]
pub struct FakeModel(Arc<Mutex<VecDeque<ModelCall>>>);

fn is_authorised(headers: &HeaderMap) -> bool {
    let has = |name: &str, value: &str| headers.get(name).is_some_and(|it| it == value);
    has("x-api-key", KEY) && has("anthropic-version", "2023-06-01")
        || has("authorization", &format!("Bearer {KEY}"))
}

async fn catalogue(headers: HeaderMap) -> Answer {
    let large = json!({"id": "large", "capabilities": {"effort": {"high": {"supported": true}, "max": {"supported": false}}}});
    let models = if headers.contains_key("x-api-key") {
        let old = json!({"id": "claude-haiku-4-5", "capabilities": {"structured_outputs": {"supported": false}}});
        json!([large, old])
    } else {
        json!([{"id": "small", "object": "model"}, {"id": "qwen3-max", "object": "model"}])
    };
    (
        if is_authorised(&headers) {
            StatusCode::OK
        } else {
            StatusCode::UNAUTHORIZED
        },
        Json(json!({"data": models})),
    )
}

async fn complete(
    State(model): State<FakeModel>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Answer {
    assert!(is_authorised(&headers));
    let (reply, replied) = oneshot::channel();
    model.0.lock().unwrap().push_back(ModelCall {
        path: uri.path().to_owned(),
        body,
        reply,
    });
    replied
        .await
        .unwrap_or((StatusCode::GONE, Json(Value::Null)))
}

impl FakeModel {
    /// Restarts the server with two accounts: `main`, with Anthropic and the default, and `spare`, with OpenAI.
    pub async fn join(w: &mut World) -> Self {
        let model = Self::default();
        let routes = Router::new()
            .route("/v1/models", get(catalogue))
            .route("/v1/messages", post(complete))
            .route("/v1/chat/completions", post(complete));
        let url = serve(routes.with_state(model.clone())).await + "/v1";
        for (account, provider) in [("MAIN", "anthropic"), ("SPARE", "openai")] {
            for (name, value) in [
                ("PROVIDER", provider),
                ("URL", &url),
                ("KEY_ENV", "MODEL_KEY"),
                ("EFFORTS", "low"),
            ] {
                w.env.insert(
                    format!("YOURCALL_PLANNER__ACCOUNTS__{account}__{name}"),
                    value.to_owned(),
                );
            }
        }
        for (name, value) in [
            ("PROVIDER", "anthropic"),
            ("ACCOUNT", "main"),
            ("MODEL", "large"),
            ("EFFORT", "default"),
        ] {
            w.env.insert(
                format!("YOURCALL_PLANNER__DEFAULT__{name}"),
                value.to_owned(),
            );
        }
        w.env.insert("MODEL_KEY".to_owned(), KEY.to_owned());
        w.restart().await;
        model
    }

    pub async fn in_world(setup: Setup) -> (World, Self) {
        let mut w = World::start(setup).await;
        let model = Self::join(&mut w).await;
        (w, model)
    }

    pub async fn call(&self) -> ModelCall {
        eventually("a model call", async || self.0.lock().unwrap().pop_front()).await
    }

    /// Answers the next call, and returns the state that it held.
    pub async fn turn(&self, reply: &str, effects: Value) -> Value {
        self.call().await.proposes(reply, effects)
    }

    /// The body of the call that waits, if one does.
    pub fn waiting(&self) -> Option<Value> {
        self.0.lock().unwrap().front().map(|call| call.body.clone())
    }

    pub fn is_idle(&self) -> bool {
        self.waiting().is_none()
    }
}

impl ModelCall {
    /// The user's messages.
    pub fn said(&self) -> Vec<&str> {
        let of_user = items(&self.body["messages"]).filter(|it| it["role"] == "user");
        of_user
            .map(|it| {
                it["content"]
                    .as_str()
                    .or(it["content"][0]["text"].as_str())
                    .unwrap()
            })
            .collect()
    }

    pub fn state(&self) -> Value {
        serde_json::from_str(self.said()[0]).unwrap()
    }

    pub fn proposes(self, reply: &str, effects: Value) -> Value {
        let state = self.state();
        self.writes(
            &json!({"revision": state["revision"], "reply": reply, "effects": effects}).to_string(),
        );
        state
    }

    pub fn writes(self, text: &str) {
        let reason = if self.path == "/v1/messages" {
            "end_turn"
        } else {
            "stop"
        };
        self.stops(text, reason);
    }

    /// `reason` is the vendor's own word for why the model stopped.
    pub fn stops(self, text: &str, reason: &str) {
        let model = &self.body["model"];
        let body = match self.path.as_str() {
            "/v1/messages" => json!({
                "id": "msg_1", "type": "message", "role": "assistant", "model": model, "stop_reason": reason,
                "content": [{"type": "text", "text": text}], "usage": {"input_tokens": 100, "output_tokens": 20},
            }),
            _ => json!({
                "id": "chatcmpl-1", "object": "chat.completion", "model": model,
                "choices": [{"index": 0, "finish_reason": reason, "message": {"role": "assistant", "content": text}}],
                "usage": {"prompt_tokens": 70, "completion_tokens": 7, "total_tokens": 77},
            }),
        };
        self.reply.send((StatusCode::OK, Json(body))).unwrap();
    }

    /// As OpenAI declines under a schema.
    pub fn refuses(self, words: &str) {
        let message = json!({"role": "assistant", "content": null, "refusal": words});
        let body = json!({
            "id": "chatcmpl-1", "object": "chat.completion", "model": self.body["model"],
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
            "usage": {"prompt_tokens": 70, "completion_tokens": 7, "total_tokens": 77},
        });
        self.reply.send((StatusCode::OK, Json(body))).unwrap();
    }

    pub fn fails(self, status: u16, message: &str) {
        self.fails_with(status, json!({"error": {"message": message}}));
    }

    pub fn fails_with(self, status: u16, body: Value) {
        let status = StatusCode::from_u16(status).unwrap();
        self.reply.send((status, Json(body))).unwrap();
    }
}
