//! Retention and erasure.

use reqwest::Method;

use crate::support::{json::items, model::FakeModel, receiver::Receiver, *};

const DAY: u64 = 86_400;

async fn ids(w: &World) -> String {
    items(&w.admin().get("/v1/decisions").await.is(200)["decisions"])
        .map(|it| json::text(&it["id"]))
        .collect::<Vec<_>>()
        .join(" ")
}

async fn finish(w: &World, fields: Value) {
    let id = w.ask(database_with(fields)).await;
    w.answer(&id, "sqlite").await;
    w.pipeline()
        .get(&format!("/v1/decisions/{id}"))
        .await
        .is(200);
}

#[tokio::test]
async fn retention_deletes_only_what_is_finished_and_is_off_by_default() {
    let mut w = World::on(Route::SlackHttp).await;
    finish(&w, json!({"run": "old", "context": "bygone"})).await;
    finish(&w, json!({"key": "db", "scope": "team"})).await;
    w.answer(&w.ask(database()).await, "sqlite").await;
    w.ask(database_with(json!({"deadline": "never"}))).await;
    for _ in 0..2 {
        w.ask(database_with(
            json!({"key": "shared", "run": "half", "deadline": "never"}),
        ))
        .await;
    }
    w.pipeline()
        .post("/v1/decisions/D-5/cancel", json!({}))
        .await
        .is(200);
    w.admin().post("/v1/digest", json!({})).await.is(200);
    w.clock.advance(31 * DAY);
    finish(&w, json!({"question": "Lately?"})).await;
    w.restart().await;
    assert_eq!(ids(&w).await, "D-1 D-2 D-3 D-4 D-5 D-6 D-7");

    w.env.insert("YOURCALL_RETENTION".into(), "30d".into());
    // So that the pause of the server before is not taken for this one's.
    w.clock.advance(1);
    w.restart().await;
    w.clock.sleeping_for(6 * 3_600).await;
    // Remembered, not picked up, open, on a card with an open one, that one, and recent.
    assert_eq!(ids(&w).await, "D-2 D-3 D-4 D-5 D-6 D-7");
    w.admin().get("/v1/runs/old").await.is(404);
    lacks(&w.db().await.values().await.concat(), "bygone");
    assert!(
        items(&w.pipeline().get("/v1/events").await.is(200)["events"])
            .all(|it| it["data"]["id"] == "D-7")
    );
    w.admin()
        .get("/v1/digest?period=60d&format=markdown")
        .await
        .is(200);
    assert_eq!(
        verdict(&w.asked(database_with(json!({"key": "db"}))).await),
        "sqlite memory"
    );

    w.answer("D-6", "sqlite").await;
    w.pipeline().get("/v1/decisions/D-6").await.is(200);
    w.clock.advance(31 * DAY);
    eventually("the next round of deletions", async || {
        (ids(&w).await == "D-2 D-3 D-4").then_some(())
    })
    .await;
    assert_eq!(w.ask(database()).await, "D-9");
    w.finish().await;
}

#[tokio::test]
async fn retention_keeps_a_run_that_was_set_lately_and_a_plans() {
    let w = World::start(Setup {
        env: &[("YOURCALL_RETENTION", "14d")],
        ..Setup::default()
    })
    .await;
    let plan = w
        .admin()
        .post("/v1/plans", json!({"goal": "a shop"}))
        .await
        .is(201);
    let planned = json::text(&plan["run"]);
    for run in ["nightly", planned] {
        finish(&w, json!({"run": run})).await;
    }
    w.admin()
        .send(Method::PUT, &format!("/v1/runs/{planned}"), "{}".into())
        .await
        .is(200);
    w.clock.sleeping_for(6 * 3_600).await;
    let pass = async |days: u64| {
        w.clock.advance(days * DAY);
        w.clock.sleeping_for(6 * 3_600).await;
    };
    pass(10).await;
    w.pipeline()
        .send(
            Method::PUT,
            "/v1/runs/nightly",
            json!({"mode": "express"}).to_string(),
        )
        .await
        .is(200);
    pass(10).await;
    assert_eq!(ids(&w).await, "");
    assert_eq!(
        w.admin().get("/v1/runs/nightly").await.is(200)["mode"],
        "express"
    );
    pass(10).await;
    w.admin().get("/v1/runs/nightly").await.is(404);
    w.admin().get(&format!("/v1/runs/{planned}")).await.is(200);
    w.finish().await;
}

#[tokio::test]
async fn retention_keeps_an_event_that_a_webhook_is_owed() {
    let env = &[
        ("YOURCALL_RETENTION", "14d"),
        ("YOURCALL_WEBHOOKS__ALLOW_PRIVATE", "127.0.0.1"),
    ];
    let (w, receiver) = (
        World::start(Setup {
            env,
            ..Setup::default()
        })
        .await,
        Receiver::start(&[410]).await,
    );
    w.clock.sleeping_for(6 * 3_600).await;
    w.admin()
        .post("/v1/webhooks", json!({"url": receiver.url}))
        .await
        .is(201);
    w.ask(database()).await;
    eventually("it to be disabled", async || {
        (w.admin().get("/v1/webhooks").await.is(200)["webhooks"][0]["enabled"] == false)
            .then_some(())
    })
    .await;
    w.answer("D-1", "sqlite").await;
    w.pipeline().get("/v1/decisions/D-1").await.is(200);
    w.clock.advance(15 * DAY);
    w.clock.sleeping_for(6 * 3_600).await;
    assert_eq!(ids(&w).await, "");
    w.pipeline().get("/v1/events").await.is(200);
    w.admin()
        .post("/v1/webhooks/1/resend", json!({}))
        .await
        .is(200);
    eventually("the answer", async || {
        (receiver.hook(receiver.count()).await.json()["type"] == "decision.resolved").then_some(())
    })
    .await;
    w.finish().await;
}

#[tokio::test]
async fn an_erased_team_leaves_nothing_and_frees_its_channel() {
    let w = World::on(Route::SlackHttp).await;
    w.posted(database()).await;
    w.admin()
        .post("/v1/teams", json!({"name": "zebra"}))
        .await
        .is(201);
    w.set_team("zebra", &[5], &[w.chat.person(5)]).await;
    let theirs = w
        .new_token("zebra", json!({"role": "admin", "name": "zebra"}))
        .await;
    theirs
        .post(
            "/v1/decisions",
            json!({"question": "zebra?", "options": ["a", "b"], "key": "k", "run": "zebra"}),
        )
        .await
        .is(201);
    let card = w.nth_saying(5, "zebra?", 1).await;
    theirs
        .post("/v1/decisions/D-1/answer", json!({"custom": "zebra"}))
        .await
        .is(200);
    theirs
        .post("/v1/learnings", json!({"sentence": "zebra"}))
        .await
        .is(201);
    theirs
        .post("/v1/plans", json!({"goal": "zebra"}))
        .await
        .is(201);
    theirs.get("/v1/plans/P-1?wait=30").await.is(200);
    theirs
        .post(
            "/v1/webhooks",
            json!({"url": "https://zebra.invalid/", "events": ["decision.expired"]}),
        )
        .await
        .is(201);
    theirs
        .send(Method::DELETE, "/v1/teams/zebra", String::new())
        .await
        .refused(403, "forbidden");
    w.cli(&["erase", "team", "zebra"]).await.exits(2);
    has(
        &w.cli(&["erase", "team", "default", "--yes"]).await.stderr,
        "cannot be erased",
    );

    has(
        w.cli(&["erase", "team", "zebra", "--yes"]).await.exits(0),
        "Erased the team zebra",
    );
    lacks(&w.stored().await, "zebra");
    theirs
        .get("/v1/decisions")
        .await
        .refused(401, "unauthorized");
    w.set_team("default", &[1, 5], &[w.chat.person(5)]).await;
    w.click(5, &card, "1").await;
    has(&w.told(5).await, "not from this channel's team");
    assert_eq!(w.decision("D-1").await["state"], "open");
    w.finish().await;
}

scenario! {
    async fn a_persons_words_are_erased_from_every_copy_and_never_given_as_an_answer(w) {
        let model = FakeModel::join(w).await;
        let [theirs, others] = [1, 2].map(|who| json!({"role": "answer", "name": w.chat.person(who)}));
        let (theirs, others) = (w.new_token("default", theirs).await, w.new_token("default", others).await);
        let keyed = |key: &str| database_with(json!({"key": key, "project": "shop", "run": "r"}));
        let (_, card) = w.posted(keyed("db")).await;
        w.chat.submit(1, &w.open_form(1, &card).await, "zebra custom", None).await;
        w.card_saying("D-1", "zebra custom").await;
        others.post("/v1/decisions/D-1/remember", json!({"scope": "team"})).await.is(200);
        assert_eq!(verdict(&w.asked(keyed("db")).await), "zebra custom memory");
        let (_, card) = w.posted(keyed("cache")).await;
        has(&card.text, "zebra");
        theirs.post("/v1/decisions/D-3/discuss", json!({"text": "zebra remark"})).await.is(200);
        theirs.post("/v1/decisions/D-3/answer", json!({"option": "sqlite", "note": "zebra note"})).await.is(200);
        w.posted(keyed("queue")).await;
        theirs.post("/v1/decisions/D-4/answer", json!({"custom": "zebra failed"})).await.is(200);
        w.pipeline().post("/v1/decisions/D-4/outcome", json!({"round": 1, "result": "failed"})).await.is(200);
        others.post("/v1/decisions/D-4/answer", json!({"custom": "their own", "round": 2})).await.is(200);
        w.posted(json!({"question": "Ship?", "kind": "approval", "run": "r"})).await;
        w.chat.command(1, 1, "ask", &[]).await;
        w.chat.fill(1, &w.modal().await, &[("question", "zebra question?"), ("options", "zebra\nno")]).await;
        has(&w.told(1).await, "D-6");
        theirs.post("/v1/learnings", json!({"sentence": "zebra lesson", "key": "zebra", "answer": "zebra"})).await.is(201);
        w.admin().post("/v1/digest", json!({})).await.is(200);
        theirs.post("/v1/plans", json!({"goal": "zebra goal", "profile": "prototype"})).await.is(201);
        model.turn("Next.", json!([crate::planner::ask("outcome")])).await;
        w.admin().get("/v1/plans/P-1?wait=30").await.is(200);
        theirs.post("/v1/decisions/D-7/answer", json!({"custom": "zebra outcome"})).await.is(200);
        model.turn("Next.", json!([crate::planner::ask("scope")])).await;
        w.admin().get("/v1/plans/P-1?wait=30").await.is(200);

        others.post("/v1/erasures", json!({"person": w.chat.person(1)})).await.refused(403, "forbidden");
        let erased = w.cli(&["erase", "person", &w.chat.person(1), "--yes"]).await;
        has(erased.exits(0), "gone: D-1, D-2, D-7\nDeleted, as they asked them: D-6");
        assert_eq!(w.db().await.values().await.iter().find(|it| it.contains("zebra")), None);
        lacks(&w.stored().await, "zebra");
        let mut verdicts = Vec::new();
        for id in ["D-1", "D-3", "D-4"] {
            verdicts.push(verdict(&w.decision(id).await));
        }
        assert_eq!(verdicts, ["cancelled", "sqlite person", "their own person"]);
        lacks(&w.card_saying("D-1", "ancelled").await.text, "zebra");
        let feed = w.admin().get("/v1/events?peek=true").await.is(200);
        assert!(items(&feed["events"]).all(|it| it["data"]["resolution"]["custom"] != "[erased]"));
        assert_eq!(items(&feed["events"]).filter(|it| it["type"] == "decision.cancelled").count(), 3);
        let again = w.asked(keyed("db")).await;
        assert!(again["state"] == "open" && !again.to_string().contains("zebra"));
        assert_eq!(verdict(&w.asked(keyed("cache")).await), "sqlite memory");
        assert_eq!(w.admin().get("/v1/plans/P-1").await.is(200)["items"][0]["state"], "unresolved");
        w.admin().get("/v1/digest?period=day&format=markdown").await.is(200);
    }
}

#[tokio::test]
async fn an_erasure_leaves_what_someone_else_wrote_in_a_later_round() {
    let w = World::without_chat().await;
    let token = async |name: &str| {
        w.new_token("default", json!({"role": "answer", "name": name}))
            .await
    };
    let request = database_with(json!({"key": "db", "project": "shop"}));
    w.ask(request.clone()).await;
    token("slack:U1")
        .await
        .post(
            "/v1/decisions/D-1/answer",
            json!({"option": "sqlite", "note": "zebra"}),
        )
        .await
        .is(200);
    token("slack:U2")
        .await
        .post("/v1/decisions/D-1/overrule", json!({"custom": "DuckDB"}))
        .await
        .is(200);
    w.ask(request.clone()).await;
    let erased = w
        .admin()
        .post("/v1/erasures", json!({"person": "slack:U1"}))
        .await
        .is(200);
    assert_eq!(
        erased,
        json!({"changed": ["D-1"], "cancelled": [], "deleted": []})
    );
    assert_eq!(verdict(&w.asked(request).await), "DuckDB memory");
    lacks(&w.stored().await, "zebra");
    w.finish().await;
}
