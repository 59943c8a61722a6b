//! Fits a card to a platform. Sizes are bytes after escaping, which is safe however a platform counts.

use std::collections::VecDeque;

use super::{Block, Card, Role, Span, plain};

const ELLIPSIS: &str = "…";
const CUT_NOTICE: &str = "✂️ Cut to fit. The whole text is in the thread.";
/// Keeps a page within any platform's count of blocks.
const BLOCKS_PER_PAGE: usize = 30;

/// Writes a span in a platform's markup, escaped.
pub type Markup = fn(&Span, &mut String);

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub per_block: usize,
    pub total: usize,
}

pub struct Fitted {
    pub blocks: Vec<(Role, String)>,
    pub cut: bool,
}

/// Draws each block. Where the card is too long, its longest bodies give way, and it says so.
pub fn fit(card: &Card, markup: Markup, budget: Budget) -> Fitted {
    let mut blocks: Vec<(Role, String)> =
        card.blocks.iter().map(|block| (block.role, draw(&block.spans, markup))).collect();
    let size = |body_limit: usize| -> usize {
        let limit = |role: Role| if role == Role::Body { body_limit } else { budget.per_block };
        blocks.iter().map(|(role, text)| text.len().min(limit(*role))).sum()
    };
    let cut = blocks.iter().any(|(_, text)| text.len() > budget.per_block) || size(usize::MAX) > budget.total;
    if cut {
        let body_limit = largest(budget.per_block, |limit| size(limit) + CUT_NOTICE.len() <= budget.total);
        for ((role, text), block) in blocks.iter_mut().zip(&card.blocks) {
            let limit = if *role == Role::Body { body_limit } else { budget.per_block };
            if text.len() > limit {
                let kept = take(&mut block.spans.clone().into(), markup, limit.saturating_sub(ELLIPSIS.len()));
                *text = draw(&kept, markup) + ELLIPSIS;
            }
        }
        blocks.push((Role::SmallPrint, CUT_NOTICE.to_owned()));
    }
    blocks.retain(|(_, text)| !text.is_empty());
    Fitted { blocks, cut }
}

/// The card's whole text, as messages that each fit uncut and notify nobody.
pub fn paginate(card: &Card, markup: Markup, budget: Budget) -> Vec<Card> {
    const HEADING_ROOM: usize = 50;
    let mut pages: Vec<Vec<Block>> = Vec::new();
    let mut room = 0;
    for block in card.blocks.iter().filter(|block| block.role != Role::SmallPrint) {
        let mut rest: VecDeque<Span> = block.spans.clone().into();
        while !rest.is_empty() {
            let spans = take(&mut rest, markup, budget.per_block);
            let size = draw(&spans, markup).len();
            if size > room || pages.last().is_none_or(|page| page.len() == BLOCKS_PER_PAGE) {
                pages.push(Vec::new());
                room = budget.total - HEADING_ROOM;
            }
            room -= size;
            pages.last_mut().expect("pushed above").push(Block::new(Role::Body, spans));
        }
    }
    let count = pages.len();
    let page = |(mut blocks, number): (Vec<Block>, usize)| {
        let summary = format!("The whole text, part {number} of {count}");
        blocks.insert(0, Block::new(Role::SmallPrint, [plain(&summary)]));
        Card { summary, blocks, ..Card::default() }
    };
    pages.into_iter().zip(1..).map(page).collect()
}

fn draw(spans: &[Span], markup: Markup) -> String {
    let mut text = String::new();
    spans.iter().for_each(|span| markup(span, &mut text));
    text.trim().to_owned()
}

/// Removes from the front of `rest` what can be drawn in `room`, splitting a text between words if it can.
fn take(rest: &mut VecDeque<Span>, markup: Markup, mut room: usize) -> Vec<Span> {
    let size = |span: &Span| {
        let mut drawn = String::new();
        markup(span, &mut drawn);
        drawn.len()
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
            Span::Mention(_) | Span::Time(_) => {
                if !taken.is_empty() {
                    rest.push_front(span);
                }
                break;
            }
        };
        let head = |bytes: usize| &text[..text.floor_char_boundary(bytes)];
        let fits = |part: &str| size(&style(part.to_owned())) <= room;
        let mut part = head(largest(room, |bytes| fits(head(bytes))));
        if let Some(space) =
            part.rfind([' ', '\n']).filter(|&space| space > part.len() * 3 / 4 && fits(&part[..=space]))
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
        if fits(middle) { low = middle } else { high = middle - 1 }
    }
    low
}
