//! Opening a PostgreSQL database, and running a statement on it.

use std::{borrow::Cow, pin::Pin, time::Duration};

use anyhow::{anyhow, ensure};
use sqlx::{
    ConnectOptions, Connection, Executor, PgConnection, PgExecutor, PgPool, Postgres,
    postgres::{PgArguments, PgConnectOptions, PgPoolOptions},
    query::Query,
};

use super::{Row, Sql, Value, migrations};
use crate::store::{Error, Result};

const MOST_CONNECTIONS: u32 = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A cut network gives no error, only silence.
const QUERY_TIMEOUT: Duration = Duration::from_secs(60);
/// Version 14, which added the `idle_session_timeout` that leases rely on.
const OLDEST_VERSION: u32 = 140_000;

/// Makes a replica that freezes inside a transaction let go of the team. It is set after connecting,
/// since PgBouncer takes no settings at the start.
const SET_TIMEOUT: &str = "SET idle_in_transaction_session_timeout = '15s'";
/// What sqlx reads of a URL. It would pass over any other, such as a misspelt `sslmode`.
const PARAMETERS: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey ssl-key \
    statement-cache-capacity host hostaddr port dbname user password application_name options";

/// Migrates the database, and returns a pool for reads and writes.
pub async fn open(url: &str) -> anyhow::Result<PgPool> {
    let options = connect_options(url)?;
    let name = format!(
        "the PostgreSQL database {} on {}",
        options.get_database().unwrap_or(options.get_username()),
        options.get_host()
    );
    let mut connection = tokio::time::timeout(CONNECT_TIMEOUT, options.connect())
        .await
        .map_err(|_| anyhow!("{name} does not reply"))?
        .map_err(|error| anyhow!("cannot open {name}: {error}"))?;
    check_server(&mut connection, &name).await?;
    let migrated = migrations::for_postgres().run(&mut connection).await;
    migrated.map_err(|error| migrations::explain(error, &name))?;
    connection.close().await?;
    Ok(PgPoolOptions::new()
        .max_connections(MOST_CONNECTIONS)
        .acquire_timeout(CONNECT_TIMEOUT)
        .after_connect(|connection, _| {
            Box::pin(async move { connection.execute(SET_TIMEOUT).await.map(drop) })
        })
        .connect_lazy_with(options))
}

fn connect_options(url: &str) -> anyhow::Result<PgConnectOptions> {
    // The parser's own message is left out, since it may quote the password.
    let options: PgConnectOptions = url.parse().map_err(|_| {
        anyhow!(
            "the PostgreSQL URL cannot be read; write it like postgres://user:password@host/name"
        )
    })?;
    for (name, _) in url::Url::parse(url)?.query_pairs() {
        let is_known =
            PARAMETERS.split(' ').any(|known| known == name) || name.starts_with("options[");
        ensure!(
            is_known,
            "the PostgreSQL URL has the unknown parameter `{name}`; it may have {PARAMETERS}"
        );
    }
    Ok(options
        .extra_float_digits(None)
        .application_name("yourcall")
        .disable_statement_logging())
}

async fn check_server(connection: &mut PgConnection, name: &str) -> anyhow::Result<()> {
    let encoding: String = sqlx::query_scalar("SHOW server_encoding")
        .fetch_one(&mut *connection)
        .await?;
    ensure!(
        encoding == "UTF8",
        "{name} has the encoding {encoding}; create one with UTF8"
    );
    ensure!(
        connection.server_version_num() >= Some(OLDEST_VERSION),
        "{name} must be of version 14 or later"
    );
    Ok(())
}

pub(super) async fn fetch_all(executor: impl PgExecutor<'_>, query: Sql<'_>) -> Result<Vec<Row>> {
    let rows = executor.fetch_all(bound(query)).await?;
    Ok(rows.into_iter().map(Row::Postgres).collect())
}

/// Returns how many rows the statement changed.
pub(super) async fn execute(connection: &mut PgConnection, query: Sql<'_>) -> Result<u64> {
    Ok(bound(query).execute(connection).await?.rows_affected())
}

fn bound(query: Sql<'_>) -> Query<'static, Postgres, PgArguments> {
    let mut bound = sqlx::query(query.text).persistent(query.is_cached);
    for value in query.values {
        bound = match value {
            Value::Integer(number) => bound.bind(number),
            Value::Text(text) => bound.bind(text.map(Cow::into_owned)),
        };
    }
    bound
}

/// Gives up on a query that gets no reply. The future is boxed because it is large, and would
/// otherwise be part of every caller's future, on SQLite too.
pub(super) fn in_time<T>(
    query: impl Future<Output = Result<T>>,
) -> Pin<Box<impl Future<Output = Result<T>>>> {
    Box::pin(within(QUERY_TIMEOUT, query))
}

pub(super) async fn within<T>(
    timeout: Duration,
    query: impl Future<Output = Result<T>>,
) -> Result<T> {
    let finished = tokio::time::timeout(timeout, query).await;
    finished.map_err(|_| Error::TimedOut)?
}
