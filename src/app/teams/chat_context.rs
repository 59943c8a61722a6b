//! A person in chat, and the teams that they can see from where they are.

use std::sync::Arc;

use crate::app::{App, Result};
use crate::{
    card::{Listed, Target},
    domain::{Channel, ChannelRef, DecisionId, Owner, Person, Principal, Refusal, Team, TeamId},
};

/// Who acted, and where, as the platform vouches.
#[derive(Clone, Debug)]
pub struct Origin {
    pub actor: Person,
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
    pub seat: Option<ChannelRef>,
    /// That channel's team, or else every team in this workspace.
    candidates: Vec<Arc<Team>>,
}

impl Origin {
    pub fn seat(&self, channel: &Channel) -> ChannelRef {
        ChannelRef {
            channel: channel.clone(),
            workspace: self.workspace.clone(),
        }
    }
}

impl ChatContext {
    /// Someone who is in none of the team's channels.
    pub fn of_team(team: Arc<Team>, actor: Person, workspace: Option<String>) -> Self {
        let origin = Origin {
            actor,
            workspace,
            channels: Vec::new(),
            surface: Surface::Private,
        };
        Self {
            origin,
            seat: None,
            candidates: vec![team],
        }
    }

    /// The channels, on their platform, of the teams that they may own.
    pub fn team_channels(&self) -> Vec<&Channel> {
        let channels = self
            .candidates
            .iter()
            .flat_map(|team| team.settings.channel_refs())
            .map(|seat| &seat.channel);
        channels
            .filter(|channel| channel.platform == self.actor().id.platform)
            .collect()
    }

    pub fn actor(&self) -> &Person {
        &self.origin.actor
    }

    /// The channel decides the team. Elsewhere, it is the teams that name the person as an owner.
    pub fn teams(&self) -> impl Iterator<Item = &Arc<Team>> {
        self.candidates
            .iter()
            .filter(|team| self.seat.is_some() || team.settings.is_named_owner(self.actor()))
    }

    /// The groups whose members could matter here.
    pub fn owner_groups(&self) -> Vec<Principal> {
        let settings = self.candidates.iter().map(|team| &team.settings);
        let owners = settings.flat_map(|it| {
            it.owners
                .iter()
                .filter_map(Owner::principal)
                .chain(&it.backups)
                .chain(&it.policy)
        });
        let mut groups: Vec<Principal> = owners
            .filter(|it| it.is_group && it.platform == self.actor().id.platform)
            .cloned()
            .collect();
        groups.sort();
        groups.dedup();
        groups
    }

    /// The teams that they can see, or the one of them that is named. Never none.
    pub fn teams_named(&self, name: Option<&str>) -> Result<Vec<&Arc<Team>>> {
        let teams: Vec<_> = self
            .teams()
            .filter(|team| name.is_none_or(|name| name.eq_ignore_ascii_case(&team.name)))
            .collect();
        match (teams.is_empty(), self.teams().next()) {
            (false, _) => Ok(teams),
            (true, Some(_)) => Err(Refusal::NotFound(
                "You can see no team of that name from here.".to_owned(),
            )
            .into()),
            (true, None) => {
                let advice = "This is not a team's channel, and you own no team. Go to your team's channel, \
                              or connect this one with `/yourcall setup CODE`.";
                Err(Refusal::NotFound(advice.to_owned()).into())
            }
        }
    }

    /// The one team that is meant.
    pub fn team(&self, name: Option<&str>) -> Result<&Arc<Team>> {
        match self.teams_named(name)?.as_slice() {
            [only] => Ok(only),
            several => {
                let names: Vec<&str> = several.iter().map(|team| team.name.as_str()).collect();
                Err(Refusal::Conflict(format!(
                    "You own several teams ({}). Do this in the team's channel, or give `settings` the `team`.",
                    names.join(", ")
                ))
                .into())
            }
        }
    }

    /// A team's name is shown only to those who see more than one.
    pub(in crate::app) fn label(&self, team: &Team) -> Option<String> {
        (self.teams().count() > 1).then(|| team.name.clone())
    }
}

impl App {
    pub async fn visit(&self, origin: Origin) -> Result<ChatContext> {
        for seat in origin.channels.iter().map(|channel| origin.seat(channel)) {
            if let Some(team) = self.team_at(&seat).await? {
                return Ok(ChatContext {
                    seat: Some(seat),
                    candidates: vec![team],
                    origin: origin.clone(),
                });
            }
        }
        // One workspace cannot vouch for another's people. A team with no channel on the platform is the main one's.
        let is_here = |team: &&Arc<Team>| {
            let mut seats = team
                .settings
                .channel_refs()
                .filter(|seat| seat.channel.platform == origin.actor.id.platform)
                .peekable();
            if seats.peek().is_none() {
                origin.workspace.is_none()
            } else {
                seats.any(|seat| seat.workspace == origin.workspace)
            }
        };
        let candidates = self
            .all_teams()
            .await?
            .iter()
            .filter(is_here)
            .cloned()
            .collect();
        Ok(ChatContext {
            origin,
            seat: None,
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

    /// The decision behind a button. The tag shows that the button was made for this team's decision.
    pub async fn behind(&self, context: &ChatContext, target: &Target) -> Result<Listed> {
        if context.teams().next().is_none() {
            return Err(foreign_card().into());
        }
        let found = self.find_all(context, None, target.id).await?;
        Ok(found
            .into_iter()
            .find(|listed| listed.decision.tag == target.tag)
            .ok_or_else(foreign_card)?)
    }

    /// As `behind`, without a read where the channel already tells. The write must check the tag.
    pub(in crate::app) async fn team_behind(
        &self,
        context: &ChatContext,
        target: &Target,
    ) -> Result<TeamId> {
        match context.teams().next().filter(|_| context.seat.is_some()) {
            Some(team) => Ok(team.id),
            None => Ok(self.behind(context, target).await?.decision.team),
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
            found.extend(
                self.store
                    .record(team.id, id)
                    .await?
                    .map(|record| self.listed(context, team, record.decision.clone())),
            );
        }
        Ok(found)
    }
}

pub(in crate::app) fn foreign_card() -> Refusal {
    Refusal::NotFound(
        "This card is not from this channel's team, so nothing was recorded.".to_owned(),
    )
}
