//! The real binary is killed at each step, and nothing is lost.

use crate::support::{
    receiver::{HANG, Receiver},
    terminal::{BINARY, Running},
    *,
};

fn process() -> Setup {
    Setup {
        process: true,
        env: &[("YOURCALL_WEBHOOKS__ALLOW_PRIVATE", "127.0.0.1")],
        ..Setup::default()
    }
}

async fn crash(w: &mut World) {
    assert_eq!(w.signal("KILL").await.code, None);
    w.restart().await;
}

async fn killed_during_the_post(w: &mut World, trouble: Trouble) {
    w.trouble(Call::Post, 1, trouble);
    let id = w.ask(database()).await;
    w.troubles_have_struck().await;
    assert_eq!(
        w.copies(&id).len(),
        usize::from(trouble == Trouble::HangAfter)
    );
    crash(w).await;

    w.delivery_is(&id, "delivered").await;
    w.click(1, &w.card(&id).await, "2").await;
    w.card_saying(&id, "answered by").await;
    assert_eq!(w.copies(&id).len(), 1);
}

scenario! {
    with process();
    async fn killed_before_the_post(w) {
        killed_during_the_post(w, Trouble::HangBefore).await;
    }
}

scenario! {
    with process();
    async fn killed_between_post_and_record(w) {
        killed_during_the_post(w, Trouble::HangAfter).await;
    }
}

scenario! {
    with process();
    async fn killed_between_answer_and_edit(w) {
        let (id, card) = w.posted(database()).await;
        w.trouble(Call::Edit, 1, Trouble::HangBefore);
        w.click(1, &card, "2").await;
        w.troubles_have_struck().await;
        crash(w).await;

        assert_eq!(w.decision(&id).await["resolution"]["option"], "sqlite");
        assert_eq!(w.card_saying(&id, "answered by").await.labels(), ["Change…"]);
        // A slow machine may have let the receipt for the slow edit go out.
        w.stage.state().private.retain(|(_, reply)| !reply.text.contains("is stored"));
    }
}

scenario! {
    with process();
    async fn killed_between_answer_and_webhook(w) {
        let receiver = Receiver::start(&[HANG]).await;
        let endpoint = json!({"url": receiver.url, "events": ["decision.resolved"]});
        let secret = w.admin().post("/v1/webhooks", endpoint).await.is(201)["secret"].as_str().unwrap().to_owned();
        let (id, card) = w.posted(database()).await;
        w.click(1, &card, "2").await;
        let first = receiver.hook(1).await;
        crash(w).await;

        let second = receiver.hook(2).await;
        assert_eq!((second.header("webhook-id"), &second.body), (first.header("webhook-id"), &first.body));
        standardwebhooks::Webhook::new(&secret).unwrap().verify(second.body.as_bytes(), &second.headers).unwrap();
        assert_eq!(second.json()["data"]["resolution"]["option"], "sqlite");
        w.card_saying(&id, "picked up by the pipeline").await;
    }
}

scenario! {
    with process();
    async fn a_shell_script_rides_out_a_crash_and_a_restart(w) {
        let script = r#"set -e; db=$("$0" ask "Which database?" -o PostgreSQL -o SQLite --recommend 1); echo "migrating to $db""#;
        let pipeline = Running::start("/bin/sh", &["-c", script, BINARY], &w.env);
        let card = w.card("D-1").await;
        pipeline.says("Waiting for D-1").await;
        crash(w).await;
        w.signal("TERM").await.exits(0);
        w.restart().await;

        w.click(1, &card, "2").await;
        assert_eq!(pipeline.end().await.exits(0), "migrating to SQLite\n");
        assert_eq!(w.admin().get("/v1/decisions").await.is(200)["decisions"].as_array().unwrap().len(), 1);
        w.card_saying("D-1", "picked up by the pipeline").await;
    }
}

scenario! {
    with Setup { env: &[("YOURCALL_LOG", "debug")], ..process() };
    async fn sigterm_exits_cleanly_and_the_log_holds_no_secret(w) {
        let (_, card) = w.posted(with(database(), json!({"context": credential()}))).await;
        w.click(7, &card, "1").await;
        w.told(7).await;
        w.with_token(&credential()).get("/v1/decisions").await.refused(401, "unauthorized");

        let ended = w.signal("TERM").await;
        let log = ended.exits(0).to_owned() + &ended.stderr;
                    has(&log, "stopping");
        lacks(&log, "still in flight");
        let configured = w.env.iter().filter(|(name, _)| name.ends_with("TOKEN") || name.ends_with("SECRET")).map(|(_, value)| value.clone());
        configured.chain([w.token_file("admin"), w.token_file("ask"), credential()]).for_each(|secret| lacks(&log, &secret));
    }
}

#[tokio::test]
async fn a_stopping_server_answers_its_long_polls() {
    let mut w = World::without_chat().await;
    let id = w.ask(database()).await;
    let waiting = w.pipeline().poll(&format!("/v1/decisions/{id}?wait=600"));
    w.clock.sleeping_for(600).await;
    w.stop().await;
    assert_eq!(waiting.await.unwrap().is(200)["state"], "open");
}

#[tokio::test]
async fn a_second_server_on_the_same_database_is_refused() {
    let w = World::on_sqlite().await;
    let second = w.cli(&["serve", "--listen", "127.0.0.1:0"]).await;
    second.exits(1);
    has(&second.stderr, "another yourcall server is using");
    w.finish().await;
}

scenario! {
    with process();
    async fn a_post_that_shows_only_after_the_restart_is_not_repeated(w) {
        w.stage.state().history_lags = true;
        w.trouble(Call::Post, 1, Trouble::HangAfter);
        let id = w.ask(database()).await;
        w.troubles_have_struck().await;
        crash(w).await;
        eventually("a search", async || (w.calls(Call::History) > 0).then_some(())).await;
        w.stage.state().history_lags = false;

        w.delivery_is(&id, "delivered").await;
        assert_eq!((w.copies(&id).len(), w.calls(Call::Post)), (1, 1));
    }
}
