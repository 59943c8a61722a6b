//! A person's word on whether two questions are the same decision.

use crate::domain::{Author, Decision, DecisionId, Request, Timestamp, fingerprint};

/// It holds for the two wordings, whenever they are asked again.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairing {
    /// In the order of their keys, so that a pair is kept once.
    pub sides: [Side; 2],
    pub is_same: bool,
    pub by: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    /// The request's [`Request::pairing_key`].
    pub key: String,
    pub decision: DecisionId,
}

impl Request {
    /// Equal for a project's requests with the same question and labels.
    pub fn pairing_key(&self) -> String {
        let labels: Vec<&String> = self.options.iter().map(|option| &option.label).collect();
        fingerprint(&(&self.project, &self.question, labels))
    }
}

impl Pairing {
    pub fn new(decisions: [&Decision; 2], is_same: bool, author: &Author, at: Timestamp) -> Self {
        let mut sides = decisions.map(|decision| Side {
            key: decision.request().pairing_key(),
            decision: decision.id(),
        });
        sides.sort();
        Self {
            sides,
            is_same,
            by: author.name(),
            at,
        }
    }

    /// What one of the pairings says of the two requests, if any does.
    pub fn verdict(pairings: &[Self], one: &Request, other: &Request) -> Option<bool> {
        if pairings.is_empty() {
            return None;
        }
        let mut keys = [one.pairing_key(), other.pairing_key()];
        keys.sort();
        let found = pairings
            .iter()
            .find(|pairing| pairing.sides[0].key == keys[0] && pairing.sides[1].key == keys[1]);
        Some(found?.is_same)
    }
}
