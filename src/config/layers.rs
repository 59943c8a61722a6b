//! Lays the environment over the file, and the file over the defaults.

use std::collections::HashMap;

use anyhow::{Context, anyhow};

use super::Config;
use crate::formats;

/// The annotated example is also the defaults, so that the two cannot differ.
const DEFAULTS: &str = include_str!("../../deploy/yourcall.toml");
/// The `YOURCALL_` variables that are not keys of the file.
const NOT_SETTINGS: [&str; 13] = [
    "PARKING", "STEP", "CONFIG", "URL", "TOKEN", "RUN", "PROJECT", "TEAM", "AGENT", "BRANCH",
    "TASK", "BRIEF", "JOB",
];
/// The names that the platforms' own documentation uses, with the keys that they set.
const ALIASES: [(&str, &str); 7] = [
    ("SLACK_BOT_TOKEN", "slack.bot_token"),
    ("SLACK_APP_TOKEN", "slack.app_token"),
    ("SLACK_SIGNING_SECRET", "slack.signing_secret"),
    ("SLACK_API_URL", "slack.api_url"),
    ("DISCORD_TOKEN", "discord.token"),
    ("DISCORD_PUBLIC_KEY", "discord.public_key"),
    ("DISCORD_API_URL", "discord.api_url"),
];

pub fn merge(env: &HashMap<String, String>) -> anyhow::Result<Config> {
    let value_of = |name: &str| env.get(name).filter(|value| !value.trim().is_empty());
    let toml = |text: &str| config::File::from_str(text, config::FileFormat::Toml);
    let mut layers = config::Config::builder().add_source(toml(DEFAULTS));
    if let Some(folder) = dirs::data_dir() {
        layers = layers.set_default("data_dir", folder.join("yourcall").to_str())?;
    }
    if let Some(path) = value_of("YOURCALL_CONFIG") {
        layers = layers.add_source(toml(&read_file(path).with_context(|| path.clone())?));
    }
    for (name, key) in ALIASES {
        layers = layers.set_override_option(key, value_of(name).cloned())?;
    }
    let variables: Vec<(&String, String)> = env
        .iter()
        .filter_map(|(name, value)| Some((name, key_of(name, value)?)))
        .collect();
    for (name, key) in &variables {
        layers = layers
            .set_override_option(key, value_of(name).cloned())
            .with_context(|| name.to_string())?;
    }
    layers
        .build()?
        .try_deserialize()
        .map_err(|error| name_the_variable(&error.to_string(), &variables))
}

/// If the error is about an unknown key that one of the variables set, it says which variable.
fn name_the_variable(error: &str, variables: &[(&String, String)]) -> anyhow::Error {
    let is_unknown = |part: &str| error.contains(&format!("unknown field `{part}`"));
    for (name, key) in variables {
        if key.split('.').any(is_unknown) {
            return anyhow!("{name}: {error}");
        }
    }
    anyhow!("{error}")
}

/// The key of the file that a variable sets, if it sets one.
fn key_of(name: &str, value: &str) -> Option<String> {
    let key = name.strip_prefix("YOURCALL_")?;
    // Kubernetes sets these for a Service that is named yourcall.
    let is_from_kubernetes = key.starts_with("SERVICE_")
        || key.starts_with("PORT_")
        || (key == "PORT" && value.contains("://"));
    if is_from_kubernetes || NOT_SETTINGS.contains(&key) {
        return None;
    }
    Some(key.to_lowercase().replace("__", "."))
}

fn read_file(path: &str) -> anyhow::Result<String> {
    formats::decode(&std::fs::read(path)?)
}
