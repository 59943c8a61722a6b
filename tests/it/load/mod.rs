//! One asker that asks too much, things that grow, and faults of the machine.

mod damage;
mod growth;
mod machine;
mod runaway;
mod settings;

use crate::support::*;

fn by_agent(agent: &str, number: u32) -> Value {
    with(database_for(number), json!({"agent": agent}))
}

async fn open_count(w: &World) -> usize {
    let page = w
        .admin()
        .get("/v1/decisions?state=open&limit=500")
        .await
        .is(200);
    json::items(&page["decisions"]).count()
}

fn deploy(fields: Value) -> Value {
    with(json!({"kind": "approval", "question": "Deploy?"}), fields)
}
