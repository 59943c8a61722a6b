//! What grows with its input, at one and at ten times its size: `cargo bench --bench growth`.
//!
//! Each case has a server of its own, as a process, so that its memory can be read. `BENCH_BINARY`
//! names another build.

use std::{
    fs,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::mpsc, time::sleep};

const SIGNING_SECRET: &str = "bench";

struct Server {
    process: Child,
    folder: tempfile::TempDir,
    url: String,
    slack: String,
    /// What Slack is sent for a slash command.
    replies: mpsc::UnboundedReceiver<String>,
    http: reqwest::Client,
}

fn yourcall(folder: &tempfile::TempDir, url: &str) -> Command {
    let binary = std::env::var("BENCH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_yourcall").to_owned());
    let mut command = Command::new(binary);
    command
        .env_clear()
        .env("YOURCALL_DATA_DIR", folder.path())
        .env("YOURCALL_URL", url);
    command.current_dir(folder.path()).stdout(Stdio::null());
    command
}

fn serve(folder: &tempfile::TempDir, url: &str, slack: &str) -> Child {
    yourcall(folder, url)
        .args(["serve", "--listen", &url["http://".len()..]])
        .envs([
            ("YOURCALL_LOG", "error"),
            ("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "1000000"),
            ("YOURCALL_LIMITS__OPEN_DECISIONS", "100000"),
            ("SLACK_BOT_TOKEN", "xoxb-bench"),
            ("SLACK_SIGNING_SECRET", SIGNING_SECRET),
            ("SLACK_API_URL", &format!("{slack}/api")),
        ])
        .spawn()
        .unwrap()
}

/// Signs the bot in, and takes no post for an hour.
async fn throttled_slack(replies: mpsc::UnboundedSender<String>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let throttle = async || {
        (
            axum::http::StatusCode::TOO_MANY_REQUESTS,
            [("retry-after", "3600")],
        )
    };
    let reply = move |body: String| async move { replies.send(body).unwrap() };
    let router = axum::Router::new()
        .route("/api/chat.postMessage", axum::routing::any(throttle))
        .route("/reply", axum::routing::any(reply))
        .fallback(async || axum::Json(json!({"ok": true, "team_id": "T1"})));
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

impl Server {
    async fn start() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let address = TcpListener::bind("127.0.0.1:0")
            .await
            .unwrap()
            .local_addr()
            .unwrap();
        let url = format!("http://{address}");
        let (sender, replies) = mpsc::unbounded_channel();
        let slack = throttled_slack(sender).await;
        let process = serve(&folder, &url, &slack);
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap();
        let server = Self {
            process,
            folder,
            url,
            slack,
            replies,
            http,
        };
        server.until_ready().await;
        server.post("teams", json!({"name": "other"})).await;
        let settings = json!({"channels": [{"channel": "slack:C1"}], "owners": ["slack:U1"]});
        server
            .call("default", Method::PATCH, "teams/default", settings)
            .await;
        server
    }

    async fn call(&self, team: &str, method: Method, path: &str, body: Value) -> Vec<u8> {
        let token = fs::read_to_string(self.folder.path().join("admin.token")).unwrap();
        let mut request = self.http.request(method, format!("{}/v1/{path}", self.url));
        if !body.is_null() {
            request = request.json(&body);
        }
        let reply = request
            .bearer_auth(token.trim())
            .header("yourcall-team", team)
            .send()
            .await
            .unwrap();
        assert!(
            reply.status().is_success(),
            "{path}: {:?}",
            reply.text().await
        );
        reply.bytes().await.unwrap().into()
    }

    async fn post(&self, path: &str, body: Value) -> Vec<u8> {
        self.call("default", Method::POST, path, body).await
    }

    async fn get(&self, path: &str) -> Vec<u8> {
        self.call("default", Method::GET, path, Value::Null).await
    }

    async fn open(&self, count: usize) {
        let ask = async |number: usize| {
            let request = json!({
                "question": format!("Which store for part {number}?"), "options": ["PostgreSQL", "SQLite"],
                "recommendation": {"option": "postgresql"}, "run": "r", "phase": "build", "project": "shop",
            });
            self.post("decisions", request).await;
        };
        stream::iter(0..count).for_each_concurrent(32, ask).await;
    }

    async fn answered(&self, count: usize) {
        self.open(count).await;
        let answer = async |number: usize| {
            self.post(
                &format!("decisions/D-{number}/answer"),
                json!({"option": "postgresql"}),
            )
            .await;
        };
        stream::iter(1..=count)
            .for_each_concurrent(32, answer)
            .await;
    }

    /// One decision of about `kilobytes`, each of whose rounds has a question and a reply.
    async fn discussed(&self, kilobytes: usize, rounds: usize) {
        let options = |round: usize| -> Vec<Value> {
            let pros = vec!["A point in its favour. ".repeat(kilobytes / 2); 4];
            (0..20)
                .map(|number| json!({"label": format!("{round}/{number}"), "pros": pros}))
                .collect()
        };
        self.post(
            "decisions",
            json!({"question": "Which?", "options": options(0)}),
        )
        .await;
        for round in 1..rounds {
            self.post("decisions/D-1/discuss", json!({"text": "Why?"}))
                .await;
            self.post("decisions/D-1/revise", json!({"options": options(round)}))
                .await;
        }
    }

    async fn pending(&mut self) {
        let fields = [
            ("command", "/yourcall"),
            ("text", "pending"),
            ("team_id", "T1"),
            ("user_id", "U1"),
            ("user_name", "owner"),
            ("channel_id", "C1"),
            ("trigger_id", "1"),
            ("response_url", &format!("{}/reply", self.slack)),
        ];
        let body = serde_urlencoded::to_string(fields).unwrap();
        let now = chrono::Utc::now().timestamp();
        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(SIGNING_SECRET.as_bytes()).unwrap();
        mac.update(format!("v0:{now}:{body}").as_bytes());
        let request = self
            .http
            .post(format!("{}/slack/events", self.url))
            .header("content-type", "application/x-www-form-urlencoded")
            .header("x-slack-request-timestamp", now)
            .header(
                "x-slack-signature",
                format!("v0={}", hex::encode(mac.finalize().into_bytes())),
            );
        let mut reply = request
            .body(body)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap();
        if reply.is_empty() {
            reply = self.replies.recv().await.unwrap();
        }
        assert!(reply.contains("Which store"), "{reply}");
    }

    /// The longest that another team's ask takes during the work, in milliseconds.
    async fn delay_to_others(&self, work: impl Future) -> f64 {
        let mut longest: f64 = 0.0;
        let is_done = std::cell::Cell::new(false);
        let asking = async {
            while !is_done.get() {
                let request = json!({"question": format!("Go {}?", rand::random::<u32>())});
                longest = longest
                    .max(millis(self.call("other", Method::POST, "decisions", request)).await);
                sleep(Duration::from_millis(2)).await;
            }
        };
        let work = async {
            work.await;
            is_done.set(true);
        };
        tokio::join!(work, asking);
        longest
    }

    async fn until_ready(&self) {
        while self
            .http
            .get(format!("{}/readyz", self.url))
            .send()
            .await
            .is_err()
        {
            sleep(Duration::from_millis(20)).await;
        }
    }

    /// So that the peak of its memory is that of what follows.
    async fn restart(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
        self.process = serve(&self.folder, &self.url, &self.slack);
        self.until_ready().await;
    }

    fn peak_mib(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status
            .lines()
            .find(|line| line.starts_with("VmHWM"))
            .unwrap();
        line.split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    }

    /// How long the command takes, in milliseconds. The text is in the file `input`.
    fn run(&self, args: &[&str], text: &str) -> f64 {
        fs::write(self.folder.path().join("input"), text).unwrap();
        let began = Instant::now();
        let output = yourcall(&self.folder, &self.url)
            .args(args)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        began.elapsed().as_secs_f64() * 1e3
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

async fn millis(work: impl Future) -> f64 {
    let began = Instant::now();
    work.await;
    began.elapsed().as_secs_f64() * 1e3
}

async fn median(mut work: impl AsyncFnMut()) -> f64 {
    let mut times = Vec::new();
    for _ in 0..21 {
        times.push(millis(work()).await);
    }
    times.sort_by(f64::total_cmp);
    times[10]
}

fn mib(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// Each case and its figure. `tenths` is 1 or 10.
async fn measure(tenths: usize) -> Vec<(&'static str, f64)> {
    let mut rows = Vec::new();
    let server = Server::start().await;
    server.discussed(20, 5 * tenths).await;
    server.run(&["backup", "copy.db"], "");
    let copy = fs::metadata(server.folder.path().join("copy.db")).unwrap();
    rows.push((
        "A decision of 19 KB with 50 rounds: MiB in a backup",
        mib(copy.len() as usize),
    ));

    let mut server = Server::start().await;
    server.discussed(240, 5 * tenths).await;
    server.restart().await;
    let page = server
        .get(&format!("events?after={}", 10 * tenths - 5))
        .await;
    rows.push((
        "The same of 240 KB: MiB in a page of its last events",
        mib(page.len()),
    ));
    rows.push(("The server's peak meanwhile, MiB", server.peak_mib()));

    let mut server = Server::start().await;
    server.open(2_000 * tenths).await;
    server.restart().await;
    rows.push((
        "`/yourcall pending` with 20,000 open, ms",
        median(async || server.pending().await).await,
    ));
    rows.push(("The server's peak meanwhile, MiB", server.peak_mib()));
    let change = server.call(
        "default",
        Method::PATCH,
        "teams/default",
        json!({"owners": ["slack:U1", "slack:U2"]}),
    );
    rows.push((
        "Changing the owners of as many: another team waits, ms",
        server.delay_to_others(change).await,
    ));
    let finish = server.post("runs/r/finish", json!({}));
    rows.push((
        "`runs finish` of as many: another team waits, ms",
        server.delay_to_others(finish).await,
    ));
    let cancel = server.post("runs/r/cancel", json!({}));
    rows.push((
        "`runs cancel` of as many: another team waits, ms",
        server.delay_to_others(cancel).await,
    ));

    let server = Server::start().await;
    server.answered(500 * tenths).await;
    let digest = async || drop(server.get("digest?period=week&format=markdown").await);
    rows.push((
        "A week's digest of 5,000 answers as Markdown, ms",
        median(digest).await,
    ));
    let reports = async {
        server.get("digest?period=week&format=json").await;
        server.get("digest?period=week&format=png").await;
        server.get("retro?run=r").await;
        let request = json!({"question": "Which store?", "project": "shop"});
        server.post("precedents", request).await;
    };
    let delay = server.delay_to_others(reports).await;
    let retro = async || drop(server.get("retro?run=r").await);
    rows.push(("The retro of their run, ms", median(retro).await));
    rows.push((
        "Their digest, chart, retro and first search: another team waits, ms",
        delay,
    ));
    let gate = server.post(
        "decisions",
        json!({"kind": "approval", "question": "Ship?", "run": "r", "phase": "build"}),
    );
    rows.push((
        "An approval that closes their phase, ms",
        millis(gate).await,
    ));

    let answers: String = (0..26_000 * tenths)
        .map(|number| format!("question_{number}: some answer\n"))
        .collect();
    rows.push((
        "`import` of 7 MiB, ms",
        server.run(&["import", "input", "--run", "i"], &answers),
    ));
    let preferences: serde_json::Map<String, Value> = (0..26_000 * tenths)
        .map(|number| (format!("question_{number}"), json!("some answer")))
        .collect();
    let body = json!({"preferences": preferences});
    let import = server.call("default", Method::PUT, "runs/j", body);
    rows.push((
        "Storing as much: another team waits, ms",
        server.delay_to_others(import).await,
    ));
    let prompt = format!("Which?\n1. ({})\n2. B\n", "a: ".repeat(7_800 * tenths));
    rows.push((
        "A prose prompt with one option of 234 KB, ms",
        server.run(&["ask", "-f", "input", "--dry-run"], &prompt),
    ));
    rows
}

#[tokio::main]
async fn main() {
    rustls::crypto::aws_lc_rs::default_provider()
        .install_default()
        .ok();
    let (small, large) = (measure(1).await, measure(10).await);
    println!("| Case | A tenth of it | Whole |\n|---|---|---|");
    for ((name, small), (_, large)) in small.into_iter().zip(large) {
        println!("| {name} | {small:.1} | {large:.1} |");
    }
}
