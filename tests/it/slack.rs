//! What is particular to Slack: signatures, sockets, workspaces and `doctor`.

use std::path::Path;

use crate::support::{slack::FakeSlack, socket::Order, *};

fn form(payload: &Value) -> String {
    serde_urlencoded::to_string([("payload", payload.to_string())]).unwrap()
}

async fn reconnected(w: &World, opened: usize) {
    eventually("a new socket", async || {
        (w.slack.sockets.opened() == opened).then_some(())
    })
    .await;
    w.connected().await;
}

#[tokio::test]
async fn bad_or_old_signatures_get_401() {
    let w = World::on(Route::SlackHttp).await;
    let (id, card) = w.posted(database()).await;
    let (click, secret) = (
        form(&w.slack.click_payload(1, &card, &card.button("1"))),
        w.slack.secret("signing"),
    );
    for (secret, age) in [
        ("wrong", 0),
        (secret.as_str(), 330),
        (secret.as_str(), -330),
    ] {
        assert_eq!(
            w.slack
                .send_signed(click.clone(), secret, age)
                .await
                .status(),
            401
        );
    }
    w.with_token("")
        .send(reqwest::Method::POST, "/slack/events", click)
        .await
        .refused(401, "bad_signature");
    assert_eq!(w.decision(&id).await["state"], "open");

    let challenge = w
        .slack
        .deliver(
            "events_api",
            &json!({"type": "url_verification", "challenge": "abc"}),
        )
        .await;
    assert_eq!(challenge, json!({"challenge": "abc"}));
    w.finish().await;
}

#[tokio::test]
async fn a_click_counts_once_whatever_else_its_payload_holds() {
    for route in [Route::SlackSocket, Route::SlackHttp] {
        let w = World::on(route).await;
        let (id, card) = w.posted(database()).await;
        let mut click = w.slack.click_payload(1, &card, &card.button("2"));
        click["team"] = Value::Null;
        click["message"]["metadata"] = json!({"event_type": "x", "event_payload": {"number": 12}});
        click["message"]["blocks"][0] = json!({"type": "hologram"});
        let library =
            serde_json::from_value::<slack_morphism::events::SlackInteractionEvent>(click.clone());
        assert!(
            library.is_err(),
            "the library's own types would lose this click"
        );

        w.slack.deliver("interactive", &click).await;
        w.slack.deliver("interactive", &click).await;
        has(&w.told(1).await, "already settled");
        assert_eq!(w.decision(&id).await["resolution"]["option"], "sqlite");
        assert_eq!(w.unreadable_payloads().await, 0);

        w.slack
            .deliver(
                "interactive",
                &json!({"type": "telepathy", "team": {"id": "T1"}}),
            )
            .await;
        w.slack
            .deliver("interactive", &with(click, json!({"actions": 7})))
            .await;
        has(&w.told(1).await, "could not be read");
        assert_eq!(w.unreadable_payloads().await, 2);
        w.finish().await;
    }
}

#[tokio::test]
async fn a_refresh_loses_no_click_on_either_connection() {
    let w = World::on(Route::SlackSocket).await;
    let ((first, first_card), (second, second_card)) = (
        w.posted(database_for(1)).await,
        w.posted(database_for(2)).await,
    );
    w.slack.sockets.send("not JSON");
    w.slack
        .sockets
        .send(r#"{"type": "disconnect", "reason": "warning"}"#);
    reconnected(&w, 2).await;

    let late = w
        .slack
        .click_payload(1, &first_card, &first_card.button("1"));
    w.slack
        .exchange_on(
            0,
            &json!({"envelope_id": "old", "type": "interactive", "payload": late}),
        )
        .await;
    w.click(1, &second_card, "1").await;
    for id in [first, second] {
        assert_eq!(w.decision(&id).await["state"], "resolved");
    }
    assert_eq!(w.unreadable_payloads().await, 1);
    w.finish().await;
}

#[tokio::test]
async fn a_dropped_or_silent_socket_shows_in_health_and_is_replaced() {
    let env = QUICK_TIMEOUTS;
    let w = World::start(Setup {
        route: Some(Route::SlackSocket),
        env,
        ..Setup::default()
    })
    .await;
    let (id, card) = w.posted(database()).await;
    w.trouble(Call::Other, 0, Trouble::HangBefore);
    w.slack.sockets.order(Order::Drop);
    w.chat_outage("socket is down").await;
    reconnected(&w, 2).await;

    w.slack.sockets.order(Order::Freeze);
    reconnected(&w, 3).await;
    w.click(1, &card, "1").await;
    assert_eq!(w.decision(&id).await["state"], "resolved");
    w.finish().await;
}

#[tokio::test]
async fn refused_tokens_are_reported_and_the_terminal_still_serves() {
    let env = &[("SLACK_APP_TOKEN", "xapp-wrong")];
    let mut w = World::prepare(Setup {
        route: Some(Route::SlackSocket),
        env,
        ..Setup::default()
    })
    .await;
    w.boot().await;
    w.chat_outage("SLACK_APP_TOKEN").await;
    has(w.cli(&["doctor"]).await.exits(1), "connections:write");
    w.finish().await;

    let w = World::on(Route::SlackSocket).await;
    *w.slack.revoked.lock().unwrap() = true;
    w.slack
        .event(json!({"type": "tokens_revoked", "tokens": {"bot": ["UBOT"]}}))
        .await;
    w.chat_outage("token_revoked").await;
    let id = w.ask(database()).await;
    has(
        w.delivery_is(&id, "failed").await["problem"]
            .as_str()
            .unwrap(),
        "SLACK_BOT_TOKEN",
    );
    w.cli(&["answer", &id, "2"]).await.exits(0);
    assert_eq!(w.cli(&["wait", &id]).await.exits(0), "SQLite\n");
    w.finish().await;
}

#[tokio::test]
async fn doctor_names_the_remedy_for_each_failure() {
    let mut w = World::on(Route::SlackSocket).await;
    has(w.cli(&["doctor"]).await.exits(0), "all granted");

    w.slack
        .scopes
        .lock()
        .unwrap()
        .retain(|scope| scope != "groups:history");
    w.stage.state().closed.insert(2);
    w.set_team("default", &[1, 2], &[w.chat.group(9)]).await;
    let report = w.cli(&["doctor"]).await;
    let failures: Vec<&str> = report
        .exits(1)
        .lines()
        .filter(|line| line.starts_with("FAILED"))
        .collect();
    assert_eq!(failures.len(), 3, "{failures:#?}");
    for (line, remedy) in failures.iter().zip([
        "add groups:history under",
        "invite the bot",
        "no such user group",
    ]) {
        has(line, remedy);
    }

    w.stop().await;
    w.env.insert("SLACK_BOT_TOKEN".into(), "xoxb-wrong".into());
    let report = w.cli(&["doctor"]).await;
    has(report.exits(1), "yourcall serve");
    has(&report.stdout, "set SLACK_BOT_TOKEN to the xoxb- token");
}

#[tokio::test]
async fn anyone_excludes_guests_and_an_unknown_group_lets_nobody_in() {
    let w = World::on(Route::SlackHttp).await;
    let (id, card) = w.posted(database()).await;
    w.set_team("default", &[1], &["anyone".to_owned()]).await;
    w.click(90, &card, "1").await;
    has(&w.told(90).await, "anyone in this organisation");

    w.stage.state().groups.insert(1, vec![5]);
    w.set_team("default", &[1], &[w.chat.group(1)]).await;
    w.trouble(Call::Other, 0, Trouble::FailBefore);
    w.click(5, &card, "1").await;
    has(&w.told(5).await, "groups could not be checked");
    assert_eq!(w.decision(&id).await["state"], "open");

    w.click(7, &card, "1").await;
    w.told(7).await;
    let (_, next) = w
        .posted(json!({"question": "Which queue?", "options": ["Kafka", "NATS"]}))
        .await;
    w.trouble(Call::Other, 0, Trouble::Throttle(30));
    for card in [card, next] {
        w.click(5, &card, "1").await;
    }
    assert_eq!(w.decision("D-2").await["state"], "resolved");
    w.finish().await;
}

#[tokio::test]
async fn with_an_api_url_no_other_host_is_contacted() {
    let (w, elsewhere) = (
        World::on(Route::SlackHttp).await,
        receiver::Receiver::start(&[]).await,
    );
    *w.slack.response_host.lock().unwrap() = Some(elsewhere.url.replace("127.0.0.1", "localhost"));
    let (_, card) = w.posted(database()).await;
    w.click(7, &card, "1").await;
    has(&w.told(7).await, "Only this decision's owners");
    assert_eq!(elsewhere.count(), 0);
    w.finish().await;
}

#[tokio::test]
async fn each_workspace_serves_only_its_own_channels() {
    use chat::FakeChat;
    let mut w = World::on(Route::SlackHttp).await;
    let (lab, unknown) = (
        FakeSlack::start(w.stage.clone(), "T2", false).await,
        FakeSlack::start(w.stage.clone(), "T3", false).await,
    );
    lab.connect(&w.url);
    unknown.connect(&w.url);
    let file = w.folder.path().join("two.toml");
    let (token, secret) = (lab.secret("xoxb"), lab.secret("signing"));
    std::fs::write(
        &file,
        format!("[slack.workspaces.lab]\nbot_token = '{token}'\nsigning_secret = '{secret}'\n"),
    )
    .unwrap();
    w.env
        .insert("YOURCALL_CONFIG".into(), file.to_str().unwrap().into());
    w.restart().await;
    w.cli(&["team", "create", "research"]).await.exits(0);
    w.cli(&[
        "team",
        "set",
        "research",
        "--channel",
        "slack:C5",
        "--workspace",
        "lab",
        "--owner",
        "slack:U1",
        "--undo",
        "0s",
    ])
    .await
    .exits(0);

    let research = w.admin().in_team("research");
    research.post("/v1/decisions", database()).await.is(201);
    let card = w.card("D-1").await;
    assert_eq!(card.raw["team"], "T2");
    w.click(1, &card, "1").await;
    has(&w.told(1).await, "not from this channel's team");
    let from_elsewhere = form(&unknown.click_payload(1, &card, &card.button("1")));
    assert_eq!(
        unknown
            .send_signed(from_elsewhere, &secret, 0)
            .await
            .status(),
        200
    );
    has(&w.told(1).await, "not connected to this workspace");

    lab.press(1, &card, &card.button("2")).await;
    assert_eq!(
        research.get("/v1/decisions/D-1").await.is(200)["resolution"]["number"],
        2
    );
    w.finish().await;
}

/// The samples come from Slack's SDKs and are not part of this project.
#[tokio::test]
#[ignore = "needs SLACK_SAMPLES, a folder of Slack's sample payloads"]
async fn slacks_own_samples_are_received() {
    let samples = std::env::var("SLACK_SAMPLES").expect("SLACK_SAMPLES");
    let read = |folder: &str| {
        let files = std::fs::read_dir(Path::new(&samples).join(folder))
            .unwrap()
            .map(|file| file.unwrap().path());
        files
            .map(|path| {
                (
                    path.file_name().unwrap().to_str().unwrap().to_owned(),
                    std::fs::read_to_string(path).unwrap(),
                )
            })
            .collect::<Vec<_>>()
    };
    fn leaves(value: Value) -> Vec<Value> {
        if let Value::Array(items) = value {
            items.into_iter().flat_map(leaves).collect()
        } else {
            vec![value]
        }
    }

    let w = World::on(Route::SlackHttp).await;
    let mut answered = 0;
    for (name, text) in [read("payloads"), read("shapes")].concat() {
        let Ok(json) = serde_json::from_str(&text) else {
            let reply = w
                .slack
                .send_signed(
                    text.trim().replace("T111", "T1"),
                    &w.slack.secret("signing"),
                    0,
                )
                .await;
            has(&reply.text().await.unwrap(), "/yourcall setup");
            continue;
        };
        for mut payload in leaves(json) {
            let kind = payload["type"].as_str().unwrap_or_default().to_owned();
            let is_interaction = matches!(kind.as_str(), "block_actions" | "view_submission");
            if !is_interaction
                || !read("payloads")
                    .iter()
                    .any(|sample| sample.0 == name && sample.1 == text)
            {
                w.slack
                    .deliver(
                        if is_interaction {
                            "interactive"
                        } else {
                            "events_api"
                        },
                        &payload,
                    )
                    .await;
                continue;
            }
            // Aimed at a live decision, in the sample's own shape.
            w.set_team(
                "default",
                &[111],
                &["slack:U111".to_owned(), "slack:W111".to_owned()],
            )
            .await;
            let (id, card) = w.posted(database()).await;
            if kind == "block_actions" {
                payload["actions"][0]["value"] = card.button("2").into();
            } else {
                payload["view"]["callback_id"] = card.button("Custom").into();
                payload["view"]["private_metadata"] = "C111".into();
                payload["view"]["state"]["values"]["answer"] =
                    json!({"answer": {"value": "DuckDB"}});
            }
            let ours = ["T111", "E111", "T-installed-workspace"]
                .iter()
                .fold(payload.to_string(), |text, id| text.replace(id, "T1"));
            w.slack
                .deliver("interactive", &serde_json::from_str(&ours).unwrap())
                .await;
            assert_eq!(w.decision(&id).await["state"], "resolved", "{name}");
            answered += 1;
        }
    }
    assert_eq!(answered, 7);

    let w = World::on(Route::SlackSocket).await;
    let frames = read("socket_mode")
        .into_iter()
        .map(|(_, text)| serde_json::from_str::<Value>(&text).unwrap());
    let envelopes: Vec<Value> = frames
        .filter(|frame| frame["envelope_id"].is_string())
        .collect();
    assert_eq!(envelopes.len(), 5);
    for envelope in envelopes {
        w.slack.exchange_on(0, &envelope).await;
    }
    w.connected().await;
}
