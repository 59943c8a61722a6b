//! Cuts spans to a size.

use std::collections::VecDeque;

use super::model::{Span, plain};

const GAP: &str = " … ";
const GAP_IN_A_LISTING: &str = "\n…\n";
/// The start keeps this much before the end gets any, as it may hold an option's label.
const SHORTEST_START: usize = 90;
/// The most bytes that one unit of a platform's measure can stand for.
const BYTES_PER_UNIT: usize = 4;

/// How much a platform's message holds.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Gives a span's size once it is drawn, in the platform's unit.
    pub size: fn(&Span) -> usize,
    pub per_block: usize,
    pub total: usize,
}

impl Budget {
    pub(super) fn size_of(self, spans: &[Span]) -> usize {
        spans.iter().map(self.size).sum()
    }
}

/// The spans with no empty text among them, and no white space at either end.
pub fn trimmed(mut spans: Vec<Span>) -> Vec<Span> {
    let is_blank = |span: &Span| matches!(span, Span::Text(text) if text.trim().is_empty());
    while spans.pop_if(|last| is_blank(last)).is_some() {}
    let start = spans.iter().position(|span| !is_blank(span));
    spans.drain(..start.unwrap_or_default());
    if let Some(Span::Text(first)) = spans.first_mut() {
        first.drain(..first.len() - first.trim_start().len());
    }
    if let Some(Span::Text(last)) = spans.last_mut() {
        last.truncate(last.trim_end().len());
    }
    spans.retain(|span| !span.is_empty());
    spans
}

/// Leaves out the middle, since a plan's totals and a log's error are at the end.
pub fn start_and_end(spans: Vec<Span>, budget: Budget, limit: usize) -> Vec<Span> {
    let room = limit.saturating_sub((budget.size)(&plain(GAP)));
    let for_the_end = (room / 3).min(room.saturating_sub(SHORTEST_START));
    let mut rest = spans.into();
    let mut kept = trimmed(take(&mut rest, budget, room - for_the_end));
    let mut end = trimmed(take_end(rest, budget, for_the_end)).into_iter();
    match (kept.last_mut(), end.next()) {
        (Some(Span::Listing(start)), Some(Span::Listing(last))) => {
            *start = format!("{}{GAP_IN_A_LISTING}{last}", start.trim_end());
        }
        (_, first) => {
            kept.push(plain(GAP));
            kept.extend(first);
        }
    }
    kept.extend(end);
    trimmed(kept)
}

/// The last of the spans that can be drawn in `room`.
fn take_end(mut rest: VecDeque<Span>, budget: Budget, mut room: usize) -> Vec<Span> {
    let mut taken = VecDeque::new();
    while let Some(span) = rest.pop_back() {
        if let Some(left) = room.checked_sub((budget.size)(&span)) {
            room = left;
            taken.push_front(span);
            continue;
        }
        if let Some((style, text)) = splittable(&span) {
            let tail =
                |bytes: usize| &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..];
            let fits = |part: &str| (budget.size)(&style(part.to_owned())) <= room;
            let mut part = tail(largest(room * BYTES_PER_UNIT, |bytes| fits(tail(bytes))));
            // It begins with a whole line or word, unless that would waste over half of the room.
            let is_near = |at: &usize| *at < part.len() / 2;
            if let Some(gap) = part
                .find('\n')
                .filter(is_near)
                .or(part.find(' ').filter(is_near))
                && fits(&part[gap + 1..])
            {
                part = &part[gap + 1..];
            }
            taken.push_front(style(part.to_owned()));
        }
        break;
    }
    taken.into()
}

/// Makes a span of one kind from a text.
type Style = fn(String) -> Span;

/// The span's text, and how to make a span of a part of it.
fn splittable(span: &Span) -> Option<(Style, &str)> {
    match span {
        Span::Text(text) | Span::Link(text) => Some((Span::Text, text)),
        Span::Bold(text) => Some((Span::Bold, text)),
        Span::Italic(text) => Some((Span::Italic, text)),
        Span::Code(text) => Some((Span::Code, text)),
        Span::Listing(text) => Some((Span::Listing, text)),
        Span::Jump { .. } | Span::Mention(..) | Span::Channel(_) | Span::Time(_) => None,
    }
}

/// Removes from the front of `rest` what can be drawn in `room`, splitting a text between words if it can.
pub fn take(rest: &mut VecDeque<Span>, budget: Budget, mut room: usize) -> Vec<Span> {
    let size = budget.size;
    let mut taken = Vec::new();
    while let Some(span) = rest.pop_front() {
        if let Some(left) = room.checked_sub(size(&span)) {
            room = left;
            taken.push(span);
            continue;
        }
        // What cannot be split moves on whole, or is dropped if it would fit nowhere.
        let Some((style, text)) = splittable(&span) else {
            if !taken.is_empty() {
                rest.push_front(span);
            }
            break;
        };
        let head = |bytes: usize| &text[..text.floor_char_boundary(bytes)];
        let fits = |part: &str| size(&style(part.to_owned())) <= room;
        let mut part = head(largest(room * BYTES_PER_UNIT, |bytes| fits(head(bytes))));
        // It ends with a whole line or word, unless that would waste over a quarter of the room.
        let is_near = |at: &usize| *at > part.len() * 3 / 4;
        if let Some(space) = part
            .rfind('\n')
            .filter(is_near)
            .or(part.rfind(' ').filter(is_near))
            && fits(&part[..=space])
        {
            part = &part[..=space];
        }
        if !part.is_empty() {
            taken.push(style(part.to_owned()));
        }
        rest.push_front(style(text[part.len()..].to_owned()));
        break;
    }
    taken
}

/// The largest number up to `most` that `fits`, or 0.
pub fn largest(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    let mut low = 0;
    let mut high = most;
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
