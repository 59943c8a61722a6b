//! A decision whose row cannot be read harms only what needs it.

use super::*;

/// Spoils the first team's decisions that meet the condition, while the server is stopped.
async fn damage(w: &mut World, condition: &str) {
    w.stop().await;
    let update =
        format!("UPDATE decisions SET trail = 'no JSON' WHERE team_id = 1 AND {condition}");
    w.db().await.run(&update).await;
    w.restart().await;
}

async fn pass_the_other_teams_deadline(w: &World) {
    w.clock.advance(120);
    other_teams_deadline(w).await;
}

#[tokio::test]
async fn a_request_that_needs_a_damaged_decision_names_it() {
    let mut w = World::without_chat().await;
    w.ask(database_for(1)).await;
    damage(&mut w, "number = 1").await;

    for path in ["/v1/decisions", "/v1/decisions/D-1", "/v1/digest"] {
        let refusal = w.admin().get(path).await.is(503);
        has(&refusal.to_string(), "D-1 is damaged");
    }
    w.finish().await;
}

#[tokio::test]
async fn another_question_is_asked_and_answered() {
    let mut w = World::without_chat().await;
    w.ask(database_for(1)).await;
    damage(&mut w, "number = 1").await;

    let new = w.ask(database_for(2)).await;
    w.answer(&new, "sqlite").await;

    assert_eq!(w.verdict_of(&new).await, "sqlite person");
    w.finish().await;
}

#[tokio::test]
async fn the_team_still_learns_from_its_other_answers() {
    let mut w = World::without_chat().await;
    let override_the_star = async |w: &World, number| {
        let id = w
            .ask(database_with(json!({"run": format!("run-{number}")})))
            .await;
        w.answer(&id, "sqlite").await;
        w.admin().get("/v1/learnings").await.is(200)
    };
    override_the_star(&w, 1).await;
    damage(&mut w, "number = 1").await;

    for number in 2..5 {
        override_the_star(&w, number).await;
    }

    has(&override_the_star(&w, 5).await.to_string(), "SQLite");
    assert_eq!(
        w.db()
            .await
            .count("teams WHERE unstudied IS NOT NULL")
            .await,
        0
    );
    w.finish().await;
}

#[tokio::test]
async fn the_rest_of_its_run_meets_its_deadline() {
    let mut w = World::without_chat().await;
    w.admin()
        .put("/v1/runs/r", json!({"deadline": "1m"}))
        .await
        .is(200);
    w.ask(with(database_for(1), json!({"run": "r", "deadline": "1h"})))
        .await;
    let sound = w.ask(with(database_for(2), json!({"run": "r"}))).await;
    damage(&mut w, "number = 1").await;

    w.clock.advance(60);

    assert_eq!(verdict(&w.settled(&sound).await), "postgresql deadline");
    w.finish().await;
}

#[tokio::test]
async fn another_teams_deadline_goes_ahead_and_its_own_follows_a_repair() {
    let mut w = World::without_chat().await;
    // More of them than the deadlines' worker takes at a time.
    for number in 1..=20 {
        w.ask(with(database_for(number), json!({"deadline": "1m"})))
            .await;
    }
    ask_in_another_team(&w).await;
    damage(&mut w, "number <= 20").await;

    pass_the_other_teams_deadline(&w).await;

    w.clock.sleeping_for(60).await;
    w.db()
        .await
        .run("UPDATE decisions SET trail = '{}' WHERE team_id = 1")
        .await;
    w.clock.advance(60);
    assert_eq!(verdict(&w.settled("D-20").await), "postgresql deadline");
    w.finish().await;
}

/// Twenty deadlines, due in a minute, that each meet the damage after they have written something.
async fn deadlines_that_fail_half_way() -> World {
    let mut w = World::without_chat().await;
    w.admin()
        .put("/v1/runs/r", json!({"deadline": "1m"}))
        .await
        .is(200);
    for agent in ["wren", "heron"] {
        w.ask(with(on_a_shared_card(agent), json!({"run": "r"})))
            .await;
    }
    assert_eq!(w.db().await.count("decisions WHERE shares = 1").await, 1);
    // Each one's silence spreads to D-1, which shares the damaged one's card.
    for number in 3..=22 {
        w.ask(with(
            database_for(number),
            json!({"run": "r", "agent": "wren", "project": "shop"}),
        ))
        .await;
    }
    ask_in_another_team(&w).await;
    damage(&mut w, "number = 2").await;
    w
}

#[tokio::test]
async fn another_teams_deadline_goes_ahead_of_those_that_meet_the_damage_half_way() {
    let w = deadlines_that_fail_half_way().await;

    pass_the_other_teams_deadline(&w).await;

    assert_eq!(w.verdict_of("D-3").await, "open");
    w.finish().await;
}

#[tokio::test]
async fn a_deadline_that_fails_half_way_leaves_nothing_and_spoils_no_other_teams_write() {
    let w = deadlines_that_fail_half_way().await;
    let counts = "SELECT last_event || ' ' || open_decisions FROM teams WHERE id = 1";
    let counts_before = w.db().await.texts(counts).await;

    let other = w.admin().in_team("other");
    for minute in 0..10 {
        let asks =
            (0..20).map(|number| other.post("/v1/decisions", database_for(minute * 20 + number)));
        let fail_again = async {
            w.clock.advance(60);
        };
        let (replies, ()) = tokio::join!(futures_util::future::join_all(asks), fail_again);
        for reply in replies {
            reply.is(201);
        }
    }

    assert_eq!(w.db().await.texts(counts).await, counts_before);
    assert_eq!(w.verdict_of("D-3").await, "open");
    w.finish().await;
}
