//! Who may do what in chat.

use std::{fmt, str::FromStr};

use super::{Authority, Decision, Principal, Refusal, Request, Settings, as_text};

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

impl Settings {
    pub fn is_owner(&self, actor: &Actor) -> bool {
        self.owners.iter().any(|owner| owner.includes(actor))
    }

    /// `anyone` may answer in the team's channel. Only those named, or in a named group, manage the team
    /// and see it from elsewhere.
    pub fn is_named_owner(&self, actor: &Actor) -> bool {
        self.owners.iter().any(|owner| *owner != Owner::Anyone && owner.includes(actor))
    }

    pub(super) fn may_name(&self, principal: &Principal) -> bool {
        self.owners.iter().any(|owner| owner.principal().map_or(!principal.is_group, |named| named == principal))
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
        if asked.iter().any(|owner| owner.includes(actor)) && self.is_owner(actor) {
            return Ok(());
        }
        Err(Refusal::NotOwner(asked))
    }

    /// Those asked may answer, and so may whoever it was handed to.
    pub fn may_answer(&self, decision: &Decision, actor: &Actor) -> Result<(), Refusal> {
        if decision.assignee() == Some(&actor.id) && self.may_be_handed(&decision.request, actor) {
            return Ok(());
        }
        self.permit(&decision.request, actor)
    }

    fn may_be_handed(&self, request: &Request, person: &Actor) -> bool {
        request.authority == Authority::Delegable || self.is_owner(person)
    }

    pub fn may_assign(&self, request: &Request, actor: &Actor, to: &Actor) -> Result<(), Refusal> {
        if self.permit(request, actor).is_err() {
            return Err(Refusal::Forbidden("Only an owner who was asked may hand a decision on.".to_owned()));
        }
        if to.id.is_group {
            return Err(Refusal::invalid("person", "a decision is handed to one person, not to a group"));
        }
        if !self.may_be_handed(request, to) {
            return Err(Refusal::invalid(
                "person",
                "this decision needs an owner's authority, so it can go only to another owner",
            ));
        }
        Ok(())
    }

    pub fn may_withdraw(&self, decision: &Decision, actor: &Actor) -> Result<(), Refusal> {
        if self.is_owner(actor) || decision.asked_by.person() == Some(&actor.id) {
            return Ok(());
        }
        Err(Refusal::Forbidden("Only an owner, or the person who asked, may withdraw a decision.".to_owned()))
    }
}
