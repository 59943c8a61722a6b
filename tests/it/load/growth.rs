//! What is large costs no more than it must, and comes out whole.

use super::*;

#[tokio::test]
async fn events_share_their_history_and_come_whole_in_bounded_pages() {
    let w = World::without_chat().await;
    let context = "A line of the context. ".repeat(800);
    w.ask(database_with(json!({"context": context}))).await;
    for round in 1..=25 {
        w.admin()
            .post("/v1/decisions/D-1/discuss", json!({"text": "Why?"}))
            .await
            .is(200);
        let options = json!({"options": [format!("A{round}"), format!("B{round}")]});
        w.pipeline()
            .post("/v1/decisions/D-1/revise", options)
            .await
            .is(200);
    }
    let stored = w.db().await.values().await.concat();
    assert!(stored.len() < 80 * context.len(), "{} bytes", stored.len());

    let (mut events, mut after) = (Vec::new(), json!(0));
    while events.len() < 51 {
        let page = w
            .pipeline()
            .get(&format!("/v1/events?after={after}"))
            .await
            .is(200);
        assert!((context.len()..5 << 20).contains(&page.to_string().len()));
        events.extend(json::items(&page["events"]).cloned());
        after = page["next"].clone();
    }
    assert_eq!(events[50]["data"], w.decision("D-1").await);
    let earlier = &events[4]["data"];
    assert_eq!(earlier["options"][0]["label"], "A2");
    assert_eq!(
        earlier["rounds"].as_array().unwrap()[..],
        events[50]["data"]["rounds"].as_array().unwrap()[..2]
    );
    w.finish().await;
}

#[tokio::test]
async fn the_queue_finds_what_is_wanted_behind_hundreds_of_others() {
    let w = World::start(Setup {
        route: Some(Route::SlackHttp),
        ..Setup::default()
    })
    .await;
    w.stage.state().closed.insert(1);
    for first in (0..510).step_by(30) {
        futures_util::future::join_all(
            (first..first + 30).map(|number| w.ask(by_agent("looper", number))),
        )
        .await;
    }
    w.ask(json!({"question": "Which font?", "agent": "looper", "project": "helper"}))
        .await;
    has(
        &w.slash(1, 2, "pending", &[]).await.text,
        "11 more are open",
    );
    has(
        &w.slash(1, 2, "pending", &[("name", "helper")]).await.text,
        "Which font?",
    );
    // One name sorts before the looper's, and one after it.
    for agent in ["heron", "wren"] {
        let question = format!("May {agent} go on?");
        w.ask(json!({"question": question, "agent": agent})).await;
    }
    let queue = w.slash(1, 2, "pending", &[]).await;
    w.click(1, &queue, "Filter…").await;
    let filters = w.reply(1).await;
    for sampled in ["looper · 498", "heron · 1", "wren · 1"] {
        assert!(
            filters.labels().contains(&sampled),
            "{:?}",
            filters.labels()
        );
    }
    w.finish().await;
}

#[tokio::test]
async fn an_import_works_up_to_its_limit_and_is_refused_past_it() {
    let w = World::without_chat().await;
    let lines = |count: usize| {
        (0..count)
            .map(|number| format!("key_{number}: yes\n"))
            .collect::<String>()
    };
    w.write("large.yaml", &lines(130_000));
    // An unoptimised build takes many seconds to parse it.
    let importing = w.shell("yourcall import large.yaml --run r");
    has(
        importing.end_within(PATIENCE * 6).await.exits(0),
        "130000 preferences",
    );
    w.write("larger.yaml", &lines(600_000));
    let ended = w
        .cli(&[
            "import",
            w.file("larger.yaml").to_str().unwrap(),
            "--run",
            "r",
        ])
        .await;
    ended.exits(2);
    has(&ended.stderr, "over the limit of 8 MiB");
    w.finish().await;
}
