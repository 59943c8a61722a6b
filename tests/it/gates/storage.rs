//! The limits of attachments, and how long they are kept.

use reqwest::Method;

use super::*;

const MIB: usize = 1024 * 1024;
const DAY: u64 = 86_400;

async fn has_files(w: &World, count: usize) {
    eventually("the count of files", async || {
        let mut db = w.db().await;
        let stored = db.count("attachments").await;
        db.close().await;
        (stored == count).then_some(())
    })
    .await;
}

#[tokio::test]
async fn ten_files_and_ten_mib_are_the_limit_and_other_routes_keep_theirs() {
    let w = World::without_chat().await;
    let mut large = picture([0, 0, 0]);
    large.resize(10 * MIB, 7);
    std::fs::write(w.file("large.png"), &large).unwrap();
    w.write("small.txt", "x");
    w.shell("yourcall ask Good? --attach large.png --no-wait")
        .end()
        .await
        .exits(75);
    w.shell("yourcall attachment D-1 large.png | cmp - large.png")
        .end()
        .await
        .exits(0);
    for (flags, why) in [
        ("--attach large.png --attach small.txt".to_owned(), "10 MiB"),
        ("--attach /dev/zero".to_owned(), "10 MiB"),
        ("--attach small.txt ".repeat(11), "limit of 10"),
        ("--attach missing.txt".to_owned(), "missing.txt"),
    ] {
        let ended = w.shell(&format!("yourcall ask Good? {flags}")).end().await;
        ended.exits(2);
        has(&ended.stderr, why);
    }

    let large = json!({"id": w.decision("D-1").await["attachments"][0]["id"], "name": "large.png"});
    let small = w.upload("small.txt", "x").await;
    let unknown = json!({"id": "0".repeat(64), "name": "a"});
    for (files, why) in [
        (json!([large, small]), "10 MiB"),
        (json!([unknown]), "no such file"),
    ] {
        let reply = w
            .pipeline()
            .post("/v1/decisions", deploy(json!({"attachments": files})))
            .await;
        has(&reply.refused(422, "invalid"), why);
    }
    let batch = json!({"decisions": [database_with(json!({"attachments": [small]}))]});
    has(
        &w.pipeline()
            .post("/v1/batches", batch)
            .await
            .refused(422, "invalid"),
        "by itself",
    );
    w.pipeline()
        .send(Method::POST, "/v1/decisions", " ".repeat(257 * 1024))
        .await
        .is(413);
    w.finish().await;
}

#[tokio::test]
async fn a_file_is_stored_once_described_by_the_server_and_seen_only_by_its_team() {
    let w = World::without_chat().await;
    let file = w.upload("plan.txt", &plan()).await;
    assert_eq!(w.upload("again.txt", &plan()).await["id"], file["id"]);
    has_files(&w, 1).await;
    let lying = with(
        file.clone(),
        json!({"summary": ["No changes."], "bytes": 1}),
    );
    assert_eq!(
        w.asked(deploy(json!({"attachments": [lying]}))).await["attachments"][0],
        file
    );

    w.cli(&["team", "create", "other"]).await.exits(0);
    let other = w.new_token("other", json!({"role": "ask"})).await;
    other
        .get(&format!("/v1/attachments/{}", json::text(&file["id"])))
        .await
        .is(404);
    let request = deploy(json!({"attachments": [file]}));
    other.post("/v1/decisions", request.clone()).await.is(422);
    other
        .send(Method::POST, "/v1/attachments?name=plan.txt", plan())
        .await
        .is(201);
    other.post("/v1/decisions", request).await.is(201);
    w.admin()
        .send(Method::DELETE, "/v1/teams/other", String::new())
        .await
        .is(200);
    has_files(&w, 1).await;
    assert_eq!(
        w.cli(&["attachment", "D-1", "plan.txt"]).await.exits(0),
        plan()
    );
    w.finish().await;
}

#[tokio::test]
async fn a_file_is_deleted_with_its_last_decision_or_after_a_day_if_it_has_none() {
    let w = World::start(Setup {
        env: &[("YOURCALL_RETENTION", "14d")],
        ..Setup::default()
    })
    .await;
    w.upload("unused.txt", "never named").await;
    let file = w.upload("large.txt", &"a line\n".repeat(200_000)).await;
    let first = w.ask(deploy(json!({"attachments": [file]}))).await;
    let second = w
        .ask(database_with(
            json!({"attachments": [file], "deadline": "never"}),
        ))
        .await;
    for (id, files_left) in [(first, 1), (second, 0)] {
        w.cli(&["cancel", &id]).await.exits(0);
        w.clock.advance(15 * DAY);
        w.at_speed(DAY, has_files(&w, files_left)).await;
    }
    assert_eq!(w.db().await.count("attachment_parts").await, 0);
    w.finish().await;
}

#[tokio::test]
async fn a_backup_has_the_files() {
    let mut w = World::on_sqlite().await;
    w.ask(deploy(
        json!({"attachments": [w.upload("plan.txt", &plan()).await]}),
    ))
    .await;
    let copy = w.file("copy.db").display().to_string();
    w.cli(&["backup", &copy]).await.exits(0);
    w.env.insert("YOURCALL_DATABASE_URL".to_owned(), copy);
    w.restart().await;
    assert_eq!(
        w.cli(&["attachment", "D-1", "plan.txt"]).await.exits(0),
        plan()
    );
    w.finish().await;
}
