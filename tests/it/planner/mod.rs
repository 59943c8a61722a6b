//! The planner, in chat, through the API and in a terminal.

mod conversation;
mod interview;
mod vendors;
mod workers;

use crate::support::{
    model::{FakeModel, KEY},
    *,
};

fn advice(label: &str) -> Value {
    json!({"label": label, "confidence": "high", "basis": "The studio is small", "consequences": "Less to run", "would_change": "A second site"})
}

fn offers(labels: &[&str]) -> Value {
    labels
        .iter()
        .map(|label| json!({"label": label, "consequence": "It has a price"}))
        .collect()
}

pub fn ask(item: &str) -> Value {
    json!({"type": "ask", "item": item, "question": format!("Which {}?", item.replace('_', " ")), "options": offers(&["Small", "Large"]), "recommendation": advice("Small")})
}

fn infer(item: &str, label: &str) -> Value {
    json!({"type": "infer", "item": item, "question": format!("Which {item}?"), "recommendation": advice(label), "alternatives": offers(&["Django", "Laravel"])})
}

fn the_rest() -> Value {
    json!([infer("stack", "Rails"), {"type": "defer", "item": "hosting", "gate": "release", "risk": "Its cost is unknown"},
        {"type": "artifact", "name": "Brief", "text": "Book a room in two taps."}, {"type": "declare_ready"}])
}

pub async fn start(w: &World, fields: Value) {
    w.admin()
        .post(
            "/v1/plans",
            with(
                json!({"goal": "a booking site", "profile": "prototype"}),
                fields,
            ),
        )
        .await
        .is(201);
}

/// The plan, once the planner rests.
async fn plan(w: &World) -> Value {
    w.admin().get("/v1/plans/P-1?wait=30").await.is(200)
}

pub async fn change(w: &World, change: Value) -> world::Reply {
    w.admin().post("/v1/plans/P-1/changes", change).await
}

async fn turns(w: &World) -> Value {
    w.admin().get("/v1/plans/P-1/turns").await.is(200)["turns"].clone()
}

pub async fn launches(w: &World) -> Vec<Value> {
    let feed = w.admin().get("/v1/events").await.is(200);
    json::items(&feed["events"])
        .filter(|it| it["type"] == "plan.launched")
        .cloned()
        .collect()
}

/// Takes a new plan to the point of launch, and returns its revision.
pub async fn make_ready(w: &World, model: &FakeModel) -> Value {
    start(w, json!({})).await;
    get_ready(w, model).await
}

/// As `make_ready`, for a plan that has been started.
pub async fn get_ready(w: &World, model: &FakeModel) -> Value {
    for item in ["outcome", "scope", "non_goals"] {
        model.turn("Next.", json!([ask(item)])).await;
        w.answer(
            plan(w).await["question"]["decision"].as_str().unwrap(),
            "small",
        )
        .await;
    }
    model.turn("Ready.", the_rest()).await;
    plan(w).await["revision"].clone()
}

async fn press(w: &World, card: &Shown, label: &str) -> Shown {
    w.click(1, card, label).await;
    w.reply(1).await
}

fn research(key: &str) -> Value {
    json!({"type": "suggest_research", "key": key, "title": format!("Compare {key}"), "why": "It may save money", "risk_if_skipped": "You may overpay"})
}

fn reading(item: &str, answer: &str) -> Value {
    json!({"type": "read_answer", "item": item, "answer": answer})
}

/// What people said, as the model was sent it.
fn heard(state: &Value) -> Vec<&str> {
    json::items(&state["input"])
        .map(|input| json::text(&input["text"]))
        .collect()
}
