//! API tokens, and what each may do.

use crate::domain::{Asker, Decision, Principal, Refusal, Run, TeamId, Timestamp, TokenId, words};

words! {
    /// Each role includes the ones before it.
    Role { Ask = "ask", Answer = "answer", Admin = "admin" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub id: TokenId,
    /// None for the operator's token, which covers every team.
    pub team: Option<TeamId>,
    pub role: Role,
    pub name: String,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

/// A token at work in one team.
#[derive(Clone, Debug)]
pub struct Caller {
    pub token: Token,
    pub team: TeamId,
    pub team_name: String,
}

impl Caller {
    pub fn require(&self, role: Role) -> Result<(), Refusal> {
        if self.token.role >= role {
            return Ok(());
        }
        Err(Refusal::Forbidden(format!(
            "this needs a token with the `{role}` role, and this one has `{}`",
            self.token.role
        )))
    }

    pub fn is_operator(&self) -> bool {
        self.token.team.is_none()
    }

    /// The name in which it acts: the person it was made for, or else its own.
    pub fn author(&self) -> String {
        match self.token.name.parse::<Principal>() {
            Ok(person) if !person.is_group => person.to_string(),
            _ => format!("token:{}", self.token.name),
        }
    }

    pub fn may_manage(&self, decision: &Decision) -> Result<(), Refusal> {
        if decision.asked_by == Asker::Token(self.token.id) || self.token.role == Role::Admin {
            return Ok(());
        }
        Err(Refusal::Forbidden(format!(
            "only the token that asked {}, or an admin, may change it or report on it",
            decision.id
        )))
    }

    pub fn may_manage_run(&self, run: &Run) -> Result<(), Refusal> {
        if run.created_by == Some(self.token.id) || self.token.role >= Role::Answer {
            return Ok(());
        }
        Err(Refusal::Forbidden(format!(
            "only the token that created the run `{}`, or one that may answer, may change it",
            run.name
        )))
    }

    /// Whether reading an answer means that the pipeline has it, as opposed to a person looking.
    pub fn is_pipeline_of(&self, decision: &Decision) -> bool {
        decision.asked_by == Asker::Token(self.token.id) || self.token.role == Role::Ask
    }
}
