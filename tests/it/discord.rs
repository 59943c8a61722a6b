//! What is particular to Discord: the gateway, rate limits, threads, signatures and `doctor`.

use crate::support::{chat::FakeChat, socket::Order, *};

async fn counts(w: &World, identifies: u32, resumes: u32) {
    let now = || Some(w.discord.gateway.state()).map(|state| (state.identifies, state.resumes));
    eventually("the gateway", async || {
        (now() == Some((identifies, resumes))).then_some(())
    })
    .await;
}

async fn prepared() -> World {
    World::prepare(Setup {
        route: Some(Route::DiscordGateway),
        ..Setup::default()
    })
    .await
}

#[tokio::test]
async fn the_server_prints_the_invite_and_registers_commands_only_when_they_changed() {
    let mut w = World::start(Setup {
        route: Some(Route::DiscordGateway),
        process: true,
        ..Setup::default()
    })
    .await;
    w.process()
        .says("client_id=901&scope=bot+applications.commands&permissions=309237746688")
        .await;
    w.process().says("registered /yourcall").await;
    w.signal("TERM").await.exits(0);
    w.restart().await;
    has(w.cli(&["doctor"]).await.exits(0), "/yourcall is registered");
    assert_eq!(w.discord.state().registrations, 1);

    w.discord.state().commands[0]["options"][1]["options"][0]["autocomplete"] = false.into();
    w.signal("TERM").await.exits(0);
    w.restart().await;
    w.process().says("registered /yourcall").await;
    assert_eq!(w.discord.state().registrations, 2);
    w.finish().await;
}

#[tokio::test]
async fn a_dropped_gateway_is_resumed_and_the_missed_click_counts() {
    let w = World::on(Route::DiscordGateway).await;
    let (id, card) = w.posted(database()).await;
    w.discord.gateway.sockets.order(Order::Drop);
    w.click(1, &card, "2").await;
    assert_eq!(w.decision(&id).await["resolution"]["number"], 2);
    counts(&w, 1, 1).await;

    w.discord.gateway.sockets.send(r#"{"op": 7, "d": null}"#);
    counts(&w, 1, 2).await;
    w.discord.gateway.sockets.order(Order::Close(4009));
    w.chat_outage("4009").await;
    counts(&w, 2, 2).await;
    w.connected().await;
    w.finish().await;
}

#[tokio::test]
async fn a_gateway_that_stops_answering_heartbeats_is_resumed() {
    let mut w = prepared().await;
    w.discord.gateway.state().heartbeat_ms = 500;
    w.restart().await;
    w.discord.gateway.sockets.order(Order::Freeze);
    counts(&w, 1, 1).await;
    w.finish().await;
}

#[tokio::test]
async fn a_crash_loop_cannot_use_up_the_days_identifies() {
    let mut w = prepared().await;
    w.discord.gateway.state().identifies_left = 20;
    for _ in 0..3 {
        w.stop().await;
        w.boot().await;
        w.chat_outage("only 20 of the day's identifies are left")
            .await;
        w.clock.sleeping_for(360).await;
    }
    assert_eq!(w.discord.gateway.state().identifies, 0);
    w.clock.advance(360);
    counts(&w, 1, 0).await;
    w.finish().await;
}

#[tokio::test]
async fn a_bad_token_or_intent_is_a_clear_error_and_is_not_retried() {
    let mut w = prepared().await;
    w.discord.gateway.state().refusal = Some(4014);
    w.boot().await;
    w.chat_outage("refused the bot's intents").await;
    w.stop().await;

    w.discord.state().revoked = true;
    w.boot().await;
    w.chat_outage("set DISCORD_TOKEN").await;
    w.set_team("default", &[1], &[w.chat.person(1)]).await;
    let id = w.ask(database()).await;
    has(
        w.delivery_is(&id, "failed").await["problem"]
            .as_str()
            .unwrap(),
        "DISCORD_TOKEN",
    );
    let calls = w.stage.state().calls.len();
    w.clock.advance(3_600);
    w.clock.sleeping_for(1).await;
    has(w.cli(&["doctor"]).await.exits(1), "reset it under Bot");
    assert_eq!(
        (
            w.stage.state().calls.len(),
            w.discord.gateway.state().identifies
        ),
        (calls, 1)
    );
    w.finish().await;
}

#[tokio::test]
async fn announced_limits_are_kept_without_meeting_a_429() {
    let w = World::on(Route::DiscordGateway).await;
    w.discord.state().bucket = Some(2);
    for _ in 0..3 {
        w.ask(database()).await;
    }
    w.clock.sleeping_for(5).await;
    w.posted(with(database(), json!({"channel": w.chat.channel(2)})))
        .await;
    assert!(w.copies("D-3").is_empty());
    w.clock.advance(5);
    w.card("D-3").await;

    w.discord.state().bucket = None;
    for _ in 0..60 {
        w.ask(database()).await;
    }
    w.clock.sleeping_for(1).await;
    assert!(w.copies("D-64").is_empty());
    w.in_time(w.card("D-64")).await;
    w.finish().await;
}

#[tokio::test]
async fn a_global_throttle_holds_every_channel_but_no_click() {
    let w = World::on(Route::DiscordGateway).await;
    let (_, card) = w.posted(database()).await;
    w.slash(1, 1, "help", &[]).await;
    w.discord.state().throttle_globally = true;
    w.trouble(Call::Post, 1, Trouble::Throttle(20));
    w.ask(database()).await;
    w.clock.sleeping_for(20).await;
    let other = w
        .ask(with(database(), json!({"channel": w.chat.channel(2)})))
        .await;
    w.clock.sleeping_for(20).await;
    w.click(7, &card, "1").await;
    w.told(7).await;
    w.clock.advance(20);
    w.card(&other).await;
    w.finish().await;
}

#[tokio::test]
async fn the_nonce_catches_a_repeat_that_history_misses() {
    let w = World::on(Route::DiscordGateway).await;
    w.stage.state().history_lags = true;
    w.trouble(Call::Post, 1, Trouble::DropReply);
    let id = w.ask(database()).await;
    w.delivery_is(&id, "failed").await;
    w.answer(&id, "sqlite").await;
    w.in_time(w.card_saying(&id, "answered by")).await;
    assert_eq!((w.copies(&id).len(), w.calls(Call::Post)), (1, 2));
    w.finish().await;
}

#[tokio::test]
async fn threads_work_as_channels_even_once_archived() {
    let w = World::on(Route::DiscordGateway).await;
    w.discord.state().thread_channels.extend([(2, 9), (6, 1)]);
    let (id, _) = w
        .posted(with(
            database(),
            json!({"channel": w.chat.channel(2), "context": "word ".repeat(1_000) + "the end"}),
        ))
        .await;
    eventually("the whole text", async || {
        w.stage
            .state()
            .messages
            .iter()
            .find(|it| it.text.contains("the end"))
            .map(drop)
    })
    .await;
    w.discord.state().archived.insert("102".to_owned());

    // From a thread under the team's home, by someone who could not see the team from elsewhere.
    has(
        &w.slash(7, 6, "show", &[("id", &id)]).await.text,
        "Which database?",
    );
    w.answer(&id, "sqlite").await;
    w.card_saying(&id, "answered by").await;
    w.finish().await;
}

#[tokio::test]
async fn the_endpoint_takes_only_fresh_signed_interactions_and_each_once() {
    let w = World::on(Route::DiscordHttp).await;
    let (id, card) = w.posted(database()).await;
    let ping = r#"{"type": 1}"#;
    assert_eq!(
        w.discord
            .send_signed(ping, ping, 0)
            .await
            .json::<Value>()
            .await
            .unwrap(),
        json!({"type": 1})
    );
    let click = w
        .discord
        .interaction(3, 1, &card, json!({"custom_id": card.button("1")}))
        .to_string();
    for (signed, age) in [(ping, 0), (&click, 301), (&click, -301)] {
        assert_eq!(
            w.discord.send_signed(&click, signed, age).await.status(),
            401
        );
    }
    assert_eq!(w.decision(&id).await["state"], "open");
    for status in [200, 409] {
        assert_eq!(
            w.discord.send_signed(&click, &click, 299).await.status(),
            status
        );
    }

    w.discord
        .deliver(&w.discord.interaction(99, 1, &card, json!({})))
        .await;
    has(&w.told(1).await, "could not be read");
    assert_eq!(w.unreadable_payloads().await, 1);
    w.finish().await;
}

#[tokio::test]
async fn a_refused_form_hands_back_what_was_typed() {
    let w = World::on(Route::DiscordGateway).await;
    let (_, card) = w.posted(database()).await;
    w.chat
        .fill(
            1,
            &w.open_form(1, &card).await,
            &[("answer", &format!("A long thought on {}", credential()))],
        )
        .await;
    let reply = w.told(1).await;
    has(&reply, "looks like a credential");
    has(&reply, "A long thought");
    w.finish().await;
}

#[tokio::test]
async fn doctor_names_the_remedy_for_each_failure() {
    let mut w = World::on(Route::DiscordHttp).await;
    w.slash(1, 1, "help", &[]).await;
    has(
        w.cli(&["doctor"]).await.exits(0),
        "the bot may post in #decisions",
    );

    w.env.remove("DISCORD_PUBLIC_KEY");
    w.restart().await;
    w.discord.state().denied = 1 << 15;
    w.stage.state().closed.insert(2);
    w.set_team("default", &[1, 2], &[w.chat.group(1), w.chat.group(9)])
        .await;
    let report = w.cli(&["doctor"]).await;
    has(report.exits(1), "allow anyone to @mention the role");
    let failures: Vec<&str> = report
        .stdout
        .lines()
        .filter(|line| line.starts_with("FAILED"))
        .collect();
    assert_eq!(failures.len(), 4, "{failures:#?}");
    for (line, remedy) in failures.iter().zip([
        "set DISCORD_PUBLIC_KEY",
        "allow the bot to: attach files",
        "invite the bot",
        "no such role",
    ]) {
        has(line, remedy);
    }
    w.finish().await;
}

#[tokio::test]
async fn a_team_on_both_platforms_has_one_decision_with_two_cards() {
    let mut w = World::on(Route::SlackSocket).await;
    w.env.extend(w.discord.connect(&w.url));
    w.restart().await;
    let flags = [
        "--channel",
        "slack:C1",
        "--channel",
        "discord:103",
        "--owner",
        "slack:U1",
        "--owner",
        "discord:202",
    ];
    w.cli(&[&["team", "set", "default"], &flags[..]].concat())
        .await
        .exits(0);
    let both = async |id: &str, part: &str| {
        let found = || {
            <[Shown; 2]>::try_from(w.copies(id))
                .ok()
                .filter(|cards| cards.iter().all(|card| card.text.contains(part)))
        };
        let mut cards = eventually("both cards", async || found()).await;
        cards.sort_by_key(|card| card.channel);
        cards
    };

    let id = w.ask(database()).await;
    let [slack, discord] = both(&id, "").await;
    assert_eq!(
        [slack.pinged.concat(), discord.pinged.concat()],
        ["slack:U1", "discord:202"]
    );
    // The same number on the other platform is another person.
    w.discord.press(1, &discord, &discord.button("1")).await;
    has(&w.told(1).await, "Only this decision's owners");
    w.discord.press(2, &discord, &discord.button("2")).await;
    w.click(1, &slack, "1").await;
    has(&w.told(1).await, "person2 (on Discord)");
    assert!(
        both(&id, "answered by")
            .await
            .iter()
            .all(|card| card.labels() == ["Change…"])
    );

    let id = w.ask(database()).await;
    both(&id, "").await;
    w.cli(&["answer", &id, "1"]).await.exits(0);
    both(&id, "answered by admin").await;
    w.finish().await;
}

/// The samples come from a simulator of Discord, and are not part of this project.
#[tokio::test]
#[ignore = "needs DISCORD_SAMPLES, a folder of sample interactions"]
async fn sample_interactions_are_received() {
    let w = World::on(Route::DiscordHttp).await;
    for name in [
        "button_click",
        "modal_submit_action_row",
        "modal_submit_label",
        "slash_command",
        "autocomplete",
    ] {
        let file = format!(
            "{}/{name}.json",
            std::env::var("DISCORD_SAMPLES").expect("DISCORD_SAMPLES")
        );
        let mut sample: Value =
            serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
        w.set_team(
            "default",
            &[1],
            &[format!(
                "discord:{}",
                sample["member"]["user"]["id"].as_str().unwrap()
            )],
        )
        .await;
        let (id, card) = w.posted(database()).await;
        sample["channel_id"] = "101".into();
        sample["data"]["custom_id"] = card
            .button(if name == "button_click" {
                "2"
            } else {
                "Custom"
            })
            .into();
        let body = sample
            .to_string()
            .replace(r#""custom_id":"t0""#, r#""custom_id":"answer""#);
        let response: Value = w
            .discord
            .send_signed(&body, &body, 0)
            .await
            .json()
            .await
            .unwrap();
        let expected = match name {
            "slash_command" => (4, "open"),
            "autocomplete" => (8, "open"),
            _ => (6, "resolved"),
        };
        assert_eq!(
            (&response["type"], &w.decision(&id).await["state"]),
            (&json!(expected.0), &json!(expected.1)),
            "{name}: {response}"
        );
    }
}

#[tokio::test]
async fn a_slow_write_is_deferred_and_then_confirmed() {
    let w = World::on(Route::DiscordHttp).await;
    let (id, card) = w.posted(database()).await;
    let mut blocker = w.db().await;
    blocker.block_writes().await;
    let response = w
        .discord
        .deliver(
            &w.discord
                .interaction(3, 1, &card, json!({"custom_id": card.button("2")})),
        )
        .await;
    assert_eq!(
        (&response["type"], &w.decision(&id).await["state"]),
        (&json!(5), &json!("open"))
    );

    blocker.close().await;
    has(&w.told(1).await, "is stored: 2. SQLite");
    w.finish().await;
}
