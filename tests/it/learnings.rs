//! What is learned from answers, and what is done with it.

use crate::support::*;

fn asking(fields: Value) -> Value {
    with(
        database_with(
            json!({"key": "db", "scope": "none", "project": "shop", "agent": "architect", "phase": "design"}),
        ),
        fields,
    )
}

async fn choose(w: &World, fields: Value, options: &[&str]) {
    for option in options {
        w.clock.advance(1);
        w.answer(&w.ask(asking(fields.clone())).await, option).await;
    }
}

/// Each learning's id, status and confidence.
async fn learned(w: &World, query: &str) -> Vec<String> {
    let all = w
        .pipeline()
        .get(&format!("/v1/learnings?{query}"))
        .await
        .is(200);
    let brief =
        |it: &Value| format!("{} {} {}", it["id"], it["status"], it["confidence"]).replace('"', "");
    all["learnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

scenario! {
    async fn a_pattern_is_announced_shown_beside_its_option_and_settles_nothing(w) {
        choose(w, json!({}), &["sqlite"]).await;
        assert!(learned(w, "all=true").await.is_empty());
        choose(w, json!({}), &["sqlite", "sqlite", "postgresql", "sqlite"]).await;
        assert_eq!(learned(w, "").await, ["L-1 active 0.85"]);
        let (id, card) = w.posted(asking(json!({}))).await;
        has(&card.text.replace('*', ""), "SQLite\n💡 This team chose SQLite 4 of the last 5 times");
        assert_eq!(verdict(&w.decision(&id).await), "open");
        lacks(&w.posted(asking(json!({"project": "blog"}))).await.1.text, "This team chose");
        has(&w.click_for_reply(1, &w.slash(1, 1, "digest", &[]).await, "Figures").await.text, "L-1 For “Which database?”, this team prefers “SQLite” to the recommended “PostgreSQL”.");

        let list = w.slash(3, 1, "learnings", &[]).await;
        has(&list.text, "project shop · agents architect · phases design\nEvidence: D-5 ✓, D-4 ✗, D-3 ✓");
        w.click(3, &list, "Dismiss").await;
        has(&w.told(3).await, "Only an owner");
        w.click(1, &list, "Confirm").await;
        has(&w.told(1).await, "confirmed · confidence 0.90");
        w.click(1, &list, "Dismiss").await;
        has(&w.told(1).await, "L-1 is dismissed");
        lacks(&w.posted(asking(json!({}))).await.1.text, "This team chose");

        w.chat.command(1, 1, "learn", &[("sentence", "Keep the stack small")]).await;
        w.chat.fill(1, &w.modal().await, &[("agents", "architect, reviewer")]).await;
        has(&w.told(1).await, "L-2 is active");
        assert_eq!((learned(w, "agent=Reviewer").await, learned(w, "agent=tester").await), (vec!["L-2 active 0.9".to_owned()], vec![]));
    }
}

#[tokio::test]
async fn contradiction_weakens_a_learning_and_finally_retires_it() {
    let w = World::without_chat().await;
    choose(&w, json!({}), &["sqlite"; 6]).await;
    assert_eq!(learned(&w, "").await, ["L-1 active 1.0"]);
    // Neither of these could have agreed.
    choose(
        &w,
        json!({"options": ["PostgreSQL", "MySQL"]}),
        &["postgresql"],
    )
    .await;
    choose(
        &w,
        json!({"options": ["PostgreSQL", {"label": "SQLite", "status": "unavailable"}]}),
        &["postgresql"],
    )
    .await;
    choose(&w, json!({}), &["postgresql"; 7]).await;
    assert_eq!(
        (learned(&w, "").await, learned(&w, "all=true").await),
        (vec![], vec!["L-1 active 0.3".to_owned()])
    );
    choose(&w, json!({}), &["postgresql", "postgresql", "sqlite"]).await;
    assert_eq!(learned(&w, "all=true").await, ["L-1 retired 0.1"]);
    choose(&w, json!({}), &["sqlite"]).await;
    assert_eq!(learned(&w, "").await, ["L-2 active 0.85"]);
    w.finish().await;
}

#[tokio::test]
async fn only_a_persons_free_choice_teaches_and_only_once() {
    let w = World::without_chat().await;
    let replay = json!({"mode": "replay", "preferences": {"db": "sqlite"}});
    w.pipeline().put("/v1/runs/replayed", replay).await.is(200);
    // One answer to a shared card, which memory then repeats.
    let shared = asking(json!({"scope": "project"}));
    let first = w.ask(shared.clone()).await;
    w.ask(shared.clone()).await;
    w.answer(&first, "sqlite").await;
    for _ in 0..2 {
        assert_eq!(verdict(&w.asked(shared.clone()).await), "sqlite memory");
        assert_eq!(
            verdict(&w.asked(asking(json!({"run": "replayed"}))).await),
            "sqlite replay"
        );
    }
    assert!(learned(&w, "all=true").await.is_empty());

    w.pipeline()
        .put("/v1/runs/night", json!({"mode": "express"}))
        .await
        .is(200);
    let taken = w.ask(asking(json!({"run": "night"}))).await;
    w.admin()
        .post(
            &format!("/v1/decisions/{taken}/overrule"),
            json!({"option": "sqlite"}),
        )
        .await
        .is(200);
    assert_eq!(learned(&w, "").await, ["L-1 active 0.85"]);
    assert_eq!(
        verdict(&w.asked(asking(json!({"run": "night"}))).await),
        "postgresql express"
    );

    let failing = w.ask(asking(json!({}))).await;
    w.answer(&failing, "sqlite").await;
    w.pipeline()
        .post(
            &format!("/v1/decisions/{failing}/outcome"),
            json!({"round": 1, "result": "failed"}),
        )
        .await
        .is(200);
    w.admin()
        .post(
            &format!("/v1/decisions/{failing}/answer"),
            json!({"option": "postgresql", "round": 2}),
        )
        .await
        .is(200);
    assert_eq!(learned(&w, "").await, ["L-1 active 0.9"]);
    w.finish().await;
}

#[tokio::test]
async fn questions_with_no_key_are_matched_by_their_words_and_a_scope_widens() {
    let w = World::without_chat().await;
    let keyless =
        |question: &str, agent: &str| json!({"key": null, "question": question, "agent": agent});
    let habits = async |fields: Value| w.asked(asking(fields)).await["habits"].clone();
    for (question, text) in [
        ("Which database for billing?", "DuckDB"),
        ("Which database for search?", "duckdb"),
    ] {
        let id = w.ask(asking(keyless(question, "architect"))).await;
        w.admin()
            .post(
                &format!("/v1/decisions/{id}/answer"),
                json!({"custom": text}),
            )
            .await
            .is(200);
    }
    assert_eq!(
        habits(keyless("Which database for mail?", "architect")).await[0]["chosen"],
        2
    );
    assert_eq!(
        habits(keyless("What to uninstall?", "architect")).await,
        Value::Null
    );
    assert_eq!(
        habits(keyless("Which database for mail?", "tester")).await,
        Value::Null
    );
    w.admin()
        .post("/v1/decisions/D-5/answer", json!({"custom": "DuckDB"}))
        .await
        .is(200);
    assert_eq!(learned(&w, "agent=tester").await, ["L-1 active 0.9"]);

    let yes_or_no = |question: &str| json!({"key": null, "question": question, "options": ["Yes", "No"], "recommendation": {"option": "yes"}});
    for question in ["Deploy on Friday?", "Skip tests before the deploy?"] {
        choose(&w, yes_or_no(question), &["no"]).await;
    }
    assert_eq!(learned(&w, "all=true").await.len(), 1);
    w.finish().await;
}

#[tokio::test]
async fn people_add_confirm_and_dismiss_from_the_terminal() {
    let w = World::without_chat().await;
    let add = [
        "learnings",
        "add",
        "We avoid servers",
        "--project",
        "shop",
        "--key",
        "DB",
        "--answer",
        "SQLite",
    ];
    has(
        w.cli(&add).await.exits(0),
        "L-1 We avoid servers\n    active · confidence 0.90 · project shop",
    );
    has(
        w.cli(&["show", &w.ask(asking(json!({}))).await])
            .await
            .exits(0),
        "noted a preference for SQLite (L-1)",
    );
    assert_eq!(
        w.cli(&["learnings", "list", "--project", "blog"])
            .await
            .exits(0),
        ""
    );
    has(
        w.cli(&["learnings", "dismiss", "L-1"]).await.exits(0),
        "dismissed · confidence 0.00",
    );
    has(
        w.cli(&["learnings", "confirm", "1"]).await.exits(0),
        "confirmed · confidence 0.90",
    );
    w.cli(&["learnings", "confirm", "L-9"]).await.exits(2);
    w.cli(&["learnings", "add", &credential()]).await.exits(2);
    w.pipeline()
        .post("/v1/learnings", json!({"sentence": "Trust me"}))
        .await
        .refused(403, "forbidden");
    w.pipeline()
        .post("/v1/learnings/L-1/dismiss", json!({}))
        .await
        .refused(403, "forbidden");
    w.admin()
        .post("/v1/teams", json!({"name": "ops"}))
        .await
        .is(201);
    w.admin()
        .in_team("ops")
        .post("/v1/learnings/L-1/dismiss", json!({}))
        .await
        .refused(404, "not_found");
    w.finish().await;
}

#[tokio::test]
async fn a_card_counts_all_agents_and_overruled_evidence_is_withdrawn() {
    let w = World::without_chat().await;
    choose(&w, json!({}), &["sqlite"; 2]).await;
    choose(&w, json!({"agent": "tester"}), &["postgresql"; 3]).await;
    assert_eq!(
        w.asked(asking(json!({}))).await["habits"],
        json!([{"learning": "L-1", "answer": "SQLite", "chosen": 2, "of": 5}])
    );
    assert_eq!(learned(&w, "").await, ["L-1 active 0.85"]);
    for id in ["D-1", "D-2"] {
        w.admin()
            .post(
                &format!("/v1/decisions/{id}/overrule"),
                json!({"option": "postgresql"}),
            )
            .await
            .is(200);
    }
    assert_eq!(learned(&w, "all=true").await, ["L-1 retired 0.65"]);
    w.finish().await;
}
