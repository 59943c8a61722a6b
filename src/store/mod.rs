//! All SQL.
//!
//! Each query is written once, with `$N` placeholders over integer and text columns, and runs through
//! sqlx's `Any` driver. Only `sqlite.rs` and the migrations know which database it is.

mod bulletins;
mod cards;
mod decisions;
mod events;
mod learnings;
mod memory;
mod periods;
mod plans;
mod queue;
mod row;
mod sqlite;
mod teams;
mod tokens;
mod tx;
mod webhooks;
mod writer;

use std::{fs::File, path::Path, sync::Mutex};

use futures_util::future::BoxFuture;
use sqlx::AnyPool;
use tokio::{
    sync::{mpsc, oneshot},
    task::JoinHandle,
};

pub use cards::{About, CardJob, CardState, Lane, Page, Part};
pub use decisions::{Filter, Record};
pub use events::StoredEvent;
pub use periods::DigestClock;
pub use sqlite::{InUse, back_up};
pub use tx::{Change, Tx};
pub use webhooks::{Attempt, Endpoint, WebhookId, WebhookJob};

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

pub struct Store {
    reads: AnyPool,
    writes: mpsc::UnboundedSender<writer::Message>,
    /// The writer's task, and the lock that keeps a second server off the file.
    held: Mutex<Option<(JoinHandle<()>, File)>>,
}

impl Store {
    /// Opens and migrates the database. `announce` hears of each change once it is committed.
    pub async fn open(path: &Path, announce: impl Fn(Change) + Send + Sync + 'static) -> anyhow::Result<Self> {
        let (lock, connection, reads) = sqlite::open(path).await?;
        let (writes, queue) = mpsc::unbounded_channel();
        let task = tokio::spawn(writer::run(Tx::new(connection), queue, announce));
        Ok(Self { reads, writes, held: Mutex::new(Some((task, lock))) })
    }

    /// Runs `work` in a transaction, and returns once that is on disk. It runs to its end even if the
    /// caller goes away.
    ///
    /// Waiting writes share a commit, so `work` must refuse before it writes: an error after a write
    /// rolls back and fails them all.
    pub async fn write<T, E, F>(&self, work: F) -> std::result::Result<T, E>
    where
        F: for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, std::result::Result<T, E>> + Send + 'static,
        T: Send + 'static,
        E: From<Error> + std::fmt::Display + Send + 'static,
    {
        let (reply, result) = oneshot::channel();
        let stopped = || Error("the write was abandoned".to_owned());
        self.writes.send(writer::Message::job(work, reply)).map_err(|_| stopped())?;
        result.await.map_err(|_| stopped())?
    }

    /// Of all teams.
    pub async fn count_open(&self) -> Result<i64> {
        let query = sqlx::query("SELECT CAST(COALESCE(SUM(open_decisions), 0) AS BIGINT) FROM teams");
        row::only(&query.fetch_all(&self.reads).await?, |row| row.get())
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT id FROM teams LIMIT 1").fetch_all(&self.reads).await?;
        Ok(())
    }

    /// Finishes the waiting writes, and releases the file.
    pub async fn close(&self) {
        let held = self.held.lock().expect("not poisoned").take();
        if let Some((task, _lock)) = held {
            self.reads.close().await;
            if self.writes.send(writer::Message::Stop).is_ok() {
                task.await.ok();
            }
        }
    }
}
