//! Settings. Flags beat the environment, which beats the TOML file, which beats the defaults.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    net::SocketAddr,
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use ipnet::IpNet;
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::domain::{
    Period, check_name,
    plans::{Provider, Routing},
    text,
};

/// Variables with the prefix that are not keys of the file.
const NOT_SETTINGS: [&str; 8] = [
    "PARKING", "STEP", "CONFIG", "URL", "TOKEN", "RUN", "PROJECT", "TEAM",
];
const ALIASES: [(&str, &str); 7] = [
    ("SLACK_BOT_TOKEN", "slack.bot_token"),
    ("SLACK_APP_TOKEN", "slack.app_token"),
    ("SLACK_SIGNING_SECRET", "slack.signing_secret"),
    ("SLACK_API_URL", "slack.api_url"),
    ("DISCORD_TOKEN", "discord.token"),
    ("DISCORD_PUBLIC_KEY", "discord.public_key"),
    ("DISCORD_API_URL", "discord.api_url"),
];

/// The key of the file that a variable sets, if it sets one.
fn key_of(name: &str, value: &str) -> Option<String> {
    let key = name
        .strip_prefix("YOURCALL_")
        .filter(|key| !NOT_SETTINGS.contains(key))?;
    // Kubernetes sets these for a Service that is named yourcall.
    let is_a_link = key.starts_with("SERVICE_")
        || key.starts_with("PORT_")
        || key == "PORT" && value.contains("://");
    (!is_a_link).then(|| key.to_lowercase().replace("__", "."))
}

/// A weekly digest compares two weeks.
const SHORTEST_RETENTION: Period = Period::seconds(14 * 86_400);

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
    pub(crate) planner: Planner,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Limits {
    pub requests_per_second: NonZeroU32,
    pub open_decisions: NonZeroU32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Slack {
    bot_token: Option<Secret>,
    app_token: Option<Secret>,
    signing_secret: Option<Secret>,
    pub api_url: Option<Url>,
    pub timeout: Period,
    #[serde(default)]
    workspaces: BTreeMap<String, SlackWorkspace>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlackWorkspace {
    pub bot_token: Secret,
    pub app_token: Option<Secret>,
    pub signing_secret: Option<Secret>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Discord {
    pub token: Option<Secret>,
    public_key: Option<Secret>,
    pub message_content: bool,
    pub api_url: Option<Url>,
    pub timeout: Period,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Webhooks {
    #[serde(deserialize_with = "networks")]
    pub allow_private: Vec<IpNet>,
    pub timeout: Period,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Planner {
    pub daily_calls: NonZeroU32,
    pub timeout: Period,
    #[serde(default, deserialize_with = "routing")]
    pub default: Routing,
    #[serde(default)]
    pub accounts: BTreeMap<String, Account>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Account {
    pub provider: Provider,
    pub url: Option<Url>,
    pub key_env: Option<String>,
    /// What that variable held at the start.
    #[serde(skip)]
    pub key: Option<Secret>,
    #[serde(default, deserialize_with = "words")]
    pub efforts: Vec<String>,
    #[serde(default = "usual_max_tokens")]
    pub max_tokens: u32,
}

/// The effort that leaves the choice to the provider. Every model has it.
pub const DEFAULT_EFFORT: &str = "default";
pub const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

fn is_effort(word: &str) -> bool {
    word == DEFAULT_EFFORT || EFFORTS.contains(&word)
}

fn usual_max_tokens() -> u32 {
    16_000
}

fn routing<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Routing, D::Error> {
    crate::wire::strictly(deserializer).map_err(serde::de::Error::custom)
}

impl Planner {
    fn complete(&mut self, env: &HashMap<String, String>) -> anyhow::Result<()> {
        for (name, account) in &mut self.accounts {
            let place = format!("planner.accounts.{name}");
            check_name(&place, name)?;
            let is_local = account.provider == Provider::Compatible;
            ensure!(
                !is_local || account.url.is_some(),
                "{place} needs the `url` of its server"
            );
            ensure!(
                is_local || account.key_env.is_some(),
                "{place} needs `key_env`, the name of the variable that holds its key"
            );
            let is_a_name = |name: &String| {
                name.bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            ensure!(
                account.key_env.iter().all(is_a_name),
                "{place}.key_env must be a variable's name, never the key"
            );
            account.key = account
                .key_env
                .as_ref()
                .and_then(|name| env.get(name))
                .filter(|it| !it.trim().is_empty())
                .cloned()
                .map(Secret);
        }
        let mut efforts = self
            .accounts
            .values()
            .flat_map(|account| &account.efforts)
            .chain(&self.default.effort);
        ensure!(
            efforts.all(|it| is_effort(it)),
            "planner: an effort is default, none, minimal, low, medium, high, xhigh or max"
        );
        Ok(())
    }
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
    /// Reads the settings from the given environment, and from the file that its `YOURCALL_CONFIG` names.
    pub fn from_env(env: &HashMap<String, String>) -> anyhow::Result<Self> {
        // A parser's message may quote the line that holds a token.
        Self::read(env)
            .map_err(|error| anyhow!("bad settings: {}", text::mask(&format!("{error:#}"))))
    }

    fn read(env: &HashMap<String, String>) -> anyhow::Result<Self> {
        let set = |name: &str| env.get(name).filter(|value| !value.trim().is_empty());
        let toml = |text: &str| config::File::from_str(text, config::FileFormat::Toml);
        let mut layers =
            config::Config::builder().add_source(toml(include_str!("../deploy/yourcall.toml")));
        if let Some(folder) = dirs::data_dir() {
            layers = layers.set_default("data_dir", folder.join("yourcall").to_str())?;
        }
        if let Some(path) = set("YOURCALL_CONFIG") {
            layers = layers.add_source(toml(&read_file(path).with_context(|| path.clone())?));
        }
        for (name, key) in ALIASES {
            layers = layers.set_override_option(key, set(name).cloned())?;
        }
        let variables: Vec<(&String, String)> = env
            .iter()
            .filter_map(|(name, value)| Some((name, key_of(name, value)?)))
            .collect();
        for (name, key) in &variables {
            layers = layers
                .set_override_option(key, set(name).cloned())
                .with_context(|| name.to_string())?;
        }
        let mut config: Self = layers.build()?.try_deserialize().map_err(|error| {
            let text = error.to_string();
            let is_unknown = |part: &str| text.contains(&format!("unknown field `{part}`"));
            match variables
                .iter()
                .find(|(_, key)| key.split('.').any(is_unknown))
            {
                Some((name, _)) => anyhow!("{name}: {text}"),
                None => anyhow!(text),
            }
        })?;
        config.planner.complete(env)?;
        config.slack.check()?;
        config.discord.public_key()?;
        config.database()?;
        ensure!(
            config.retention.is_none_or(|it| it >= SHORTEST_RETENTION),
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
            "database_url must name a SQLite file, as in sqlite:///var/lib/yourcall.db, or start with postgres://"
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

impl Slack {
    /// The main workspace, which has no name, and then the named ones.
    pub fn workspaces(&self) -> Vec<(Option<String>, SlackWorkspace)> {
        let main = self.bot_token.clone().map(|bot_token| {
            let (app_token, signing_secret) = (self.app_token.clone(), self.signing_secret.clone());
            (
                None,
                SlackWorkspace {
                    bot_token,
                    app_token,
                    signing_secret,
                },
            )
        });
        let named = self
            .workspaces
            .iter()
            .map(|(name, workspace)| (Some(name.clone()), workspace.clone()));
        main.into_iter().chain(named).collect()
    }

    fn check(&self) -> anyhow::Result<()> {
        if self.bot_token.is_none() && (self.app_token.is_some() || self.signing_secret.is_some()) {
            bail!("Slack needs SLACK_BOT_TOKEN as well: the xoxb- token under OAuth & Permissions");
        }
        for (name, workspace) in self.workspaces() {
            let place = name.as_ref().map_or("Slack".to_owned(), |name| {
                format!("slack.workspaces.{name}")
            });
            name.map(|name| check_name(&place, &name)).transpose()?;
            ensure!(
                workspace.app_token.is_some() || workspace.signing_secret.is_some(),
                "{place} cannot receive clicks: set SLACK_APP_TOKEN (`app_token`) for Socket Mode, \
                 or SLACK_SIGNING_SECRET (`signing_secret`) for HTTP"
            );
        }
        Ok(())
    }
}

impl Discord {
    pub fn public_key(&self) -> anyhow::Result<Option<[u8; 32]>> {
        let Some(key) = &self.public_key else {
            return Ok(None);
        };
        ensure!(
            self.token.is_some(),
            "Discord needs DISCORD_TOKEN as well: the token under Bot in the developer portal"
        );
        let key = hex::FromHex::from_hex(key.expose());
        key.map(Some).map_err(|_| {
            anyhow!("DISCORD_PUBLIC_KEY must be the 64 hex digits under General Information")
        })
    }
}

fn read_file(path: &str) -> anyhow::Result<String> {
    crate::formats::decode(&std::fs::read(path)?)
}

/// A list in the file, or one text with commas in the environment.
fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a list, such as [\"one\", \"two\"]")]
    enum Written {
        List(Vec<String>),
        Text(String),
    }
    let text = match Written::deserialize(deserializer)? {
        Written::List(items) => items.join(","),
        Written::Text(text) => text,
    };
    Ok(text
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect())
}

/// A bare address is a network of one.
fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let read = |item: &str| {
        let network = item
            .parse()
            .or_else(|_| item.parse::<std::net::IpAddr>().map(IpNet::from));
        network.map_err(|_| {
            serde::de::Error::custom(format!("`{item}` is not a network such as 10.0.0.0/8"))
        })
    };
    words(deserializer)?.iter().map(|item| read(item)).collect()
}
