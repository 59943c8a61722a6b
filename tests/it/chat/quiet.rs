//! Who is notified, and when.

use super::{HOURS, MONDAY_MORNING, SATURDAY_NIGHT, colour, deploy};
use crate::support::*;

scenario! {
    async fn only_what_is_urgent_calls_at_night_and_one_message_greets_the_morning(w) {
        w.change_team(json!({"hours": HOURS})).await;
        w.clock.set(SATURDAY_NIGHT);
        let (_, font) = w.posted(colour()).await;
        w.posted(deploy()).await;
        assert!(w.calls_to_people().is_empty());
        assert_eq!(font.is_silent, w.chat.person(1).starts_with("discord"));
        let (_, urgent) = w.posted(database_with(json!({"urgent": true}))).await;
        assert_eq!(urgent.pinged, [w.chat.person(1), w.chat.person(2)]);
        w.answer("D-3", "sqlite").await;

        w.restart().await;
        w.clock.set(MONDAY_MORNING);
        let greeting = w.nth_saying(1, "Good morning. 2 decisions wait", 1).await;
        w.idle().await;
        assert_eq!(greeting.pinged, [w.chat.person(1), w.chat.person(2)]);
        assert_eq!(w.calls_to_people().len(), 2, "{:#?}", w.calls_to_people());
    }
}

scenario! {
    async fn no_morning_is_greeted_when_nothing_waits(w) {
        w.change_team(json!({"hours": HOURS})).await;
        w.clock.set(SATURDAY_NIGHT);
        let (id, _) = w.posted(colour()).await;
        w.answer(&id, "red").await;
        w.clock.set(MONDAY_MORNING);
        w.idle().await;
        assert!(w.saying(1, "Good morning").is_empty());
    }
}

scenario! {
    async fn a_burst_makes_one_notification(w) {
        for service in 1..=6 {
            w.posted(database_for(service)).await;
        }
        assert_eq!(w.calls_to_people().len(), 1);
        w.clock.advance(300);
        w.posted(colour()).await;
        assert_eq!(w.calls_to_people().len(), 2);
    }
}

scenario! {
    async fn a_stand_in_is_called_and_answers_until_the_owner_is_back(w) {
        let settings = w.slash(1, 1, "settings", &[]).await;
        let fields = [("away", "Monday"), ("stand_in", &w.chat.person(5))];
        has(&w.fill_in(1, &settings, "Just for me", &fields).await.text, "stands in");
        let (id, card) = w.posted(database()).await;
        assert_eq!(card.pinged, [w.chat.person(2), w.chat.person(5)]);
        w.click(5, &card, "2").await;
        assert_eq!(w.verdict_of(&id).await, "sqlite person");
        let (_, approval) = w.posted(deploy()).await;
        has(&w.click_for_reply(5, &approval, "Approve").await.text, "Only this decision's owners");
        w.idle().await;

        w.clock.set(MONDAY_MORNING);
        eventually("their return", async || {
            let team = w.admin().get("/v1/teams/default").await.is(200);
            (!team.to_string().contains(&w.chat.person(5))).then_some(())
        }).await;
        let (_, card) = w.posted(with(colour(), json!({"urgent": true}))).await;
        assert_eq!(card.pinged, [w.chat.person(1), w.chat.person(2)]);
        has(&w.click_for_reply(5, &card, "1").await.text, "Only this decision's owners");
    }
}

scenario! {
    async fn cards_come_by_direct_message_and_both_copies_follow_the_answer(w) {
        w.slash(1, 1, "dm", &[("switch", "cards")]).await;
        let id = w.ask(database()).await;
        let direct = w.nth_saying(DIRECT + 1, "Which database?", 1).await;
        assert_eq!(w.nth_saying(1, "Which database?", 1).await.pinged, [w.chat.person(2)]);
        w.click(1, &direct, "2").await;
        assert_eq!(w.verdict_of(&id).await, "sqlite person");
        w.nth_saying(1, "answered by", 1).await;
        w.nth_saying(DIRECT + 1, "answered by", 1).await;

        // What only someone else may answer is not sent to them.
        w.ask(with(colour(), json!({"owners": [w.chat.person(2)]}))).await;
        w.idle().await;
        w.slash(1, 1, "dm", &[("switch", "off")]).await;
        w.ask(database_for(2)).await;
        w.idle().await;
        assert_eq!(w.saying(DIRECT + 1, "Which").len(), 1);
    }
}

scenario! {
    async fn what_waits_for_someone_who_is_away_calls_them_if_urgent_and_else_on_their_return(w) {
        w.slash(1, 1, "settings", &[("away", "18 Jan"), ("stand_in", &w.chat.person(5))]).await;
        has(&w.slash(1, 1, "settings", &[("away", "19 Jan")]).await.text, "stands in");
        let theirs = with(deploy(), json!({"owners": [w.chat.person(1)]}));
        assert!(w.posted(theirs.clone()).await.1.pinged.is_empty());
        let (_, urgent) = w.posted(with(theirs, json!({"key": "hotfix", "urgent": true}))).await;
        assert_eq!(urgent.pinged, [w.chat.person(1)]);
        w.clock.set("01-19T00:00");
        let greeting = w.at_speed(3_600, w.nth_saying(1, "Good morning", 1)).await;
        assert_eq!(greeting.pinged, [w.chat.person(1)]);
    }
}

scenario! {
    async fn the_greeting_stands_for_the_weekends_reminders(w) {
        w.change_team(json!({"hours": "mon-fri 8-5 UTC"})).await;
        w.posted(with(database(), json!({"deadline": "never"}))).await;
        w.clock.set(SATURDAY_NIGHT);
        let (_, card) = w.posted(colour()).await;
        w.fill_in(1, &card, "Ask a colleague", &[("person", &w.chat.person(5))]).await;
        w.in_thread(&card, "were not called").await;
        w.clock.set(MONDAY_MORNING);
        assert!(w.nth_saying(1, "Good morning", 1).await.pinged.contains(&w.chat.person(5)));
        w.idle().await;
        assert_eq!(w.calls_to_people().len(), 2, "{:#?}", w.calls_to_people());
    }
}

scenario! {
    async fn someone_who_refuses_direct_messages_is_called_in_the_channel_again(w) {
        w.slash(1, 1, "dm", &[("switch", "cards")]).await;
        w.stage.state().closed.insert(DIRECT + 1);
        w.posted(database()).await;
        w.idle().await;
        let (_, card) = w.posted(with(colour(), json!({"deadline": "5m"}))).await;
        assert_eq!(card.pinged, [w.chat.person(1), w.chat.person(2)]);
    }
}
