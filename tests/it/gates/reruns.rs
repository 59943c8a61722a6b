//! The server has GitHub run a gate's job again when the answer comes.

use yourcall::Clock;

use super::*;
use crate::support::github::{self, FakeGitHub};

/// Lists acme/shop for the team.
pub async fn with_github(w: &mut World, team: &str) -> FakeGitHub {
    let github = FakeGitHub::start(w.clock.now()).await;
    for (key, value) in [
        ("API_URL", github.url.as_str()),
        ("REPOSITORIES__SHOP__NAME", "acme/shop"),
        ("REPOSITORIES__SHOP__TEAM", team),
        ("REPOSITORIES__SHOP__TOKEN", github::TOKEN),
    ] {
        w.env
            .insert(format!("YOURCALL_GITHUB__{key}"), value.to_owned());
    }
    w.restart().await;
    github
}

fn gate() -> Value {
    deploy(json!({"project": "acme/shop", "run": "github-42"}))
}

/// Asks as a job that then ends, and returns the card.
async fn job_ends_at_gate(w: &World) -> Shown {
    w.ask(gate()).await;
    w.pipeline()
        .post("/v1/decisions/D-1/rerun", json!({"attempt": 1}))
        .await
        .is(201);
    w.card_saying("D-1", "Its job has ended").await
}

scenario! {
    async fn the_run_is_rerun_once_when_it_has_ended_through_a_restart_and_lost_replies(w) {
        let github = with_github(w, "default").await;
        let card = job_ends_at_gate(w).await;
        assert_eq!(github.run().calls, 0);
        w.click_for_reply(1, &card, "Approve").await;
        w.card_saying("D-1", "as soon as its other jobs have ended").await;
        eventually("a look at the run", async || (github.run().calls > 0).then_some(())).await;
        w.stop().await;
        github.run().conclusion = Some("failure");
        github.run().troubles.extend([Trouble::FailBefore, Trouble::FailAfter]);
        w.restart().await;
        w.in_time(eventually("the re-run", async || (github.run().attempt == 2).then_some(()))).await;
        w.pipeline().get("/v1/decisions/D-1").await.is(200);
        w.in_time(w.card_saying("D-1", "was re-run on GitHub")).await;
        assert_eq!(github.run().attempt, 2);
    }
}

#[tokio::test]
async fn a_refusal_is_on_the_card_with_its_remedy_until_the_retries_run_out() {
    let mut w = World::on(Route::SlackHttp).await;
    let github = with_github(&mut w, "default").await;
    let card = job_ends_at_gate(&w).await;
    github.run().conclusion = Some("failure");
    github.run().may_write = false;
    w.click_for_reply(1, &card, "Approve").await;
    has(
        &w.card_saying("D-1", "tried again by itself").await.text,
        "Actions: read and write",
    );
    w.at_speed(86_400, w.card_saying("D-1", "Re-run failed jobs"))
        .await;
    w.finish().await;
}

#[tokio::test]
async fn a_rejection_reruns_nothing_until_it_is_taken_back() {
    let mut w = World::on(Route::SlackHttp).await;
    let github = with_github(&mut w, "default").await;
    let card = job_ends_at_gate(&w).await;
    github.run().conclusion = Some("failure");
    w.click_for_reply(1, &card, "Reject").await;
    w.click_for_reply(1, &w.card_saying("D-1", "Rejected").await, "Reopen")
        .await;
    let card = w.live_card("D-1").await;
    assert_eq!(github.run().calls, 0);
    w.click_for_reply(1, &card, "Approve").await;
    w.card_saying("D-1", "was re-run on GitHub").await;
    w.finish().await;
}

#[tokio::test]
async fn only_the_run_that_asked_is_rerun_and_only_for_its_team() {
    let mut w = World::on(Route::SlackHttp).await;
    let github = with_github(&mut w, "default").await;
    github.run().conclusion = Some("failure");
    w.clock.advance(3_600);
    let card = job_ends_at_gate(&w).await;
    let attempt = json!({"attempt": 1});
    let stranger = w.new_token("default", json!({"role": "ask"})).await;
    stranger
        .post("/v1/decisions/D-1/rerun", attempt.clone())
        .await
        .is(403);
    w.ask(with(gate(), json!({"project": "acme/bank"}))).await;
    w.pipeline()
        .post("/v1/decisions/D-2/rerun", attempt.clone())
        .await
        .is(409);
    w.cli(&["team", "create", "other"]).await.exits(0);
    let other = w.new_token("other", json!({"role": "ask"})).await;
    other.post("/v1/decisions", gate()).await.is(201);
    other.post("/v1/decisions/D-1/rerun", attempt).await.is(409);

    w.click_for_reply(1, &card, "Approve").await;
    w.card_saying("D-1", "was not running when it asked").await;
    assert_eq!(github.run().attempt, 1);
    w.finish().await;
}
