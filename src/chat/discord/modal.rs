//! Forms as modals. The limits are those of Discord's component reference.

use serde_json::{Value, json};

use super::{markup, render::text_display};
use crate::{
    card::{Field, Form, Input, Menu, Span},
    domain::{Platform, text::clip},
};

const TITLE: usize = 45;
const DESCRIPTION: usize = 100;
const OPTION_LABEL: usize = 100;
/// With more options than this, a group becomes a menu that drops down.
const LARGEST_GROUP: usize = 10;

// The types of component.
const MENU: u8 = 3;
const TEXT_INPUT: u8 = 4;
pub const USER_MENU: u8 = 5;
const LABEL: u8 = 18;
const RADIO_GROUP: u8 = 21;
const CHECKBOX_GROUP: u8 = 22;

// The styles of a text input.
const LINE: u8 = 1;
const PARAGRAPH: u8 = 2;

pub fn modal(form: &Form) -> Value {
    let mut components = Vec::new();
    if let Some(intro) = &form.intro {
        components.push(text_display(&markup::drawn(&[Span::Text(intro.clone())])));
    }
    components.extend(form.fields.iter().map(labelled));
    json!({"custom_id": form.id.to_string(), "title": clip(&form.title, TITLE), "components": components})
}

fn labelled(field: &Field) -> Value {
    let mut input = input(field);
    input["custom_id"] = field.id.into();
    input["required"] = field.required.into();
    let mut label = json!({"type": LABEL, "label": field.label, "component": input});
    if !field.hint.is_empty() {
        label["description"] = clip(field.hint, DESCRIPTION).into();
    }
    label
}

fn input(field: &Field) -> Value {
    let least = usize::from(field.required);
    match &field.input {
        Input::Text {
            multiline,
            limit,
            initial,
        } => {
            let style = if *multiline { PARAGRAPH } else { LINE };
            let mut input = json!({"type": TEXT_INPUT, "style": style, "max_length": limit});
            if !initial.is_empty() {
                input["value"] = initial.as_str().into();
            }
            input
        }
        Input::Pick(menu) if (2..=LARGEST_GROUP).contains(&menu.items.len()) => {
            json!({"type": RADIO_GROUP, "options": options(menu)})
        }
        Input::Pick(menu) => json!({"type": MENU, "options": options(menu), "min_values": least}),
        Input::PickSeveral(menu) => {
            let most = menu.items.len();
            let kind = if most <= LARGEST_GROUP {
                CHECKBOX_GROUP
            } else {
                MENU
            };
            json!({"type": kind, "options": options(menu), "min_values": least, "max_values": most})
        }
        Input::Person(initial) => {
            let mut input = json!({"type": USER_MENU, "min_values": least});
            if let Some(person) = initial
                && person.platform == Platform::Discord
            {
                input["default_values"] = json!([{"id": person.id, "type": "user"}]);
            }
            input
        }
    }
}

fn options(menu: &Menu) -> Vec<Value> {
    let mut options = Vec::new();
    for item in &menu.items {
        let label = clip(&item.label, OPTION_LABEL);
        options.push(json!({"value": item.value, "label": label, "default": item.is_picked}));
    }
    options
}
