//! The database under a test: a SQLite file or, if `TEST_POSTGRES_URL` is set, a new schema there.

use std::path::PathBuf;

use sqlx::{
    AssertSqlSafe, Connection, PgConnection, SqliteConnection, raw_sql,
    sqlite::SqliteConnectOptions,
};

use super::World;

/// A test's own connection.
pub enum Db {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

/// The URL of an empty schema.
pub async fn new_schema() -> String {
    let url = std::env::var("TEST_POSTGRES_URL")
        .expect("TEST_POSTGRES_URL must name a throw-away database");
    let name = format!("test_{:016x}", rand::random::<u64>());
    Db::postgres(&url)
        .await
        .run(&format!("CREATE SCHEMA {name}"))
        .await;
    format!("{url}?options=-csearch_path%3D{name}")
}

impl Db {
    pub async fn postgres(url: &str) -> Self {
        Self::Postgres(PgConnection::connect(url).await.unwrap())
    }

    pub async fn run(&mut self, statements: &str) {
        let statements = raw_sql(AssertSqlSafe(statements));
        match self {
            Self::Sqlite(connection) => drop(statements.execute(connection).await.unwrap()),
            Self::Postgres(connection) => drop(statements.execute(connection).await.unwrap()),
        }
    }

    /// A query's one column of text.
    pub async fn texts(&mut self, query: &str) -> Vec<String> {
        match self {
            Self::Sqlite(connection) => sqlx::query_scalar(AssertSqlSafe(query))
                .fetch_all(connection)
                .await
                .unwrap(),
            Self::Postgres(connection) => sqlx::query_scalar(AssertSqlSafe(query))
                .fetch_all(connection)
                .await
                .unwrap(),
        }
    }

    pub async fn count(&mut self, rows: &str) -> usize {
        self.texts(&format!("SELECT 'x' FROM {rows}")).await.len()
    }

    /// Each as `table.column`, in order.
    pub async fn columns(&mut self) -> Vec<String> {
        let mut all = match self {
            Self::Sqlite(_) => self.texts("SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"),
            Self::Postgres(_) => self.texts("SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = current_schema()"),
        }
        .await;
        all.retain(|name| !name.starts_with("sqlite_") && !name.starts_with("_sqlx"));
        all.sort();
        all
    }

    /// Every value that is not null, after its column's name, in order.
    pub async fn values(&mut self) -> Vec<String> {
        let mut all = Vec::new();
        for column in self.columns().await {
            let table = column.split('.').next().unwrap();
            all.extend(
                self.texts(&format!(
                    "SELECT '{column} ' || {column} FROM {table} WHERE {column} IS NOT NULL"
                ))
                .await,
            );
        }
        all.sort();
        all
    }

    /// Until it is closed.
    pub async fn block_writes(&mut self) {
        let is_sqlite = matches!(self, Self::Sqlite(_));
        self.run(if is_sqlite {
            "BEGIN IMMEDIATE"
        } else {
            "BEGIN; LOCK teams IN EXCLUSIVE MODE"
        })
        .await;
    }

    pub async fn close(self) {
        match self {
            Self::Sqlite(connection) => connection.close().await.unwrap(),
            Self::Postgres(connection) => connection.close().await.unwrap(),
        }
    }
}

impl World {
    pub fn sqlite_file(&self) -> PathBuf {
        self.folder.path().join("yourcall.db")
    }

    pub async fn db(&self) -> Db {
        match self.env.get("YOURCALL_DATABASE_URL") {
            Some(url) => Db::postgres(url).await,
            None => {
                let options = SqliteConnectOptions::new()
                    .filename(self.sqlite_file())
                    .create_if_missing(true);
                Db::Sqlite(SqliteConnection::connect_with(&options).await.unwrap())
            }
        }
    }

    /// All that the database holds. For SQLite, that is its file and its log as they are on disk.
    pub async fn stored(&self) -> String {
        if self.env.contains_key("YOURCALL_DATABASE_URL") {
            return self.db().await.values().await.join("\n");
        }
        let bytes = ["db", "db-wal"]
            .map(|end| std::fs::read(self.sqlite_file().with_extension(end)).unwrap());
        String::from_utf8_lossy(&bytes.concat()).into_owned()
    }
}
