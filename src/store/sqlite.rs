//! Opening a SQLite file.

use std::{
    fs::{File, OpenOptions, TryLockError},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, any::AnyConnectOptions, pool::PoolOptions};
use url::Url;

pub(super) const BEGIN: &str = "BEGIN IMMEDIATE";

const READERS: u32 = 4;

#[derive(Debug, thiserror::Error)]
#[error("another yourcall server is using {}; stop it, or set YOURCALL_DATA_DIR to another folder", .0.display())]
pub struct InUse(PathBuf);

/// Returns the lock to hold, the writer's connection, and the readers' pool.
pub(super) async fn open(path: &Path) -> anyhow::Result<(File, AnyConnection, AnyPool)> {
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

    sqlx::any::install_default_drivers();
    let file = Url::from_file_path(path).map_err(|()| anyhow!(cannot_open()))?;
    let options = format!("sqlite://{}", file.path()).parse::<AnyConnectOptions>()?.disable_statement_logging();
    let mut writer = options.connect().await.with_context(cannot_open)?;
    let durable = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
    sqlx::raw_sql(durable).execute(&mut writer).await.with_context(cannot_open)?;
    sqlx::migrate!("migrations/sqlite").run(&mut writer).await.with_context(cannot_open)?;
    let readers = PoolOptions::new().max_connections(READERS).test_before_acquire(false).connect_lazy_with(options);
    Ok((lock, writer, readers))
}

fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}
