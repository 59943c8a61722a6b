//! The writers. Writes that wait together are committed together, so they share one sync.

use std::{collections::VecDeque, fmt::Display, panic::AssertUnwindSafe, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use sqlx::PgPool;
use tokio::sync::{RwLock, RwLockWriteGuard, oneshot};
use tokio_util::task::TaskTracker;
use tracing::{Instrument, Span};

use super::{connection::Connection, pace::Pace, queue, sqlite_writer};
use crate::{
    domain::TeamId,
    store::{Announce, Change, Error, Result, Tx},
};

pub(super) const MOST_WRITES_PER_COMMIT: usize = 128;
/// How many teams a replica may write at once.
const POSTGRES_WRITERS: usize = 4;

pub(super) type Queue = queue::Queue<Option<TeamId>, Write>;

/// A write that waits for its turn.
pub(super) struct Write {
    run: Run,
    /// A child of the caller's span.
    span: Span,
}

/// Is given the transaction, or the reason why the write cannot run.
type Run = Box<dyn for<'a> FnOnce(Result<&'a mut Tx>) -> BoxFuture<'a, Finished> + Send>;

/// Is told how the commit went, and hands the write's result to its caller.
type Reply = Box<dyn FnOnce(Result<()>) + Send>;

/// A write that has run, and waits for its commit.
struct Finished {
    /// The message of the error that it ended in, if any.
    error: Option<String>,
    reply: Reply,
}

/// The running writers, and the queue that they serve.
pub struct Writers {
    queue: Arc<Queue>,
    running: TaskTracker,
    /// Each transaction holds a share of it.
    gate: Arc<RwLock<()>>,
}

impl Writers {
    fn new() -> Self {
        Self {
            queue: Arc::new(Queue::new()),
            running: TaskTracker::new(),
            gate: Arc::default(),
        }
    }

    /// Starts the one writer.
    pub fn for_sqlite(connection: rusqlite::Connection, pace: Pace, announce: Announce) -> Self {
        let writers = Self::new();
        let writer = Writer {
            tx: Tx::new(Connection::Sqlite(connection)),
            queue: writers.queue.clone(),
            gate: writers.gate.clone(),
            teams_per_commit: MOST_WRITES_PER_COMMIT,
            announce,
        };
        writers.running.spawn(sqlite_writer::run(writer, pace));
        writers
    }

    pub fn for_postgres(pool: &PgPool, announce: &Announce) -> Self {
        let writers = Self::new();
        for _ in 0..POSTGRES_WRITERS {
            let writer = Writer {
                tx: Tx::new(Connection::from_pool(pool.clone())),
                queue: writers.queue.clone(),
                gate: writers.gate.clone(),
                // Two replicas that locked the same teams in different orders would deadlock.
                teams_per_commit: 1,
                announce: announce.clone(),
            };
            writers.running.spawn(writer.run_on_postgres());
        }
        writers
    }

    /// Queues the work. Its result arrives once its commit is on disk, or has failed.
    pub fn submit<T, E, F>(
        &self,
        team: Option<TeamId>,
        work: F,
    ) -> oneshot::Receiver<std::result::Result<T, E>>
    where
        F: for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, std::result::Result<T, E>> + Send + 'static,
        T: Send + 'static,
        E: From<Error> + Display + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let run: Run = Box::new(move |tx| {
            Box::pin(async move {
                let result = match tx {
                    Ok(tx) => work(tx).await,
                    Err(error) => Err(error.into()),
                };
                let error = result.as_ref().err().map(ToString::to_string);
                // A refusal waits for the commit too, since it may rest on an earlier write in it.
                let reply: Reply = Box::new(move |committed| {
                    sender.send(committed.map_err(E::from).and(result)).ok();
                });
                Finished { error, reply }
            })
        });
        let span = tracing::debug_span!("write", team_id = team.map(|team| team.0));
        self.queue.push(team, Write { run, span });
        receiver
    }

    /// Has writes wait in the queue until the result is dropped.
    pub async fn pause(&self) -> RwLockWriteGuard<'_, ()> {
        self.gate.write().await
    }

    /// Refuses new writes, and waits for those in the queue.
    pub async fn finish(&self) {
        self.queue.close();
        self.running.close();
        self.running.wait().await;
    }
}

impl Drop for Writers {
    /// Ends the writers, and so lets go of their connections.
    fn drop(&mut self) {
        self.queue.close();
    }
}

pub(super) struct Writer {
    pub tx: Tx,
    pub queue: Arc<Queue>,
    pub gate: Arc<RwLock<()>>,
    teams_per_commit: usize,
    announce: Announce,
}

impl Writer {
    async fn run_on_postgres(mut self) {
        while let Some(team) = self.queue.hold().await {
            let _share = self.gate.clone().read_owned().await;
            self.tx.begin().await;
            self.transact(team).await;
        }
        self.tx.close();
    }

    /// Runs the held team's waiting writes in the transaction that has just begun, or failed to.
    /// More teams may join it meanwhile. Releases them all, and returns how many writes there were.
    pub async fn transact(&mut self, team: Option<TeamId>) -> usize {
        let mut teams = VecDeque::from([team]);
        let commit_span = tracing::debug_span!("commit");
        let mut replies = Vec::new();
        let has_begun = !self.tx.has_failed();
        while replies.len() < MOST_WRITES_PER_COMMIT
            && let Some((team, write)) = self.queue.pop(&mut teams, self.teams_per_commit)
        {
            commit_span.follows_from(&write.span);
            if let Some(reply) = self.run_write(team, write.run).instrument(write.span).await {
                replies.push(reply);
            }
            // After a write fails, the rest get a new transaction. If none could begin, they are
            // all told now, rather than each waiting for the same timeout in turn.
            if has_begun && self.tx.has_failed() {
                break;
            }
        }

        let writes = replies.len();
        let commit = self.commit(&teams, writes);
        let committed = commit.instrument(commit_span).await;
        for reply in replies {
            reply(committed.clone());
        }
        self.queue.release(teams);
        writes
    }

    /// Returns None if the write panicked, which its caller learns from the dropped reply.
    async fn run_write(&mut self, team: Option<TeamId>, run: Run) -> Option<Reply> {
        let tx = self.tx.start_write(team).await.map(|()| &mut self.tx);
        let Ok(finished) = AssertUnwindSafe(run(tx)).catch_unwind().await else {
            self.tx.fail(Error::WritePanicked);
            return None;
        };
        // The error's message stays out of the log, since a refusal may quote the request.
        tracing::debug!(succeeded = finished.error.is_none(), "ran a write");
        if let Some(error) = finished.error
            && self.tx.has_written()
        {
            self.tx.fail(Error::HalfWritten(error));
        }
        Some(finished.reply)
    }

    /// Commits and announces the changes, or else rolls back.
    async fn commit(&mut self, teams: &VecDeque<Option<TeamId>>, writes: usize) -> Result<()> {
        match self.tx.commit().await {
            Ok(mut changes) => {
                tracing::debug!(writes, "committed");
                // A pipeline that waits for an answer is woken before anything is logged or drawn.
                changes.sort_by_key(|change| !matches!(change, Change::Decision(_)));
                for change in changes {
                    (self.announce)(change);
                }
                Ok(())
            }
            Err(error) => {
                let team_ids: Vec<i64> = teams.iter().flatten().map(|team| team.0).collect();
                tracing::error!(%error, ?team_ids, writes, "rolled back");
                self.tx.rollback();
                Err(error)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use crate::{
        config::Database,
        domain::Timestamp,
        store::{Error, Result, Store},
    };

    async fn open(folder: &tempfile::TempDir) -> Store {
        let database = Database::Sqlite(folder.path().join("test.db"));
        Store::open(&database, |_| {}).await.unwrap()
    }

    /// A write that adds a team, and then ends as `end` does.
    async fn add_team(store: &Store, name: &'static str, end: fn() -> Result<()>) -> Result<()> {
        let write = store.write(None, move |tx| {
            Box::pin(async move {
                tx.insert_team(name, Timestamp::UNIX_EPOCH).await?;
                end()
            })
        });
        write.await
    }

    async fn team_names(store: &Store) -> Vec<String> {
        let teams = store.teams().await.unwrap();
        teams.into_iter().map(|team| team.name).collect()
    }

    #[tokio::test]
    async fn a_write_that_fails_or_panics_leaves_nothing_and_the_writer_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder).await;

        let failed = add_team(&store, "failed", || Err(Error::TimedOut)).await;
        assert!(matches!(failed, Err(Error::HalfWritten(_))));
        let panicked = add_team(&store, "panicked", || panic!("on purpose")).await;
        assert!(matches!(panicked, Err(Error::Abandoned)));
        add_team(&store, "kept", || Ok(())).await.unwrap();

        assert_eq!(team_names(&store).await, ["kept"]);
    }

    #[tokio::test]
    async fn a_failed_statement_fails_the_commit_with_its_cause_even_if_the_write_ignores_it() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder).await;

        let write = store.write(None, |tx| {
            Box::pin(async move {
                for name in ["twice", "twice", "later"] {
                    tx.insert_team(name, Timestamp::UNIX_EPOCH).await.ok();
                }
                Ok::<(), Error>(())
            })
        });

        let error = write.await.unwrap_err();
        assert!(error.source().unwrap().to_string().contains("UNIQUE"));
        assert!(team_names(&store).await.is_empty());
    }

    #[tokio::test]
    async fn the_write_ahead_log_stays_short() {
        const MIB: u64 = 1024 * 1024;
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder).await;

        for number in 0..32 {
            // With its index entry, a team of this name takes 2 MiB.
            let name = format!("{number}{}", "x".repeat(MIB as usize));
            let write = store.write(None, move |tx| {
                Box::pin(async move { tx.insert_team(&name, Timestamp::UNIX_EPOCH).await })
            });
            write.await.unwrap();
        }

        let size = |name: &str| folder.path().join(name).metadata().unwrap().len();
        assert!(size("test.db") > 40 * MIB);
        assert!(size("test.db-wal") < 20 * MIB);
    }

    #[tokio::test]
    async fn a_closed_store_refuses_work_and_lets_go_of_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder).await;
        add_team(&store, "early", || Ok(())).await.unwrap();

        store.close().await;

        let late = add_team(&store, "late", || Ok(())).await;
        assert!(matches!(late, Err(Error::Abandoned)));
        assert!(matches!(store.ping().await, Err(Error::Closed)));
        assert_eq!(team_names(&open(&folder).await).await, ["early"]);
    }
}
