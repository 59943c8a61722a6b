//! Finds the settings, the server and the token for a command.

use std::collections::{BTreeMap, HashMap};

use anyhow::Context;
use serde::Serialize;
use tokio::time::{Instant, sleep};

use super::{BadInput, Exit};
use crate::{
    client::{Client, FIRST_BACKOFF, FIRST_CONTACT, local_url},
    config::Config,
    domain::Role,
    wire::Format,
};

const NOT_A_URL: &str =
    "the server's address (--url, YOURCALL_URL) must be a URL, such as http://127.0.0.1:7433";

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Globals {
    /// The server [default: the local one]
    #[arg(long, global = true, env = "YOURCALL_URL", hide_env_values = true)]
    url: Option<String>,
    /// The team to act in; a team's own token needs none
    #[arg(long, global = true, env = "YOURCALL_TEAM", value_name = "NAME")]
    team: Option<String>,
    /// The TOML file of settings
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<String>,
    /// The folder of the database and the local tokens
    #[arg(long, global = true, value_name = "FOLDER")]
    data_dir: Option<String>,
    /// Print JSON, where the command has a result
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Clone)]
pub struct Session {
    /// The environment, with the flags laid over it.
    env: HashMap<String, String>,
    pub json: bool,
}

impl Session {
    pub fn new(globals: Globals) -> Self {
        let env = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self {
            env: env.collect(),
            json: globals.json,
        }
        .with("YOURCALL_URL", globals.url)
        .with("YOURCALL_TEAM", globals.team)
        .with("YOURCALL_CONFIG", globals.config)
        .with("YOURCALL_DATA_DIR", globals.data_dir)
    }

    /// The session of a parked run, from the environment that was saved with it.
    pub fn from_environment(env: BTreeMap<String, String>) -> Self {
        Self {
            env: env.into_iter().collect(),
            json: false,
        }
    }

    pub fn environment(&self) -> BTreeMap<String, String> {
        self.env.clone().into_iter().collect()
    }

    /// Lays a flag over its variable, if the flag was given.
    pub fn with(mut self, name: &str, value: Option<String>) -> Self {
        if let Some(value) = value {
            self.env.insert(name.to_owned(), value);
        }
        self
    }

    /// An agent's program may pass on `$YOURCALL_TOKEN` unexpanded, where that is not set.
    pub fn without_placeholders(mut self) -> Self {
        self.env
            .retain(|name, value| !(value.starts_with('$') && value.contains(name.as_str())));
        self
    }

    /// A variable that is set and not blank.
    pub fn var(&self, name: &str) -> Option<String> {
        self.env
            .get(name)
            .map(|value| value.trim().to_owned())
            .filter(|value| !value.is_empty())
    }

    pub fn config(&self) -> anyhow::Result<Config> {
        Ok(Config::from_env(&self.env).map_err(BadInput)?)
    }

    /// A client with `YOURCALL_TOKEN`, or else with the data folder's token for the role.
    pub fn client(&self, role: Role) -> anyhow::Result<Client> {
        let url = match self.var("YOURCALL_URL") {
            Some(url) => url.parse().context(NOT_A_URL).map_err(BadInput)?,
            None => local_url(self.config()?.listen),
        };
        let token = match self.var("YOURCALL_TOKEN") {
            Some(token) => token,
            None => local_token(&self.config()?, role)?,
        };
        Ok(Client::new(url, token, self.var("YOURCALL_TEAM")).map_err(BadInput)?)
    }

    /// A client for what both people and pipelines do. It has the admin token if that can be read,
    /// and otherwise the ask token.
    pub fn admin_or_asker(&self) -> anyhow::Result<Client> {
        self.client(Role::Admin).or_else(|_| self.client(Role::Ask))
    }

    /// A client for a pipeline. It waits a while for the token file, since a script may have only
    /// just started the server that writes it.
    pub async fn pipeline(&self) -> anyhow::Result<Client> {
        let began = Instant::now();
        loop {
            match self.client(Role::Ask) {
                Err(error)
                    if began.elapsed() < FIRST_CONTACT
                        && error.downcast_ref().is_some_and(is_missing) =>
                {
                    sleep(FIRST_BACKOFF).await
                }
                client => return client,
            }
        }
    }

    /// The format of a report: JSON with `--json`, and otherwise the one that was asked for.
    pub fn format(&self, asked: Format) -> Format {
        if self.json { Format::Json } else { asked }
    }

    /// Prints the value with `--json`, and otherwise the text, unless it is empty.
    pub fn print<T: Serialize>(
        &self,
        value: &T,
        text: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<Exit> {
        let printed = if self.json {
            serde_json::to_string_pretty(value)?
        } else {
            text(value)
        };
        if !printed.is_empty() {
            out!("{printed}");
        }
        Ok(Exit::Done)
    }
}

fn is_missing(error: &std::io::Error) -> bool {
    error.kind() == std::io::ErrorKind::NotFound
}

pub fn local_token(config: &Config, role: Role) -> anyhow::Result<String> {
    let path = config.token_file(role.as_str());
    let advice = || {
        format!(
            "no token: set YOURCALL_TOKEN, or run `yourcall serve`, which writes {}",
            path.display()
        )
    };
    Ok(std::fs::read_to_string(&path)
        .with_context(advice)?
        .trim()
        .to_owned())
}
