//! The database: `engine` runs queries, and `tables` holds them.
//!
//! Each query is written once, with `$N` placeholders over integer and text columns, and runs
//! unchanged on SQLite and on PostgreSQL.

mod change;
mod engine;
mod error;
mod tables;

use std::{
    fmt::Display,
    fs::File,
    path::Path,
    sync::{Arc, Mutex},
};

use futures_util::future::BoxFuture;

use crate::{config::Database, domain::TeamId};
use engine::{
    Pool, leases::Leases, pace::Pace, postgres, readers::Readers, replicas, sql, sqlite,
    writer::Writers,
};

pub use change::Change;
pub use engine::{backup::back_up, copy::copy, leases::Lease, sqlite::InUse, tx::Tx};
pub use error::{Error, Result, unless_damaged};
pub use tables::adoptions::Adoption;
pub use tables::card_jobs::{About, CardJob};
pub use tables::cards::{CardState, Lane, Page, Part};
pub use tables::decisions::{Filter, Record};
pub use tables::documents::{Document, EventBody};
pub use tables::event_parts::EventPart;
pub use tables::events::StoredEvent;
pub use tables::open::OpenSample;
pub use tables::periods::DigestClock;
pub use tables::turns::{Line, Priority};
pub use tables::webhooks::{Attempt, Endpoint, WebhookId, WebhookJob};

type Announce = Arc<dyn Fn(Change) + Send + Sync>;

pub struct Store {
    reads: Pool,
    writers: Writers,
    announce: Announce,
    /// Only on PostgreSQL, where replicas share the work.
    leases: Option<Arc<Leases>>,
    /// Where to begin following the other replicas' commits.
    progress_at_start: replicas::ProgressByTeam,
    /// Keeps a second server off a SQLite file.
    file_lock: Mutex<Option<File>>,
}

impl Store {
    /// Opens and migrates the database. `announce` hears of each change once it is committed.
    pub async fn open(
        database: &Database,
        announce: impl Fn(Change) + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        let announce = Arc::new(announce);
        match database {
            Database::Sqlite(path) => Self::open_sqlite(path, announce).await,
            Database::Postgres(url) => Self::open_postgres(url.expose(), announce).await,
        }
    }

    async fn open_sqlite(path: &Path, announce: Announce) -> anyhow::Result<Self> {
        let file = sqlite::lock_and_migrate(path).await?;
        let connection = file.connect_writer()?;
        Ok(Self {
            reads: Pool::Sqlite(Readers::new(file.path)),
            writers: Writers::for_sqlite(connection, Pace::new(), announce.clone()),
            announce,
            leases: None,
            progress_at_start: replicas::ProgressByTeam::new(),
            file_lock: Mutex::new(Some(file.lock)),
        })
    }

    async fn open_postgres(url: &str, announce: Announce) -> anyhow::Result<Self> {
        let pool = postgres::open(url).await?;
        let reads = Pool::Postgres(pool.clone());
        let progress_at_start = replicas::progress(&reads).await?;
        Ok(Self {
            reads,
            writers: Writers::for_postgres(&pool, &announce),
            announce,
            leases: Some(Leases::new(&pool.connect_options())),
            progress_at_start,
            file_lock: Mutex::new(None),
        })
    }

    /// Whether other replicas may be using the database.
    pub fn is_shared(&self) -> bool {
        self.leases.is_some()
    }

    /// Runs `work` in a transaction that has locked the team, and returns once that is on disk.
    /// The work runs to its end even if the caller goes away.
    ///
    /// Waiting writes share a commit, so `work` must refuse before it writes: an error after a
    /// write rolls back and fails them all.
    pub async fn write<T, E, F>(&self, team: Option<TeamId>, work: F) -> std::result::Result<T, E>
    where
        F: for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, std::result::Result<T, E>> + Send + 'static,
        T: Send + 'static,
        E: From<Error> + Display + Send + 'static,
    {
        let result = self.writers.submit(team, work);
        result.await.map_err(|_| Error::Abandoned)?
    }

    /// Fails unless the database can be read and written.
    pub async fn ping(&self) -> Result<()> {
        let query = sql("SELECT id FROM teams LIMIT 1");
        query.fetch_all(&self.reads).await?;
        let text = "UPDATE teams SET writes = writes + 1 WHERE id = (SELECT MIN(id) FROM teams)";
        self.write(None, move |tx| Box::pin(tx.execute(sql(text))))
            .await
    }

    /// Finishes the waiting writes, and releases the file or the leases.
    pub async fn close(&self) {
        self.writers.finish().await;
        if let Some(leases) = &self.leases {
            leases.close().await;
        }
        self.reads.close().await;
        // Closing the file is not enough while a child process that is starting has a copy of it.
        if let Some(file) = self.file_lock.lock().expect("not poisoned").take() {
            file.unlock().ok();
        }
    }
}
