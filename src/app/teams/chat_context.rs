//! A person in chat, and the teams that they can see from where they are.

use std::sync::Arc;

use crate::{
    app::{App, Result},
    card::{Listed, Target},
    domain::{Channel, ChannelRef, DecisionId, Owner, Person, Principal, Refusal, Team, TeamId},
};

/// Who acted, and where, as the platform vouches.
#[derive(Clone, Debug)]
pub struct Origin {
    pub person: Person,
    pub workspace: Option<String>,
    /// The channel, and then its parent if it is a thread.
    pub channels: Vec<Channel>,
    pub surface: Surface,
}

/// What the person acted on.
#[derive(Clone, Debug, PartialEq)]
pub enum Surface {
    /// The channel. Holds the message that carried the button, where that is known.
    Channel(Option<String>),
    /// A reply of ours that only they see.
    Private,
    Home,
}

#[derive(Clone, Debug)]
pub struct ChatContext {
    pub origin: Origin,
    /// The team's channel that they are in, if they are in one.
    pub channel_ref: Option<ChannelRef>,
    /// That channel's team, or else every team in this workspace.
    candidates: Vec<Arc<Team>>,
}

impl Origin {
    /// One workspace cannot vouch for another's people. A team with no channel on the person's platform
    /// belongs to the main workspace, which has no name.
    fn is_in_workspace_of(&self, team: &Team) -> bool {
        let mut workspaces = Vec::new();
        for channel_ref in team.settings.channel_refs() {
            if channel_ref.channel.platform == self.person.id.platform {
                workspaces.push(&channel_ref.workspace);
            }
        }
        if workspaces.is_empty() {
            return self.workspace.is_none();
        }
        workspaces.contains(&&self.workspace)
    }

    /// The channel, in the workspace that the person acted in.
    pub fn channel_ref(&self, channel: &Channel) -> ChannelRef {
        ChannelRef {
            channel: channel.clone(),
            workspace: self.workspace.clone(),
        }
    }
}

impl ChatContext {
    /// Someone who is in none of the team's channels.
    pub fn of_team(team: Arc<Team>, person: Person, workspace: Option<String>) -> Self {
        let origin = Origin {
            person,
            workspace,
            channels: Vec::new(),
            surface: Surface::Private,
        };
        Self {
            origin,
            channel_ref: None,
            candidates: vec![team],
        }
    }

    /// The channels, on their platform, of the teams that they may own.
    pub fn team_channels(&self) -> Vec<&Channel> {
        let channels = self
            .candidates
            .iter()
            .flat_map(|team| team.settings.channel_refs())
            .map(|channel_ref| &channel_ref.channel);
        channels
            .filter(|channel| channel.platform == self.person().id.platform)
            .collect()
    }

    pub fn person(&self) -> &Person {
        &self.origin.person
    }

    /// Whether they acted on something that others see too.
    pub fn is_in_public(&self) -> bool {
        matches!(self.origin.surface, Surface::Channel(_))
    }

    /// The team whose channel they are in, if they are in one.
    pub fn channel_team(&self) -> Option<&Arc<Team>> {
        match self.channel_ref {
            Some(_) => self.candidates.first(),
            None => None,
        }
    }

    /// The channel decides the team. Elsewhere, it is the teams that name the person as an owner.
    pub fn teams(&self) -> impl Iterator<Item = &Arc<Team>> {
        self.candidates.iter().filter(|team| {
            self.channel_ref.is_some() || team.settings.is_named_owner(self.person())
        })
    }

    /// The groups whose members could matter here.
    pub fn owner_groups(&self) -> Vec<Principal> {
        let platform = self.person().id.platform;
        let mut groups = Vec::new();
        for team in &self.candidates {
            let settings = &team.settings;
            groups.extend(settings.owners.iter().filter_map(Owner::principal).cloned());
            groups.extend(settings.backups.iter().cloned());
            groups.extend(settings.policy.iter().cloned());
        }
        groups.retain(|principal| principal.is_group && principal.platform == platform);
        groups.sort();
        groups.dedup();
        groups
    }

    /// The teams that they can see, or the one of them that is named. Never none.
    pub fn teams_named(&self, name: Option<&str>) -> Result<Vec<&Arc<Team>>> {
        let mut teams: Vec<&Arc<Team>> = self.teams().collect();
        if teams.is_empty() {
            let advice = "This is not a team's channel, and you own no team. Go to your team's channel, \
                          or connect this one with `/yourcall setup CODE`.";
            return Err(Refusal::NotFound(advice.to_owned()).into());
        }
        if let Some(name) = name {
            teams.retain(|team| name.eq_ignore_ascii_case(&team.name));
        }
        if teams.is_empty() {
            let problem = "You can see no team of that name from here.";
            return Err(Refusal::NotFound(problem.to_owned()).into());
        }
        Ok(teams)
    }

    /// The one team that is meant.
    pub fn team(&self, name: Option<&str>) -> Result<&Arc<Team>> {
        match self.teams_named(name)?.as_slice() {
            [only] => Ok(only),
            several => {
                let names: Vec<&str> = several.iter().map(|team| team.name.as_str()).collect();
                let advice = format!(
                    "You own several teams ({}). Do this in the team's channel, or give `settings` the `team`.",
                    names.join(", ")
                );
                Err(Refusal::Conflict(advice).into())
            }
        }
    }

    /// A team's name is shown only to those who see more than one.
    pub(in crate::app) fn label(&self, team: &Team) -> Option<String> {
        (self.teams().count() > 1).then(|| team.name.clone())
    }
}

impl App {
    /// Finds the teams that a person can see from where they are.
    pub async fn chat_context(&self, origin: Origin) -> Result<ChatContext> {
        for channel_ref in origin
            .channels
            .iter()
            .map(|channel| origin.channel_ref(channel))
        {
            if let Some(team) = self.team_at(&channel_ref).await? {
                return Ok(ChatContext {
                    channel_ref: Some(channel_ref),
                    candidates: vec![team],
                    origin: origin.clone(),
                });
            }
        }
        let mut candidates = Vec::new();
        for team in self.all_teams().await?.iter() {
            if origin.is_in_workspace_of(team) {
                candidates.push(team.clone());
            }
        }
        Ok(ChatContext {
            origin,
            channel_ref: None,
            candidates,
        })
    }

    /// The decision that a person means by an id. It is never guessed among teams.
    pub async fn find(
        &self,
        context: &ChatContext,
        team: Option<&str>,
        id: DecisionId,
    ) -> Result<Listed> {
        let mut found = self.find_all(context, team, id).await?;
        if found.len() > 1 {
            let names: Vec<String> = found
                .iter()
                .map(|listed| format!("`{}`", listed.name()))
                .collect();
            return Err(Refusal::Conflict(format!(
                "Several of your teams have a {id}. Write {}.",
                names.join(" or ")
            ))
            .into());
        }
        Ok(found
            .pop()
            .ok_or_else(|| Refusal::NotFound(format!("There is no {id} here.")))?)
    }

    /// The decision that a button names. The tag shows that the button was made for this team's decision.
    pub async fn decision_of_button(
        &self,
        context: &ChatContext,
        target: &Target,
    ) -> Result<Listed> {
        if context.teams().next().is_none() {
            return Err(foreign_card().into());
        }
        let found = self.find_all(context, None, target.id).await?;
        Ok(found
            .into_iter()
            .find(|listed| listed.decision.tag() == target.tag)
            .ok_or_else(foreign_card)?)
    }

    /// The team of that decision, found without a read where the channel already tells. The write must check the tag.
    pub(in crate::app) async fn team_of_button(
        &self,
        context: &ChatContext,
        target: &Target,
    ) -> Result<TeamId> {
        match context.channel_team() {
            Some(team) => Ok(team.id),
            None => Ok(self
                .decision_of_button(context, target)
                .await?
                .decision
                .team()),
        }
    }

    async fn find_all(
        &self,
        context: &ChatContext,
        team: Option<&str>,
        id: DecisionId,
    ) -> Result<Vec<Listed>> {
        let mut found = Vec::new();
        for team in context.teams_named(team)? {
            if let Some(record) = self.store.record(team.id, id).await? {
                found.push(self.listed(context, team, record.decision.clone()));
            }
        }
        Ok(found)
    }
}

pub(in crate::app) fn foreign_card() -> Refusal {
    Refusal::NotFound(
        "This card is not from this channel's team, so nothing was recorded.".to_owned(),
    )
}
