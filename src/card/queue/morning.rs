//! The one message that calls the owners when working hours begin.

use super::{pending, rows};
use crate::{
    card::{
        decisions::{Called, owners},
        layout::{Block, Card, Tone, bold, plain},
    },
    domain::Decision,
};

const LISTED: usize = 5;

/// `waiting` has one decision for each open card, but for those that are `unread`.
pub fn card(waiting: &[Decision], unread: usize, called: &Called) -> Card {
    let count = waiting.len() + unread;
    let summary = format!("Good morning. {} for you.", pending::waiting(count));
    let mut title = vec![plain("☀️ "), bold(&summary), plain(" ")];
    title.extend(owners(&called.named));
    let mut lines = Vec::new();
    for decision in waiting.iter().take(LISTED) {
        lines.extend(rows::brief(decision, None));
        lines.push(plain("\n"));
    }
    if count > LISTED {
        lines.push(plain(format!("and {} more", count - LISTED)));
    }
    let blocks = vec![
        Block::title(title),
        Block::body(lines),
        Block::controls(pending::ways_in()),
    ];
    Card {
        ping: called.ping(),
        tone: Tone::Waiting,
        ..Card::new(summary, blocks)
    }
}
