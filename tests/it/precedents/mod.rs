//! Asking once, in any words.

mod embeddings;
mod finding;
mod joining;
mod look_alikes;
#[path = "../../night/replay.rs"]
mod night;
mod silence;

use crate::support::*;

fn orders() -> Value {
    json!({"question": "Which database should the orders service use?", "options": ["PostgreSQL", "SQLite"], "project": "shop", "agent": "ada"})
}

/// The same decision, in other words.
fn storage(fields: Value) -> Value {
    let request = json!({"question": "Storage for order records?", "options": ["Embedded SQLite", "Postgres in Docker"], "project": "shop", "agent": "bob"});
    with(request, fields)
}

async fn precedents(w: &World, request: Value) -> Vec<String> {
    let found = w.pipeline().post("/v1/precedents", request).await.is(200);
    json::items(&found["precedents"])
        .map(|decision| json::text(&decision["id"]).to_owned())
        .collect()
}

async fn replay(w: &World, owner: night::Owner, project: impl Fn(&str) -> String) -> night::Tally {
    let call = async |path: &str, body: Option<Value>| {
        let path = format!("/v1/{path}");
        let reply = match body {
            Some(body) => w.admin().post(&path, body).await,
            None => w.admin().get(&path).await,
        };
        assert!(reply.status < 300, "{}", reply.body);
        reply.body
    };
    night::replay(call, owner, project).await
}
