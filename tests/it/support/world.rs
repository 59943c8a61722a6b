//! A server, a fake platform, a pipeline and some people.
//!
//! The default team's home is channel 1, it also has channel 2, and its owners are people 1 and 2.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use reqwest::{Method, header::HeaderMap};
use serde_json::{Value, json};
use yourcall::{Config, Server};

use super::{
    Call, Shown, Trouble,
    chat::{FakeChat, Modal, Stage},
    clock::ManualClock,
    discord::FakeDiscord,
    eventually, http,
    proxy::Proxy,
    slack::FakeSlack,
    terminal::{BINARY, Ended, Running},
    tls::Tls,
};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Route {
    SlackSocket,
    SlackHttp,
    DiscordGateway,
    DiscordHttp,
}

#[derive(Clone, Copy, Default)]
pub enum Engine {
    /// PostgreSQL if `TEST_POSTGRES_URL` is set.
    #[default]
    Either,
    Sqlite,
    Postgres,
}

#[derive(Clone, Default)]
pub struct Setup {
    pub engine: Engine,
    pub route: Option<Route>,
    /// Runs the real binary, and so the real clock.
    pub process: bool,
    /// Has the process reach the fakes over TLS, and trust their certificate.
    pub tls: bool,
    /// Has the server reach the fakes through a proxy. It needs `tls`.
    pub proxy: bool,
    /// Keeps the five seconds in which a tap can be undone. Otherwise a tap counts at once.
    pub undo: bool,
    /// Leaves the default team with no channel and no owner.
    pub bare: bool,
    pub env: &'static [(&'static str, &'static str)],
}

impl Setup {
    /// For a test in chat that needs one engine's locks or triggers.
    pub fn slack_on(engine: Engine) -> Self {
        Self {
            route: Some(Route::SlackHttp),
            engine,
            ..Self::default()
        }
    }
}

enum Host {
    InProcess(Server),
    Process(Running),
    Down,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    /// The message of an error with this status and code.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        let body = self.is(status);
        assert_eq!(body["error"]["code"], code, "{body}");
        body["error"]["message"].as_str().unwrap().to_owned()
    }
}

/// The API, as the holder of one token.
#[derive(Clone)]
pub struct Api {
    url: String,
    token: String,
    team: Option<String>,
}

impl Api {
    pub fn at(self, url: &str) -> Self {
        Self {
            url: url.to_owned(),
            ..self
        }
    }

    pub fn in_team(mut self, team: &str) -> Self {
        self.team = Some(team.to_owned());
        self
    }

    pub async fn send(&self, method: Method, path: &str, body: String) -> Reply {
        let mut request = http()
            .request(method, format!("{}{path}", self.url))
            .bearer_auth(&self.token)
            .body(body);
        if let Some(team) = &self.team {
            request = request.header("Yourcall-Team", team);
        }
        let reply = request
            .header("content-type", "application/json")
            .send()
            .await
            .unwrap();
        let (status, headers, text) = (
            reply.status().as_u16(),
            reply.headers().clone(),
            reply.text().await.unwrap(),
        );
        Reply {
            status,
            headers,
            body: serde_json::from_str(&text).unwrap_or(Value::String(text)),
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send(Method::GET, path, String::new()).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.send(Method::POST, path, body.to_string()).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.send(Method::PUT, path, body.to_string()).await
    }

    /// A request that goes on while the test does.
    pub fn poll(&self, path: &str) -> tokio::task::JoinHandle<Reply> {
        let (api, path) = (self.clone(), path.to_owned());
        tokio::spawn(async move { api.get(&path).await })
    }
}

pub struct World {
    pub url: String,
    pub env: HashMap<String, String>,
    pub clock: Arc<ManualClock>,
    pub stage: Arc<Stage>,
    pub slack: Arc<FakeSlack>,
    pub discord: Arc<FakeDiscord>,
    pub chat: Arc<dyn FakeChat>,
    pub folder: tempfile::TempDir,
    setup: Setup,
    host: Host,
}

/// Below the range that the system hands out, so that nothing takes the port during a restart.
pub fn free_port() -> u32 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || {
        10_000 + (std::process::id() % 20 * 1_000 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000
    };
    std::iter::repeat_with(next)
        .find(|port| std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_err())
        .unwrap()
}

impl World {
    /// Everything but the server.
    pub async fn prepare(setup: Setup) -> Self {
        let (folder, clock) = (tempfile::tempdir().unwrap(), Arc::new(ManualClock::new()));
        let stage = Stage::new((!setup.process).then(|| clock.clone()));
        let certificate_file = folder.path().join("trusted.pem");
        if setup.tls {
            let tls = stage.tls.get_or_init(Tls::new);
            std::fs::write(&certificate_file, &tls.pem).unwrap();
        }
        if setup.proxy {
            stage.proxy.set(Proxy::start().await).ok();
        }
        let slack =
            FakeSlack::start(stage.clone(), "T1", setup.route == Some(Route::SlackSocket)).await;
        let discord =
            FakeDiscord::start(stage.clone(), setup.route == Some(Route::DiscordHttp)).await;
        let chat: Arc<dyn FakeChat> = match setup.route {
            Some(Route::DiscordGateway | Route::DiscordHttp) => discord.clone(),
            _ => slack.clone(),
        };
        let listen = format!("127.0.0.1:{}", free_port());
        let url = format!("http://{listen}");
        let base = [
            ("YOURCALL_DATA_DIR", folder.path().to_str().unwrap()),
            ("YOURCALL_LISTEN", &listen),
            ("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "1000000"),
        ];
        let mut env: HashMap<String, String> = setup
            .route
            .iter()
            .flat_map(|_| chat.connect(&url))
            .collect();
        env.extend(
            base.iter()
                .chain(setup.env)
                .map(|(name, value)| (name.to_string(), value.to_string())),
        );
        if setup.tls {
            env.insert(
                "SSL_CERT_FILE".to_owned(),
                certificate_file.display().to_string(),
            );
        }
        if let Some(proxy) = stage.proxy.get() {
            env.insert("https_proxy".to_owned(), proxy.url.clone());
        }
        if let (Engine::Postgres, _) | (Engine::Either, Ok(_)) =
            (setup.engine, std::env::var("TEST_POSTGRES_URL"))
        {
            env.entry("YOURCALL_DATABASE_URL".to_owned())
                .or_insert(super::database::new_schema().await);
        }
        Self {
            url,
            env,
            clock,
            stage,
            slack,
            discord,
            chat,
            folder,
            setup,
            host: Host::Down,
        }
    }

    pub async fn start(setup: Setup) -> Self {
        let mut world = Self::prepare(setup).await;
        world.boot().await;
        world.connected().await;
        if world.setup.route.is_some() && !world.setup.bare {
            world
                .set_team(
                    "default",
                    &[1, 2],
                    &[world.chat.person(1), world.chat.person(2)],
                )
                .await;
        }
        world
    }

    /// For what only SQLite does.
    pub async fn on_sqlite() -> Self {
        Self::start(Setup {
            engine: Engine::Sqlite,
            ..Setup::default()
        })
        .await
    }

    pub async fn without_chat() -> Self {
        Self::start(Setup::default()).await
    }

    pub async fn on(route: Route) -> Self {
        Self::start(Setup {
            route: Some(route),
            ..Setup::default()
        })
        .await
    }

    pub async fn boot(&mut self) {
        self.host = if self.setup.process {
            let server = self.spawn(&["serve"]);
            server.says("listening").await;
            Host::Process(server)
        } else {
            Host::InProcess(
                Server::start(&Config::from_env(&self.env).unwrap(), self.clock.clone())
                    .await
                    .unwrap(),
            )
        };
    }

    pub async fn connected(&self) {
        eventually("chat to connect", async || {
            (self.with_token("").get("/readyz/chat").await.status == 200).then_some(())
        })
        .await;
    }

    pub fn process(&self) -> &Running {
        let Host::Process(server) = &self.host else {
            panic!("the server is not a process")
        };
        server
    }

    /// Sends the process a signal, and waits for its end.
    pub async fn signal(&mut self, name: &str) -> Ended {
        let Host::Process(server) = std::mem::replace(&mut self.host, Host::Down) else {
            panic!("the server is not a process")
        };
        server.signal(name).await;
        server.end().await
    }

    pub async fn stop(&mut self) {
        if let Host::InProcess(server) = std::mem::replace(&mut self.host, Host::Down) {
            server.stop().await;
        }
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        self.boot().await;
        self.connected().await;
    }

    /// Fails if the bot broke a platform's rule, or said anything in private that the test did not read.
    pub async fn finish(mut self) {
        let said_before = self.stage.state().private.len();
        self.stop().await;
        let mut state = self.stage.state();
        // If the stop comes between a last click and the card's edit, the person is rightly told so.
        let mut said_at_stop = state.private.split_off(said_before);
        said_at_stop.retain(|(_, reply)| !reply.text.contains("The card will catch up shortly"));
        state.private.extend(said_at_stop);
        assert_eq!(state.violations, Vec::<String>::new());
        for message in &state.messages {
            for raw in ["slack:U", "discord:2"] {
                super::lacks(&message.text, raw);
            }
        }
        assert!(
            state.private.is_empty(),
            "unread private replies: {:?}",
            state.private
        );
        assert!(state.modals.is_empty(), "unread modals: {:?}", state.modals);
        assert!(
            state.troubles.is_empty(),
            "troubles that never struck: {:?}",
            state.troubles
        );
    }

    // The API and the terminal.

    pub fn with_token(&self, token: &str) -> Api {
        Api {
            url: self.url.clone(),
            token: token.trim().to_owned(),
            team: None,
        }
    }

    pub fn token_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(format!("{name}.token")))
            .unwrap()
            .trim()
            .to_owned()
    }

    pub fn pipeline(&self) -> Api {
        self.with_token(&self.token_file("ask"))
    }

    pub fn admin(&self) -> Api {
        self.with_token(&self.token_file("admin"))
    }

    pub async fn new_token(&self, team: &str, body: Value) -> Api {
        self.with_token(
            self.admin()
                .in_team(team)
                .post("/v1/tokens", body)
                .await
                .is(201)["token"]
                .as_str()
                .unwrap(),
        )
    }

    pub async fn set_team(&self, name: &str, channels: &[u32], owners: &[String]) {
        let channels: Vec<Value> = channels
            .iter()
            .map(|&number| json!({"channel": self.chat.channel(number)}))
            .collect();
        let mut change = json!({"channels": channels, "owners": owners});
        if !self.setup.undo {
            change["undo"] = "0s".into();
        }
        self.admin()
            .send(
                Method::PATCH,
                &format!("/v1/teams/{name}"),
                change.to_string(),
            )
            .await
            .is(200);
    }

    pub async fn ask(&self, request: Value) -> String {
        self.pipeline().post("/v1/decisions", request).await.is(201)["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The stored decision, without picking it up.
    pub async fn decision(&self, id: &str) -> Value {
        self.admin()
            .get(&format!("/v1/decisions/{id}?peek=true"))
            .await
            .is(200)
    }

    /// Asks, and returns the reply.
    pub async fn asked(&self, request: Value) -> Value {
        self.pipeline().post("/v1/decisions", request).await.is(201)
    }

    pub async fn settled(&self, id: &str) -> Value {
        eventually("it to be settled", async || {
            Some(self.decision(id).await).filter(|decision| decision["state"] != "open")
        })
        .await
    }

    pub async fn delivery_is(&self, id: &str, state: &str) -> Value {
        eventually(state, async || {
            Some(self.decision(id).await["delivery"][0].clone()).filter(|it| it["state"] == state)
        })
        .await
    }

    pub async fn answer(&self, id: &str, option: &str) {
        self.admin()
            .post(
                &format!("/v1/decisions/{id}/answer"),
                json!({"option": option}),
            )
            .await
            .is(200);
    }

    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::start(BINARY, args, &self.env)
    }

    /// A file in the folder in which `shell` runs.
    pub fn file(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join("work").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.file(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.file(name)).unwrap_or_default()
    }

    /// Runs a script that stops at its first failure, with the binary on its path.
    pub fn shell(&self, script: &str) -> Running {
        let mut env = self.env.clone();
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        env.insert("PATH".to_owned(), path);
        self.file("any");
        Running::start(
            "/bin/sh",
            &["-ec", &format!("cd \"$YOURCALL_DATA_DIR/work\"\n{script}")],
            &env,
        )
    }

    /// Waits until the decision exists.
    pub async fn appears(&self, id: &str) -> Value {
        eventually(id, async || {
            Some(
                self.admin()
                    .get(&format!("/v1/decisions/{id}?peek=true"))
                    .await,
            )
            .filter(|it| it.status == 200)
        })
        .await
        .body
    }

    pub async fn cli(&self, args: &[&str]) -> Ended {
        self.spawn(args).end().await
    }

    pub async fn cli_with_input(&self, args: &[&str], input: &str) -> Ended {
        let mut command = self.spawn(args);
        command.types(input).await;
        command.end().await
    }

    // Chat.

    /// The copies of a decision's card, the newest last.
    pub fn copies(&self, id: &str) -> Vec<Shown> {
        let is_card = |message: &&Shown| {
            message.thread.is_none()
                && !message.text.contains("igest for the team")
                && !message.text.contains("Good morning")
                && message.text.split([' ', '\n']).any(|word| word == id)
        };
        self.stage
            .state()
            .messages
            .iter()
            .filter(is_card)
            .cloned()
            .collect()
    }

    pub async fn card(&self, id: &str) -> Shown {
        self.card_saying(id, "").await
    }

    pub async fn card_saying(&self, id: &str, part: &str) -> Shown {
        eventually(&format!("the card of {id} to say {part:?}"), async || {
            self.copies(id)
                .pop()
                .filter(|card| card.text.contains(part))
        })
        .await
    }

    /// Asks, and waits until the card is posted and recorded.
    pub async fn posted(&self, request: Value) -> (String, Shown) {
        let id = self.ask(request).await;
        self.delivery_is(&id, "delivered").await;
        let card = self.card(&id).await;
        (id, card)
    }

    /// The channel's messages that hold the text, the newest last.
    pub fn saying(&self, channel: u32, part: &str) -> Vec<Shown> {
        self.stage
            .state()
            .messages
            .iter()
            .filter(|it| it.channel == channel && it.text.contains(part))
            .cloned()
            .collect()
    }

    /// Waits until the channel has exactly this many such messages, and returns the newest.
    pub async fn nth_saying(&self, channel: u32, part: &str, count: usize) -> Shown {
        let what = format!("{count} messages with {part:?} in channel {channel}");
        eventually(&what, async || {
            Some(self.saying(channel, part))
                .filter(|all| all.len() == count)?
                .pop()
        })
        .await
    }

    pub async fn click(&self, who: u32, card: &Shown, label: &str) {
        self.chat.press(who, card, &card.button(label)).await;
    }

    pub async fn open_form(&self, who: u32, card: &Shown) -> Modal {
        self.click(who, card, "Custom").await;
        self.modal().await
    }

    pub async fn modal(&self) -> Modal {
        eventually("a modal", async || self.stage.state().modals.pop_front()).await
    }

    /// The person's next private reply.
    pub async fn reply(&self, who: u32) -> Shown {
        eventually("a private reply", async || {
            let private = &mut self.stage.state().private;
            private
                .iter()
                .position(|(person, _)| *person == who)
                .and_then(|index| private.remove(index))
                .map(|(_, reply)| reply)
        })
        .await
    }

    pub async fn told(&self, who: u32) -> String {
        self.reply(who).await.text
    }

    /// Runs a command, and returns its private reply.
    pub async fn slash(&self, who: u32, channel: u32, name: &str, args: &[(&str, &str)]) -> Shown {
        self.chat.command(who, channel, name, args).await;
        self.reply(who).await
    }

    /// Waits for a message in the card's thread.
    pub async fn in_thread(&self, card: &Shown, part: &str) -> Shown {
        let is_it = |message: &&Shown| {
            message.thread.as_ref() == Some(&card.id) && message.text.contains(part)
        };
        eventually(part, async || {
            self.stage.state().messages.iter().find(is_it).cloned()
        })
        .await
    }

    pub async fn chat_outage(&self, part: &str) {
        let says_so = |reply: Reply| {
            (reply.status == 503 && reply.body.to_string().contains(part)).then_some(())
        };
        eventually(part, async || {
            says_so(self.with_token("").get("/readyz/chat").await)
        })
        .await;
        self.with_token("").get("/readyz").await.is(200);
    }

    pub async fn unreadable_payloads(&self) -> u32 {
        let metrics = self.with_token("").get("/metrics").await.is(200);
        let count = metrics
            .as_str()
            .unwrap()
            .lines()
            .find_map(|line| line.strip_prefix("yourcall_chat_unreadable_payloads_total "));
        count.unwrap().parse().unwrap()
    }

    pub fn trouble(&self, call: Call, channel: u32, trouble: Trouble) {
        self.stage.state().troubles.push((call, channel, trouble));
    }

    pub async fn troubles_have_struck(&self) {
        eventually("the troubles to strike", async || {
            self.stage.state().troubles.is_empty().then_some(())
        })
        .await;
    }

    pub fn calls(&self, call: Call) -> usize {
        self.stage
            .state()
            .calls
            .iter()
            .filter(|(made, _)| *made == call)
            .count()
    }

    /// Lets the clock run, a second at a time, until `done` is.
    pub async fn in_time<T>(&self, done: impl Future<Output = T>) -> T {
        self.at_speed(1, done).await
    }

    pub async fn at_speed<T>(&self, seconds: u64, done: impl Future<Output = T>) -> T {
        let running = async {
            loop {
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
                self.clock.advance(seconds);
            }
        };
        tokio::select! { value = done => value, () = running => unreachable!() }
    }
}
