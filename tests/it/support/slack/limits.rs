//! Slack's documented limits, and what a person sees of a message.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{
    Shown,
    json::{count, fits, items, text},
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

fn options(menu: &Value, most: usize) -> bool {
    let all = &menu["options"];
    let mut initial = items(&menu["initial_options"]).chain(menu.get("initial_option"));
    (1..=most).contains(&count(all))
        && items(all).all(|option| fits(&option["text"]["text"], 75) && fits(&option["value"], 150))
        && initial.all(|picked| items(all).any(|option| option == picked))
}

/// A section that is not expanded may fold, so it is refused here.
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
        && all("image", &|image| {
            fits(&image["alt_text"], 2000) && text(&image["slack_file"]["id"]).starts_with('F')
        })
        && all("rich_text", &|block| count(&block["elements"]) > 0)
        && all("rich_text_section", &|section| {
            count(&section["elements"]) > 0
        })
        && all("text", &|element| !text(&element["text"]).is_empty())
        && all("section", &|section| section["expand"] == true)
        && all("static_select", &|menu| options(menu, 100))
        && all("multi_static_select", &|menu| options(menu, 100))
        && all("radio_buttons", &|menu| options(menu, 10))
        && all("checkboxes", &|menu| options(menu, 10))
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

/// Rich text, with its styles and mentions written as in mrkdwn.
fn written(node: &Value) -> String {
    let field = |name: &str| text(&node[name]);
    let inside =
        |between: &str| Vec::from_iter(items(&node["elements"]).map(written)).join(between);
    match field("type") {
        "rich_text" | "context" => inside("\n"),
        "rich_text_section" => inside(""),
        "rich_text_preformatted" => format!("```\n{}\n```", inside("")),
        "mrkdwn" => field("text").to_owned(),
        "text" => {
            let styles = [("bold", "*"), ("italic", "_"), ("code", "`")];
            let style = styles
                .iter()
                .find(|(style, _)| node["style"][style] == true);
            let mark = style.map_or("", |(_, mark)| mark);
            format!("{mark}{}{mark}", field("text"))
        }
        "link" if node["text"].is_string() => format!("<{}|{}>", field("url"), field("text")),
        "link" => format!("<{}>", field("url")),
        "user" => format!("<@{}>", field("user_id")),
        "usergroup" => format!("<!subteam^{}>", field("usergroup_id")),
        "channel" => format!("<#{}>", field("channel_id")),
        "broadcast" => format!("<!{}>", field("range")),
        "date" => format!(
            "<!date^{}^{}|{}>",
            node["timestamp"],
            field("format"),
            field("fallback")
        ),
        _ => String::new(),
    }
}

/// All that Slack acts on: the mrkdwn, and those elements of rich text that are not literal.
pub fn live_text(message: &Value) -> String {
    let mut live = text(&message["text"]).to_owned();
    for kind in ["mrkdwn", "link", "user", "usergroup", "broadcast"] {
        live.extend(of_type(&message["blocks"], kind).into_iter().map(written));
    }
    live
}

pub fn seen(message: &Value) -> Shown {
    let shown: Vec<String> = items(&message["blocks"])
        .map(written)
        .filter(|block| !block.is_empty())
        .collect();
    let shown = shown.join(
        "
",
    );
    let live = live_text(message);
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
        pictures: Vec::from_iter(
            of_type(&message["blocks"], "image")
                .iter()
                .map(|image| text(&image["slack_file"]["id"]).to_owned()),
        ),
        raw: message.clone(),
        ..Shown::default()
    }
}
