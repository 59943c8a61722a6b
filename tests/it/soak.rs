//! Pipelines and people carry on while servers are killed and the platforms misbehave.
//!
//! `SOAK_DECISIONS`, `SOAK_KILLS`, `SOAK_AT_ONCE` and `SOAK_SEED` size it. The seed fixes what is asked, who answers and which
//! faults come, though not how they interleave. On PostgreSQL it runs two replicas, and `SOAK_RESTART` is the
//! command that restarts the database. `SOAK_BINARY` names a faster build of the server.

use std::{
    cell::Cell,
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use reqwest::Method;
use tokio::time::sleep;

use crate::support::{
    chat::FakeChat,
    json::{items, text},
    receiver::Receiver,
    terminal::{BINARY, Running},
    world::{Reply, free_port},
    *,
};

const TEAMS: u32 = 8;
const STALL: Duration = Duration::from_secs(180);
const STRANGER: u32 = 7;
const ASIDE: &str = "aside";
const LOOPER: &str = "looper";
const TROUBLES: [Trouble; 5] = [
    Trouble::Throttle(1),
    Trouble::DropReply,
    Trouble::FailAfter,
    Trouble::FailBefore,
    Trouble::Unavailable,
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

async fn until<T>(what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(began.elapsed() < STALL, "gave up waiting for {what}");
        sleep(Duration::from_millis(50)).await;
    }
}

struct Soak {
    w: World,
    urls: Vec<String>,
    http: reqwest::Client,
    requests: Cell<usize>,
    done: Cell<u64>,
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

    /// Returns whether the click was acknowledged as handled.
    async fn click(&self, team: u32, who: u32, card: &Shown, label: &str) -> bool {
        let (w, button, epoch) = (&self.w, card.button(label), self.database_epoch.get());
        let request = if team.is_multiple_of(2) {
            let form = serde_urlencoded::to_string([(
                "payload",
                w.slack.click_payload(who, card, &button).to_string(),
            )]);
            w.slack
                .signed(self.url(), form.unwrap(), &w.slack.secret("signing"), 0)
        } else {
            let body = w
                .discord
                .interaction(3, who, card, json!({"custom_id": button}))
                .to_string();
            w.discord.signed(self.url(), &body, &body, 0)
        };
        let Ok(reply) = request.send().await else {
            return false;
        };
        assert_eq!(reply.status(), 200);
        let Ok(body) = reply.text().await else {
            return false;
        };
        let is_deferred = serde_json::from_str::<Value>(&body).is_ok_and(|it| it["type"] == 5);
        !is_deferred && epoch % 2 == 0 && epoch == self.database_epoch.get()
    }

    async fn pipeline(&self, number: u64, mut random: StdRng) -> Told {
        let (team, question) = (random.random_range(1..=TEAMS), format!("Soak {number}?"));
        let (is_approval, is_silent) = (random.random_bool(0.2), random.random_bool(0.1));
        let mut request = json!({"question": question, "request_id": question, "agent": format!("pipeline-{}", number % 64)});
        request = if is_approval {
            with(
                request,
                json!({"kind": "approval", "key": format!("k{number}")}),
            )
        } else {
            with(database(), request)
        };
        if random.random_bool(0.05) && !is_approval {
            let path = "/v1/attachments?name=notes.json";
            let file = self.call(team, Method::POST, path, json!([number])).await;
            assert!(matches!(file.status, 200 | 201), "{}", file.body);
            request["attachments"] = json!([file.body]);
        }
        if is_silent {
            request["deadline"] = "2s".into();
        }
        if random.random_bool(0.05) {
            self.w.trouble(
                *[Call::Post, Call::Edit].choose(&mut random).unwrap(),
                team,
                *TROUBLES.choose(&mut random).unwrap(),
            );
        }
        let earlier = self.w.stage.state().messages.len();
        let asked = self
            .call(team, Method::POST, "/v1/decisions", request)
            .await;
        assert!(matches!(asked.status, 200 | 201), "{}", asked.body);
        let path = format!("/v1/decisions/{}", text(&asked.body["id"]));
        let read = async |query: &str| {
            self.call(team, Method::GET, &format!("{path}?{query}"), Value::Null)
                .await
                .is(200)
        };
        let shown = || {
            self.w.stage.state().messages[earlier..]
                .iter()
                .find(|it| it.text.contains(&question))
                .cloned()
        };

        let people = async {
            // What expires before its turn in the channel gets no card.
            let card = until("a card", async || match shown() {
                None if is_silent && read("peek=true").await["state"] == "expired" => Some(None),
                card => card.map(Some),
            })
            .await?;
            let labels = if is_approval {
                ["Approve", "Reject"]
            } else {
                ["1", "2"]
            };
            if !card.labels().iter().any(|label| label.contains(labels[0])) {
                return None;
            }
            if is_approval {
                self.click(team, STRANGER, &card, "Approve").await;
                let refused = self
                    .call(
                        team,
                        Method::POST,
                        &format!("{path}/answer"),
                        json!({"option": "approve"}),
                    )
                    .await;
                assert!(
                    matches!(refused.status, 403 | 409),
                    "an admin token approved: {}",
                    refused.body
                );
            }
            if is_silent {
                return None;
            }
            let is_settled = async || (read("peek=true").await["state"] != "open").then_some(());
            let owner = async |who: u32, label: &str| {
                until("a click to count", async || {
                    let is_acknowledged = self.click(team, who, &card, label).await;
                    (is_acknowledged || is_settled().await.is_some()).then_some(())
                })
                .await;
                // Nobody clicks again, whatever is killed in the wait for Undo.
                let what = format!("an acknowledged click on {path} of t{team} to count");
                until(&what, &is_settled).await
            };
            let terminal = async {
                if is_approval || !number.is_multiple_of(3) {
                    return None;
                }
                let reply = self
                    .call(
                        team,
                        Method::POST,
                        &format!("{path}/answer"),
                        json!({"custom": question}),
                    )
                    .await;
                (reply.status != 409).then(|| reply.is(200))
            };
            tokio::join!(
                owner(1, labels[0]),
                owner(2, labels[usize::from(!is_approval)]),
                terminal
            )
            .2
        };
        let resumed = until("an answer", async || {
            Some(read("wait=10").await).filter(|it| it["state"] != "open")
        });
        let (by_terminal, decision) = tokio::join!(people, resumed);
        by_terminal
            .inspect(|won| assert_eq!(won["resolution"], decision["resolution"], "two winners"));
        let owners = [1, 2].map(|who| json!(self.chat(team).person(who)));
        let (source, by) = (
            &decision["resolution"]["source"],
            &decision["resolution"]["by"],
        );
        match (is_approval, is_silent) {
            (true, true) => assert!(
                decision["state"] == "expired" && decision["approved"] == false,
                "{decision}"
            ),
            (true, false) => {
                assert!(
                    decision["approved"] == true && source == "person" && owners.contains(by),
                    "{decision}"
                )
            }
            (false, true) => assert!(
                ["postgresql deadline", "expired"].contains(&&*verdict(&decision)),
                "{decision}"
            ),
            (false, false) => {
                let given = [
                    (&owners[0], "postgresql"),
                    (&owners[1], "sqlite"),
                    (&json!("token:admin"), &question),
                ];
                assert!(
                    given
                        .iter()
                        .any(|(who, what)| by == *who
                            && verdict(&decision) == format!("{what} person")),
                    "{decision}"
                )
            }
        }
        if !is_approval
            && !is_silent
            && decision["attachments"].is_null()
            && number.is_multiple_of(10)
        {
            self.take_precedent(team, &decision).await;
        }
        if number.is_multiple_of(25) {
            self.allow_in_advance(team, number).await;
        }
        self.done.set(self.done.get() + 1);
        Told {
            team,
            question,
            decision,
        }
    }

    /// What is asked beside the pipelines has this agent, and is checked where it is asked.
    async fn ask_aside(&self, team: u32, name: &str, request: Value) -> Value {
        let request = with(
            json!({"question": name, "request_id": name, "agent": ASIDE}),
            request,
        );
        let reply = self
            .call(team, Method::POST, "/v1/decisions", request)
            .await;
        assert!(matches!(reply.status, 200 | 201), "{}", reply.body);
        reply.body
    }

    async fn take_precedent(&self, team: u32, answered: &Value) {
        // A token's answer is no precedent.
        if answered["resolution"]["by"] == "token:admin" {
            return;
        }
        let name = format!("As {}?", text(&answered["id"]));
        let taken = self
            .ask_aside(
                team,
                &name,
                database_with(json!({"same_as": answered["id"]})),
            )
            .await;
        assert_eq!(taken["resolution"]["source"], "precedent", "{taken}");
        assert_eq!(taken["resolution"]["recalled_from"], answered["id"]);
    }

    async fn allow_in_advance(&self, team: u32, number: u64) {
        let name = format!("Make {number}?");
        let make = |target: &str, run: &str| {
            let command = format!("make {target}");
            let tool =
                json!({"name": "Bash", "command": command, "rule": "make *", "folder": "/work"});
            json!({"kind": "approval", "question": name, "context": command, "project": "p", "run": format!("{run}-{number}"), "tool": tool})
        };
        let earlier = self.w.stage.state().messages.len();
        let first = self.ask_aside(team, &name, make("all", "allowed")).await;
        let card = until("a tool's card", async || {
            self.w.stage.state().messages[earlier..]
                .iter()
                .find(|it| it.text.contains(&name))
                .cloned()
        })
        .await;
        let path = format!("/v1/decisions/{}", text(&first["id"]));
        until("a standing approval", async || {
            self.click(team, 1, &card, "Allow for this run").await;
            let decision = self
                .call(team, Method::GET, &format!("{path}?wait=2"), Value::Null)
                .await;
            (decision.body["approved"] == true).then_some(())
        })
        .await;
        let again = self
            .ask_aside(team, &format!("Again {number}?"), make("test", "allowed"))
            .await;
        assert_eq!(again["resolution"]["source"], "standing", "{again}");
        let elsewhere = with(make("docs", "other"), json!({"deadline": "2s"}));
        let elsewhere = self
            .ask_aside(team, &format!("Elsewhere {number}?"), elsewhere)
            .await;
        assert_ne!(elsewhere["approved"], true, "{elsewhere}");
    }

    /// Asks in bursts, in a team of the pipelines' and while its channel is throttled, until they are done.
    async fn loop_until(&self, decisions: u64) {
        let mut asked = 0;
        while self.done.get() < decisions {
            self.w.trouble(Call::Post, 1, Trouble::Throttle(1));
            self.w.trouble(Call::Post, 1, Trouble::Throttle(1));
            for _ in 0..100 {
                asked += 1;
                let request = json!({"question": format!("Loop {asked}?"), "agent": LOOPER});
                self.call(1, Method::POST, "/v1/decisions", request)
                    .await
                    .is(201);
            }
            sleep(Duration::from_secs(5)).await;
            self.call(
                1,
                Method::POST,
                "/v1/decisions/cancel",
                json!({"agent": LOOPER}),
            )
            .await
            .is(200);
            sleep(Duration::from_secs(5)).await;
        }
    }

    async fn start(&self, replica: usize) -> Running {
        let server = Running::start(
            &std::env::var("SOAK_BINARY").unwrap_or(BINARY.to_owned()),
            &["serve", "--listen", &self.urls[replica]["http://".len()..]],
            &self.w.env,
        );
        server.says("listening").await;
        server
    }

    async fn wreak_havoc(
        &self,
        servers: &mut Vec<Running>,
        decisions: u64,
        kills: u64,
        mut random: StdRng,
    ) {
        for kill in 1..=kills {
            until("progress", async || {
                (self.done.get() >= decisions * kill / (kills + 1)).then_some(())
            })
            .await;
            sleep(Duration::from_millis(random.random_range(0..100))).await;
            let replica = random.random_range(0..servers.len());
            let server = servers.remove(replica);
            server.signal("KILL").await;
            let ended = server.end().await;
            assert!(
                ended.code.is_none() && !ended.stderr.contains("panic"),
                "{ended:?}"
            );
            servers.insert(replica, self.start(replica).await);
            if servers.len() > 1 && kill == kills.div_ceil(2) {
                self.database_epoch.set(1);
                let restart =
                    std::env::var("SOAK_RESTART").expect("SOAK_RESTART must restart PostgreSQL");
                assert!(
                    tokio::process::Command::new("sh")
                        .args(["-c", &restart])
                        .status()
                        .await
                        .unwrap()
                        .success()
                );
                sleep(Duration::from_secs(2)).await;
                self.database_epoch.set(2);
            }
        }
    }

    async fn all(&self, team: u32, list: &str) -> Vec<Value> {
        let (mut all, mut query) = (Vec::new(), String::new());
        loop {
            let page = self
                .call(
                    team,
                    Method::GET,
                    &format!("/v1/{list}?limit=500{query}"),
                    Value::Null,
                )
                .await
                .is(200);
            all.extend(items(&page[list]).cloned());
            if items(&page[list]).count() == 0 || page["next"].is_null() {
                return all;
            }
            query = format!("&after={}", page["next"].to_string().trim_matches('"'));
        }
    }

    /// Each question's copies.
    fn cards(&self) -> HashMap<String, Vec<Shown>> {
        let mut cards: HashMap<String, Vec<Shown>> = HashMap::new();
        for card in self
            .w
            .stage
            .state()
            .messages
            .iter()
            .filter(|it| it.thread.is_none())
        {
            let Some(start) = card.text.find("Soak ") else {
                continue;
            };
            let rest = &card.text[start..];
            cards
                .entry(rest[..=rest.find('?').unwrap()].to_owned())
                .or_default()
                .push(card.clone());
        }
        cards
    }
}

/// Waits until the receiver has had exactly these events.
async fn every_webhook(receiver: &Receiver, events: &HashSet<String>) {
    let waited = Instant::now();
    loop {
        let bodies = receiver.bodies();
        if bodies == *events {
            return;
        }
        let difference = format!(
            "{} webhooks are missing, and {} are not in the feed, such as {:?}",
            events.difference(&bodies).count(),
            bodies.difference(events).count(),
            events.symmetric_difference(&bodies).next()
        );
        assert!(waited.elapsed() < STALL, "{difference}");
        println!("{difference}");
        sleep(Duration::from_secs(5)).await;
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

    let mut events = HashSet::new();
    for team in 1..=TEAMS {
        let (stored, feed) = (
            soak.all(team, "decisions").await,
            soak.all(team, "events").await,
        );
        let is_a_pipelines = |it: &&Value| it["agent"] != ASIDE && it["agent"] != LOOPER;
        let outcome = |it: &Value| {
            (
                text(&it["id"]).to_owned(),
                json!([it["question"], it["state"], it["round"], it["resolution"]]),
            )
        };
        let expected: HashMap<_, _> = told
            .iter()
            .filter(|it| it.team == team)
            .map(|it| outcome(&it.decision))
            .collect();
        assert!(
            expected == stored.iter().filter(is_a_pipelines).map(outcome).collect(),
            "t{team} holds something else than its pipelines were told"
        );
        let endings: Vec<_> = feed
            .iter()
            .filter(|it| it["type"] == "decision.resolved" || it["type"] == "decision.expired")
            .map(|it| &it["data"])
            .filter(is_a_pipelines)
            .map(outcome)
            .collect();
        assert!(
            endings.len() == expected.len() && expected == endings.into_iter().collect(),
            "t{team} has not one ending for each"
        );
        assert!(feed.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
        events.extend(feed.iter().map(Value::to_string));
    }
    every_webhook(&receiver, &events).await;
    let is_current = |cards: &HashMap<String, Vec<Shown>>, it: &Told| {
        let resolution = &it.decision["resolution"];
        let words = match resolution["label"]
            .as_str()
            .or(resolution["custom"].as_str())
        {
            Some(answer) => [answer, "picked up"],
            None => ["xpired"; 2],
        };
        let Some(copies) = cards.get(&it.question) else {
            return it.decision["state"] == "expired";
        };
        copies
            .iter()
            .all(|card| words.iter().all(|word| card.text.contains(word)))
    };
    let waited = Instant::now();
    loop {
        let cards = soak.cards();
        let stale: Vec<_> = told.iter().filter(|it| !is_current(&cards, it)).collect();
        let Some(first) = stale.first() else { break };
        let copies: Vec<_> = cards[&first.question]
            .iter()
            .map(|card| &card.text)
            .collect();
        assert!(
            waited.elapsed() < STALL,
            "{} are stale, such as {} with the cards {copies:#?}",
            stale.len(),
            first.decision
        );
        sleep(Duration::from_secs(1)).await;
    }
    println!(
        "{} decisions, {kills} kills, {} server(s), seed {seed}, {} s: {} duplicate cards, {} repeated webhooks",
        told.len(),
        servers.len(),
        began.elapsed().as_secs(),
        soak.cards()
            .values()
            .map(|copies| copies.len() - 1)
            .sum::<usize>(),
        receiver.count() - events.len(),
    );
}
