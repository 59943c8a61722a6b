//! A replica that has lost its lease in the middle of an attempt spoils nothing that its successor recorded.

use yourcall::Clock;

use crate::support::*;

/// Has the server begin an attempt on the only card, whose row then names the `stale` message or
/// none. While it waits for an earlier call to land, the row is set as its successor would set it.
async fn overtake(w: &mut World, stale: Option<&Shown>, current: &Shown) {
    w.stop().await;
    w.clock.forget_alarms();
    let now = w.clock.now().timestamp_millis();
    let message = stale.map_or("NULL".to_owned(), |stale| format!("'{}'", stale.id));
    let in_doubt = format!(
        "UPDATE cards SET message = {message}, wanted = wanted + 1, tried_at = {now}, due_at = {now}"
    );
    let mut db = w.db().await;
    db.run(&in_doubt).await;
    w.restart().await;
    w.clock.sleeping_for(5).await;

    let recorded = format!(
        "UPDATE cards SET message = '{}', shown = wanted, tried_at = NULL, due_at = NULL",
        current.id
    );
    db.run(&recorded).await;
    db.close().await;
    w.clock.advance(5);
    // A server that stops finishes its attempt first.
    w.restart().await;
}

/// A card that was deleted, and the one that took its place.
async fn replaced_card(w: &World) -> (Shown, Shown) {
    let (id, deleted) = w.posted(database()).await;
    w.chat.delete(&deleted).await;
    let replacement = w.in_time(w.card(&id)).await;
    w.idle().await;
    (deleted, replacement)
}

async fn one_card_shows_the_answer(w: &World) {
    w.answer("D-1", "sqlite").await;
    w.card_saying("D-1", "answered by").await;
    assert_eq!(w.copies("D-1").len(), 1);
}

#[tokio::test]
async fn a_card_that_the_successor_posted_is_kept_up_to_date() {
    for route in [Route::SlackHttp, Route::DiscordHttp] {
        let mut w = World::on(route).await;
        let (_, card) = w.posted(database()).await;
        w.stage.state().history_lags = true;

        overtake(&mut w, None, &card).await;

        one_card_shows_the_answer(&w).await;
        w.finish().await;
    }
}

#[tokio::test]
async fn a_deleted_card_that_the_successor_replaced_is_not_replaced_twice() {
    for route in [Route::SlackHttp, Route::DiscordHttp] {
        let mut w = World::on(route).await;
        let (deleted, replacement) = replaced_card(&w).await;

        overtake(&mut w, Some(&deleted), &replacement).await;

        one_card_shows_the_answer(&w).await;
        w.finish().await;
    }
}

#[tokio::test]
async fn a_refused_edit_of_the_deleted_card_does_not_put_off_its_replacement() {
    for route in [Route::SlackHttp, Route::DiscordHttp] {
        let mut w = World::on(route).await;
        let (deleted, replacement) = replaced_card(&w).await;
        w.trouble(Call::Edit, 1, Trouble::BadContent);

        overtake(&mut w, Some(&deleted), &replacement).await;

        one_card_shows_the_answer(&w).await;
        w.finish().await;
    }
}

#[tokio::test]
async fn a_throttled_post_leaves_the_successors_post_in_doubt() {
    let w = World::start(Setup::slack_on(world::Engine::Sqlite)).await;
    // The successor records its own intent as soon as the server has recorded one.
    let now = w.clock.now().timestamp_millis();
    let successor = format!(
        "CREATE TRIGGER successor AFTER UPDATE OF tried_at ON cards WHEN new.tried_at = {now}
        BEGIN UPDATE cards SET tried_at = {now} + 1000; END"
    );
    w.db().await.run(&successor).await;
    w.trouble(Call::Post, 1, Trouble::Throttle(30));

    let id = w.ask(database()).await;
    w.clock.sleeping_for(30).await;
    w.clock.advance(30);

    w.delivery_is(&id, "delivered").await;
    assert_eq!(w.calls(Call::History), 1);
    w.finish().await;
}
