//! The changes that an owner can make to a team's settings from chat.

use crate::domain::{
    ChannelRef, Deadline, Owner, Principal, Reader, Refusal, Rule, Schedule, Settings,
    WorkingHours, text,
};

#[derive(Clone, Debug, PartialEq)]
pub enum SettingsChange {
    AddOwner(Principal),
    RemoveOwner(Principal),
    Route {
        project: String,
        channel_ref: ChannelRef,
    },
    Unroute(String),
    Enrol(Roster, Principal),
    Dismiss(Roster, Principal),
    /// Replaces the rule about the same key or category. One that says `delegable` just removes it.
    Rule(Rule),
    Deadline(Deadline),
    HookDefaults(bool),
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

impl Settings {
    /// What a set-up code does: the channel becomes home, and the person an owner.
    pub fn adopt(mut self, home: ChannelRef, owner: Principal) -> Result<Self, Refusal> {
        self.channels.insert(0, home);
        self.changed(SettingsChange::AddOwner(owner))
    }

    pub fn changed(mut self, change: SettingsChange) -> Result<Self, Refusal> {
        match change {
            SettingsChange::AddOwner(owner) => self.owners.push(Owner::Named(owner)),
            SettingsChange::RemoveOwner(owner) => self.remove_owner(&owner)?,
            SettingsChange::Route {
                project,
                channel_ref,
            } => self.route(project, channel_ref),
            SettingsChange::Unroute(project) => self.unroute(&project)?,
            SettingsChange::Enrol(roster, member) => self.roster(roster).push(member),
            SettingsChange::Dismiss(roster, member) => self.dismiss(roster, &member)?,
            SettingsChange::Rule(rule) => {
                self.rules.retain(|other| other.subject != rule.subject);
                self.rules.push(rule);
            }
            SettingsChange::Deadline(deadline) => self.deadline = Some(deadline),
            SettingsChange::HookDefaults(is_on) => self.hook_defaults = is_on,
            SettingsChange::Hours(hours) => self.hours = hours,
            SettingsChange::Digest(schedule) => self.digest = schedule,
            SettingsChange::Subscribe(reader) => {
                self.readers.retain(|other| other.person != reader.person);
                self.readers.push(reader);
            }
            SettingsChange::Unsubscribe(person) => {
                self.readers.retain(|reader| reader.person != person);
            }
        }
        self.checked()
    }

    fn remove_owner(&mut self, leaving: &Principal) -> Result<(), Refusal> {
        let is_leaving = |owner: &Owner| owner.principal() == Some(leaving);
        let Some(position) = self.owners.iter().position(is_leaving) else {
            return Err(Refusal::invalid(
                "owner",
                "they are not on the list of owners",
            ));
        };
        self.owners.remove(position);
        // `anyone` cannot manage the team, so a named owner must remain.
        if self.owners.iter().all(|owner| owner.principal().is_none()) {
            return Err(Refusal::invalid(
                "owner",
                "that is the last owner; add another one first",
            ));
        }
        Ok(())
    }

    /// The project's name as the settings spell it, if it has a channel of its own.
    fn routed_project(&self, name: &str) -> Option<String> {
        self.projects
            .keys()
            .find(|known| text::same(known, name))
            .cloned()
    }

    /// Gives the project a channel, in the place of any that it had on that platform.
    fn route(&mut self, project: String, channel_ref: ChannelRef) {
        let project = self.routed_project(&project).unwrap_or(project);
        let channels = self.projects.entry(project).or_default();
        channels.retain(|other| other.channel.platform != channel_ref.channel.platform);
        channels.push(channel_ref);
    }

    fn unroute(&mut self, project: &str) -> Result<(), Refusal> {
        let Some(project) = self.routed_project(project) else {
            return Err(Refusal::invalid(
                "project",
                "that project has no channel of its own",
            ));
        };
        self.projects.remove(&project);
        Ok(())
    }

    fn roster(&mut self, roster: Roster) -> &mut Vec<Principal> {
        match roster {
            Roster::Backups => &mut self.backups,
            Roster::Policy => &mut self.policy,
        }
    }

    fn dismiss(&mut self, roster: Roster, member: &Principal) -> Result<(), Refusal> {
        let members = self.roster(roster);
        let Some(position) = members.iter().position(|listed| listed == member) else {
            return Err(Refusal::invalid("name", "they are not on that list"));
        };
        members.remove(position);
        Ok(())
    }
}
