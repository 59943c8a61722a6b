//! What model vendors really send, and refuse.

use super::*;

async fn failure(w: &World) -> String {
    json::text(&plan(w).await["failure"]).to_owned()
}

fn spare(model: &str) -> Value {
    json!({"routing": {"provider": "openai", "account": "spare", "model": model}})
}

#[tokio::test]
async fn a_models_name_is_sent_whole_and_its_thoughts_are_passed_over() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, spare("qwen3-max")).await;
    let call = model.call().await;
    assert_eq!(
        (&call.body["model"], &call.body["reasoning_effort"]),
        (&json!("qwen3-max"), &Value::Null)
    );
    let turn = json!({"revision": call.state()["revision"], "reply": "First.", "effects": [ask("outcome")]});
    call.writes(&format!("<think>\nThey want {{a site}}.\n</think>\n{turn}"));
    assert_eq!(plan(&w).await["question"]["decision"], "D-1");
    w.finish().await;
}

#[tokio::test]
async fn a_reply_that_is_cut_off_or_declined_costs_one_call_and_says_so() {
    for (fields, reason, told) in [
        (json!({}), "max_tokens", "cut off at 25000 tokens"),
        (json!({}), "refusal", "declined"),
        (spare("small"), "length", "cut off"),
        (spare("small"), "content_filter", "declined"),
    ] {
        let (w, model) = FakeModel::in_world(Setup::default()).await;
        start(&w, fields).await;
        model.call().await.stops("{\"revision\": 1, \"re", reason);
        has(&failure(&w).await, told);
        assert!(model.is_idle());
        w.finish().await;
    }
}

#[tokio::test]
async fn a_busy_vendor_is_tried_again_and_geminis_error_is_read() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, spare("small")).await;
    for status in [429, 529] {
        w.in_time(model.call()).await.fails(status, "Busy");
    }
    let error = json!([{"error": {"code": 400, "message": "API key not valid", "status": "INVALID_ARGUMENT"}}]);
    w.in_time(model.call()).await.fails_with(400, error);
    has(&failure(&w).await, "API key not valid");
    w.finish().await;
}

#[tokio::test]
async fn a_refused_schema_is_left_to_the_prompt() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    model
        .call()
        .await
        .fails(400, "The compiled grammar is too large");
    let call = model.call().await;
    assert_eq!(call.body["output_config"]["format"], Value::Null);
    has(&call.body["system"].to_string(), "must fit this schema");
    call.proposes("First.", json!([ask("outcome")]));
    assert_eq!(plan(&w).await["question"]["decision"], "D-1");
    w.finish().await;
}

#[tokio::test]
async fn an_older_model_has_room_to_think_and_no_schema_that_its_catalogue_denies() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(
        &w,
        json!({"routing": {"model": "claude-haiku-4-5", "effort": "low"}}),
    )
    .await;
    let body = model.call().await.body;
    let tokens = |value: &Value| value.as_u64().unwrap();
    assert!(tokens(&body["thinking"]["budget_tokens"]) < tokens(&body["max_tokens"]));
    assert_eq!(body["output_config"]["format"], Value::Null);
    w.finish().await;
}

#[tokio::test]
async fn the_doctor_tries_a_turn_when_asked_and_stores_nothing_of_it() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    let doctor = w.spawn(&["doctor", "--try-model"]);
    model.call().await.fails(403, "Your credit is too low");
    has(doctor.end().await.exits(1), "Your credit is too low");
    let doctor = w.spawn(&["doctor", "--try-model"]);
    model.turn("First.", json!([ask("outcome")])).await;
    has(&doctor.end().await.stdout, "`large` took a turn");
    assert_eq!(w.admin().get("/v1/plans").await.is(200)["plans"], json!([]));
    w.finish().await;
}

#[tokio::test]
async fn openais_refusal_field_is_a_refusal() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, spare("small")).await;
    model.call().await.refuses("I cannot help with that.");
    has(&failure(&w).await, "declined");
    assert!(model.is_idle());
    w.finish().await;
}
