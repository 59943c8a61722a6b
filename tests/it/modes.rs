//! A run's mode, and the authority that no mode overrides.

use crate::support::*;

fn in_run(key: &str, fields: Value) -> Value {
    with(database_with(json!({"run": "r", "key": key})), fields)
}

#[tokio::test]
async fn express_takes_each_star_and_pauses_only_where_it_must() {
    let w = World::without_chat().await;
    w.cli(&["runs", "set", "r", "--mode", "express"])
        .await
        .exits(0);
    let taken = w.asked(in_run("a", json!({"scope": "team"}))).await;
    assert_eq!(
        (verdict(&taken), &taken["resolution"]["by"]),
        ("postgresql express".to_owned(), &Value::Null)
    );
    for (key, fields) in [
        ("b", json!({"recommendation": null})),
        (
            "c",
            json!({"options": [{"label": "PostgreSQL", "status": "needs_credentials"}]}),
        ),
        ("a", json!({"authority": "owner"})),
        ("a", json!({"run": "another"})),
    ] {
        assert_eq!(
            verdict(&w.asked(in_run(key, fields)).await),
            "open",
            "{key}"
        );
    }
    w.new_token("default", json!({"role": "ask"}))
        .await
        .put("/v1/runs/r", json!({"mode": "interactive"}))
        .await
        .refused(403, "forbidden");
    w.finish().await;
}

#[tokio::test]
async fn replay_answers_from_its_file_and_never_pauses() {
    let w = World::without_chat().await;
    let file = "By-Id: sqlite\r\nby_label: SQLITE\r\nown: {custom: DuckDB}\r\ngone: oracle\r\nguarded: sqlite\r\n";
    w.cli_with_input(&["runs", "set", "r", "--replay", "-"], file)
        .await
        .exits(0);
    let no_star = json!({"recommendation": null, "options": ["PostgreSQL", {"label": "SQLite", "fallback": true}]});
    for (key, fields, expected) in [
        ("by_id", json!({}), "sqlite replay"),
        (
            "by_label",
            json!({"options": ["PostgreSQL", {"id": "lite", "label": "SQLite"}]}),
            "lite replay",
        ),
        ("own", json!({}), "DuckDB replay"),
        ("new", json!({}), "postgresql defaults"),
        ("unlisted", no_star, "sqlite fallback"),
    ] {
        assert_eq!(verdict(&w.asked(in_run(key, fields)).await), expected);
    }
    let gone = w
        .pipeline()
        .post("/v1/decisions", in_run("gone", json!({})))
        .await;
    has(
        &gone.refused(422, "invalid"),
        "no usable preference for `gone`",
    );
    let guarded = in_run("guarded", json!({"authority": "owner"}));
    has(
        &w.pipeline()
            .post("/v1/decisions", guarded.clone())
            .await
            .refused(422, "invalid"),
        "`guarded`, loaded by a token that may answer",
    );
    w.admin()
        .put(
            "/v1/runs/r",
            json!({"preferences": {"guarded": "sqlite", "by_id": "sqlite"}}),
        )
        .await
        .is(200);
    assert_eq!(verdict(&w.asked(guarded).await), "sqlite replay");

    w.cli(&["overrule", "D-1", "1"]).await.exits(0);
    assert_eq!(
        verdict(&w.asked(in_run("by_id", json!({}))).await),
        "postgresql memory"
    );
    w.finish().await;
}

scenario! {
    async fn just_decide_settles_open_and_future_choices_but_is_nobodys_own_answer(w) {
        let (first, card) = w.posted(in_run("a", json!({}))).await;
        let second = w.ask(in_run("b", json!({}))).await;
        let guarded = w.ask(in_run("c", json!({"authority": "owner"}))).await;
        w.pipeline().put("/v1/runs/r", json!({"just_decide": true})).await.refused(403, "forbidden");
        w.click(7, &card, "Just decide").await;
        has(&w.told(7).await, "Only this decision's owners");

        w.click(1, &w.click_for_reply(1, &card, "Just decide").await, "Yes").await;
        has(&w.told(1).await, "Settled now: D-1, D-2");
        lacks(&w.card_saying(&first, "taken as the default").await.text, "answered by");
        assert_eq!([verdict(&w.decision(&second).await), verdict(&w.decision(&guarded).await)], ["postgresql defaults", "open"]);
        assert_eq!(verdict(&w.asked(in_run("d", json!({}))).await), "postgresql defaults");

        w.slash(1, 1, "ask_again", &[]).await;
        let later = w.ask(in_run("e", json!({}))).await;
        has(&w.click_for_reply(2, &w.slash(2, 1, "just_decide", &[]).await, "Yes").await.text, &later);
        has(&w.slash(2, 1, "overrule", &[("id", &later), ("answer", "2")]).await.text, "2. SQLite");

        assert_eq!(w.cli(&["runs", "cancel", "r"]).await.exits(0), "Decisions withdrawn: 1.\n");
        assert_eq!(verdict(&w.decision(&guarded).await), "cancelled");
    }
}

scenario! {
    async fn a_rule_sends_a_choice_to_the_policy_group_every_time(w) {
        let member = w.chat.person(5);
        w.slash(1, 1, "settings", &[("rule", "key:Deploy-Target=policy")]).await;
        has(&w.pipeline().post("/v1/decisions", in_run("deploy_target", json!({}))).await.refused(422, "invalid"), "policy group");
        w.slash(1, 1, "settings", &[("add_policy", &member)]).await;
        has(&w.slash(1, 1, "settings", &[("add_policy", &w.chat.person(1))]).await.text, "Only an owner in the policy group");
        w.admin().put("/v1/runs/r", json!({"mode": "replay", "preferences": {"deploy_target": "sqlite"}, "just_decide": true})).await.is(200);

        let request = in_run("deploy_target", json!({"request_id": "once"}));
        let (id, card) = w.posted(request.clone()).await;
        assert_eq!(card.pinged, [member.as_str()]);
        assert_eq!(w.pipeline().post("/v1/decisions", request).await.is(200)["authority"], "policy");
        w.click(1, &card, "1").await;
        has(&w.told(1).await, "Only this decision's owners");
        w.click(5, &card, "2").await;
        assert_eq!(verdict(&w.decision(&id).await), "sqlite person");

        let path = format!("/v1/decisions/{}/answer", w.ask(in_run("deploy_target", json!({}))).await);
        let theirs = w.new_token("default", json!({"role": "answer", "name": member})).await;
        theirs.post(&path, json!({"option": "sqlite"})).await.refused(403, "forbidden");
        w.cli(&["team", "set", "default", "--policy-tokens", "true"]).await.exits(0);
        w.new_token("default", json!({"role": "admin", "name": member})).await.post(&path, json!({"option": "sqlite"})).await.refused(403, "forbidden");
        theirs.post(&path, json!({"option": "sqlite"})).await.is(200);
    }
}

scenario! {
    async fn what_a_mode_decided_can_be_reviewed_and_overruled_in_chat(w) {
        let replay = json!({"mode": "replay", "preferences": {"b": "postgresql"}});
        for (key, run, source) in [("a", json!({"mode": "express"}), "express"), ("b", replay, "replay")] {
            w.pipeline().put("/v1/runs/r", run).await.is(200);
            let id = w.ask(in_run(key, json!({}))).await;
            assert_eq!(verdict(&w.decision(&id).await), format!("postgresql {source}"));
            let shown = w.slash(1, 1, "show", &[("id", &id)]).await;
            has(&shown.text, "1. PostgreSQL");
            lacks(&shown.text, "answered by");
            w.slash(1, 1, "overrule", &[("id", &id), ("answer", "2")]).await;
            assert_eq!(verdict(&w.decision(&id).await), "sqlite person");
        }
    }
}

scenario! {
    async fn cancelling_a_run_withdraws_its_cards(w) {
        let (id, card) = w.posted(in_run("a", json!({}))).await;
        assert!(!card.buttons.is_empty());
        w.cli(&["runs", "cancel", "r"]).await.exits(0);
        eventually("a card with no buttons", async || w.copies(&id).into_iter().find(|it| it.buttons.is_empty())).await;
        assert_eq!(verdict(&w.decision(&id).await), "cancelled");
    }
}
