//! One query, row and connection type over both databases.

use std::{borrow::Cow, time::Duration};

use futures_util::TryStreamExt;
use sqlx::{
    Arguments, AssertSqlSafe, Database, Decode, Encode, Executor, IntoArguments, PgPool, Postgres,
    SqlSafeStr, SqlStr, Sqlite, SqliteConnection, Type,
    pool::PoolConnection,
    postgres::PgRow,
    query::Query,
    sqlite::{SqliteQueryResult, SqliteRow},
};

use super::sqlite::Readers;
use crate::store::{Error, Result};

/// A cut network gives no error, only silence.
const POSTGRES_PATIENCE: Duration = Duration::from_secs(60);

/// Longer runs of statements would be too various for the cache.
const MOST_DEFERRED: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::store) enum Value<'q> {
    Integer(Option<i64>),
    Text(Option<Cow<'q, str>>),
}

macro_rules! values {
    ($($from:ty: |$it:ident| $value:expr;)+) => {$(
        impl<'q> From<$from> for Value<'q> {
            fn from($it: $from) -> Self {
                $value
            }
        }
    )+};
}

values! {
    i64: |it| Self::Integer(Some(it));
    Option<i64>: |it| Self::Integer(it);
    &'q str: |it| Some(it).into();
    &'q String: |it| it.as_str().into();
    String: |it| Some(it).into();
    Option<&'q str>: |it| Self::Text(it.map(Cow::from));
    &'q Option<String>: |it| it.as_deref().into();
    Option<String>: |it| Self::Text(it.map(Cow::from));
}

pub(in crate::store) struct Sql<'q> {
    text: SqlStr,
    values: Vec<Value<'q>>,
    is_cached: bool,
}

pub(in crate::store) fn sql<'q>(text: impl SqlSafeStr) -> Sql<'q> {
    Sql {
        text: text.into_sql_str(),
        values: Vec::new(),
        is_cached: true,
    }
}

impl<'q> Sql<'q> {
    pub fn bind(mut self, value: impl Into<Value<'q>>) -> Self {
        self.values.push(value.into());
        self
    }

    /// For a text that will not come again.
    pub fn uncached(self) -> Self {
        Self {
            is_cached: false,
            ..self
        }
    }

    fn into_owned(self) -> Sql<'static> {
        let owned = |value| match value {
            Value::Integer(value) => Value::Integer(value),
            Value::Text(value) => value.map(Cow::into_owned).into(),
        };
        Sql {
            text: self.text,
            values: self.values.into_iter().map(owned).collect(),
            is_cached: self.is_cached,
        }
    }

    pub async fn fetch_all(self, pool: &Pool) -> Result<Vec<Row>> {
        match pool {
            Pool::Sqlite(readers) => {
                for_sqlite([self])
                    .rows(&mut *readers.take().await?.connection, Row::Sqlite)
                    .await
            }
            Pool::Postgres(pool) => Box::pin(in_time(self.rows(pool, Row::Postgres))).await,
        }
    }

    /// As `fetch_all`, for a query that finds a few rows by an index.
    pub async fn fetch_few(self, pool: &Pool) -> Result<Vec<Row>> {
        self.fetch_all(pool).await
    }

    async fn rows<'c, D: Driver>(
        self,
        from: impl Executor<'c, Database = D>,
        row: fn(D::Row) -> Row,
    ) -> Result<Vec<Row>> {
        Ok(from
            .fetch_all(self.query::<D>()?)
            .await?
            .into_iter()
            .map(row)
            .collect())
    }

    fn query<D: Driver>(self) -> Result<Query<'static, D, D::Arguments>> {
        let mut arguments = D::Arguments::default();
        arguments.reserve(self.values.len(), 0);
        for value in self.values {
            D::add(&mut arguments, value).map_err(|error| Error(error.to_string()))?;
        }
        Ok(sqlx::query_with(self.text, arguments).persistent(self.is_cached))
    }
}

/// The statements as one text, since each trip to a connection's thread costs more than a small statement does.
/// A parameter gets a `+`: SQLite plans around a bare one's value, and so would compile the statement again at each use.
fn for_sqlite<'q>(statements: impl IntoIterator<Item = Sql<'q>>) -> Sql<'q> {
    let (mut text, mut values, mut is_cached) = (String::with_capacity(1_024), Vec::new(), true);
    for statement in statements {
        let mut pieces = statement.text.as_str().split('$');
        text.extend(pieces.next());
        for piece in pieces {
            let (number, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            let number = values.len()
                + number
                    .parse::<usize>()
                    .expect("`$` only begins a parameter");
            text.extend(["+$", &number.to_string(), rest]);
        }
        text.push(';');
        values.extend(statement.values);
        is_cached &= statement.is_cached;
    }
    Sql {
        text: AssertSqlSafe(text).into_sql_str(),
        values,
        is_cached,
    }
}

trait Driver: Database<Arguments: IntoArguments<Self>> + sqlx::database::HasStatementCache {
    fn add(
        arguments: &mut Self::Arguments,
        value: Value,
    ) -> std::result::Result<(), sqlx::error::BoxDynError>;
}

impl<D> Driver for D
where
    D: Database<Arguments: IntoArguments<Self>> + sqlx::database::HasStatementCache,
    Option<i64>: for<'a> Encode<'a, D> + Type<D>,
    Option<String>: for<'a> Encode<'a, D> + Type<D>,
{
    fn add(
        arguments: &mut D::Arguments,
        value: Value,
    ) -> std::result::Result<(), sqlx::error::BoxDynError> {
        // PostgreSQL takes no NUL. Nothing stored has one, but a search may.
        let text = |text: Cow<str>| {
            if text.contains('\0') {
                text.replace('\0', "\u{fffd}")
            } else {
                text.into_owned()
            }
        };
        match value {
            Value::Integer(value) => arguments.add(value),
            Value::Text(value) => arguments.add(value.map(text)),
        }
    }
}

/// Callers box it, since it is large and would otherwise be part of every SQLite query's future.
async fn in_time<T>(query: impl Future<Output = Result<T>>) -> Result<T> {
    within(POSTGRES_PATIENCE, query).await
}

pub(in crate::store) async fn within<T>(
    patience: Duration,
    query: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::time::timeout(patience, query)
        .await
        .map_err(|_| Error("PostgreSQL did not reply".to_owned()))?
}

pub(in crate::store) enum Pool {
    Sqlite(Box<Readers>),
    Postgres(PgPool),
}

impl Pool {
    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

pub(in crate::store) enum Connection {
    /// With the statements that will go with the next.
    Sqlite(SqliteConnection, Vec<Sql<'static>>),
    /// It holds one of the pool's from a transaction's first statement to its end.
    Postgres(PgPool, Option<Box<PoolConnection<Postgres>>>),
}

async fn held<'c>(
    pool: &PgPool,
    slot: &'c mut Option<Box<PoolConnection<Postgres>>>,
) -> Result<&'c mut sqlx::PgConnection> {
    Ok(match slot {
        Some(connection) => connection,
        None => slot.insert(Box::new(pool.acquire().await?)),
    })
}

fn then<'q>(deferred: &mut Vec<Sql<'static>>, last: Sql<'q>) -> Vec<Sql<'q>> {
    let mut all: Vec<Sql<'q>> = std::mem::take(deferred);
    all.push(last);
    all
}

async fn last_result(
    connection: &mut SqliteConnection,
    statements: Vec<Sql<'_>>,
) -> Result<SqliteQueryResult> {
    let (mut results, mut last) = (connection.fetch_many(for_sqlite(statements).query()?), None);
    while let Some(result) = results.try_next().await? {
        last = result.left();
    }
    Ok(last.unwrap_or_default())
}

impl Connection {
    /// For a statement whose result is not needed. Its failure may be reported by a later one.
    pub async fn defer(&mut self, sql: Sql<'_>) -> Result<()> {
        match self {
            Self::Sqlite(_, deferred) if deferred.len() < MOST_DEFERRED => {
                deferred.push(sql.into_owned());
                Ok(())
            }
            _ => self.fetch_all(sql).await.map(drop),
        }
    }

    pub async fn fetch_all(&mut self, sql: Sql<'_>) -> Result<Vec<Row>> {
        match self {
            Self::Sqlite(connection, deferred) => {
                for_sqlite(then(deferred, sql))
                    .rows(connection, Row::Sqlite)
                    .await
            }
            Self::Postgres(pool, slot) => {
                Box::pin(in_time(async {
                    sql.rows(held(pool, slot).await?, Row::Postgres).await
                }))
                .await
            }
        }
    }

    /// Returns how many rows it changed.
    pub async fn execute(&mut self, sql: Sql<'_>) -> Result<u64> {
        match self {
            Self::Sqlite(connection, deferred) => Ok(last_result(connection, then(deferred, sql))
                .await?
                .rows_affected()),
            Self::Postgres(pool, slot) => {
                Box::pin(in_time(async {
                    Ok(held(pool, slot)
                        .await?
                        .execute(sql.query()?)
                        .await?
                        .rows_affected())
                }))
                .await
            }
        }
    }

    /// Returns the `id` of the one row that it inserts.
    pub async fn insert(&mut self, sql: Sql<'_>) -> Result<i64> {
        if let Self::Sqlite(connection, deferred) = self {
            // `RETURNING` would have SQLite build a temporary table.
            return Ok(last_result(connection, then(deferred, sql))
                .await?
                .last_insert_rowid());
        }
        let text = AssertSqlSafe(format!("{} RETURNING id", sql.text.as_str())).into_sql_str();
        super::row::only(&self.fetch_all(Sql { text, ..sql }).await?, |row| row.get())
    }

    /// Comes between two writes, whose statements together would be too various for the cache.
    pub async fn send_deferred(&mut self) -> Result<()> {
        match self {
            Self::Sqlite(connection, deferred) if deferred.len() > 1 => {
                last_result(connection, std::mem::take(deferred))
                    .await
                    .map(drop)
            }
            _ => Ok(()),
        }
    }

    pub async fn begin(&mut self) -> Result<()> {
        // The team's lock orders writes, so each statement must see what the last holder committed.
        let begin = if self.is_shared() {
            "BEGIN ISOLATION LEVEL READ COMMITTED"
        } else {
            "BEGIN IMMEDIATE"
        };
        self.defer(sql(begin)).await
    }

    pub async fn commit(&mut self) -> Result<()> {
        if self.is_shared() {
            // After a failed statement, PostgreSQL rolls back and calls that a commit. This would fail first.
            self.execute(sql(super::replicas::NOTIFY)).await?;
        }
        self.fetch_all(sql("COMMIT")).await?;
        if let Self::Postgres(_, slot) = self {
            *slot = None;
        }
        Ok(())
    }

    pub async fn rollback(&mut self) {
        match self {
            // This fails when the database has already rolled back by itself.
            Self::Sqlite(connection, deferred) => {
                deferred.clear();
                connection.execute("ROLLBACK").await.ok();
            }
            Self::Postgres(_, slot) => drop(slot.take().map(|connection| connection.detach())),
        }
    }

    /// Whether other servers may write too.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(..))
    }

    pub async fn close(self) {
        if let Self::Sqlite(connection, _) = self
            && let Err(error) = sqlx::Connection::close(connection).await
        {
            tracing::warn!(%error, "could not close the database");
        }
    }
}

pub(in crate::store) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

pub(in crate::store) trait Column<'r>:
    Decode<'r, Sqlite> + Type<Sqlite> + Decode<'r, Postgres> + Type<Postgres>
{
}
impl<'r, T: Decode<'r, Sqlite> + Type<Sqlite> + Decode<'r, Postgres> + Type<Postgres>> Column<'r>
    for T
{
}

impl Row {
    pub fn get<'r, T: Column<'r>>(&'r self, index: usize) -> Result<T> {
        Ok(match self {
            Self::Sqlite(row) => sqlx::Row::try_get(row, index)?,
            Self::Postgres(row) => sqlx::Row::try_get(row, index)?,
        })
    }

    pub fn value(&self, index: usize, is_integer: bool) -> Result<Value<'static>> {
        Ok(if is_integer {
            self.get::<Option<i64>>(index)?.into()
        } else {
            self.get::<Option<String>>(index)?.into()
        })
    }
}
