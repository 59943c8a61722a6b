//! Why something was not done. Each surface words these for its own readers.

use super::{Decision, DecisionId, Owner};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{field}: {problem}")]
    Invalid { field: String, problem: String },
    #[error("the bearer token is missing, unknown or revoked")]
    Unauthorized,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    /// Holds the list of owners that the person is not on.
    #[error("only an owner may answer")]
    NotOwner(Vec<Owner>),
    #[error("{}", .0.outcome())]
    Settled(Box<Decision>),
    /// Someone was first, though they can still undo that.
    #[error("{} has just been answered in chat by {}; read it again in a few seconds", .0.id(), .0.tapper())]
    Tapped(Box<Decision>),
    #[error("editing {} would clear someone else's approval", .0.id())]
    ClearsApprovals(Box<Decision>),
    #[error("{id} is in round {current}; read it again and answer with that `round`")]
    StaleRound { id: DecisionId, current: u32 },
    #[error("the team is over its limit of {0} requests a second")]
    TooFast(u32),
    #[error("the team is at its limit of {0} open decisions; answer or cancel some")]
    TooManyOpen(u32),
    #[error(
        "an owner has paused this asker, because it asked too much; it may ask again once they resume it"
    )]
    Paused,
}

impl Refusal {
    pub fn invalid(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Invalid {
            field: field.into(),
            problem: problem.into(),
        }
    }

    /// For a list that has more than `limit` entries.
    pub fn over_limit(field: impl Into<String>, limit: usize) -> Self {
        Self::invalid(field, format!("over the limit of {limit}"))
    }

    pub fn no_decision(id: DecisionId) -> Self {
        Self::NotFound(format!("this team has no decision {id}"))
    }
}
