//! A database that the release made opens, and the cards that it posted still work.
//!
//! | Decision | As the release left it |
//! |---|---|
//! | D-1 | An open choice |
//! | D-2, D-3 | Two open choices that share a card |
//! | D-4, D-5 | An open batch, in which person 1 has picked for D-4 |
//! | D-6 | An approval that person 1 has approved, with a quorum of 2 |
//! | D-7 | A choice in its second round, after a failure |
//! | D-8 | An `owner` choice that person 2 answered |
//! | D-9, D-10 | Two choices on one card, though their commands differ |
//! | D-11, D-12 | Two `owner` choices on one card, though their contexts differ |

use super::{recorded_json, recording};
use crate::support::{
    database::Db,
    json::{items, text},
    *,
};

const SQLITE_SCHEMA: &str = include_str!("../../../migrations/sqlite/0001_schema.sql");
const POSTGRES_SCHEMA: &str = include_str!("../../../migrations/postgres/0001_schema.sql");

/// The request of D-1.
fn engine() -> Value {
    database_with(json!({"key": "engine", "project": "shop"}))
}

/// The request of D-6, which run `a` made.
fn deploy(run: &str) -> Value {
    json!({
        "kind": "approval", "question": "Deploy?", "key": "deploy", "subject": "4f2a91c",
        "quorum": 2, "run": run,
    })
}

/// The request of D-8.
fn retention() -> Value {
    json!({
        "question": "How long are logs kept?", "context": "They hold addresses.",
        "options": ["A year", {"label": "A month", "description": "The legal minimum"}],
        "key": "retention", "project": "shop", "authority": "owner",
    })
}

/// The release's messages, as they stand in chat.
fn posted_cards() -> Vec<Shown> {
    let card = |message: &Value| Shown {
        id: text(&message["id"]).to_owned(),
        channel: 1,
        buttons: serde_json::from_value(message["buttons"].clone()).unwrap(),
        raw: json!({"ts": message["id"]}),
        ..Shown::default()
    };
    items(&recorded_json("cards.json")).map(card).collect()
}

/// The card with the button ids that the release gave it.
fn old_card(id: &str) -> Shown {
    posted_cards()
        .into_iter()
        .find(|card| card.is_card_of(id))
        .unwrap()
}

/// Today's server, started on the release's database.
async fn upgraded() -> World {
    let mut w = World::prepare(Setup {
        route: Some(Route::SlackHttp),
        ..Setup::default()
    })
    .await;
    let mut db = w.db().await;
    let (schema, bookkeeping) = match db {
        Db::Sqlite(_) => (SQLITE_SCHEMA, "sqlite.sql"),
        Db::Postgres(_) => (POSTGRES_SCHEMA, "postgres.sql"),
    };
    db.run(schema).await;
    db.run(&recording("rows.sql")).await;
    db.run(&recording(bookkeeping)).await;
    db.close().await;

    for role in ["admin", "ask"] {
        let file = w.folder.path().join(format!("{role}.token"));
        std::fs::write(file, format!("released-{role}")).unwrap();
    }
    w.stage.state().messages = posted_cards();
    // The fake makes a message's id from the time, and new ids must differ from the recorded ones.
    w.clock.advance(60);
    w.boot().await;
    w.connected().await;
    assert_eq!(w.token_file("ask"), "released-ask");
    w.change_team(json!({"undo": "0s"})).await;
    w
}

#[tokio::test]
async fn the_buttons_of_choices_work() {
    let w = upgraded().await;
    for id in ["D-1", "D-2", "D-7"] {
        w.click(1, &old_card(id), "2").await;
    }
    for (id, expected) in [
        ("D-1", "sqlite person"),
        ("D-2", "nats person"),
        ("D-3", "nats person"),
        ("D-7", "files person"),
    ] {
        assert_eq!(w.verdict_of(id).await, expected, "{id}");
    }
    assert_eq!(w.decision("D-7").await["rounds"][0]["detail"], "No licence");
    has(&w.card_saying("D-1", "answered by").await.text, "SQLite");
    w.idle().await;
    assert_eq!(w.card("D-1").await.id, old_card("D-1").id);

    let success = json!({"round": 2, "result": "ok"});
    w.pipeline()
        .post("/v1/decisions/D-7/outcome", success)
        .await
        .is(200);
    w.finish().await;
}

#[tokio::test]
async fn a_batch_keeps_its_pick() {
    let w = upgraded().await;
    let card = posted_cards()
        .into_iter()
        .find(|card| card.is_card_of("batch:D-4"));
    let page = w.click_for_reply(1, &card.unwrap(), "Choose").await;
    has(&page.text, "question 2 of 2");
    let review = w.click_for_reply(1, &page, "1").await;
    w.click_for_reply(1, &review, "Confirm").await;
    assert_eq!(w.verdict_of("D-4").await, "south person");
    assert_eq!(w.verdict_of("D-5").await, "small person");
    w.finish().await;
}

#[tokio::test]
async fn an_approval_keeps_its_vote_and_is_found_by_the_identical_request() {
    let w = upgraded().await;
    let joined = w
        .pipeline()
        .post("/v1/decisions", deploy("b"))
        .await
        .is(200);
    assert_eq!(joined["id"], "D-6");
    assert_eq!(joined["approvals"][0]["by"], "slack:U1");

    has(
        &w.click_for_reply(2, &old_card("D-6"), "Approve").await.text,
        "Approved",
    );
    let again = w
        .pipeline()
        .post("/v1/decisions", deploy("c"))
        .await
        .is(200);
    assert_eq!(again["id"], "D-6");
    assert_eq!(again["approved"], true);
    w.finish().await;
}

#[tokio::test]
async fn an_identical_choice_joins_the_open_card() {
    let w = upgraded().await;
    let joined = w.asked(engine()).await;
    assert_eq!(joined["id"], "D-13");
    assert_eq!(joined["shares"], "D-1");
    w.click(1, &old_card("D-1"), "1").await;
    assert_eq!(w.verdict_of("D-13").await, "postgresql person");
    w.finish().await;
}

#[tokio::test]
async fn memory_and_trusted_preferences_still_answer_owner_choices() {
    let w = upgraded().await;
    let recalled = w.asked(retention()).await;
    assert_eq!(verdict(&recalled), "a_month memory");
    assert_eq!(recalled["resolution"]["by"], "slack:U2");

    let request = database_with(json!({"key": "archive", "run": "nightly", "authority": "owner"}));
    assert_eq!(verdict(&w.asked(request).await), "sqlite replay");
    w.finish().await;
}

#[tokio::test]
async fn a_card_that_was_wrongly_shared_settles_only_what_it_showed() {
    let w = upgraded().await;
    for (shown, hidden, unseen_text, answer) in [
        ("D-9", "D-10", "install-docker.sh", "skip person"),
        ("D-11", "D-12", "customers (production)", "keep person"),
    ] {
        let card = old_card(shown);
        w.click(1, &card, "1").await;
        assert_eq!(w.decision(shown).await["state"], "resolved");
        assert_eq!(w.verdict_of(hidden).await, "open", "{hidden}");

        let own_card = w.live_card(hidden).await;
        assert_ne!(own_card.id, card.id);
        has(&own_card.text, unseen_text);
        w.click(1, &own_card, "2").await;
        assert_eq!(w.verdict_of(hidden).await, answer);
    }
    w.finish().await;
}
