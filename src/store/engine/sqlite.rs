//! Opening and copying a SQLite file.

use std::{
    fs::{File, OpenOptions, TryLockError},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use sqlx::{ConnectOptions, Connection, SqliteConnection, sqlite::SqliteConnectOptions};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard, Semaphore, SemaphorePermit};

use crate::store::explain_migration;

const READERS: usize = 4;

/// The connections that read, each opened at its first use. sqlx's pool pings a connection after every query,
/// which doubles the cost of a small one.
pub(in crate::store) struct Readers {
    options: SqliteConnectOptions,
    free: Semaphore,
    slots: [Mutex<Option<SqliteConnection>>; READERS],
}

pub(in crate::store) struct Reader<'a> {
    pub connection: MappedMutexGuard<'a, SqliteConnection>,
    _turn: SemaphorePermit<'a>,
}

impl Readers {
    pub async fn take(&self) -> sqlx::Result<Reader<'_>> {
        let turn = self
            .free
            .acquire()
            .await
            .map_err(|_| sqlx::Error::PoolClosed)?;
        // A turn leaves one free, though others may come and go while the slots are tried.
        let mut slot = self
            .slots
            .iter()
            .cycle()
            .find_map(|slot| slot.try_lock().ok())
            .expect("a cycle has no end");
        if slot.is_none() {
            *slot = Some(self.options.connect().await?);
        }
        Ok(Reader {
            connection: MutexGuard::map(slot, |it| it.as_mut().expect("opened above")),
            _turn: turn,
        })
    }

    pub async fn close(&self) {
        self.free.close();
        for slot in &self.slots {
            if let Some(connection) = slot.lock().await.take() {
                connection.close().await.ok();
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("another yourcall server is using {}; stop it, or set YOURCALL_DATA_DIR to another folder", .0.display())]
pub struct InUse(PathBuf);

/// Returns the lock to hold, the writer's connection, and the readers.
pub(in crate::store) async fn open(
    path: &Path,
) -> anyhow::Result<(File, SqliteConnection, Readers)> {
    let cannot_open = || format!("cannot open the database {}", path.display());
    if !path.exists() {
        private_file(path).with_context(cannot_open)?;
    }
    // The real path, so that two names for the file meet at one lock.
    let path = &path.canonicalize().with_context(cannot_open)?;
    let lock = private_file(&path.with_added_extension("lock")).with_context(cannot_open)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Err(InUse(path.clone()).into()),
        other => other.with_context(cannot_open)?,
    }

    let options = options(path);
    let mut writer = options.connect().await.with_context(cannot_open)?;
    // First, so that a file which is refused has not been changed.
    let migrated = sqlx::migrate!("migrations/sqlite").run(&mut writer).await;
    migrated
        .map_err(|error| explain_migration(error, &format!("the database {}", path.display())))?;
    // Erased text must not live on in free pages.
    let durable = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 4000;
                   PRAGMA temp_store = MEMORY";
    sqlx::raw_sql(durable)
        .execute(&mut writer)
        .await
        .with_context(cannot_open)?;
    Ok((
        lock,
        writer,
        Readers {
            options,
            free: Semaphore::new(READERS),
            slots: Default::default(),
        },
    ))
}

/// Copies the database as it is at one moment, without holding its writer up. Returns the copy's count of decisions.
pub async fn back_up(database: &Path, to: &Path) -> anyhow::Result<i64> {
    ensure!(
        !to.exists(),
        "{} exists already; name a new file",
        to.display()
    );
    let database = database
        .canonicalize()
        .with_context(|| format!("there is no database at {}", database.display()))?;
    let (to, cannot_write) = (std::path::absolute(to)?, || {
        format!("cannot write {}", to.display())
    });
    let folder = to.parent().with_context(cannot_write)?;
    let draft = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
    let mut source = options(&database).connect().await?;
    sqlx::query("VACUUM INTO $1")
        .bind(draft.path().to_str().with_context(cannot_write)?)
        .execute(&mut source)
        .await
        .with_context(cannot_write)?;
    source.close().await?;

    let mut copy = options(draft.path()).connect().await?;
    let verdict: String = sqlx::query_scalar("PRAGMA integrity_check(1)")
        .fetch_one(&mut copy)
        .await?;
    ensure!(
        verdict == "ok",
        "the copy is damaged, so it was not kept: {verdict}"
    );
    let decisions = sqlx::query_scalar("SELECT COUNT(*) FROM decisions")
        .fetch_one(&mut copy)
        .await?;
    copy.close().await?;
    draft.as_file().sync_all().with_context(cannot_write)?;
    draft.persist_noclobber(&to).with_context(cannot_write)?;
    File::open(folder)?.sync_all()?;
    Ok(decisions)
}

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .statement_cache_capacity(200)
        .disable_statement_logging()
}

fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}
