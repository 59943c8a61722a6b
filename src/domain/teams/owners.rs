//! Who may do what in chat.

use std::{fmt, str::FromStr};

use crate::domain::{
    Authority, Caller, Decision, Kind, Principal, Refusal, Request, Role, Roster, Settings,
    SettingsChange, as_text, limits, text,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// Everyone in the channel, except guests from other organisations.
    Anyone,
    Named(Principal),
}

/// Someone who acts in chat, as far as the platform vouches for them.
#[derive(Clone, Debug, PartialEq)]
pub struct Person {
    pub id: Principal,
    pub name: Option<String>,
    pub groups: Vec<Principal>,
    pub is_guest: bool,
}

impl Person {
    /// Someone of whom only the id is known.
    pub fn bare(id: Principal) -> Self {
        Self {
            id,
            name: None,
            groups: Vec::new(),
            is_guest: false,
        }
    }

    pub fn display_name(&self) -> Option<String> {
        self.name
            .as_deref()
            .map(|name| text::shorten(&text::one_line(&text::clean(name)), limits::NAME))
    }
}

impl Owner {
    pub fn principal(&self) -> Option<&Principal> {
        match self {
            Self::Anyone => None,
            Self::Named(principal) => Some(principal),
        }
    }

    fn includes(&self, actor: &Person) -> bool {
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
        if text.trim().eq_ignore_ascii_case("anyone") {
            Ok(Self::Anyone)
        } else {
            text.parse().map(Self::Named)
        }
    }
}

as_text!(Owner, "examples": ["anyone"]);

impl Settings {
    pub fn is_owner(&self, actor: &Person) -> bool {
        self.owners.iter().any(|owner| owner.includes(actor))
    }

    /// `anyone` may answer in the team's channel. Only those named, or in a named group, manage the team
    /// and see it from elsewhere.
    pub fn is_named_owner(&self, actor: &Person) -> bool {
        self.owners
            .iter()
            .any(|owner| *owner != Owner::Anyone && owner.includes(actor))
    }

    /// Those with the authority that the request needs.
    fn authorised(&self, request: &Request) -> Vec<Owner> {
        match request.authority {
            Authority::Policy => self.policy.iter().cloned().map(Owner::Named).collect(),
            _ => self.owners.clone(),
        }
    }

    fn has_authority(&self, request: &Request, actor: &Person) -> bool {
        self.authorised(request)
            .iter()
            .any(|owner| owner.includes(actor))
    }

    pub(in crate::domain) fn may_name(&self, request: &Request, principal: &Principal) -> bool {
        self.authorised(request).iter().any(|owner| {
            owner
                .principal()
                .map_or(!principal.is_group, |named| named == principal)
        })
    }

    /// Who is asked: those the request names and who still have the authority, or else all who have it.
    pub fn asked(&self, request: &Request) -> Vec<Owner> {
        if request.owners.is_empty() {
            return self.authorised(request);
        }
        request
            .owners
            .iter()
            .filter(|owner| self.may_name(request, owner))
            .cloned()
            .map(Owner::Named)
            .collect()
    }

    /// The backup owners, once they may answer.
    pub fn backups_for(&self, decision: &Decision) -> Vec<Owner> {
        let may = decision.timer.is_escalated() && decision.request.authority != Authority::Policy;
        self.backups
            .iter()
            .filter(|_| may)
            .cloned()
            .map(Owner::Named)
            .collect()
    }

    /// Notes, for the record, who may answer the decision as things stand.
    pub fn note_audience(&self, decision: &mut Decision) {
        let assignee = decision.assignee().cloned().map(Owner::Named);
        decision.trail.could_answer = self
            .asked(&decision.request)
            .into_iter()
            .chain(self.backups_for(decision))
            .chain(assignee)
            .collect();
    }

    /// Refuses unless the actor is among those asked, and has the authority.
    pub fn permit(&self, request: &Request, actor: &Person) -> Result<(), Refusal> {
        let asked = self.asked(request);
        if asked.iter().any(|owner| owner.includes(actor)) && self.has_authority(request, actor) {
            return Ok(());
        }
        Err(Refusal::NotOwner(asked))
    }

    /// Those asked may answer, and so may whoever it was handed to and, in time, the backup owners.
    pub fn may_answer(&self, decision: &Decision, actor: &Person) -> Result<(), Refusal> {
        let is_assignee =
            decision.assignee() == Some(&actor.id) && self.may_be_handed(&decision.request, actor);
        if is_assignee
            || self
                .backups_for(decision)
                .iter()
                .any(|backup| backup.includes(actor))
        {
            return Ok(());
        }
        self.permit(&decision.request, actor)
    }

    /// A token that may answer settles any choice but a `policy` one. That, or an approval, takes the team's leave, and an
    /// `answer` token made for someone who is asked.
    pub fn may_answer_by_token(&self, request: &Request, caller: &Caller) -> Result<(), Refusal> {
        caller.require(Role::Answer)?;
        let person = caller
            .author()
            .parse()
            .ok()
            .filter(|_| self.policy_tokens && caller.token.role == Role::Answer);
        let actor = person.map(Person::bare);
        let is_guarded = request.authority == Authority::Policy || request.kind == Kind::Approval;
        if !is_guarded || actor.is_some_and(|actor| self.permit(request, &actor).is_ok()) {
            return Ok(());
        }
        Err(Refusal::Forbidden(
            "an approval or a `policy` choice is settled in chat, by a person who is asked"
                .to_owned(),
        ))
    }

    /// Once there is a policy group, an owner outside it cannot change it or the rules that call on it.
    pub fn may_change(&self, change: &SettingsChange, actor: &Person) -> Result<(), Refusal> {
        use SettingsChange::{Dismiss, Enrol, Rule};
        let is_guarded = matches!(
            change,
            Enrol(Roster::Policy, _) | Dismiss(Roster::Policy, _) | Rule(_)
        ) && !self.policy.is_empty();
        if is_guarded
            && !self
                .policy
                .iter()
                .any(|member| Owner::Named(member.clone()).includes(actor))
        {
            return Err(Refusal::Forbidden(
                "Only an owner in the policy group may change that group or the rules.".to_owned(),
            ));
        }
        Ok(())
    }

    fn may_be_handed(&self, request: &Request, person: &Person) -> bool {
        request.authority == Authority::Delegable || self.has_authority(request, person)
    }

    pub fn may_assign(
        &self,
        request: &Request,
        actor: &Person,
        to: &Person,
    ) -> Result<(), Refusal> {
        if self.permit(request, actor).is_err() {
            return Err(Refusal::Forbidden(
                "Only an owner who was asked may hand a decision on.".to_owned(),
            ));
        }
        if to.id.is_group {
            return Err(Refusal::invalid(
                "person",
                "a decision is handed to one person, not to a group",
            ));
        }
        if !self.may_be_handed(request, to) {
            return Err(Refusal::invalid(
                "person",
                "this decision needs an owner's authority, so it can go only to another owner",
            ));
        }
        Ok(())
    }

    pub fn may_withdraw(&self, decision: &Decision, actor: &Person) -> Result<(), Refusal> {
        if self.is_owner(actor) || decision.asked_by.person() == Some(&actor.id) {
            return Ok(());
        }
        Err(Refusal::Forbidden(
            "Only an owner, or the person who asked, may withdraw a decision.".to_owned(),
        ))
    }
}
