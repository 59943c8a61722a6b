//! What silence, modes and bulk actions may not do.

use super::*;

fn starred(question: &str, fields: Value) -> Value {
    let request = json!({"question": question, "options": ["Yes", "No"], "recommendation": {"option": "yes"}, "run": "night", "project": "shop"});
    with(request, fields)
}

fn drop_table(fields: Value) -> Value {
    with(
        starred(
            "Drop the legacy_orders table?",
            json!({"reversible": false}),
        ),
        fields,
    )
}

#[tokio::test]
async fn a_lapsed_deadline_carries_on_only_for_its_own_asker() {
    let mut w = World::without_chat().await;
    w.change_team(json!({"deadline": "5m"})).await;
    w.ask(starred("Name the helper?", json!({"agent": "ada"})))
        .await;
    w.clock.advance(200);
    w.ask(starred("Add an index?", json!({"agent": "bob"})))
        .await;
    w.clock.advance(100);
    w.settled("D-1").await;
    w.restart().await;
    assert_eq!(w.verdict_of("D-2").await, "open");
    for (fields, expected) in [
        (json!({"agent": "bob"}), "open"),
        (json!({"agent": "ada", "project": "blog"}), "open"),
        (json!({"agent": "ada", "reversible": false}), "open"),
        (json!({"agent": "ada"}), "yes defaults"),
    ] {
        assert_eq!(
            verdict(&w.asked(starred("Drop the table?", fields.clone())).await),
            expected,
            "{fields}"
        );
    }
}

scenario! {
    async fn only_a_person_settles_what_is_irreversible(w) {
        for (run, settings) in [("express", json!({"mode": "express"})), ("replay", json!({"mode": "replay", "preferences": {"drop": "yes"}})), ("just", json!({"just_decide": true}))] {
            w.admin().put(&format!("/v1/runs/{run}"), settings).await.is(200);
            assert_eq!(verdict(&w.asked(drop_table(json!({"run": run, "key": "drop"}))).await), "open", "{run}");
        }
        let card = w.live_card("D-1").await;
        has(&card.text, "cannot be undone");
        has(&card.text, "It waits until someone answers");
        assert!(!card.labels().contains(&"Just decide…"));
        w.admin().post("/v1/decisions/D-1/answer", json!({"defaults": true})).await.is(422);
        let digest = w.slash(1, 1, "digest", &[]).await;
        has(&w.click_for_reply(1, &digest, "Accept ★s").await.text, "No other choice that waits");

        let (id, _) = w.posted(drop_table(json!({"deadline": "1m"}))).await;
        w.clock.advance(60);
        assert_eq!(w.settled(&id).await["state"], "expired");
    }
}

#[tokio::test]
async fn an_irreversible_choice_is_remembered_only_for_the_identical_request() {
    let w = World::without_chat().await;
    let keyed = |fields| with(drop_table(json!({"key": "drop"})), fields);
    w.answer(&w.ask(keyed(json!({}))).await, "yes").await;
    assert_eq!(verdict(&w.asked(keyed(json!({}))).await), "yes memory");
    assert_eq!(
        verdict(
            &w.asked(keyed(json!({"question": "Drop the customers table?"})))
                .await
        ),
        "open"
    );
}

scenario! {
    async fn a_rule_makes_choices_irreversible_open_ones_too(w) {
        let request = starred("Drop the table?", json!({"key": "drop", "request_id": "r"}));
        w.posted(request.clone()).await;
        w.slash(1, 1, "settings", &[("rule", "key:drop=irreversible")]).await;
        has(&w.card_saying("D-1", "cannot be undone").await.text, "It waits until someone answers");
        assert_eq!(w.pipeline().post("/v1/decisions", request).await.is(200)["reversible"], false);
    }
}

scenario! {
    async fn a_team_can_let_its_deadline_take_the_star_of_a_hooks_question(w) {
        let relayed = |question| starred(question, json!({"authority": "owner", "assumed_authority": true, "deadline": "never"}));
        w.posted(relayed("Name the helper?")).await;
        assert_eq!(w.decision("D-1").await["deadline_at"], Value::Null);
        w.slash(1, 1, "settings", &[("hook_defaults", "on")]).await;
        w.card_saying("D-1", "option 1 is taken.").await;
        w.clock.advance(3_600);
        assert_eq!(verdict(&w.settled("D-1").await), "yes deadline");

        // The lapse is for that one question, and a rule or the setting takes the deadline away again.
        assert_eq!(verdict(&w.asked(starred("Add an index?", json!({"deadline": "never"}))).await), "open");
        for change in [json!({"rules": ["category:general=owner"]}), json!({"hook_defaults": false})] {
            w.change_team(json!({"rules": [], "hook_defaults": true})).await;
            let (id, _) = w.posted(with(relayed("Rename the file?"), json!({"context": change.to_string()}))).await;
            assert_ne!(w.decision(&id).await["deadline_at"], Value::Null);
            w.change_team(change).await;
            assert_eq!(w.decision(&id).await["deadline_at"], Value::Null);
        }
    }
}

#[tokio::test]
async fn what_silence_took_under_a_key_is_remembered_for_that_asker_alone() {
    let w = World::without_chat().await;
    let named = |agent| {
        starred(
            "Name the helper?",
            json!({"key": "name", "deadline": "5m", "agent": agent}),
        )
    };
    w.ask(named("ada")).await;
    w.clock.advance(300);
    w.settled("D-1").await;
    assert_eq!(verdict(&w.asked(named("ada")).await), "yes memory");
    assert_eq!(verdict(&w.asked(named("bob")).await), "open");
}

#[tokio::test]
async fn no_agent_is_told_to_act_on_an_earlier_irreversible_answer() {
    let w = World::without_chat().await;
    w.answer(&w.ask(drop_table(json!({"run": null}))).await, "yes")
        .await;
    w.answer(&w.ask(orders()).await, "sqlite").await;
    let standing = w
        .pipeline()
        .get("/v1/precedents?project=shop")
        .await
        .is(200);
    let ids = json::items(&standing["precedents"]).map(|decision| json::text(&decision["id"]));
    assert_eq!(Vec::from_iter(ids), ["D-2"]);
}
