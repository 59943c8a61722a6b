//! Discord's documented limits, and what a person sees of a message.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{
    Shown,
    json::{count, fits, items, text},
};

fn optional(value: &Value, limit: usize) -> bool {
    text(value).is_empty() || fits(value, limit)
}

fn components(rows: &Value) -> impl Iterator<Item = &Value> + Clone {
    items(rows).flat_map(|row| items(&row["components"]))
}

fn rows(rows: &Value, widest: usize) -> bool {
    let mut ids = HashSet::new();
    count(rows) <= 5
        && items(rows)
            .all(|row| row["type"] == 1 && (1..=widest).contains(&count(&row["components"])))
        && components(rows).all(|component| {
            fits(&component["custom_id"], 100) && ids.insert(text(&component["custom_id"]))
        })
}

pub fn message(message: &Value) -> Result<(), &'static str> {
    let embed = &message["embeds"][0];
    let allowed = &message["allowed_mentions"];
    match () {
        () if !optional(&message["content"], 2000) => Err("content"),
        () if count(&message["embeds"]) != 1
            || !fits(&embed["description"], 4096)
            || !optional(&embed["footer"]["text"], 1900) =>
        {
            Err("embeds")
        }
        () if !rows(&message["components"], 5)
            || !components(&message["components"]).all(|button| fits(&button["label"], 80)) =>
        {
            Err("components")
        }
        () if !allowed["parse"].as_array().is_some_and(Vec::is_empty)
            || count(&allowed["users"]) > 100 =>
        {
            Err("allowed_mentions")
        }
        () if !optional(&message["nonce"], 25) => Err("nonce"),
        () => Ok(()),
    }
}

pub fn modal(modal: &Value) -> Result<(), &'static str> {
    let input = |it: &Value| {
        it["type"] == 4
            && fits(&it["label"], 45)
            && optional(&it["placeholder"], 100)
            && it["max_length"].as_u64() <= Some(4000)
    };
    let list = &modal["components"];
    let is_valid = fits(&modal["title"], 45)
        && fits(&modal["custom_id"], 100)
        && count(list) > 0
        && rows(list, 1)
        && components(list).all(input);
    if is_valid { Ok(()) } else { Err("modal") }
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

/// A mention pings if it is in the content and `allowed_mentions` lists it.
pub fn seen(message: &Value) -> Shown {
    let content = text(&message["content"]);
    let pings = |kind: &str, sign: &'static str, prefix: &'static str| {
        let listed = items(&message["allowed_mentions"][kind])
            .map(text)
            .filter(move |id| content.contains(&format!("<{sign}{id}>")));
        listed
            .map(move |id| format!("discord:{prefix}{id}"))
            .collect::<Vec<_>>()
    };
    Shown {
        text: format!("{content}\n{}", text(&message["embeds"][0]["description"]))
            .trim()
            .to_owned(),
        buttons: components(&message["components"])
            .map(|button| {
                (
                    text(&button["label"]).to_owned(),
                    text(&button["custom_id"]).to_owned(),
                )
            })
            .collect(),
        pinged: [pings("users", "@", ""), pings("roles", "@&", "role:")].concat(),
        raw: message.clone(),
        ..Shown::default()
    }
}
