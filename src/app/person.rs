//! Someone who acts, in chat or with a token.

use crate::domain::{Actor, Answer, Caller, Decision, Refusal, Settings, Timestamp};

#[derive(Clone)]
pub enum Person {
    InChat(Actor),
    WithToken(Caller),
}

impl Person {
    pub(super) fn may_answer(
        &self,
        settings: &Settings,
        decision: &Decision,
    ) -> Result<(), Refusal> {
        match self {
            Self::InChat(actor) if decision.is_open() => settings.may_answer(decision, actor),
            // Changing an answer is for owners, not for whoever it was once handed to.
            Self::InChat(actor) => settings.permit(&decision.request, actor),
            Self::WithToken(caller) => settings.may_answer_by_token(&decision.request, caller),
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
            Self::InChat(actor) => decision.answer_as(actor, decision.round, answer, now),
            Self::WithToken(caller) => {
                decision.answer(Some(decision.round), answer, &caller.author(), now)
            }
        }
    }

    pub(super) fn actor(&self) -> Option<&Actor> {
        if let Self::InChat(actor) = self {
            Some(actor)
        } else {
            None
        }
    }

    pub(super) fn author(&self) -> String {
        match self {
            Self::InChat(actor) => actor.id.to_string(),
            Self::WithToken(caller) => caller.author(),
        }
    }
}
