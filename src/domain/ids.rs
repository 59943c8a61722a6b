//! Ids, each a type of its own.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{as_text, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TeamId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TokenId(pub i64);

/// A decision's number within its team, written `D-12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DecisionId(pub i64);

impl fmt::Display for DecisionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("D-{}", self.0))
    }
}

impl FromStr for DecisionId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let rest = text.trim();
        let digits = rest.strip_prefix(['D', 'd']).map_or(rest, |rest| rest.trim_start_matches(['-', '–', '—']));
        match digits.parse() {
            Ok(number) if number > 0 => Ok(Self(number)),
            _ => Err(format!("`{text}` is not a decision id; write it like D-12")),
        }
    }
}

words! {
    Platform { Slack = "slack", Discord = "discord" }
}

/// Splits `slack:U123`. Ids end up inside mention markup, so they hold letters, digits and `_` only.
fn split<'a>(text: &'a str, prefix: &str) -> Option<(Platform, &'a str)> {
    let (platform, id) = text.trim().split_once(':')?;
    let id = id.strip_prefix(prefix)?;
    let plain = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    Some((platform.parse().ok().filter(|_| plain)?, id))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Channel {
    pub platform: Platform,
    pub id: String,
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.platform, self.id)
    }
}

impl FromStr for Channel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match split(text, "") {
            Some((platform @ Platform::Slack, id)) if id.starts_with(['C', 'G', 'D']) => {
                Ok(Self { platform, id: id.to_owned() })
            }
            Some((platform @ Platform::Discord, id)) => Ok(Self { platform, id: id.to_owned() }),
            _ => Err(format!("`{text}` is not a channel id; write it like slack:C123")),
        }
    }
}

/// A person in chat, or a group of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Principal {
    pub platform: Platform,
    pub id: String,
    pub is_group: bool,
}

impl Principal {
    pub fn person(platform: Platform, id: &str) -> Self {
        Self { platform, id: id.to_owned(), is_group: false }
    }
}

impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = if self.is_group && self.platform == Platform::Discord { "role:" } else { "" };
        write!(f, "{}:{role}{}", self.platform, self.id)
    }
}

impl FromStr for Principal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (split(text, ""), split(text, "role:")) {
            (Some((platform @ Platform::Slack, id)), _) if id.starts_with(['U', 'W', 'S']) => {
                Ok(Self { platform, id: id.to_owned(), is_group: id.starts_with('S') })
            }
            (Some((Platform::Discord, id)), _) => Ok(Self::person(Platform::Discord, id)),
            (_, Some((platform @ Platform::Discord, id))) => Ok(Self { platform, id: id.to_owned(), is_group: true }),
            _ => Err(format!("`{text}` is not a person or group id; write it like slack:U123 or slack:S123")),
        }
    }
}

as_text!(DecisionId);
as_text!(Channel);
as_text!(Principal);
