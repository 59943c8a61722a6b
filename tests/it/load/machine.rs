//! A wrong date, a database that takes no writes, and what is left in its file.

use super::*;

#[tokio::test]
async fn a_clock_that_is_set_back_stalls_no_channel_and_no_poll() {
    let w = World::on(Route::SlackHttp).await;
    w.trouble(Call::Post, 1, Trouble::Throttle(7));
    w.ask(database()).await;
    let poll = w.pipeline().poll("/v1/decisions/D-1?wait=9");
    w.clock.sleeping_for(7).await;
    w.clock.sleeping_for(9).await;
    w.clock.set_back(3_600);
    w.clock.advance(9);
    assert_eq!(poll.await.unwrap().is(200)["state"], "open");
    w.card("D-1").await;
    w.finish().await;
}

#[tokio::test]
async fn digests_go_on_after_a_start_with_the_date_a_year_ahead() {
    let mut w = World::on(Route::SlackHttp).await;
    w.change_team(json!({"digest": "daily 09:00 UTC", "deadline": "never"}))
        .await;
    w.posted(database()).await;
    w.clock.set("12-30T10:00");
    w.nth_saying(1, "1 decision waits", 1).await;
    w.stop().await;
    w.clock.set("01-16T08:00");
    w.restart().await;
    w.clock.sleeping_for(3_600).await;
    w.ask(database_for(2)).await;
    w.clock.advance(3_600);
    w.nth_saying(1, "2 decisions wait", 1).await;
    w.finish().await;
}

#[tokio::test]
async fn readiness_and_doctor_fail_while_nothing_can_be_written() {
    let w = World::on_sqlite().await;
    let mut db = w.db().await;
    db.run(
        "CREATE TRIGGER full BEFORE UPDATE ON teams BEGIN SELECT RAISE(FAIL, 'disk is full'); END",
    )
    .await;
    w.admin().get("/readyz").await.is(503);
    has(w.cli(&["doctor"]).await.exits(1), "a write failed");
    db.run("DROP TRIGGER full").await;
    has(&w.cli(&["doctor"]).await.stdout, "takes writes");
    w.finish().await;
}

#[tokio::test]
async fn no_copy_of_erased_words_stays_in_the_file() {
    let w = World::on_sqlite().await;
    w.change_team(json!({"owners": ["slack:U1"]})).await;
    let person = w
        .new_token("default", json!({"role": "answer", "name": "slack:U1"}))
        .await;
    for number in 0..200 {
        w.ask(database_for(number)).await;
    }
    for number in (1..=200).map(|step| step * 37 % 200 + 1) {
        let note = format!("private-{number} {}", "x".repeat(number * 5));
        person
            .post(
                &format!("/v1/decisions/D-{number}/answer"),
                json!({"option": "sqlite", "note": note}),
            )
            .await
            .is(200);
    }
    has(&w.stored().await, "private-");
    w.cli(&["erase", "person", "slack:U1", "--yes"])
        .await
        .exits(0);
    assert_eq!(w.stored().await.matches("private-").count(), 0);
    w.finish().await;
}

#[tokio::test]
async fn a_line_break_starts_no_formula_in_the_export() {
    let w = World::without_chat().await;
    w.ask(database_with(json!({"context": "Sum\n=2+2"}))).await;
    has(
        w.cli(&["export", "--format", "csv"]).await.exits(0),
        "Sum\n'=2+2",
    );
    w.finish().await;
}

#[tokio::test]
async fn a_misspelt_parameter_of_the_database_url_is_refused() {
    let env = &[(
        "YOURCALL_DATABASE_URL",
        "postgres://127.0.0.1:1/db?ssl_mode=verify-full",
    )];
    let w = World::prepare(Setup {
        env,
        ..Setup::default()
    })
    .await;
    has(
        &w.cli(&["serve"]).await.stderr,
        "unknown parameter `ssl_mode`",
    );
}
