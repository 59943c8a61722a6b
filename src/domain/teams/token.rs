//! API tokens, and what each may do.

use crate::domain::{Decision, Principal, Refusal, Run, TeamId, Timestamp, TokenId, words};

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

    /// The person that the token was made for, if it was made for one.
    pub fn made_for(&self) -> Option<Principal> {
        let principal: Principal = self.token.name.parse().ok()?;
        if principal.is_group {
            return None;
        }
        Some(principal)
    }

    /// The name in which it acts: that person's, or else its own.
    pub fn name(&self) -> String {
        match self.made_for() {
            Some(person) => person.to_string(),
            None => format!("token:{}", self.token.name),
        }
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
    /// One step of a script may ask and another collect, but an agent collects its own.
    pub fn is_pipeline_of(&self, decision: &Decision) -> bool {
        decision.was_asked_by(self)
            || (self.token.role == Role::Ask && decision.agent_id().is_none())
    }
}
