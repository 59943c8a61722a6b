//! Looking at decisions, answering them and withdrawing them.

pub mod answer;
pub mod attachment;
pub mod cancel;
pub mod display;
pub mod inbox;
pub mod list;

use std::str::FromStr;

use crate::domain::{BatchId, DecisionId};

/// An id on the command line: `D-12` or `B-12`.
#[derive(Clone, Copy)]
pub enum DecisionOrBatch {
    Decision(DecisionId),
    Batch(BatchId),
}

impl FromStr for DecisionOrBatch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(id) => Ok(Self::Batch(id)),
            Err(_) => text.parse().map(Self::Decision),
        }
    }
}
