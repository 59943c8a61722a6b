//! The story that was recorded. A change here needs a new recording from the release.

use super::Story;
use crate::support::*;

pub async fn play(story: &mut Story) {
    let rosters = json!({"backups": ["slack:U6"], "policy": ["slack:U5"]});
    story.w.change_team(rosters).await;
    a_choice_with_every_field(story).await;
    other_kinds_of_answer(story).await;
    memory_and_a_shared_card(story).await;
    a_batch(story).await;
    rounds(story).await;
    an_approval_with_a_quorum(story).await;
    approvals_that_fail(story).await;
    fingerprints(story).await;
    silence(story).await;
    runs(story).await;
    errors(story).await;
}

fn yes_or_no(question: &str, fields: Value) -> Value {
    let request = json!({
        "question": question, "options": ["Yes", "No"], "recommendation": {"option": "yes"},
    });
    with(request, fields)
}

async fn a_choice_with_every_field(story: &mut Story) {
    let request = json!({
        "question": "Which tracker?", "context": "We have *none*.",
        "options": [
            {
                "id": "jira", "label": "Jira", "description": "Hosted", "pros": ["Known"],
                "cons": ["Slow"], "status": "needs_credentials", "files": ["jira.yml"],
                "command": "jira init", "takes": "2 min", "needs": ["JIRA_TOKEN"],
                "configured": true, "impacts": ["Billing"],
            },
            {"label": "Files", "fallback": true},
            {"label": "Trac", "status": "unavailable"},
        ],
        "recommendation": {
            "option": "files", "rationale": "Simple", "confidence": "high", "basis": "The README",
            "consequences": "No board", "would_change": "A larger team",
        },
        "authority": "owner", "category": "architecture", "key": "Issue Tracker",
        "scope": "project", "project": "shop", "run": "build", "phase": "design",
        "agent": "architect", "request_id": "once", "deadline": "30d", "channel": "slack:C2",
        "owners": ["slack:U1"], "thread": true,
    });
    let id = story.ask("every field", request.clone()).await;
    story.note_card("every field", &id).await;
    story.click(1, &id, "2").await;
    story.ask("the same request id", request).await;
}

async fn other_kinds_of_answer(story: &mut Story) {
    let admin = story.w.admin();
    let request = json!({
        "question": "Which checks?", "options": ["Lint", "Test", "Audit"], "multiple": true,
        "run": "build",
    });
    let id = story.ask("several options", request).await;
    story.note_card("several options", &id).await;
    let answer = json!({"options": ["audit", "lint"], "note": "Tests come later"});
    story
        .act("several answered", &admin, &id, "answer", answer)
        .await;

    let id = story
        .ask("free text", json!({"question": "What name?"}))
        .await;
    let answer = json!({"custom": "Zürich"});
    story
        .act("custom answered", &admin, &id, "answer", answer)
        .await;

    let id = story.w.ask(yes_or_no("Cache builds?", json!({}))).await;
    story.pause().await;
    let answer = json!({"defaults": true});
    story
        .act("the default taken", &admin, &id, "answer", answer)
        .await;

    let request = yes_or_no("Keep logs?", json!({"authority": "policy"}));
    let id = story.ask("policy", request).await;
    story.click(5, &id, "2").await;
    story.pick_up("policy answered", &id).await;
}

async fn memory_and_a_shared_card(story: &mut Story) {
    let admin = story.w.admin();
    let in_run = |run: &str| {
        database_with(json!({"key": "engine", "project": "shop", "scope": "project", "run": run}))
    };
    let first = story.ask("keyed", in_run("a")).await;
    let second = story.ask("sharing", in_run("b")).await;
    story.note_card("shared", &first).await;
    let query = "SELECT 'D-' || number || ' ' || share_key FROM decisions WHERE run IN ('a', 'b')";
    story.note_fingerprints("share_key", query).await;
    story.click(2, &first, "2").await;
    story.pick_up("the sharer answered", &second).await;
    let recalled = story.ask("recalled", in_run("c")).await;

    let settled = story.w.slash(1, 1, "show", &[("id", &first)]).await;
    story.note_buttons("settled", &settled).await;
    let overrule = json!({"option": "postgresql", "note": "The audit needs it"});
    story
        .act("overruled", &admin, &first, "overrule", overrule)
        .await;
    story.pick_up("the recalled one follows", &recalled).await;
    let scope = json!({"scope": "team"});
    story
        .act("made a rule", &admin, &first, "remember", scope)
        .await;
    story.get("memories", "/v1/memory").await;
    let route = "DELETE /v1/memory?key=engine&scope=team";
    story.call("forgotten", &admin, route, Value::Null).await;
}

async fn a_batch(story: &mut Story) {
    let members = json!({"decisions": [
        {"question": "Which queue?", "options": ["Kafka", "NATS"]},
        {"question": "Which region?", "options": ["North", "South"], "key": "region"},
    ]});
    // The reply is read after the commit, and so may or may not show the card as delivered.
    let created = story
        .w
        .pipeline()
        .post("/v1/batches", members)
        .await
        .is(201);
    let id = created["id"].as_str().unwrap().to_owned();
    story.pause().await;
    story.get("batch", &format!("/v1/batches/{id}")).await;
    let mut message = story.w.card(&id).await;
    for (page, label) in [
        ("card", "Choose"),
        ("first", "2"),
        ("second", "1"),
        ("review", "Confirm"),
    ] {
        story.note_buttons(&format!("batch {page}"), &message).await;
        message = story.w.click_for_reply(1, &message, label).await;
    }
    story.pause().await;
    story
        .get("batch confirmed", &format!("/v1/batches/{id}"))
        .await;
}

async fn rounds(story: &mut Story) {
    let pipeline = story.w.pipeline();
    let admin = story.w.admin();
    let id = story
        .w
        .ask(yes_or_no("Use a proxy?", json!({"run": "rounds"})))
        .await;
    story.pause().await;
    let question = json!({"text": "For which hosts?"});
    story
        .act("discussed", &admin, &id, "discuss", question)
        .await;
    story
        .act("replied", &pipeline, &id, "reply", json!({"text": "All"}))
        .await;
    let revision = json!({"context": "For all hosts."});
    story
        .act("revised", &pipeline, &id, "revise", revision)
        .await;
    let stale = json!({"option": "yes", "round": 1});
    story
        .act("error: stale round", &admin, &id, "answer", stale)
        .await;

    story
        .w
        .slash(1, 1, "assign", &[("id", &id), ("person", "slack:U7")])
        .await;
    story.click(7, &id, "1").await;
    let failure = json!({"round": 2, "result": "failed", "detail": "No route"});
    story
        .act("failed", &pipeline, &id, "outcome", failure)
        .await;
    story.note_card("third round", &id).await;
    story.click(1, &id, "2").await;
    let success = json!({"round": 3, "result": "ok"});
    story
        .act("succeeded", &pipeline, &id, "outcome", success)
        .await;
}

async fn an_approval_with_a_quorum(story: &mut Story) {
    let request = json!({
        "kind": "approval", "question": "Deploy?", "context": "To production.", "key": "deploy",
        "subject": "4f2a91c", "quorum": 2, "valid_for": "2h", "exclude_requester": "slack:U3",
        "evidence": [{"label": "The diff", "url": "https://git.example/7"}],
        "project": "shop", "run": "build", "phase": "design",
    });
    let id = story.ask("approval", request.clone()).await;
    let approve = json!({"option": "approve"});
    story
        .act(
            "error: a token approves",
            &story.w.admin(),
            &id,
            "answer",
            approve,
        )
        .await;
    story.vote(1, &id, "Approve").await;
    story.note_card("one of two approvals", &id).await;
    story.vote(2, &id, "Approve").await;
    story.note_card("approved", &id).await;
    story.vote(2, &id, "Revoke").await;
    story.pick_up("revoked", &id).await;
    story.vote(2, &id, "Approve").await;
    story.ask("the identical approval", request).await;
}

async fn approvals_that_fail(story: &mut Story) {
    let publish = |subject: &str| {
        let request = json!({"kind": "approval", "question": "Publish?", "key": "publish"});
        with(request, json!({"subject": subject}))
    };
    let older = story.w.ask(publish("v1")).await;
    story.pause().await;
    let newer = story.ask("a newer subject", publish("v2")).await;
    story.pick_up("superseded", &older).await;
    story.vote(1, &newer, "Edit directly").await;
    story.note_card("being edited", &newer).await;
    story.vote(2, &newer, "Reject").await;
    story.pick_up("rejected", &newer).await;
}

async fn fingerprints(story: &mut Story) {
    for column in ["gate_key", "lineage", "theme"] {
        let query = format!(
            "SELECT 'D-' || number || ' ' || {column} FROM decisions WHERE {column} IS NOT NULL"
        );
        story.note_fingerprints(column, &query).await;
    }
    let topics = "SELECT scope || '/' || place || '/' || topic || ' ' || topic FROM memories";
    story.note_fingerprints("topic", topics).await;
    let threads = "SELECT 'build ' || tag FROM bulletins";
    story.note_fingerprints("a run's thread", threads).await;
}

async fn silence(story: &mut Story) {
    for (name, authority) in [("taken at the deadline", "delegable"), ("expired", "owner")] {
        let fields = json!({"deadline": "5m", "authority": authority});
        let id = story.w.ask(yes_or_no("Retry tonight?", fields)).await;
        story.w.idle().await;
        story.w.clock.advance(300);
        story.w.idle().await;
        story.pick_up(name, &id).await;
    }
}

async fn runs(story: &mut Story) {
    let pipeline = story.w.pipeline();
    let admin = story.w.admin();
    let express = json!({"mode": "express", "deadline": "2h"});
    story
        .call("an express run", &pipeline, "PUT /v1/runs/fast", express)
        .await;
    story
        .ask("express", yes_or_no("Minify?", json!({"run": "fast"})))
        .await;
    story.get("the run read", "/v1/runs/fast").await;
    story
        .call(
            "the run finished",
            &pipeline,
            "POST /v1/runs/fast/finish",
            json!({}),
        )
        .await;

    let replay = json!({"mode": "replay", "preferences": {"sign": "no"}});
    story
        .call("a replay run", &admin, "PUT /v1/runs/again", replay)
        .await;
    let fields = json!({"run": "again", "key": "sign", "authority": "owner"});
    story.ask("replayed", yes_or_no("Sign?", fields)).await;

    let delegable = story
        .w
        .ask(yes_or_no("Squash?", json!({"run": "slow"})))
        .await;
    story.pause().await;
    story
        .w
        .ask(yes_or_no(
            "Tag?",
            json!({"run": "slow", "authority": "owner"}),
        ))
        .await;
    story.pause().await;
    story
        .call(
            "just decide",
            &admin,
            "PUT /v1/runs/slow",
            json!({"just_decide": true}),
        )
        .await;
    story.pick_up("just decided", &delegable).await;
    story
        .call(
            "the run cancelled",
            &pipeline,
            "POST /v1/runs/slow/cancel",
            json!({}),
        )
        .await;
    story
        .get("a page of a list", "/v1/decisions?run=slow&limit=1")
        .await;

    let id = story.w.ask(yes_or_no("Rebase?", json!({}))).await;
    story.pause().await;
    story
        .act("cancelled", &pipeline, &id, "cancel", json!({}))
        .await;
}

async fn errors(story: &mut Story) {
    let pipeline = story.w.pipeline();
    let admin = story.w.admin();
    let stranger = story.w.with_token("unknown");
    let answer = json!({"option": "lint"});
    story
        .call(
            "error: no token",
            &stranger,
            "GET /v1/decisions",
            Value::Null,
        )
        .await;
    story
        .act(
            "error: the wrong role",
            &pipeline,
            "D-2",
            "answer",
            answer.clone(),
        )
        .await;
    story
        .act("error: settled", &admin, "D-2", "answer", answer)
        .await;
    story.pick_up("error: no such decision", "D-999").await;
    story.get("error: no such run", "/v1/runs/unknown").await;
    story
        .ask("error: no question", json!({"question": ""}))
        .await;
    story
        .ask(
            "error: an unknown field",
            json!({"question": "Why?", "colour": "red"}),
        )
        .await;
    story
        .ask(
            "error: a used request id",
            database_with(json!({"request_id": "once"})),
        )
        .await;
}
