//! A whole digest, for a file or a terminal.

use std::collections::BTreeSet;

use super::{
    figures,
    lines::{self, heading},
    view::DigestView,
};
use crate::{
    card::{
        buttons::Section,
        layout::{Block, Card, plain},
    },
    domain::{DecisionId, Digest},
};

/// The decisions that `card` needs sheets of.
pub fn listed(digest: &Digest) -> BTreeSet<DecisionId> {
    let mut ids: BTreeSet<DecisionId> = digest.waiting.iter().map(|(id, _)| *id).collect();
    for section in Section::LISTS.into_iter().chain([Section::Figures]) {
        ids.extend(section.ids(digest));
    }
    ids
}

pub fn card(view: &DigestView) -> Card {
    let digest = view.digest;
    let mut blocks = view.heading();
    if !digest.waiting.is_empty() {
        blocks.push(heading("Waiting for you", digest.waiting.len()));
    }
    for (id, askers) in &digest.waiting {
        blocks.extend(
            view.sheets
                .get(id)
                .map(|sheet| lines::waiting(sheet, *askers)),
        );
    }
    for section in Section::LISTS {
        let count = section.ids(digest).len();
        if count > 0 {
            blocks.push(heading(section.name(), count));
            blocks.extend(lines::section(view, section, 0..count));
        }
    }
    blocks.extend(figures::blocks(digest));
    blocks.extend(lines::lessons(view, usize::MAX));
    if digest.is_empty() {
        blocks.push(Block::body([plain(
            "Nothing waits, and nothing was decided.",
        )]));
    }
    Card::new(&view.title, blocks)
}
