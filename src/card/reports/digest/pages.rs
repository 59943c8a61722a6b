//! The private pages that a digest's buttons open.

use std::{collections::BTreeSet, ops::Range};

use super::{
    lines::{self, short},
    view::DigestView,
};
use crate::{
    card::{
        buttons::{ButtonId, Section, Target},
        layout::{Block, Button, Card, bold, code, plain, say},
    },
    domain::{Decision, DecisionId, Digest, Memory, Scope},
};

const PAGE: usize = 8;
/// How much text the list of defaults may hold, on the platform that allows least.
const ROOM_FOR_DEFAULTS: usize = 3_400;
/// The most that escaping makes of one character.
const ESCAPED_SIZE: usize = 3;
/// The marks for bold and the line break.
const MARKUP_PER_LINE: usize = 5;
const QUESTION: usize = 80;
const STAR: usize = 40;
const RULE_ANSWER: usize = 200;
const PROJECT_ON_A_BUTTON: usize = 20;

/// The wanted page, or the last one if there are fewer; and the positions on it.
fn positions(count: usize, wanted: u32) -> (u32, Range<usize>) {
    let page = (wanted as usize).min(count.saturating_sub(1) / PAGE);
    (page as u32, page * PAGE..count.min((page + 1) * PAGE))
}

/// The decisions that `section` needs sheets of.
pub fn listed(digest: &Digest, section: Section, page: u32) -> BTreeSet<DecisionId> {
    let ids = section.ids(digest);
    let (_, positions) = positions(ids.len(), page);
    ids[positions].iter().copied().collect()
}

pub fn section(view: &DigestView, section: Section, page: u32) -> Card {
    let count = section.ids(view.digest).len();
    let (page, positions) = positions(count, page);
    let mut buttons = Vec::new();
    if page > 0 {
        buttons.push(Button::new("‹ Previous", view.link(section, page - 1)));
    }
    if positions.end < count {
        buttons.push(Button::new("Next ›", view.link(section, page + 1)));
    }
    for other in Section::ALL {
        let count = other.ids(view.digest).len();
        if other != section && count > 0 {
            let label = format!("{} ({count})", other.name());
            buttons.push(Button::new(label, view.link(other, 0)));
        }
    }
    let first = count.min(positions.start + 1);
    let title = format!(
        "{} · {first} to {} of {count}",
        section.name(),
        positions.end
    );
    let mut blocks = lines::section(view, section, positions);
    blocks.push(Block::controls(buttons));
    Card::titled(title, blocks)
}

fn question_and_star(decision: &Decision) -> (String, String) {
    let question = short(&decision.request().question, QUESTION);
    let star = decision
        .default_option()
        .map_or("", |(_, star)| &star.label);
    (
        format!("{} {question} → ", decision.id()),
        short(star, STAR),
    )
}

/// As many of the first as any platform can list uncut, so that nothing is confirmed unseen.
pub fn fitting<'a>(decisions: impl Iterator<Item = &'a Decision>) -> Vec<Decision> {
    let mut fitting = Vec::new();
    let mut size = 0;
    for decision in decisions {
        let (question, star) = question_and_star(decision);
        size += MARKUP_PER_LINE;
        for letter in question.chars().chain(star.chars()) {
            let is_never_escaped = letter.is_ascii_alphanumeric() || letter == ' ';
            size += if is_never_escaped { 1 } else { ESCAPED_SIZE };
        }
        if size > ROOM_FOR_DEFAULTS {
            break;
        }
        fitting.push(decision.clone());
    }
    fitting
}

/// Exactly what Confirm would do. `seen` is the fingerprint of this list, and `more` others did not fit in it.
pub fn defaults(tag: &str, listed: &[Decision], seen: String, more: usize) -> Card {
    if listed.is_empty() {
        return say(
            "No choice that waits for you in this digest has a ★ that may be taken. `/yourcall pending` lists the rest.",
        );
    }
    let mut blocks = Vec::new();
    for group in listed.chunks(PAGE) {
        let mut spans = Vec::new();
        for decision in group {
            let (question, star) = question_and_star(decision);
            spans.extend([plain(question), bold(star), plain("\n")]);
        }
        blocks.push(Block::body(spans));
    }
    if more > 0 {
        blocks.push(Block::small_print([plain(format!(
            "{more} more follow after these."
        ))]));
    }
    let id = ButtonId::Accept {
        tag: tag.to_owned(),
        seen: Some(seen),
    };
    blocks.push(Block::controls(vec![
        Button::new("Confirm", id).highlighted(),
    ]));
    Card::titled(format!("Accept the ★ on these {}?", listed.len()), blocks)
}

pub fn defaults_taken(count: usize) -> Card {
    say(&format!(
        "✅ The ★ was taken on {count}. `/yourcall pending` lists what still waits."
    ))
}

/// Asks how widely an answer is to be remembered.
pub fn rule_offer(decision: &Decision) -> Card {
    let request = decision.request();
    let answer = decision
        .resolution()
        .map_or("", |resolution| resolution.text());
    let question = Block::body([
        plain(format!("{} → ", request.question)),
        bold(short(answer, RULE_ANSWER)),
    ]);
    let id = |scope| ButtonId::Rule {
        target: Target::of(decision),
        scope: Some(scope),
    };
    let mut buttons = Vec::new();
    if let Some(project) = &request.project {
        let label = format!("For the project {}", short(project, PROJECT_ON_A_BUTTON));
        buttons.push(Button::new(label, id(Scope::Project)));
    }
    buttons.push(Button::new("For the whole team", id(Scope::Team)));
    Card::titled(
        "Answer this from memory from now on?",
        vec![question, Block::controls(buttons)],
    )
}

pub fn rule_made(Memory { slot, .. }: &Memory) -> Card {
    let spans = [
        plain(format!(
            "✅ Remembered for the {}. To have it asked again: ",
            slot.scope
        )),
        code(format!("/yourcall forget {}", slot.key)),
    ];
    Card::line("The answer is now a rule.", spans)
}
