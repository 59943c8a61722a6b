//! Moving from SQLite to PostgreSQL.

use std::path::Path;

use anyhow::{Context, ensure};
use futures_util::{StreamExt, TryStreamExt};
use sha2::{Digest, Sha256};
use sqlx::{
    AssertSqlSafe, ColumnIndex, Decode, PgConnection, QueryBuilder, SqliteConnection, Type,
};

use super::{Value, postgres, sqlite};

const ROWS_PER_INSERT: usize = 200;

/// Copies every table into an empty database, and commits only if all of it reads back the same.
/// Returns each table's name and count of rows.
pub async fn copy(path: &Path, url: &str) -> anyhow::Result<Vec<(String, u64)>> {
    ensure!(path.exists(), "there is no database at {}", path.display());
    let file = sqlite::lock_and_migrate(path).await?;
    let mut source = sqlite::connect_sqlx(&file.path).await?;
    let mut target = postgres::open(url).await?.begin().await?;
    lock_empty(&mut target).await?;

    let mut counts = Vec::new();
    for table in tables(&mut source).await? {
        let rows = table
            .copy(&mut source, &mut target)
            .await
            .with_context(|| format!("cannot copy `{}`, so nothing was copied", table.name))?;
        counts.push((table.name, rows));
    }
    copy_sequences(&mut source, &mut target).await?;
    target.commit().await?;
    Ok(counts)
}

/// Keeps servers out of the target until the commit, and refuses one that has been used.
async fn lock_empty(target: &mut PgConnection) -> anyhow::Result<()> {
    sqlx::raw_sql("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK teams")
        .execute(&mut *target)
        .await?;
    let teams: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM teams")
        .fetch_one(target)
        .await?;
    ensure!(
        teams == 0,
        "that PostgreSQL database has been used by yourcall already; name an empty one"
    );
    Ok(())
}

/// In the order of their creation, so that a row follows the rows that it refers to.
async fn tables(source: &mut SqliteConnection) -> sqlx::Result<Vec<Table>> {
    let text = "
        SELECT name FROM sqlite_schema
        WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_sqlx*'
        ORDER BY rowid";
    let names: Vec<String> = sqlx::query_scalar(text).fetch_all(&mut *source).await?;
    let mut tables = Vec::new();
    for name in names {
        let columns = sqlx::query_as("SELECT name, type = 'INTEGER' FROM pragma_table_info($1)")
            .bind(&name)
            .fetch_all(&mut *source)
            .await?;
        let columns = columns
            .into_iter()
            .map(|(name, is_integer)| Column { name, is_integer })
            .collect();
        tables.push(Table { name, columns });
    }
    Ok(tables)
}

/// Makes new ids go on from the last that SQLite gave out.
async fn copy_sequences(
    source: &mut SqliteConnection,
    target: &mut PgConnection,
) -> sqlx::Result<()> {
    let query = sqlx::query_as("SELECT name, seq FROM sqlite_sequence WHERE seq > 0");
    let sequences: Vec<(String, i64)> = query.fetch_all(source).await?;
    for (table, last_id) in sequences {
        sqlx::query("SELECT setval(pg_get_serial_sequence($1, 'id'), $2)")
            .bind(table)
            .bind(last_id)
            .execute(&mut *target)
            .await?;
    }
    Ok(())
}

struct Table {
    name: String,
    columns: Vec<Column>,
}

struct Column {
    name: String,
    /// Otherwise it holds text.
    is_integer: bool,
}

impl Table {
    /// Returns the count of rows.
    async fn copy(
        &self,
        source: &mut SqliteConnection,
        target: &mut PgConnection,
    ) -> anyhow::Result<u64> {
        let mut sent = Checksum::default();
        let mut chunks = sqlx::query(self.select())
            .fetch(source)
            .chunks(ROWS_PER_INSERT);
        while let Some(chunk) = chunks.next().await {
            let mut rows = Vec::new();
            for row in chunk {
                let values = self.values(&row?)?;
                sent.add(&values);
                rows.push(values);
            }
            self.insert(rows, target).await?;
        }

        let mut stored = Checksum::default();
        let mut rows = sqlx::query(self.select()).fetch(target);
        while let Some(row) = rows.try_next().await? {
            stored.add(&self.values(&row)?);
        }
        ensure!(
            sent == stored,
            "{} rows were sent, and {} came back, not all the same",
            sent.rows,
            stored.rows
        );
        Ok(sent.rows)
    }

    fn column_names(&self) -> String {
        let names = self.columns.iter().map(|column| column.name.as_str());
        names.collect::<Vec<_>>().join(", ")
    }

    fn select(&self) -> AssertSqlSafe<String> {
        AssertSqlSafe(format!("SELECT {} FROM {}", self.column_names(), self.name))
    }

    async fn insert(
        &self,
        rows: Vec<Vec<Value<'static>>>,
        target: &mut PgConnection,
    ) -> sqlx::Result<()> {
        let start = format!("INSERT INTO {} ({}) ", self.name, self.column_names());
        let mut insert = QueryBuilder::new(start);
        insert.push_values(rows, |mut tuple, row| {
            for value in row {
                match value {
                    Value::Integer(number) => tuple.push_bind(number),
                    Value::Text(text) => tuple.push_bind(text.map(String::from)),
                };
            }
        });
        insert.build().execute(target).await?;
        Ok(())
    }

    /// Reads a row from either database.
    fn values<R: sqlx::Row>(&self, row: &R) -> sqlx::Result<Vec<Value<'static>>>
    where
        usize: ColumnIndex<R>,
        Option<i64>: for<'r> Decode<'r, R::Database> + Type<R::Database>,
        Option<String>: for<'r> Decode<'r, R::Database> + Type<R::Database>,
    {
        let mut values = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            if column.is_integer {
                values.push(row.try_get::<Option<i64>, _>(index)?.into());
            } else {
                values.push(row.try_get::<Option<String>, _>(index)?.into());
            }
        }
        Ok(values)
    }
}

/// Equal for the same rows in any order.
#[derive(Default, PartialEq)]
struct Checksum {
    rows: u64,
    sum: u128,
}

impl Checksum {
    fn add(&mut self, row: &[Value]) {
        let digest = Sha256::digest(format!("{row:?}"));
        let start = digest
            .first_chunk()
            .expect("a digest is longer than a u128");
        self.rows += 1;
        self.sum = self.sum.wrapping_add(u128::from_le_bytes(*start));
    }
}
