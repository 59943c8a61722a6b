//! Several decisions in one message.

use crate::support::*;

fn batch() -> Value {
    let regions: Vec<String> = (1..=20).map(|n| format!("Region {n}")).collect();
    json!({"decisions": [
        database_with(json!({"key": "engine"})),
        {"question": "Which queue?", "options": ["Kafka", "NATS"]},
        {"question": "Which region?", "options": regions},
    ]})
}

async fn verdicts(w: &World, id: &str) -> Vec<String> {
    json::items(&w.admin().get(&format!("/v1/batches/{id}")).await.is(200)["decisions"])
        .map(verdict)
        .collect()
}

async fn press(w: &World, who: u32, card: &Shown, label: &str) -> Shown {
    w.click(who, card, label).await;
    w.reply(who).await
}

scenario! {
    async fn picks_survive_a_restart_and_one_confirm_commits_them_whole(w) {
        assert_eq!(w.pipeline().post("/v1/batches", batch()).await.is(201)["id"], "B-1");
        w.delivery_is("D-3", "delivered").await;
        let card = w.card_saying("B-1", "Which region?").await;
        has(&press(w, 7, &card, "Choose").await.text, "Only this decision's owners");
        press(w, 1, &press(w, 1, &card, "Choose").await, "2").await;
        w.restart().await;

        let second = press(w, 1, &card, "Choose").await;
        has(&second.text, "question 2 of 3");
        has(&press(w, 2, &card, "Choose").await.text, "question 1 of 3");
        let review = press(w, 1, &press(w, 1, &second, "1").await, "20").await;
        ["2. SQLite", "1. Kafka", "20. Region 20"].iter().for_each(|part| has(&review.text, part));
        let changed = press(w, 1, &press(w, 1, &review, "Change D-2").await, "2").await;
        has(&press(w, 1, &review, "Confirm").await.text, "has changed since you looked");
        assert_eq!(verdicts(w, "B-1").await, ["open"; 3]);

        press(w, 1, &changed, "Confirm").await;
        assert_eq!(verdicts(w, "B-1").await, ["sqlite person", "nats person", "region_20 person"]);
        assert_eq!(w.card_saying("B-1", "0 of 3 questions open").await.labels(), ["Change D-1", "Change D-2", "Change D-3"]);
        assert_eq!(w.calls(Call::Post), 1);
    }
}

scenario! {
    async fn typed_answers_skip_what_is_settled_and_a_mistake_names_its_question(w) {
        w.answer(&w.posted(database_with(json!({"key": "engine"}))).await.0, "sqlite").await;
        w.pipeline().post("/v1/batches", batch()).await.is(201);
        let card = w.card_saying("B-2", "remembered from D-1").await;
        // The cards of version 0.1.0 have this button.
        w.chat.press(1, &card, &card.button("Choose").replace(":next", ":type")).await;
        let form = w.modal().await;
        for (typed, reply) in [("1", "Which region?”: no answer"), ("1, 2, 3", "3 answers came for 2"), ("3, 1", "Which queue?”: 3 is not")] {
            w.chat.fill(1, &form, &[("answers", typed)]).await;
            has(&w.told(1).await, reply);
        }
        w.chat.fill(1, &form, &[("answers", "2, 7")]).await;
        let review = w.reply(1).await;

        w.answer("D-3", "kafka").await;
        has(&press(w, 1, &review, "Confirm").await.text, "has changed since you looked");
        press(w, 2, &w.slash(2, 1, "answer", &[("id", "B-2"), ("answer", "4")]).await, "Confirm").await;
        assert_eq!(verdicts(w, "B-2").await, ["sqlite memory", "kafka person", "region_4 person"]);
    }
}

scenario! {
    async fn each_member_keeps_its_own_deadline(w) {
        let members = json!([{"question": "Name?", "options": ["A"]}, database_with(json!({"deadline": "5m"}))]);
        w.pipeline().post("/v1/batches", json!({"decisions": members})).await.is(201);
        w.delivery_is("D-2", "delivered").await;
        w.clock.advance(300);
        has(&w.card_saying("B-1", "taken at the deadline").await.text, "1 of 2 questions open");
    }
}

#[tokio::test]
async fn a_batch_is_stored_whole_or_not_at_all_and_works_from_the_terminal() {
    let w = World::without_chat().await;
    for (members, message) in [
        (
            json!([database(), {"question": "", "options": ["A"]}]),
            "decisions[1].question",
        ),
        (
            json!([database(), database_with(json!({"authority": "policy"}))]),
            "decisions[1].authority",
        ),
        (json!(vec![database(); 11]), "limit of 10"),
    ] {
        has(
            &w.pipeline()
                .post("/v1/batches", json!({"decisions": members}))
                .await
                .refused(422, "invalid"),
            message,
        );
    }
    let file = w.folder.path().join("batch.json");
    std::fs::write(&file, batch().to_string()).unwrap();
    let asking = w.spawn(&["ask", "--file", file.to_str().unwrap()]);
    asking.says("Waiting for D-1").await;
    w.cli(&["answer", "B-1", "2,1,21"]).await.exits(2);
    assert_eq!(verdicts(&w, "B-1").await, ["open"; 3]);
    w.cli(&["answer", "B-1", "2,", "kafka,", "3"])
        .await
        .exits(0);
    assert_eq!(asking.end().await.exits(0), "SQLite\nKafka\nRegion 3\n");

    let once = json!({"decisions": [database_with(json!({"request_id": "a"})), database_with(json!({"request_id": "b"}))]});
    for status in [201, 200] {
        assert_eq!(
            w.pipeline()
                .post("/v1/batches", once.clone())
                .await
                .is(status)["id"],
            "B-4"
        );
    }
    w.finish().await;
}

#[tokio::test]
async fn answers_that_could_land_on_the_wrong_question_or_option_are_refused() {
    let w = World::without_chat().await;
    let workers =
        json!({"question": "How many workers?", "options": ["2", "4", "1"], "request_id": "a"});
    let table =
        json!({"question": "The old table?", "options": ["Keep", "Drop"], "request_id": "b"});
    w.pipeline()
        .post("/v1/batches", json!({"decisions": [workers, table]}))
        .await
        .is(201);
    w.pipeline()
        .post("/v1/batches", json!({"decisions": [table, workers]}))
        .await
        .refused(409, "conflict");
    for answers in ["2,1", "#2,,1"] {
        w.cli(&["answer", "B-1", answers]).await.exits(2);
    }
    w.cli(&["answer", "B-1", "#2,1", "--note", "only staging"])
        .await
        .exits(2);
    w.cli(&["revise", "D-2", "-o", "Drop", "-o", "Keep"])
        .await
        .exits(0);
    w.admin()
        .post("/v1/batches/B-1/answer", json!({"answers": "#2,1"}))
        .await
        .refused(409, "conflict");
    w.cli(&["answer", "D-2", "Keep"]).await.exits(0);
    w.cli(&["answer", "B-1", "#2"]).await.exits(0);
    assert_eq!(w.decision("D-1").await["resolution"]["label"], "4");
    w.finish().await;
}

#[tokio::test]
async fn a_batchs_id_serves_to_show_it_wait_for_it_and_cancel_it() {
    let w = World::without_chat().await;
    for _ in 0..2 {
        let members =
            json!([database(), {"question": "Which queue?", "options": ["Kafka", "NATS"]}]);
        w.pipeline()
            .post("/v1/batches", json!({"decisions": members}))
            .await
            .is(201);
    }
    has(
        w.cli(&["show", "B-1"]).await.exits(0),
        "D-2 · Decision — Which queue?",
    );
    assert_eq!(w.cli(&["wait", "B-1", "--no-wait"]).await.exits(75), "");
    let waiting = w.spawn(&["wait", "b-1"]);
    waiting.says("Waiting for D-1").await;
    w.cli(&["answer", "B-1", "2,2"]).await.exits(0);
    assert_eq!(waiting.end().await.exits(0), "SQLite\nNATS\n");
    w.cli(&["overrule", "B-1", "1,1"]).await.exits(2);

    w.answer("D-3", "sqlite").await;
    w.cli(&["cancel", "B-3"]).await.exits(0);
    assert_eq!(verdicts(&w, "B-3").await, ["sqlite person", "cancelled"]);
    assert_eq!(w.cli(&["wait", "B-3"]).await.exits(4), "");
    w.cli(&["show", "B-2"]).await.exits(2);
    w.finish().await;
}

scenario! {
    async fn whatever_takes_an_answer_says_under_which_key_it_is_remembered(w) {
        let members = json!({"decisions": [
            database_with(json!({"key": "engine", "project": "shop"})),
            {"question": "Which queue?", "options": ["Kafka", "NATS"], "project": "shop"},
        ]});
        w.pipeline().post("/v1/batches", members).await.is(201);
        let reach = "remembered as engine for the project";
        let card = w.card_saying("B-1", reach).await;
        assert_eq!(card.text.matches("remembered as").count(), 1);

        let with_a_key = press(w, 1, &card, "Choose").await;
        has(&with_a_key.text, reach);
        let without_a_key = press(w, 1, &with_a_key, "2").await;
        has(&without_a_key.text, "Which queue?");
        lacks(&without_a_key.text, "remembered as");
        let review = press(w, 1, &without_a_key, "1").await;
        has(&review.text, "ready to confirm");
        has(&review.text, reach);
    }
}
