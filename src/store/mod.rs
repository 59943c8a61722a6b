//! All SQL.
//!
//! Each query is written once, with `$N` placeholders over integer and text columns, and runs on SQLite and on PostgreSQL.

mod engine;
mod tables;

use std::{
    fs::File,
    sync::{Arc, Mutex},
};

use anyhow::anyhow;
use futures_util::future::{BoxFuture, join_all};
use sqlx::migrate::MigrateError;
use tokio::{sync::oneshot, task::JoinHandle};

use crate::{config::Database, domain::TeamId};
use engine::{Pool, db::Connection, leases, postgres, replicas, row, sql, sqlite, writer};

pub use engine::copy::copy;
pub use engine::leases::Lease;
pub use engine::sqlite::{InUse, back_up};
pub use engine::tx::{Change, Tx};
pub use tables::cards::{About, CardJob, CardState, Lane, Page, Part};
pub use tables::decisions::{Filter, Record};
pub use tables::documents::Documents;
pub use tables::events::StoredEvent;
pub use tables::periods::DigestClock;
pub use tables::webhooks::{Attempt, Endpoint, WebhookId, WebhookJob};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("the database failed: {0}")]
pub struct Error(String);

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self(format!("stored JSON: {error}"))
    }
}

fn explain_migration(error: MigrateError, database: &str) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(_) => {
            anyhow!(
                "{database} is from a newer yourcall, and was left as it is; upgrade, or restore a backup"
            )
        }
        other => anyhow!("cannot open {database}: {other}"),
    }
}

type Announce = Arc<dyn Fn(Change) + Send + Sync>;

pub struct Store {
    reads: Pool,
    writes: Arc<writer::Queue>,
    announce: Announce,
    /// Only on PostgreSQL.
    leases: Option<Arc<leases::Leases>>,
    seen_at_start: replicas::Seen,
    /// The writers' tasks, and the lock that keeps a second server off a SQLite file.
    held: Mutex<(Vec<JoinHandle<()>>, Option<File>)>,
}

impl Store {
    /// Opens and migrates the database. `announce` hears of each change once it is committed.
    pub async fn open(
        database: &Database,
        announce: impl Fn(Change) + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        let (writes, announce): (_, Announce) =
            (Arc::new(writer::Queue::new()), Arc::new(announce));
        let start = |connection: Connection, teams_per_commit: usize| {
            tokio::spawn(writer::run(
                Tx::new(connection),
                writes.clone(),
                teams_per_commit,
                announce.clone(),
            ))
        };
        let (reads, leases, seen_at_start, held) = match database {
            Database::Sqlite(path) => {
                let (lock, connection, pool) = sqlite::open(path).await?;
                let writer = start(
                    Connection::Sqlite(connection, Vec::new()),
                    writer::MOST_PER_COMMIT,
                );
                (
                    Pool::Sqlite(Box::new(pool)),
                    None,
                    replicas::Seen::new(),
                    (vec![writer], Some(lock)),
                )
            }
            Database::Postgres(url) => {
                let pool = postgres::open(url.expose()).await?;
                let reads = Pool::Postgres(pool.clone());
                let seen = replicas::counters(&reads).await?;
                let writers = (0..postgres::WRITERS)
                    .map(|_| start(Connection::Postgres(pool.clone(), None), 1))
                    .collect();
                (
                    reads,
                    Some(leases::Leases::new(&pool.connect_options())),
                    seen,
                    (writers, None),
                )
            }
        };
        Ok(Self {
            reads,
            writes,
            announce,
            leases,
            seen_at_start,
            held: Mutex::new(held),
        })
    }

    /// Whether other replicas may be using the database.
    pub fn is_shared(&self) -> bool {
        self.leases.is_some()
    }

    /// Runs `work` in a transaction that has locked the team, and returns once that is on disk. It runs to its
    /// end even if the caller goes away.
    ///
    /// Waiting writes share a commit, so `work` must refuse before it writes: an error after a write
    /// rolls back and fails them all.
    pub async fn write<T, E, F>(&self, team: Option<TeamId>, work: F) -> std::result::Result<T, E>
    where
        F: for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, std::result::Result<T, E>> + Send + 'static,
        T: Send + 'static,
        E: From<Error> + std::fmt::Display + Send + 'static,
    {
        let (reply, result) = oneshot::channel();
        self.writes.push(team, writer::job(work, reply));
        result
            .await
            .map_err(|_| Error("the write was abandoned".to_owned()))?
    }

    /// Of all teams.
    pub async fn count_open(&self) -> Result<i64> {
        let query = sql("SELECT CAST(COALESCE(SUM(open_decisions), 0) AS BIGINT) FROM teams");
        row::only(&query.fetch_all(&self.reads).await?, |row| row.get())
    }

    pub async fn ping(&self) -> Result<()> {
        sql("SELECT id FROM teams LIMIT 1")
            .fetch_all(&self.reads)
            .await?;
        Ok(())
    }

    /// Finishes the waiting writes, and releases the file or the leases.
    pub async fn close(&self) {
        let (writers, _lock) = std::mem::take(&mut *self.held.lock().expect("not poisoned"));
        self.writes.close();
        join_all(writers).await;
        if let Some(leases) = &self.leases {
            leases.close().await;
        }
        self.reads.close().await;
    }
}
