//! In a run that several tokens use, an `ask` token affects only what it asked.
//! The pipeline's token is always the first to name the run.

use super::*;

async fn set_run(api: &Api, change: Value) {
    api.put("/v1/runs/r", change).await.is(200);
}

/// Asks the plain choice under the key, and returns its verdict.
async fn verdict_for(api: &Api, key: &str) -> String {
    verdict(&ask_as(api, keyed(key, json!({}))).await)
}

fn for_an_owner() -> Value {
    keyed("engine", json!({"authority": "owner"}))
}

fn replaying(option: &str) -> Value {
    json!({"mode": "replay", "preferences": {"engine": option}})
}

#[tokio::test]
async fn an_agent_cannot_switch_an_admins_preferences_back_on() {
    let w = World::without_chat().await;
    set_run(&w.pipeline(), json!({})).await;
    set_run(&w.admin(), replaying("sqlite")).await;
    set_run(&w.admin(), json!({"mode": "interactive"})).await;
    set_run(&w.pipeline(), json!({"mode": "replay"})).await;
    assert_eq!(verdict(&w.asked(for_an_owner()).await), "open");
    w.finish().await;
}

#[tokio::test]
async fn trusted_preferences_answer_an_owner_choice_once_an_answerer_switches_replay_on() {
    let w = World::without_chat().await;
    set_run(&w.pipeline(), json!({})).await;
    set_run(&w.admin(), json!({"preferences": {"engine": "sqlite"}})).await;
    set_run(&w.pipeline(), json!({"mode": "replay"})).await;
    assert_eq!(verdict(&w.asked(for_an_owner()).await), "open");

    let answerer = w.new_token("default", json!({"role": "answer"})).await;
    set_run(&answerer, json!({"mode": "replay"})).await;
    assert_eq!(verdict(&w.asked(for_an_owner()).await), "sqlite replay");
    w.finish().await;
}

#[tokio::test]
async fn cancelling_a_run_withdraws_only_what_the_token_asked() {
    let w = World::without_chat().await;
    let own = w.ask(keyed("engine", json!({}))).await;
    let other = other_asker(&w).await;
    let approval = ask_as(&other, deploy(json!({"run": "r"}))).await;
    let choice = ask_as(&other, keyed("queue", json!({}))).await;

    let reply = w
        .pipeline()
        .post("/v1/runs/r/cancel", json!({}))
        .await
        .is(200);
    assert_eq!(reply["cancelled"], json!([own]));
    assert_eq!(w.verdict_of(id_of(&approval)).await, "open");
    assert_eq!(w.verdict_of(id_of(&choice)).await, "open");

    let reply = w.admin().post("/v1/runs/r/cancel", json!({})).await.is(200);
    assert_eq!(reply["cancelled"], json!([approval["id"], choice["id"]]));
    w.finish().await;
}

#[tokio::test]
async fn an_ask_tokens_preferences_answer_only_its_own_choices() {
    let w = World::without_chat().await;
    set_run(&w.pipeline(), replaying("sqlite")).await;
    assert_eq!(verdict_for(&other_asker(&w).await, "engine").await, "open");
    assert_eq!(verdict_for(&w.pipeline(), "engine").await, "sqlite replay");
    w.finish().await;
}

#[tokio::test]
async fn an_ask_tokens_express_mode_takes_only_its_own_stars() {
    let w = World::without_chat().await;
    set_run(&w.pipeline(), json!({"mode": "express"})).await;
    assert_eq!(verdict_for(&other_asker(&w).await, "a").await, "open");
    assert_eq!(verdict_for(&w.pipeline(), "b").await, "postgresql express");
    w.finish().await;
}

#[tokio::test]
async fn an_ask_tokens_run_deadline_hurries_only_its_own_choices() {
    let w = World::without_chat().await;
    set_run(&w.pipeline(), json!({"deadline": "1h"})).await;
    let own = w.asked(keyed("a", json!({}))).await;
    let others = ask_as(&other_asker(&w).await, keyed("b", json!({}))).await;
    assert_eq!(own["deadline_at"], "2027-01-15T09:00:00Z");
    assert_eq!(others["deadline_at"], "2027-01-16T08:00:00Z");
    w.finish().await;
}

#[tokio::test]
async fn silence_puts_only_the_token_that_met_it_on_just_decide() {
    let w = World::without_chat().await;
    let other = other_asker(&w).await;
    let lapsing = w.ask(keyed("a", json!({}))).await;
    w.clock.advance(HOUR);
    let own = w.ask(keyed("b", json!({}))).await;
    let others = ask_as(&other, keyed("c", json!({}))).await;
    w.clock.advance(23 * HOUR);
    w.idle().await;

    assert_eq!(w.verdict_of(&lapsing).await, "postgresql deadline");
    assert_eq!(w.verdict_of(&own).await, "postgresql defaults");
    assert_eq!(w.verdict_of(id_of(&others)).await, "open");
    assert_eq!(verdict_for(&w.pipeline(), "d").await, "postgresql defaults");
    assert_eq!(verdict_for(&other, "e").await, "open");
    w.finish().await;
}

#[tokio::test]
async fn a_token_that_may_not_just_decide_is_told_so_before_its_other_mistakes() {
    let w = World::without_chat().await;
    let too_long = json!({"preferences": {"engine": "x".repeat(20_000)}});
    let change = with(too_long.clone(), json!({"just_decide": true}));

    w.pipeline().put("/v1/runs/night", too_long).await.is(422);
    w.pipeline().put("/v1/runs/night", change).await.is(403);
    w.finish().await;
}

#[tokio::test]
async fn a_reported_failure_counts_only_for_the_token_that_reported_it() {
    let w = World::without_chat().await;
    let id = w.ask(keyed("engine", json!({}))).await;
    w.answer(&id, "sqlite").await;
    let failure = json!({"round": 1, "result": "failed"});
    w.pipeline()
        .post(&format!("/v1/decisions/{id}/outcome"), failure)
        .await
        .is(200);

    assert_eq!(
        verdict_for(&other_asker(&w).await, "engine").await,
        "sqlite memory"
    );
    assert_eq!(verdict_for(&w.pipeline(), "engine").await, "open");
    w.finish().await;
}

#[tokio::test]
async fn an_automatic_answer_is_recalled_only_for_the_token_that_got_it() {
    let w = World::without_chat().await;
    set_run(&w.pipeline(), json!({"mode": "express"})).await;
    assert_eq!(
        verdict_for(&w.pipeline(), "engine").await,
        "postgresql express"
    );
    set_run(&w.pipeline(), json!({"mode": "interactive"})).await;

    assert_eq!(verdict_for(&other_asker(&w).await, "engine").await, "open");
    assert_eq!(
        verdict_for(&w.pipeline(), "engine").await,
        "postgresql memory"
    );
    w.finish().await;
}

#[tokio::test]
async fn what_an_answerer_sets_holds_for_all_and_no_ask_token_undoes_it_for_others() {
    for role in ["answer", "admin"] {
        let w = World::without_chat().await;
        let answerer = w.new_token("default", json!({"role": role})).await;
        let other = other_asker(&w).await;
        set_run(&w.pipeline(), json!({})).await;

        set_run(&answerer, json!({"deadline": "1h"})).await;
        set_run(&w.pipeline(), json!({"deadline": "never"})).await;
        let waiting = ask_as(&other, keyed("a", json!({}))).await;
        assert_eq!(waiting["deadline_at"], "2027-01-15T09:00:00Z", "{role}");

        set_run(&answerer, json!({"mode": "express"})).await;
        assert_eq!(verdict_for(&w.pipeline(), "b").await, "postgresql express");
        set_run(&w.pipeline(), json!({"mode": "interactive"})).await;
        assert_eq!(verdict_for(&other, "c").await, "postgresql express");

        set_run(&answerer, replaying("sqlite")).await;
        set_run(&w.pipeline(), replaying("postgresql")).await;
        assert_eq!(
            verdict(&ask_as(&other, for_an_owner()).await),
            "sqlite replay"
        );
        w.finish().await;
    }
}
