//! One asker that asks too much, things that grow, and faults of the machine.

mod damage;
mod growth;
mod machine;
mod runaway;
mod settings;

use crate::support::*;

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

/// Its decision is due in two minutes.
async fn ask_in_another_team(w: &World) {
    w.admin()
        .post("/v1/teams", json!({"name": "other"}))
        .await
        .is(201);
    let request = database_with(json!({"deadline": "2m"}));
    w.admin()
        .in_team("other")
        .post("/v1/decisions", request)
        .await
        .is(201);
}

async fn other_teams_deadline(w: &World) {
    let other = w.admin().in_team("other");
    eventually("the other team's deadline", || async {
        let decision = other.get("/v1/decisions/D-1").await.is(200);
        (decision["state"] == "resolved").then_some(())
    })
    .await;
}
