//! How the time of common operations grows with the database: `cargo bench --bench scale`.
//!
//! Each database gets a history by copying rows that the server wrote, and then the same two weeks through the API.

mod common;

use std::{path::Path, time::Duration};

use common::{Bench, measure, timed};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

const SIZES: [usize; 2] = [100_000, 1_000_000];
const SEED: usize = 1_000;
const PER_DAY: usize = 715;
const DAY: Duration = Duration::from_secs(86_400);

impl Bench {
    async fn ask(&self, n: usize) -> String {
        let request = json!({
            "question": format!("Which store for part {}?", n % 200), "key": format!("store_{}", n % 200),
            "options": ["PostgreSQL", "SQLite"], "recommendation": {"option": "postgresql", "rationale": "It scales out"},
            "run": format!("run-{}", n / 10), "project": "shop", "request_id": format!("request-{n}"), "deadline": "never",
        });
        serde_json::from_str::<Value>(&self.call("decisions", Some(request)).await).unwrap()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    async fn answer(&self, id: &str, n: usize) {
        let option = if n.is_multiple_of(7) {
            "sqlite"
        } else {
            "postgresql"
        };
        self.call(
            &format!("decisions/{id}/answer"),
            Some(json!({"option": option})),
        )
        .await;
    }

    /// One in `open_every` is left open.
    async fn decide(&self, numbers: std::ops::Range<usize>, open_every: usize) {
        let one = async |n: usize| {
            let id = self.ask(n).await;
            if !(n + 1).is_multiple_of(open_every) {
                self.answer(&id, n).await;
                self.call(&format!("decisions/{id}"), None).await;
            }
        };
        stream::iter(numbers).for_each_concurrent(16, one).await;
    }

    async fn with_history(size: usize) -> Self {
        let mut bench = Self::started().await;
        bench.decide(0..SEED, usize::MAX).await;
        bench.stop().await;
        copy_history(
            &bench.folder.path().join("yourcall.db"),
            (size - 14 * PER_DAY) / SEED,
        )
        .await;
        bench.start().await;
        *bench.clock.0.lock().unwrap() += 300 * DAY;
        for day in 0..14 {
            *bench.clock.0.lock().unwrap() += DAY;
            bench
                .decide(SEED + day * PER_DAY..SEED + (day + 1) * PER_DAY, 100)
                .await;
        }
        *bench.clock.0.lock().unwrap() += DAY / 2;
        bench
    }
}

/// Adds `copies` of every decision, with its events, run and memory, under new numbers and names.
async fn copy_history(file: &Path, copies: usize) {
    let mut db = SqliteConnection::connect(&format!("sqlite://{}", file.display()))
        .await
        .unwrap();
    let (events, renamed) = ("(SELECT last_event FROM teams)", |column: &str| {
        format!("{column} || '/' || n")
    });
    let tables = [
        (
            "decisions",
            format!(
                "number = number + n * {SEED}, run = {}, request_id = {}",
                renamed("run"),
                renamed("request_id")
            ),
        ),
        (
            "events",
            format!("seq = seq + n * {events}, number = number + n * {SEED}"),
        ),
        ("runs", format!("name = {}", renamed("name"))),
        ("memories", format!("place = {}", renamed("place"))),
    ];
    let mut sql = "PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;".to_owned();
    for (table, changes) in &tables {
        sql += &format!("CREATE TEMP TABLE seed AS SELECT * FROM {table}; BEGIN;");
        for n in 1..=copies {
            let changes = changes
                .replace("n * ", &format!("{n} * "))
                .replace("|| n", &format!("|| {n}"));
            sql += &format!(
                "CREATE TEMP TABLE copy AS SELECT * FROM seed; UPDATE copy SET {changes};"
            );
            sql += &format!("INSERT INTO {table} SELECT * FROM copy; DROP TABLE copy;");
        }
        sql += "COMMIT; DROP TABLE seed;";
    }
    sql += "UPDATE teams SET last_decision = (SELECT MAX(number) FROM decisions), last_event = (SELECT MAX(seq) FROM events)";
    sqlx::raw_sql(AssertSqlSafe(sql))
        .execute(&mut db)
        .await
        .unwrap();
    db.close().await.unwrap();
    // So that writing it out does not slow the commits that are measured.
    std::fs::File::open(file).unwrap().sync_all().unwrap();
}

#[tokio::main]
async fn main() {
    let mut benches = Vec::new();
    for size in SIZES {
        benches.push(Bench::with_history(size).await);
    }
    for bench in &benches {
        let week: Value =
            serde_json::from_str(&bench.call("digest?period=week", None).await).unwrap();
        println!("The week: {}", week["figures"]);
    }
    println!(
        "| Median, ms | {} | {} | Ratio |\n|---|---|---|---|",
        SIZES[0], SIZES[1]
    );
    for format in ["markdown", "json"] {
        let path = format!("digest?period=week&format={format}");
        measure(
            &format!("A week's digest, {format}"),
            &mut benches,
            11,
            async |it, _| timed(it.call(&path, None)).await,
        )
        .await;
    }
    measure("Pending list", &mut benches, 201, async |it, _| {
        timed(it.call("decisions?state=open", None)).await
    })
    .await;
    measure("Ask", &mut benches, 201, async |it, turn| {
        timed(it.ask(100_000 + turn)).await
    })
    .await;
    let answer = async |it: &mut Bench, turn: usize| {
        timed(it.answer(&it.ask(200_000 + turn).await, turn)).await
    };
    measure("Answer", &mut benches, 201, answer).await;
    let restart = async |it: &mut Bench, _| {
        it.stop().await;
        timed(it.start()).await
    };
    measure("Start-up", &mut benches, 21, restart).await;
    for bench in &mut benches {
        bench.stop().await;
    }
}
