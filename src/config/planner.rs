//! The settings for models: the planner's limits, the accounts with providers, and the model that
//! ranks precedents.

use std::{
    collections::{BTreeMap, HashMap},
    num::NonZeroU32,
};

use anyhow::ensure;
use serde::{Deserialize, Deserializer};
use url::Url;

use super::{Secret, lists};
use crate::domain::{
    Period, check_name,
    plans::{Provider, Routing},
};

/// The effort that leaves the choice to the provider. Every model has it.
pub const DEFAULT_EFFORT: &str = "default";
pub const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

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
    /// What the variable named by `key_env` held when the server started.
    #[serde(skip)]
    pub key: Option<Secret>,
    #[serde(default, deserialize_with = "lists::words")]
    pub efforts: Vec<String>,
    #[serde(default = "usual_max_tokens")]
    pub max_tokens: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Embeddings {
    /// One of the planner's accounts.
    pub account: String,
    pub model: String,
    #[serde(default = "usual_embeddings_timeout")]
    pub timeout: Period,
}

impl Embeddings {
    pub(super) fn check(&self, planner: &Planner) -> anyhow::Result<()> {
        let account = planner.accounts.get(&self.account);
        ensure!(
            account.is_some_and(|account| account.provider != Provider::Anthropic),
            "precedents.account must name one of planner.accounts, of openai or openai_compatible"
        );
        Ok(())
    }
}

fn usual_embeddings_timeout() -> Period {
    Period::seconds(3)
}

fn is_effort(word: &str) -> bool {
    word == DEFAULT_EFFORT || EFFORTS.contains(&word)
}

fn usual_max_tokens() -> u32 {
    25_000
}

fn routing<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Routing, D::Error> {
    crate::wire::strictly(deserializer).map_err(serde::de::Error::custom)
}

impl Planner {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        for (name, account) in &self.accounts {
            account.check(name)?;
        }
        let mut efforts = self
            .accounts
            .values()
            .flat_map(|account| &account.efforts)
            .chain(&self.default.effort);
        ensure!(
            efforts.all(|effort| is_effort(effort)),
            "planner: an effort is default, none, minimal, low, medium, high, xhigh or max"
        );
        Ok(())
    }

    /// A key that is missing is reported only when its account is used.
    pub(super) fn read_keys(&mut self, env: &HashMap<String, String>) {
        for account in self.accounts.values_mut() {
            if let Some(variable) = &account.key_env
                && let Some(key) = env.get(variable)
                && !key.trim().is_empty()
            {
                account.key = Some(Secret(key.clone()));
            }
        }
    }
}

impl Account {
    fn check(&self, name: &str) -> anyhow::Result<()> {
        let place = format!("planner.accounts.{name}");
        check_name(&place, name)?;
        let is_self_hosted = self.provider == Provider::Compatible;
        ensure!(
            !is_self_hosted || self.url.is_some(),
            "{place} needs the `url` of its server"
        );
        ensure!(
            is_self_hosted || self.key_env.is_some(),
            "{place} needs `key_env`, the name of the variable that holds its key"
        );
        let is_variable_name = |name: &String| {
            name.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        ensure!(
            self.key_env.iter().all(is_variable_name),
            "{place}.key_env must be a variable's name, never the key"
        );
        Ok(())
    }
}
