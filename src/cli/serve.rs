//! `serve`, `backup` and `copy-database`, which work on this machine's database.

use std::{io::IsTerminal, path::Path, sync::Arc};

use anyhow::{bail, ensure};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use super::{Exit, Session, admin, output, session::local_url};
use crate::{
    clock::SystemClock,
    config::{Config, Database, is_postgres},
    server::{self, Server},
};

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on [default: 127.0.0.1:7433]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
    #[command(flatten)]
    database: DatabaseArgs,
}

#[derive(clap::Args)]
pub struct DatabaseArgs {
    /// The server's database: a SQLite file, or postgres://… [default: yourcall.db in the data folder]
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
}

impl DatabaseArgs {
    fn config(self, session: &Session) -> anyhow::Result<Config> {
        session
            .clone()
            .with("YOURCALL_DATABASE_URL", self.database_url)
            .config()
    }
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let config = args
        .database
        .config(&session.clone().with("YOURCALL_LISTEN", args.listen))?;
    log_to_stderr(config.log.parse()?, config.log_json);
    let stop = super::signals::stop();
    let server = Server::start(&config, Arc::new(SystemClock)).await?;
    out!(
        "yourcall is listening on {}",
        local_url(server.address()).origin().ascii_serialization()
    );
    match config.database()? {
        Database::Sqlite(file) => out!("Its database is {}", file.display()),
        Database::Postgres(_) => out!("Its database is PostgreSQL"),
    }
    out!("Its tokens are in {}", config.data_dir.display());
    if let Some(code) = &server.setup_code {
        out!("{}", admin::setup_advice(code));
    }
    if !config.has_chat() {
        out!(
            "No chat is set up, so answer with `yourcall inbox`. For Slack, set SLACK_BOT_TOKEN and SLACK_APP_TOKEN; for Discord, DISCORD_TOKEN."
        );
    }
    if let Some(discord) = server.discord.clone() {
        tokio::spawn(async move {
            output::line(format_args!(
                "To add the bot to a Discord server, open {}",
                discord.invite_link().await
            ))
        });
    }
    stop.await;
    tracing::info!("stopping");
    server.stop().await;
    Ok(Exit::Done)
}

/// Libraries are heard only for errors: their more detailed logs may quote addresses and payloads.
pub fn log_to_stderr(level: Level, as_json: bool) {
    let targets = Targets::new()
        .with_default(Level::ERROR)
        .with_target("yourcall", level);
    let format = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(std::io::stderr);
    let format = if as_json {
        format.json().flatten_event(true).boxed()
    } else {
        format.with_ansi(std::io::stderr().is_terminal()).boxed()
    };
    tracing_subscriber::registry()
        .with(format)
        .with(targets)
        .init();
}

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
        "Every row was read back and matches. Set YOURCALL_DATABASE_URL to that URL, and start the server."
    );
    Ok(Exit::Done)
}
