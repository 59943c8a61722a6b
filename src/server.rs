//! Wires the parts together, and stops them in order.

use std::{
    fs, io::Write, net::SocketAddr, os::unix::fs::DirBuilderExt, path::Path, sync::Arc,
    time::Duration,
};

use anyhow::Context;
use tokio::net::TcpListener;

use crate::{
    app::App,
    chat::{Chats, Network, discord::Discord, slack::Slack},
    clock::Clock,
    config::Config,
    domain::{Platform, Role, Team},
    http, wire, workers,
};
pub(crate) use crate::{
    chat::slack::creation_link,
    store::{InUse, back_up, copy},
};

/// How long requests and calls in flight get to finish at a stop. Whatever is cut short is redone
/// at the next start.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(8);
const OWNER_ONLY: u32 = 0o700;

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
        create_private_folder(&config.data_dir)?;
        let (app, wakers) = App::open(config, clock).await?;
        let team = app.ensure_default_team().await?;
        renew_token_files(&app, config).await?;
        let Platforms {
            chats,
            slack,
            discord,
            network,
        } = Platforms::new(config, app.clock.clone())?;
        let setup_code = if lacks_a_channel(&team, &chats) {
            Some(app.issue_setup_code(&team).await?)
        } else {
            None
        };
        let listener = listen(config.listen).await?;
        let address = listener.local_addr()?;

        if let Some(slack) = &slack {
            slack.start(&app);
        }
        if let Some(discord) = &discord {
            discord.start(&app);
        }
        app.tasks.spawn(app.clone().follow_replicas());
        workers::start(&app, wakers, chats.clone(), network, config);
        let client_timeout = config.client_timeout.duration();
        let router = http::router(http::Context {
            app: app.clone(),
            chats,
            client_timeout,
            own_client: http::own_client(address)?,
            slack,
            discord: discord.clone(),
        });
        let serving = http::serve(app.clone(), listener, router, client_timeout);
        app.tasks.spawn(serving);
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
        let drained = tokio::time::timeout(DRAIN_TIMEOUT, self.app.tasks.wait()).await;
        if drained.is_err() {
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
    network: Network,
}

impl Platforms {
    pub fn new(config: &Config, clock: Arc<dyn Clock>) -> anyhow::Result<Self> {
        let network = Network::new(&config.proxies);
        let slack = Slack::new(&config.slack, &network)?;
        let discord = Discord::new(&config.discord, &network, clock)?;
        let mut chats = Chats::default();
        if let Some(slack) = &slack {
            chats.add(Platform::Slack, slack.clone());
        }
        if let Some(discord) = &discord {
            chats.add(Platform::Discord, discord.clone());
        }
        Ok(Self {
            chats,
            slack,
            discord,
            network,
        })
    }
}

/// Our dependencies compile in two TLS providers, and rustls panics unless one is chosen.
pub(crate) fn install_crypto() {
    rustls::crypto::aws_lc_rs::default_provider()
        .install_default()
        .ok();
}

/// Whether the team has no channel on one of the configured platforms.
fn lacks_a_channel(team: &Team, chats: &Chats) -> bool {
    chats.platforms().any(|platform| {
        let mut channel_refs = team.settings.channel_refs();
        channel_refs.all(|channel_ref| channel_ref.channel.platform != platform)
    })
}

async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; set YOURCALL_LISTEN to a free address")
    })
}

fn create_private_folder(path: &Path) -> anyhow::Result<()> {
    fs::DirBuilder::new()
        .mode(OWNER_ONLY)
        .recursive(true)
        .create(path)
        .with_context(|| format!("cannot create {}", path.display()))
}

/// Makes sure that the data folder holds working tokens for this machine's commands.
async fn renew_token_files(app: &App, config: &Config) -> anyhow::Result<()> {
    for role in [Role::Admin, Role::Ask] {
        let path = config.token_file(role.as_str());
        let held = fs::read_to_string(&path).unwrap_or_default();
        if let Some(token) = app.renew_local_token(role, &held).await? {
            write_private(&path, &token)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

/// Replaces the file whole, readable by its owner alone.
fn write_private(path: &Path, line: &str) -> anyhow::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().context("no folder")?)?;
    writeln!(file, "{line}")?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
