//! The message that stands for the cards of an asker that asks too fast.

use super::pending;
use crate::{
    card::{
        buttons::{ButtonId, FoldAction, QueueFilter, View},
        decisions::{Called, owners},
        layout::{Block, Button, Card, Span, Tone, bold, plain},
    },
    domain::{AskerKey, Timestamp},
};

pub struct Fold<'a> {
    pub tag: &'a str,
    pub asker: &'a AskerKey,
    pub token_name: &'a str,
    /// How many decisions the asker has open.
    pub open: i64,
    pub as_of: Timestamp,
    pub paused_until: Option<Timestamp>,
    pub called: Called,
}

fn button(label: &str, tag: &str, action: FoldAction) -> Button {
    Button::new(
        label,
        ButtonId::Fold {
            tag: tag.to_owned(),
            action,
        },
    )
}

pub fn card(fold: &Fold) -> Card {
    let token = format!("token {} ({})", fold.asker.account(), fold.token_name);
    let who = match fold.asker.agent() {
        Some(agent) => format!("{agent}, with {token},"),
        None => format!("A pipeline with {token}"),
    };
    let summary = format!("{who} asks faster than this channel can show.");
    let mut title = vec![plain("🌀 "), bold(&summary), plain(" ")];
    title.extend(owners(&fold.called.named));
    let mut blocks = vec![Block::title(title)];
    let mut buttons = Vec::new();
    if fold.open > 0 {
        let words = format!(
            "This message stands for its further cards. {}, as of ",
            pending::waiting(fold.open as usize)
        );
        blocks.push(Block::body([
            plain(words),
            Span::Time(fold.as_of),
            plain("."),
        ]));
        let filter = fold.asker.agent().map(QueueFilter::of);
        buttons.push(Button::new("Answer them", ButtonId::Go(View::Next(filter))).highlighted());
        buttons.push(button(
            "Withdraw all",
            fold.tag,
            FoldAction::OfferToWithdraw,
        ));
    } else {
        blocks.push(Block::body([plain("Nothing of it waits any more.")]));
    }
    if let Some(until) = fold.paused_until {
        blocks.push(Block::body([
            plain("⏸️ It is paused, and can ask nothing until "),
            Span::Time(until),
            plain("."),
        ]));
        buttons.push(button("Resume", fold.tag, FoldAction::Resume));
    } else {
        buttons.push(button("Pause", fold.tag, FoldAction::Pause));
    }
    blocks.push(Block::controls(buttons));
    Card {
        ping: fold.called.ping(),
        tone: if fold.open > 0 {
            Tone::Waiting
        } else {
            Tone::Plain
        },
        ..Card::new(summary, blocks)
    }
}

pub fn confirmation(tag: &str, count: usize) -> Card {
    let blocks = vec![
        Block::body([plain(
            "Each ends with no answer, and this cannot be undone. Pause it first, or it may ask again.",
        )]),
        Block::controls(vec![button("Withdraw them", tag, FoldAction::Withdraw)]),
    ];
    Card::titled(
        format!("Withdraw all {count} of its open decisions?"),
        blocks,
    )
}

pub fn done(action: FoldAction) -> Card {
    let words = match action {
        FoldAction::Pause => "⏸️ Paused. What it has asked stays open.",
        FoldAction::Resume => "▶️ It may ask again.",
        FoldAction::OfferToWithdraw | FoldAction::Withdraw => {
            "They are being withdrawn. An approval for which others wait too stays open."
        }
    };
    Card::titled(words, Vec::new())
}
