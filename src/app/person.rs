//! Someone who acts, in chat or with a token.

use crate::domain::{Answer, Caller, Decision, Person, Refusal, Settings, Timestamp};

#[derive(Clone)]
pub enum Author {
    Person(Person),
    Token(Caller),
}

impl Author {
    pub(super) fn may_answer(
        &self,
        settings: &Settings,
        decision: &Decision,
    ) -> Result<(), Refusal> {
        match self {
            Self::Person(actor) if decision.is_open() => settings.may_answer(decision, actor),
            // Changing an answer is for owners, not for whoever it was once handed to.
            Self::Person(actor) => settings.permit(&decision.request, actor),
            Self::Token(caller) => settings.may_answer_by_token(&decision.request, caller),
        }
    }

    /// Answers the decision's present round.
    pub(super) fn answer(
        &self,
        decision: &mut Decision,
        answer: &Answer,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        match self {
            Self::Person(actor) => decision.answer_as(actor, decision.round, answer, now),
            Self::Token(caller) => {
                decision.answer(Some(decision.round), answer, &caller.author(), now)
            }
        }
    }

    pub(super) fn actor(&self) -> Option<&Person> {
        if let Self::Person(actor) = self {
            Some(actor)
        } else {
            None
        }
    }

    pub(super) fn author(&self) -> String {
        match self {
            Self::Person(actor) => actor.id.to_string(),
            Self::Token(caller) => caller.author(),
        }
    }
}
