//! The forms of the settings, and digests at two paces.

use super::colour;
use crate::support::*;

async fn team(w: &World) -> Value {
    w.admin().get("/v1/teams/default").await.is(200)
}

scenario! {
    async fn settings_are_forms_that_take_a_city_for_a_zone(w) {
        let settings = w.slash(1, 1, "settings", &[]).await;
        has(&w.click_for_reply(7, &settings, "People").await.text, "named owners");
        let times = [("zone", "berlin"), ("hours", "mon-fri 9-17"), ("digest", "mon-fri 9:00"), ("weekly_digest", "fri 16:00")];
        has(&w.fill_in(1, &settings, "Hours", &times).await.text, "Saved");
        let saved = team(w).await;
        for setting in ["hours", "digest", "weekly_digest"] {
            has(json::text(&saved[setting]), "Europe/Berlin");
        }
        // A form that is sent as it was shown changes nothing.
        for form in ["Hours", "Deadline", "People", "Just for me"] {
            has(&w.fill_in(1, &settings, form, &[]).await.text, "Saved");
            assert_eq!(team(w).await, saved, "{form}");
        }
        has(&w.fill_in(1, &settings, "Hours", &[("zone", "Atlantis")]).await.text, "tlantis");

        w.fill_in(1, &settings, "Deadline", &[("undo", "10s"), ("deadline", "8h"), ("hook_defaults", "on")]).await;
        w.fill_in(1, &settings, "People", &[("add_owner", &w.chat.person(3)), ("remove_owner", &w.chat.person(2))]).await;
        let saved = team(w).await;
        assert_eq!([&saved["undo"], &saved["deadline"], &saved["hook_defaults"]], [&json!("10s"), &json!("8h"), &json!(true)]);
        assert_eq!(saved["owners"], json!([w.chat.person(1), w.chat.person(3)]));
    }
}

scenario! {
    async fn a_team_has_a_daily_and_a_weekly_digest(w) {
        w.change_team(json!({"digest": "mon-fri 09:00 UTC", "weekly_digest": "fri 16:00 UTC"})).await;
        let (id, _) = w.posted(colour()).await;
        w.answer(&id, "red").await;
        w.posted(database_with(json!({"deadline": "never"}))).await;
        w.clock.set("01-15T09:00");
        w.nth_saying(1, "igest for the team", 1).await;
        w.clock.set("01-15T16:00");
        // The week's digest covers again what the day's has reported.
        let weekly = w.nth_saying(1, "Weekly digest for the team", 1).await;
        has(&w.click_for_reply(1, &weekly, "Answered").await.text, "Which colour?");
    }
}
