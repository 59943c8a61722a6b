//! Backups, upgrades, logs, metrics, slow clients and a full disk.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

#[tokio::test]
async fn a_backup_of_a_running_server_restores() {
    let mut w = World::on_sqlite().await;
    w.answer(&w.ask(database()).await, "sqlite").await;
    w.ask(database()).await;
    has(
        w.shell("yourcall backup 'it is.db'").end().await.exits(0),
        "2 decisions",
    );
    has(
        &w.shell("yourcall backup 'it is.db'").end().await.stderr,
        "exists already",
    );
    has(
        &w.shell("yourcall backup new.db --database-url other.db")
            .end()
            .await
            .stderr,
        "no database at other.db",
    );
    w.ask(database()).await;
    w.stop().await;
    w.shell("mkdir aside; mv ../yourcall.db* aside; cp 'it is.db' ../yourcall.db")
        .end()
        .await
        .exits(0);
    w.boot().await;
    assert_eq!(verdict(&w.decision("D-1").await), "sqlite person");
    w.answer("D-2", "postgresql").await;
    w.admin().get("/v1/decisions/D-3").await.is(404);
    w.finish().await;
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_untouched() {
    let mut w = World::without_chat().await;
    w.stop().await;
    let mut db = w.db().await;
    db.run("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 2")
        .await;
    db.close().await;
    let contents = async || {
        (
            std::fs::read(w.sqlite_file()).ok(),
            w.db().await.values().await,
        )
    };
    let (before, ended) = (contents().await, w.cli(&["serve"]).await);
    ended.exits(1);
    has(&ended.stderr, "from a newer yourcall");
    assert!(contents().await == before);
}

#[tokio::test]
async fn the_json_log_names_the_team_and_the_decision_and_holds_no_text() {
    let mut w = World::start(Setup {
        process: true,
        env: &[("YOURCALL_LOG_JSON", "true")],
        ..Setup::default()
    })
    .await;
    w.answer(&w.ask(database()).await, "sqlite").await;
    let log = w.signal("TERM").await.stderr;
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let resolved = lines
        .iter()
        .find(|line| line["message"] == "decision.resolved")
        .unwrap();
    assert_eq!(
        (&resolved["team"], &resolved["decision"]),
        (&json!("default"), &json!("D-1"))
    );
    lacks(&log, "Which database");
}

#[tokio::test]
async fn the_debug_log_follows_a_request_into_its_write_and_holds_no_text() {
    let mut w = World::start(Setup {
        process: true,
        env: &[("YOURCALL_LOG_JSON", "true"), ("YOURCALL_LOG", "debug")],
        ..Setup::default()
    })
    .await;
    w.answer(&w.ask(database()).await, "sqlite").await;
    w.admin().get("/v1/runs/zebra?okapi=1").await.is(422);
    let token = w.token_file("admin");
    let log = w.signal("TERM").await.stderr;
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();

    let route = "/v1/decisions/{id}/answer";
    let in_request = lines.iter().find(|line| line["spans"][0]["route"] == route);
    assert_eq!(
        in_request.unwrap()["spans"],
        json!([
            {"name": "request", "method": "POST", "route": route, "team": "default"},
            {"name": "write", "team_id": 1},
        ])
    );
    let resolved = lines
        .iter()
        .find(|line| line["message"] == "decision.resolved");
    assert_eq!(resolved.unwrap()["span"]["name"], "commit");
    for private in ["Which database", "zebra", "okapi", token.trim()] {
        lacks(&log, private);
    }
}

#[tokio::test]
async fn metrics_tell_what_waits_and_how_long_things_take() {
    let env = &[("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "500")];
    let w = World::start(Setup {
        route: Some(Route::SlackSocket),
        env,
        ..Setup::default()
    })
    .await;
    w.posted(database()).await;
    w.posted(database()).await;
    w.clock.advance(90);
    w.answer("D-1", "sqlite").await;
    while w.pipeline().get("/v1/decisions/D-9").await.status != 429 {}
    let metrics = w.with_token("").get("/metrics").await.is(200);
    for line in [
        "open_decisions 1",
        "answer_seconds_sum 90.0",
        "card_delivery_seconds_count 2",
        "chat_connected{platform=\"slack\"} 1",
        "rate_limited_requests_total 1",
    ] {
        has(metrics.as_str().unwrap(), &format!("\nyourcall_{line}\n"));
    }
    w.finish().await;
}

#[tokio::test]
async fn a_slow_client_is_dropped_and_a_long_poll_is_not() {
    let w = World::start(Setup {
        env: &[("YOURCALL_CLIENT_TIMEOUT", "1s")],
        ..Setup::default()
    })
    .await;
    let poll = w.pipeline().poll(&format!(
        "/v1/decisions/{}?wait=600",
        w.ask(database()).await
    ));
    let head = format!(
        "POST /v1/decisions HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\n",
        w.token_file("ask")
    );
    for (sent, expected) in [
        (head.clone(), ""),
        (
            head + "content-length: 50\r\n\r\n{",
            "did not arrive in time",
        ),
    ] {
        let (mut stream, mut reply) = (
            tokio::net::TcpStream::connect(&w.env["YOURCALL_LISTEN"])
                .await
                .unwrap(),
            String::new(),
        );
        stream.write_all(sent.as_bytes()).await.unwrap();
        tokio::time::timeout(PATIENCE, stream.read_to_string(&mut reply))
            .await
            .unwrap()
            .unwrap();
        has(&reply, expected);
    }
    w.answer("D-1", "sqlite").await;
    assert_eq!(verdict(&poll.await.unwrap().is(200)), "sqlite person");
    w.finish().await;
}

#[tokio::test]
async fn a_client_that_stops_reading_is_dropped() {
    let w = World::start(Setup {
        env: &[("YOURCALL_CLIENT_TIMEOUT", "1s")],
        ..Setup::default()
    })
    .await;
    w.ask(database_with(json!({"context": "word ".repeat(3_000)})))
        .await;
    let request = format!(
        "GET /v1/decisions/D-1 HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\n\r\n",
        w.token_file("ask")
    );
    let mut stream = tokio::net::TcpStream::connect(&w.env["YOURCALL_LISTEN"])
        .await
        .unwrap();
    let asking = async { while stream.write_all(request.as_bytes()).await.is_ok() {} };
    tokio::time::timeout(PATIENCE, asking).await.unwrap();
    w.finish().await;
}

/// A limit on the size of its files stands in for the disk.
#[tokio::test]
async fn a_full_disk_refuses_writes_and_loses_nothing_that_was_acknowledged() {
    let mut w = World::on_sqlite().await;
    w.stop().await;
    let server = w.shell("trap '' XFSZ; ulimit -f 2000; exec yourcall serve");
    server.says("listening").await;
    let mut acknowledged = 0;
    let refusal = loop {
        let reply = w
            .pipeline()
            .post(
                "/v1/decisions",
                database_with(json!({"context": "word ".repeat(3_000)})),
            )
            .await;
        if reply.status != 201 {
            break reply;
        }
        acknowledged += 1;
        assert!(acknowledged < 500, "the limit never struck");
    };
    has(&refusal.refused(503, "unavailable"), "not acknowledged");
    w.decision("D-1").await;
    server.signal("KILL").await;
    server.end().await;
    w.boot().await;
    assert_eq!(w.ask(database()).await, format!("D-{}", acknowledged + 1));
    w.finish().await;
}

#[tokio::test]
async fn completions_are_a_script_that_bash_takes() {
    let w = World::prepare(Setup::default()).await;
    let script = "yourcall completions bash > words; bash -c '. ./words; complete -p yourcall'";
    has(w.shell(script).end().await.exits(0), "_yourcall");
}

#[tokio::test]
async fn an_unknown_variable_is_named_and_those_that_kubernetes_sets_are_passed_over() {
    let w = World::without_chat().await;
    let links = "YOURCALL_PORT=tcp://127.0.0.1:1 YOURCALL_PORT_1_TCP_PORT=1 YOURCALL_SERVICE_HOST=127.0.0.1";
    w.shell(&format!("{links} yourcall list"))
        .end()
        .await
        .exits(0);
    for name in ["YOURCALL_PORT", "YOURCALL_LIMITS__OPEN"] {
        let refused = w.shell(&format!("{name}=80 yourcall list")).end().await;
        refused.exits(2);
        has(&refused.stderr, &format!("{name}: unknown field"));
    }
    w.finish().await;
}
