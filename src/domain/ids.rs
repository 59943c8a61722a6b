//! Ids, each a type of its own.

use std::{fmt, num::NonZeroU64, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{as_text, words};

/// PostgreSQL cannot index a much longer id.
const LONGEST_CHAT_ID: usize = 1_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct TeamId(pub i64);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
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
        let written = text.trim().trim_start_matches('#');
        let digits = match written.strip_prefix(['D', 'd']) {
            // Phones and word processors turn a hyphen into other dashes.
            Some(rest) => rest.trim_start_matches(['-', '‐', '‑', '–', '—']),
            None => written,
        };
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

/// Splits `slack:U123` into its platform and its id, dropping `prefix` from the id. Ids end up in
/// mention markup and in paths, so Slack's hold only letters, digits and `_`, and Discord's are
/// positive numbers.
fn split<'a>(text: &'a str, prefix: &str) -> Option<(Platform, &'a str)> {
    let (platform, rest) = text.trim().split_once(':')?;
    let platform = platform.parse().ok()?;
    let id = rest.strip_prefix(prefix)?;
    let is_plain = match platform {
        Platform::Slack => id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        Platform::Discord => id
            .parse::<NonZeroU64>()
            .is_ok_and(|number| number.to_string() == id),
    };
    if !is_plain || id.is_empty() || id.len() > LONGEST_CHAT_ID {
        return None;
    }
    Some((platform, id))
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
        if let Some((platform, id)) = split(text, "")
            && (platform == Platform::Discord || id.starts_with(['C', 'G', 'D']))
        {
            let id = id.to_owned();
            return Ok(Self { platform, id });
        }
        Err(format!(
            "`{text}` is not a channel id; write it like slack:C123 or discord:456"
        ))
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

    fn group(platform: Platform, id: &str) -> Self {
        Self {
            platform,
            id: id.to_owned(),
            is_group: true,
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
        if let Some((Platform::Discord, id)) = split(text, "role:") {
            return Ok(Self::group(Platform::Discord, id));
        }
        match split(text, "") {
            Some((Platform::Discord, id)) => Ok(Self::person(Platform::Discord, id)),
            Some((Platform::Slack, id)) if id.starts_with(['U', 'W']) => {
                Ok(Self::person(Platform::Slack, id))
            }
            Some((Platform::Slack, id)) if id.starts_with('S') => {
                Ok(Self::group(Platform::Slack, id))
            }
            _ => Err(format!(
                "`{text}` is not a person or group id; write it like slack:U123, slack:S123, \
                 discord:456 or discord:role:789"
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
    pub fn token(&self) -> Option<TokenId> {
        match self {
            Self::Token(token) => Some(*token),
            _ => None,
        }
    }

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
        match text.parse() {
            Ok(token) => Ok(Self::Token(TokenId(token))),
            Err(_) => text.parse().map(Self::Person),
        }
    }
}

as_text!(DecisionId, "examples": ["D-1"]);
as_text!(Channel, "examples": ["slack:C123"]);
as_text!(Principal, "examples": ["slack:U123"]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decisions_id_is_read_as_people_write_it() {
        let cases = [
            ("D-12", Some(12)),
            (" d12 ", Some(12)),
            ("#12", Some(12)),
            ("D–12", Some(12)),
            ("D-0", None),
            ("-12", None),
            ("P-12", None),
        ];
        for (written, number) in cases {
            assert_eq!(written.parse().ok(), number.map(DecisionId), "{written}");
        }
    }

    #[test]
    fn a_chat_id_names_a_channel_a_person_or_a_group() {
        let cases: [(&str, &[&str]); 10] = [
            ("slack:C1", &["channel"]),
            ("slack:U1", &["person"]),
            ("slack:S1", &["group"]),
            ("discord:7", &["channel", "person"]),
            ("discord:role:7", &["group"]),
            ("discord:07", &[]),
            ("slack:role:S1", &[]),
            ("slack:U1>", &[]),
            ("slack:", &[]),
            ("teams:U1", &[]),
        ];
        for (written, expected) in cases {
            let mut readings = Vec::new();
            if let Ok(channel) = written.parse::<Channel>() {
                assert_eq!(channel.to_string(), written);
                readings.push("channel");
            }
            if let Ok(principal) = written.parse::<Principal>() {
                assert_eq!(principal.to_string(), written);
                readings.push(if principal.is_group {
                    "group"
                } else {
                    "person"
                });
            }
            assert_eq!(readings, expected, "{written}");
        }
    }
}
