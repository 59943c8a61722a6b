//! The changes that an owner can make to a team's settings from chat.

use crate::domain::{
    Absence, Channel, ChannelRef, Deadline, Owner, Period, Principal, Reader, Refusal, Rule,
    Schedule, Settings, WorkingHours, text,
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
    WeeklyDigest(Option<Schedule>),
    Undo(Period),
    Leave(Absence),
    Return(Principal),
    StartDirect(Reader),
    StopDirect(Principal),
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
            SettingsChange::WeeklyDigest(schedule) => self.weekly_digest = schedule,
            SettingsChange::Undo(wait) => self.undo = Some(wait),
            SettingsChange::Leave(absence) => self.leave(absence)?,
            SettingsChange::Return(person) => {
                self.absences.retain(|absence| absence.person != person)
            }
            SettingsChange::StartDirect(reader) => {
                self.direct.retain(|other| other.person != reader.person);
                self.direct.push(reader);
            }
            SettingsChange::StopDirect(person) => {
                self.direct.retain(|reader| reader.person != person)
            }
        }
        self.checked()
    }

    fn leave(&mut self, absence: Absence) -> Result<(), Refusal> {
        if let Some(stand_in) = &absence.stand_in
            && (stand_in.is_group || *stand_in == absence.person)
        {
            return Err(Refusal::invalid(
                "stand_in",
                "a stand-in is one other person",
            ));
        }
        self.absences.retain(|other| other.person != absence.person);
        self.absences.push(absence);
        Ok(())
    }

    /// For a channel that its platform has given a new id.
    pub fn with_channel_renamed(mut self, old: &Channel, new: &Channel) -> Self {
        let of_projects = self.projects.values_mut().flatten();
        for channel_ref in self.channels.iter_mut().chain(of_projects) {
            if channel_ref.channel == *old {
                channel_ref.channel = new.clone();
            }
        }
        self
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
        self.absences.retain(|absence| absence.person != *leaving);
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
