//! What a digest is drawn from, and its sections.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    card::buttons::{ButtonId, Location, Section, View},
    domain::{Decision, DecisionId, Digest},
};

/// A digest, with what it takes to draw it.
pub struct DigestView<'a> {
    pub digest: &'a Digest,
    pub tag: &'a str,
    pub title: String,
    pub medium: Medium,
    pub sheets: BTreeMap<DecisionId, Sheet>,
    pub open: BTreeSet<DecisionId>,
}

/// Where a digest is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Medium {
    Posted,
    /// Posted, and followed by a newer one.
    Outdated,
    Private,
    /// Everything, with no buttons.
    Document,
}

/// A decision as it is now, and the address of its card.
pub struct Sheet {
    pub decision: Decision,
    pub url: Option<String>,
}

impl DigestView<'_> {
    /// The id of a button that opens a page of the section.
    pub(super) fn link(&self, section: Section, page: u32) -> ButtonId {
        let tag = self.tag.to_owned();
        ButtonId::Go(View::Digest { tag, section, page })
    }

    /// Where the buttons that act on a decision are.
    pub(super) fn location(&self) -> Location {
        match self.medium {
            Medium::Private => Location::Page(0),
            _ => Location::Digest,
        }
    }
}

impl Section {
    pub(super) const ALL: [Self; 3] = [Self::Automatic, Self::Decided, Self::Attention];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Automatic => "Decided without you",
            Self::Decided => "Decided",
            Self::Attention => "Needs attention",
        }
    }

    pub(super) fn ids(self, digest: &Digest) -> Vec<DecisionId> {
        match self {
            Self::Automatic => digest.automatic.clone(),
            Self::Decided => digest.decided.clone(),
            Self::Attention => digest.attention.iter().map(|(id, _)| *id).collect(),
        }
    }
}
