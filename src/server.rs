//! Wires the parts together, and stops them in order.

use std::{fs, io::Write, net::SocketAddr, path::Path, sync::Arc, time::Duration};

use anyhow::Context;
use tokio::net::TcpListener;

pub(crate) use crate::store::{InUse, back_up, copy};
use crate::{
    app::App,
    chat::{Chats, discord::Discord, slack::Slack},
    clock::Clock,
    config::Config,
    domain::{Platform, Role},
    http, wire, workers,
};

/// How long requests and calls in flight get to finish. Whatever is cut short is redone at the next start.
const DRAIN: Duration = Duration::from_secs(8);

/// A running server.
pub struct Server {
    app: App,
    address: SocketAddr,
    /// For the default team, while it has no channel on a platform that is configured.
    pub(crate) setup_code: Option<wire::SetupCode>,
    pub(crate) discord: Option<Arc<Discord>>,
}

impl Server {
    /// Returns once the server accepts requests. It connects to chat in the background.
    pub async fn start(config: &Config, clock: Arc<dyn Clock>) -> anyhow::Result<Self> {
        install_crypto();
        let mut folder = fs::DirBuilder::new();
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder
            .recursive(true)
            .create(&config.data_dir)
            .with_context(|| format!("cannot create {}", config.data_dir.display()))?;

        let (app, wakers) = App::open(config, clock).await?;
        let team = app.ensure_default_team().await?;
        for role in [Role::Admin, Role::Ask] {
            let path = config.token_file(role.as_str());
            if let Some(token) = app
                .renew_local_token(role, &fs::read_to_string(&path).unwrap_or_default())
                .await?
            {
                write_private(&path, &token)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        let Platforms {
            chats,
            slack,
            discord,
        } = Platforms::new(config, app.clock.clone())?;
        let needs_setup = chats.platforms().any(|platform| {
            team.settings
                .channel_refs()
                .all(|seat| seat.channel.platform != platform)
        });
        let setup_code = if needs_setup {
            Some(app.issue_setup_code(&team).await?)
        } else {
            None
        };
        let listener = TcpListener::bind(config.listen).await;
        let listener = listener.with_context(|| {
            format!(
                "cannot listen on {}; set YOURCALL_LISTEN to a free address",
                config.listen
            )
        })?;
        let address = listener.local_addr()?;

        slack.iter().for_each(|slack| slack.start(&app));
        discord.iter().for_each(|discord| discord.start(&app));
        app.tasks.spawn(app.clone().follow_replicas());
        workers::start(&app, wakers, chats.clone(), config);
        let patience = config.client_timeout.duration();
        let router = http::router(http::Context {
            app: app.clone(),
            chats,
            patience,
            slack,
            discord: discord.clone(),
        });
        app.tasks
            .spawn(http::serve(app.clone(), listener, router, patience));
        Ok(Self {
            app,
            address,
            setup_code,
            discord,
        })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Ends the long polls, lets work in flight finish, and closes the database.
    pub async fn stop(self) {
        self.app.stopping.cancel();
        self.app.tasks.close();
        if tokio::time::timeout(DRAIN, self.app.tasks.wait())
            .await
            .is_err()
        {
            tracing::warn!("some work was still in flight, and will be redone at the next start");
        }
        self.app.close().await;
    }
}

/// The platforms that are configured. Nothing is contacted yet.
pub(crate) struct Platforms {
    pub chats: Chats,
    slack: Option<Arc<Slack>>,
    discord: Option<Arc<Discord>>,
}

impl Platforms {
    pub fn new(config: &Config, clock: Arc<dyn Clock>) -> anyhow::Result<Self> {
        let (slack, discord) = (
            Slack::new(&config.slack)?,
            Discord::new(&config.discord, clock)?,
        );
        let mut chats = Chats::default();
        slack
            .iter()
            .for_each(|slack| chats.add(Platform::Slack, slack.clone()));
        discord
            .iter()
            .for_each(|discord| chats.add(Platform::Discord, discord.clone()));
        Ok(Self {
            chats,
            slack,
            discord,
        })
    }
}

/// Our dependencies compile in two TLS providers, and rustls panics unless one is chosen.
pub(crate) fn install_crypto() {
    rustls::crypto::aws_lc_rs::default_provider()
        .install_default()
        .ok();
}

/// Replaces the file whole, readable by its owner alone.
fn write_private(path: &Path, line: &str) -> anyhow::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().context("no folder")?)?;
    writeln!(file, "{line}")?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
