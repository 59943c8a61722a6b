//! Discord's documented limits, and what a person sees of a message.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{
    Shown,
    json::{count, fits, items, text},
};

pub const EPHEMERAL: u64 = 1 << 6;
const SILENT: u64 = 1 << 12;
pub const COMPONENTS_V2: u64 = 1 << 15;

pub fn flags(message: &Value) -> u64 {
    message["flags"].as_u64().unwrap_or_default()
}

fn optional(value: &Value, limit: usize) -> bool {
    text(value).is_empty() || fits(value, limit)
}

fn check(holds: bool, what: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(what) }
}

/// All the components inside, in the order in which they are shown.
fn components(parent: &Value) -> Vec<&Value> {
    let mut all = Vec::new();
    for child in items(&parent["components"])
        .chain(parent.get("accessory"))
        .chain(parent.get("component"))
    {
        all.push(child);
        all.extend(components(child));
    }
    all
}

fn has_distinct_ids(components: &[&Value]) -> bool {
    let mut seen = HashSet::new();
    let mut ids = components
        .iter()
        .filter_map(|component| component.get("custom_id"));
    ids.all(|id| fits(id, 100) && seen.insert(text(id)))
}

fn holds_only(parent: &Value, kinds: &[u64], most: usize) -> bool {
    let children = &parent["components"];
    (1..=most).contains(&count(children))
        && items(children).all(|child| kinds.iter().any(|&kind| child["type"] == kind))
}

/// A message as it is once it has been posted or edited. Only Components V2 is known here, as an
/// embed can be hidden while its buttons stay.
pub fn message(message: &Value) -> Result<(), &'static str> {
    if count(&message["attachments"]) > 0 && message["components"].is_null() {
        let is_quiet = message["allowed_mentions"] == serde_json::json!({"parse": []});
        return check(
            is_quiet && fits(&message["content"], 2000),
            "message with a file",
        );
    }
    check(flags(message) & COMPONENTS_V2 != 0, "flags")?;
    check(
        text(&message["content"]).is_empty() && count(&message["embeds"]) == 0,
        "content beside components",
    )?;
    let all = components(message);
    check(all.len() <= 40, "number of components")?;
    check(has_distinct_ids(&all), "custom_id")?;
    check(
        holds_only(message, &[1, 9, 10, 12, 14, 17], 40),
        "components",
    )?;
    let mut length = 0;
    for component in all {
        length += text(&component["content"]).encode_utf16().count();
        check(
            component["id"]
                .as_u64()
                .is_none_or(|id| i32::try_from(id).is_ok()),
            "id",
        )?;
        match component["type"].as_u64() {
            Some(1) => check(holds_only(component, &[2], 5), "row")?,
            Some(2) => check(fits(&component["label"], 80), "button")?,
            Some(9) => check(
                holds_only(component, &[10], 3) && component["accessory"]["type"] == 2,
                "section",
            )?,
            Some(10) => check(
                !text(&component["content"]).trim().is_empty(),
                "text display",
            )?,
            Some(12) => check(
                (1..=10).contains(&count(&component["items"]))
                    && items(&component["items"]).all(|item| optional(&item["description"], 1024)),
                "gallery",
            )?,
            Some(17) => check(holds_only(component, &[1, 9, 10, 12, 14], 40), "container")?,
            _ => return Err("type of component"),
        }
    }
    check(length <= 4000, "length of the text")?;
    let allowed = &message["allowed_mentions"];
    check(
        allowed["parse"].as_array().is_some_and(Vec::is_empty) && count(&allowed["users"]) <= 100,
        "allowed_mentions",
    )?;
    check(optional(&message["nonce"], 25), "nonce")
}

/// Text inputs in rows are deprecated, so they are refused here.
pub fn modal(modal: &Value) -> Result<(), &'static str> {
    check(
        fits(&modal["title"], 45) && fits(&modal["custom_id"], 100),
        "modal",
    )?;
    check(
        holds_only(modal, &[10, 18], 5) && has_distinct_ids(&components(modal)),
        "components of a modal",
    )?;
    for label in items(&modal["components"]).filter(|component| component["type"] == 18) {
        check(
            fits(&label["label"], 45) && optional(&label["description"], 100),
            "label",
        )?;
        let input = &label["component"];
        let options = count(&input["options"]);
        let is_valid = match input["type"].as_u64() {
            Some(3) => (1..=25).contains(&options),
            Some(4) => {
                input["max_length"].as_u64() <= Some(4000)
                    && optional(
                        &input["value"],
                        input["max_length"].as_u64().unwrap() as usize,
                    )
            }
            Some(5) => true,
            Some(21) => (2..=10).contains(&options),
            Some(22) => (1..=10).contains(&options),
            _ => false,
        };
        check(
            is_valid && (input["min_values"] != 0 || input["required"] == false),
            "input",
        )?;
        check(
            items(&input["options"])
                .all(|option| fits(&option["label"], 100) && fits(&option["value"], 100)),
            "option",
        )?;
    }
    Ok(())
}

pub fn choices(choices: &Value) -> Result<(), &'static str> {
    if count(choices) <= 25
        && items(choices).all(|choice| fits(&choice["name"], 100) && fits(&choice["value"], 100))
    {
        Ok(())
    } else {
        Err("choices")
    }
}

/// The text without what is escaped or set as code.
pub fn live_text(markdown: &str) -> String {
    let mut live = String::new();
    let mut rest = markdown;
    while let Some(letter) = rest.chars().next() {
        let fence = if rest.starts_with("```") { "```" } else { "`" };
        let code = rest
            .strip_prefix(fence)
            .and_then(|inside| inside.split_once(fence));
        let length = match (letter, code) {
            ('\\', _) => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            (_, Some((_, after))) => rest.len() - after.len(),
            _ => letter.len_utf8(),
        };
        live.push(if length == letter.len_utf8() {
            letter
        } else {
            ' '
        });
        rest = &rest[length..];
    }
    live
}

/// A mention pings if it is in the text and `allowed_mentions` lists it.
pub fn seen(message: &Value) -> Shown {
    let all = components(message);
    let texts: Vec<&str> = all
        .iter()
        .chain([&message])
        .filter_map(|component| component["content"].as_str())
        .collect();
    let shown = texts.join("\n");
    let mut pinged = Vec::new();
    for (kind, sign, prefix) in [("users", "@", ""), ("roles", "@&", "role:")] {
        for id in items(&message["allowed_mentions"][kind]).map(text) {
            if shown.contains(&format!("<{sign}{id}>")) {
                pinged.push(format!("discord:{prefix}{id}"));
            }
        }
    }
    let buttons = all.iter().filter(|component| component["type"] == 2);
    Shown {
        text: shown,
        buttons: buttons
            .map(|button| {
                (
                    text(&button["label"]).to_owned(),
                    text(&button["custom_id"]).to_owned(),
                )
            })
            .collect(),
        pinged,
        pictures: Vec::from_iter(
            all.iter()
                .flat_map(|component| items(&component["items"]))
                .map(|item| text(&item["media"]["url"]).to_owned()),
        ),
        is_silent: flags(message) & SILENT != 0,
        raw: message.clone(),
        ..Shown::default()
    }
}
