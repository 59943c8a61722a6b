//! What a digest is drawn from, and its sections.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use crate::{
    card::{
        buttons::{ButtonId, Section, View},
        layout::{Block, Button, Span, bold, plain},
    },
    domain::{Decision, DecisionId, Digest, Window},
};

/// A digest, with what it takes to draw it.
pub struct DigestView<'a> {
    pub digest: &'a Digest,
    pub tag: &'a str,
    pub title: String,
    pub sheets: BTreeMap<DecisionId, Sheet>,
    /// The team's open decisions. Only the message needs them.
    pub open: BTreeSet<DecisionId>,
}

/// With an hour to spare for a change of the clocks.
const HOURS_OF_A_WEEK: RangeInclusive<i64> = 167..=169;

pub fn title(team: &str, window: Window, is_personal: bool) -> String {
    let what = if is_personal {
        "Your digest"
    } else if HOURS_OF_A_WEEK.contains(&(window.to.at - window.from.at).num_hours()) {
        "Weekly digest"
    } else {
        "Digest"
    };
    format!("📬 {what} for the team {team}")
}

/// A decision as it is now, and the address of its card.
pub struct Sheet {
    /// Boxed, since a map of thousands moves its values as it grows.
    pub decision: Box<Decision>,
    pub url: Option<String>,
}

impl DigestView<'_> {
    /// The id of a button that opens a page of the section.
    pub(super) fn link(&self, section: Section, page: u32) -> ButtonId {
        let tag = self.tag.to_owned();
        ButtonId::Go(View::Digest { tag, section, page })
    }

    /// A button for each part that has something in it, but for the one that is shown.
    pub(super) fn links(&self, shown: Option<Section>) -> Vec<Button> {
        let mut buttons = Vec::new();
        for section in Section::LISTS {
            let count = section.ids(self.digest).len();
            if count > 0 && shown != Some(section) {
                buttons.push(Button::new(
                    format!("{} · {count}", section.name()),
                    self.link(section, 0),
                ));
            }
        }
        let has_figures = self.digest.figures.decided > 0 || !self.digest.learnings.is_empty();
        if has_figures && shown != Some(Section::Figures) {
            buttons.push(Button::new(
                Section::Figures.name(),
                self.link(Section::Figures, 0),
            ));
        }
        buttons
    }

    pub(super) fn heading(&self) -> Vec<Block> {
        let window = self.digest.window;
        vec![
            Block::title([bold(&self.title)]),
            Block::small_print([
                Span::Time(window.from.at),
                plain(" to "),
                Span::Time(window.to.at),
            ]),
        ]
    }
}

impl Section {
    /// Those that list decisions, the most pressing first.
    pub(super) const LISTS: [Self; 3] = [Self::Attention, Self::Automatic, Self::Decided];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Automatic => "Decided without you",
            Self::Decided => "Answered",
            Self::Figures => "Figures and lessons",
            Self::Attention => "Needs attention",
        }
    }

    pub(super) fn ids(self, digest: &Digest) -> Vec<DecisionId> {
        match self {
            Self::Automatic => digest.automatic.clone(),
            Self::Decided => digest.decided.clone(),
            Self::Attention => digest.attention.iter().map(|(id, _)| *id).collect(),
            Self::Figures => digest.repeats.iter().map(|repeat| repeat.id).collect(),
        }
    }
}
