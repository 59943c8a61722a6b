//! The repositories whose workflows the server may run again.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde::Deserialize;
use url::Url;

use super::Secret;
use crate::domain::Period;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GitHub {
    pub api_url: Url,
    pub timeout: Period,
    #[serde(default)]
    repositories: BTreeMap<String, Repository>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    /// Such as `acme/shop`.
    pub(crate) name: String,
    team: String,
    pub(crate) token: Secret,
}

impl GitHub {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        let is_name = |part: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            !part.trim_matches('.').is_empty() && part.chars().all(is_allowed)
        };
        for (label, repository) in &self.repositories {
            let parts = repository.name.split_once('/');
            ensure!(
                parts.is_some_and(|(owner, name)| is_name(owner) && is_name(name)),
                "github.repositories.{label}.name must be written like acme/shop"
            );
        }
        Ok(())
    }

    /// None unless the repository is listed for this very team.
    pub fn repository(&self, team: &str, name: &str) -> Option<&Repository> {
        let mut listed = self.repositories.values();
        listed.find(|repository| {
            repository.team == team && repository.name.eq_ignore_ascii_case(name)
        })
    }
}
