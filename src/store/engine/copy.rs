//! Moving from SQLite to PostgreSQL.

use std::path::Path;

use anyhow::{Context, ensure};
use futures_util::{StreamExt, TryStreamExt};
use sha2::{Digest, Sha256};
use sqlx::{AssertSqlSafe, PgConnection, QueryBuilder, SqliteConnection};

use super::{
    db::{Row, Value},
    postgres, sqlite,
};

const ROWS_PER_INSERT: usize = 200;

/// Copies every table into an empty database, and commits only if all of it reads back the same.
/// Returns each table's count of rows.
pub async fn copy(file: &Path, url: &str) -> anyhow::Result<Vec<(String, u64)>> {
    ensure!(file.exists(), "there is no database at {}", file.display());
    let (_lock, mut source, _) = sqlite::open(file).await?;
    let mut target = postgres::open(url).await?.begin().await?;
    sqlx::raw_sql("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK teams")
        .execute(&mut *target)
        .await?;
    let teams: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM teams")
        .fetch_one(&mut *target)
        .await?;
    ensure!(
        teams == 0,
        "that PostgreSQL database has been used by yourcall already; name an empty one"
    );

    // In the order of their creation, so that a row follows those that it refers to.
    let names = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_sqlx*' ORDER BY rowid";
    let mut counts = Vec::new();
    for name in sqlx::query_scalar::<_, String>(names)
        .fetch_all(&mut source)
        .await?
    {
        let columns =
            sqlx::query_as("SELECT name, type = 'INTEGER' FROM pragma_table_info($1)").bind(&name);
        let table = Table {
            columns: columns.fetch_all(&mut source).await?,
            name,
        };
        let rows = table
            .copy(&mut source, &mut target)
            .await
            .with_context(|| format!("cannot copy `{}`, so nothing was copied", table.name))?;
        counts.push((table.name, rows));
    }
    for (table, last) in
        sqlx::query_as::<_, (String, i64)>("SELECT name, seq FROM sqlite_sequence WHERE seq > 0")
            .fetch_all(&mut source)
            .await?
    {
        sqlx::query("SELECT setval(pg_get_serial_sequence($1, 'id'), $2)")
            .bind(table)
            .bind(last)
            .execute(&mut *target)
            .await?;
    }
    target.commit().await?;
    Ok(counts)
}

struct Table {
    name: String,
    /// Each with whether it holds integers.
    columns: Vec<(String, bool)>,
}

/// Equal for the same rows in any order.
#[derive(Default, PartialEq)]
struct Checksum {
    rows: u64,
    sum: u128,
}

impl Table {
    async fn copy(
        &self,
        source: &mut SqliteConnection,
        target: &mut PgConnection,
    ) -> anyhow::Result<u64> {
        let names = self
            .columns
            .iter()
            .map(|(name, _)| name.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let select = || AssertSqlSafe(format!("SELECT {names} FROM {}", self.name));
        let (mut sent, mut stored) = (Checksum::default(), Checksum::default());
        let mut chunks = sqlx::query(select()).fetch(source).chunks(ROWS_PER_INSERT);
        while let Some(chunk) = chunks.next().await {
            let rows = chunk
                .into_iter()
                .map(|row| self.read(&Row::Sqlite(row?), &mut sent))
                .collect::<anyhow::Result<Vec<_>>>()?;
            let mut insert = QueryBuilder::new(format!("INSERT INTO {} ({names}) ", self.name));
            insert.push_values(rows, |mut tuple, row| {
                for value in row {
                    match value {
                        Value::Integer(value) => tuple.push_bind(value),
                        Value::Text(value) => tuple.push_bind(value.map(String::from)),
                    };
                }
            });
            insert.build().execute(&mut *target).await?;
        }
        let mut rows = sqlx::query(select()).fetch(target);
        while let Some(row) = rows.try_next().await? {
            self.read(&Row::Postgres(row), &mut stored)?;
        }
        ensure!(
            sent == stored,
            "{} rows were sent, and {} came back, not all the same",
            sent.rows,
            stored.rows
        );
        Ok(sent.rows)
    }

    fn read(&self, row: &Row, checksum: &mut Checksum) -> anyhow::Result<Vec<Value<'static>>> {
        let values = self
            .columns
            .iter()
            .enumerate()
            .map(|(index, &(_, is_integer))| row.value(index, is_integer));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        checksum.rows += 1;
        checksum.sum = checksum.sum.wrapping_add(u128::from_le_bytes(
            Sha256::digest(format!("{values:?}"))[..16].try_into()?,
        ));
        Ok(values)
    }
}
