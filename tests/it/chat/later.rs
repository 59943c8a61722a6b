//! Decisions that are put off, handed on, stuck in a discussion, or left by their run.

use crate::support::*;

const HOUR: u64 = 3_600;

scenario! {
    async fn later_reminds_the_person_who_put_it_off(w) {
        let (id, card) = w.posted(database()).await;
        let put_off = w.click_for_reply(2, &card, "Later").await;
        w.click_for_reply(2, &put_off, "In an hour").await;
        has(&w.slash(2, 1, "pending", &[]).await.text, "put off until");
        lacks(&w.slash(1, 1, "pending", &[]).await.text, "put off until");
        w.clock.advance(HOUR);
        w.idle().await;
        let reminder = w.calls_to_people().pop().unwrap();
        assert_eq!((reminder.thread, reminder.pinged), (Some(card.id), vec![w.chat.person(2)]));
        assert_eq!(w.verdict_of(&id).await, "open");
    }
}

scenario! {
    async fn a_colleague_is_picked_called_and_may_answer(w) {
        let (id, card) = w.posted(database()).await;
        w.fill_in(1, &card, "Ask a colleague", &[("person", &w.chat.person(5))]).await;
        w.idle().await;
        assert!(w.in_thread(&card, "is your call").await.pinged.contains(&w.chat.person(5)));
        w.click(5, &card, "2").await;
        assert_eq!(w.decision(&id).await["resolution"]["by"], w.chat.person(5));
    }
}

scenario! {
    async fn an_unanswered_discussion_is_chased_and_then_lets_the_deadline_run(w) {
        let (id, card) = w.posted(database_with(json!({"deadline": "1h"}))).await;
        w.fill_in(1, &card, "Discuss", &[("text", "What does 2 cost?")]).await;
        w.clock.advance(2 * HOUR);
        w.idle().await;
        assert_eq!(w.event_types().await.last().unwrap(), "decision.chased");
        assert_eq!(w.verdict_of(&id).await, "open");
        assert_eq!(verdict(&w.at_speed(HOUR, w.settled(&id)).await), "postgresql deadline");
    }
}

scenario! {
    async fn a_finished_runs_card_says_that_nothing_waits(w) {
        let (id, _) = w.posted(database_with(json!({"run": "build"}))).await;
        w.pipeline().post("/v1/runs/build/finish", json!({})).await.is(200);
        let card = w.card_saying(&id, "nothing waits").await;
        w.click(1, &card, "2").await;
        assert_eq!(w.verdict_of(&id).await, "sqlite person");
    }
}
