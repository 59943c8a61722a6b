//! Cards arrive, once, and end up right, whatever the platform does.

use crate::support::*;

scenario! {
    async fn a_throttled_channel_waits_as_told_and_delays_nothing_else(w) {
        let (earlier, earlier_card) = w.posted(json!({"question": "Which queue?", "options": ["Kafka", "NATS"]})).await;
        w.trouble(Call::Post, 1, Trouble::Throttle(30));
        let held = [w.ask(database()).await, w.ask(database()).await];
        w.clock.sleeping_for(30).await;
        w.clock.advance(29);

        w.posted(with(database(), json!({"channel": w.chat.channel(2)}))).await;
        w.click(1, &earlier_card, "1").await;
        w.card_saying(&earlier, "answered by").await;
        let last = w.ask(database()).await;
        assert_eq!(w.decision(&held[0]).await["delivery"][0]["state"], "pending");

        w.clock.advance(1);
        let order = [w.card(&held[0]).await.id, w.card(&held[1]).await.id, w.card(&last).await.id];
        assert!(order.is_sorted(), "{order:?}");
    }
}

scenario! {
    async fn a_slow_edit_earns_the_clicker_a_private_receipt(w) {
        let (id, card) = w.posted(database()).await;
        w.trouble(Call::Edit, 1, Trouble::Throttle(40));
        w.click(1, &card, "2").await;
        w.clock.sleeping_for(40).await;
        w.clock.advance(2);
        has(&w.told(1).await, "is stored: 2. SQLite");
        w.clock.advance(38);
        w.card_saying(&id, "answered by").await;
    }
}

scenario! {
    async fn a_post_that_failed_is_made_once_however_it_failed(w) {
        for trouble in [Trouble::Unavailable, Trouble::FailBefore, Trouble::FailAfter, Trouble::DropReply] {
            w.trouble(Call::Post, 1, trouble);
            let id = w.ask(database()).await;
            w.delivery_is(&id, "failed").await;
            w.in_time(w.delivery_is(&id, "delivered")).await;
            assert_eq!(w.copies(&id).len(), 1, "{trouble:?}");
        }
    }
}

scenario! {
    async fn a_lost_post_is_found_pages_back_even_after_a_failed_search(w) {
        w.trouble(Call::Post, 1, Trouble::DropReply);
        w.trouble(Call::History, 1, Trouble::FailBefore);
        w.trouble(Call::History, 1, Trouble::Throttle(5));
        (0..120).for_each(|_| w.chat.chatter(1));
        let id = w.ask(database()).await;
        w.delivery_is(&id, "failed").await;
        (0..120).for_each(|_| w.chat.chatter(1));
        w.clock.advance(3_600);
        w.in_time(w.delivery_is(&id, "delivered")).await;
        assert_eq!(w.calls(Call::Post), 1);
    }
}

scenario! {
    with Setup { env: QUICK_TIMEOUTS, ..Setup::default() };
    async fn a_click_counts_while_the_post_is_still_unanswered(w) {
        w.trouble(Call::Post, 1, Trouble::HangAfter);
        w.trouble(Call::History, 1, Trouble::Throttle(60));
        let id = w.ask(database()).await;
        w.click(1, &w.card(&id).await, "2").await;
        assert_eq!(w.decision(&id).await["resolution"]["option"], "sqlite");

        has(&w.in_time(w.told(1)).await, "is stored");
        w.in_time(w.card_saying(&id, "answered by")).await;
        assert_eq!(w.copies(&id).len(), 1);
    }
}

scenario! {
    async fn a_search_that_is_throttled_goes_on_from_the_page_that_it_had_reached(w) {
        // More than one page of either platform's history. One asker's backlog would be folded.
        for number in 1..=101 {
            w.ask(by_agent(&format!("agent-{number}"), number)).await;
        }
        w.in_time(w.idle()).await;
        assert_eq!(w.saying(1, "Which database").len(), 101);
        w.stage.state().has_paced_history = true;
        w.trouble(Call::Post, 1, Trouble::FailBefore);

        let id = w.ask(database()).await;

        w.in_time(w.delivery_is(&id, "delivered")).await;
        assert_eq!(w.copies(&id).len(), 1);
        assert!(w.calls(Call::History) > 1);
    }
}

scenario! {
    async fn a_duplicate_card_is_safe_to_click_and_is_then_kept_right(w) {
        w.stage.state().history_lags = true;
        w.trouble(Call::Post, 1, Trouble::DropReply);
        let id = w.ask(database()).await;
        w.delivery_is(&id, "failed").await;
        w.clock.advance(3_600);
        w.in_time(w.delivery_is(&id, "delivered")).await;
        let [stray, known] = w.copies(&id).try_into().unwrap();

        w.click(1, &known, "1").await;
        w.click(2, &stray, "2").await;
        has(&w.told(2).await, "already settled");
        eventually("both copies to settle", async || w.copies(&id).iter().all(|copy| copy.text.contains("answered by")).then_some(())).await;
        assert_eq!(w.decision(&id).await["resolution"]["number"], 1);
    }
}

scenario! {
    async fn a_failed_edit_is_repeated_until_the_card_is_right(w) {
        let (id, _) = w.posted(database()).await;
        for trouble in [Trouble::FailBefore, Trouble::Unavailable, Trouble::Throttle(7), Trouble::FailBefore] {
            w.trouble(Call::Edit, 1, trouble);
        }
        w.answer(&id, "sqlite").await;
        assert_eq!(w.in_time(w.card_saying(&id, "answered by")).await.labels(), ["Change…"]);
    }
}

scenario! {
    async fn a_deleted_card_comes_back(w) {
        let (id, card) = w.posted(database()).await;
        w.chat.delete(&card).await;
        w.in_time(w.card(&id)).await;
        w.delivery_is(&id, "delivered").await;

        // This time the bot is not told.
        w.stage.state().messages.clear();
        w.answer(&id, "sqlite").await;
        w.card_saying(&id, "2. SQLite").await;
    }
}

scenario! {
    async fn an_undeliverable_card_names_the_remedy_and_arrives_once_mended(w) {
        w.stage.state().closed.insert(1);
        let asking = w.spawn(&["ask", "Ship?", "-o", "Yes", "-o", "No"]);
        asking.says("Waiting for D-1").await;
        has(w.delivery_is("D-1", "failed").await["problem"].as_str().unwrap(), "invite the bot");
        w.in_time(asking.says("invite the bot")).await;
        let withdrawn = w.ask(database()).await;
        w.in_time(w.delivery_is(&withdrawn, "failed")).await;
        w.cli(&["cancel", &withdrawn]).await.exits(0);

        w.stage.state().closed.clear();
        assert_eq!(w.in_time(w.delivery_is("D-1", "delivered")).await["problem"], Value::Null);
        w.click(1, &w.card("D-1").await, "1").await;
        assert_eq!(asking.end().await.exits(0), "Yes\n");
        w.posted(database()).await;
        assert!(w.copies(&withdrawn).is_empty());
    }
}

scenario! {
    async fn waiting_cards_follow_the_team_to_a_new_channel(w) {
        w.stage.state().closed.insert(1);
        let id = w.ask(database()).await;
        w.delivery_is(&id, "failed").await;
        w.set_team("default", &[3], &[w.chat.person(1)]).await;
        assert_eq!(w.delivery_is(&id, "delivered").await["channel"], w.chat.channel(3));
        assert_eq!(w.card(&id).await.channel, 3);
    }
}

scenario! {
    with Setup { env: QUICK_TIMEOUTS, ..Setup::default() };
    async fn a_post_in_flight_when_the_team_moves_is_not_taken_for_the_new_card(w) {
        w.trouble(Call::Post, 1, Trouble::HangAfter);
        let id = w.ask(database()).await;
        w.card(&id).await;
        w.set_team("default", &[3], &[w.chat.person(1)]).await;
        let cards = || w.copies(&id).iter().map(|copy| (copy.channel, copy.buttons.len())).collect::<Vec<_>>();
        w.in_time(eventually("the old card to be retired", async || (cards() == [(1, 0), (3, 6)]).then_some(()))).await;
    }
}
