//! The owner judges what the agents did not.

use super::*;

fn plain() -> Value {
    with(
        orders(),
        json!({"question": "Which database would the orders service use?", "options": ["SQLite", "PostgreSQL"]}),
    )
}

scenario! {
    async fn after_an_answer_its_look_alikes_are_offered_and_confirmed_at_once(w) {
        let (_, card) = w.posted(orders()).await;
        w.ask(json!({"question": "Logo colour?", "options": ["Red", "Blue"], "project": "shop"})).await;
        w.ask(plain()).await;
        w.ask(storage(json!({}))).await;
        w.ask(with(orders(), json!({"question": "Which database should the users service use?"}))).await;
        w.ask(with(plain(), json!({"reversible": false}))).await;
        w.ask(with(plain(), json!({"project": "blog"}))).await;
        let queue = w.slash(1, 1, "pending", &[]).await.text;
        assert_eq!(queue.matches("looks like D-1").count(), 3, "{queue}");
        lacks(&queue, "Logo");

        let offer = w.click_for_reply(1, &card, "1. PostgreSQL").await;
        has(&offer.text, "3 open questions look like D-1");
        has(&offer.text, "Storage for order records?");
        has(&offer.text, "It would get 2. Postgres in Docker");
        assert_eq!(offer.text.matches('☑').count(), 1, "{}", offer.text);
        has(&offer.text, "☑ It gets 2. PostgreSQL");
        assert_eq!(w.verdict_of("D-3").await, "open");

        let offer = w.click_for_reply(1, &offer, "2. Postgres in Docker").await;
        let of_users = |(label, id): &&(String, String)| label == "Not the same" && id.contains("5.x");
        let only_that = Shown { buttons: Vec::from_iter(offer.buttons.iter().find(of_users).cloned()), ..offer };
        let offer = w.click_for_reply(1, &only_that, "Not the same").await;
        has(&w.click_for_reply(1, &offer, "Confirm").await.text, "D-5 stays open");
        for (id, expected) in [("D-3", "postgresql person"), ("D-4", "postgres_in_docker person"), ("D-5", "open"), ("D-6", "open"), ("D-7", "open")] {
            assert_eq!(w.verdict_of(id).await, expected);
        }
        let pairings = w.admin().get("/v1/pairings").await.is(200);
        let verdicts = json::items(&pairings["pairings"]).map(|pairing| format!("{} {}", json::text(&pairing["second"]["id"]), pairing["same"]));
        let mut verdicts: Vec<String> = verdicts.collect();
        verdicts.sort();
        assert_eq!(verdicts, ["D-3 true", "D-4 true", "D-5 false"]);

        // Asked again, the confirmed one is ticked, and the refused one is not offered.
        w.ask(orders()).await;
        w.ask(storage(json!({}))).await;
        let offer = w.click_for_reply(1, &w.live_card("D-8").await, "2. SQLite").await;
        has(&offer.text, "1 open question looks like D-8");
        has(&offer.text, "☑ It gets 1. Embedded SQLite");
    }
}

scenario! {
    async fn a_tick_does_not_outlive_a_change_of_the_question_and_only_an_owner_confirms(w) {
        let (_, card) = w.posted(orders()).await;
        w.ask(plain()).await;
        let offer = w.click_for_reply(1, &card, "1. PostgreSQL").await;
        w.click_for_reply(3, &offer, "Confirm").await;
        w.pipeline().post("/v1/decisions/D-2/revise", json!({"options": ["PostgreSQL", "Drop all orders"]})).await.is(200);
        let offer = w.click_for_reply(1, &offer, "Confirm").await;
        has(&offer.text, "Drop all orders");
        lacks(&offer.text, "☑");
        assert_eq!(w.verdict_of("D-2").await, "open");
    }
}

scenario! {
    async fn a_look_alike_that_cannot_be_shown_whole_must_be_opened(w) {
        w.ask(orders()).await;
        w.ask(with(plain(), json!({"context": "It matters. ".repeat(100)}))).await;
        let offer = w.slash(1, 1, "answer", &[("id", "D-1"), ("answer", "1")]).await;
        assert_eq!(offer.labels(), ["Open D-2", "Not the same", "Next decision ›"]);
    }
}

scenario! {
    async fn what_a_card_says_that_you_chose_follows_an_overrule(w) {
        w.answer(&w.ask(orders()).await, "postgresql").await;
        w.ask(plain()).await;
        has(&w.live_card("D-2").await.text, "You chose PostgreSQL for D-1");
        w.cli(&["overrule", "D-1", "2"]).await.exits(0);
        has(&w.live_card("D-2").await.text, "You chose SQLite for D-1");
    }
}
