//! The list of what people have said of pairs of questions.

use crate::{
    card::{
        buttons::{ButtonId, View},
        decisions::author,
        layout::{Block, Button, Card, Page, Span, italic, plain},
    },
    domain::text,
    wire::{PairedQuestion, Pairing},
};

const PER_PAGE: usize = 4;
const QUESTION: usize = 160;

pub fn list(team: &str, pairings: &[Pairing], page: u32) -> Card {
    if pairings.is_empty() {
        return Card::titled("No questions have been paired.", Vec::new());
    }
    let page = Page::of(pairings, PER_PAGE, page, |page| {
        ButtonId::Go(View::Pairings { page })
    });
    let mut blocks: Vec<Block> = page
        .items
        .iter()
        .map(|pairing| item(team, pairing))
        .collect();
    blocks.push(Block::controls(page.buttons));
    Card::titled("Questions that you called the same, or not", blocks)
}

fn item(team: &str, pairing: &Pairing) -> Block {
    let line = |side: &PairedQuestion| {
        let question = text::excerpt(&text::one_line(&side.question), QUESTION);
        plain(format!("{} {question}\n", side.id))
    };
    let verdict = if pairing.same {
        "is the same as"
    } else {
        "is not the same as"
    };
    let spans = [
        line(&pairing.first),
        italic(verdict),
        plain("\n"),
        line(&pairing.second),
        plain("said "),
        author(&pairing.by, None),
        plain(", "),
        Span::Time(pairing.at),
    ];
    let pair = [pairing.first.id, pairing.second.id];
    let label = format!("Forget {} and {}", pair[0], pair[1]);
    let team = team.to_owned();
    Block::body(spans).with_buttons(vec![Button::new(label, ButtonId::Unpair { team, pair })])
}

/// Leads from the remembered answers to this list.
pub(super) fn link(count: usize) -> Block {
    let label = format!("Paired questions ({count})");
    Block::controls(vec![Button::new(
        label,
        ButtonId::Go(View::Pairings { page: 0 }),
    )])
}
