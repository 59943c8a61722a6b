//! Tokens, webhook endpoints and health checks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::EventKind;
use crate::domain::{self, Role, Timestamp, TokenId, words};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewToken {
    pub role: Role,
    #[serde(default)]
    pub name: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Token {
    pub id: TokenId,
    pub role: Role,
    pub name: String,
    pub all_teams: bool,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
    /// Only in the reply that creates it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

impl From<domain::Token> for Token {
    fn from(token: domain::Token) -> Self {
        let domain::Token {
            id,
            team,
            role,
            name,
            created_at,
            revoked_at,
        } = token;
        Self {
            id,
            role,
            name,
            all_teams: team.is_none(),
            created_at,
            revoked_at,
            token: None,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewWebhook {
    pub url: String,
    /// Empty for all.
    #[serde(default)]
    pub events: Vec<EventKind>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Webhook {
    pub id: i64,
    pub url: String,
    pub events: Vec<String>,
    pub enabled: bool,
    /// Only in the reply that creates it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Webhooks {
    pub webhooks: Vec<Webhook>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    pub event: i64,
    pub at: Timestamp,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub retry_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Attempts {
    pub attempts: Vec<Attempt>,
}

/// One event by its `seq`, or else every event that has not been delivered.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Resend {
    pub event: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Queued {
    pub queued: u64,
}

words! {
    CheckResult as "Verdict" { Ok = "ok", Note = "note", Failed = "failed" }
}

/// One finding of `doctor`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub verdict: CheckResult,
    pub subject: String,
    /// What was found and, unless all is well, the remedy.
    pub detail: String,
}

impl Check {
    pub fn new(subject: impl Into<String>, result: Result<String, String>) -> Self {
        let (verdict, detail) = match result {
            Ok(finding) => (CheckResult::Ok, finding),
            Err(problem) => (CheckResult::Failed, problem),
        };
        Self {
            verdict,
            subject: subject.into(),
            detail,
        }
    }

    pub fn note(subject: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            verdict: CheckResult::Note,
            subject: subject.into(),
            detail: detail.into(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Checks {
    pub checks: Vec<Check>,
}
