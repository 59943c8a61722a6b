//! Teams, tokens, webhook endpoints and health checks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::EventKind;
use crate::domain::{
    self, ChannelRef, Deadline, DecisionId, Owner, Principal, Refusal, Role, Rule, Schedule,
    Settings, Timestamp, TokenId, WorkingHours, words,
};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Team {
    pub name: String,
    #[serde(flatten)]
    pub settings: Settings,
}

impl From<&domain::Team> for Team {
    fn from(team: &domain::Team) -> Self {
        Self {
            name: team.name.clone(),
            settings: team.settings.clone(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Teams {
    pub teams: Vec<Team>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewTeam {
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ErasedTeam {
    pub erased: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewErasure {
    pub person: Principal,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ErasedWords {
    /// The decisions that lost a note, a remark or a name.
    pub changed: Vec<DecisionId>,
    /// Those that lost their answer.
    pub cancelled: Vec<DecisionId>,
    /// Those that the person had asked.
    pub deleted: Vec<DecisionId>,
}

/// Each list that is given replaces the team's.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TeamChange {
    pub channels: Option<Vec<ChannelRef>>,
    pub owners: Option<Vec<Owner>>,
    pub projects: Option<BTreeMap<String, Vec<ChannelRef>>>,
    pub backups: Option<Vec<Principal>>,
    pub policy: Option<Vec<Principal>>,
    pub policy_tokens: Option<bool>,
    pub rules: Option<Vec<Rule>>,
    pub deadline: Option<Deadline>,
    /// Working hours, or `none`.
    pub hours: Option<String>,
    /// A schedule, or `none`.
    pub digest: Option<String>,
}

impl TeamChange {
    pub fn apply(self, old: Settings) -> Result<Settings, Refusal> {
        Settings {
            channels: self.channels.unwrap_or(old.channels),
            owners: self.owners.unwrap_or(old.owners),
            projects: self.projects.unwrap_or(old.projects),
            backups: self.backups.unwrap_or(old.backups),
            policy: self.policy.unwrap_or(old.policy),
            policy_tokens: self.policy_tokens.unwrap_or(old.policy_tokens),
            links: old.links,
            readers: old.readers,
            profiles: old.profiles,
            routing: old.routing,
            digest: self
                .digest
                .as_deref()
                .map_or(Ok(old.digest), Schedule::or_none)?,
            rules: self.rules.unwrap_or(old.rules),
            deadline: self.deadline.or(old.deadline),
            hours: self
                .hours
                .as_deref()
                .map_or(Ok(old.hours), WorkingHours::or_none)?,
        }
        .checked()
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetupCode {
    pub team: String,
    pub code: String,
    pub expires_at: Timestamp,
}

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
        let verdict = if result.is_ok() {
            CheckResult::Ok
        } else {
            CheckResult::Failed
        };
        Self {
            verdict,
            subject: subject.into(),
            detail: result.unwrap_or_else(|problem| problem),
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
