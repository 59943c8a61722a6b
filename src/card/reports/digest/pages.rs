//! The private pages that a digest's buttons open.

use std::{collections::BTreeSet, ops::Range};

use super::{
    figures,
    lines::{self, short},
    view::DigestView,
};
use crate::{
    card::{
        buttons::{ButtonId, Section, Target},
        layout::{Block, Button, Card, bold, code, plain},
    },
    domain::{Decision, DecisionId, Digest, Memory, Scope},
};

const PAGE: usize = 6;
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
    if section == Section::Figures {
        let mut blocks = figures::blocks(view.digest);
        blocks.extend(lines::lessons(view, PAGE));
        blocks.push(Block::controls(view.links(Some(section))));
        return Card::new(section.name(), blocks);
    }
    let count = section.ids(view.digest).len();
    let (page, positions) = positions(count, page);
    let mut buttons = Vec::new();
    if page > 0 {
        buttons.push(Button::new("‹ Previous", view.link(section, page - 1)));
    }
    if positions.end < count {
        buttons.push(Button::new("Next ›", view.link(section, page + 1)));
    }
    buttons.extend(view.links(Some(section)));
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

pub fn rule_made(Memory { slot, decision, .. }: &Memory) -> Card {
    let name = if slot.has_a_key() {
        slot.key.clone()
    } else {
        decision.to_string()
    };
    let spans = [
        plain(format!(
            "✅ Remembered for the {}. To have it asked again: ",
            slot.scope
        )),
        code(format!("/yourcall forget {name}")),
    ];
    Card::line("The answer is now a rule.", spans)
}
