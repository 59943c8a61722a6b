pub mod chat;
pub mod clock;
pub mod database;
pub mod discord;
pub mod github;
pub mod json;
pub mod model;
pub mod moves;
pub mod proxy;
pub mod receiver;
pub mod slack;
pub mod socket;
pub mod terminal;
pub mod tls;
pub mod world;

use std::time::{Duration, Instant};

pub use chat::{Call, DIRECT, Shown, Trouble};
pub use serde_json::{Value, json};
pub use world::{Route, Setup, World};

/// Runs one scenario over every route to every platform.
macro_rules! scenario {
    (async fn $name:ident($world:ident) $body:block) => {
        scenario! { with Setup::default(); async fn $name($world) $body }
    };
    (with $setup:expr; async fn $name:ident($world:ident) $body:block) => {
        mod $name {
            use super::*;

            async fn play($world: &mut World) $body

            async fn over(route: Route) {
                let mut world = World::start(Setup { route: Some(route), ..$setup }).await;
                play(&mut world).await;
                world.finish().await;
            }

            #[tokio::test]
            async fn slack_socket() {
                over(Route::SlackSocket).await;
            }

            #[tokio::test]
            async fn slack_http() {
                over(Route::SlackHttp).await;
            }

            #[tokio::test]
            async fn discord_gateway() {
                over(Route::DiscordGateway).await;
            }

            #[tokio::test]
            async fn discord_http() {
                over(Route::DiscordHttp).await;
            }
        }
    };
}

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(20);

pub async fn eventually<T, F: Future<Output = Option<T>>>(what: &str, probe: impl Fn() -> F) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let router = router.layer(axum::extract::DefaultBodyLimit::disable());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

pub fn http() -> reqwest::Client {
    rustls::crypto::aws_lc_rs::default_provider()
        .install_default()
        .ok();
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .pool_max_idle_per_host(0)
        .timeout(PATIENCE)
        .build()
        .unwrap()
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

/// The plain request that most tests ask.
pub fn database() -> Value {
    json!({"question": "Which database?", "options": ["PostgreSQL", "SQLite"], "recommendation": {"option": "postgresql"}})
}

pub fn with(mut request: Value, fields: Value) -> Value {
    request
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    request
}

/// Built here, so that no scanner takes the source for a leak.
pub fn credential() -> String {
    format!("ghp_{}", "a1B2".repeat(9))
}

/// For the tests in which a call never gets its reply.
pub const QUICK_TIMEOUTS: &[(&str, &str)] = &[
    ("YOURCALL_SLACK__TIMEOUT", "1s"),
    ("YOURCALL_DISCORD__TIMEOUT", "1s"),
];

/// A decision's option and its source, as in `sqlite person`, or else its state.
pub fn verdict(decision: &Value) -> String {
    let resolution = &decision["resolution"];
    match resolution["option"]
        .as_str()
        .or(resolution["custom"].as_str())
    {
        Some(answer) => format!("{answer} {}", resolution["source"].as_str().unwrap()),
        None => decision["state"].as_str().unwrap().to_owned(),
    }
}

/// The plain request, with these fields too.
/// One of several questions that are no look-alikes, as each names a number of its own.
pub fn database_for(service: u32) -> Value {
    database_with(serde_json::json!({"question": format!("Which database for service {service}?")}))
}

pub fn by_agent(agent: &str, number: u32) -> Value {
    with(database_for(number), json!({"agent": agent}))
}

pub fn on_a_shared_card(agent: &str) -> Value {
    database_with(json!({"key": "db", "project": "shop", "scope": "project", "agent": agent}))
}

pub fn database_with(fields: Value) -> Value {
    with(database(), fields)
}
