//! The settings of Slack and Discord.

use std::collections::BTreeMap;

use anyhow::{anyhow, bail, ensure};
use serde::Deserialize;
use url::Url;

use super::Secret;
use crate::domain::{Period, check_name};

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

impl Slack {
    /// The main workspace, which has no name, and then the named ones.
    pub fn workspaces(&self) -> Vec<(Option<String>, SlackWorkspace)> {
        let mut all = Vec::new();
        if let Some(bot_token) = &self.bot_token {
            let main = SlackWorkspace {
                bot_token: bot_token.clone(),
                app_token: self.app_token.clone(),
                signing_secret: self.signing_secret.clone(),
            };
            all.push((None, main));
        }
        for (name, workspace) in &self.workspaces {
            all.push((Some(name.clone()), workspace.clone()));
        }
        all
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        if self.bot_token.is_none() && (self.app_token.is_some() || self.signing_secret.is_some()) {
            bail!("Slack needs SLACK_BOT_TOKEN as well: the xoxb- token under OAuth & Permissions");
        }
        for (name, workspace) in self.workspaces() {
            let mut place = "Slack".to_owned();
            if let Some(name) = name {
                place = format!("slack.workspaces.{name}");
                check_name(&place, &name)?;
            }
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
