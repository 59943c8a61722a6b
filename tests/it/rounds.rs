//! Recovery from a failed option, discussion, and revision.

use crate::support::*;

fn tracker(fields: Value) -> Value {
    let options = json!([{"label": "Files", "fallback": true}, "Jira", "GitHub"]);
    with(
        json!({"question": "Which tracker?", "key": "tracker", "options": options, "recommendation": {"option": "jira"}}),
        fields,
    )
}

async fn fail(w: &World, id: &str, round: u32) -> Value {
    let report =
        json!({"round": round, "result": "failed", "detail": format!("401 for {}", credential())});
    w.pipeline()
        .post(&format!("/v1/decisions/{id}/outcome"), report)
        .await
        .is(200)
}

scenario! {
    async fn a_failure_shows_the_error_and_offers_a_retry_or_the_next_best(w) {
        let (id, old) = w.posted(tracker(json!({"run": "r"}))).await;
        w.click(1, &old, "2").await;
        for _ in 0..2 {
            assert_eq!(fail(w, &id, 1).await["round"], 2);
        }
        let card = w.card_saying(&id, "2. Jira failed").await;
        has(&card.text, "401 for [masked]");
        assert_eq!(card.labels()[..3], ["1. Files", "2. Retry", "★ 3. GitHub"]);
        assert_eq!(w.in_thread(&card, "needs you again").await.pinged.len(), 2);
        w.click(2, &old, "1").await;
        has(&w.told(2).await, "have changed");
        has(w.asked(tracker(json!({"run": "r"}))).await["asked_again"].as_str().unwrap(), "failed in this run");

        w.chat.submit(1, &w.open_form(1, &card).await, "use the EU site", Some(2)).await;
        has(&w.told(1).await, "1 open question looks like D-1");
        assert_eq!(w.decision(&id).await["resolution"]["note"], "use the EU site");
        w.cli(&["outcome", &id, "ok", "--round", "2"]).await.exits(0);
        assert_eq!(w.decision(&id).await["outcome"]["result"], "ok");
    }
}

scenario! {
    async fn an_unattended_run_falls_back_by_itself_and_then_asks(w) {
        w.pipeline().put("/v1/runs/r", json!({"mode": "express"})).await.is(200);
        let id = w.ask(tracker(json!({"run": "r"}))).await;
        let other = w.new_token("default", json!({"role": "ask"})).await;
        other.post(&format!("/v1/decisions/{id}/outcome"), json!({"round": 1, "result": "failed"})).await.refused(403, "forbidden");
        for (round, next) in [(1, "github fallback"), (2, "files fallback"), (3, "open")] {
            assert_eq!(verdict(&fail(w, &id, round).await), next);
        }
        let card = w.card_saying(&id, "1. Files failed").await;
        lacks(&card.text, "★");
        w.click(1, &card, "3").await;
        assert_eq!(verdict(&w.decision(&id).await), "github person");
    }
}

#[tokio::test]
async fn a_deadline_falls_back_too_unless_an_owner_must_decide() {
    let w = World::without_chat().await;
    for (authority, ending) in [("delegable", "github fallback"), ("owner", "expired")] {
        let id = w
            .ask(tracker(
                json!({"deadline": "1m", "authority": authority, "scope": "none"}),
            ))
            .await;
        w.answer(&id, "jira").await;
        fail(&w, &id, 1).await;
        w.clock.advance(60);
        assert_eq!(verdict(&w.settled(&id).await), ending);
    }
    w.finish().await;
}

#[tokio::test]
async fn exec_runs_the_whole_loop() {
    let w = World::without_chat().await;
    let command = r#"echo "tried $DECISION_ANSWER"; [ "$DECISION_OPTION" = b ] || { echo "no route" >&2; exit 3; }"#;
    let asking = w.spawn(&["ask", "Which?", "-o", "A", "-o", "B", "--exec", command]);
    asking.says("Waiting for D-1").await;
    w.cli(&["answer", "D-1", "--custom", "$(echo run)"])
        .await
        .exits(0);
    let reopened = eventually("round 2", async || {
        Some(w.decision("D-1").await).filter(|it| it["round"] == 2)
    })
    .await;
    has(
        reopened["rounds"][0]["detail"].as_str().unwrap(),
        "no route\n(exit status: 3)",
    );
    w.cli(&["answer", "D-1", "2"]).await.exits(0);

    let ended = asking.end().await;
    assert_eq!(ended.exits(0), "B\n");
    has(&ended.stderr, "tried $(echo run)");
    assert_eq!(w.decision("D-1").await["outcome"]["result"], "ok");
    w.finish().await;
}

scenario! {
    async fn discussing_is_no_answer_and_holds_the_deadline(w) {
        let (id, card) = w.posted(database_with(json!({"deadline": "5m"}))).await;
        let asking = w.spawn(&["wait", &id]);
        w.click(1, &card, "Discuss").await;
        w.chat.fill(1, &w.modal().await, &[("text", "How much data?")]).await;
        has(&w.told(1).await, "not an answer");
        asking.says("asks: How much data?").await;
        w.in_thread(&card, "How much data?").await;
        w.card_saying(&id, "no deadline meanwhile").await;
        w.clock.advance(86_400);
        w.restart().await;

        w.cli(&["reply", &id, "About 2 GB"]).await.exits(0);
        assert_eq!(w.in_thread(&card, "About 2 GB").await.pinged, [w.chat.person(1)]);
        assert_eq!(w.decision(&id).await["deadline_at"], "2027-01-16T08:05:00Z");

        w.cli(&["revise", &id, "-o", "DuckDB", "-o", "SQLite", "--recommend", "1"]).await.exits(0);
        let revised = w.card_saying(&id, "DuckDB").await;
        w.click(1, &card, "1").await;
        has(&w.told(1).await, "have changed");
        w.admin().post(&format!("/v1/decisions/{id}/answer"), json!({"option": "sqlite"})).await.refused(409, "stale_round");
        w.click(1, &revised, "1").await;
        assert_eq!(asking.end().await.exits(0), "DuckDB\n");
        assert_eq!(w.decision(&id).await["rounds"][0]["request"]["options"][0]["label"], "PostgreSQL");
    }
}
