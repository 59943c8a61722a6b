//! A server inside the benchmark's process, and the timing of calls to it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use serde_json::Value;
use yourcall::{Clock, Config, Server};

pub struct SetClock(pub Mutex<DateTime<Utc>>);

#[async_trait::async_trait]
impl Clock for SetClock {
    fn now(&self) -> DateTime<Utc> {
        *self.0.lock().unwrap()
    }

    async fn sleep_until(&self, _: DateTime<Utc>) {
        std::future::pending().await
    }
}

pub struct Bench {
    pub folder: tempfile::TempDir,
    pub clock: Arc<SetClock>,
    http: reqwest::Client,
    server: Option<Server>,
}

impl Bench {
    pub async fn started() -> Self {
        rustls::crypto::aws_lc_rs::default_provider()
            .install_default()
            .ok();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        let start = "2026-01-01T08:00:00Z".parse().unwrap();
        let mut bench = Self {
            folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(),
            clock: Arc::new(SetClock(Mutex::new(start))),
            http: http.build().unwrap(),
            server: None,
        };
        bench.start().await;
        bench
    }

    pub async fn start(&mut self) {
        let env = [
            ("YOURCALL_DATA_DIR", self.folder.path().to_str().unwrap()),
            ("YOURCALL_LISTEN", "127.0.0.1:0"),
            ("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "1000000"),
        ];
        let config = Config::from_env(&HashMap::from(
            env.map(|(name, value)| (name.to_owned(), value.to_owned())),
        ))
        .unwrap();
        self.server = Some(Server::start(&config, self.clock.clone()).await.unwrap());
    }

    pub async fn stop(&mut self) {
        self.server.take().unwrap().stop().await;
    }

    pub async fn call(&self, path: &str, body: Option<Value>) -> String {
        let url = format!(
            "http://{}/v1/{path}",
            self.server.as_ref().unwrap().address()
        );
        let token = std::fs::read_to_string(self.folder.path().join("admin.token")).unwrap();
        let request = body.map_or(self.http.get(&url), |body| self.http.post(&url).json(&body));
        request
            .bearer_auth(token.trim())
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap()
            .text()
            .await
            .unwrap()
    }
}

/// The median for each database, in milliseconds. They take turns, so that a slow spell falls on both.
pub async fn measure(
    name: &str,
    benches: &mut [Bench],
    times: usize,
    run: impl AsyncFn(&mut Bench, usize) -> Duration,
) {
    let mut took = vec![Vec::new(); benches.len()];
    for turn in 0..times {
        for (bench, took) in benches.iter_mut().zip(&mut took) {
            took.push(run(bench, turn).await);
        }
    }
    let medians: Vec<f64> = took
        .iter_mut()
        .map(|it| it.select_nth_unstable(times / 2).1.as_secs_f64() * 1e3)
        .collect();
    println!(
        "| {name} | {:.2} | {:.2} | {:.2} |",
        medians[0],
        medians[1],
        medians[1] / medians[0]
    );
}

pub async fn timed<T>(work: impl Future<Output = T>) -> Duration {
    let began = Instant::now();
    work.await;
    began.elapsed()
}
