//! Each migration has sample rows in `tests/samples`, and the whole chain is replayed over them.

use sqlx::migrate::Migrator;

use crate::support::{database::Db, json::items, *};

/// The migrations in the folder of one database, read apart from the server's own list of them.
pub async fn migrations_for(database: &str) -> Migrator {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = root.join("migrations").join(database);
    Migrator::new(folder).await.unwrap()
}

#[tokio::test]
async fn what_each_version_stored_opens_whole() {
    let sqlite = migrations_for("sqlite").await;
    let postgres = migrations_for("postgres").await;
    let versions = |migrator: &Migrator| migrator.iter().map(|it| it.version).collect::<Vec<_>>();
    assert_eq!(versions(&sqlite), versions(&postgres));
    let mut w = World::prepare(Setup {
        route: Some(Route::SlackHttp),
        ..Setup::default()
    })
    .await;
    let mut db = w.db().await;
    for version in versions(&sqlite) {
        match &mut db {
            Db::Sqlite(connection) => sqlite.run_to(version, connection).await.unwrap(),
            Db::Postgres(connection) => postgres.run_to(version, connection).await.unwrap(),
        }
        db.run(
            &std::fs::read_to_string(format!(
                "{}/tests/samples/{version:04}.sql",
                env!("CARGO_MANIFEST_DIR")
            ))
            .unwrap(),
        )
        .await;
    }
    for table in db
        .columns()
        .await
        .iter()
        .map(|column| column.split('.').next().unwrap())
    {
        assert!(db.count(table).await > 0, "{table} has no sample row");
    }
    if let Db::Postgres(_) = db {
        for table in ["teams", "tokens", "cards", "webhooks", "attempts"] {
            db.run(&format!(
                "SELECT setval(pg_get_serial_sequence('{table}', 'id'), MAX(id)) FROM {table}"
            ))
            .await;
        }
    }
    db.close().await;

    w.boot().await;
    let mut read = serde_json::Map::new();
    for path in [
        "teams",
        "agents",
        "decisions",
        "memory",
        "learnings?all=true",
        "runs/nightly",
        "plans",
        "plans/P-1/turns",
        "webhooks",
        "webhooks/1/attempts",
    ] {
        read.insert(
            path.to_owned(),
            w.admin().get(&format!("/v1/{path}")).await.is(200),
        );
    }
    insta::assert_json_snapshot!(read);
    assert!(items(&w.admin().get("/v1/events?peek=true").await.is(200)["events"]).count() > 5);
    has(
        w.admin()
            .get("/v1/digest?period=week&format=markdown")
            .await
            .is(200)
            .as_str()
            .unwrap(),
        "Which database?",
    );
    let digest = w
        .db()
        .await
        .texts("SELECT tag FROM bulletins WHERE follows IS NOT NULL")
        .await
        .remove(0);
    w.chat
        .press(
            1,
            &Shown {
                channel: 1,
                ..Shown::default()
            },
            &format!("digest:{digest}:decided:0"),
        )
        .await;
    has(&w.told(1).await, "Which database?");
    assert_eq!(
        verdict(
            &w.asked(database_with(json!({"key": "db", "project": "shop"})))
                .await
        ),
        "sqlite memory"
    );
    w.finish().await;
}
