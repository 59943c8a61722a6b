//! A team, and where its cards go.

use std::collections::BTreeMap;

use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Authority, Channel, Deadline, Link, Owner, Principal, Reader, Refusal, Request, Rule, Schedule,
    TeamId, WorkingHours, limits,
    plans::{Profile, Routing},
    text,
};

const NAME_LIMIT: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Team {
    pub id: TeamId,
    pub name: String,
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// Whether an `answer` token made for a permitted person may settle approvals and `policy` choices.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub policy_tokens: bool,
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

/// What an owner can change from chat.
#[derive(Clone, Debug, PartialEq)]
pub enum SettingsChange {
    AddOwner(Principal),
    RemoveOwner(Principal),
    Route {
        project: String,
        seat: ChannelRef,
    },
    Unroute(String),
    Enrol(Roster, Principal),
    Dismiss(Roster, Principal),
    /// Replaces the rule about the same key or category. One that says `delegable` just removes it.
    Rule(Rule),
    Deadline(Deadline),
    Hours(Option<WorkingHours>),
    Digest(Option<Schedule>),
    Subscribe(Reader),
    Unsubscribe(Principal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Roster {
    Backups,
    Policy,
}

/// For the names of teams and workspaces, which travel in paths, headers and environment variables.
pub fn check_name(field: &str, name: &str) -> Result<(), Refusal> {
    let plain = name
        .bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    if plain && (1..=NAME_LIMIT).contains(&name.len()) {
        return Ok(());
    }
    Err(Refusal::invalid(
        field,
        format!("use 1 to {NAME_LIMIT} lower-case letters, digits, `-` or `_`"),
    ))
}

impl Settings {
    /// Drops repeats, and checks the limits.
    pub fn checked(self) -> Result<Self, Refusal> {
        let mut checked = Self {
            channels: Vec::new(),
            owners: Vec::new(),
            projects: BTreeMap::new(),
            ..self.clone()
        };
        checked
            .rules
            .retain(|rule| rule.authority != Authority::Delegable || rule.quorum > 1);
        for (field, roster) in [
            ("backups", &mut checked.backups),
            ("policy", &mut checked.policy),
        ] {
            roster.sort();
            roster.dedup();
            if roster.len() > limits::OWNERS {
                return Err(Refusal::invalid(
                    field,
                    format!("over the limit of {}; use a group", limits::OWNERS),
                ));
            }
        }
        for seat in self.channels {
            if checked.channel_ref(&seat.channel).is_none() {
                checked.channels.push(seat);
            }
        }
        for owner in self.owners {
            if !checked.owners.contains(&owner) {
                checked.owners.push(owner);
            }
        }
        if checked.owners.len() > limits::OWNERS {
            return Err(Refusal::invalid(
                "owners",
                format!("over the limit of {}; use a group", limits::OWNERS),
            ));
        }
        for (project, seats) in self
            .projects
            .into_iter()
            .filter(|(_, seats)| !seats.is_empty())
        {
            // A channel is reached in one way only.
            let seats = seats
                .iter()
                .map(|seat| checked.channel_ref(&seat.channel).unwrap_or(seat).clone())
                .collect();
            checked.projects.insert(
                text::exact("project", &text::one_line(&project), limits::NAME)?,
                seats,
            );
        }
        for workspace in checked
            .channel_refs()
            .filter_map(|seat| seat.workspace.as_deref())
        {
            check_name("workspace", workspace)?;
        }
        Ok(checked)
    }

    /// Every channel of the team.
    pub fn channel_refs(&self) -> impl Iterator<Item = &ChannelRef> {
        let of_projects = self
            .projects
            .values()
            .flatten()
            .filter(|seat| !self.channels.contains(seat));
        self.channels.iter().chain(of_projects)
    }

    pub fn channel_ref(&self, channel: &Channel) -> Option<&ChannelRef> {
        self.channel_refs().find(|seat| seat.channel == *channel)
    }

    pub fn has(&self, seat: &ChannelRef) -> bool {
        self.channel_ref(&seat.channel) == Some(seat)
    }

    /// Where a request's cards go: on each platform, the channel that it names, or its project's, or home.
    pub fn destinations(&self, request: &Request) -> Vec<&ChannelRef> {
        let named = request
            .channel
            .iter()
            .filter_map(|channel| self.channel_ref(channel));
        let of_project = self.projects.iter().filter(|(name, _)| {
            request
                .project
                .as_ref()
                .is_some_and(|it| text::same(it, name))
        });
        let mut seats: Vec<&ChannelRef> = Vec::new();
        for seat in named
            .chain(of_project.flat_map(|(_, seats)| seats))
            .chain(&self.channels)
        {
            if seats
                .iter()
                .all(|taken| taken.channel.platform != seat.channel.platform)
            {
                seats.push(seat);
            }
        }
        seats
    }

    /// The zone in which the team counts days.
    pub fn zone(&self) -> Tz {
        self.digest
            .as_ref()
            .map(|it| it.zone)
            .or(self.hours.as_ref().map(|it| it.zone))
            .unwrap_or(Tz::UTC)
    }

    /// Applies the team's rules.
    pub fn raise(&self, request: &mut Request) {
        self.rules.iter().for_each(|rule| rule.raise(request));
    }

    fn roster(&mut self, roster: Roster) -> &mut Vec<Principal> {
        if roster == Roster::Backups {
            &mut self.backups
        } else {
            &mut self.policy
        }
    }

    /// Refuses a request that reaches beyond the team.
    pub fn admit(&self, request: &Request) -> Result<(), Refusal> {
        if let Some(channel) = request
            .channel
            .as_ref()
            .filter(|channel| self.channel_ref(channel).is_none())
        {
            let problem = format!(
                "{channel} is not one of this team's channels; an admin adds it with `team set`"
            );
            return Err(Refusal::invalid("channel", problem));
        }
        if let Some(stranger) = request
            .owners
            .iter()
            .find(|owner| !self.may_name(request, owner))
        {
            let problem = format!(
                "{stranger} is not one of the team's owners; a request can narrow them, not add to them"
            );
            return Err(Refusal::invalid("owners", problem));
        }
        if request.authority == Authority::Policy && self.policy.is_empty() {
            return Err(Refusal::invalid(
                "authority",
                "`policy` needs a policy group, and this team has none",
            ));
        }
        Ok(())
    }

    /// What a set-up code does: the channel becomes home, and the person an owner.
    pub fn adopt(mut self, home: ChannelRef, owner: Principal) -> Result<Self, Refusal> {
        self.channels.insert(0, home);
        self.changed(SettingsChange::AddOwner(owner))
    }

    pub fn changed(mut self, change: SettingsChange) -> Result<Self, Refusal> {
        let known = |projects: &BTreeMap<String, Vec<ChannelRef>>, name: &str| {
            projects.keys().find(|it| text::same(it, name)).cloned()
        };
        match change {
            SettingsChange::AddOwner(owner) => self.owners.push(Owner::Named(owner)),
            SettingsChange::RemoveOwner(owner) => {
                let listed = self
                    .owners
                    .iter()
                    .position(|it| it.principal() == Some(&owner));
                self.owners.remove(listed.ok_or_else(|| {
                    Refusal::invalid("owner", "they are not on the list of owners")
                })?);
                if self.owners.iter().all(|owner| owner.principal().is_none()) {
                    return Err(Refusal::invalid(
                        "owner",
                        "that is the last owner; add another one first",
                    ));
                }
            }
            SettingsChange::Route { project, seat } => {
                let seats = self
                    .projects
                    .entry(known(&self.projects, &project).unwrap_or(project))
                    .or_default();
                seats.retain(|other| other.channel.platform != seat.channel.platform);
                seats.push(seat);
            }
            SettingsChange::Enrol(roster, member) => self.roster(roster).push(member),
            SettingsChange::Dismiss(roster, member) => {
                let listed = self.roster(roster).iter().position(|it| *it == member);
                self.roster(roster).remove(
                    listed.ok_or_else(|| Refusal::invalid("name", "they are not on that list"))?,
                );
            }
            SettingsChange::Rule(rule) => {
                self.rules.retain(|other| other.subject != rule.subject);
                self.rules.push(rule);
            }
            SettingsChange::Deadline(deadline) => self.deadline = Some(deadline),
            SettingsChange::Hours(hours) => self.hours = hours,
            SettingsChange::Digest(schedule) => self.digest = schedule,
            SettingsChange::Subscribe(reader) => {
                self.readers.retain(|other| other.person != reader.person);
                self.readers.push(reader);
            }
            SettingsChange::Unsubscribe(person) => {
                self.readers.retain(|reader| reader.person != person)
            }
            SettingsChange::Unroute(project) => {
                let unknown =
                    || Refusal::invalid("project", "that project has no channel of its own");
                self.projects
                    .remove(&known(&self.projects, &project).ok_or_else(unknown)?);
            }
        }
        self.checked()
    }
}
