//! What only PostgreSQL does. These need `TEST_POSTGRES_URL`, and so run only when asked for.

use yourcall::{Config, Server};

use crate::support::{
    database::{Db, new_schema},
    model::FakeModel,
    receiver::Receiver,
    terminal::{BINARY, Running},
    world::{Api, Engine, free_port},
    *,
};

fn on(route: Route) -> Setup {
    Setup {
        route: Some(route),
        engine: Engine::Postgres,
        ..Setup::default()
    }
}

/// A second server, on the world's clock and database.
async fn replica(w: &World) -> (Server, String) {
    let mut env = w.env.clone();
    env.insert("YOURCALL_LISTEN".into(), "127.0.0.1:0".into());
    let server = Server::start(&Config::from_env(&env).unwrap(), w.clock.clone())
        .await
        .unwrap();
    let url = format!("http://{}", server.address());
    (server, url)
}

async fn replica_process(w: &World) -> (Running, Api) {
    let listen = format!("127.0.0.1:{}", free_port());
    let server = Running::start(BINARY, &["serve", "--listen", &listen], &w.env);
    server.says("listening").await;
    (server, w.pipeline().at(&format!("http://{listen}")))
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_change_of_settings_that_a_dead_replica_began_is_finished() {
    let w = World::start(on(Route::SlackHttp)).await;
    w.posted(database()).await;
    w.idle().await;
    let begun = r#"UPDATE teams SET adoption = '{"old":' || settings || ',"reached":null}',
        settings = replace(settings, 'slack:U2', 'slack:U3')"#;
    w.db().await.run(begun).await;
    eventually("the new owners", || async {
        let owners = w.decision("D-1").await["could_answer"].clone();
        (owners == json!(["slack:U1", "slack:U3"])).then_some(())
    })
    .await;
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_click_on_one_replica_ends_the_polls_on_another() {
    let w = World::start(on(Route::SlackHttp)).await;
    let (other, url) = replica(&w).await;
    let pipeline = w.pipeline().at(&url);
    pipeline.post("/v1/decisions", database()).await.is(201);
    let poll = pipeline.poll("/v1/decisions/D-1?wait=600");
    let feed = pipeline.poll("/v1/events?after=1&wait=500&peek=true");
    w.clock.sleeping_for(600).await;
    w.clock.sleeping_for(500).await;
    w.click(1, &w.card("D-1").await, "2").await;
    assert_eq!(verdict(&poll.await.unwrap().is(200)), "sqlite person");
    assert_eq!(
        feed.await.unwrap().is(200)["events"][0]["type"],
        "decision.resolved"
    );
    w.card_saying("D-1", "picked up by the pipeline").await;
    assert_eq!(w.copies("D-1").len(), 1);
    other.stop().await;
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_poll_ends_even_if_no_notification_comes() {
    let w = World::start(on(Route::SlackHttp)).await;
    let poll = w.pipeline().poll(&format!(
        "/v1/decisions/{}?wait=600",
        w.posted(database()).await.0
    ));
    w.clock.sleeping_for(600).await;
    let unannounced = "UPDATE decisions SET state = 'cancelled', cancelled_by = 'token:ask', settled_at = 1; UPDATE teams SET last_event = 2;
        INSERT INTO events SELECT team_id, 2, id, 'decision.cancelled', number, made_at, body FROM events";
    w.db().await.run(unannounced).await;
    assert_eq!(poll.await.unwrap().is(200)["state"], "cancelled");
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_that_race_have_one_winner_one_card_and_one_webhook_for_each_event() {
    let env = &[("YOURCALL_WEBHOOKS__ALLOW_PRIVATE", "127.0.0.1")];
    let w = World::start(Setup {
        env,
        ..on(Route::SlackHttp)
    })
    .await;
    let ((other, url), receiver) = (replica(&w).await, Receiver::start(&[]).await);
    w.admin()
        .post(
            "/v1/webhooks",
            json!({"url": receiver.url, "events": ["decision.created", "decision.resolved"]}),
        )
        .await
        .is(201);
    let (here, there) = (w.admin(), w.admin().at(&url));
    for number in 1..=20 {
        let request = database_with(json!({"request_id": format!("r{number}")}));
        let asked = tokio::join!(
            here.post("/v1/decisions", request.clone()),
            there.post("/v1/decisions", request)
        );
        assert_eq!(asked.0.status + asked.1.status, 201 + 200);
        let path = format!("/v1/decisions/D-{number}/answer");
        let answers = tokio::join!(
            here.post(&path, json!({"option": "sqlite"})),
            there.post(&path, json!({"option": "postgresql"}))
        );
        assert_eq!(answers.0.status + answers.1.status, 200 + 409);
    }
    for number in 1..=10 {
        let lesson = || json!({"sentence": "Keep it small."});
        let added = tokio::join!(
            here.post("/v1/learnings", lesson()),
            there.post("/v1/learnings", lesson())
        );
        assert_ne!(
            added.0.is(201)["id"],
            added.1.is(201)["id"],
            "pair {number}"
        );
    }
    receiver.hook(40).await;
    for id in (1..=20).map(|number| format!("D-{number}")) {
        w.card_saying(&id, "answered by").await;
        assert_eq!(w.copies(&id).len(), 1);
    }
    other.stop().await;
    w.finish().await;
    assert_eq!(receiver.count(), 40);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_revoked_token_stops_working_on_every_replica_at_once() {
    let w = World::start(on(Route::SlackHttp)).await;
    let (other, url) = replica(&w).await;
    w.pipeline().at(&url).get("/v1/decisions").await.is(200);
    w.cli(&["token", "revoke", "2"]).await.exits(0);
    w.pipeline()
        .at(&url)
        .get("/v1/decisions")
        .await
        .refused(401, "unauthorized");
    other.stop().await;
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_digest_and_a_scheduled_launch_happen_once() {
    let mut w = World::start(on(Route::SlackHttp)).await;
    let model = FakeModel::join(&mut w).await;
    let (other, url) = replica(&w).await;
    let revision = crate::planner::make_ready(&w, &model).await;
    let launch = json!({"launch": {"revision": revision, "when": "in 2h"}});
    for api in [w.admin(), w.admin().at(&url)] {
        api.send(
            reqwest::Method::PATCH,
            "/v1/teams/default",
            json!({"digest": "mon-fri 09:00 UTC"}).to_string(),
        )
        .await
        .is(200);
    }
    w.admin()
        .at(&url)
        .post("/v1/plans/P-1/changes", launch)
        .await
        .is(200);
    // Both replicas know of both times.
    for seconds in [3_600, 3_600, 7_200, 7_200] {
        w.clock.sleeping_for(seconds).await;
    }
    w.clock.advance(7_200);
    w.nth_saying(1, "igest for the team", 1).await;
    eventually("the launch", async || {
        crate::planner::launches(&w).await.pop()
    })
    .await;
    other.stop().await;
    w.restart().await;
    assert_eq!(crate::planner::launches(&w).await.len(), 1);
    assert_eq!(
        w.db()
            .await
            .count("bulletins WHERE content LIKE '{\"digest\"%'")
            .await,
        1
    );
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_edit_waits_for_one_that_a_lost_replica_may_have_under_way() {
    let env = &[("YOURCALL_SLACK__TIMEOUT", "60s")];
    let w = World::start(Setup {
        env,
        ..on(Route::SlackHttp)
    })
    .await;
    let (id, _) = w.posted(database()).await;
    w.trouble(Call::Edit, 1, Trouble::HangBefore);
    w.answer(&id, "sqlite").await;
    w.troubles_have_struck().await;
    let holders = format!(
        "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'
        AND (classid::bigint << 32 | objid::bigint) = hashtextextended(current_schema() || ' edits in {}', 0)",
        w.chat.channel(1)
    );
    w.db().await.run(&holders).await;

    let (successor, _) = replica(&w).await;
    w.clock.sleeping_for(5).await;
    assert_eq!(w.calls(Call::Edit), 1);
    w.clock.advance(5);
    w.card_saying(&id, "answered by").await;
    successor.stop().await;
}

async fn the_gateway_and_the_work_are_taken_over(signal: &str) {
    let w = World::start(Setup {
        process: true,
        ..on(Route::DiscordGateway)
    })
    .await;
    let (other, pipeline) = replica_process(&w).await;
    eventually("it to stand by", async || {
        (pipeline.get("/readyz/chat").await.status == 200).then_some(())
    })
    .await;
    w.trouble(Call::Post, 1, Trouble::HangBefore);
    let id = w.ask(database()).await;
    w.troubles_have_struck().await;
    assert_eq!(w.discord.gateway.state().identifies, 1);

    w.process().signal(signal).await;
    other.says("connected to Discord's gateway").await;
    w.click(1, &w.card(&id).await, "2").await;
    assert_eq!(
        verdict(
            &pipeline
                .get(&format!("/v1/decisions/{id}?wait=15"))
                .await
                .is(200)
        ),
        "sqlite person"
    );
    w.card_saying(&id, "answered by").await;
    assert_eq!(
        (w.copies(&id).len(), w.discord.gateway.state().identifies),
        (1, 2)
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_replica_that_is_killed_is_replaced() {
    the_gateway_and_the_work_are_taken_over("KILL").await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_replica_that_freezes_is_replaced() {
    the_gateway_and_the_work_are_taken_over("STOP").await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_copy_of_a_sqlite_database_carries_on_where_it_was() {
    let mut w = World::start(Setup {
        engine: Engine::Sqlite,
        ..on(Route::SlackHttp)
    })
    .await;
    w.answer(
        &w.posted(database_with(json!({"key": "db", "context": "Größe 🎉"})))
            .await
            .0,
        "sqlite",
    )
    .await;
    let (id, card) = w.posted(database()).await;
    let url = new_schema().await;
    has(
        &w.cli(&["copy-database", &url]).await.stderr,
        "another yourcall server is using",
    );
    w.stop().await;
    has(
        w.cli(&["copy-database", &url]).await.exits(0),
        " 2 decisions\n",
    );
    assert_eq!(
        Db::postgres(&url).await.values().await,
        w.db().await.values().await
    );
    has(
        &w.cli(&["copy-database", &url]).await.stderr,
        "name an empty one",
    );

    w.env.insert("YOURCALL_DATABASE_URL".into(), url);
    w.boot().await;
    w.click(1, &card, "1").await;
    w.card_saying(&id, "answered by").await;
    assert_eq!(
        verdict(&w.asked(database_with(json!({"key": "db"}))).await),
        "sqlite memory"
    );
    assert_eq!(w.posted(database()).await.0, "D-4");
    w.admin()
        .post("/v1/teams", json!({"name": "ops"}))
        .await
        .is(201);
    w.new_token("ops", json!({"role": "ask"})).await;
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_copy_that_reads_back_differently_is_not_kept() {
    let mut w = World::start(Setup {
        engine: Engine::Sqlite,
        ..Setup::default()
    })
    .await;
    w.ask(database()).await;
    w.stop().await;
    let url = new_schema().await;
    let mut target = Db::postgres(&url).await;
    crate::migrations::migrations_for("postgres")
        .await
        .run(&sqlx::PgPool::connect(&url).await.unwrap())
        .await
        .unwrap();
    let meddling =
        "CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.round = 2; RETURN NEW; END';
        CREATE TRIGGER meddle BEFORE INSERT ON decisions FOR EACH ROW EXECUTE FUNCTION meddle()";
    target.run(meddling).await;
    let ended = w.cli(&["copy-database", &url]).await;
    ended.exits(1);
    has(
        &ended.stderr,
        "cannot copy `decisions`, so nothing was copied",
    );
    assert_eq!(target.count("teams").await, 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_dump_of_a_running_server_restores() {
    let mut w = World::start(Setup {
        engine: Engine::Postgres,
        ..Setup::default()
    })
    .await;
    w.answer(&w.ask(database()).await, "sqlite").await;
    w.ask(database()).await;
    has(&w.cli(&["backup", "file"]).await.stderr, "pg_dump");
    let schema = w.env["YOURCALL_DATABASE_URL"]
        .rsplit("%3D")
        .next()
        .unwrap()
        .to_owned();
    let dump =
        format!("pg_dump --format=custom --schema={schema} --file=dump \"$YOURCALL_DATABASE_URL\"");
    w.shell(&dump).end().await.exits(0);
    w.ask(database()).await;
    w.stop().await;
    let restore = "pg_restore --clean --if-exists --single-transaction --dbname=\"$YOURCALL_DATABASE_URL\" dump";
    w.shell(restore).end().await.exits(0);
    w.db()
        .await
        .run(&format!("DROP SCHEMA {schema} CASCADE"))
        .await;
    w.shell(restore).end().await.exits(0);
    w.boot().await;
    assert_eq!(verdict(&w.decision("D-1").await), "sqlite person");
    w.answer("D-2", "postgresql").await;
    assert_eq!(w.ask(database()).await, "D-3");
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn it_works_through_pgbouncer_and_verifies_the_certificate() {
    let url = std::env::var("TEST_PGBOUNCER_URL").expect("`.ci/postgres` sets this");
    let mut w = World::prepare(on(Route::SlackHttp)).await;
    let (unverifiable, _) = url.split_once("&sslrootcert").unwrap();
    w.env
        .insert("YOURCALL_DATABASE_URL".into(), unverifiable.into());
    has(&w.cli(&["serve"]).await.stderr, "certificate");

    w.env.insert("YOURCALL_DATABASE_URL".into(), url);
    w.boot().await;
    w.set_team("default", &[1], &[w.chat.person(1)]).await;
    let (id, card) = w.posted(database()).await;
    w.click(1, &card, "2").await;
    assert_eq!(verdict(&w.settled(&id).await), "sqlite person");
    w.finish().await;
}
