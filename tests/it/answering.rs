//! People answer in chat.

use futures_util::future::join_all;

use crate::support::*;

scenario! {
    async fn a_click_resumes_the_waiting_pipeline(w) {
        let (id, card) = w.posted(database()).await;
        assert_eq!(card.labels(), ["★ 1. PostgreSQL", "2. SQLite", "Custom…", "Discuss", "Later", "Ask a colleague"]);
        assert_eq!(card.pinged, [w.chat.person(1), w.chat.person(2)]);
        let waiting = w.pipeline().poll(&format!("/v1/decisions/{id}?wait=600"));
        w.clock.sleeping_for(600).await;

        w.click(1, &card, "2").await;

        let expected = json!({
            "option": "sqlite", "number": 2, "label": "SQLite", "options": ["sqlite"], "custom": null, "note": null,
            "source": "person", "by": w.chat.person(1), "by_name": "person1", "at": "2027-01-15T08:00:00Z",
        });
        assert_eq!(waiting.await.unwrap().is(200)["resolution"], expected);
        let card = w.card_saying(&id, "picked up by the pipeline").await;
        has(&card.text, "2. SQLite");
        has(&card.text, &format!("answered by {}", w.chat.mention(1)));
        assert_eq!(card.labels(), ["Change…"]);
        assert_eq!((w.calls(Call::Post), w.calls(Call::Edit)), (1, 1));
    }
}

scenario! {
    async fn an_answer_days_later_waits_for_the_pipeline_to_come_back(w) {
        let (id, card) = w.posted(with(database(), json!({"deadline": "never"}))).await;
        w.clock.advance(5 * 86_400);
        w.restart().await;
        w.click(2, &card, "1").await;
        w.card_saying(&id, "waiting for the pipeline").await;

        assert_eq!(w.admin().get(&format!("/v1/decisions/{id}")).await.is(200)["picked_up_at"], Value::Null);
        assert_eq!(w.pipeline().get(&format!("/v1/decisions/{id}")).await.is(200)["resolution"]["option"], "postgresql");
        w.card_saying(&id, "picked up by the pipeline").await;
    }
}

scenario! {
    async fn simultaneous_clicks_have_one_winner(w) {
        let people: Vec<u32> = (1..=12).collect();
        w.set_team("default", &[1], &people.iter().map(|&who| w.chat.person(who)).collect::<Vec<_>>()).await;
        let (id, card) = w.posted(database()).await;

        join_all(people.iter().map(|&who| w.click(who, &card, if who % 2 == 0 { "1" } else { "2" }))).await;

        let resolution = w.decision(&id).await["resolution"].clone();
        let winner = people.iter().copied().find(|&who| resolution["by"] == w.chat.person(who)).unwrap();
        assert_eq!(resolution["number"], 1 + winner % 2);
        for &who in people.iter().filter(|&&who| who != winner) {
            has(&w.told(who).await, &format!("answered by {}", w.chat.mention(winner)));
        }
        let events = w.admin().get("/v1/events").await.is(200);
        assert_eq!(events["events"].as_array().unwrap().len(), 2, "{events}");
    }
}

scenario! {
    async fn a_stranger_is_told_who_may_answer(w) {
        let (id, card) = w.posted(database()).await;
        for button in ["1", "Custom"] {
            w.click(7, &card, button).await;
            has(&w.told(7).await, &format!("It is for {}, {}", w.chat.mention(1), w.chat.mention(2)));
        }
        assert_eq!(w.decision(&id).await["state"], "open");
    }
}

scenario! {
    async fn a_request_can_narrow_the_owners(w) {
        let (id, card) = w.posted(with(database(), json!({"owners": [w.chat.person(2)]}))).await;
        assert_eq!(card.pinged, [w.chat.person(2)]);
        w.click(1, &card, "1").await;
        has(&w.told(1).await, "Only this decision's owners");
        w.click(2, &card, "1").await;
        assert_eq!(w.decision(&id).await["resolution"]["by"], w.chat.person(2));

        let widened = w.pipeline().post("/v1/decisions", with(database(), json!({"owners": [w.chat.person(7)]}))).await;
        has(&widened.refused(422, "invalid"), "owners: ");
    }
}

scenario! {
    async fn members_of_an_owning_group_may_answer_until_they_leave_it(w) {
        w.stage.state().groups.insert(1, vec![5, 6]);
        w.set_team("default", &[1], &[w.chat.group(1)]).await;
        let (first, card) = w.posted(database()).await;
        assert_eq!(card.pinged, [w.chat.group(1)]);
        w.click(5, &card, "2").await;
        assert_eq!(w.decision(&first).await["resolution"]["by"], w.chat.person(5));

        w.stage.state().groups.insert(1, vec![6]);
        let (second, card) = w.posted(database()).await;
        w.click(5, &card, "2").await;
        has(&w.told(5).await, "Only this decision's owners");
        assert_eq!(w.decision(&second).await["state"], "open");
    }
}

scenario! {
    async fn with_no_owners_nobody_may_answer_and_changes_apply_at_once(w) {
        let (id, card) = w.posted(database()).await;
        w.set_team("default", &[1], &[]).await;
        w.card_saying(&id, "Nobody may answer in chat").await;
        w.click(1, &card, "1").await;
        has(&w.told(1).await, "no owner is set");

        w.set_team("default", &[1], &["anyone".to_owned()]).await;
        w.click(7, &card, "1").await;
        assert_eq!(w.decision(&id).await["resolution"]["by"], w.chat.person(7));
    }
}

scenario! {
    async fn the_form_takes_a_custom_answer_or_an_option_with_a_note(w) {
        let (first, card) = w.posted(database()).await;
        w.chat.submit(1, &w.open_form(1, &card).await, "DuckDB, for the reports", None).await;
        let resolution = w.decision(&first).await["resolution"].clone();
        assert_eq!((&resolution["custom"], &resolution["option"]), (&json!("DuckDB, for the reports"), &Value::Null));
        w.card_saying(&first, "DuckDB, for the reports").await;

        let (second, card) = w.posted(database()).await;
        w.chat.submit(1, &w.open_form(1, &card).await, "only until March", Some(2)).await;
        let resolution = w.decision(&second).await["resolution"].clone();
        assert_eq!((&resolution["option"], &resolution["note"]), (&json!("sqlite"), &json!("only until March")));
        w.card_saying(&second, "only until March").await;
    }
}

scenario! {
    async fn the_form_refuses_what_it_should_not_store(w) {
        let (id, card) = w.posted(database()).await;
        let form = w.open_form(1, &card).await;
        for (typed, reason) in [("", "Write an answer"), ("postgres", "Did you mean 1. PostgreSQL?"), (&format!("use {}", credential()), "credential")] {
            w.chat.submit(1, &form, typed, None).await;
            let reply = w.told(1).await;
            has(&reply, reason);
            lacks(&reply, &credential());
        }
        assert_eq!(w.decision(&id).await["state"], "open");

        w.click(2, &card, "1").await;
        w.chat.submit(1, &form, "DuckDB", None).await;
        let late = w.told(1).await;
        assert!(late.contains("1. PostgreSQL") && (late.contains("person2") || late.contains(&w.chat.mention(2))), "{late}");
        assert_eq!(w.decision(&id).await["resolution"]["option"], "postgresql");
    }
}

scenario! {
    async fn a_question_with_no_options_asks_for_free_text(w) {
        let (id, card) = w.posted(json!({"question": "What should the release be called?"})).await;
        assert_eq!(card.labels(), ["Custom…", "Discuss", "Later", "Ask a colleague"]);
        w.chat.submit(1, &w.open_form(1, &card).await, "1", None).await;
        assert_eq!(w.decision(&id).await["resolution"]["custom"], "1");
    }
}

scenario! {
    async fn stale_buttons_are_explained_and_change_nothing(w) {
        let request = json!({"question": "Which?", "options": ["A", {"label": "B", "status": "unavailable"}]});
        let (id, card) = w.posted(request).await;
        let live = card.button("1");
        let [decision, _, tag, _] = live.split(':').collect::<Vec<_>>()[..] else { panic!("{live}") };
        for (button, reason) in [
            (format!("{decision}:2:{tag}:1"), "have changed"),
            (format!("{decision}:1:{tag}:2"), "not available"),
            (format!("{decision}:1:{tag}:9"), "no option 9"),
            (format!("{decision}:1:fromanolddb:1"), "not from this channel's team"),
            ("nonsense".to_owned(), "could not be read"),
        ] {
            w.chat.press(1, &card, &button).await;
            has(&w.told(1).await, reason);
        }

        w.pipeline().post(&format!("/v1/decisions/{id}/cancel"), json!({})).await.is(200);
        assert!(w.card_saying(&id, "Cancelled").await.buttons.is_empty());
        w.click(1, &card, "1").await;
        has(&w.told(1).await, "already cancelled");
    }
}

scenario! {
    async fn an_answer_from_the_terminal_redraws_the_card(w) {
        let (id, _) = w.posted(database()).await;
        w.cli(&["answer", &id, "2"]).await.exits(0);
        has(&w.card_saying(&id, "answered by admin (terminal or API)").await.text, "2. SQLite");
    }
}
