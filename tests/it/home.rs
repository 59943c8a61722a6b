//! Slack's Home tab.

use crate::support::*;

async fn open(w: &World, who: u32) {
    w.slack.event(json!({"type": "app_home_opened", "user": format!("U{who}"), "channel": "D1", "tab": "home"})).await;
}

fn drawn_for(w: &World, who: u32) -> Vec<Shown> {
    let homes = w.slack.homes.lock().unwrap();
    homes.get(&who).cloned().unwrap_or_default()
}

async fn home_saying(w: &World, who: u32, part: &str) -> Shown {
    w.in_time(eventually(part, async || {
        drawn_for(w, who)
            .pop()
            .filter(|home| home.text.contains(part))
    }))
    .await
}

#[tokio::test]
async fn home_shows_the_queue_and_stays_current() {
    for route in [Route::SlackSocket, Route::SlackHttp] {
        let w = World::on(route).await;
        for service in 0..3 {
            w.posted(database_for(service)).await;
        }
        for who in [1, 2, 7] {
            open(&w, who).await;
        }
        lacks(
            &home_saying(&w, 7, "once you are an owner").await.text,
            "D-1",
        );

        w.click(
            1,
            &home_saying(&w, 1, "3 decisions wait for you").await,
            "2",
        )
        .await;
        let home = home_saying(&w, 1, "Your recent decisions").await;
        has(&home.text, "2 decisions wait for you");
        has(&home.text, "✅ 2. SQLite");
        lacks(
            &home_saying(&w, 2, "2 decisions wait for you").await.text,
            "Your recent decisions",
        );

        w.chat
            .submit(1, &w.open_form(1, &home).await, "DuckDB", None)
            .await;
        w.card_saying("D-2", "DuckDB").await;
        w.click(1, &home_saying(&w, 1, "1 decision waits").await, "Open")
            .await;
        home_saying(&w, 1, "With no answer by").await;

        w.trouble(Call::Other, 0, Trouble::FailBefore);
        w.answer("D-3", "sqlite").await;
        home_saying(&w, 1, "answered by admin").await;
        home_saying(&w, 2, "Nothing is waiting for you").await;

        w.set_team("default", &[1], &[w.chat.person(2)]).await;
        lacks(
            &home_saying(&w, 1, "once you are an owner").await.text,
            "database",
        );
        w.finish().await;
    }
}

#[tokio::test]
async fn a_shared_card_is_one_of_the_recent_decisions() {
    let w = World::on(Route::SlackHttp).await;
    let (_, earlier) = w.posted(database_for(1)).await;
    w.click(1, &earlier, "1").await;
    w.idle().await;
    w.clock.advance(60);
    for agent in ["wren", "heron", "finch", "swift", "robin"] {
        w.ask(on_a_shared_card(agent)).await;
    }
    w.click(1, &w.live_card("D-2").await, "2").await;
    w.idle().await;
    assert_eq!(w.verdict_of("D-6").await, "sqlite person");

    open(&w, 1).await;

    let home = home_saying(&w, 1, "Your recent decisions").await;
    has(&home.text, "D-1");
    has(&home.text, "D-2");
    assert_eq!(home.text.matches("✅").count(), 2, "{}", home.text);
    w.finish().await;
}

#[tokio::test]
async fn an_answer_to_a_joiners_own_question_is_one_of_the_recent_decisions() {
    let w = World::on(Route::SlackHttp).await;
    w.posted(on_a_shared_card("wren")).await;
    let joiner = json!({"question": "Storage for orders?", "options": ["Files", "Tables"], "project": "shop", "same_as": "D-1"});
    let id = w.ask(joiner).await;
    w.slash(1, 1, "answer", &[("id", &id), ("answer", "2")])
        .await;
    w.idle().await;

    open(&w, 1).await;

    let home = home_saying(&w, 1, "1 decision waits").await;
    has(&home.text, "✅ 2. Tables");
    w.finish().await;
}

mod postgres {
    use super::*;

    #[tokio::test]
    #[ignore = "needs PostgreSQL"]
    async fn a_decision_that_is_answered_while_the_tab_is_drawn_is_listed_once() {
        let w = World::start(Setup::slack_on(world::Engine::Postgres)).await;
        for agent in ["wren", "heron"] {
            w.ask(on_a_shared_card(agent)).await;
        }
        let card = w.live_card("D-1").await;

        // The pairings are read after the open decisions, and before the person's answers.
        let mut holder = w.db().await;
        holder.run("BEGIN; LOCK pairings").await;
        open(&w, 1).await;
        eventually("the tab to be half read", async || {
            let waiting = "pg_locks WHERE relation = 'pairings'::regclass AND NOT granted";
            (w.db().await.count(waiting).await > 0).then_some(())
        })
        .await;
        w.click(1, &card, "2").await;
        holder.close().await;
        w.idle().await;

        home_saying(&w, 1, "Nothing is waiting for you").await;
        for home in drawn_for(&w, 1) {
            assert_eq!(
                home.text.matches("Which database?").count(),
                1,
                "{}",
                home.text
            );
        }
        w.finish().await;
    }
}
