//! A team, and where its cards go.

use std::{collections::BTreeMap, mem, time::Duration};

use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Absence, Authority, Channel, Deadline, Link, Owner, Period, Principal, Reader, Refusal,
    Request, Rule, Schedule, TeamId, WorkingHours, limits,
    plans::{Profile, Routing},
    text,
};

const NAME_LIMIT: usize = 64;
const DEFAULT_UNDO: Period = Period::seconds(5);
const LONGEST_UNDO: Period = Period::seconds(300);

#[derive(Clone, Debug, PartialEq)]
pub struct Team {
    pub id: TeamId,
    pub name: String,
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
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
    /// Whether an `answer` token made for a permitted person may settle approvals and `policy`
    /// choices.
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curbs: Vec<super::fairness::Curb>,
    /// The team's own planning profiles, and each project's model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub profiles: Vec<Profile>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub routing: BTreeMap<String, Routing>,
}

/// A channel, and the workspace through which it is reached. None is the platform's main one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object with a `channel`")]
#[schemars(rename = "Seat")]
pub struct ChannelRef {
    pub channel: Channel,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
}

/// Checks the name of a team or a workspace. It travels in paths, headers and environment
/// variables.
pub fn check_name(field: &str, name: &str) -> Result<(), Refusal> {
    let is_plain = name
        .bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    if is_plain && (1..=NAME_LIMIT).contains(&name.len()) {
        return Ok(());
    }
    Err(Refusal::invalid(
        field,
        format!("use 1 to {NAME_LIMIT} lower-case letters, digits, `-` or `_`"),
    ))
}

impl Settings {
    /// Drops repeats, and checks the limits.
    pub fn checked(mut self) -> Result<Self, Refusal> {
        self.rules.retain(Rule::has_effect);
        for (field, roster) in [("backups", &mut self.backups), ("policy", &mut self.policy)] {
            roster.sort();
            roster.dedup();
            check_headcount(field, roster.len())?;
        }
        for owner in mem::take(&mut self.owners) {
            if !self.owners.contains(&owner) {
                self.owners.push(owner);
            }
        }
        check_headcount("owners", self.owners.len())?;
        self.check_channels()?;
        if self.undo > Some(LONGEST_UNDO) {
            return Err(Refusal::invalid(
                "undo",
                format!("the wait for Undo is limited to {LONGEST_UNDO}"),
            ));
        }
        if self
            .weekly_digest
            .as_ref()
            .is_some_and(|schedule| !schedule.is_weekly())
        {
            return Err(Refusal::invalid(
                "weekly_digest",
                "a weekly digest has one day",
            ));
        }
        // A stand-in has their rights only from an owner who is away.
        let owners = &self.owners;
        self.absences.retain(|absence| {
            owners
                .iter()
                .any(|owner| owner.may_include(&absence.person))
        });
        Ok(self)
    }

    /// A channel is reached through one workspace only, so its first mention decides which.
    fn check_channels(&mut self) -> Result<(), Refusal> {
        let channels = mem::take(&mut self.channels);
        let projects = mem::take(&mut self.projects);
        for given in channels {
            if self.channel_ref(&given.channel).is_none() {
                self.channels.push(given);
            }
        }
        for (project, channels) in projects {
            if channels.is_empty() {
                continue;
            }
            let channels = channels
                .iter()
                .map(|given| self.channel_ref(&given.channel).unwrap_or(given).clone())
                .collect();
            self.projects
                .insert(text::name("project", &project)?, channels);
        }
        for channel_ref in self.channel_refs() {
            if let Some(workspace) = &channel_ref.workspace {
                check_name("workspace", workspace)?;
            }
        }
        Ok(())
    }

    /// Every channel of the team.
    pub fn channel_refs(&self) -> impl Iterator<Item = &ChannelRef> {
        let of_projects = self.projects.values().flatten();
        let only_of_projects =
            of_projects.filter(|channel_ref| !self.channels.contains(channel_ref));
        self.channels.iter().chain(only_of_projects)
    }

    /// How the team reaches the channel. None if the channel is not the team's.
    pub fn channel_ref(&self, channel: &Channel) -> Option<&ChannelRef> {
        self.channel_refs().find(|known| known.channel == *channel)
    }

    pub fn has(&self, channel_ref: &ChannelRef) -> bool {
        self.channel_ref(&channel_ref.channel) == Some(channel_ref)
    }

    /// Where a request's cards go. On each platform, that is the channel that the request names,
    /// or else its project's, or else the home channel.
    pub fn destinations(&self, request: &Request) -> Vec<&ChannelRef> {
        let mut candidates = Vec::new();
        if let Some(channel) = &request.channel
            && let Some(named) = self.channel_ref(channel)
        {
            candidates.push(named);
        }
        if let Some(project) = &request.project {
            for (name, channels) in &self.projects {
                if text::same(name, project) {
                    candidates.extend(channels);
                }
            }
        }
        candidates.extend(&self.channels);

        let mut chosen: Vec<&ChannelRef> = Vec::new();
        for candidate in candidates {
            let platform = candidate.channel.platform;
            if chosen
                .iter()
                .all(|other| other.channel.platform != platform)
            {
                chosen.push(candidate);
            }
        }
        chosen
    }

    /// The zone in which the team counts days.
    pub fn zone(&self) -> Tz {
        match (
            self.digest.as_ref().or(self.weekly_digest.as_ref()),
            &self.hours,
        ) {
            (Some(schedule), _) => schedule.zone,
            (None, Some(hours)) => hours.zone,
            (None, None) => Tz::UTC,
        }
    }

    pub fn undo_period(&self) -> Period {
        self.undo.unwrap_or(DEFAULT_UNDO)
    }

    pub fn undo_wait(&self) -> Duration {
        self.undo_period().duration()
    }

    /// The person who gets their cards in this direct conversation, if it is one.
    pub fn direct_reader(&self, channel_ref: &ChannelRef) -> Option<&Principal> {
        let found = self
            .direct
            .iter()
            .find(|reader| reader.channel_ref == *channel_ref);
        found.map(|reader| &reader.person)
    }

    /// Applies the team's rules.
    pub fn raise(&self, request: &mut Request) {
        for rule in &self.rules {
            rule.raise(request);
        }
    }

    /// Refuses a request that reaches beyond the team.
    pub fn admit(&self, request: &Request) -> Result<(), Refusal> {
        if let Some(channel) = &request.channel
            && self.channel_ref(channel).is_none()
        {
            let problem = format!(
                "{channel} is not one of this team's channels; an admin adds it with `team set`"
            );
            return Err(Refusal::invalid("channel", problem));
        }
        for named in &request.owners {
            if !self.may_name(request, named) {
                let problem = format!(
                    "{named} is not one of the team's owners; \
                     a request can narrow them, not add to them"
                );
                return Err(Refusal::invalid("owners", problem));
            }
        }
        if request.authority == Authority::Policy && self.policy.is_empty() {
            let problem = "`policy` needs a policy group, and this team has none";
            return Err(Refusal::invalid("authority", problem));
        }
        Ok(())
    }
}

fn check_headcount(field: &str, count: usize) -> Result<(), Refusal> {
    if count > limits::OWNERS {
        let problem = format!("over the limit of {}; use a group", limits::OWNERS);
        return Err(Refusal::invalid(field, problem));
    }
    Ok(())
}
