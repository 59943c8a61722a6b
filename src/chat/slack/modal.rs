//! Forms as modals. The limits are those of Slack's Block Kit reference.

use serde_json::{Value, json};

use super::render::{block, label};
use crate::{
    card::{Field, Form, Input, Menu, Role, Span},
    domain::{Platform, text},
};

const MODAL_TITLE: usize = 24;
/// In UTF-16 units, the stricter reading.
const PICK_LABEL: usize = 75;
/// With more options than this, a group becomes a menu that drops down.
const LARGEST_GROUP: usize = 10;

/// `context` comes back with the submission.
pub fn modal(form: &Form, context: &str) -> Value {
    let mut blocks = Vec::new();
    if let Some(intro) = &form.intro {
        blocks.push(json!(block(Role::Title, &[Span::Bold(intro.clone())])));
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

/// The menu's options, and those of them that are picked at first.
fn options(menu: &Menu) -> (Vec<Value>, Vec<Value>) {
    let mut all = Vec::new();
    let mut picked = Vec::new();
    for item in &menu.items {
        let option =
            json!({"text": label(&text::clip(&item.label, PICK_LABEL)), "value": item.value});
        if item.is_picked {
            picked.push(option.clone());
        }
        all.push(option);
    }
    (all, picked)
}

fn pick_one(menu: &Menu) -> Value {
    let (all, picked) = options(menu);
    let kind = if all.len() <= LARGEST_GROUP {
        "radio_buttons"
    } else {
        "static_select"
    };
    let mut element = json!({"type": kind, "options": all});
    if let Some(picked) = picked.first() {
        element["initial_option"] = picked.clone();
    }
    element
}

fn pick_several(menu: &Menu) -> Value {
    let (all, picked) = options(menu);
    let kind = if all.len() <= LARGEST_GROUP {
        "checkboxes"
    } else {
        "multi_static_select"
    };
    let mut element = json!({"type": kind, "options": all});
    if !picked.is_empty() {
        element["initial_options"] = picked.into();
    }
    element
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
        Input::Pick(menu) => pick_one(menu),
        Input::PickSeveral(menu) => pick_several(menu),
        Input::Person(Some(initial)) if initial.platform == Platform::Slack => {
            json!({"type": "users_select", "initial_user": initial.id})
        }
        Input::Person(_) => json!({"type": "users_select"}),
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
