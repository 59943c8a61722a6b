//! The HTTP API, with no chat.

use reqwest::Method;

use crate::support::*;

fn ids(page: &Value) -> Vec<&str> {
    page["decisions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|decision| decision["id"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn a_decision_is_its_request_with_defaults_filled_in() {
    let w = World::without_chat().await;
    let request = json!({"question": " Which? ", "options": ["Plain  Files", {"id": "pg", "label": "PostgreSQL"}], "run": "r1"});
    let expected = json!({
        "id": "D-1", "team": "default", "state": "open", "round": 1, "question": "Which?",
        "options": [
            {"id": "plain_files", "label": "Plain Files", "status": "available"},
            {"id": "pg", "label": "PostgreSQL", "status": "available"},
        ],
        "kind": "choice", "authority": "delegable", "category": "general", "scope": "run", "run": "r1",
        "resolution": null, "cancelled_by": null, "token_id": 2, "created_at": "2027-01-15T08:00:00Z", "deadline_at": null,
        "settled_at": null, "picked_up_at": null, "delivery": [],
    });
    assert_eq!(
        w.pipeline().post("/v1/decisions", request).await.is(201),
        expected
    );
    assert_eq!(w.decision("D-1").await, expected);
    w.finish().await;
}

#[tokio::test]
async fn a_request_id_asks_once() {
    let w = World::without_chat().await;
    let (pipeline, request) = (
        w.pipeline(),
        with(database(), json!({"request_id": "build-17/db"})),
    );
    let replies = futures_util::future::join_all(
        (0..8).map(|_| pipeline.post("/v1/decisions", request.clone())),
    )
    .await;
    assert_eq!(
        replies.iter().filter(|reply| reply.status == 201).count(),
        1
    );
    assert!(
        replies
            .iter()
            .all(|reply| reply.status <= 201 && reply.body["id"] == "D-1")
    );

    w.answer("D-1", "sqlite").await;
    assert_eq!(
        pipeline
            .post("/v1/decisions", request.clone())
            .await
            .is(200)["resolution"]["option"],
        "sqlite"
    );
    let changed = pipeline
        .post(
            "/v1/decisions",
            with(request, json!({"question": "Which queue?"})),
        )
        .await;
    has(&changed.refused(409, "conflict"), "different body");
    w.finish().await;
}

#[tokio::test]
async fn bad_requests_name_the_field_or_the_limit_and_store_nothing() {
    let w = World::without_chat().await;
    let many: Vec<String> = (0..21).map(|n| n.to_string()).collect();
    for (fields, message) in [
        (json!({"question": " "}), "question: is required"),
        (
            json!({"question": "é".repeat(501)}),
            "question: 501 characters is over the limit of 500",
        ),
        (json!({"question": 5}), "question: invalid type"),
        (
            json!({"context": "x".repeat(20_001)}),
            "context: 20001 characters is over the limit of 20000",
        ),
        (
            json!({"options": many}),
            "options: 21 options is over the limit of 20",
        ),
        (
            json!({"options": ["x".repeat(201)]}),
            "options[0].label: 201 characters is over the limit of 200",
        ),
        (
            json!({"options": ["A b", "a B"]}),
            "options[1].id: duplicate option id `a_b`",
        ),
        (
            json!({"options": [{"lable": "A"}]}),
            "options[0].lable: unknown field",
        ),
        (
            json!({"options": [{"label": "A", "status": "maybe"}]}),
            "options[0].status: `maybe` is not one of available,",
        ),
        (json!({"qestion": "Why?"}), "qestion: unknown field"),
        (
            json!({"recommendation": {"option": "mysql"}}),
            "recommendation.option: `mysql` is not among",
        ),
        (
            json!({"deadline": "soon"}),
            "deadline: `soon` is not a duration",
        ),
        (json!({"deadline": "99999999d"}), "over the limit of 3650d"),
        (
            json!({"channel": "#general"}),
            "channel: `#general` is not a channel id",
        ),
        (
            json!({"channel": "slack:C9"}),
            "channel: slack:C9 is not one of this team's",
        ),
        (json!({"owners": ["slack:U1> <!channel"]}), "owners[0]: "),
        (
            json!({"authority": "policy"}),
            "authority: `policy` needs a policy group",
        ),
        (json!({"scope": "run"}), "scope: `run` needs a `run`"),
        (
            json!({"run": credential()}),
            "run: this looks like a credential",
        ),
        (
            json!({"category": credential()}),
            "category: `[masked]` is not one of",
        ),
    ] {
        has(
            &w.pipeline()
                .post("/v1/decisions", with(database(), fields))
                .await
                .refused(422, "invalid"),
            message,
        );
    }
    let raw = async |body: String| w.pipeline().send(Method::POST, "/v1/decisions", body).await;
    has(
        &raw("{\"question\":".into()).await.refused(400, "malformed"),
        "line 1",
    );
    has(
        &raw("[\"Why?\"]".into()).await.refused(422, "invalid"),
        "JSON object",
    );
    has(
        &raw(r#"{"question": "a", "question": "b"}"#.into())
            .await
            .refused(422, "invalid"),
        "duplicate field `question`",
    );
    has(
        &raw(" ".repeat(256 * 1024) + "{}")
            .await
            .refused(413, "too_large"),
        "256 KiB",
    );

    assert_eq!(
        w.admin().get("/v1/decisions").await.is(200),
        json!({"decisions": [], "next": null})
    );
    assert_eq!(
        w.admin().get("/v1/events").await.is(200),
        json!({"events": [], "next": 0})
    );
    assert_eq!(w.ask(json!({"question": "é".repeat(500)})).await, "D-1");
    w.finish().await;
}

#[tokio::test]
async fn bad_routes_and_queries_get_the_same_kind_of_error() {
    let w = World::without_chat().await;
    let id = w.ask(database()).await;
    let api = w.pipeline();
    has(
        &api.get(&format!("/v1/decisions/{id}?wait=601"))
            .await
            .refused(422, "invalid"),
        "limit of 600",
    );
    has(
        &api.get(&format!("/v1/decisions/{id}?wiat=5"))
            .await
            .refused(422, "invalid"),
        "wiat: unknown field",
    );
    has(
        &api.get("/v1/plans?limit=1").await.refused(422, "invalid"),
        "limit: unknown field",
    );
    w.with_token("").get("/v1/plans?limit=1").await.is(401);
    w.with_token("").get("/healthz?probe=1").await.is(200);
    has(
        &api.post(&format!("/v1/decisions/{id}/cancel?round=1"), json!({}))
            .await
            .refused(422, "invalid"),
        "round",
    );
    has(
        &api.get("/v1/decisions?state=done")
            .await
            .refused(422, "invalid"),
        "state: ",
    );
    api.get("/v1/decisions/D-9").await.refused(404, "not_found");
    api.get("/v1/decisions/twelve")
        .await
        .refused(404, "not_found");
    api.get("/v2").await.refused(404, "not_found");
    w.admin()
        .get(&format!("/v1/decisions/{id}/answer"))
        .await
        .refused(405, "method_not_allowed");
    w.with_token("wrong")
        .get("/v1/decisions")
        .await
        .refused(401, "unauthorized");
    w.finish().await;
}

#[tokio::test]
async fn only_tokens_that_may_answer_do_and_only_once() {
    let w = World::without_chat().await;
    let path = format!("/v1/decisions/{}/answer", w.ask(database()).await);
    w.pipeline()
        .post(&path, json!({"option": "sqlite"}))
        .await
        .refused(403, "forbidden");

    let ana = w
        .new_token("default", json!({"role": "answer", "name": "slack:U5"}))
        .await;
    for (body, message) in [
        (json!({}), "exactly one of"),
        (
            json!({"option": "sqlite", "custom": "both"}),
            "exactly one of",
        ),
        (
            json!({"options": ["sqlite", "postgresql"]}),
            "exactly one option",
        ),
        (
            json!({"option": "2"}),
            "not among the options [postgresql, sqlite]",
        ),
        (json!({"custom": "x".repeat(3001)}), "limit of 3000"),
        (
            json!({"option": "sqlite", "note": credential()}),
            "note: this looks like a credential",
        ),
    ] {
        has(
            &ana.post(&path, body).await.refused(422, "invalid"),
            message,
        );
    }
    ana.post(&path, json!({"option": "sqlite", "round": 2}))
        .await
        .refused(409, "stale_round");
    assert_eq!(
        ana.post(&path, json!({"options": ["sqlite"], "round": 1}))
            .await
            .is(200)["resolution"]["by"],
        "slack:U5"
    );
    has(
        &w.admin()
            .post(&path, json!({"custom": "late"}))
            .await
            .refused(409, "already_settled"),
        "by slack:U5: 2. SQLite",
    );
    w.finish().await;
}

#[tokio::test]
async fn only_the_asker_or_an_admin_cancels() {
    let w = World::without_chat().await;
    let id = w.ask(database()).await;
    let (path, waiting) = (
        format!("/v1/decisions/{id}/cancel"),
        w.pipeline().poll(&format!("/v1/decisions/{id}?wait=60")),
    );
    w.new_token("default", json!({"role": "ask"}))
        .await
        .post(&path, json!({}))
        .await
        .refused(403, "forbidden");
    for _ in 0..2 {
        assert_eq!(
            w.pipeline()
                .send(Method::POST, &path, String::new())
                .await
                .is(200)["state"],
            "cancelled"
        );
    }
    assert_eq!(waiting.await.unwrap().is(200)["state"], "cancelled");

    let answered = w.ask(database()).await;
    w.answer(&answered, "sqlite").await;
    w.admin()
        .post(&format!("/v1/decisions/{answered}/cancel"), json!({}))
        .await
        .refused(409, "already_settled");
    w.finish().await;
}

#[tokio::test]
async fn a_long_poll_that_runs_out_returns_the_open_decision() {
    let w = World::without_chat().await;
    let id = w.ask(database()).await;
    let waiting = w.pipeline().poll(&format!("/v1/decisions/{id}?wait=45"));
    w.clock.sleeping_for(45).await;
    w.clock.advance(45);
    assert_eq!(waiting.await.unwrap().is(200)["state"], "open");

    w.answer(&id, "sqlite").await;
    w.pipeline()
        .send(Method::HEAD, &format!("/v1/decisions/{id}"), String::new())
        .await
        .is(200);
    assert_eq!(w.decision(&id).await["picked_up_at"], Value::Null);
    w.finish().await;
}

#[tokio::test]
async fn listings_filter_and_page() {
    let w = World::without_chat().await;
    for run in ["a", "b", "a", "a", "a"] {
        w.ask(with(database(), json!({"run": run, "scope": "none"})))
            .await;
    }
    w.answer("D-3", "sqlite").await;
    let first = w
        .pipeline()
        .get("/v1/decisions?state=open&run=a&limit=2&after=")
        .await
        .is(200);
    assert_eq!(ids(&first), ["D-1", "D-4"]);
    let rest = w
        .pipeline()
        .get(&format!(
            "/v1/decisions?state=open&run=a&limit=2&after={}",
            first["next"].as_str().unwrap()
        ))
        .await
        .is(200);
    assert_eq!((ids(&rest), &rest["next"]), (vec!["D-5"], &Value::Null));
    w.finish().await;
}

#[tokio::test]
async fn the_feed_is_in_commit_order_and_resumes_a_pipeline() {
    let w = World::without_chat().await;
    futures_util::future::join_all((0..20).map(|_| w.ask(database()))).await;
    let page = w.pipeline().get("/v1/events?after=0").await.is(200);
    let events = page["events"].as_array().unwrap();
    assert_eq!((events.len(), &page["next"]), (20, &json!(20)));
    for (event, n) in events.iter().zip(1..) {
        assert_eq!(
            (&event["seq"], &event["type"], &event["data"]["id"]),
            (
                &json!(n),
                &json!("decision.created"),
                &json!(format!("D-{n}"))
            )
        );
    }

    let waiting = w.pipeline().poll("/v1/events?after=20&wait=300");
    w.clock.sleeping_for(300).await;
    w.answer("D-7", "sqlite").await;
    let event = waiting.await.unwrap().is(200)["events"][0].clone();
    assert_eq!(
        (&event["type"], &event["data"]["resolution"]["label"]),
        (&json!("decision.resolved"), &json!("SQLite"))
    );
    assert!(w.decision("D-7").await["picked_up_at"].is_string());
    w.finish().await;
}

#[tokio::test]
async fn a_runaway_agent_meets_the_rate_cap_and_locks_nobody_out() {
    let w = World::start(Setup {
        env: &[("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "3")],
        ..Setup::default()
    })
    .await;
    for _ in 0..3 {
        w.ask(database()).await;
    }
    let refused = w.pipeline().post("/v1/decisions", database()).await;
    assert_eq!(refused.headers["retry-after"], "1");
    has(&refused.refused(429, "rate_limited"), "3 requests a second");
    w.answer("D-1", "sqlite").await;

    let asking = w.spawn(&["ask", "Ship?", "--no-wait"]);
    asking.says("Trying again").await;
    w.clock.advance(1);
    has(&asking.end().await.stderr, "D-4 is still open");
    w.finish().await;
}

#[tokio::test]
async fn the_cap_on_open_decisions_outlasts_a_restart_and_lifts_with_an_answer() {
    let mut w = World::start(Setup {
        env: &[("YOURCALL_LIMITS__OPEN_DECISIONS", "2")],
        ..Setup::default()
    })
    .await;
    let repeated = with(database(), json!({"request_id": "a"}));
    w.ask(repeated.clone()).await;
    w.ask(database()).await;
    w.restart().await;
    let refused = w.pipeline().post("/v1/decisions", database()).await;
    assert!(refused.headers.contains_key("retry-after"));
    has(
        &refused.refused(429, "too_many_open"),
        "limit of 2 open decisions",
    );
    w.pipeline().post("/v1/decisions", repeated).await.is(200);

    w.answer("D-1", "sqlite").await;
    assert_eq!(w.ask(database()).await, "D-3");
    w.finish().await;
}
