//! Where the real services differ from what one would expect.

use crate::support::{chat::FakeChat, socket::Order, *};

async fn setup_code(w: &World) -> String {
    let issued = w.cli(&["team", "code", "default", "--json"]).await;
    let issued: Value = serde_json::from_str(issued.exits(0)).unwrap();
    json::text(&issued["code"]).to_owned()
}

#[tokio::test]
async fn calls_and_sockets_go_through_the_proxy() {
    for route in [Route::SlackSocket, Route::DiscordGateway] {
        let setup = Setup {
            route: Some(route),
            process: true,
            tls: true,
            proxy: true,
            ..Setup::default()
        };
        let w = World::start(setup).await;
        let (id, card) = w.posted(database()).await;
        w.click(1, &card, "2").await;
        w.card_saying(&id, "answered by").await;
        let mut ports = w.stage.proxy.get().unwrap().tunnels.lock().unwrap().clone();
        ports.sort();
        ports.dedup();
        assert_eq!(ports.len(), 2, "the API and the socket");
        // The server registers Discord's commands in the background, and `doctor` looks for them.
        w.slash(1, 1, "help", &[]).await;
        lacks(w.cli(&["doctor"]).await.exits(0), "s3cret");
    }
}

#[tokio::test]
async fn what_is_exempt_is_reached_directly_and_a_socks_proxy_is_passed_over() {
    const PROXY: (&str, &str) = ("HTTP_PROXY", "http://proxy.invalid:3128");
    let envs: [&[(&str, &str)]; 3] = [
        &[PROXY, ("no_proxy", "example.com, 127.0.0.1")],
        &[PROXY, ("NO_PROXY", "*")],
        &[("ALL_PROXY", "socks5://proxy.invalid")],
    ];
    for env in envs {
        for route in [Route::SlackSocket, Route::DiscordGateway] {
            let w = World::start(Setup {
                route: Some(route),
                env,
                ..Setup::default()
            })
            .await;
            w.posted(database()).await;
            w.finish().await;
        }
    }
}

scenario! {
    async fn a_refusal_names_the_part_at_fault(w) {
        w.trouble(Call::Post, 1, Trouble::BadContent);
        let id = w.ask(database()).await;
        let problem = w.delivery_is(&id, "failed").await["problem"].to_string();
        has(&problem, "ust be shorter");
        assert!(problem.contains("/blocks/0") || problem.contains("components.0.content"), "{problem}");
    }
}

scenario! {
    async fn doctor_notices_an_owner_who_is_gone(w) {
        w.slash(1, 1, "help", &[]).await;
        w.stage.state().departed.insert(2);
        let report = w.cli(&["doctor"]).await;
        let failures: Vec<&str> = report.exits(1).lines().filter(|line| line.starts_with("FAILED")).collect();
        assert_eq!(failures.len(), 1, "{failures:?}");
        has(failures[0], &w.chat.person(2));
    }
}

#[tokio::test]
async fn a_dead_resume_host_is_given_up() {
    let mut w = World::prepare(Setup {
        route: Some(Route::DiscordGateway),
        ..Setup::default()
    })
    .await;
    // It takes connections, and speaks no WebSocket.
    let dead = serve(axum::Router::new()).await;
    w.discord.gateway.state().resume_url = dead.replace("http", "ws");
    w.restart().await;
    w.discord.gateway.sockets.order(Order::Drop);
    eventually("a new session", async || {
        (w.discord.gateway.state().identifies == 2).then_some(())
    })
    .await;
    w.connected().await;
    w.finish().await;
}

#[tokio::test]
async fn a_forum_is_refused_by_setup_and_by_doctor() {
    let w = World::on(Route::DiscordGateway).await;
    w.discord.state().forums.extend([2, 8]);
    w.discord.state().thread_channels.insert(9, 8);
    let code = setup_code(&w).await;
    has(
        &w.slash(1, 9, "setup", &[("code", &code)]).await.text,
        "A forum takes no messages",
    );
    has(
        &w.slash(1, 3, "setup", &[("code", &code)]).await.text,
        "now home",
    );
    has(
        w.cli(&["doctor"]).await.exits(1),
        "a forum takes no messages",
    );
    w.finish().await;
}

#[tokio::test]
async fn an_embed_of_the_first_release_is_answered_and_replaced() {
    let w = World::on(Route::DiscordHttp).await;
    let (id, card) = w.posted(database()).await;
    let buttons =
        json!([{"type": 2, "style": 2, "label": "2. SQLite", "custom_id": card.button("2")}]);
    w.stage.state().messages[0].raw = json!({
        "id": card.id, "flags": 0, "content": "D-1: Which database?",
        "embeds": [{"description": "Which database?"}], "components": [{"type": 1, "components": buttons}],
    });
    w.click(1, &w.card(&id).await, "2").await;
    assert_eq!(
        w.card_saying(&id, "answered by").await.raw["embeds"],
        json!([])
    );
    w.finish().await;
}

#[tokio::test]
async fn slack_setup_refuses_other_peoples_direct_messages_and_joins_a_public_channel() {
    let w = World::on(Route::SlackSocket).await;
    let code = setup_code(&w).await;
    has(
        &w.slash(1, DIRECT + 9, "setup", &[("code", &code)])
            .await
            .text,
        "direct messages",
    );
    w.stage.state().closed.insert(3);
    has(
        &w.slash(1, 3, "setup", &[("code", &code)]).await.text,
        "now home",
    );
    assert_eq!(w.posted(database()).await.1.channel, 3);
    w.finish().await;
}

#[tokio::test]
async fn on_slack_a_private_reply_stays_in_its_thread() {
    let w = World::on(Route::SlackHttp).await;
    let long = json!({"kind": "approval", "question": "Apply?", "context": "word ".repeat(1_500)});
    let (_, card) = w.posted(long).await;
    let page = eventually("the last page", async || {
        w.saying(1, "")
            .into_iter()
            .find(|page| page.labels().contains(&"Approve"))
    })
    .await;
    assert_eq!(
        w.click_for_reply(7, &page, "Approve").await.thread,
        Some(card.id.clone())
    );
    assert_eq!(w.click_for_reply(7, &card, "Reject").await.thread, None);
    w.finish().await;
}

#[tokio::test]
async fn on_enterprise_grid_a_colleague_is_no_guest() {
    let mut w = World::on(Route::SlackHttp).await;
    *w.slack.is_on_grid.lock().unwrap() = true;
    w.restart().await;
    w.set_team("default", &[1], &["anyone".to_owned()]).await;
    let (id, card) = w.posted(database()).await;
    has(
        &w.click_for_reply(90, &card, "1").await.text,
        "anyone in this organisation",
    );
    w.click(80, &card, "2").await;
    assert_eq!(w.verdict_of(&id).await, "sqlite person");
    w.finish().await;
}

#[tokio::test]
async fn a_slack_channel_that_gets_a_new_id_keeps_its_team_and_cards() {
    let w = World::on(Route::SlackSocket).await;
    let (id, _) = w.posted(database()).await;
    w.stage.state().messages[0].channel = 4;
    w.slack
        .event(
            json!({"type": "channel_id_changed", "old_channel_id": "C1", "new_channel_id": "C4"}),
        )
        .await;
    w.click(1, &w.card(&id).await, "2").await;
    w.nth_saying(4, "answered by", 1).await;
    assert_eq!(w.posted(super::colour()).await.1.channel, 4);
    w.finish().await;
}

#[tokio::test]
async fn a_slow_slack_command_is_answered_later() {
    let w = World::on(Route::SlackHttp).await;
    let (id, _) = w.posted(database()).await;
    let mut blocker = w.db().await;
    blocker.block_writes().await;
    w.slack
        .command(1, 1, "answer", &[("id", &id), ("answer", "2")])
        .await;
    assert!(w.stage.state().private.is_empty());
    blocker.close().await;
    has(&w.told(1).await, "Recorded");
    w.finish().await;
}

#[tokio::test]
async fn doctor_has_slack_validate_the_cards_and_passes_an_app_of_the_first_release() {
    let w = World::on(Route::SlackSocket).await;
    w.slack
        .scopes
        .lock()
        .unwrap()
        .retain(|scope| scope != "users:read" && scope != "channels:join");
    let report = w.cli(&["doctor"]).await;
    has(report.exits(0), "Slack accepts all 10 kinds");
    has(&report.stdout, "add channels:join, users:read");
    assert!(w.stage.state().messages.is_empty());
    w.finish().await;
}

#[tokio::test]
async fn serve_prints_the_link_that_creates_the_slack_app() {
    let w = World::start(Setup {
        process: true,
        ..Setup::default()
    })
    .await;
    w.process()
        .says("https://api.slack.com/apps?new_app=1&manifest_json=%7B%22display_information")
        .await;
}
