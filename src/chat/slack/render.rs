//! Cards and forms as Block Kit. The limits are those of Slack's Block Kit reference.

use serde_json::{Value, json};

use super::{
    blocks::{self, Block, Content, Message, Text},
    markup,
};
use crate::{
    card::{self, Budget, Button, Card, Field, Form, Input, Piece, Role, Span},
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

/// The message, and whether anything was cut.
pub fn message(card: &Card, marker: Option<String>) -> (Message, bool) {
    let (pieces, cut) = card::fit(card, BUDGET);
    let mut contents: Vec<Content> = Vec::new();
    for Piece {
        role,
        text,
        buttons,
    } in pieces
    {
        contents.extend((!text.is_empty()).then(|| block(role, text)));
        let elements: Vec<blocks::Button> = buttons.into_iter().zip(1..).map(button).collect();
        contents.extend((!elements.is_empty()).then_some(Content::Actions { elements }));
    }
    let ids = std::iter::once(marker).chain(std::iter::repeat(None));
    let blocks = contents
        .into_iter()
        .zip(ids)
        .map(|(content, block_id)| Block { content, block_id })
        .collect();

    let mut summary = String::new();
    markup::escape(&text::shorten(&card.summary, SUMMARY), &mut summary);
    let mut pings = String::new();
    for principal in card
        .ping
        .iter()
        .filter(|principal| principal.platform == Platform::Slack)
    {
        if pings.len() + principal.id.len() < PING_BYTES {
            pings += &format!(" {}", markup::mention(principal));
        }
    }
    (
        Message {
            text: summary + &pings,
            parse: "none",
            blocks,
            arguments: Value::Null,
        },
        cut,
    )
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
    let (action_id, value) = (position.to_string(), button.id.to_string());
    blocks::Button {
        text: label(&button.label),
        action_id,
        value,
        style: button.primary.then_some("primary"),
    }
}

/// `context` comes back with the submission.
pub fn modal(form: &Form, context: &str) -> Value {
    let intro = form.intro.iter().map(|intro| {
        let mut drawn = String::new();
        markup::write(&Span::Bold(text::one_line(intro)), &mut drawn);
        json!(block(Role::Title, drawn))
    });
    json!({
        "type": "modal", "callback_id": form.id.to_string(), "private_metadata": context,
        "title": label(&text::shorten(&form.title, MODAL_TITLE)), "submit": label("Send"), "close": label("Cancel"),
        "blocks": intro.chain(form.fields.iter().map(input)).collect::<Vec<_>>(),
    })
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
        Input::Pick(picks) | Input::PickSeveral(picks) => {
            let kind = if matches!(field.input, Input::Pick(_)) {
                "static_select"
            } else {
                "multi_static_select"
            };
            let pick = |(number, name): &(usize, String)| json!({"text": label(&text::shorten(name, PICK_LABEL)), "value": number.to_string()});
            json!({"type": kind, "options": picks.iter().map(pick).collect::<Vec<_>>()})
        }
    };
    element["action_id"] = field.id.into();
    let mut block = json!({"type": "input", "block_id": field.id, "optional": !field.required, "label": label(field.label), "element": element});
    if !field.hint.is_empty() {
        block["hint"] = json!(label(field.hint));
    }
    block
}
