//! Precedents, and people's pairings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Decision;
use crate::domain::{self, DecisionId, Timestamp};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Precedents {
    pub precedents: Vec<Decision>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProjectQuery {
    pub project: Option<String>,
}

/// A person's word on whether two questions are the same decision.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Pairing {
    pub first: PairedQuestion,
    pub second: PairedQuestion,
    pub same: bool,
    pub by: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PairedQuestion {
    pub id: DecisionId,
    pub question: String,
}

impl Pairing {
    pub fn new(pairing: &domain::Pairing, mut decisions: [&domain::Decision; 2]) -> Self {
        decisions.sort_by_key(|decision| decision.id());
        let [first, second] = decisions.map(|decision| PairedQuestion {
            id: decision.id(),
            question: decision.request().question.clone(),
        });
        Self {
            first,
            second,
            same: pairing.is_same,
            by: pairing.by.clone(),
            at: pairing.at,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Pairings {
    pub pairings: Vec<Pairing>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PairingQuery {
    pub decision: DecisionId,
    /// Without it, all of the decision's pairings are meant.
    pub other: Option<DecisionId>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ForgottenPairings {
    pub forgotten: u64,
}
