//! `same_as`: joining an open precedent's card, or taking a settled one's answer.

use super::*;

async fn joined(w: &World) -> Shown {
    w.posted(orders()).await;
    w.ask(storage(json!({"same_as": "D-1", "session": "bob"})))
        .await;
    w.card_saying("D-1", "Storage for order records?").await
}

scenario! {
    async fn a_joiner_is_listed_in_its_own_words_and_gets_the_question_with_the_answer(w) {
        let card = joined(w).await;
        has(&card.text, "bob");
        w.restart().await;
        w.click(1, &card, "1. PostgreSQL").await;
        let resolution = w.settled("D-2").await["resolution"].clone();
        let question = "Which database should the orders service use?";
        assert_eq!(
            json!([resolution["source"], resolution["recalled_from"], resolution["option"], resolution["label"]]),
            json!(["precedent", "D-1", null, null])
        );
        assert_eq!(resolution["custom"], format!("D-1 asked “{question}” The answer was: PostgreSQL"));
        assert_eq!(resolution["precedent"]["question"], question);
        has(&w.card_saying("D-1", "Also the answer for").await.text, "1. PostgreSQL");
        assert_eq!(w.saying(1, "").len(), 1);

        let digest = w.slash(1, 1, "digest", &[]).await;
        has(digest.text.split("without you").nth(1).unwrap(), "Storage for order records?");
        has(&w.click_for_reply(1, &digest, "Figures").await.text.replace('*', ""), "Never needed a person: 1");
    }
}

#[tokio::test]
async fn yes_to_one_question_is_never_handed_over_as_yes_to_its_opposite() {
    let w = World::without_chat().await;
    let allow =
        json!({"question": "Allow weekend bookings?", "options": ["Yes", "No"], "project": "shop"});
    w.answer(&w.ask(allow).await, "yes").await;
    let arguments = [
        "ask",
        "Block weekend bookings?",
        "-o",
        "Yes",
        "-o",
        "No",
        "--project",
        "shop",
        "--same-as",
        "D-1",
    ];
    assert_eq!(
        w.cli(&arguments).await.exits(0),
        "D-1 asked “Allow weekend bookings?” The answer was: Yes\n"
    );

    for (named, reason) in [
        ("D-2", "not by a person's answer"),
        ("D-9", "there is no D-9"),
    ] {
        let reply = w
            .pipeline()
            .post("/v1/decisions", storage(json!({"same_as": named})))
            .await;
        has(&reply.refused(422, "invalid"), reason);
    }
    let approval =
        json!({"question": "Deploy?", "kind": "approval", "project": "shop", "same_as": "D-1"});
    has(
        &w.pipeline()
            .post("/v1/decisions", approval)
            .await
            .refused(422, "invalid"),
        "an approval",
    );
    w.cli(&["memory", "keep", "D-2", "--scope", "team"])
        .await
        .exits(1);
}

scenario! {
    async fn an_owner_splits_a_joiner_off_and_it_cannot_join_again_until_that_is_forgotten(w) {
        let card = joined(w).await;
        let list = w.click_for_reply(3, &card, "Split one off").await;
        has(&w.click_for_reply(3, &list, "Split off D-2").await.text, "owner");
        let list = w.click_for_reply(1, &card, "Split one off").await;
        has(&w.click_for_reply(1, &list, "Split off D-2").await.text, "a card of its own");
        has(&w.live_card("D-2").await.text, "Embedded SQLite");
        lacks(&w.live_card("D-1").await.text, "Storage");
        w.click(1, &card, "1. PostgreSQL").await;
        w.settled("D-1").await;
        assert_eq!(w.verdict_of("D-2").await, "open");

        assert_eq!(precedents(w, storage(json!({}))).await, ["D-2"]);
        let again = storage(json!({"same_as": "D-1"}));
        has(&w.pipeline().post("/v1/decisions", again.clone()).await.refused(422, "invalid"), "a person has said");
        let pairings = w.click_for_reply(1, &w.slash(1, 1, "memory", &[]).await, "Paired questions").await;
        has(&pairings.text, "is not the same as");
        has(&w.click_for_reply(1, &pairings, "Forget").await.text, "No questions have been paired");
        assert_eq!(w.asked(again).await["resolution"]["source"], "precedent");
    }
}

scenario! {
    async fn no_joiner_is_stranded_however_its_precedent_ends(w) {
        for ending in ["cancel", "deadline", "rule", "revise", "failure"] {
            let first = with(orders(), json!({"project": ending, "key": ending, "recommendation": {"option": "sqlite"}, "deadline": "5m"}));
            let (first, _) = w.posted(first).await;
            let joiner = w.ask(storage(json!({"project": ending, "same_as": first}))).await;
            w.idle().await;
            match ending {
                "cancel" => _ = w.cli(&["cancel", &first]).await.exits(0),
                "deadline" => w.clock.advance(300),
                "revise" => _ = w.pipeline().post(&format!("/v1/decisions/{first}/revise"), json!({"question": "Which cache?"})).await.is(200),
                "rule" => w.change_team(json!({"rules": ["key:rule=irreversible"]})).await,
                _ => {
                    w.answer(&first, "sqlite").await;
                    let failed = json!({"round": 1, "result": "failed"});
                    w.pipeline().post(&format!("/v1/decisions/{joiner}/outcome"), failed).await.is(200);
                }
            }
            has(&w.live_card(&joiner).await.text, "Embedded SQLite");
            let stored = w.decision(&joiner).await;
            assert_eq!(json!([stored["state"], stored["shares"]]), json!(["open", null]), "{ending}");
        }
    }
}

scenario! {
    async fn an_overrule_of_either_reaches_the_agent(w) {
        let hear = async |agent: &str| {
            let notices = w.pipeline().put(&format!("/v1/sessions/{agent}"), json!({})).await.is(200);
            notices.to_string()
        };
        w.click(1, &joined(w).await, "1. PostgreSQL").await;
        w.settled("D-2").await;
        w.ask(storage(json!({"question": "Where are orders kept?", "same_as": "D-1", "session": "cy", "agent": "cy"}))).await;
        w.cli(&["overrule", "D-1", "2", "--note", "It is small"]).await.exits(0);
        for agent in ["bob", "cy"] {
            has(&hear(agent).await, "The answer was: SQLite”. Follow the new answer");
            has(&hear(agent).await, "It is small");
        }
        w.card_saying("D-1", "0 of 2 agents have been told").await;

        w.cli(&["overrule", "D-2", "2"]).await.exits(0);
        has(&hear("bob").await, "to “Postgres in Docker”");
        assert_eq!(w.verdict_of("D-1").await, "sqlite person");
        let again = w.pipeline().post("/v1/decisions", storage(json!({"same_as": "D-1"}))).await;
        has(&again.refused(422, "invalid"), "a person has said");
        assert_eq!(w.decision("D-3").await["resolution"]["precedent"]["answer"], "SQLite");
        w.idle().await;
        has(&w.card("D-1").await.text, "2. SQLite");
    }
}

#[tokio::test]
async fn an_answer_to_a_joiner_is_for_it_alone_and_an_ask_token_splits_nothing() {
    let w = World::without_chat().await;
    w.ask(orders()).await;
    for (same_as, question) in [
        ("D-1", "Order storage?"),
        ("D-2", "Order engine?"),
        ("D-1", "Order files?"),
        ("D-1", "Order files?"),
    ] {
        assert_eq!(
            w.asked(storage(json!({"same_as": same_as, "question": question})))
                .await["shares"],
            "D-1"
        );
    }
    w.answer("D-2", "embedded_sqlite").await;
    w.pipeline()
        .post("/v1/decisions/D-3/split", json!({}))
        .await
        .is(403);
    w.cli(&["split", "D-4"]).await.exits(0);
    assert_eq!(
        [w.verdict_of("D-1").await, w.verdict_of("D-3").await],
        ["open", "open"]
    );
    w.answer("D-1", "postgresql").await;
    assert_eq!(
        w.decision("D-3").await["resolution"]["recalled_from"],
        "D-1"
    );
    assert_eq!(
        [w.verdict_of("D-4").await, w.verdict_of("D-5").await],
        ["open", "open"]
    );
    has(w.cli(&["memory", "pairings"]).await.exits(0), "is not");
    has(
        w.cli(&["memory", "unpair", "D-4"]).await.exits(0),
        "forgotten: 1",
    );
}

scenario! {
    async fn erasing_a_persons_words_reaches_the_quotes_of_them(w) {
        w.chat.submit(1, &w.open_form(1, &joined(w).await).await, "Ask my sister", None).await;
        let by = w.settled("D-2").await["resolution"]["by"].clone();
        w.admin().post("/v1/erasures", json!({"person": by})).await.is(200);
        assert_eq!(w.verdict_of("D-2").await, "cancelled");
        lacks(&w.admin().get("/v1/events").await.is(200).to_string(), "sister");
        assert!(precedents(w, orders()).await.is_empty());
    }
}

#[tokio::test]
async fn after_a_precedents_answer_has_failed_nothing_takes_it_again() {
    let w = World::without_chat().await;
    w.answer(&w.ask(orders()).await, "sqlite").await;
    let request = storage(json!({
        "same_as": "D-1", "run": "night", "deadline": "5m", "recommendation": {"option": "embedded_sqlite"},
    }));
    let id = w.ask(request.clone()).await;
    let failed = json!({"round": 1, "result": "failed"});
    let path = format!("/v1/decisions/{id}/outcome");
    let reopened = w.pipeline().post(&path, failed).await.is(200);
    assert_eq!(reopened["state"], "open");
    assert_eq!(reopened["recommendation"], Value::Null);

    let again = w.pipeline().post("/v1/decisions", request).await;
    has(&again.refused(422, "invalid"), "failed in this run");
}

#[tokio::test]
async fn a_persons_answer_to_the_request_itself_comes_before_the_precedents() {
    let w = World::without_chat().await;
    w.answer(&w.ask(orders()).await, "postgresql").await;
    let keyed = storage(json!({"key": "storage"}));
    w.answer(&w.ask(keyed.clone()).await, "embedded_sqlite")
        .await;
    let id = w.ask(with(keyed, json!({"same_as": "D-1"}))).await;
    assert_eq!(w.verdict_of(&id).await, "embedded_sqlite memory");
}

scenario! {
    async fn an_owner_sees_what_sets_a_joiner_apart(w) {
        w.posted(orders()).await;
        let options = json!([{"label": "Embedded SQLite", "description": "Thrown away after each test"}]);
        w.ask(storage(json!({"same_as": "D-1", "context": "For the test suite only", "options": options}))).await;
        let card = w.card_saying("D-1", "For the test suite only").await;
        assert!(!w.slash(1, 1, "pending", &[]).await.labels().contains(&"1. PostgreSQL"));
        has(&w.click_for_reply(1, &card, "Split one off").await.text, "Thrown away after each test");
    }
}

#[tokio::test]
async fn an_overrule_reaches_a_joiner_whose_precedent_left_the_card_to_a_sharer() {
    let w = World::without_chat().await;
    for _ in 0..2 {
        w.ask(with(orders(), json!({"key": "database"}))).await;
    }
    w.ask(storage(json!({"same_as": "D-1"}))).await;
    w.cli(&["cancel", "D-1"]).await.exits(0);
    w.answer("D-2", "postgresql").await;
    w.cli(&["overrule", "D-2", "2"]).await.exits(0);
    assert_eq!(
        w.decision("D-3").await["resolution"]["precedent"]["answer"],
        "SQLite"
    );
}
