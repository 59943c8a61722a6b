//! A period of a team's event log, and what happened in it.

use serde::{Deserialize, Serialize};

use crate::domain::{Agreement, DecisionId, Request, Resolution, Source, Timestamp};

/// A point in a team's event log. Periods are cut by `seq`, so no setting of the clock can lose or
/// repeat an event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub at: Timestamp,
    pub seq: i64,
}

/// The events after `from`, up to and including `to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub from: Mark,
    pub to: Mark,
}

/// One ending of a round, reduced to what a digest needs.
#[derive(Clone, Debug)]
pub struct News {
    pub id: DecisionId,
    /// Equal for the decisions that shared a card.
    pub asked_as: DecisionId,
    pub at: Timestamp,
    pub happening: Happening,
    /// Only the parts of its request that say who is asked.
    pub audience: Request,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    /// `waited` is in seconds, and `advised` says whether there was a ★.
    Answered {
        agreement: Option<Agreement>,
        advised: bool,
        waited: u64,
    },
    Overruled,
    /// A person asked for the ★ to be taken.
    TookDefault,
    Automatic(Source),
    Failed,
    Expired,
    Withdrawn,
}

impl Happening {
    /// What it means that a round was resolved so, after waiting for `waited` seconds.
    pub fn resolved(request: &Request, resolution: &Resolution, waited: u64) -> Self {
        match resolution.source {
            Source::Person => Self::Answered {
                agreement: Agreement::of(request, resolution),
                advised: request.star().is_some(),
                waited,
            },
            Source::Defaults if resolution.by.is_some() => Self::TookDefault,
            source => Self::Automatic(source),
        }
    }

    pub(super) fn is_by_a_person(self) -> bool {
        matches!(
            self,
            Self::Answered { .. } | Self::Overruled | Self::TookDefault
        )
    }

    /// Whether the ★ or a precedent was taken with nobody choosing it. Memory and a standing approval repeat what
    /// a person chose, so they are left out.
    pub(super) fn is_automatic(self) -> bool {
        matches!(self, Self::Automatic(source) if !matches!(source, Source::Memory | Source::Standing))
    }

    /// Whether a person went against the ★, or against an earlier answer.
    pub(super) fn departs(self) -> bool {
        match self {
            Self::Overruled => true,
            Self::Answered { agreement, .. } => {
                matches!(agreement, Some(Agreement::Overridden | Agreement::Custom))
            }
            _ => false,
        }
    }
}
