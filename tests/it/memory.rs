//! Nobody is asked twice.

use crate::support::*;

fn keyed(fields: Value) -> Value {
    with(
        database_with(json!({"key": "engine", "project": "shop"})),
        fields,
    )
}

scenario! {
    async fn a_keyed_answer_comes_back_at_once_and_pings_nobody(w) {
        let (first, card) = w.posted(keyed(json!({}))).await;
        has(&card.text, "remembered as engine for the project");
        w.click(1, &card, "2").await;
        w.card_saying(&first, "answered by").await;
        w.clock.advance(1);
        w.restart().await;

        let again = w.asked(keyed(json!({"run": "later", "question": "Engine?", "options": ["SQLite", "PostgreSQL"]}))).await;
        let resolution = &again["resolution"];
        assert_eq!(verdict(&again), "sqlite memory");
        assert_eq!((&resolution["number"], &resolution["by"]), (&json!(1), &json!(w.chat.person(1))));
        assert_eq!((&resolution["at"], &resolution["recalled_from"]), (&json!("2027-01-15T08:00:00Z"), &json!(first)));
        has(&w.slash(1, 1, "show", &[("id", "2")]).await.text, "remembered from D-1");
        assert_eq!(w.calls(Call::Post), 1);

        has(&w.slash(7, 1, "memory", &[]).await.text, "engine");
        has(&w.slash(7, 1, "forget", &[("key", "engine")]).await.text, "Only an owner");
        has(&w.slash(2, 1, "forget", &[("key", "Engine")]).await.text, "Forgotten");
        has(&w.posted(keyed(json!({}))).await.1.text, "You chose SQLite for D-1");
    }
}

scenario! {
    async fn an_answer_that_no_longer_fits_is_asked_again_and_the_card_says_why(w) {
        let (_, card) = w.posted(keyed(json!({}))).await;
        w.click(1, &card, "2").await;
        for (fields, why) in [
            (json!({"options": ["PostgreSQL", "MySQL"]}), "no longer offered"),
            (json!({"options": ["PostgreSQL", {"label": "SQLite", "status": "unavailable"}]}), "not available now"),
            (json!({"options": ["PostgreSQL", {"id": "sqlite", "label": "Drop all tables"}]}), "has changed"),
            (json!({"owners": [w.chat.person(2)]}), "not among those asked"),
            (json!({"authority": "owner", "question": "Which, for payroll?"}), "question or its details were different"),
        ] {
            has(&w.posted(keyed(fields)).await.1.text, why);
        }
        assert_eq!(verdict(&w.asked(keyed(json!({"authority": "owner"}))).await), "sqlite memory");
    }
}

scenario! {
    async fn askers_of_one_key_share_a_card(w) {
        let ask = |run: &str| keyed(json!({"run": run, "scope": "project"}));
        let (first, _) = w.posted(ask("a")).await;
        for run in ["b", "c", "d", "e"] {
            assert_eq!(w.asked(ask(run)).await["shares"], first);
        }
        w.card_saying(&first, "5 waiting").await;
        has(&w.slash(1, 1, "pending", &[]).await.text, "1 decision waits");
        w.pipeline().post("/v1/runs/a/cancel", json!({})).await.is(200);

        w.click(1, &w.card_saying("D-2", "4 waiting").await, "2").await;
        for id in ["D-2", "D-3", "D-4"] {
            assert_eq!(verdict(&w.pipeline().get(&format!("/v1/decisions/{id}")).await.is(200)), "sqlite person");
        }
        w.card_saying("D-2", "picked up by 3 of 4").await;
        assert_eq!((verdict(&w.decision(&first).await), w.calls(Call::Post)), ("cancelled".to_owned(), 1));
    }
}

scenario! {
    async fn an_overrule_changes_memory_and_what_was_recalled_and_names_the_runs(w) {
        let (first, card) = w.posted(keyed(json!({"run": "a", "scope": "project"}))).await;
        w.click(1, &card, "2").await;
        let recalled = w.ask(keyed(json!({"run": "b"}))).await;
        has(&w.slash(7, 1, "overrule", &[("id", &first), ("answer", "1")]).await.text, "Only this decision's owners");

        w.click(2, &w.slash(2, 1, "show", &[("id", &first)]).await, "Change").await;
        w.chat.submit(2, &w.modal().await, "audit needs", Some(1)).await;
        has(&w.told(2).await, "Runs that used the old answer: a, b");

        let decision = w.decision(&first).await;
        assert_eq!((verdict(&decision), &decision["round"]), ("postgresql person".to_owned(), &json!(2)));
        assert_eq!((&decision["rounds"][0]["resolution"]["by"], &decision["rounds"][0]["ended"]), (&json!(w.chat.person(1)), &json!("overruled")));
        assert_eq!(verdict(&w.decision(&recalled).await), "postgresql memory");
        assert_eq!(verdict(&w.asked(keyed(json!({"run": "c"}))).await), "postgresql memory");
        w.card_saying(&first, "2. SQLite overruled").await;
        let events = w.admin().get("/v1/events").await.is(200);
        assert_eq!(json::items(&events["events"]).find(|it| it["type"] == "decision.overruled").unwrap()["runs"], json!(["a", "b"]));
    }
}

#[tokio::test]
async fn memory_reaches_as_far_as_its_scope_and_the_narrowest_wins() {
    let w = World::without_chat().await;
    let recalled = async |fields: Value| verdict(&w.asked(database_with(fields)).await);
    w.answer(
        &w.ask(database_with(
            json!({"key": "k", "run": "a", "project": "shop"}),
        ))
        .await,
        "sqlite",
    )
    .await;
    w.answer(
        &w.ask(database_with(json!({"key": "k"}))).await,
        "postgresql",
    )
    .await;
    assert_eq!(
        recalled(json!({"key": "k", "run": "a"})).await,
        "sqlite memory"
    );
    assert_eq!(
        recalled(json!({"key": "k", "run": "b", "project": "shop"})).await,
        "postgresql memory"
    );
    assert_eq!(recalled(json!({"key": "k", "scope": "none"})).await, "open");

    w.answer(&w.ask(database_with(json!({"run": "a"}))).await, "sqlite")
        .await;
    assert_eq!(recalled(json!({"run": "a"})).await, "sqlite memory");
    assert_eq!(recalled(json!({"run": "b"})).await, "open");

    w.admin()
        .post("/v1/teams", json!({"name": "ops"}))
        .await
        .is(201);
    assert_eq!(
        verdict(
            &w.admin()
                .in_team("ops")
                .post("/v1/decisions", database_with(json!({"key": "k"})))
                .await
                .is(201)
        ),
        "open"
    );
    w.pipeline()
        .send(reqwest::Method::DELETE, "/v1/memory?key=k", String::new())
        .await
        .refused(403, "forbidden");
    assert_eq!(
        w.cli(&["memory", "list", "k"])
            .await
            .exits(0)
            .lines()
            .count(),
        2
    );
    assert_eq!(
        w.cli(&["memory", "forget", "k", "--scope", "run"])
            .await
            .exits(0),
        "Answers forgotten: 1.\n"
    );
    assert_eq!(
        recalled(json!({"key": "k", "run": "a"})).await,
        "postgresql memory"
    );
    w.finish().await;
}

#[tokio::test]
async fn silence_neither_replaces_a_persons_answer_nor_takes_what_failed_or_what_a_new_rule_guards()
{
    let w = World::without_chat().await;
    let asking =
        |key: &str, fields: Value| with(database_with(json!({"key": key, "run": "r"})), fields);
    w.answer(&w.ask(asking("kept", json!({}))).await, "sqlite")
        .await;
    let other = w
        .ask(asking(
            "kept",
            json!({"options": ["PostgreSQL", "MySQL"], "deadline": "1m"}),
        ))
        .await;
    let failing = w.ask(asking("failed", json!({}))).await;
    w.answer(&failing, "postgresql").await;
    w.cli(&["outcome", &failing, "failed"]).await.exits(0);
    let again = w.ask(asking("failed", json!({"deadline": "1m"}))).await;
    let ruled = w.ask(asking("ruled", json!({"deadline": "1m"}))).await;
    w.cli(&["team", "set", "default", "--rule", "key:ruled=owner"])
        .await
        .exits(0);

    w.clock.advance(60);
    for (id, ending) in [
        (other, "postgresql deadline"),
        (again, "expired"),
        (ruled, "expired"),
    ] {
        assert_eq!(verdict(&w.settled(&id).await), ending);
    }
    assert_eq!(
        verdict(&w.asked(asking("kept", json!({}))).await),
        "sqlite memory"
    );
    w.finish().await;
}

scenario! {
    async fn a_similar_past_decision_is_a_hint_and_settles_nothing(w) {
        let past = w.ask(database_with(json!({"question": "Which database for the orders service?"}))).await;
        w.admin().post(&format!("/v1/decisions/{past}/answer"), json!({"option": "sqlite"})).await.is(200);
        let (id, card) = w.posted(database_with(json!({"question": "Which database for the orders service now?"}))).await;
        has(&card.text, "You chose SQLite for D-1, “Which database for the orders service?”");
        assert_eq!(verdict(&w.decision(&id).await), "open");
    }
}
