//! A request's own deadline.

use crate::support::*;

const FOUR_HOURS: u64 = 4 * 3_600;

async fn settled(w: &World, id: &str) -> Value {
    eventually("the deadline", async || Some(w.decision(id).await).filter(|decision| decision["state"] != "open")).await
}

scenario! {
    async fn silence_takes_the_star_as_the_card_said_it_would(w) {
        let (id, card) = w.posted(with(database(), json!({"deadline": "4h"}))).await;
        has(&card.text, "option 1 is taken");
        w.clock.advance(FOUR_HOURS - 1);
        w.restart().await;
        w.clock.sleeping_for(1).await;
        assert_eq!(w.decision(&id).await["state"], "open");

        w.clock.advance(1);
        let resolution = settled(w, &id).await["resolution"].clone();
        assert_eq!((&resolution["option"], &resolution["source"], &resolution["by"]), (&json!("postgresql"), &json!("deadline"), &Value::Null));
        lacks(&w.card_saying(&id, "taken at the deadline").await.text, "answered by");
    }
}

scenario! {
    async fn what_needs_a_person_expires(w) {
        let low = json!({"recommendation": {"option": "sqlite", "confidence": "low"}});
        for fields in [json!({"authority": "owner"}), json!({"category": "tool_installation"}), low] {
            let (id, card) = w.posted(with(with(database(), fields), json!({"deadline": "90s"}))).await;
            has(&card.text, "it expires");
            w.clock.advance(90);
            assert_eq!(settled(w, &id).await["state"], "expired");
            assert!(w.card_saying(&id, "Expired").await.buttons.is_empty());
        }
    }
}

scenario! {
    async fn an_outage_defaults_nothing_that_nobody_saw(w) {
        w.stage.state().closed.insert(1);
        let never_shown = w.ask(with(database(), json!({"deadline": "1h"}))).await;
        let shown_late = w.ask(with(database(), json!({"deadline": "4h"}))).await;
        w.clock.advance(2 * 3_600);
        assert_eq!(settled(w, &never_shown).await["state"], "expired");

        w.stage.state().closed.clear();
        w.in_time(w.delivery_is(&shown_late, "delivered")).await;
        assert!(w.decision(&shown_late).await["deadline_at"].as_str().unwrap().starts_with("2027-01-15T14:0"));
        w.clock.advance(FOUR_HOURS);
        assert_eq!(settled(w, &shown_late).await["resolution"]["source"], "deadline");
    }
}

#[tokio::test]
async fn with_no_chat_the_clock_starts_at_once() {
    let w = World::without_chat().await;
    let waits = w.ask(with(database(), json!({"deadline": "never"}))).await;
    let lapses = w.ask(with(database(), json!({"deadline": "10m"}))).await;
    w.clock.advance(600);
    assert_eq!(settled(&w, &lapses).await["resolution"]["source"], "deadline");
    assert_eq!(w.decision(&waits).await["state"], "open");
    w.finish().await;
}
