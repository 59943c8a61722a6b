//! Opening a PostgreSQL database.

use std::time::Duration;

use anyhow::{anyhow, ensure};
use sqlx::{
    ConnectOptions, Connection, PgPool,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::store::explain_migration;

/// Teams that may be written at once.
pub(in crate::store) const WRITERS: usize = 4;
const POOLED: u32 = 10;
const CONNECT_PATIENCE: Duration = Duration::from_secs(5);

/// Migrates the database, and returns a pool for reads and writes.
pub(in crate::store) async fn open(url: &str) -> anyhow::Result<PgPool> {
    // The parser's message may quote the password.
    let options: PgConnectOptions = url.parse().map_err(|_| {
        anyhow!(
            "the PostgreSQL URL cannot be read; write it like postgres://user:password@host/name"
        )
    })?;
    // So that a replica which freezes inside a transaction lets go of the team.
    let options = options
        .options([("idle_in_transaction_session_timeout", "15s")])
        .application_name("yourcall")
        .disable_statement_logging();
    let name = format!(
        "the PostgreSQL database {} on {}",
        options.get_database().unwrap_or(options.get_username()),
        options.get_host()
    );
    let connected = tokio::time::timeout(CONNECT_PATIENCE, options.connect())
        .await
        .map_err(|_| anyhow!("{name} does not reply"))?;
    let mut first = connected.map_err(|error| anyhow!("cannot open {name}: {error}"))?;
    let encoding: String = sqlx::query_scalar("SHOW server_encoding")
        .fetch_one(&mut first)
        .await?;
    ensure!(
        encoding == "UTF8",
        "{name} has the encoding {encoding}; create one with UTF8"
    );
    ensure!(
        first.server_version_num() >= Some(140_000),
        "{name} must be of version 14 or later"
    );
    sqlx::migrate!("migrations/postgres")
        .run(&mut first)
        .await
        .map_err(|error| explain_migration(error, &name))?;
    first.close().await?;
    Ok(PgPoolOptions::new()
        .max_connections(POOLED)
        .acquire_timeout(CONNECT_PATIENCE)
        .connect_lazy_with(options))
}
