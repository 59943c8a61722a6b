//! A period of a team's event log, and what happened in it.

use serde::{Deserialize, Serialize};

use crate::domain::{
    Agreement, Authority, Category, Confidence, DecisionId, Request, Resolution, Scope, Source,
    Timestamp,
};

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
    /// See [`Request::consequence`]. It is 0 for what a person decided.
    pub consequence: u32,
}

impl Request {
    /// Askers seldom mark what is weighty, so the words are a sign too.
    fn sounds_weighty(&self, given: &Resolution) -> bool {
        const VERBS: [&str; 12] = [
            "delete",
            "drop",
            "remove",
            "purge",
            "overwrite",
            "migrate",
            "deploy",
            "publish",
            "release",
            "send",
            "pay",
            "buy",
        ];
        let said = format!("{} {}", self.question, given.text()).to_lowercase();
        said.split(|letter: char| !letter.is_alphabetic())
            .any(|word| VERBS.contains(&word))
    }

    /// Roughly how much hangs on the answer, to order what was decided without a person.
    pub fn consequence(&self, given: &Resolution) -> u32 {
        let chosen = given.option.as_ref().and_then(|id| self.by_id(id));
        let acts = chosen.is_some_and(|(_, option)| {
            option.command.is_some() || !option.impacts.is_empty() || !option.cons.is_empty()
        });
        let was_unsure = self
            .recommendation
            .as_ref()
            .is_some_and(|advice| advice.confidence == Some(Confidence::Medium));
        let signs = [
            (self.authority != Authority::Delegable, 4),
            (self.category != Category::General, 3),
            (acts, 3),
            (self.sounds_weighty(given), 3),
            (self.urgent, 2),
            (given.source == Source::Fallback, 2),
            (matches!(self.scope, Some(Scope::Project | Scope::Team)), 1),
            (was_unsure, 1),
            // A person did choose a precedent's answer, if for another question.
            (given.source != Source::Precedent, 1),
        ];
        signs
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, weight)| weight)
            .sum()
    }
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
    pub fn is_automatic(self) -> bool {
        matches!(self, Self::Automatic(source) if !matches!(source, Source::Memory | Source::Standing | Source::Imported))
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
