//! Set-up, tokens, and the wall between teams.

use std::os::unix::fs::PermissionsExt;

use reqwest::Method;

use crate::support::*;

fn code_in(output: &str) -> String {
    output
        .split("/yourcall setup ")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap()
        .to_owned()
}

scenario! {
    with Setup { process: true, bare: true, ..Setup::default() };
    async fn the_printed_code_connects_a_channel_and_an_owner(w) {
        let code = code_in(&w.process().says("/yourcall setup").await);
        let asked_early = w.ask(database()).await;

        w.chat.command(4, 3, "setup", &[("code", &code.to_lowercase().replace('-', "–"))]).await;
        has(&w.told(4).await, "This channel is now home");

        let card = w.card(&asked_early).await;
        assert_eq!((card.channel, &card.pinged), (3, &vec![w.chat.person(4)]));
        w.click(4, &card, "1").await;
        assert_eq!(w.in_time(w.settled(&asked_early)).await["state"], "resolved");
    }
}

scenario! {
    async fn a_code_works_once_in_time_and_in_a_free_channel(w) {
        let expired = code_in(w.cli(&["team", "create", "ops"]).await.exits(0));
        w.clock.advance(3_600);
        let code = code_in(w.cli(&["team", "code", "ops"]).await.exits(0));
        for (who, channel, code, reply) in [
            (5, 5, expired.as_str(), "wrong, used or expired"),
            (5, 5, "AAAA-AAAA-AAAA", "wrong, used or expired"),
            (5, 1, &code, "belongs to another team"),
            (5, 5, &code, "now home"),
            (5, 5, &code, "already belongs to your team"),
            (6, 6, &code, "wrong, used or expired"),
        ] {
            w.chat.command(who, channel, "setup", &[("code", code)]).await;
            has(&w.told(who).await, reply);
        }
        let team = w.admin().get("/v1/teams/ops").await.is(200);
        assert_eq!(team, json!({"name": "ops", "channels": [{"channel": w.chat.channel(5)}], "owners": [w.chat.person(5)]}));
    }
}

scenario! {
    async fn a_card_cannot_answer_another_teams_decision(w) {
        let (id, card) = w.posted(database()).await;
        w.admin().post("/v1/teams", json!({"name": "ops"})).await.is(201);
        w.set_team("default", &[2], &[w.chat.person(1)]).await;
        w.set_team("ops", &[1], &[w.chat.person(1)]).await;
        let ops = w.admin().in_team("ops");
        assert_eq!(ops.post("/v1/decisions", database()).await.is(201)["id"], id);

        w.click(1, &card, "1").await;
        has(&w.told(1).await, "not from this channel's team");
        assert_eq!(ops.get(&format!("/v1/decisions/{id}")).await.is(200)["state"], "open");
        assert_eq!(w.decision(&id).await["state"], "open");

        w.admin().post(&format!("/v1/decisions/{id}/answer"), json!({"custom": "for our eyes"})).await.is(200);
        let in_channel = |channel: u32, part: &str| w.copies(&id).iter().any(|copy| copy.channel == channel && copy.text.contains(part));
        eventually("both cards", async || (in_channel(2, "for our eyes") && in_channel(1, "has moved")).then_some(())).await;
        assert!(!in_channel(1, "for our eyes"));
    }
}

#[tokio::test]
async fn a_teams_admin_reaches_nothing_of_another_team() {
    let w = World::without_chat().await;
    w.ask(with(database(), json!({"request_id": "same"}))).await;
    w.admin()
        .post(
            "/v1/webhooks",
            json!({"url": "https://hooks.invalid/a", "events": ["decision.expired"]}),
        )
        .await
        .is(201);
    w.set_team("default", &[1], &[]).await;
    w.admin()
        .post("/v1/teams", json!({"name": "ops"}))
        .await
        .is(201);
    let ops = w.new_token("ops", json!({"role": "admin"})).await;

    for (list, length) in [
        ("decisions", 0),
        ("events", 0),
        ("webhooks", 0),
        ("tokens", 1),
        ("teams", 1),
    ] {
        assert_eq!(
            ops.get(&format!("/v1/{list}")).await.is(200)[list]
                .as_array()
                .unwrap()
                .len(),
            length,
            "{list}"
        );
    }
    ops.clone()
        .in_team("default")
        .get("/v1/decisions")
        .await
        .refused(403, "forbidden");
    ops.post("/v1/teams", json!({"name": "more"}))
        .await
        .refused(403, "forbidden");
    ops.send(
        Method::PATCH,
        "/v1/teams/ops",
        r#"{"channels": [{"channel": "slack:C1"}]}"#.into(),
    )
    .await
    .refused(409, "conflict");
    assert_eq!(
        ops.post(
            "/v1/decisions",
            json!({"question": "Ours?", "request_id": "same"})
        )
        .await
        .is(201)["id"],
        "D-1"
    );
    w.finish().await;
}

#[tokio::test]
async fn only_admins_administer() {
    let w = World::without_chat().await;
    for api in [
        w.pipeline(),
        w.new_token("default", json!({"role": "answer"})).await,
    ] {
        for path in [
            "/v1/teams",
            "/v1/teams/default",
            "/v1/tokens",
            "/v1/webhooks",
            "/v1/doctor",
        ] {
            api.get(path).await.refused(403, "forbidden");
        }
        api.post("/v1/tokens", json!({"role": "admin"}))
            .await
            .refused(403, "forbidden");
        api.post("/v1/teams/default/setup-codes", json!({}))
            .await
            .refused(403, "forbidden");
    }
    w.finish().await;
}

#[tokio::test]
async fn tokens_are_stored_hashed_listed_and_revoked() {
    let mut w = World::on_sqlite().await;
    let token = w
        .cli(&[
            "token", "create", "--team", "default", "--role", "ask", "--name", "nightly",
        ])
        .await
        .exits(0)
        .trim()
        .to_owned();
    w.with_token(&token).get("/v1/decisions").await.is(200);
    let (listed, stored) = (
        w.cli(&["token", "list"]).await.exits(0).to_owned(),
        w.stored().await,
    );
    for text in [&listed, &stored] {
        assert!(text.contains("nightly"));
        assert!(
            [&token, &w.token_file("ask"), &w.token_file("admin")]
                .iter()
                .all(|secret| !text.contains(*secret))
        );
    }

    w.cli(&["token", "revoke", "3"]).await.exits(0);
    w.with_token(&token)
        .get("/v1/decisions")
        .await
        .refused(401, "unauthorized");

    let (admin, ask) = (w.token_file("admin"), w.token_file("ask"));
    w.cli(&["token", "revoke", "2"]).await.exits(0);
    w.restart().await;
    assert_eq!(w.token_file("admin"), admin);
    w.with_token(&ask)
        .get("/v1/decisions")
        .await
        .refused(401, "unauthorized");
    w.pipeline().get("/v1/decisions").await.is(200);
    for file in ["admin.token", "ask.token", "yourcall.db"] {
        assert_eq!(
            w.folder
                .path()
                .join(file)
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600,
            "{file}"
        );
    }
    w.finish().await;
}

#[tokio::test]
async fn a_project_gets_its_channel_from_the_command_line() {
    let w = World::on(Route::SlackHttp).await;
    let project = format!("shop={}", w.chat.channel(3));
    has(
        w.cli(&["team", "set", "default", "--project", &project])
            .await
            .exits(0),
        &project,
    );
    w.ask(database_with(json!({"project": "Shop"}))).await;
    w.nth_saying(3, "D-1", 1).await;
    w.cli(&["team", "set", "default", "--project", "shop"])
        .await
        .exits(2);
    lacks(
        w.cli(&["team", "set", "default", "--project", "none"])
            .await
            .exits(0),
        "shop",
    );
    w.finish().await;
}
