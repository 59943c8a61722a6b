//! An approval that several runs or tokens wait on stays open while any of them does.

use super::*;

fn in_run(run: &str) -> Value {
    deploy(json!({"run": run}))
}

/// Makes the identical request, which returns the open approval.
async fn join(api: &Api, request: Value, id: &str) {
    assert_eq!(api.post("/v1/decisions", request).await.is(200)["id"], id);
}

async fn cancel_run(api: &Api, run: &str) {
    api.post(&format!("/v1/runs/{run}/cancel"), json!({}))
        .await
        .is(200);
}

async fn cancel(api: &Api, id: &str) {
    api.post(&format!("/v1/decisions/{id}/cancel"), json!({}))
        .await
        .is(200);
}

scenario! {
    async fn cancelling_one_run_ends_its_wait_and_not_the_others(w) {
        let approve = ["approve", "Deploy?", "--key", "deploy", "--subject", "4f2a91c", "--run"];
        let run_a = w.spawn(&[&approve[..], &["a"]].concat());
        run_a.says("Waiting for D-1").await;
        let run_b = w.spawn(&[&approve[..], &["b"]].concat());
        run_b.says("Waiting for D-1").await;

        cancel_run(&w.pipeline(), "a").await;
        assert_eq!(w.verdict_of("D-1").await, "open");
        run_a.end().await.exits(4);
        has(&vote(w, 1, "D-1", "Approve").await, "Approved");
        run_b.end().await.exits(0);
    }
}

#[tokio::test]
async fn a_cancelled_run_reads_the_approval_as_cancelled() {
    let w = World::on(Route::SlackHttp).await;
    let id = w.ask(in_run("a")).await;
    join(&w.pipeline(), in_run("b"), &id).await;
    cancel_run(&w.pipeline(), "a").await;
    let read_by = async |run: &str| {
        w.pipeline()
            .get(&format!("/v1/decisions/{id}?run={run}"))
            .await
            .is(200)
    };
    assert_eq!(read_by("a").await["state"], "cancelled");
    assert_eq!(read_by("b").await["state"], "open");

    vote(&w, 1, &id, "Approve").await;
    assert_eq!(read_by("a").await["state"], "cancelled");
    assert_eq!(read_by("a").await["approved"], false);
    assert_eq!(read_by("b").await["approved"], true);
    w.finish().await;
}

#[tokio::test]
async fn the_last_run_to_be_cancelled_cancels_the_approval() {
    for [first, last] in [["a", "b"], ["b", "a"]] {
        let w = World::without_chat().await;
        let id = w.ask(in_run("a")).await;
        join(&w.pipeline(), in_run("b"), &id).await;
        cancel_run(&w.pipeline(), first).await;
        assert_eq!(w.verdict_of(&id).await, "open", "after {first}");
        cancel_run(&w.pipeline(), last).await;
        assert_eq!(w.verdict_of(&id).await, "cancelled", "after {last}");
        w.finish().await;
    }
}

#[tokio::test]
async fn the_last_token_to_cancel_by_id_cancels_the_approval() {
    let w = World::without_chat().await;
    let other = other_asker(&w).await;
    let id = w.ask(deploy(json!({}))).await;
    join(&other, deploy(json!({})), &id).await;
    cancel(&w.pipeline(), &id).await;
    assert_eq!(w.verdict_of(&id).await, "open");
    cancel(&other, &id).await;
    assert_eq!(w.verdict_of(&id).await, "cancelled");
    w.finish().await;
}

#[tokio::test]
async fn two_tokens_in_one_run_each_wait_for_themselves() {
    let w = World::without_chat().await;
    let id = w.ask(in_run("a")).await;
    join(&other_asker(&w).await, in_run("a"), &id).await;
    cancel_run(&w.pipeline(), "a").await;
    assert_eq!(w.verdict_of(&id).await, "open");
    cancel_run(&w.admin(), "a").await;
    assert_eq!(w.verdict_of(&id).await, "cancelled");
    w.finish().await;
}

#[tokio::test]
async fn a_newer_subject_supersedes_only_approvals_that_no_other_token_waits_on() {
    let w = World::without_chat().await;
    let other = other_asker(&w).await;
    let subject = |subject: &str| deploy(json!({"subject": subject}));
    let others = ask_as(&other, subject("v1")).await;
    let joined = w.ask(subject("v2")).await;
    join(&other_asker(&w).await, subject("v2"), &joined).await;
    let own = w.ask(subject("v3")).await;
    let newest = w.ask(subject("v4")).await;
    assert_eq!(w.verdict_of(id_of(&others)).await, "open");
    assert_eq!(w.verdict_of(&joined).await, "open");
    assert_eq!(w.verdict_of(&own).await, "superseded");

    ask_as(&w.admin(), subject("v5")).await;
    for id in [id_of(&others), &joined, &newest] {
        assert_eq!(w.verdict_of(id).await, "superseded", "{id}");
    }
    w.finish().await;
}

async fn read_state(api: &Api, path: &str) -> Value {
    api.get(&format!("/v1/decisions/{path}")).await.is(200)["state"].clone()
}

#[tokio::test]
async fn a_token_that_cancels_never_reads_the_approval_that_others_got() {
    let w = World::on(Route::SlackHttp).await;
    let other = other_asker(&w).await;
    let id = w.ask(deploy(json!({}))).await;
    join(&other, deploy(json!({})), &id).await;
    cancel(&w.pipeline(), &id).await;
    assert_eq!(read_state(&w.pipeline(), &id).await, "cancelled");
    vote(&w, 1, &id, "Approve").await;
    assert_eq!(read_state(&w.pipeline(), &id).await, "cancelled");
    assert_eq!(read_state(&other, &id).await, "resolved");
    w.finish().await;
}

#[tokio::test]
async fn one_run_can_cancel_its_own_wait_and_ask_again_later() {
    let w = World::on(Route::SlackHttp).await;
    let id = w.ask(in_run("a")).await;
    join(&w.pipeline(), in_run("b"), &id).await;
    let path = format!("/v1/decisions/{id}/cancel?run=a");
    let cancelled = w.pipeline().post(&path, json!({})).await.is(200);
    assert_eq!(cancelled["state"], "cancelled");
    vote(&w, 1, &id, "Approve").await;
    let again = w.pipeline().post("/v1/decisions", in_run("a")).await;
    assert_eq!(again.is(200)["approved"], true);
    w.finish().await;
}

#[tokio::test]
async fn a_newer_subject_ends_only_its_own_tokens_wait_for_the_older() {
    let w = World::on(Route::SlackHttp).await;
    let other = other_asker(&w).await;
    let older = w.ask(deploy(json!({}))).await;
    join(&other, deploy(json!({})), &older).await;
    let newer = w.ask(deploy(json!({"subject": "v2"}))).await;
    assert_eq!(read_state(&w.pipeline(), &older).await, "superseded");
    assert_eq!(read_state(&other, &older).await, "open");

    join(&other, deploy(json!({"subject": "v2"})), &newer).await;
    assert_eq!(w.verdict_of(&older).await, "superseded");
    w.finish().await;
}

#[tokio::test]
async fn a_revoked_approval_is_not_superseded_by_another_tokens_subject() {
    let w = World::on(Route::SlackHttp).await;
    let id = w.ask(deploy(json!({}))).await;
    ask_as(&other_asker(&w).await, deploy(json!({"subject": "v2"}))).await;
    vote(&w, 1, &id, "Approve").await;
    has(
        &vote(&w, 1, &id, "Revoke").await,
        "taken back. It is now open",
    );
    w.finish().await;
}
