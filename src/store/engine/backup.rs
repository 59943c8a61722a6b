//! Backing a SQLite file up while a server may be using it.

use std::{fs::File, path::Path};

use anyhow::{Context, ensure};
use sqlx::Connection;

use super::sqlite::connect_sqlx;

/// Copies the database as it is at one moment, without holding its writer up. Returns the copy's
/// count of decisions.
pub async fn back_up(database: &Path, to: &Path) -> anyhow::Result<i64> {
    ensure!(
        !to.exists(),
        "{} exists already; name a new file",
        to.display()
    );
    let database = database
        .canonicalize()
        .with_context(|| format!("there is no database at {}", database.display()))?;
    let target = std::path::absolute(to)?;
    let cannot_write = || format!("cannot write {}", to.display());
    let folder = target.parent().with_context(cannot_write)?;

    // The copy gets its name only once it is checked and on disk.
    let draft = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
    let mut source = connect_sqlx(&database).await?;
    sqlx::query("VACUUM INTO $1")
        .bind(draft.path().to_str().with_context(cannot_write)?)
        .execute(&mut source)
        .await
        .with_context(cannot_write)?;
    source.close().await?;

    let decisions = check(draft.path()).await?;
    draft.as_file().sync_all().with_context(cannot_write)?;
    draft
        .persist_noclobber(&target)
        .with_context(cannot_write)?;
    File::open(folder)?.sync_all()?;
    Ok(decisions)
}

/// Returns the copy's count of decisions, if it is sound.
async fn check(copy: &Path) -> anyhow::Result<i64> {
    let mut connection = connect_sqlx(copy).await?;
    let finding: String = sqlx::query_scalar("PRAGMA integrity_check(1)")
        .fetch_one(&mut connection)
        .await?;
    ensure!(
        finding == "ok",
        "the copy is damaged, so it was not kept: {finding}"
    );
    let decisions = sqlx::query_scalar("SELECT COUNT(*) FROM decisions")
        .fetch_one(&mut connection)
        .await?;
    connection.close().await?;
    Ok(decisions)
}
