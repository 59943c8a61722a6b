//! Opening a SQLite file, and running a statement on it.
//!
//! Queries go through rusqlite, which calls SQLite on the caller's thread. sqlx sends each one to
//! another thread, which costs more than a small statement does, so it only migrates and copies.

use std::{
    fs::{File, OpenOptions, TryLockError},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Context;
use rusqlite::{Connection, OpenFlags, Statement, config::DbConfig};
use sqlx::{ConnectOptions, Connection as _, SqliteConnection, sqlite::SqliteConnectOptions};

use super::{Row, Sql, Value, migrations};
use crate::store::Result;

/// How long to wait for a lock that another program holds.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
const CACHED_STATEMENTS: usize = 200;
/// The length of the write-ahead log, in pages, from which it is moved into the database.
const LONG_LOG: i64 = 4_000;
const OWNER_ONLY: u32 = 0o600;

/// `secure_delete` keeps erased text from living on in free pages.
const WRITER_PRAGMAS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA wal_autocheckpoint = 0;
    PRAGMA temp_store = MEMORY;
";

#[derive(Debug, thiserror::Error)]
#[error(
    "another yourcall server is using {}; stop it, or set YOURCALL_DATA_DIR to another folder",
    .0.display()
)]
pub struct InUse(PathBuf);

/// A migrated database, which no other server can open while `lock` is held.
pub struct LockedFile {
    pub path: PathBuf,
    pub lock: File,
}

/// Creates the file if there is none. A file that is refused is left unchanged.
pub async fn lock_and_migrate(path: &Path) -> anyhow::Result<LockedFile> {
    let context = || cannot_open(path);
    if !path.exists() {
        private_file(path).with_context(context)?;
    }
    // The real path, so that two names for the file meet at one lock.
    let path = path.canonicalize().with_context(context)?;
    let lock = private_file(&path.with_added_extension("lock")).with_context(context)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => return Err(InUse(path).into()),
        other => other.with_context(context)?,
    }

    let mut connection = connect_sqlx(&path).await.with_context(context)?;
    let migrated = migrations::for_sqlite().run(&mut connection).await;
    let name = format!("the database {}", path.display());
    migrated.map_err(|error| migrations::explain(error, &name))?;
    connection.close().await.with_context(context)?;
    Ok(LockedFile { path, lock })
}

impl LockedFile {
    pub fn connect_writer(&self) -> anyhow::Result<Connection> {
        let context = || cannot_open(&self.path);
        let connection = connect(&self.path).with_context(context)?;
        connection
            .execute_batch(WRITER_PRAGMAS)
            .with_context(context)?;
        Ok(connection)
    }
}

fn cannot_open(path: &Path) -> String {
    format!("cannot open the database {}", path.display())
}

fn private_file(path: &Path) -> std::io::Result<File> {
    OpenOptions::new()
        .mode(OWNER_ONLY)
        .create(true)
        .append(true)
        .open(path)
}

pub(super) async fn connect_sqlx(path: &Path) -> sqlx::Result<SqliteConnection> {
    SqliteConnectOptions::new()
        .filename(path)
        .disable_statement_logging()
        .connect()
        .await
}

pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Without the "query planner stability guarantee", SQLite plans around the value of a
    // parameter such as `LIMIT $2`, and so compiles the statement again at each use.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

/// Without the wait, a statement that meets another program's lock fails at once.
pub(super) fn wait_for_locks(connection: &Connection, waits: bool) {
    let timeout = if waits { BUSY_TIMEOUT } else { Duration::ZERO };
    // This fails only on a closed connection, which the next statement reports.
    connection.busy_timeout(timeout).ok();
}

/// Whether the write-ahead log is long, and has pages that the database lacks.
pub(super) fn needs_checkpoint(connection: &Connection) -> bool {
    let counts = connection.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| {
        Ok((row.get::<_, i64>(1)?, row.get::<_, i64>(2)?))
    });
    // After an error, the checkpoint is tried, and reports it.
    counts.map_or(true, |(logged, moved)| logged >= LONG_LOG && moved < logged)
}

/// Moves the log's pages into the database. SQLite would do so by itself, but within a commit,
/// whose callers would wait for it.
pub(super) fn checkpoint(connection: &Connection) {
    if let Err(error) = connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(())) {
        tracing::warn!(%error, "could not move the write-ahead log into the database");
    }
}

/// Blocks until the statement has run, and returns its rows, if it has any.
pub(super) fn run(connection: &Connection, query: &Sql) -> Result<Vec<Row>> {
    let text = query.text.as_str();
    if query.is_cached {
        run_prepared(&mut *connection.prepare_cached(text)?, &query.values)
    } else {
        run_prepared(&mut connection.prepare(text)?, &query.values)
    }
}

fn run_prepared(statement: &mut Statement, values: &[Value]) -> Result<Vec<Row>> {
    bind(statement, values)?;
    let width = statement.column_count();
    let mut rows = Vec::new();
    let mut cursor = statement.raw_query();
    while let Some(row) = cursor.next()? {
        let mut columns = Vec::with_capacity(width);
        for index in 0..width {
            columns.push(row.get(index)?);
        }
        rows.push(Row::Sqlite(columns));
    }
    Ok(rows)
}

/// To SQLite, `$2` is only a name: it numbers parameters in the order in which they first appear.
fn bind(statement: &mut Statement, values: &[Value]) -> rusqlite::Result<()> {
    for position in 1..=statement.parameter_count() {
        let name = statement.parameter_name(position).unwrap_or_default();
        match value_named(name, values) {
            Some(Value::Integer(number)) => statement.raw_bind_parameter(position, number)?,
            Some(Value::Text(text)) => statement.raw_bind_parameter(position, text.as_deref())?,
            None => return Err(rusqlite::Error::InvalidParameterName(name.to_owned())),
        }
    }
    Ok(())
}

fn value_named<'v, 'q>(name: &str, values: &'v [Value<'q>]) -> Option<&'v Value<'q>> {
    let number: usize = name.strip_prefix('$')?.parse().ok()?;
    values.get(number.checked_sub(1)?)
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use rusqlite::StatementStatus;

    use super::*;
    use crate::store::engine::{row, sql};

    async fn writer(folder: &tempfile::TempDir) -> Connection {
        let file = lock_and_migrate(&folder.path().join("test.db")).await;
        file.unwrap().connect_writer().unwrap()
    }

    #[tokio::test]
    async fn parameters_are_bound_by_their_numbers_and_none_may_be_missing() {
        let folder = tempfile::tempdir().unwrap();
        let connection = writer(&folder).await;
        let query = || sql("SELECT $3 || $1 || $3").bind("a").bind("unused");

        let rows = run(&connection, &query().bind("c")).unwrap();
        assert_eq!(row::only(&rows, |row| row.get::<String>()).unwrap(), "cac");

        let error = run(&connection, &query()).err().unwrap();
        assert!(error.source().unwrap().to_string().contains("$3"));
    }

    #[tokio::test]
    async fn a_statement_is_compiled_once_whatever_its_parameters() {
        let folder = tempfile::tempdir().unwrap();
        let connection = writer(&folder).await;
        let text = "SELECT number FROM decisions
                    WHERE team_id = $1 AND theme = $2 AND searchable LIKE $2 LIMIT $1";
        for number in 1..4_i64 {
            let query = sql(text).bind(number).bind(format!("word{number}%"));
            run(&connection, &query).unwrap();
        }
        let statement = connection.prepare_cached(text).unwrap();
        assert_eq!(statement.get_status(StatementStatus::Run), 3);
        assert_eq!(statement.get_status(StatementStatus::RePrepare), 0);
    }

    #[tokio::test]
    async fn the_writer_syncs_each_commit_and_overwrites_what_it_deletes() {
        let folder = tempfile::tempdir().unwrap();
        let connection = writer(&folder).await;
        let query = sql(
            "SELECT journal_mode, synchronous, secure_delete, foreign_keys
             FROM pragma_journal_mode, pragma_synchronous,
                 pragma_secure_delete, pragma_foreign_keys",
        );
        let rows = run(&connection, &query).unwrap();
        let mut row = row::Columns::of(&rows[0]);
        const FULL: u32 = 2;
        assert_eq!(row.get::<&str>().unwrap(), "wal");
        assert_eq!(row.count().unwrap(), FULL);
        assert!(row.flag().unwrap(), "secure_delete");
        assert!(row.flag().unwrap(), "foreign_keys");
    }
}
