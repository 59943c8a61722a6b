//! A looping asker, and an outage.

use super::*;

/// Lets the channel post once more.
async fn next_second(w: &World) {
    let calls = w.calls(Call::Post);
    w.clock.advance(1);
    // One is posted, and the next is throttled.
    eventually("a post", async || {
        (w.calls(Call::Post) >= calls + 2).then_some(())
    })
    .await;
    w.clock.sleeping_for(1).await;
}

scenario! {
    async fn a_looping_askers_cards_fold_and_others_are_not_held_up(w) {
        w.stage.state().is_paced = true;
        for number in 1..=40 {
            w.ask(by_agent("looper", number)).await;
        }
        let other = w.new_token("default", json!({"role": "ask"})).await;
        other.post("/v1/decisions", deploy(json!({}))).await.is(201);
        w.clock.sleeping_for(1).await;
        next_second(w).await;
        w.card("D-41").await;
        let fold = w.in_time(w.nth_saying(1, "40 decisions wait", 1)).await;
        has(&fold.text, "looper, with token 2 (ask), asks faster");
        w.in_time(w.idle()).await;
        assert!(w.saying(1, "Which database").len() < 5);

        has(&w.click_for_reply(7, &fold, "Pause").await.text, "Only an owner");
        let first = w.click_for_reply(1, &fold, "Answer them").await;
        has(&first.text, "40 to go");
        w.click_for_reply(1, &fold, "Pause").await;
        let refusal = w.pipeline().post("/v1/decisions", by_agent("looper", 50)).await;
        has(&refusal.refused(429, "too_many_open"), "paused");
        w.ask(by_agent("helper", 51)).await;

        let question = w.click_for_reply(1, &fold, "Withdraw all").await;
        assert_eq!(open_count(w).await, 42);
        w.click_for_reply(1, &question, "Withdraw them").await;
        let fold = w.in_time(w.nth_saying(1, "Nothing of it waits", 1)).await;
        assert_eq!(open_count(w).await, 2);
        w.click_for_reply(1, &fold, "Resume").await;
        w.ask(by_agent("looper", 52)).await;
    }
}

#[tokio::test]
async fn an_approval_that_the_platform_chokes_on_does_not_keep_its_turn_for_ever() {
    let w = World::on(Route::SlackHttp).await;
    w.stage.state().chokes_on = Some("Deploy?");
    w.ask(deploy(json!({"agent": "heron"}))).await;
    for number in 1..=6 {
        w.ask(by_agent("heron", number)).await;
        w.ask(by_agent("wren", 10 + number)).await;
    }

    w.in_time(w.nth_saying(1, "Which database", 12)).await;

    w.stage.state().chokes_on = None;
    w.in_time(w.nth_saying(1, "Deploy?", 1)).await;
    w.finish().await;
}

#[tokio::test]
async fn a_folded_approval_gets_its_card_when_it_is_opened() {
    let w = World::on(Route::SlackHttp).await;
    w.stage.state().is_paced = true;
    for number in 1..=30 {
        w.ask(deploy(
            json!({"subject": format!("build {number}"), "key": format!("k{number}")}),
        ))
        .await;
    }
    w.clock.sleeping_for(1).await;
    next_second(&w).await;
    w.in_time(w.nth_saying(1, "30 decisions wait", 1)).await;
    w.in_time(w.idle()).await;
    assert!(w.saying(1, "build 30").is_empty());
    w.slash(1, 1, "show", &[("id", "D-30")]).await;
    w.in_time(w.nth_saying(1, "build 30", 1)).await;
    w.finish().await;
}

#[tokio::test]
async fn the_rate_and_the_open_decisions_are_shared() {
    let env = &[
        ("YOURCALL_LIMITS__OPEN_DECISIONS", "6"),
        ("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "10"),
    ];
    let w = World::start(Setup {
        env,
        ..Setup::default()
    })
    .await;
    let other = w.new_token("default", json!({"role": "ask"})).await;
    let mut statuses = Vec::new();
    for number in 1..=11 {
        let reply = w
            .pipeline()
            .post("/v1/decisions", database_for(number))
            .await;
        statuses.push(
            reply.body["error"]["code"]
                .as_str()
                .unwrap_or("ok")
                .to_owned(),
        );
    }
    assert_eq!(statuses[5..7], ["ok", "too_many_open"]);
    assert_eq!(statuses[10], "rate_limited");
    for number in 21..=23 {
        other
            .post("/v1/decisions", database_for(number))
            .await
            .is(201);
    }
    other
        .post("/v1/decisions", database_for(24))
        .await
        .refused(429, "too_many_open");

    w.clock.advance(1);
    let ended = w.cli(&["ask", "More?", "--no-wait"]).await;
    has(&ended.stderr, "limit of 6 open");
    assert!(!matches!(ended.code, Some(0 | 75)), "{ended:?}");
    w.finish().await;
}

#[tokio::test]
async fn decisions_are_cancelled_by_token_agent_or_project() {
    let w = World::without_chat().await;
    let other = w.new_token("default", json!({"role": "ask"})).await;
    let theirs = other.post("/v1/decisions", by_agent("a", 1)).await.is(201);
    w.ask(by_agent("a", 2)).await;
    w.ask(with(by_agent("b", 3), json!({"project": "shop"})))
        .await;
    w.ask(by_agent("b", 4)).await;
    let own = w
        .pipeline()
        .post("/v1/decisions/cancel", json!({"agent": "a"}))
        .await;
    assert_eq!(own.is(200)["cancelled"], json!(["D-2"]));
    w.admin()
        .post("/v1/decisions/cancel", json!({}))
        .await
        .is(422);
    for flag in [
        ["--token-id", &theirs["token_id"].to_string()],
        ["--project", "shop"],
    ] {
        has(
            w.cli(&["cancel", flag[0], flag[1]]).await.exits(0),
            "Cancelled: 1",
        );
    }
    assert_eq!(w.decision("D-4").await["state"], "open");
    w.finish().await;
}

scenario! {
    async fn after_an_outage_only_what_lives_is_posted(w) {
        w.change_team(json!({"digest": "daily 09:00 UTC", "deadline": "never"})).await;
        w.posted(database_for(1)).await;
        w.stage.state().closed.insert(1);
        w.ask(deploy(json!({"deadline": "1m"}))).await;
        w.ask(database_for(3)).await;
        w.answer("D-3", "sqlite").await;
        w.ask(database_for(4)).await;
        for day in 1..=3 {
            w.clock.advance(86_400);
            w.settled("D-2").await;
            eventually("the day's digest", async || (w.db().await.count("bulletins").await >= day).then_some(())).await;
        }
        w.stage.state().closed.clear();
        w.in_time(w.idle()).await;
        w.card("D-4").await;
        assert!(w.copies("D-2").iter().chain(&w.copies("D-3")).all(|card| card.text.contains("igest")));
        let digests = w.saying(1, "decisions wait for you");
        assert_eq!(digests.len(), 1);
        assert!(w.saying(1, "The newer digest").is_empty());
        // It covers the time of those that gave way.
        has(&digests[0].text, "D-2");
        assert!(w.saying(1, "still waiting").len() <= 1);
    }
}

#[tokio::test]
async fn a_fold_hides_no_other_askers_card_and_no_approval_and_takes_no_star() {
    let w = World::on(Route::SlackHttp).await;
    w.stage.state().is_paced = true;
    let shared = |agent| json!({"question": "Which font?", "key": "font", "project": "shop", "scope": "project", "agent": agent});
    for number in 1..=30 {
        w.ask(with(by_agent("looper", number), json!({"deadline": "1h"})))
            .await;
    }
    w.ask(shared("looper")).await;
    w.ask(shared("helper")).await;
    w.clock.sleeping_for(1).await;
    next_second(&w).await;
    w.ask(deploy(json!({"agent": "looper"}))).await;
    w.in_time(w.idle()).await;
    assert_eq!(
        [
            w.saying(1, "Which font?").len(),
            w.saying(1, "Deploy?").len()
        ],
        [1, 1]
    );
    w.clock.advance(7_200);
    assert_eq!(verdict(&w.settled("D-30").await), "expired");
    w.finish().await;
}

#[tokio::test]
async fn cancelling_by_token_spares_an_approval_for_which_another_waits() {
    let w = World::without_chat().await;
    let other = w.new_token("default", json!({"role": "ask"})).await;
    let first = json!({"token_id": w.asked(deploy(json!({}))).await["token_id"]});
    other.post("/v1/decisions", deploy(json!({}))).await.is(200);
    for caller in [w.pipeline(), w.admin()] {
        caller
            .post("/v1/decisions/cancel", first.clone())
            .await
            .is(200);
    }
    assert_eq!(
        other.get("/v1/decisions/D-1").await.is(200)["state"],
        "open"
    );
    assert_eq!(
        w.pipeline().get("/v1/decisions/D-1").await.is(200)["state"],
        "cancelled"
    );
    w.admin()
        .post("/v1/decisions/cancel", json!({"agent": " "}))
        .await
        .is(422);
    w.finish().await;
}
