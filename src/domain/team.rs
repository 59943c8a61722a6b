//! A team: where its cards go, and who may answer them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Authority, Channel, Principal, Refusal, Request, TeamId, as_text, limits};

const NAME_LIMIT: usize = 64;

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
    pub channels: Vec<Seat>,
    pub owners: Vec<Owner>,
}

/// A channel, and the workspace through which it is reached. None is the platform's main one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(expecting = "an object with a `channel`")]
pub struct Seat {
    pub channel: Channel,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// Everyone in the channel, except guests from other organisations.
    Anyone,
    Named(Principal),
}

/// Someone who acts in chat, as far as the platform vouches for them.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    pub id: Principal,
    pub name: Option<String>,
    pub groups: Vec<Principal>,
    pub is_guest: bool,
}

impl Owner {
    pub fn principal(&self) -> Option<&Principal> {
        match self {
            Self::Anyone => None,
            Self::Named(principal) => Some(principal),
        }
    }

    fn includes(&self, actor: &Actor) -> bool {
        match self {
            Self::Anyone => !actor.is_guest,
            Self::Named(principal) => *principal == actor.id || actor.groups.contains(principal),
        }
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anyone => f.write_str("anyone"),
            Self::Named(principal) => principal.fmt(f),
        }
    }
}

impl FromStr for Owner {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("anyone") { Ok(Self::Anyone) } else { text.parse().map(Self::Named) }
    }
}

as_text!(Owner);

/// For the names of teams and workspaces, which travel in paths, headers and environment variables.
pub fn check_name(field: &str, name: &str) -> Result<(), Refusal> {
    let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    if plain && (1..=NAME_LIMIT).contains(&name.len()) {
        return Ok(());
    }
    Err(Refusal::invalid(field, format!("use 1 to {NAME_LIMIT} lower-case letters, digits, `-` or `_`")))
}

impl Settings {
    /// Drops repeats, and checks the limits.
    pub fn checked(self) -> Result<Self, Refusal> {
        let mut checked = Self::default();
        for seat in self.channels {
            if checked.seat(&seat.channel).is_none() {
                checked.channels.push(seat);
            }
        }
        for owner in self.owners {
            if !checked.owners.contains(&owner) {
                checked.owners.push(owner);
            }
        }
        if checked.owners.len() > limits::OWNERS {
            return Err(Refusal::invalid("owners", format!("over the limit of {}; use a group", limits::OWNERS)));
        }
        Ok(checked)
    }

    pub fn seat(&self, channel: &Channel) -> Option<&Seat> {
        self.channels.iter().find(|seat| seat.channel == *channel)
    }

    pub fn has(&self, seat: &Seat) -> bool {
        self.seat(&seat.channel) == Some(seat)
    }

    /// Where a request's cards go: on each platform, the channel that it names or else the home channel.
    pub fn destinations(&self, request: &Request) -> Vec<&Seat> {
        let mut seats: Vec<&Seat> = request.channel.iter().filter_map(|channel| self.seat(channel)).collect();
        for seat in &self.channels {
            if seats.iter().all(|taken| taken.channel.platform != seat.channel.platform) {
                seats.push(seat);
            }
        }
        seats
    }

    /// Refuses a request that reaches beyond the team.
    pub fn admit(&self, request: &Request) -> Result<(), Refusal> {
        if let Some(channel) = request.channel.as_ref().filter(|channel| self.seat(channel).is_none()) {
            let problem = format!("{channel} is not one of this team's channels; an admin adds it with `team set`");
            return Err(Refusal::invalid("channel", problem));
        }
        if let Some(stranger) = request.owners.iter().find(|owner| !self.may_name(owner)) {
            let problem =
                format!("{stranger} is not one of the team's owners; a request can narrow them, not add to them");
            return Err(Refusal::invalid("owners", problem));
        }
        if request.authority == Authority::Policy {
            return Err(Refusal::invalid("authority", "`policy` needs a policy group, and this team has none"));
        }
        Ok(())
    }

    fn may_name(&self, principal: &Principal) -> bool {
        self.owners.iter().any(|owner| owner.principal().is_none_or(|named| named == principal))
    }

    /// Who is asked: those the request names and who are still owners, or else all owners.
    pub fn asked(&self, request: &Request) -> Vec<Owner> {
        if request.owners.is_empty() {
            return self.owners.clone();
        }
        request.owners.iter().filter(|owner| self.may_name(owner)).cloned().map(Owner::Named).collect()
    }

    /// Refuses unless the actor is among those asked, and an owner of the team.
    pub fn permit(&self, request: &Request, actor: &Actor) -> Result<(), Refusal> {
        let asked = self.asked(request);
        let among = |owners: &[Owner]| owners.iter().any(|owner| owner.includes(actor));
        if among(&asked) && among(&self.owners) { Ok(()) } else { Err(Refusal::NotOwner(asked)) }
    }

    /// What a set-up code does: the channel becomes home, and the person an owner.
    pub fn adopt(mut self, home: Seat, owner: Principal) -> Result<Self, Refusal> {
        self.channels.insert(0, home);
        self.owners.push(Owner::Named(owner));
        self.checked()
    }
}
