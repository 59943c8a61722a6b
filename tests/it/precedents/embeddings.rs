//! Ranking with an embeddings model.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{Json, Router, http::StatusCode, routing::post};

use super::{night::Owner, *};
use crate::support::world::free_port;

async fn with_model(url: &str) -> World {
    let mut w = World::prepare(Setup::default()).await;
    let settings = [
        (
            "YOURCALL_PLANNER__ACCOUNTS__LOCAL__PROVIDER",
            "openai_compatible",
        ),
        ("YOURCALL_PLANNER__ACCOUNTS__LOCAL__URL", url),
        ("YOURCALL_PRECEDENTS__ACCOUNT", "local"),
        ("YOURCALL_PRECEDENTS__MODEL", "all-MiniLM-L6-v2"),
        ("YOURCALL_PRECEDENTS__TIMEOUT", "60s"),
        ("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "100000"),
    ];
    w.env
        .extend(settings.map(|(name, value)| (name.to_owned(), value.to_owned())));
    w.boot().await;
    w
}

#[tokio::test]
async fn a_model_finds_other_words_and_its_outage_leaves_the_built_in_ranking() {
    let is_down = Arc::new(AtomicBool::new(false));
    let outage = is_down.clone();
    let embed = async move |Json(body): Json<Value>| {
        if outage.load(Ordering::SeqCst) {
            return Err(StatusCode::SERVICE_UNAVAILABLE);
        }
        let item = |(index, text): (usize, &Value)| {
            let embedding = if json::text(text).contains("Logo") {
                [0, 1]
            } else {
                [1, 0]
            };
            json!({"object": "embedding", "index": index, "embedding": embedding})
        };
        let mut data: Vec<Value> = json::items(&body["input"]).enumerate().map(item).collect();
        data.reverse();
        Ok(Json(json!({"object": "list", "data": data})))
    };
    let w = with_model(&serve(Router::new().route("/embeddings", post(embed))).await).await;
    w.ask(orders()).await;
    w.ask(json!({"question": "Logo colour?", "project": "shop"}))
        .await;
    let other_words = json!({"question": "Where do purchases live?", "project": "shop"});
    assert_eq!(precedents(&w, other_words.clone()).await, ["D-1"]);

    is_down.store(true, Ordering::SeqCst);
    assert!(precedents(&w, other_words.clone()).await.is_empty());
    assert_eq!(precedents(&w, storage(json!({}))).await, ["D-1"]);
    is_down.store(false, Ordering::SeqCst);
    w.clock.advance(30);
    assert_eq!(precedents(&w, other_words).await, ["D-1"]);
}

/// With all three projects' questions in one, there are more near misses than five places.
#[tokio::test]
#[ignore = "needs Python with tests/outside/requirements.txt, and the model in MINILM"]
async fn minilm_leaves_fewer_cards_than_the_built_in_ranking() {
    let port = free_port();
    let url = format!("http://127.0.0.1:{port}/v1");
    let folder = std::env::var("MINILM").expect("MINILM names the model's folder");
    let built_in = World::start(Setup {
        env: &[("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "100000")],
        ..Setup::default()
    })
    .await;
    let script = format!("{}/tests/outside/embeddings.py", env!("CARGO_MANIFEST_DIR"));
    let server = built_in.shell(&format!("exec python '{script}' '{folder}' {port}"));
    server.says("Listening").await;

    let mut cards = Vec::new();
    for w in [&built_in, &with_model(&url).await] {
        let tally = replay(w, Owner::AnswersInTheMorning, |_| "all".to_owned()).await;
        assert_eq!((tally.stranded, tally.wrong), (0, 0));
        cards.push(tally.cards);
    }
    println!("Cards without and with the model: {cards:?}");
    assert!(cards[1] < cards[0], "{cards:?}");
}
