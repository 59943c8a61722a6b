//! Slack's documented limits, and what a person sees of a message.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{
    Shown,
    json::{count, fits, text},
};

fn objects<'a>(node: &'a Value, found: &mut Vec<&'a Value>) {
    match node {
        Value::Object(fields) => {
            found.push(node);
            fields.values().for_each(|child| objects(child, found));
        }
        Value::Array(items) => items.iter().for_each(|child| objects(child, found)),
        _ => {}
    }
}

fn of_type<'a>(node: &'a Value, kind: &str) -> Vec<&'a Value> {
    let mut found = Vec::new();
    objects(node, &mut found);
    found
        .into_iter()
        .filter(|object| object["type"] == kind)
        .collect()
}

fn distinct(items: &Value, field: &str) -> bool {
    let mut seen = HashSet::new();
    items
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|item| item[field].as_str())
        .all(|id| id.len() <= 255 && seen.insert(id))
}

fn blocks(blocks: &Value, most: usize) -> bool {
    let all =
        |kind: &str, rule: &dyn Fn(&Value) -> bool| of_type(blocks, kind).into_iter().all(rule);
    (1..=most).contains(&count(blocks))
        && distinct(blocks, "block_id")
        && all("mrkdwn", &|element| {
            fits(&element["text"], 3000) && element["verbatim"] == true
        })
        && all("context", &|element| {
            (1..=10).contains(&count(&element["elements"]))
        })
        && all("actions", &|element| {
            (1..=25).contains(&count(&element["elements"]))
                && distinct(&element["elements"], "action_id")
        })
        && all("button", &|element| {
            fits(&element["text"]["text"], 75) && fits(&element["value"], 2000)
        })
        && all("plain_text_input", &|element| {
            element["max_length"]
                .as_u64()
                .is_none_or(|length| length <= 3000)
        })
        && all("static_select", &|element| {
            let options = element["options"].as_array().unwrap();
            (1..=100).contains(&options.len())
                && options
                    .iter()
                    .all(|option| fits(&option["text"]["text"], 75) && fits(&option["value"], 150))
        })
}

pub fn message(method: &str, message: &Value) -> Result<(), &'static str> {
    let quiet = message["unfurl_links"] == false && message["unfurl_media"] == false;
    match () {
        () if text(&message["text"]).is_empty() => Err("no_text"),
        () if text(&message["text"]).len() > 4000 => Err("msg_too_long"),
        () if !blocks(&message["blocks"], 50) => Err("invalid_blocks"),
        () if message["blocks"].to_string().chars().count() > 13_000 => Err("msg_blocks_too_long"),
        () if method == "chat.postMessage" && !quiet => Err("would_unfurl"),
        () => Ok(()),
    }
}

pub fn modal(view: &Value) -> Result<(), &'static str> {
    let labelled = ["title", "submit", "close"]
        .iter()
        .all(|part| fits(&view[part]["text"], 24));
    let carried = fits(&view["callback_id"], 255) && fits(&view["private_metadata"], 3000);
    if labelled && carried && blocks(&view["blocks"], 100) {
        Ok(())
    } else {
        Err("invalid_arguments")
    }
}

pub fn home(view: &Value) -> Result<(), &'static str> {
    if view["type"] == "home" && blocks(&view["blocks"], 100) {
        Ok(())
    } else {
        Err("invalid_arguments")
    }
}

pub fn seen(message: &Value) -> Shown {
    let shown: Vec<&str> = of_type(&message["blocks"], "mrkdwn")
        .into_iter()
        .map(|element| text(&element["text"]))
        .collect();
    let shown = shown.join("\n");
    let live = format!("{shown} {}", text(&message["text"]));
    let tokens = live
        .split('<')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('>')?.0));
    let pings =
        tokens.filter(|token| token.starts_with(['@', '!']) && !token.starts_with("!date^"));
    let mut pinged: Vec<String> = pings
        .map(|token| {
            format!(
                "slack:{}",
                token
                    .trim_start_matches('@')
                    .trim_start_matches("!subteam^")
            )
        })
        .collect();
    pinged.sort();
    pinged.dedup();
    let button = |it: &Value| {
        (
            text(&it["text"]["text"]).to_owned(),
            text(&it["value"]).to_owned(),
        )
    };
    let buttons = of_type(&message["blocks"], "button")
        .into_iter()
        .map(button)
        .collect();
    Shown {
        text: shown,
        buttons,
        pinged,
        raw: message.clone(),
        ..Shown::default()
    }
}
