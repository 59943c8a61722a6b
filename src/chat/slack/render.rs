//! Cards and forms as Block Kit. The limits are those of Slack's Block Kit reference.

use serde_json::{Value, json};

use super::markup;
use crate::{
    card::{self, Budget, Button, Card, Form, Role},
    domain::{Platform, text},
};

/// A text object holds 3,000. Slack also has an undocumented cap on all blocks together, which has been
/// met at about 11,000 characters of text and 13,000 of JSON; this leaves room for 21 buttons under both.
const BUDGET: Budget = Budget { per_block: 2_900, total: 6_500 };
/// In characters, each of at most five bytes once escaped: `chat.update` takes 4,000 bytes of `text`.
const SUMMARY: usize = 600;
const PING_BYTES: usize = 900;
/// The limit is 75, and a character may count as two.
const PICK_LABEL: usize = 37;
const MODAL_TITLE: usize = 24;

pub const TEXT_INPUT: &str = "answer";
pub const PICK_INPUT: &str = "option";

/// The `text` and `blocks` of a message, and whether anything was cut.
pub fn message(card: &Card, marker: Option<&str>) -> (Value, bool) {
    let fitted = card::fit(card, markup::write, BUDGET);
    let mut blocks: Vec<Value> = fitted.blocks.iter().map(|(role, text)| block(*role, text)).collect();
    if !card.buttons.is_empty() {
        // Above the small print.
        let at = fitted.blocks.iter().rposition(|(role, _)| *role != Role::SmallPrint).map_or(0, |last| last + 1);
        blocks.insert(at, json!({"type": "actions", "elements": card.buttons.iter().map(button).collect::<Vec<_>>()}));
    }
    if let (Some(marker), Some(first)) = (marker, blocks.first_mut()) {
        first["block_id"] = marker.into();
    }

    let mut summary = String::new();
    markup::escape(&text::shorten(&card.summary, SUMMARY), &mut summary);
    let mut pings = String::new();
    for principal in card.ping.iter().filter(|principal| principal.platform == Platform::Slack) {
        if pings.len() + principal.id.len() < PING_BYTES {
            pings.push(' ');
            markup::mention(principal, &mut pings);
        }
    }
    let mut message = json!({"text": summary + &pings, "parse": "none"});
    message["blocks"] = Value::Array(blocks);
    (message, fitted.cut)
}

pub fn pages(card: &Card) -> Vec<Card> {
    card::paginate(card, markup::write, BUDGET)
}

fn block(role: Role, text: &str) -> Value {
    let text = json!({"type": "mrkdwn", "text": text, "verbatim": true});
    match role {
        Role::Title | Role::Body => json!({"type": "section", "text": text}),
        Role::SmallPrint => json!({"type": "context", "elements": [text]}),
    }
}

/// Slack does not say whether plain text is escaped, so a label has no angle brackets either way.
fn label(text: &str) -> Value {
    json!({"type": "plain_text", "text": text.replace('<', "‹").replace('>', "›")})
}

fn button(button: &Button) -> Value {
    let (action, id) = (button.id.action.to_string(), button.id.to_string());
    let mut drawn = json!({"type": "button", "text": label(&button.label), "action_id": action, "value": id});
    if button.primary {
        drawn["style"] = "primary".into();
    }
    drawn
}

/// A submission does not say which channel it came from, so the modal carries that.
pub fn modal(form: &Form, channel: &str) -> Value {
    let intro = Card { blocks: vec![form.intro.clone()], ..Card::default() };
    let mut blocks: Vec<Value> =
        card::fit(&intro, markup::write, BUDGET).blocks.iter().take(1).map(|(role, text)| block(*role, text)).collect();
    blocks.push(json!({
        "type": "input", "block_id": TEXT_INPUT, "optional": !form.picks.is_empty(),
        "label": label(form.text_label), "hint": label(form.text_hint),
        "element": {"type": "plain_text_input", "action_id": TEXT_INPUT, "multiline": true, "max_length": form.text_limit},
    }));
    if !form.picks.is_empty() {
        let pick = |(number, name): &(usize, String)| json!({"text": label(&text::shorten(name, PICK_LABEL)), "value": number.to_string()});
        blocks.push(json!({
            "type": "input", "block_id": PICK_INPUT, "optional": true, "label": label(form.picker_label),
            "element": {"type": "static_select", "action_id": PICK_INPUT, "options": form.picks.iter().map(pick).collect::<Vec<_>>()},
        }));
    }
    json!({
        "type": "modal", "callback_id": form.id.to_string(), "private_metadata": channel,
        "title": label(&text::shorten(&form.title, MODAL_TITLE)), "submit": label("Send"), "close": label("Cancel"),
        "blocks": blocks,
    })
}
