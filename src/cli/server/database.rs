//! `backup` and `copy-database`, which work on this machine's database.

use std::path::Path;

use anyhow::{bail, ensure};

use crate::{
    cli::{Exit, Session, command::DatabaseArgs},
    config::{Database, is_postgres},
    server,
};

pub async fn back_up(session: &Session, file: &Path, from: DatabaseArgs) -> anyhow::Result<Exit> {
    let Database::Sqlite(database) = from.config(session)?.database()? else {
        bail!("`backup` copies a SQLite file; back PostgreSQL up with pg_dump");
    };
    let decisions = server::back_up(&database, file).await?;
    let text = format!(
        "Copied {decisions} decisions to {}, and checked the copy.",
        file.display()
    );
    session.print(&serde_json::json!({"decisions": decisions}), |_| text)
}

pub async fn copy_database(
    session: &Session,
    url: &str,
    from: DatabaseArgs,
) -> anyhow::Result<Exit> {
    ensure!(
        is_postgres(url),
        "the URL to copy to must start with postgres://"
    );
    let Database::Sqlite(file) = from.config(session)?.database()? else {
        bail!("database_url must still name the SQLite file to copy from");
    };
    for (table, rows) in server::copy(&file, url).await? {
        out!("{rows:>9} {table}");
    }
    out!(
        "Every row was read back and matches. \
         Set YOURCALL_DATABASE_URL to that URL, and start the server."
    );
    Ok(Exit::Done)
}
