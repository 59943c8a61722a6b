//! A digest's message. It fits one screen of a phone: what needs you, and a button to each other part.

use std::collections::BTreeSet;

use super::{lines, view::DigestView};
use crate::{
    card::{
        buttons::{ButtonId, Section, Stars, View},
        layout::{Block, Button, Card, Span, Tone, bold, plain},
        queue::{brief, pending},
    },
    domain::{DecisionId, Digest},
};

const WAITING_LISTED: usize = 5;
/// Of what needs attention, and of what was decided without you.
const OTHERS_LISTED: usize = 2;

/// The decisions that `card` needs sheets of.
pub fn listed(digest: &Digest, open: &BTreeSet<DecisionId>) -> BTreeSet<DecisionId> {
    let mut ids: BTreeSet<DecisionId> = still_waiting(digest, open).take(WAITING_LISTED).collect();
    for section in [Section::Attention, Section::Automatic] {
        ids.extend(section.ids(digest).into_iter().take(OTHERS_LISTED));
    }
    ids
}

fn still_waiting(digest: &Digest, open: &BTreeSet<DecisionId>) -> impl Iterator<Item = DecisionId> {
    let waited = digest.waiting.iter().map(|(id, _)| *id);
    waited.filter(|id| open.contains(id))
}

/// `is_outdated` says that a newer digest has followed, so that this one is no longer kept up to date.
pub fn card(view: &DigestView, is_outdated: bool) -> Card {
    let digest = view.digest;
    let count = still_waiting(digest, &view.open).count() + digest.unread;
    let mut blocks = view.heading();
    if is_outdated && !digest.waiting.is_empty() {
        let spans = [plain("The newer digest has what waits for you.")];
        blocks.push(Block::title(spans).with_buttons(pending::ways_in()));
    } else if count > 0 {
        blocks.extend(waiting(view, count));
    } else {
        blocks.push(Block::title([bold("Nothing waits for you.")]));
    }
    for section in [Section::Attention, Section::Automatic] {
        blocks.extend(first_of(view, section));
    }
    blocks.push(Block::controls(view.links(None)));

    let summary = format!(
        "{}: {count} waiting, {} answered",
        view.title,
        digest.decided.len()
    );
    let mut card = Card::new(summary, blocks);
    if count > 0 && !is_outdated {
        card.tone = Tone::Waiting;
    }
    card
}

fn waiting(view: &DigestView, count: usize) -> Vec<Block> {
    let digest = view.digest;
    let mut spans = vec![bold(format!("{} for you", pending::waiting(count)))];
    for id in still_waiting(digest, &view.open).take(WAITING_LISTED) {
        if let Some(sheet) = view.sheets.get(&id) {
            spans.push(plain("\n"));
            spans.extend(brief(&sheet.decision, sheet.url.as_deref()));
        }
    }
    spans.extend(and_more(count, WAITING_LISTED));
    let mut buttons = pending::ways_in();
    let lapsing = digest
        .lapsing
        .iter()
        .filter(|id| view.open.contains(id))
        .count();
    if lapsing > 0 {
        spans.push(plain(format!(
            "\n⏰ Within a day, silence takes the ★ on {lapsing} of them."
        )));
    }
    buttons.push(Button::new(
        "Accept ★s…",
        ButtonId::Go(View::Stars(Stars::default())),
    ));
    vec![Block::body(spans), Block::controls(buttons)]
}

/// The section's name, and a line for each of its first few.
fn first_of(view: &DigestView, section: Section) -> Option<Block> {
    let ids = section.ids(view.digest);
    if ids.is_empty() {
        return None;
    }
    let mut spans = vec![bold(section.name())];
    for (position, id) in ids.iter().enumerate().take(OTHERS_LISTED) {
        if let Some(sheet) = view.sheets.get(id) {
            spans.push(plain("\n"));
            spans.extend(match section {
                Section::Attention => {
                    lines::brief_concern(sheet, view.digest.attention[position].1)
                }
                _ => lines::brief_answer(sheet),
            });
        }
    }
    spans.extend(and_more(ids.len(), OTHERS_LISTED));
    Some(Block::body(spans))
}

fn and_more(count: usize, listed: usize) -> Option<Span> {
    (count > listed).then(|| plain(format!("\nand {} more", count - listed)))
}
