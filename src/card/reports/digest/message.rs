//! A digest's message.

use std::collections::BTreeSet;

use super::{
    figures, lines,
    view::{DigestView, Medium, Sheet},
};
use crate::{
    card::{
        buttons::{ButtonId, Section, Target, View},
        layout::{Block, Button, Card, Span, Tone, bold, code, plain},
    },
    domain::{Decision, DecisionId, Digest, Repeat},
};

/// How many items of each kind a message lists.
const LISTED: usize = 3;
const DECIDED_LISTED: usize = 4;
/// Discord's limit, which Slack's message keeps to as well.
const BUTTON_ROWS: usize = 5;

pub fn title(team: &str, is_personal: bool) -> String {
    let what = if is_personal { "Your digest" } else { "Digest" };
    format!("📬 {what} for the team {team}")
}

/// How many items of a kind are listed.
fn most_listed(medium: Medium) -> usize {
    match medium {
        Medium::Document => usize::MAX,
        _ => LISTED,
    }
}

fn most_in_section(medium: Medium, section: Section) -> usize {
    match section {
        Section::Decided => most_listed(medium).max(DECIDED_LISTED),
        _ => most_listed(medium),
    }
}

/// The decisions that `card` needs sheets of.
pub fn listed(digest: &Digest, medium: Medium) -> BTreeSet<DecisionId> {
    let most = most_listed(medium);
    let mut ids = BTreeSet::new();
    ids.extend(digest.waiting.iter().take(most).map(|(id, _)| *id));
    ids.extend(digest.lapsing.iter().take(most).copied());
    ids.extend(digest.repeats.iter().take(most).map(|repeat| repeat.id));
    for section in Section::ALL {
        let most = most_in_section(medium, section);
        ids.extend(section.ids(digest).into_iter().take(most));
    }
    ids
}

pub fn card(view: &DigestView) -> Card {
    let digest = view.digest;
    let period = [
        Span::Time(digest.window.from.at),
        plain(" to "),
        Span::Time(digest.window.to.at),
    ];
    let mut blocks = vec![
        Block::title([bold(&view.title)]),
        Block::small_print(period),
    ];

    // What waits comes first, and gets the rows of buttons that the rest leaves.
    let rest = look_back(view);
    let rows_taken = rest
        .iter()
        .filter(|block| !block.buttons.is_empty())
        .count();
    blocks.extend(waiting(view, BUTTON_ROWS - rows_taken));
    blocks.extend(rest);
    if digest.is_empty() {
        blocks.push(Block::body([plain(
            "Nothing waits, and nothing was decided.",
        )]));
    }

    let waiting = count_open(view, &digest.waiting);
    let summary = format!(
        "{}: {waiting} waiting, {} decided",
        view.title, digest.figures.decided
    );
    let mut card = Card::new(summary, blocks);
    if waiting > 0 && view.medium != Medium::Outdated {
        card.tone = Tone::Waiting;
    }
    card
}

fn heading(name: &str, count: usize, shown: usize) -> Block {
    let rest = if count > shown {
        format!(" · {count}, of which {shown} here")
    } else {
        format!(" · {count}")
    };
    Block::title([bold(name), plain(rest)])
}

/// How many of the decisions that waited when the digest was made are still open.
fn count_open(view: &DigestView, waited: &[(DecisionId, usize)]) -> usize {
    waited
        .iter()
        .filter(|(id, _)| view.open.contains(id))
        .count()
}

/// Each decision keeps its place once it is answered, so that another's buttons never move under a finger.
fn waiting(view: &DigestView, button_rows: usize) -> Vec<Block> {
    let digest = view.digest;
    if digest.waiting.is_empty() {
        return Vec::new();
    }
    let queue = Button::new("Open the queue", ButtonId::Go(View::Pending { page: 0 }));
    let most = match view.medium {
        Medium::Outdated => {
            let spans = [bold("Waiting for you"), plain(" · see the newer digest")];
            return vec![Block::title(spans).with_buttons(vec![queue])];
        }
        Medium::Document => usize::MAX,
        // One row is for the buttons below the list.
        Medium::Posted | Medium::Private => LISTED.min(button_rows - 1),
    };
    let shown = &digest.waiting[..most.min(digest.waiting.len())];
    let still_open = count_open(view, &digest.waiting);
    let mut blocks = vec![heading(
        "Waiting for you",
        still_open,
        count_open(view, shown),
    )];
    for (id, askers) in shown {
        if let Some(sheet) = view.sheets.get(id) {
            blocks.push(lines::waiting(sheet, *askers, view.location()));
        }
    }

    let mut lapsing = digest.lapsing.clone();
    lapsing.retain(|id| view.open.contains(id) && shown.iter().all(|(listed, _)| listed != id));
    if !lapsing.is_empty() {
        let sheets = lapsing.iter().filter_map(|id| view.sheets.get(id));
        blocks.push(lines::lapsing(lapsing.len(), sheets));
    }
    if still_open > 0 {
        let tag = view.tag.to_owned();
        let accept = Button::new("Accept the ★ on all…", ButtonId::Accept { tag, seen: None });
        blocks.push(Block::controls(vec![queue, accept]));
    }
    blocks
}

/// What happened in the period: the sections, the figures and the lessons.
fn look_back(view: &DigestView) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut first_shortened = None;
    for section in Section::ALL {
        let count = section.ids(view.digest).len();
        let most = most_in_section(view.medium, section);
        if count > 0 {
            blocks.push(heading(section.name(), count, most));
            blocks.extend(lines::section(view, section, 0..count.min(most)));
        }
        if count > most && first_shortened.is_none() {
            first_shortened = Some(section);
        }
    }
    blocks.extend(figures::blocks(view.digest));
    blocks.extend(lessons(view));

    let mut buttons = Vec::new();
    for (_, sheet) in repeats(view) {
        buttons.push(rule_button(&sheet.decision));
    }
    if let Some(section) = first_shortened {
        buttons.push(Button::new("See the rest", view.link(section, 0)));
    }
    blocks.push(Block::controls(buttons));
    blocks
}

/// The listed questions that keep being asked, where the decision still has its answer.
fn repeats<'a>(view: &'a DigestView) -> Vec<(&'a Repeat, &'a Sheet)> {
    let mut repeats = Vec::new();
    for repeat in view.digest.repeats.iter().take(most_listed(view.medium)) {
        if let Some(sheet) = view.sheets.get(&repeat.id)
            && sheet.decision.resolution().is_some()
        {
            repeats.push((repeat, sheet));
        }
    }
    repeats
}

fn rule_button(decision: &Decision) -> Button {
    let id = ButtonId::Rule {
        target: Target::of(decision),
        scope: None,
    };
    Button::new(format!("Make this a rule: {}", decision.id()), id)
}

/// What keeps being asked, and what was learned.
fn lessons(view: &DigestView) -> Vec<Block> {
    let digest = view.digest;
    let most = most_listed(view.medium);
    let mut blocks = Vec::new();
    if !digest.repeats.is_empty() {
        blocks.push(heading("Keeps being asked", digest.repeats.len(), most));
    }
    for (repeat, sheet) in repeats(view) {
        blocks.push(lines::repeat(sheet, repeat.times));
    }
    if !digest.learnings.is_empty() {
        blocks.push(heading("New learnings", digest.learnings.len(), most));
        for (id, sentence) in digest.learnings.iter().take(most) {
            blocks.push(Block::body([plain(format!("💡 {id} {sentence}"))]));
        }
        blocks.push(Block::small_print([
            code("/yourcall learnings"),
            plain(" confirms or dismisses them."),
        ]));
    }
    blocks
}
