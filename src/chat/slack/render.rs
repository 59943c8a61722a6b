//! Cards as Block Kit. The limits are those of Slack's Block Kit reference.

use serde::Serialize;
use serde_json::Value;

use super::{
    blocks::{self, Block, Content, Message, Text},
    markup, rich_text,
};
use crate::{
    card::{self, Budget, Button, Card, Role, Span, Thumbnail},
    domain::{Platform, text},
};

/// A text object holds 3,000. Slack does not say how it counts, and bytes are safe however it does.
const BUDGET: Budget = Budget {
    size,
    per_block: 2_900,
    total: 8_000,
};
/// Slack has an undocumented cap on all blocks together, which has been met at about 13,000 bytes of JSON.
const ALL_BLOCKS: usize = 12_600;
/// The JSON around a block's text, or around its buttons.
const AROUND_TEXT: usize = 80;
const AROUND_BUTTONS: usize = 35;
/// However many buttons there are, text gets this much.
const LEAST_TEXT: usize = 2_000;
/// In characters, each of at most five bytes once escaped: `chat.update` takes 4,000 bytes of `text`.
const SUMMARY: usize = 600;
const PING_BYTES: usize = 900;

fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// A span is drawn in either way, according to its block.
fn size(span: &Span) -> usize {
    let as_markup = markup::drawn(std::slice::from_ref(span)).len();
    as_markup.max(json_size(&rich_text::element(span)) + 1)
}

/// What the card's blocks and buttons leave for its text.
fn budget(card: &Card) -> Budget {
    let mut taken = 0;
    for block in &card.blocks {
        let listings = block
            .spans
            .iter()
            .filter(|span| matches!(span, Span::Listing(_)));
        // A listing is a part of its own, and so is the text after it.
        taken += AROUND_TEXT * (1 + 2 * listings.count());
        taken += json_size(&Vec::from_iter(block.pictures.iter().map(picture)));
        if !block.buttons.is_empty() {
            taken += AROUND_BUTTONS
                + json_size(&Vec::from_iter(block.buttons.iter().zip(1..).map(button)));
        }
    }
    let total = ALL_BLOCKS
        .saturating_sub(taken)
        .clamp(LEAST_TEXT, BUDGET.total);
    Budget { total, ..BUDGET }
}

/// The message, and whether anything was cut. The marker becomes the id of its first block.
pub fn message(card: &Card, marker: Option<String>) -> (Message, bool) {
    let (pieces, cut) = card::fit(card, budget(card));
    let mut blocks = Vec::new();
    for piece in pieces {
        if !piece.spans.is_empty() {
            blocks.push(Block::from(block(piece.role, &piece.spans)));
        }
        blocks.extend(piece.pictures.iter().map(picture).map(Block::from));
        if !piece.buttons.is_empty() {
            let elements = piece.buttons.into_iter().zip(1..).map(button).collect();
            blocks.push(Block::from(Content::Actions { elements }));
        }
    }
    if let Some(first) = blocks.first_mut() {
        first.block_id = marker;
    }
    let message = Message {
        text: notification(card),
        parse: "none",
        blocks,
        arguments: Value::Null,
    };
    (message, cut)
}

/// A message that will never be searched for, such as a private reply.
pub fn unmarked(card: &Card) -> Message {
    let (message, _) = message(card, None);
    message
}

/// What a notification shows, with the mentions that cause it.
fn notification(card: &Card) -> String {
    let mut summary = String::new();
    markup::escape(&text::shorten(&card.summary, SUMMARY), &mut summary);
    let mut pings = String::new();
    for principal in &card.ping {
        if principal.platform == Platform::Slack && pings.len() + principal.id.len() < PING_BYTES {
            pings += &format!(" {}", markup::mention(principal));
        }
    }
    summary + &pings
}

pub fn pages(card: &Card) -> Vec<Card> {
    card::paginate(card, BUDGET)
}

/// Only mrkdwn can be small.
pub fn block(role: Role, spans: &[Span]) -> Content {
    match role {
        Role::Title | Role::Body => Content::RichText {
            elements: rich_text::parts(spans),
        },
        Role::SmallPrint => {
            let text = markup::drawn(spans);
            Content::Context {
                elements: [Text::Mrkdwn {
                    text,
                    verbatim: true,
                }],
            }
        }
    }
}

/// Slack does not say whether plain text is escaped, so a label has no angle brackets either way.
pub fn label(text: &str) -> Text {
    Text::Plain {
        text: text.replace('<', "‹").replace('>', "›"),
    }
}

fn picture(Thumbnail { name, source }: &Thumbnail) -> Content {
    Content::Image {
        slack_file: blocks::FileId { id: source.clone() },
        alt_text: name.clone(),
        title: label(name),
    }
}

fn button((button, position): (&Button, usize)) -> blocks::Button {
    blocks::Button {
        text: label(&button.label),
        action_id: position.to_string(),
        value: button.id.to_string(),
        style: button.primary.then_some("primary"),
    }
}
