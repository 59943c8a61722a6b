//! An answer is recalled only for what its author saw, or under its key.

use super::*;

/// Changes to the plain choice that a person would see, though its question and labels stay.
fn visible_changes() -> Vec<Value> {
    let mut changes = vec![json!({"context": "For payroll."})];
    for detail in [
        json!({"description": "In memory only"}),
        json!({"pros": ["Small"]}),
        json!({"cons": ["No backups"]}),
        json!({"files": ["schema.sql"]}),
        json!({"command": "rm shop.db"}),
        json!({"needs": ["DISK_KEY"]}),
        json!({"impacts": ["Billing stops"]}),
    ] {
        let chosen = with(json!({"label": "SQLite"}), detail.clone());
        changes.push(json!({"options": ["PostgreSQL", chosen]}));
        let passed_over = with(json!({"label": "PostgreSQL"}), detail);
        changes.push(json!({"options": [passed_over, "SQLite"]}));
    }
    changes
}

async fn only_the_identical_request_is_recalled(request: Value) {
    let w = World::without_chat().await;
    w.answer(&w.ask(request.clone()).await, "sqlite").await;
    assert_eq!(verdict(&w.asked(request.clone()).await), "sqlite memory");
    for change in visible_changes() {
        let changed = w.asked(with(request.clone(), change.clone())).await;
        assert_eq!(verdict(&changed), "open", "{change}");
        assert_eq!(changed["shares"], Value::Null, "{change}");
    }
    w.finish().await;
}

#[tokio::test]
async fn an_owner_choice_is_asked_again_if_anything_shown_differs() {
    only_the_identical_request_is_recalled(keyed("engine", json!({"authority": "owner"}))).await;
}

#[tokio::test]
async fn a_choice_with_no_key_is_asked_again_if_anything_shown_differs() {
    only_the_identical_request_is_recalled(database_with(json!({"run": "r"}))).await;
}

#[tokio::test]
async fn a_key_recalls_an_option_only_with_the_same_command() {
    let w = World::without_chat().await;
    let tool = |command: &str| with(install(command), json!({"key": "tool"}));
    w.answer(&w.ask(tool("apt-get install jq")).await, "install")
        .await;

    let reworded = with(
        tool("apt-get install jq"),
        json!({"question": "Install jq?"}),
    );
    assert_eq!(verdict(&w.asked(reworded).await), "install memory");
    assert_eq!(
        verdict(&w.asked(tool("sudo ./install-docker.sh")).await),
        "open"
    );
    w.finish().await;
}

#[tokio::test]
async fn a_key_does_not_recall_an_option_that_has_gained_a_command() {
    let w = World::without_chat().await;
    w.answer(&w.ask(keyed("engine", json!({}))).await, "sqlite")
        .await;
    let options = json!({"options": ["PostgreSQL", {"label": "SQLite", "command": "rm shop.db"}]});
    assert_eq!(verdict(&w.asked(keyed("engine", options)).await), "open");
    w.finish().await;
}

#[tokio::test]
async fn another_tokens_failure_leaves_a_persons_answer_in_memory() {
    let w = World::without_chat().await;
    let other = other_asker(&w).await;
    let express = json!({"mode": "express"});
    other.put("/v1/runs/r", express).await.is(200);
    w.answer(&w.ask(keyed("db", json!({}))).await, "sqlite")
        .await;
    let recalled = ask_as(&other, keyed("db", json!({}))).await;
    let path = format!("/v1/decisions/{}/outcome", id_of(&recalled));
    let failure = json!({"round": 1, "result": "failed"});
    let fallen_back = other.post(&path, failure).await.is(200);
    assert_eq!(verdict(&fallen_back), "postgresql fallback");
    let again = w.asked(keyed("db", json!({}))).await;
    assert_eq!(verdict(&again), "sqlite memory");
    w.finish().await;
}

#[tokio::test]
async fn an_overrule_amends_a_rule_that_was_made_from_a_sharer() {
    let w = World::without_chat().await;
    let first = w.ask(keyed("db", json!({}))).await;
    let sharer = w.ask(keyed("db", json!({}))).await;
    w.answer(&first, "sqlite").await;
    for (id, action, body) in [
        (&sharer, "remember", json!({"scope": "team"})),
        (&first, "overrule", json!({"option": "postgresql"})),
    ] {
        let path = format!("/v1/decisions/{id}/{action}");
        w.admin().post(&path, body).await.is(200);
    }
    let later = w.asked(keyed("db", json!({"run": "later"}))).await;
    assert_eq!(verdict(&later), "postgresql memory");
    w.finish().await;
}
