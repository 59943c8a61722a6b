//! A writer's connection, to either database.

use sqlx::{PgConnection, PgPool, Postgres, pool::PoolConnection};

use super::{Row, Sql, postgres, replicas, sql, sqlite};
use crate::store::Result;

pub enum Connection {
    /// Its calls block: see `sqlite_writer`.
    Sqlite(rusqlite::Connection),
    Postgres(Borrower),
}

/// Holds one of the pool's connections from a transaction's first statement to its end.
pub struct Borrower {
    pool: PgPool,
    borrowed: Option<Box<PoolConnection<Postgres>>>,
}

impl Borrower {
    async fn connection(&mut self) -> Result<&mut PgConnection> {
        let connection = match self.borrowed.take() {
            Some(connection) => connection,
            None => Box::new(self.pool.acquire().await?),
        };
        Ok(self.borrowed.insert(connection))
    }

    async fn fetch_all(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        postgres::fetch_all(self.connection().await?, query).await
    }

    async fn execute(&mut self, query: Sql<'_>) -> Result<u64> {
        postgres::execute(self.connection().await?, query).await
    }
}

impl Connection {
    pub fn from_pool(pool: PgPool) -> Self {
        Self::Postgres(Borrower {
            pool,
            borrowed: None,
        })
    }

    /// Whether other servers may write too.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub async fn fetch_all(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        match self {
            Self::Sqlite(connection) => sqlite::run(connection, &query),
            Self::Postgres(borrower) => postgres::in_time(borrower.fetch_all(query)).await,
        }
    }

    /// Returns how many rows the statement changed.
    pub async fn execute(&mut self, query: Sql<'_>) -> Result<u64> {
        match self {
            Self::Sqlite(connection) => {
                sqlite::run(connection, &query)?;
                Ok(connection.changes())
            }
            Self::Postgres(borrower) => postgres::in_time(borrower.execute(query)).await,
        }
    }

    pub async fn begin(&mut self) -> Result<()> {
        let begin = match self {
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            // A team's lock orders its writes, so a statement must see the last holder's commit.
            Self::Postgres(_) => "BEGIN ISOLATION LEVEL READ COMMITTED",
        };
        self.execute(sql(begin)).await?;
        Ok(())
    }

    pub async fn commit(&mut self) -> Result<()> {
        if self.is_shared() {
            // After a failed statement, PostgreSQL answers COMMIT by rolling back, with no error.
            // The notification does fail then, so it also guards the commit.
            self.execute(sql(replicas::NOTIFY)).await?;
        }
        self.execute(sql("COMMIT")).await?;
        if let Self::Postgres(borrower) = self {
            borrower.borrowed = None;
        }
        Ok(())
    }

    pub fn rollback(&mut self) {
        match self {
            Self::Sqlite(connection) => {
                // This fails, harmlessly, if SQLite has already rolled back by itself.
                connection.execute_batch("ROLLBACK").ok();
            }
            Self::Postgres(borrower) => {
                // The connection may be dead or in mid-query. Closing it rolls back in any case.
                if let Some(connection) = borrower.borrowed.take() {
                    drop(connection.detach());
                }
            }
        }
    }

    pub fn close(self) {
        if let Self::Sqlite(connection) = self
            && let Err((_, error)) = connection.close()
        {
            tracing::warn!(%error, "could not close the database");
        }
    }
}
