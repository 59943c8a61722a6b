//! A model that says what the test tells it to, in the streaming format of each vendor's API.

use std::sync::atomic::{AtomicU32, Ordering};

use axum::{Router, body::Bytes, extract::DefaultBodyLimit, http::Uri};
use tokio::sync::{Mutex, mpsc, oneshot};

use super::SLOW;
use crate::support::{json::items, *};

pub struct Script {
    pub url: String,
    turns: Mutex<mpsc::UnboundedReceiver<Turn>>,
}

/// One request to the model.
pub struct Turn {
    body: Value,
    reply: oneshot::Sender<Reply>,
}

struct Reply {
    said: String,
    tool: Option<(String, Value)>,
}

impl Script {
    pub async fn start() -> Self {
        let (sender, turns) = mpsc::unbounded_channel();
        let handle = async move |uri: Uri, body: Bytes| {
            let body: Value = serde_json::from_slice(&body).unwrap_or_default();
            let path = uri.path();
            let streams = body["stream"] == true || path.ends_with(":streamGenerateContent");
            if !streams {
                return ([("content-type", "application/json")], side_reply(path));
            }
            let mut reply = Reply {
                said: "Fine.".to_owned(),
                tool: None,
            };
            // A request with no tools is for a title or the like.
            if items(&body["tools"]).count() > 0 {
                let (replier, replied) = oneshot::channel();
                sender
                    .send(Turn {
                        body,
                        reply: replier,
                    })
                    .ok();
                reply = replied.await.unwrap_or(reply);
            }
            ([("content-type", "text/event-stream")], reply.stream(path))
        };
        let router = Router::new()
            .fallback(handle)
            .layer(DefaultBodyLimit::disable());
        Self {
            url: serve(router).await,
            turns: Mutex::new(turns),
        }
    }

    pub async fn next(&self) -> Option<Turn> {
        let mut turns = self.turns.lock().await;
        tokio::time::timeout(SLOW, turns.recv())
            .await
            .ok()
            .flatten()
    }
}

impl Turn {
    /// All that the model has been told since it last spoke.
    pub fn news(&self) -> String {
        let history = ["messages", "input", "contents"].map(|name| &self.body[name]);
        let history: Vec<&Value> = history.into_iter().flat_map(items).collect();
        let is_the_models = |item: &&Value| {
            item["role"] == "assistant"
                || item["role"] == "model"
                || item["type"] == "function_call"
        };
        let start = history
            .iter()
            .rposition(is_the_models)
            .map_or(0, |at| at + 1);
        history[start..]
            .iter()
            .map(|item| strings_in(item))
            .collect()
    }

    pub fn tools(&self) -> String {
        self.body["tools"].to_string()
    }

    pub fn says(self, said: &str) {
        let said = said.to_owned();
        self.reply.send(Reply { said, tool: None }).ok();
    }

    pub fn uses(self, said: &str, tool: &str, input: Value) {
        let reply = Reply {
            said: said.to_owned(),
            tool: Some((tool.to_owned(), input)),
        };
        self.reply.send(reply).ok();
    }
}

fn strings_in(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(list) => list.iter().map(strings_in).collect(),
        Value::Object(fields) => fields.values().map(strings_in).collect(),
        _ => String::new(),
    }
}

fn side_reply(path: &str) -> String {
    if path.ends_with(":generateContent") {
        let content = json!({"role": "model", "parts": [{"text": "{}"}]});
        return json!({"candidates": [{"content": content, "finishReason": "STOP"}]}).to_string();
    }
    json!({"input_tokens": 1, "totalTokens": 1, "data": [], "models": []}).to_string()
}

fn new_id(prefix: &str) -> String {
    static COUNT: AtomicU32 = AtomicU32::new(1);
    format!("{prefix}_{:08}", COUNT.fetch_add(1, Ordering::Relaxed))
}

impl Reply {
    fn stream(&self, path: &str) -> String {
        let named =
            |event: &Value| format!("event: {}\ndata: {event}\n\n", json::text(&event["type"]));
        let bare = |event: &Value| format!("data: {event}\n\n");
        if path.ends_with("/messages") {
            self.as_messages().iter().map(named).collect()
        } else if path.ends_with("/responses") {
            self.as_responses().iter().map(named).collect()
        } else if path.ends_with("/chat/completions") {
            bare(&self.as_chat_completion()) + "data: [DONE]\n\n"
        } else {
            bare(&self.as_gemini())
        }
    }

    fn as_messages(&self) -> Vec<Value> {
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let message = json!({"id": new_id("msg"), "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage});
        let mut blocks = Vec::new();
        if !self.said.is_empty() {
            blocks.push((
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": self.said}),
            ));
        }
        if let Some((name, input)) = &self.tool {
            blocks.push((
                json!({"type": "tool_use", "id": new_id("toolu"), "name": name, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            ));
        }
        let mut events = vec![json!({"type": "message_start", "message": message})];
        for (index, (block, delta)) in blocks.iter().enumerate() {
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": block}),
            );
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let reason = if self.tool.is_some() {
            "tool_use"
        } else {
            "end_turn"
        };
        events.push(
            json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        );
        events.push(json!({"type": "message_stop"}));
        events
    }

    /// A tool's name may start with a namespace and a dot.
    fn as_responses(&self) -> Vec<Value> {
        let mut output = Vec::new();
        if !self.said.is_empty() {
            let content = json!([{"type": "output_text", "text": self.said}]);
            output.push(json!({"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}));
        }
        if let Some((name, input)) = &self.tool {
            let mut call = json!({"type": "function_call", "call_id": new_id("call"), "name": name, "arguments": input.to_string()});
            if let Some((namespace, name)) = name.split_once('.') {
                call = with(call, json!({"namespace": namespace, "name": name}));
            }
            output.push(call);
        }
        let done = |item| json!({"type": "response.output_item.done", "item": item});
        let mut events: Vec<Value> = output.into_iter().map(done).collect();
        events.push(json!({"type": "response.completed", "response": {"id": new_id("resp")}}));
        events
    }

    fn as_chat_completion(&self) -> Value {
        let mut delta = json!({"role": "assistant", "content": self.said});
        let mut reason = "stop";
        if let Some((name, input)) = &self.tool {
            let function = json!({"name": name, "arguments": input.to_string()});
            delta["tool_calls"] = json!([{"index": 0, "id": new_id("call"), "type": "function", "function": function}]);
            reason = "tool_calls";
        }
        json!({"id": new_id("chat"), "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})
    }

    fn as_gemini(&self) -> Value {
        let mut parts = vec![json!({"text": self.said})];
        if let Some((name, input)) = &self.tool {
            parts.push(json!({"functionCall": {"name": name, "args": input}}));
        }
        json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]})
    }
}
