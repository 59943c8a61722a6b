//! Webhooks.

use crate::support::{receiver::Receiver, *};

async fn world() -> World {
    World::start(Setup {
        env: &[("YOURCALL_WEBHOOKS__ALLOW_PRIVATE", "127.0.0.0/8, ::1")],
        ..Setup::default()
    })
    .await
}

/// Waits until this many attempts are logged, and returns the newest.
async fn attempt(w: &World, count: usize) -> Value {
    eventually("an attempt", async || {
        let log = w.admin().get("/v1/webhooks/1/attempts").await.is(200)["attempts"].clone();
        (log.as_array().unwrap().len() == count).then(|| log[0].clone())
    })
    .await
}

#[tokio::test]
async fn an_event_is_signed_and_retried_unchanged_until_it_is_taken() {
    let (w, receiver) = (world().await, Receiver::start(&[500, 302, 429]).await);
    let secret = w
        .cli(&[
            "webhook",
            "add",
            &receiver.url,
            "--event",
            "decision.resolved",
        ])
        .await
        .exits(0)
        .trim()
        .to_owned();
    let id = w.ask(database()).await;
    w.answer(&id, "sqlite").await;

    for (count, error, wait) in [(1, "HTTP 500", 1), (2, "redirects are not followed", 3)] {
        has(attempt(&w, count).await["error"].as_str().unwrap(), error);
        assert_eq!(receiver.count(), count);
        w.clock.advance(wait);
    }
    assert_eq!(attempt(&w, 3).await["retry_at"], "2027-01-15T08:01:34Z");
    assert_eq!(w.decision(&id).await["picked_up_at"], Value::Null);
    w.clock.advance(90);
    assert_eq!(attempt(&w, 4).await["status"], 200);
    assert!(w.decision(&id).await["picked_up_at"].is_string());

    let (first, last) = (receiver.hook(1).await, receiver.hook(4).await);
    assert_eq!(
        (first.header("webhook-id"), &first.body),
        (last.header("webhook-id"), &last.body)
    );
    let timestamp: i64 = last.header("webhook-timestamp").parse().unwrap();
    assert_eq!(
        timestamp - first.header("webhook-timestamp").parse::<i64>().unwrap(),
        94
    );
    let signer = standardwebhooks::Webhook::new(&secret).unwrap();
    assert_eq!(
        last.header("webhook-signature"),
        signer
            .sign(last.header("webhook-id"), timestamp, last.body.as_bytes())
            .unwrap()
    );
    assert_eq!(
        last.json(),
        w.admin().get("/v1/events?after=1").await.is(200)["events"][0]
    );
    has(
        w.cli(&["webhook", "attempts", "1"]).await.exits(0),
        "delivered (HTTP 200)",
    );
    lacks(
        w.cli(&["webhook", "list", "--json"]).await.exits(0),
        &secret,
    );
    w.finish().await;
}

#[tokio::test]
async fn retries_run_out_and_a_resend_starts_them_again() {
    let (w, receiver) = (world().await, Receiver::start(&[500; 14]).await);
    w.cli(&["webhook", "add", &receiver.url]).await.exits(0);
    w.ask(with(database(), json!({"deadline": "never"}))).await;
    for count in 1..14 {
        assert!(attempt(&w, count).await["retry_at"].is_string());
        w.clock.advance(86_400);
    }
    assert_eq!(attempt(&w, 14).await["retry_at"], Value::Null);

    assert_eq!(
        w.cli(&["webhook", "resend", "1"]).await.exits(0),
        "Events queued: 1.\n"
    );
    assert_eq!(attempt(&w, 15).await["status"], 200);
    w.cli(&["webhook", "resend", "1", "--event", "1"])
        .await
        .exits(0);
    assert_eq!(receiver.hook(16).await.body, receiver.hook(1).await.body);
    w.cli(&["webhook", "resend", "1", "--event", "2"])
        .await
        .exits(2);
    w.finish().await;
}

#[tokio::test]
async fn gone_disables_an_endpoint_without_losing_its_events_or_delaying_others() {
    let (w, gone, healthy) = (
        world().await,
        Receiver::start(&[410]).await,
        Receiver::start(&[]).await,
    );
    for receiver in [&gone, &healthy] {
        w.cli(&["webhook", "add", &receiver.url]).await.exits(0);
    }
    w.ask(database()).await;
    attempt(&w, 1).await;
    w.ask(database()).await;
    healthy.hook(2).await;
    has(w.cli(&["webhook", "list"]).await.exits(0), "disabled");
    assert_eq!(gone.count(), 1);

    w.cli(&["webhook", "resend", "1"]).await.exits(0);
    assert_eq!(
        [
            gone.hook(2).await.json()["seq"].clone(),
            gone.hook(3).await.json()["seq"].clone()
        ],
        [1, 2]
    );
    w.cli(&["webhook", "remove", "1"]).await.exits(0);
    w.ask(database()).await;
    healthy.hook(3).await;
    assert_eq!(gone.count(), 3);
    w.finish().await;
}

#[tokio::test]
async fn a_private_address_is_called_only_while_the_operator_allows_it() {
    let (mut w, receiver) = (world().await, Receiver::start(&[]).await);
    let by_name = receiver.url.replace("127.0.0.1", "localhost");
    w.cli(&["webhook", "add", &by_name]).await.exits(0);
    w.ask(database()).await;
    assert_eq!(attempt(&w, 1).await["status"], 200);

    w.env.remove("YOURCALL_WEBHOOKS__ALLOW_PRIVATE");
    w.restart().await;
    w.ask(database()).await;
    has(
        attempt(&w, 2).await["error"].as_str().unwrap(),
        "webhooks.allow_private",
    );
    for url in [&receiver.url, &by_name, "file:///tmp/hook"] {
        has(
            &w.admin()
                .post("/v1/webhooks", json!({"url": url}))
                .await
                .refused(422, "invalid"),
            "url: ",
        );
    }
    assert_eq!(receiver.count(), 1);
    w.finish().await;
}
