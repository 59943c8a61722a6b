//! Who is asked, and who may answer.

use std::collections::BTreeSet;

use std::{borrow::Cow, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::domain::{
    Authority, Caller, Decision, Kind, Platform, Principal, Refusal, Request, Role, Roster,
    Settings, SettingsChange, as_text, limits, text,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// Everyone in the channel, except guests from other organisations.
    Anyone,
    Named(Principal),
}

/// Someone who acts in chat, as far as the platform vouches for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        let name = text::one_line(&text::clean(self.name.as_deref()?));
        Some(text::shorten(&name, limits::NAME))
    }

    /// Whether the id is theirs, or that of one of their groups.
    fn answers_to(&self, principal: &Principal) -> bool {
        *principal == self.id || self.groups.contains(principal)
    }
}

impl Owner {
    pub fn principal(&self) -> Option<&Principal> {
        match self {
            Self::Anyone => None,
            Self::Named(principal) => Some(principal),
        }
    }

    fn includes(&self, person: &Person) -> bool {
        match self {
            Self::Anyone => !person.is_guest,
            Self::Named(principal) => person.answers_to(principal),
        }
    }

    /// For a person whose groups are not known.
    pub fn may_include(&self, person: &Principal) -> bool {
        match self {
            Self::Anyone => true,
            Self::Named(principal) => principal.is_group || principal == person,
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
            return Ok(Self::Anyone);
        }
        text.parse().map(Self::Named)
    }
}

as_text!(Owner, "examples": ["anyone"]);

fn named(principals: &[Principal]) -> Vec<Owner> {
    principals.iter().cloned().map(Owner::Named).collect()
}

fn is_among(person: &Person, owners: &[Owner]) -> bool {
    owners.iter().any(|owner| owner.includes(person))
}

impl Settings {
    pub fn is_owner(&self, person: &Person) -> bool {
        is_among(person, &self.owners)
    }

    /// `anyone` may answer in the team's channel. Only those named, or in a named group, manage
    /// the team and see it from elsewhere.
    pub fn is_named_owner(&self, person: &Person) -> bool {
        self.owners
            .iter()
            .filter_map(Owner::principal)
            .any(|owner| person.answers_to(owner))
    }

    /// The request as the team's rules have it today.
    pub fn raised<'a>(&self, request: &'a Request) -> Cow<'a, Request> {
        let mut request = Cow::Borrowed(request);
        if !self.rules.is_empty() {
            self.raise(request.to_mut());
        }
        request
    }

    /// Those with the authority that the request needs.
    fn authorised(&self, request: &Request) -> Vec<Owner> {
        match request.authority {
            Authority::Policy => named(&self.policy),
            _ => self.owners.clone(),
        }
    }

    /// Whether the request may list the principal in its `owners`.
    pub(in crate::domain) fn may_name(&self, request: &Request, principal: &Principal) -> bool {
        self.authorised(request).iter().any(|owner| match owner {
            Owner::Anyone => !principal.is_group,
            Owner::Named(named) => named == principal,
        })
    }

    /// Who is asked: those the request names and who still have the authority, or else all who have it.
    pub fn asked(&self, request: &Request) -> Vec<Owner> {
        if request.owners.is_empty() {
            return self.authorised(request);
        }
        let still_authorised = request
            .owners
            .iter()
            .filter(|owner| self.may_name(request, owner));
        still_authorised.cloned().map(Owner::Named).collect()
    }

    /// The backup owners, once they may answer.
    pub fn backups_for(&self, decision: &Decision) -> Vec<Owner> {
        if !decision.timer().is_escalated() || decision.request().authority == Authority::Policy {
            return Vec::new();
        }
        named(&self.backups)
    }

    /// The owners without those who have approved, and without the requester who may not.
    pub fn still_needed(&self, decision: &Decision, mut owners: Vec<Owner>) -> Vec<Owner> {
        owners.retain(|owner| {
            owner
                .principal()
                .is_none_or(|person| decision.could_use_approval_of(person, self))
        });
        owners
    }

    /// All who may answer the decision as things stand.
    pub fn audience(&self, decision: &Decision) -> Vec<Owner> {
        let mut audience = self.asked(decision.request());
        audience.extend(self.stand_ins(decision.request()));
        audience.extend(self.backups_for(decision));
        if let Some(assignee) = decision.assignee() {
            audience.push(Owner::Named(assignee.clone()));
        }
        audience
    }

    /// The owners, backups and members of the policy group who are named in person on the platform.
    pub fn people_on(&self, platform: Platform) -> BTreeSet<&Principal> {
        let owners = self.owners.iter().filter_map(Owner::principal);
        let all = owners.chain(&self.backups).chain(&self.policy);
        all.filter(|named| !named.is_group && named.platform == platform)
            .collect()
    }

    /// Refuses unless the person is among those asked, and has the authority.
    pub fn permit(&self, request: &Request, person: &Person) -> Result<(), Refusal> {
        let asked = self.asked(request);
        if is_among(person, &asked) && is_among(person, &self.authorised(request)) {
            return Ok(());
        }
        Err(Refusal::NotOwner(asked))
    }

    /// Those asked may answer, and so may their stand-ins, whoever it was handed to and, in time, the backup owners.
    pub fn may_answer(&self, decision: &Decision, person: &Person) -> Result<(), Refusal> {
        let is_assignee = decision.assignee() == Some(&person.id)
            && self.may_be_handed(decision.request(), person).is_ok();
        let stands_in = !person.is_guest && is_among(person, &self.stand_ins(decision.request()));
        if is_assignee || stands_in || is_among(person, &self.backups_for(decision)) {
            return Ok(());
        }
        self.permit(decision.request(), person)
    }

    /// A token that may answer settles any choice but a `policy` one. For that, or for an
    /// approval, it must stand for a person who is asked.
    pub fn may_answer_by_token(&self, request: &Request, caller: &Caller) -> Result<(), Refusal> {
        caller.require(Role::Answer)?;
        if request.authority != Authority::Policy && request.kind != Kind::Approval {
            return Ok(());
        }
        let person = Person::bare(self.person_behind(caller)?);
        if self.permit(request, &person).is_err() {
            let why = format!(
                "this token stands for {}, who is not named among those asked",
                person.id
            );
            return Err(Refusal::Forbidden(why));
        }
        Ok(())
    }

    /// The person for whom an `answer` token was made, if the team lets such tokens stand for people.
    pub(in crate::domain) fn person_behind(&self, caller: &Caller) -> Result<Principal, Refusal> {
        caller.require(Role::Answer)?;
        match caller.made_for() {
            Some(person) if self.policy_tokens && caller.token.role == Role::Answer => Ok(person),
            _ => Err(settled_in_chat()),
        }
    }

    pub(in crate::domain) fn may_be_handed(
        &self,
        request: &Request,
        to: &Person,
    ) -> Result<(), Refusal> {
        if to.id.is_group {
            let problem = "a decision is handed to one person, not to a group";
            return Err(Refusal::invalid("person", problem));
        }
        if request.authority != Authority::Delegable && !is_among(to, &self.authorised(request)) {
            let problem =
                "this decision needs an owner's authority, so it can go only to another owner";
            return Err(Refusal::invalid("person", problem));
        }
        Ok(())
    }

    /// The settings after all of a person's changes. With none, it only checks that they may look.
    pub fn changed_by(
        &self,
        person: &Person,
        changes: Vec<SettingsChange>,
    ) -> Result<Self, Refusal> {
        if !self.is_named_owner(person) {
            let why = "Only the team's named owners may see or change its settings.";
            return Err(Refusal::Forbidden(why.to_owned()));
        }
        let is_outside_policy_group =
            !self.policy.is_empty() && !is_among(person, &named(&self.policy));
        if is_outside_policy_group && changes.iter().any(concerns_policy) {
            let why = "Only an owner in the policy group may change that group or the rules.";
            return Err(Refusal::Forbidden(why.to_owned()));
        }
        changes.into_iter().try_fold(self.clone(), Self::changed)
    }
}

fn concerns_policy(change: &SettingsChange) -> bool {
    matches!(
        change,
        SettingsChange::Enrol(Roster::Policy, _)
            | SettingsChange::Dismiss(Roster::Policy, _)
            | SettingsChange::Rule(_)
    )
}

fn settled_in_chat() -> Refusal {
    let why = "an approval or a `policy` choice is settled in chat, by a person who is asked";
    Refusal::Forbidden(why.to_owned())
}
