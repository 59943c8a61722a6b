//! Settings. Flags beat the environment, which beats the TOML file, which beats the defaults.

mod chat;
mod github;
mod layers;
mod lists;
mod planner;
mod proxies;

use std::{
    collections::HashMap,
    fmt,
    net::SocketAddr,
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
pub(crate) use chat::{Discord, Slack, SlackWorkspace};
pub(crate) use github::{GitHub, Repository};
use ipnet::IpNet;
pub(crate) use planner::{Account, DEFAULT_EFFORT, EFFORTS, Embeddings, Planner};
pub(crate) use proxies::Proxies;
use serde::Deserialize;

use crate::domain::{Period, text};

const SECONDS_IN_A_DAY: u64 = 86_400;
/// A weekly digest compares two weeks, so it needs the records of both.
const SHORTEST_RETENTION: Period = Period::seconds(14 * SECONDS_IN_A_DAY);

pub(crate) enum Database {
    Sqlite(PathBuf),
    Postgres(Secret),
}

pub(crate) fn is_postgres(url: &str) -> bool {
    url.starts_with("postgres://") || url.starts_with("postgresql://")
}

/// The server's settings, which `deploy/yourcall.toml` describes.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub(crate) data_dir: PathBuf,
    database_url: Option<Secret>,
    pub(crate) listen: SocketAddr,
    pub(crate) log: String,
    pub(crate) log_json: bool,
    pub(crate) client_timeout: Period,
    pub(crate) retention: Option<Period>,
    pub(crate) limits: Limits,
    pub(crate) slack: Slack,
    pub(crate) discord: Discord,
    pub(crate) webhooks: Webhooks,
    pub(crate) github: GitHub,
    pub(crate) planner: Planner,
    pub(crate) precedents: Option<Embeddings>,
    #[serde(skip)]
    pub(crate) proxies: Proxies,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Limits {
    pub requests_per_second: NonZeroU32,
    pub open_decisions: NonZeroU32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Webhooks {
    #[serde(deserialize_with = "lists::networks")]
    pub allow_private: Vec<IpNet>,
    pub timeout: Period,
}

/// Text that `Debug` does not show.
#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        self.0.trim()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

impl Config {
    /// Reads the settings from the given environment, and from the file that its `YOURCALL_CONFIG`
    /// names.
    pub fn from_env(env: &HashMap<String, String>) -> anyhow::Result<Self> {
        // A parser's message may quote the line that holds a token.
        Self::read(env)
            .map_err(|error| anyhow!("bad settings: {}", text::mask(&format!("{error:#}"))))
    }

    fn read(env: &HashMap<String, String>) -> anyhow::Result<Self> {
        let mut config = layers::merge(env)?;
        config.proxies = Proxies::read(env);
        config.planner.check()?;
        config.planner.read_keys(env);
        if let Some(embeddings) = &config.precedents {
            embeddings.check(&config.planner)?;
        }
        config.slack.check()?;
        config.github.check()?;
        config.discord.public_key()?;
        config.database()?;
        ensure!(
            config
                .retention
                .is_none_or(|retention| retention >= SHORTEST_RETENTION),
            "retention must be at least {SHORTEST_RETENTION}"
        );
        config.log.parse::<tracing::Level>().context("log")?;
        Ok(config)
    }

    pub(crate) fn database(&self) -> anyhow::Result<Database> {
        let Some(url) = self.database_url.as_ref().map(Secret::expose) else {
            return Ok(Database::Sqlite(self.data_dir.join("yourcall.db")));
        };
        if is_postgres(url) {
            return Ok(Database::Postgres(Secret(url.to_owned())));
        }
        let path = url
            .strip_prefix("sqlite://")
            .or(url.strip_prefix("sqlite:"))
            .unwrap_or(url);
        ensure!(
            !path.contains("://") && !path.contains(['?', '=', '\0']) && path != ":memory:",
            "database_url must name a SQLite file, as in sqlite:///var/lib/yourcall.db, \
             or start with postgres://"
        );
        Ok(Database::Sqlite(Path::new(path).to_owned()))
    }

    pub(crate) fn has_chat(&self) -> bool {
        !self.slack.workspaces().is_empty() || self.discord.token.is_some()
    }

    pub(crate) fn token_file(&self, name: &str) -> PathBuf {
        self.data_dir.join(format!("{name}.token"))
    }
}
