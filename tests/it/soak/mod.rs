//! Pipelines and people carry on while servers are killed and the platforms misbehave.
//!
//! `SOAK_DECISIONS`, `SOAK_KILLS`, `SOAK_AT_ONCE` and `SOAK_SEED` size it. The seed fixes what is asked, who answers and which
//! faults come, though not how they interleave. On PostgreSQL it runs two replicas, and `SOAK_RESTART` is the
//! command that restarts the database. `SOAK_BINARY` names a faster build of the server.

mod checks;
mod havoc;
mod pipelines;

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use rand::{SeedableRng, rngs::StdRng};
use reqwest::Method;
use tokio::time::sleep;

use crate::support::{
    chat::FakeChat,
    receiver::Receiver,
    terminal::Running,
    world::{Reply, free_port},
    *,
};

const TEAMS: u32 = 8;
const STALL: Duration = Duration::from_secs(180);
const ASIDE: &str = "aside";
const LOOPER: &str = "looper";
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

async fn until<T>(what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
    retry(Duration::from_millis(50), async || {
        probe()
            .await
            .ok_or_else(|| format!("still waiting for {what}"))
    })
    .await
}

/// Tries until it succeeds. If that takes too long, the test fails with the last complaint.
async fn retry<T>(pause: Duration, attempt: impl AsyncFn() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match attempt().await {
            Ok(found) => return found,
            Err(complaint) => assert!(began.elapsed() < STALL, "gave up: {complaint}"),
        }
        sleep(pause).await;
    }
}

struct Soak {
    w: World,
    urls: Vec<String>,
    http: reqwest::Client,
    requests: Cell<usize>,
    done: Cell<u64>,
    longest_wait_for_a_card: Cell<Duration>,
    /// Odd while the database may be failing.
    database_epoch: Cell<u32>,
}

/// What one pipeline was told.
struct Told {
    team: u32,
    question: String,
    decision: Value,
}

impl Soak {
    fn url(&self) -> &str {
        &self.urls[self.requests.replace(self.requests.get() + 1) % self.urls.len()]
    }

    /// Team n has channel n, on Slack if that is even.
    fn chat(&self, team: u32) -> &dyn FakeChat {
        if team.is_multiple_of(2) {
            &*self.w.slack
        } else {
            &*self.w.discord
        }
    }

    /// Tries the replicas in turn until one gives a verdict.
    async fn call(&self, team: u32, method: Method, path: &str, body: Value) -> Reply {
        until(path, async || {
            let request = self
                .http
                .request(method.clone(), format!("{}{path}", self.url()));
            let request = request
                .bearer_auth(self.w.token_file("admin"))
                .header("yourcall-team", format!("t{team}"));
            let reply = if body.is_null() {
                request
            } else {
                request.json(&body)
            }
            .send()
            .await
            .ok()?;
            let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
            if status == 503 {
                return None;
            }
            Some(Reply {
                status,
                headers,
                body: reply.json().await.ok()?,
            })
        })
        .await
    }
}

#[tokio::test]
#[ignore = "slow, and it restarts PostgreSQL"]
async fn nothing_is_lost_invented_or_left_stale() {
    let (decisions, kills, seed) = (
        setting("SOAK_DECISIONS", 300),
        setting("SOAK_KILLS", 10),
        setting("SOAK_SEED", 1),
    );
    let env = &[
        ("YOURCALL_WEBHOOKS__ALLOW_PRIVATE", "127.0.0.1"),
        ("YOURCALL_LOG", "warn"),
    ];
    let mut w = World::prepare(Setup {
        route: Some(Route::DiscordHttp),
        process: true,
        env,
        ..Setup::default()
    })
    .await;
    w.env.extend(w.slack.connect(&w.url));
    // With short pages, one search of so busy a channel would hold it up for a minute.
    w.stage.state().has_full_pages = true;
    let mut urls = vec![w.url.clone()];
    urls.extend(
        w.env
            .contains_key("YOURCALL_DATABASE_URL")
            .then(|| format!("http://127.0.0.1:{}", free_port())),
    );
    let soak = Soak {
        w,
        urls,
        http: http(),
        requests: Cell::new(0),
        done: Cell::new(0),
        longest_wait_for_a_card: Cell::default(),
        database_epoch: Cell::new(0),
    };
    let (w, receiver, began) = (&soak.w, Receiver::start(&[]).await, Instant::now());
    let mut servers: Vec<Running> = stream::iter(0..soak.urls.len())
        .then(|replica| soak.start(replica))
        .collect()
        .await;
    for team in 1..=TEAMS {
        let (chat, name) = (soak.chat(team), format!("t{team}"));
        w.admin()
            .post("/v1/teams", json!({"name": name}))
            .await
            .is(201);
        let settings = json!({
            "channels": [{"channel": chat.channel(team)}], "owners": [chat.person(1), chat.person(2)],
            "undo": if team > TEAMS / 2 { "1s" } else { "0s" },
        });
        soak.call(team, Method::PATCH, &format!("/v1/teams/{name}"), settings)
            .await
            .is(200);
        soak.call(
            team,
            Method::POST,
            "/v1/webhooks",
            json!({"url": receiver.url}),
        )
        .await
        .is(201);
    }

    let random = |stream: u64| StdRng::seed_from_u64(seed << 32 | stream);
    let pipelines = stream::iter(1..=decisions)
        .map(|number| soak.pipeline(number, random(number)))
        .buffer_unordered(setting("SOAK_AT_ONCE", 32) as usize);
    let (told, (), ()): (Vec<Told>, (), ()) = tokio::join!(
        pipelines.collect(),
        soak.loop_until(decisions),
        soak.wreak_havoc(&mut servers, decisions, kills, random(0))
    );

    let events = soak.check_what_is_stored(&told).await;
    checks::every_webhook(&receiver, &events).await;
    soak.check_cards(&told).await;
    println!(
        "{} decisions, {kills} kills, {} server(s), seed {seed}, {} s: {} duplicate cards, {} repeated webhooks, \
         {} pages of history, and at most {} s for a card",
        told.len(),
        servers.len(),
        began.elapsed().as_secs(),
        soak.cards()
            .values()
            .map(|copies| copies.len() - 1)
            .sum::<usize>(),
        receiver.count() - events.len(),
        w.calls(Call::History),
        soak.longest_wait_for_a_card.get().as_secs(),
    );
}
