//! Whoever gives a command, and what each kind of author may do to a decision.

use crate::domain::{Asker, Caller, Decision, Person, Refusal, Request, Role, Settings};

#[derive(Clone, Debug)]
pub enum Author {
    /// Someone in chat.
    Person(Person),
    Token(Caller),
    /// The server itself: a deadline, a mode, memory, or a card that was shown.
    System,
}

impl From<&Author> for Asker {
    fn from(author: &Author) -> Self {
        match author {
            Author::Person(person) => Self::Person(person.id.clone()),
            Author::Token(caller) => Self::Token(caller.token.id),
            // The server asks only on a plan's behalf.
            Author::System => Self::Planner,
        }
    }
}

fn forbidden(why: &str) -> Refusal {
    Refusal::Forbidden(why.to_owned())
}

impl Author {
    /// The name under which the record keeps what it does, such as `slack:U1` or `token:admin`.
    pub fn name(&self) -> String {
        match self {
            Self::Person(person) => person.id.to_string(),
            Self::Token(caller) => caller.name(),
            Self::System => "yourcall".to_owned(),
        }
    }

    pub fn person(&self) -> Option<&Person> {
        match self {
            Self::Person(person) => Some(person),
            _ => None,
        }
    }

    pub fn display_name(&self) -> Option<String> {
        self.person()?.display_name()
    }

    /// Refuses unless it may settle the decision or, if that is settled, change its answer.
    pub fn may_answer(&self, settings: &Settings, decision: &Decision) -> Result<(), Refusal> {
        // A rule may have been made since the decision was settled.
        let request = settings.raised(decision.request());
        match self {
            Self::Person(person) if decision.is_open() => settings.may_answer(decision, person),
            // Changing an answer is for owners, not for whoever it was once handed to.
            Self::Person(person) => settings.permit(&request, person),
            Self::Token(caller) => settings.may_answer_by_token(&request, caller),
            Self::System => Err(forbidden(
                "only a person, or a token that may answer, answers",
            )),
        }
    }

    /// Refuses unless it may revise the decision, reply on it, or report how its answer worked.
    pub fn may_manage(&self, decision: &Decision) -> Result<(), Refusal> {
        if let Self::Token(caller) = self
            && (caller.token.role == Role::Admin
                || decision.asker().token() == Some(caller.token.id))
        {
            return Ok(());
        }
        let id = decision.id();
        Err(Refusal::Forbidden(format!(
            "only the token that asked {id}, or an admin, may change it or report on it"
        )))
    }

    /// Returns the owner, if it is one who may hand the choice to someone else.
    pub fn may_assign(&self, settings: &Settings, request: &Request) -> Result<&Person, Refusal> {
        match self {
            Self::Person(person) if settings.permit(request, person).is_ok() => Ok(person),
            _ => Err(forbidden(
                "Only an owner who was asked may hand a decision on.",
            )),
        }
    }

    /// Refuses unless it is someone in chat who may cancel the decision for all who wait.
    pub fn may_withdraw(&self, settings: &Settings, decision: &Decision) -> Result<(), Refusal> {
        if let Self::Person(person) = self
            && (settings.is_owner(person) || decision.asker().person() == Some(&person.id))
        {
            return Ok(());
        }
        Err(forbidden(
            "Only an owner, or the person who asked, may withdraw a decision.",
        ))
    }

    /// Only owners work on plans, because any change may spend the team's model budget.
    pub fn may_plan(&self, settings: &Settings) -> Result<(), Refusal> {
        self.require_owner(
            settings,
            "Only the team's owners may start or change a plan.",
        )
    }

    /// Refuses unless it may add, confirm and dismiss the team's learnings.
    pub fn may_teach(&self, settings: &Settings) -> Result<(), Refusal> {
        self.require_owner(
            settings,
            "Only an owner may change what the team has learned.",
        )
    }

    pub fn may_instruct_agents(&self, settings: &Settings) -> Result<(), Refusal> {
        self.require_owner(settings, "Only an owner may send an agent a message.")
    }

    /// Refuses unless it is an owner, or a token that may answer. Others in chat are told `why`.
    pub fn require_owner(&self, settings: &Settings, why: &str) -> Result<(), Refusal> {
        match self {
            Self::Person(person) if settings.is_owner(person) => Ok(()),
            Self::Token(caller) => caller.require(Role::Answer),
            _ => Err(forbidden(why)),
        }
    }
}
