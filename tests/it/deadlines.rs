//! Silence: deadlines, reminders and backup owners.

use crate::support::*;

const FOUR_HOURS: u64 = 4 * 3_600;

scenario! {
    async fn silence_takes_the_star_as_the_card_said_it_would(w) {
        let (id, card) = w.posted(with(database(), json!({"deadline": "4h"}))).await;
        has(&card.text, "option 1 is taken");
        w.clock.advance(FOUR_HOURS - 1);
        w.restart().await;
        w.clock.sleeping_for(1).await;
        assert_eq!(w.decision(&id).await["state"], "open");

        w.clock.advance(1);
        let resolution = w.settled(&id).await["resolution"].clone();
        assert_eq!((&resolution["option"], &resolution["source"], &resolution["by"]), (&json!("postgresql"), &json!("deadline"), &Value::Null));
        lacks(&w.card_saying(&id, "taken at the deadline").await.text, "answered by");
    }
}

scenario! {
    async fn what_needs_a_person_expires(w) {
        let low = json!({"recommendation": {"option": "sqlite", "confidence": "low"}});
        for fields in [json!({"authority": "owner"}), json!({"category": "tool_installation", "options": [{"id": "postgresql", "label": "Install"}, "Skip"]}), low] {
            let (id, card) = w.posted(with(with(database(), fields), json!({"deadline": "90s"}))).await;
            has(&card.text, "it expires");
            w.clock.advance(90);
            assert_eq!(w.settled(&id).await["state"], "expired");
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
        assert_eq!(w.settled(&never_shown).await["state"], "expired");

        w.stage.state().closed.clear();
        w.in_time(w.delivery_is(&shown_late, "delivered")).await;
        assert!(w.decision(&shown_late).await["deadline_at"].as_str().unwrap().starts_with("2027-01-15T14:0"));
        w.clock.advance(FOUR_HOURS);
        assert_eq!(w.settled(&shown_late).await["resolution"]["source"], "deadline");
    }
}

#[tokio::test]
async fn with_no_chat_the_clock_starts_at_once() {
    let w = World::without_chat().await;
    let waits = w.ask(with(database(), json!({"deadline": "never"}))).await;
    let lapses = w.ask(with(database(), json!({"deadline": "10m"}))).await;
    w.clock.advance(600);
    assert_eq!(w.settled(&lapses).await["resolution"]["source"], "deadline");
    assert_eq!(w.decision(&waits).await["state"], "open");
    w.finish().await;
}

scenario! {
    async fn a_days_silence_takes_the_star_and_the_run_goes_on_by_itself(w) {
        let in_run = |question: &str, fields: Value| with(database_with(json!({"question": question, "run": "night"})), fields);
        let (first, card) = w.posted(in_run("First?", json!({}))).await;
        has(&card.text, "this asker goes on taking each ★");
        w.clock.advance(3_600);
        let (second, _) = w.posted(in_run("Second?", json!({}))).await;
        let (guarded, _) = w.posted(in_run("Guarded?", json!({"authority": "owner"}))).await;
        let (patient, _) = w.posted(in_run("Patient?", json!({"deadline": "never"}))).await;

        w.clock.advance(23 * 3_600);
        assert_eq!(verdict(&w.settled(&first).await), "postgresql deadline");
        assert_eq!(verdict(&w.decision(&second).await), "postgresql defaults");
        assert_eq!([verdict(&w.decision(&guarded).await), verdict(&w.decision(&patient).await)], ["open", "open"]);
        assert_eq!(verdict(&w.asked(in_run("Third?", json!({}))).await), "postgresql defaults");

        has(&w.slash(1, 1, "ask_again", &[("run", "night")]).await.text, "asks again");
        assert_eq!(verdict(&w.asked(in_run("Fourth?", json!({}))).await), "open");
    }
}

scenario! {
    async fn owners_and_then_backups_are_reminded_within_working_hours(w) {
        let backup = w.chat.person(6);
        for setting in [("add_backup", backup.as_str()), ("deadline", "20h"), ("hours", "mon-fri 08:00-17:00 UTC")] {
            has(&w.slash(1, 1, "settings", &[setting]).await.text, "Saved");
        }
        has(&w.slash(1, 1, "settings", &[("hours", "mon-fri 9-17 Mars")]).await.text, "Europe/Berlin");
        // It is Friday, 08:00. Half the wait ends that evening.
        let (id, card) = w.posted(database()).await;
        assert_eq!(w.decision(&id).await["deadline_at"], "2027-01-18T10:00:00Z");
        w.clock.sleeping_for(72 * 3_600).await;
        w.clock.advance(72 * 3_600);
        assert_eq!(w.in_thread(&card, "still waiting for you").await.pinged, [w.chat.person(1), w.chat.person(2)]);
        w.click(6, &card, "2").await;
        has(&w.told(6).await, "Only this decision's owners");

        w.clock.advance(3_600);
        assert_eq!(w.in_thread(&card, "as a backup owner").await.pinged, [backup]);
        w.click(6, &card, "2").await;
        assert_eq!(verdict(&w.decision(&id).await), "sqlite person");
    }
}

#[tokio::test]
async fn the_request_beats_the_run_which_beats_the_team() {
    let w = World::without_chat().await;
    w.cli(&["team", "set", "default", "--deadline", "never"])
        .await
        .exits(0);
    w.cli(&["runs", "set", "quick", "--deadline", "2h"])
        .await
        .exits(0);
    for (fields, deadline) in [
        (json!({}), Value::Null),
        (json!({"run": "quick"}), json!("2027-01-15T10:00:00Z")),
        (
            json!({"run": "quick", "deadline": "1h"}),
            json!("2027-01-15T09:00:00Z"),
        ),
        (json!({"run": "quick", "authority": "owner"}), Value::Null),
    ] {
        assert_eq!(
            w.asked(database_with(fields)).await["deadline_at"],
            deadline
        );
    }
    w.finish().await;
}
