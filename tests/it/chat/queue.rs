//! Clearing what waits.

use super::{HOURS, MONDAY_MORNING, SATURDAY_NIGHT, colour, deploy, with_undo};
use crate::support::*;

fn drop_table() -> Value {
    json!({
        "question": "Drop the table?", "context": "There is no backup.", "options": ["Drop it", "Keep it"],
        "recommendation": {"option": "drop_it"}, "reversible": false,
    })
}

scenario! {
    with with_undo();
    async fn a_morning_of_fifteen_is_cleared_from_one_message_with_a_tap_each(w) {
        w.change_team(json!({"hours": HOURS})).await;
        w.clock.set(SATURDAY_NIGHT);
        let mut night: Vec<Value> = (1..=12).map(database_for).collect();
        night.extend([deploy(), drop_table(), colour()]);
        for request in night {
            w.posted(with(request, json!({"deadline": "never"}))).await;
            w.clock.advance(600);
        }
        assert!(w.calls_to_people().is_empty());

        w.clock.set(MONDAY_MORNING);
        let greeting = w.nth_saying(1, "Good morning. 15 decisions wait", 1).await;
        let mut screen = w.click_for_reply(1, &greeting, "Start answering").await;
        let mut taps = 1;
        while !screen.text.contains("Nothing is waiting") {
            assert!(taps < 20, "{}", screen.text);
            let label = if screen.labels().contains(&"Approve") { "Approve" } else { "2" };
            screen = w.click_for_reply(1, &screen, label).await;
            assert!(screen.replaces);
            taps += 1;
            w.clock.advance(2);
        }
        assert_eq!(taps, 16);
        for number in 1..=15 {
            let decision = w.in_time(w.settled(&format!("D-{number}"))).await;
            assert_eq!(decision["resolution"]["by"], w.chat.person(1));
        }
        assert_eq!(w.calls_to_people().len(), 1);
    }
}

scenario! {
    async fn a_row_says_where_it_is_from_and_what_cannot_be_undone_must_be_opened(w) {
        let from = json!({"project": "shop", "branch": "tidy-up", "agent": "janitor"});
        w.ask(with(drop_table(), from)).await;
        w.ask(database_with(json!({"context": "word ".repeat(200)}))).await;
        let queue = w.slash(1, 1, "pending", &[]).await;
        for part in ["shop", "tidy-up", "janitor", "There is no backup.", "cannot be undone"] {
            has(&queue.text, part);
        }
        assert_eq!(queue.labels(), ["Open D-1", "Open D-2", "One by one"]);
        let opened = w.click_for_reply(1, &queue, "Open D-1").await;
        let next = w.click_for_reply(1, &opened, "2").await;
        has(&next.text, "Recorded");
        has(&next.text, "Which database?");
    }
}

scenario! {
    async fn the_queue_is_filtered_by_project_run_or_agent(w) {
        for service in 1..=6 {
            let project = if service > 4 { "billing" } else { "shop" };
            let from = json!({"project": project, "run": format!("run-{service}"), "agent": format!("agent-{}", service % 2)});
            w.ask(with(database_for(service), from)).await;
        }
        for (name, count) in [("Billing", "2 decisions"), ("run-3", "1 decision"), ("agent-1", "3 decisions")] {
            has(&w.slash(1, 1, "pending", &[("name", name)]).await.text, count);
        }
        let filters = w.click_for_reply(1, &w.slash(1, 1, "pending", &[]).await, "Filter").await;
        let billing = w.click_for_reply(1, &filters, "billing").await;
        let rest = w.click_for_reply(1, &billing, "2").await;
        has(&rest.text, "1 decision waits for you from billing");
    }
}

scenario! {
    with with_undo();
    async fn only_the_ticked_stars_are_accepted_and_one_undo_takes_them_back(w) {
        for request in [database(), colour(), database_for(7), drop_table()] {
            w.ask(request).await;
        }
        let ticks = w.click_for_reply(1, &w.slash(1, 1, "pending", &[]).await, "Accept").await;
        lacks(&ticks.text, "Drop the table?");
        let ticks = w.click_for_reply(1, &ticks, "☑ ★ Red").await;
        let taken = w.click_for_reply(1, &ticks, "Accept 2").await;
        has(&w.click_for_reply(1, &taken, "Undo").await.text, "Open again: D-1, D-3");
        w.click_for_reply(1, &ticks, "Accept 2").await;
        w.clock.advance(5);
        w.idle().await;
        let mut states = Vec::new();
        for id in ["D-1", "D-2", "D-3", "D-4"] {
            states.push(w.decision(id).await["state"].clone());
        }
        assert_eq!(states, ["resolved", "open", "resolved", "open"]);
    }
}

#[tokio::test]
async fn the_bare_command_shows_the_queue_and_help_is_grouped() {
    let w = World::on(Route::SlackSocket).await;
    w.ask(database()).await;
    w.slack.typed(1, 1, "").await;
    let queue = w.reply(1).await;
    has(&queue.text, "Which database?");
    let help = w.click_for_reply(1, &queue, "All commands").await;
    for part in [
        "*Answering*\n`/yourcall pending",
        "*Looking back*",
        "/yourcall setup CODE",
    ] {
        has(&help.text, part);
    }
    w.click(1, &queue, "Ask the team").await;
    w.modal().await;
    w.finish().await;
}

scenario! {
    async fn the_walk_goes_on_after_one_of_two_approvals_and_past_a_chance_likeness(w) {
        w.ask(with(deploy(), json!({"quorum": 2}))).await;
        w.ask(json!({"question": "Purge backups?", "options": ["Purge", "Keep"]})).await;
        w.ask(json!({"question": "Roll back?", "options": ["Yes", "No"]})).await;
        let first = w.click_for_reply(1, &w.slash(1, 1, "pending", &[]).await, "One by one").await;
        let second = w.click_for_reply(1, &first, "Approve").await;
        let third = w.click_for_reply(1, &second, "2. Keep").await;
        has(&w.click_for_reply(1, &third, "2. No").await.text, "Nothing is waiting");
    }
}

scenario! {
    async fn the_digest_leads_with_the_weightiest_of_what_was_decided_without_you(w) {
        w.pipeline().put("/v1/runs/night", json!({"mode": "express"})).await.is(200);
        let purge = json!({"question": "Delete inactive customers?", "options": ["Yes", "No"], "recommendation": {"option": "yes"}});
        for request in [colour(), database(), purge, database_for(2), database_for(3)] {
            w.ask(with(request, json!({"run": "night"}))).await;
        }
        let digest = w.slash(1, 1, "digest", &[]).await.text.replace('*', "");
        has(&digest, "Decided without you\nD-3 Delete inactive customers?");
    }
}
