//! `serve`.

use std::sync::Arc;

use super::logging::log_to_stderr;
use crate::{
    cli::{Exit, Session, admin::teams::setup_advice, command::ServeArgs, output, signals},
    client::local_url,
    clock::SystemClock,
    config::{Config, Database},
    server::Server,
};

pub async fn serve(session: &Session, args: ServeArgs) -> anyhow::Result<Exit> {
    let session = session.clone().with("YOURCALL_LISTEN", args.listen);
    let config = args.database.config(&session)?;
    log_to_stderr(config.log.parse()?, config.log_json);
    let stop = signals::stop();
    let server = Server::start(&config, Arc::new(SystemClock)).await?;
    announce(&server, &config)?;
    stop.await;
    tracing::info!("stopping");
    server.stop().await;
    Ok(Exit::Done)
}

/// Says where the server is, and what is left to set up.
fn announce(server: &Server, config: &Config) -> anyhow::Result<()> {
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
        out!("{}", setup_advice(code));
    }
    if !config.has_chat() {
        out!(
            "No chat is set up, so answer with `yourcall inbox`. \
             For Slack, set SLACK_BOT_TOKEN and SLACK_APP_TOKEN; \
             for Discord, DISCORD_TOKEN."
        );
        out!(
            "To create the Slack app in one click, open {}",
            crate::server::creation_link()
        );
    }
    if let Some(discord) = server.discord.clone() {
        // The link needs a reply from Discord, which must not hold up the start.
        tokio::spawn(async move {
            output::line(format_args!(
                "To add the bot to a Discord server, open {}",
                discord.invite_link().await
            ))
        });
    }
    Ok(())
}
