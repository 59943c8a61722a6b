//! Ids, each a type of its own.

use std::{fmt, num::NonZeroU64, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{as_text, words};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct TeamId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct TokenId(pub i64);

/// A decision's number within its team, written `D-12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DecisionId(pub i64);

impl DecisionId {
    pub fn before(self) -> Self {
        Self(self.0 - 1)
    }
}

impl fmt::Display for DecisionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&["D-", &self.0.to_string()].concat())
    }
}

impl FromStr for DecisionId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let rest = text.trim().trim_start_matches('#');
        let digits = rest.strip_prefix(['D', 'd']).map_or(rest, |rest| {
            rest.trim_start_matches(['-', '‐', '‑', '–', '—'])
        });
        match digits.parse() {
            Ok(number) if number > 0 => Ok(Self(number)),
            _ => Err(format!("`{text}` is not a decision id; write it like D-12")),
        }
    }
}

words! {
    Platform { Slack = "slack", Discord = "discord" }
}

impl Platform {
    pub fn title(self) -> &'static str {
        match self {
            Self::Slack => "Slack",
            Self::Discord => "Discord",
        }
    }
}

/// Splits `slack:U123`. Ids end up in mention markup and in paths, so Slack's hold only letters, digits
/// and `_`, and Discord's are positive numbers.
fn split<'a>(text: &'a str, prefix: &str) -> Option<(Platform, &'a str)> {
    let (platform, id) = text.trim().split_once(':')?;
    let (platform, id) = (platform.parse().ok()?, id.strip_prefix(prefix)?);
    let is_plain = match platform {
        Platform::Slack => {
            !id.is_empty()
                && id
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        }
        Platform::Discord => id
            .parse::<NonZeroU64>()
            .is_ok_and(|number| number.to_string() == id),
    };
    // PostgreSQL cannot index a much longer one.
    (is_plain && id.len() <= 1_000).then_some((platform, id))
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
            Some((platform @ Platform::Slack, id)) if id.starts_with(['C', 'G', 'D']) => Ok(Self {
                platform,
                id: id.to_owned(),
            }),
            Some((platform @ Platform::Discord, id)) => Ok(Self {
                platform,
                id: id.to_owned(),
            }),
            _ => Err(format!(
                "`{text}` is not a channel id; write it like slack:C123 or discord:456"
            )),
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
        Self {
            platform,
            id: id.to_owned(),
            is_group: false,
        }
    }
}

impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = if self.is_group && self.platform == Platform::Discord {
            "role:"
        } else {
            ""
        };
        write!(f, "{}:{role}{}", self.platform, self.id)
    }
}

impl FromStr for Principal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (split(text, ""), split(text, "role:")) {
            (Some((platform @ Platform::Slack, id)), _) if id.starts_with(['U', 'W', 'S']) => {
                Ok(Self {
                    platform,
                    id: id.to_owned(),
                    is_group: id.starts_with('S'),
                })
            }
            (Some((Platform::Discord, id)), _) => Ok(Self::person(Platform::Discord, id)),
            (_, Some((platform @ Platform::Discord, id))) => Ok(Self {
                platform,
                id: id.to_owned(),
                is_group: true,
            }),
            _ => Err(format!(
                "`{text}` is not a person or group id; write it like slack:U123, slack:S123, discord:456 or discord:role:789"
            )),
        }
    }
}

/// Who put a decision to the team.
#[derive(Clone, Debug, PartialEq)]
pub enum Asker {
    Token(TokenId),
    Person(Principal),
    Planner,
}

impl Asker {
    pub fn is_pipeline(&self) -> bool {
        matches!(self, Self::Token(_))
    }

    pub fn person(&self) -> Option<&Principal> {
        if let Self::Person(person) = self {
            Some(person)
        } else {
            None
        }
    }
}

impl fmt::Display for Asker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(id) => write!(f, "{}", id.0),
            Self::Person(person) => person.fmt(f),
            Self::Planner => f.write_str("planner"),
        }
    }
}

impl FromStr for Asker {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "planner" {
            return Ok(Self::Planner);
        }
        text.parse()
            .map(|id| Self::Token(TokenId(id)))
            .or_else(|_| text.parse().map(Self::Person))
    }
}

as_text!(DecisionId, "examples": ["D-1"]);
as_text!(Channel, "examples": ["slack:C123"]);
as_text!(Principal, "examples": ["slack:U123"]);
