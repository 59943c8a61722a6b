//! The messages that are not a decision's.

use serde::{Deserialize, Serialize};

use super::{DecisionId, Digest, Principal, Retro, TeamId, Timestamp};

#[derive(Clone, Debug, PartialEq)]
pub struct Bulletin {
    pub team: TeamId,
    /// Random. Buttons name it by this.
    pub tag: String,
    /// The one person whom it is for, if it is not for a channel.
    pub reader: Option<Principal>,
    /// While it is the latest digest, it is drawn again whenever a decision up to this one changes.
    pub follows: Option<DecisionId>,
    pub content: Content,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Digest(Box<Digest>),
    RunSummary(Box<Retro>),
}

impl Content {
    pub fn name(&self) -> String {
        match self {
            Self::Digest(_) => "Digest".to_owned(),
            Self::RunSummary(_) => "Run summary".to_owned(),
        }
    }
}
