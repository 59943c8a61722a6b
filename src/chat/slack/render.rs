//! Cards and forms as Block Kit. The limits are those of Slack's Block Kit reference.

use serde_json::{Value, json};

use super::{
    blocks::{self, Block, Content, Message, Text},
    markup,
};
use crate::{
    card::{self, Budget, Button, Card, Field, Form, Input, Role, Span},
    domain::{Platform, text},
};

/// A text object holds 3,000. Slack also has an undocumented cap on all blocks together, which has been
/// met at about 11,000 characters of text and 13,000 of JSON; this leaves room for the buttons under both.
/// Slack does not say how it counts, and bytes are safe however it does.
const BUDGET: Budget = Budget {
    markup: markup::write,
    measure: str::len,
    per_block: 2_900,
    total: 6_500,
};
/// In characters, each of at most five bytes once escaped: `chat.update` takes 4,000 bytes of `text`.
const SUMMARY: usize = 600;
const PING_BYTES: usize = 900;
/// The limit is 75, and a character may count as two.
const PICK_LABEL: usize = 37;
const MODAL_TITLE: usize = 24;

/// The message, and whether anything was cut. The marker becomes the id of its first block.
pub fn message(card: &Card, marker: Option<String>) -> (Message, bool) {
    let (pieces, cut) = card::fit(card, BUDGET);
    let mut blocks = Vec::new();
    for piece in pieces {
        if !piece.text.is_empty() {
            blocks.push(Block::from(block(piece.role, piece.text)));
        }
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

fn block(role: Role, text: String) -> Content {
    let text = Text::Mrkdwn {
        text,
        verbatim: true,
    };
    match role {
        Role::Title | Role::Body => Content::Section { text },
        Role::SmallPrint => Content::Context { elements: [text] },
    }
}

/// Slack does not say whether plain text is escaped, so a label has no angle brackets either way.
fn label(text: &str) -> Text {
    Text::Plain {
        text: text.replace('<', "‹").replace('>', "›"),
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

/// `context` comes back with the submission.
pub fn modal(form: &Form, context: &str) -> Value {
    let mut blocks = Vec::new();
    if let Some(intro) = &form.intro {
        let mut drawn = String::new();
        markup::write(&Span::Bold(text::one_line(intro)), &mut drawn);
        blocks.push(json!(block(Role::Title, drawn)));
    }
    blocks.extend(form.fields.iter().map(input));
    json!({
        "type": "modal",
        "callback_id": form.id.to_string(),
        "private_metadata": context,
        "title": label(&text::shorten(&form.title, MODAL_TITLE)),
        "submit": label("Send"),
        "close": label("Cancel"),
        "blocks": blocks,
    })
}

fn menu(kind: &str, picks: &[(usize, String)]) -> Value {
    let mut options = Vec::new();
    for (number, name) in picks {
        let text = label(&text::shorten(name, PICK_LABEL));
        options.push(json!({"text": text, "value": number.to_string()}));
    }
    json!({"type": kind, "options": options})
}

fn input(field: &Field) -> Value {
    let mut element = match &field.input {
        Input::Text {
            multiline,
            limit,
            initial,
        } => {
            let mut element =
                json!({"type": "plain_text_input", "multiline": multiline, "max_length": limit});
            if !initial.is_empty() {
                element["initial_value"] = initial.as_str().into();
            }
            element
        }
        Input::Pick(picks) => menu("static_select", picks),
        Input::PickSeveral(picks) => menu("multi_static_select", picks),
    };
    element["action_id"] = field.id.into();
    let mut block = json!({
        "type": "input",
        "block_id": field.id,
        "optional": !field.required,
        "label": label(field.label),
        "element": element,
    });
    if !field.hint.is_empty() {
        block["hint"] = json!(label(field.hint));
    }
    block
}
