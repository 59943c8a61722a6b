//! Fits a card to a platform. Sizes are measured after escaping.

use std::collections::VecDeque;

use super::{Block, Button, Card, Role, Span, plain};

const ELLIPSIS: &str = "…";
const IN_THE_THREAD: &str = "✂️ Cut to fit. The whole text is in the thread.";
const APPROVE_IN_THE_THREAD: &str =
    "✂️ Cut to fit. The whole text is in the card's thread, with Approve at its end.";
const ELSEWHERE: &str = "✂️ Cut to fit. `yourcall show` in a terminal has a decision's whole text.";
/// Enough for an option's number and the start of its label.
const SHORTEST_BODY: usize = 60;
/// Keeps a page within any platform's count of blocks.
const BLOCKS_PER_PAGE: usize = 30;

/// A platform's markup, and how much of it a message holds.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Writes a span, escaped.
    pub markup: fn(&Span, &mut String),
    /// In the platform's unit, which is at most four bytes.
    pub measure: fn(&str) -> usize,
    pub per_block: usize,
    pub total: usize,
}

/// A block, drawn. Either part may be empty.
pub struct Piece<'a> {
    pub role: Role,
    pub text: String,
    pub buttons: Vec<&'a Button>,
}

/// Draws each block, and returns whether any was cut. The longest bodies give way first.
pub fn fit(card: &Card, budget: Budget) -> (Vec<Piece<'_>>, bool) {
    let drawn = card.blocks.iter().map(|block| Piece {
        role: block.role,
        text: draw(&block.spans, budget),
        buttons: block.buttons.iter().collect(),
    });
    let mut pieces: Vec<Piece> = drawn.collect();
    let sizes: Vec<(Role, usize)> = pieces
        .iter()
        .map(|piece| (piece.role, (budget.measure)(&piece.text)))
        .collect();
    let cut = sizes.iter().any(|&(_, size)| size > budget.per_block)
        || sizes.iter().map(|&(_, size)| size).sum::<usize>() > budget.total;
    if cut {
        let is_gate = pieces
            .iter()
            .flat_map(|piece| &piece.buttons)
            .any(|button| button.needs_the_whole_text());
        pieces.iter_mut().for_each(|piece| {
            piece
                .buttons
                .retain(|button| !button.needs_the_whole_text())
        });
        let notice = if is_gate {
            APPROVE_IN_THE_THREAD
        } else if card.has_thread {
            IN_THE_THREAD
        } else {
            ELSEWHERE
        };
        let limit =
            |role: Role, body: usize, other: usize| if role == Role::Body { body } else { other };
        let fits = |body: usize, other: usize| {
            sizes
                .iter()
                .map(|&(role, size)| size.min(limit(role, body, other)))
                .sum::<usize>()
                + notice.len()
                <= budget.total
        };
        let other = largest(budget.per_block, |other| fits(SHORTEST_BODY, other));
        let body = largest(budget.per_block, |body| fits(body, other));
        for ((piece, block), &(role, size)) in pieces.iter_mut().zip(&card.blocks).zip(&sizes) {
            if size > limit(role, body, other) {
                let room = limit(role, body, other).saturating_sub(ELLIPSIS.len());
                piece.text =
                    draw(&take(&mut block.spans.clone().into(), budget, room), budget) + ELLIPSIS;
            }
        }
        pieces.push(Piece {
            role: Role::SmallPrint,
            text: notice.to_owned(),
            buttons: Vec::new(),
        });
    }
    (pieces, cut)
}

/// The card's whole text, as messages that each fit uncut and notify nobody.
pub fn paginate(card: &Card, budget: Budget) -> Vec<Card> {
    const HEADING_ROOM: usize = 50;
    let mut pages: Vec<Vec<Block>> = Vec::new();
    let mut room = 0;
    for block in card
        .blocks
        .iter()
        .filter(|block| block.role != Role::SmallPrint)
    {
        let mut rest: VecDeque<Span> = block.spans.clone().into();
        while !rest.is_empty() {
            let spans = take(&mut rest, budget, budget.per_block);
            let size = (budget.measure)(&draw(&spans, budget));
            if size > room
                || pages
                    .last()
                    .is_none_or(|page| page.len() == BLOCKS_PER_PAGE)
            {
                pages.push(Vec::new());
                room = budget.total - HEADING_ROOM;
            }
            room -= size;
            pages
                .last_mut()
                .expect("pushed above")
                .push(Block::new(Role::Body, spans));
        }
    }
    let withheld = card
        .blocks
        .iter()
        .flat_map(|block| &block.buttons)
        .filter(|button| button.needs_the_whole_text());
    pages
        .last_mut()
        .into_iter()
        .for_each(|last| last.push(Block::controls(withheld.clone().cloned().collect())));
    let count = pages.len();
    let page = |(mut blocks, number): (Vec<Block>, usize)| {
        let summary = format!("The whole text, part {number} of {count}");
        blocks.insert(0, Block::new(Role::SmallPrint, [plain(&summary)]));
        Card {
            summary,
            blocks,
            ..Card::default()
        }
    };
    pages.into_iter().zip(1..).map(page).collect()
}

fn draw(spans: &[Span], budget: Budget) -> String {
    let mut text = String::new();
    spans
        .iter()
        .for_each(|span| (budget.markup)(span, &mut text));
    text.trim().to_owned()
}

/// Removes from the front of `rest` what can be drawn in `room`, splitting a text between words if it can.
fn take(rest: &mut VecDeque<Span>, budget: Budget, mut room: usize) -> Vec<Span> {
    let size = |span: &Span| {
        let mut drawn = String::new();
        (budget.markup)(span, &mut drawn);
        (budget.measure)(&drawn)
    };
    let mut taken = Vec::new();
    while let Some(span) = rest.pop_front() {
        if let Some(left) = room.checked_sub(size(&span)) {
            room = left;
            taken.push(span);
            continue;
        }
        let (style, text): (fn(String) -> Span, &str) = match &span {
            Span::Text(text) | Span::Link(text) => (Span::Text, text),
            Span::Bold(text) => (Span::Bold, text),
            Span::Italic(text) => (Span::Italic, text),
            Span::Code(text) => (Span::Code, text),
            Span::Listing(text) => (Span::Listing, text),
            // It cannot be split, so it moves on whole, or is dropped if it would fit nowhere.
            Span::Jump { .. } | Span::Mention(..) | Span::Channel(_) | Span::Time(_) => {
                if !taken.is_empty() {
                    rest.push_front(span);
                }
                break;
            }
        };
        let head = |bytes: usize| &text[..text.floor_char_boundary(bytes)];
        let fits = |part: &str| size(&style(part.to_owned())) <= room;
        let mut part = head(largest(room * 4, |bytes| fits(head(bytes))));
        if let Some(space) = part
            .rfind([' ', '\n'])
            .filter(|&space| space > part.len() * 3 / 4 && fits(&part[..=space]))
        {
            part = &part[..=space];
        }
        taken.extend((!part.is_empty()).then(|| style(part.to_owned())));
        rest.push_front(style(text[part.len()..].to_owned()));
        break;
    }
    taken
}

/// The largest number up to `most` that `fits`, or 0.
fn largest(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = high - (high - low) / 2;
        if fits(middle) {
            low = middle
        } else {
            high = middle - 1
        }
    }
    low
}
