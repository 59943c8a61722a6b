//! The proxies that the environment names, as curl reads them.

use std::collections::HashMap;

use super::Secret;

/// An address may hold a password.
#[derive(Clone, Debug, Default)]
pub(crate) struct Proxies {
    pub http: Option<Secret>,
    pub https: Option<Secret>,
    /// The hosts that are reached directly, as `NO_PROXY` lists them.
    pub exempt: String,
    /// The variables that name a proxy of another kind, such as SOCKS.
    pub unusable: Vec<&'static str>,
}

impl Proxies {
    pub(super) fn read(env: &HashMap<String, String>) -> Self {
        let value = |name: &str| {
            let spellings = [env.get(name), env.get(&name.to_lowercase())];
            spellings
                .into_iter()
                .flatten()
                .map(|value| value.trim())
                .find(|value| !value.is_empty())
        };
        let exempt = value("NO_PROXY").unwrap_or_default().to_owned();
        if exempt == "*" {
            return Self::default();
        }
        let mut unusable = Vec::new();
        let mut proxy = |name: &'static str| {
            let address = value(name)?;
            if address.contains("://") && !address.starts_with("http://") {
                unusable.push(name);
                return None;
            }
            Some(Secret(address.to_owned()))
        };
        let all = proxy("ALL_PROXY");
        Self {
            http: proxy("HTTP_PROXY").or(all.clone()),
            https: proxy("HTTPS_PROXY").or(all),
            exempt,
            unusable,
        }
    }
}
