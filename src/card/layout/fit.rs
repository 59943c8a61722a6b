//! Fits a card to a platform. Sizes are those of what the platform is sent.

use std::collections::VecDeque;

use super::{
    cutting::{Budget, largest, start_and_end, take, trimmed},
    model::{Block, Button, Card, Role, Span, Thumbnail, plain},
};
use crate::card::buttons::ButtonId;

const IN_THE_THREAD: &str = "✂️ Cut to fit. The whole text is in the thread.";
const APPROVE_IN_THE_THREAD: &str =
    "✂️ Cut to fit. The whole text is in the card's thread, with Approve at its end.";
const ELSEWHERE: &str = "✂️ Cut to fit. `yourcall show` in a terminal has a decision's whole text.";
/// Enough for an option's number and the start of its label.
const SHORTEST_BODY: usize = 120;
/// Keeps a page within any platform's count of blocks.
const BLOCKS_PER_PAGE: usize = 30;
/// What a page keeps free for its "part 1 of 2".
const HEADING_ROOM: usize = 100;

/// A block that fits. Either part may be empty.
pub struct Piece<'a> {
    pub role: Role,
    pub spans: Vec<Span>,
    pub pictures: &'a [Thumbnail],
    pub buttons: Vec<&'a Button>,
}

/// The most room that a block may take in a card that is cut.
#[derive(Clone, Copy)]
struct Allowance {
    body: usize,
    other: usize,
}

impl Allowance {
    /// The largest that keeps the pieces within `total`. Bodies give way first, down to `SHORTEST_BODY`.
    fn largest(pieces: &[Piece], budget: Budget, total: usize) -> Self {
        let sizes: Vec<(Role, usize)> = pieces
            .iter()
            .map(|piece| (piece.role, budget.size_of(&piece.spans)))
            .collect();
        let fits = |body, other| {
            let allowance = Self { body, other };
            let cut = sizes
                .iter()
                .map(|&(role, size)| size.min(allowance.of(role)));
            cut.sum::<usize>() <= total
        };
        let other = largest(budget.per_block, |other| fits(SHORTEST_BODY, other));
        let body = largest(budget.per_block, |body| fits(body, other));
        Self { body, other }
    }

    fn of(self, role: Role) -> usize {
        match role {
            Role::Body => self.body,
            Role::Title | Role::SmallPrint => self.other,
        }
    }
}

/// Fits each block, and returns whether any was cut. The longest bodies give way first.
pub fn fit(card: &Card, budget: Budget) -> (Vec<Piece<'_>>, bool) {
    let drawn = card.blocks.iter().map(|block| Piece {
        role: block.role,
        spans: trimmed(block.spans.clone()),
        pictures: &block.pictures,
        buttons: block.buttons.iter().collect(),
    });
    let mut pieces: Vec<Piece> = drawn.collect();
    let sizes: Vec<usize> = pieces
        .iter()
        .map(|piece| budget.size_of(&piece.spans))
        .collect();
    let is_too_large = sizes.iter().any(|&size| size > budget.per_block)
        || sizes.iter().sum::<usize>() > budget.total;
    if is_too_large {
        cut(card, &mut pieces, budget);
    }
    (pieces, is_too_large)
}

/// Shortens the card's pieces, and adds one that says where the whole text is.
fn cut(card: &Card, pieces: &mut Vec<Piece>, budget: Budget) {
    let notice = plain(
        if withheld_buttons(card)
            .iter()
            .any(|button| matches!(button.id, ButtonId::Act { .. }))
        {
            APPROVE_IN_THE_THREAD
        } else if card.has_thread {
            IN_THE_THREAD
        } else {
            ELSEWHERE
        },
    );
    let allowance = Allowance::largest(pieces, budget, budget.total - (budget.size)(&notice));
    for piece in pieces.iter_mut() {
        piece
            .buttons
            .retain(|button| !button.needs_the_whole_text());
        let limit = allowance.of(piece.role);
        if budget.size_of(&piece.spans) > limit {
            piece.spans = start_and_end(std::mem::take(&mut piece.spans), budget, limit);
            // A row of a list that is cut can only be opened.
            piece
                .buttons
                .retain(|button| !matches!(button.id, ButtonId::Act { .. }));
        }
    }
    pieces.push(Piece {
        role: Role::SmallPrint,
        spans: vec![notice],
        pictures: &[],
        buttons: Vec::new(),
    });
}

/// The buttons that move from a card that is cut to the end of its whole text.
fn withheld_buttons(card: &Card) -> Vec<Button> {
    let buttons = card.blocks.iter().flat_map(|block| &block.buttons);
    buttons
        .filter(|button| button.needs_the_whole_text())
        .cloned()
        .collect()
}

/// The card's whole text, as messages that each fit uncut and notify nobody.
pub fn paginate(card: &Card, budget: Budget) -> Vec<Card> {
    let mut pages: Vec<Vec<Block>> = Vec::new();
    let mut room = 0;
    for block in &card.blocks {
        if block.role == Role::SmallPrint {
            continue;
        }
        let mut rest: VecDeque<Span> = block.spans.clone().into();
        while !rest.is_empty() {
            let spans = take(&mut rest, budget, budget.per_block);
            let size = budget.size_of(&spans);
            match pages.last_mut() {
                Some(page) if size <= room && page.len() < BLOCKS_PER_PAGE => {
                    page.push(Block::body(spans));
                }
                _ => {
                    pages.push(vec![Block::body(spans)]);
                    room = budget.total - HEADING_ROOM;
                }
            }
            room -= size;
        }
    }
    if let Some(last) = pages.last_mut() {
        last.push(Block::controls(withheld_buttons(card)));
    }
    let count = pages.len();
    let mut cards = Vec::new();
    for (number, mut blocks) in (1..).zip(pages) {
        let summary = format!("The whole text, part {number} of {count}");
        blocks.insert(0, Block::small_print([plain(&summary)]));
        cards.push(Card::new(summary, blocks));
    }
    cards
}
