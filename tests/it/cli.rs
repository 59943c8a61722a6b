//! The command line.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use crate::support::{chat::troubled, *};

const SHIP: [&str; 8] = [
    "ask",
    "Ship today?",
    "-o",
    "Yes",
    "-o",
    "Not yet",
    "--recommend",
    "1",
];

#[tokio::test]
async fn ask_prints_the_answer_and_nothing_else() {
    let w = World::without_chat().await;
    let asking = w.spawn(&SHIP);
    has(
        &asking.says("yourcall inbox").await,
        "Waiting for D-1: Ship today?",
    );
    w.cli(&["answer", "d1", "not", "yet", "--note", "after lunch"])
        .await
        .exits(0);
    let ended = asking.end().await;
    assert_eq!(ended.exits(0), "Not yet\n");
    has(&ended.stderr, "Note: after lunch");

    let decision: Value =
        serde_json::from_str(w.cli(&["wait", "D-1", "--json"]).await.exits(0)).unwrap();
    assert_eq!(decision["resolution"]["option"], "not_yet");
    w.finish().await;
}

#[tokio::test]
async fn exit_statuses_tell_outcomes_apart() {
    let w = World::without_chat().await;
    assert_eq!(
        w.cli(&[&SHIP[..], &["--no-wait"]].concat()).await.exits(75),
        ""
    );
    assert_eq!(
        w.in_time(w.cli(&["wait", "D-1", "--wait", "1s"]))
            .await
            .exits(75),
        ""
    );
    w.cli(&["cancel", "D-1"]).await.exits(0);
    assert_eq!(w.cli(&["wait", "D-1"]).await.exits(4), "");
    w.cli(&["answer", "D-1", "1"]).await.exits(1);
    for bad in [
        &["wait", "D-9"][..],
        &["ask"],
        &["ask", "Why?", "-o", "A", "--recommend", "2"],
        &["ask", "Why?", "--deadline", "soon"],
    ] {
        assert_eq!(w.cli(bad).await.exits(2), "", "{bad:?}");
    }
    w.finish().await;
}

#[tokio::test]
async fn a_lost_reply_does_not_ask_twice() {
    let w = World::without_chat().await;
    let (api, lose) = (w.pipeline(), Arc::new(AtomicBool::new(true)));
    let proxy = serve(axum::Router::new().fallback(async move |body: String| {
        let reply = api.send(reqwest::Method::POST, "/v1/decisions", body).await;
        let trouble = lose
            .swap(false, Ordering::Relaxed)
            .then_some(Trouble::DropReply);
        troubled(trouble, || {
            axum::response::IntoResponse::into_response(axum::Json(reply.body))
        })
        .await
    }))
    .await;
    let ended = w
        .cli(&[&SHIP[..], &["--no-wait", "--url", &proxy]].concat())
        .await;
    ended.exits(75);
    has(&ended.stderr, "reply was lost");
    assert_eq!(
        w.cli(&["list"]).await.exits(0),
        "D-1  Ship today?  open until 2027-01-16 08:00:00 UTC\n"
    );
    w.finish().await;
}

#[tokio::test]
async fn flags_json_and_yaml_make_the_same_request_without_a_server() {
    let mut w = World::prepare(Setup::default()).await;
    w.env.insert("YOURCALL_RUN".into(), "build-17".into());
    let flags = w.cli(&[&SHIP[..], &["--dry-run"]].concat()).await;
    let expected = json!({"decisions": [{
        "question": "Ship today?", "recommendation": {"option": "yes"},
        "options": [{"id": "yes", "label": "Yes", "status": "available"}, {"id": "not_yet", "label": "Not yet", "status": "available"}],
        "kind": "choice", "authority": "delegable", "category": "general", "scope": "run", "run": "build-17",
    }]});
    assert_eq!(
        serde_json::from_str::<Value>(flags.exits(0)).unwrap(),
        expected
    );
    for file in [
        "question: Ship today?\noptions: [Yes, Not yet]\nrecommendation: {option: Yes}\n",
        &expected["decisions"][0].to_string(),
    ] {
        assert_eq!(
            w.cli_with_input(&["ask", "--file", "-", "--dry-run"], file)
                .await
                .exits(0),
            flags.stdout
        );
    }
    for (file, message) in [
        ("question: a\nquestion: b\n", "line 2"),
        ("", "write JSON or YAML"),
        (&"#".repeat(300_000), "256 KiB"),
    ] {
        let ended = w
            .cli_with_input(&["ask", "--file", "-", "--dry-run"], file)
            .await;
        ended.exits(2);
        has(&ended.stderr, message);
    }
}

#[tokio::test]
async fn the_inbox_walks_through_what_waits() {
    let w = World::without_chat().await;
    for _ in 0..5 {
        w.ask(database()).await;
    }
    let typed = format!(
        "postgres\r\n7\nuse {}\n2: for now\nSkip\nDuckDB, please\n\nq\n",
        credential()
    );
    let ended = w.cli_with_input(&["inbox"], &typed).await;
    for part in [
        "5 waiting",
        "1. ★ PostgreSQL",
        "did you mean 1. PostgreSQL?",
        "there is no option 7",
        "looks like a credential",
    ] {
        has(ended.exits(0), part);
    }
    lacks(&ended.stdout, &credential());
    assert_eq!(w.decision("D-1").await["resolution"]["note"], "for now");
    assert_eq!(
        w.decision("D-3").await["resolution"]["custom"],
        "DuckDB, please"
    );
    assert_eq!(
        w.cli(&["list", "--state", "open"])
            .await
            .exits(0)
            .lines()
            .map(|line| &line[..3])
            .collect::<Vec<_>>(),
        ["D-2", "D-4", "D-5"]
    );
    has(w.cli(&["show", "D-1"]).await.exits(0), "Picked up: not yet");
    w.finish().await;
}

#[tokio::test]
async fn the_demo_does_what_the_answers_say() {
    let w = World::prepare(Setup::default()).await;
    let defaults = w.cli(&["demo"]).await;
    for part in [
        "End of input, so the ★ is taken",
        "PostgreSQL container",
        "Send 5%",
        "1. Canary (taken as the default)",
        "Next:",
    ] {
        has(defaults.exits(0), part);
    }
    let chosen = w.cli_with_input(&["demo"], "9\n2\nOn Tuesday\n").await;
    for part in [
        "no option 9",
        "Create orders.db",
        "“On Tuesday”",
        "Decision log",
        "2. SQLite (remembered: admin",
        "2. File (taken as a fallback)",
        "2. SQLite (answered by",
    ] {
        has(chosen.exits(0), part);
    }
    lacks(&chosen.stdout, "PostgreSQL container");
    has(&w.db().await.values().await.concat(), "On Tuesday");
}

scenario! {
    with Setup { process: true, ..Setup::default() };
    async fn the_demo_can_be_answered_in_chat(w) {
        w.signal("TERM").await.exits(0);
        let mut demo = w.spawn(&["demo"]);
        let card = w.card("D-1").await;
        w.connected().await;
        w.click(1, &card, "2").await;
        demo.says("Create orders.db").await;
        w.card("D-2").await;
        w.delivery_is("D-2", "delivered").await;
        demo.types("3\n").await;
        has(demo.end().await.exits(0), "Deploy to staging");
        for id in ["D-1", "D-2"] {
            has(&w.card(id).await.text, "answered by");
        }
    }
}

#[tokio::test]
async fn flags_beat_the_environment_which_beats_the_file() {
    let mut w = World::prepare(Setup::default()).await;
    let file = w.folder.path().join("own.toml");
    std::fs::write(
        &file,
        "\u{feff}listen = \"127.0.0.1:1\"\r\n[limits]\r\nopen_decisions = 1\r\n",
    )
    .unwrap();
    w.env
        .insert("YOURCALL_CONFIG".into(), file.to_str().unwrap().into());
    w.boot().await;
    w.ask(database()).await;
    w.pipeline()
        .post("/v1/decisions", database())
        .await
        .refused(429, "too_many_open");
    w.stop().await;
    lacks(
        &w.spawn(&["serve", "--listen", "127.0.0.1:0"])
            .says("listening")
            .await,
        &w.url,
    );
}

#[tokio::test]
async fn bad_settings_are_named() {
    for (env, message) in [
        (
            &[("YOURCALL_LIMITS__OPEN_DECISONS", "5")][..],
            "open_decisons",
        ),
        (
            &[("YOURCALL_LIMITS__OPEN_DECISIONS", "many")],
            "limits.open_decisions",
        ),
        (
            &[("YOURCALL_DATABASE_URL", "mysql://app:hunter2@db/x")],
            "database_url must name a SQLite file",
        ),
        (
            &[("YOURCALL_DATABASE_URL", "host=db password=hunter2")],
            "database_url must name a SQLite file",
        ),
        (&[("YOURCALL_RETENTION", "1d")], "at least 14d"),
        (&[("YOURCALL_CONFIG", "missing.toml")], "missing.toml"),
        (&[("SLACK_BOT_TOKEN", "hunter2")], "SLACK_APP_TOKEN"),
        (&[("SLACK_APP_TOKEN", "hunter2")], "SLACK_BOT_TOKEN"),
    ] {
        let ended = World::prepare(Setup {
            env,
            ..Setup::default()
        })
        .await
        .cli(&["serve"])
        .await;
        ended.exits(2);
        has(&ended.stderr, message);
        lacks(&ended.stderr, "hunter2");
    }
}

#[tokio::test]
async fn a_script_may_start_together_with_its_server() {
    let mut w = World::prepare(Setup::default()).await;
    let asking = w.spawn(&[&SHIP[..], &["--no-wait"]].concat());
    w.cli(&["list"]).await.exits(1);
    w.boot().await;
    has(&asking.end().await.stderr, "D-1 is still open");
}

#[tokio::test]
async fn an_interrupted_demo_withdraws_its_question() {
    let w = World::on_sqlite().await;
    let demo = w.spawn(&["demo"]);
    demo.says("Your call").await;
    w.clock.sleeping_for(30).await;
    demo.signal("INT").await;
    demo.says("cancelled").await;
    assert_eq!(w.decision("D-1").await["state"], "cancelled");
}

#[tokio::test]
async fn an_install_heading_needs_an_owner_and_typing_just_decide_takes_the_star() {
    let w = World::without_chat().await;
    let prompt = "🔧 TOOL INSTALLATION — Terraform is missing\n\n1. Install Terraform (Recommended)\n2. Skip it\n";
    let read = w
        .cli_with_input(&["ask", "--file", "-", "--dry-run"], prompt)
        .await;
    has(read.exits(0), r#""authority": "owner""#);
    w.cli(&["answer", &w.ask(database()).await, "Just", "decide"])
        .await
        .exits(0);
    assert_eq!(verdict(&w.decision("D-1").await), "postgresql defaults");
    w.finish().await;
}

#[tokio::test]
async fn an_outcome_names_its_round_after_the_first() {
    let w = World::without_chat().await;
    w.answer(&w.ask(database()).await, "sqlite").await;
    w.cli(&["outcome", "D-1", "failed"]).await.exits(0);
    let unclear = w.cli(&["outcome", "D-1", "failed"]).await;
    unclear.exits(2);
    has(&unclear.stderr, "say which round");
    w.finish().await;
}
