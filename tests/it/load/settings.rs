//! New settings reach hundreds of open decisions in several commits, and nothing slips past them.

use reqwest::Method;

use super::*;

/// More than two commits take.
const OPEN: u32 = 450;

async fn open_many(w: &World) {
    for first in (0..OPEN).step_by(30) {
        let asks = (first..first + 30).map(|number| w.ask(database_for(number)));
        futures_util::future::join_all(asks).await;
        w.idle().await;
    }
}

/// Has a change of the owners break off after its first commit, until the trigger `broken` is dropped.
async fn break_off_a_change(w: &World, owners: Value, more: Value) {
    let trigger = "CREATE TRIGGER broken BEFORE UPDATE OF trail ON decisions WHEN new.number = 300
        BEGIN SELECT RAISE(FAIL, 'disk is full'); END";
    w.db().await.run(trigger).await;
    let change = with(json!({"owners": owners}), more).to_string();
    w.admin()
        .send(Method::PATCH, "/v1/teams/default", change)
        .await
        .is(503);
    assert_eq!(w.decision("D-1").await["could_answer"], owners);
    assert_ne!(w.decision("D-450").await["could_answer"], owners);
}

async fn count_for(w: &World, owners: &Value) -> u32 {
    let page = w.admin().get("/v1/decisions?limit=500").await.is(200);
    let decisions = json::items(&page["decisions"]);
    decisions
        .filter(|decision| decision["could_answer"] == *owners)
        .count() as u32
}

#[tokio::test]
async fn changes_and_asks_at_the_same_time_leave_every_decision_with_the_last_owners() {
    let w = World::without_chat().await;
    open_many(&w).await;
    w.change_team(json!({"owners": ["slack:U1"]})).await;
    assert_eq!(count_for(&w, &json!(["slack:U1"])).await, OPEN);

    tokio::join!(
        w.change_team(json!({"owners": ["slack:U2"]})),
        w.ask(database_for(OPEN)),
        w.change_team(json!({"owners": ["slack:U3"]})),
        w.ask(database_for(OPEN + 1)),
    );

    let team = w.admin().get("/v1/teams/default").await.is(200);
    assert_eq!(count_for(&w, &team["owners"]).await, OPEN + 2);
    w.finish().await;
}

#[tokio::test]
async fn a_former_owners_approval_does_not_count_while_a_change_is_half_done() {
    let w = World::start(Setup::slack_on(world::Engine::Sqlite)).await;
    open_many(&w).await;
    let (id, card) = w.posted(deploy(json!({"quorum": 2}))).await;
    w.click(1, &card, "Approve").await;
    has(&w.told(1).await, "still open");
    let card = w.card_saying(&id, "1 of 2").await;
    w.idle().await;
    break_off_a_change(&w, json!(["slack:U2", "slack:U3"]), json!({})).await;

    w.click(2, &card, "Approve").await;
    has(&w.told(2).await, "nothing was recorded");
    assert_eq!(w.decision(&id).await["state"], "open");

    w.db().await.run("DROP TRIGGER broken").await;
    w.click(2, &card, "Approve").await;
    has(&w.told(2).await, "still open");
    let approval = w.decision(&id).await;
    assert_eq!(approval["state"], "open");
    lacks(&approval["approvals"].to_string(), "slack:U1");
    has(&approval["approvals"].to_string(), "slack:U2");
    w.finish().await;
}

#[tokio::test]
async fn a_half_done_change_holds_no_other_team_back_and_is_finished_after_a_restart() {
    let mut w = World::on_sqlite().await;
    w.admin()
        .post("/v1/teams", json!({"name": "other"}))
        .await
        .is(201);
    open_many(&w).await;
    let owners = json!(["slack:U2"]);
    break_off_a_change(&w, owners.clone(), json!({})).await;
    // The worker has failed too, and so will not spoil the next commit.
    w.clock.sleeping_for(1).await;

    let other = w.admin().in_team("other");
    other.post("/v1/decisions", database()).await.is(201);
    w.pipeline().post("/v1/decisions", database()).await.is(503);

    w.stop().await;
    w.db().await.run("DROP TRIGGER broken").await;
    w.restart().await;
    eventually("the rest of the change", || async {
        (count_for(&w, &owners).await == OPEN).then_some(())
    })
    .await;
    w.finish().await;
}

#[tokio::test]
async fn a_deadline_waits_for_a_half_done_change_and_another_teams_does_not() {
    let w = World::on_sqlite().await;
    open_many(&w).await;
    // More of them than the deadlines' worker takes at a time.
    for number in 0..20 {
        let fields = json!({"key": "drop", "scope": "none", "deadline": "1m"});
        w.ask(with(database_for(OPEN + number), fields)).await;
    }
    ask_in_another_team(&w).await;
    let rule = json!({"rules": ["key:drop=owner"]});
    break_off_a_change(&w, json!(["slack:U2"]), rule).await;

    // The change fails again each time that the clock moves, and so does a commit that it shares.
    w.clock.advance(120);
    w.in_time(other_teams_deadline(&w)).await;
    assert_eq!(w.decision("D-470").await["state"], "open");

    // With no write of the team's, it is the worker that finishes the change.
    w.db().await.run("DROP TRIGGER broken").await;
    let settled = w.in_time(w.settled("D-470")).await;
    assert_eq!(settled["authority"], "owner");
    assert_eq!(settled["state"], "expired");
    w.finish().await;
}

#[tokio::test]
async fn a_team_goes_on_once_an_unreadable_record_of_a_change_is_removed() {
    let mut w = World::without_chat().await;
    w.stop().await;
    w.db()
        .await
        .run("UPDATE teams SET adoption = 'no JSON'")
        .await;
    w.restart().await;
    w.pipeline().post("/v1/decisions", database()).await.is(503);

    w.db().await.run("UPDATE teams SET adoption = NULL").await;

    assert_eq!(w.ask(database()).await, "D-1");
    w.finish().await;
}

#[tokio::test]
async fn a_damaged_decision_does_not_keep_a_change_from_the_others() {
    let w = World::without_chat().await;
    open_many(&w).await;
    for agent in ["heron", "wren"] {
        w.ask(on_a_shared_card(agent)).await;
    }
    assert_eq!(w.db().await.count("decisions WHERE shares = 451").await, 1);
    let damage = "UPDATE decisions SET trail = 'no JSON' WHERE number IN (300, 452)";
    w.db().await.run(damage).await;

    w.change_team(json!({"owners": ["slack:U2"]})).await;

    assert_eq!(
        w.decision("D-450").await["could_answer"],
        json!(["slack:U2"])
    );
    w.answer("D-450", "sqlite").await;
    w.finish().await;
}
