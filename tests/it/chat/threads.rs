//! What an owner writes: in a card's thread, in a form, or in a message that becomes a decision.

use crate::support::*;

/// Discord cannot reply in private to a message, so it writes to the person directly.
async fn offer(w: &World, route: Route, who: u32, part: &str) -> Shown {
    if route == Route::DiscordGateway {
        return w.nth_saying(DIRECT + who, part, 1).await;
    }
    let offer = w.reply(who).await;
    assert!(offer.thread.is_some(), "it left the thread");
    has(&offer.text, part);
    offer
}

/// Discord tells a bot of messages only over the gateway.
const HEARING: [Route; 3] = [Route::SlackSocket, Route::SlackHttp, Route::DiscordGateway];

#[tokio::test]
async fn a_reply_in_the_thread_is_offered_as_an_answer_or_a_question() {
    for route in HEARING {
        let w = World::on(route).await;
        let (id, card) = w.posted(database()).await;
        w.chat.write_in_thread(7, &card, "1").await;
        w.chat.write_in_thread(1, &card, "what does 2 cost?").await;
        let asking = offer(&w, route, 1, "what does 2 cost?").await;
        assert_eq!(asking.labels()[0], "Ask the agent");
        assert_eq!(w.event_types().await, ["decision.created"]);
        w.click_for_reply(1, &asking, "Ask the agent").await;
        assert_eq!(
            w.decision(&id).await["discussion"][0]["text"],
            "what does 2 cost?"
        );

        w.chat.write_in_thread(2, &card, "2").await;
        let answering = offer(&w, route, 2, "You wrote").await;
        assert_eq!(w.verdict_of(&id).await, "open");
        has(
            &w.click_for_reply(1, &answering, "Answer 2. SQLite")
                .await
                .text,
            "No words of yours",
        );
        w.click_for_reply(2, &answering, "Answer 2. SQLite").await;
        assert_eq!(w.verdict_of(&id).await, "sqlite person");
        assert_eq!(w.card_saying(&id, "answered by").await.id, card.id);
        assert!(w.saying(DIRECT + 7, "").is_empty());
        w.finish().await;
    }
}

#[tokio::test]
async fn words_that_discord_hides_from_the_bot_still_get_a_way_in() {
    let w = World::on(Route::DiscordGateway).await;
    let (_, card) = w.posted(database()).await;
    w.chat.write_in_thread(1, &card, "").await;
    let offer = offer(&w, Route::DiscordGateway, 1, "may not read").await;
    has(&w.click_for_reply(1, &offer, "Open").await.text, "SQLite");
    w.finish().await;
}

#[tokio::test]
async fn on_slack_words_beside_a_file_count_and_a_link_keeps_its_address() {
    let w = World::on(Route::SlackHttp).await;
    let (_, card) = w.posted(database()).await;
    w.slack.event(json!({
        "type": "message", "subtype": "file_share", "user": "U1", "channel": "C1", "thread_ts": card.id,
        "ts": "1800000100.000001", "text": "see <https://example.com/costs|the costs>",
    })).await;
    has(&w.told(1).await, "the costs (https://example.com/costs)");
    w.finish().await;
}

scenario! {
    async fn typed_answers_are_read_alike_in_the_form_and_in_a_command(w) {
        let cases = [("2, but without Google login", json!("but without Google login")), ("２", Value::Null)];
        for (service, (typed, note)) in (1..).zip(cases) {
            let (by_form, card) = w.posted(database_for(service)).await;
            w.chat.submit(1, &w.open_form(1, &card).await, typed, None).await;
            let by_command = w.ask(database_for(10 + service)).await;
            w.slash(1, 1, "answer", &[("id", &by_command), ("answer", typed)]).await;
            for id in [by_form, by_command] {
                let resolution = &w.decision(&id).await["resolution"];
                assert_eq!((&resolution["option"], &resolution["note"]), (&json!("sqlite"), &note), "{typed}");
            }
        }
    }
}

scenario! {
    async fn a_message_becomes_a_decision_from_its_menu(w) {
        w.chat.use_message_menu(3, 1, "Shall we move the launch?\nThe audit is late.").await;
        w.chat.fill(3, &w.modal().await, &[("options", "Move it\nKeep it")]).await;
        has(&w.told(3).await, "D-1");
        let asked = w.decision("D-1").await;
        assert_eq!(asked["question"], "Shall we move the launch?");
        has(json::text(&asked["context"]), "The audit is late.");
        assert_eq!(asked["options"][1]["label"], "Keep it");
    }
}

#[tokio::test]
async fn an_offer_shows_the_whole_question_guesses_at_no_other_and_lasts_a_day() {
    let w = World::on(Route::SlackSocket).await;
    let in_thread = json!({"run": "r", "thread": true, "deadline": "never"});
    let drop = json!({"question": "Drop it?", "context": "There is no backup.", "options": ["Keep", "Drop"]});
    let colour = w.ask(with(super::colour(), in_thread.clone())).await;
    let id = w.ask(with(drop, in_thread)).await;
    w.idle().await;
    let root = w.nth_saying(1, "asks in this thread", 1).await;
    w.chat.write_in_thread(1, &root, "2").await;
    assert_eq!(w.reply(1).await.labels(), ["See the list"]);

    w.answer(&colour, "red").await;
    w.chat.write_in_thread(1, &root, "2").await;
    let offer = w.reply(1).await;
    has(&offer.text, "There is no backup.");
    w.clock.advance(86_400);
    has(
        &w.click_for_reply(1, &offer, "Answer 2").await.text,
        "nothing was recorded",
    );
    assert_eq!(w.verdict_of(&id).await, "open");
    w.finish().await;
}
