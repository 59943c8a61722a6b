//! A tap can be taken back, and nothing sees it until it counts.

use super::{colour, deploy, with_undo};
use crate::support::*;

/// The card in its wait for Undo, once the server knows that it is drawn.
async fn waiting_card(w: &World, id: &str) -> Shown {
    w.idle().await;
    w.card_saying(id, "counts in a moment").await
}

scenario! {
    with with_undo();
    async fn a_tap_is_seen_by_nothing_until_it_counts(w) {
        let keyed = |run| database_with(json!({"key": "engine", "project": "shop", "scope": "project", "run": run}));
        let (id, card) = w.posted(keyed("a")).await;
        let sharer = w.ask(keyed("b")).await;
        w.idle().await;
        w.click(1, &card, "2").await;
        let waiting = waiting_card(w, &id).await;
        assert_eq!(waiting.labels(), ["Undo"]);

        w.clock.advance(4);
        w.idle().await;
        assert_eq!([w.verdict_of(&id).await, w.verdict_of(&sharer).await], ["open", "open"]);
        assert_eq!(w.event_types().await, ["decision.created", "decision.created"]);
        lacks(&w.admin().get("/v1/memory").await.is(200).to_string(), "sqlite");

        w.clock.advance(1);
        assert_eq!(verdict(&w.settled(&id).await), "sqlite person");
        assert_eq!(verdict(&w.settled(&sharer).await), "sqlite person");
        has(&w.admin().get("/v1/memory").await.is(200).to_string(), "sqlite");
        assert_eq!(w.card_saying(&id, "answered by").await.labels(), ["Change…"]);
        has(&w.click_for_reply(1, &waiting, "Undo").await.text, "too late");
    }
}

scenario! {
    with with_undo();
    async fn only_the_person_who_tapped_undoes_and_a_second_clicker_is_told_who_was_first(w) {
        let (id, card) = w.posted(database()).await;
        w.click(1, &card, "2").await;
        let waiting = waiting_card(w, &id).await;
        let second = w.click_for_reply(2, &card, "1").await;
        has(&second.text, &w.chat.mention(1));
        has(&second.text, "SQLite");
        lacks(&w.click_for_reply(2, &waiting, "Undo").await.text, "Taken back");

        has(&w.click_for_reply(1, &waiting, "Undo").await.text, "Taken back");
        let again = w.live_card(&id).await;
        w.clock.advance(60);
        w.idle().await;
        assert_eq!(w.event_types().await, ["decision.created"]);

        w.click(2, &again, "1").await;
        waiting_card(w, &id).await;
        w.clock.advance(5);
        assert_eq!(verdict(&w.settled(&id).await), "postgresql person");
    }
}

scenario! {
    with with_undo();
    async fn a_tap_beats_a_deadline_in_its_wait_and_an_undone_one_does_not(w) {
        let (kept, kept_card) = w.posted(database_with(json!({"deadline": "60s"}))).await;
        let (undone, undone_card) = w.posted(with(colour(), json!({"deadline": "60s"}))).await;
        w.clock.advance(58);
        w.idle().await;
        w.click(1, &kept_card, "2").await;
        w.click(1, &undone_card, "2").await;
        let waiting = waiting_card(w, &undone).await;
        waiting_card(w, &kept).await;
        w.clock.advance(3);
        w.idle().await;
        assert_eq!(w.verdict_of(&kept).await, "open");

        w.click_for_reply(1, &waiting, "Undo").await;
        assert_eq!(verdict(&w.at_speed(10, w.settled(&undone)).await), "red deadline");
        w.clock.advance(2);
        assert_eq!(verdict(&w.settled(&kept).await), "sqlite person");
    }
}

scenario! {
    with with_undo();
    async fn a_form_and_an_approval_wait_as_the_team_sets_and_a_token_does_not(w) {
        w.change_team(json!({"undo": "30s"})).await;
        let (choice, card) = w.posted(database()).await;
        w.chat.submit(1, &w.open_form(1, &card).await, "DuckDB", None).await;
        waiting_card(w, &choice).await;
        let (approval, card) = w.posted(deploy()).await;
        assert_eq!(w.click_for_reply(1, &card, "Approve").await.labels(), ["Undo"]);
        let by_token = w.ask(colour()).await;
        w.answer(&by_token, "blue").await;
        assert_eq!(w.verdict_of(&by_token).await, "blue person");

        w.clock.advance(29);
        w.idle().await;
        assert_eq!([w.verdict_of(&choice).await, w.verdict_of(&approval).await], ["open", "open"]);
        w.clock.advance(1);
        assert_eq!(verdict(&w.settled(&choice).await), "DuckDB person");
        assert_eq!(w.settled(&approval).await["approved"], true);
    }
}

#[tokio::test]
async fn an_acknowledged_tap_survives_a_kill() {
    for route in [Route::SlackSocket, Route::DiscordHttp] {
        let mut w = World::start(Setup {
            route: Some(route),
            process: true,
            ..with_undo()
        })
        .await;
        w.change_team(json!({"undo": "3s"})).await;
        let (id, card) = w.posted(database()).await;
        w.click(1, &card, "2").await;
        w.signal("KILL").await;
        w.boot().await;
        assert_eq!(verdict(&w.settled(&id).await), "sqlite person");
        w.card_saying(&id, "answered by").await;
    }
}

scenario! {
    async fn a_settled_card_is_changed_and_a_mistaken_reject_is_reopened(w) {
        let (id, card) = w.posted(database()).await;
        w.click(1, &card, "2").await;
        let settled = w.card_saying(&id, "answered by").await;
        w.fill_in(1, &settled, "Change", &[("option", "1")]).await;
        assert_eq!(w.verdict_of(&id).await, "postgresql person");

        let (id, card) = w.posted(deploy()).await;
        w.click_for_reply(1, &card, "Reject").await;
        let rejected = w.live_card(&id).await;
        lacks(&w.click_for_reply(7, &rejected, "Reopen").await.text, "open again");
        has(&w.click_for_reply(1, &rejected, "Reopen").await.text, "open again");
        w.click_for_reply(1, &w.live_card(&id).await, "Approve").await;
        assert_eq!(w.decision(&id).await["approved"], true);
    }
}

scenario! {
    with with_undo();
    async fn just_decide_names_what_it_would_settle_and_can_be_undone(w) {
        let in_run = |request| with(request, json!({"run": "night"}));
        let (first, card) = w.posted(in_run(colour())).await;
        let purge = json!({"question": "Delete inactive customers?", "options": ["Delete", "Keep"], "context": "word ".repeat(100) + "There is no backup.", "recommendation": {"option": "delete"}});
        let (second, _) = w.posted(in_run(purge)).await;
        let offer = w.click_for_reply(1, &card, "Just decide").await;
        has(&offer.text, "Delete inactive customers?");
        has(&offer.text, "There is no backup.");

        // What came after the offer is named before it is settled too.
        let (third, _) = w.posted(in_run(database())).await;
        let offer = w.click_for_reply(1, &offer, "Yes").await;
        has(&offer.text, "Which database?");
        let done = w.click_for_reply(1, &offer, "Yes").await;
        w.click_for_reply(1, &done, "Undo").await;
        w.clock.advance(5);
        w.idle().await;
        for id in [&first, &second, &third] {
            assert_eq!(w.verdict_of(id).await, "open");
        }
        lacks(&w.admin().get("/v1/runs/night").await.is(200).to_string(), "\"just_decide\":true");

        w.click_for_reply(1, &offer, "Yes").await;
        w.clock.advance(5);
        assert_eq!(verdict(&w.settled(&second).await), "delete defaults");
        w.idle().await;
        assert_eq!(w.asked(in_run(database_for(2))).await["state"], "resolved");
    }
}

scenario! {
    with with_undo();
    async fn a_batch_skips_takes_custom_text_and_is_undone_whole(w) {
        let batch = json!({"decisions": [database(), colour(), {"question": "Which queue?", "options": ["Kafka", "NATS"]}]});
        w.pipeline().post("/v1/batches", batch).await.is(201);
        let page = w.click_for_reply(1, &w.card("B-1").await, "Choose").await;
        let page = w.fill_in(1, &page, "Custom", &[("answer", "DuckDB")]).await;
        let page = w.click_for_reply(1, &page, "Skip").await;
        let review = w.click_for_reply(1, &page, "2").await;
        has(&review.text, "skipped");
        let confirmed = w.click_for_reply(1, &review, "Confirm").await;
        has(&w.click_for_reply(1, &confirmed, "Undo").await.text, "D-1, D-3");
        w.clock.advance(5);
        w.idle().await;
        assert_eq!(w.verdict_of("D-3").await, "open");

        let review = w.click_for_reply(1, &w.card("B-1").await, "Choose").await;
        w.click_for_reply(1, &review, "Confirm").await;
        w.clock.advance(5);
        assert_eq!(verdict(&w.settled("D-1").await), "DuckDB person");
        assert_eq!(verdict(&w.settled("D-3").await), "nats person");
        assert_eq!(w.verdict_of("D-2").await, "open");
    }
}

scenario! {
    with with_undo();
    async fn an_agent_that_joins_in_the_wait_is_not_answered_by_the_tap(w) {
        let purge = |session: &str, lead_in: &str| json!({
            "question": "Purge the buckets?", "options": ["Purge", "Keep"], "project": "shop",
            "session": session, "agent": session, "lead_in": lead_in,
        });
        let (first, card) = w.posted(purge("a", "They are scratch buckets.")).await;
        w.click(1, &card, "1").await;
        waiting_card(w, &first).await;
        let late = w.ask(purge("b", "They hold the audit trail.")).await;
        assert_eq!(w.decision(&late).await["shares"], first);
        w.click_for_reply(2, &w.slash(2, 1, "show", &[("id", &late)]).await, "Later").await;
        w.clock.advance(5);
        w.settled(&first).await;
        has(&w.live_card(&late).await.text, "audit trail");
        assert_eq!(w.verdict_of(&late).await, "open");
    }
}

scenario! {
    with with_undo();
    async fn a_tap_that_can_no_longer_count_is_reported(w) {
        let (id, card) = w.posted(database()).await;
        w.click(1, &card, "2").await;
        waiting_card(w, &id).await;
        let second = w.admin().post(&format!("/v1/decisions/{id}/answer"), json!({"option": "sqlite"})).await;
        has(&second.is(409).to_string(), "by person1");
        w.change_team(json!({"owners": [w.chat.person(2)]})).await;
        w.clock.advance(5);
        assert_eq!(w.in_thread(&card, "could no longer settle it").await.pinged, [w.chat.person(2)]);
        assert_eq!(w.verdict_of(&id).await, "open");
    }
}

scenario! {
    async fn a_change_that_only_adds_a_note_keeps_the_option(w) {
        let (id, card) = w.posted(database()).await;
        w.click(1, &card, "2").await;
        w.fill_in(1, &w.card_saying(&id, "answered by").await, "Change", &[("answer", "until March")]).await;
        let resolution = &w.decision(&id).await["resolution"];
        assert_eq!([&resolution["option"], &resolution["note"]], ["sqlite", "until March"]);
    }
}
