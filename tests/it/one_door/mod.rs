//! An answer reaches only the decisions that its author saw and may settle, and one asker does not
//! decide for another.

mod backups;
mod joined;
mod memory;
mod runs;
mod sharing;

use crate::support::{world::Api, *};

const HOUR: u64 = 3_600;

/// The plain choice, under a key in the run `r`.
fn keyed(key: &str, fields: Value) -> Value {
    with(database_with(json!({"run": "r", "key": key})), fields)
}

fn install(command: &str) -> Value {
    json!({
        "question": "A tool is missing. Install it?", "run": "r",
        "options": [{"label": "Install", "command": command}, "Skip"],
    })
}

fn deploy(fields: Value) -> Value {
    let request =
        json!({"kind": "approval", "question": "Deploy?", "key": "deploy", "subject": "4f2a91c"});
    with(request, fields)
}

/// An `ask` token other than the pipeline's.
async fn other_asker(w: &World) -> Api {
    w.new_token("default", json!({"role": "ask", "name": "other"}))
        .await
}

async fn ask_as(api: &Api, request: Value) -> Value {
    api.post("/v1/decisions", request).await.is(201)
}

fn id_of(decision: &Value) -> &str {
    decision["id"].as_str().unwrap()
}

/// Presses a button on the approval's card, and returns the private reply.
async fn vote(w: &World, who: u32, id: &str, label: &str) -> String {
    w.click_for_reply(who, &w.live_card(id).await, label)
        .await
        .text
}

/// Waits until the backups may answer what is open with no deadline.
async fn escalate(w: &World) {
    w.idle().await;
    w.clock.advance(36 * HOUR);
    w.idle().await;
}
