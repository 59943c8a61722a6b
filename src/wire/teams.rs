//! Teams, their settings, and erasures.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    self, Absence, ChannelRef, Deadline, DecisionId, Link, Owner, Period, Principal, Reader,
    Refusal, Rule, Schedule, Settings, Timestamp, WorkingHours,
    plans::{Profile, Routing},
};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Team {
    pub name: String,
    #[serde(flatten)]
    pub settings: TeamSettings,
}

impl From<&domain::Team> for Team {
    fn from(team: &domain::Team) -> Self {
        Self {
            name: team.name.clone(),
            settings: team.settings.clone().into(),
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TeamSettings {
    /// The first on each platform is the home channel.
    pub channels: Vec<ChannelRef>,
    pub owners: Vec<Owner>,
    /// The projects that have a channel of their own, on one platform or more.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub projects: BTreeMap<String, Vec<ChannelRef>>,
    /// They are reminded after the owners, and may answer from then on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backups: Vec<Principal>,
    /// Only they settle what has `policy` authority.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub policy: Vec<Principal>,
    /// Whether an `answer` token made for a permitted person may settle approvals and `policy` choices.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub policy_tokens: bool,
    /// Whether the team's deadline takes the ★ of a question that a hook relays.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hook_defaults: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Deadline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hours: Option<WorkingHours>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<Schedule>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readers: Vec<Reader>,
    /// A second digest, of the whole week.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weekly_digest: Option<Schedule>,
    /// How long a tap can be taken back. With none, 5s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<Period>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub absences: Vec<Absence>,
    /// Those who get their cards by direct message.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub direct: Vec<Reader>,
    /// The team's own planning profiles, and each project's model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub profiles: Vec<Profile>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub routing: BTreeMap<String, Routing>,
}

impl From<Settings> for TeamSettings {
    fn from(settings: Settings) -> Self {
        Self {
            channels: settings.channels,
            owners: settings.owners,
            projects: settings.projects,
            backups: settings.backups,
            policy: settings.policy,
            policy_tokens: settings.policy_tokens,
            hook_defaults: settings.hook_defaults,
            rules: settings.rules,
            links: settings.links,
            deadline: settings.deadline,
            hours: settings.hours,
            digest: settings.digest,
            readers: settings.readers,
            weekly_digest: settings.weekly_digest,
            undo: settings.undo,
            absences: settings.absences,
            direct: settings.direct,
            profiles: settings.profiles,
            routing: settings.routing,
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
    pub hook_defaults: Option<bool>,
    pub rules: Option<Vec<Rule>>,
    pub deadline: Option<Deadline>,
    /// Working hours, or `none`.
    pub hours: Option<String>,
    /// A schedule, or `none`.
    pub digest: Option<String>,
    /// A schedule with one day, or `none`.
    pub weekly_digest: Option<String>,
    pub undo: Option<Period>,
}

impl TeamChange {
    pub fn apply(self, old: Settings) -> Result<Settings, Refusal> {
        let digest = match self.digest {
            Some(written) => Schedule::or_none(&written)?,
            None => old.digest,
        };
        let weekly_digest = match self.weekly_digest {
            Some(written) => Schedule::or_none(&written)?,
            None => old.weekly_digest,
        };
        let hours = match self.hours {
            Some(written) => WorkingHours::or_none(&written)?,
            None => old.hours,
        };
        let changed = Settings {
            channels: self.channels.unwrap_or(old.channels),
            owners: self.owners.unwrap_or(old.owners),
            projects: self.projects.unwrap_or(old.projects),
            backups: self.backups.unwrap_or(old.backups),
            policy: self.policy.unwrap_or(old.policy),
            policy_tokens: self.policy_tokens.unwrap_or(old.policy_tokens),
            hook_defaults: self.hook_defaults.unwrap_or(old.hook_defaults),
            rules: self.rules.unwrap_or(old.rules),
            deadline: self.deadline.or(old.deadline),
            digest,
            weekly_digest,
            undo: self.undo.or(old.undo),
            hours,
            ..old
        };
        changed.checked()
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetupCode {
    pub team: String,
    pub code: String,
    pub expires_at: Timestamp,
}
