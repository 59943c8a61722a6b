//! The list of commands, and what is said of a command that cannot be run as it was typed.

use super::settings;
use crate::{
    app::ChatContext,
    card::{Card, notice},
    chat::grammar::{GRAMMAR, Invocation, Spec, Topic},
    domain::text,
};

/// How alike two words must be, from 0 to 1, for one to be offered in place of the other.
const LEAST_LIKENESS: f64 = 0.8;
const QUOTED_NAME: usize = 30;
const TOPICS: [(Topic, &str); 5] = [
    (Topic::Answering, "Answering"),
    (Topic::Asking, "Asking"),
    (Topic::Agents, "Agents, and what they remember"),
    (Topic::LookingBack, "Looking back"),
    (Topic::Settings, "Settings"),
];
/// What people may try, and the command that they are after.
const SYNONYMS: [(&str, &str); 10] = [
    ("list", "pending"),
    ("status", "pending"),
    ("inbox", "pending"),
    ("decide", "answer"),
    ("choose", "answer"),
    ("search", "log"),
    ("history", "log"),
    ("close", "cancel"),
    ("withdraw", "cancel"),
    ("config", "settings"),
];

/// `typed` is the name that the person gave, which may be no command's.
pub fn help(typed: &str) -> Card {
    let intro = match typed {
        "" | "?" | "help" => {
            "Pipelines and people post questions here, and owners answer them.".to_owned()
        }
        _ => no_such_command(typed),
    };
    let mut groups = Vec::new();
    for (topic, title) in TOPICS {
        let specs = GRAMMAR.iter().filter(|spec| spec.topic == topic);
        groups.push((
            title,
            specs.map(|spec| (spec.usage(), spec.about)).collect(),
        ));
    }
    notice::commands(&intro, groups)
}

fn no_such_command(typed: &str) -> String {
    let quoted = text::shorten(&typed.replace('`', ""), QUOTED_NAME);
    let mut text = format!("There is no command “{quoted}”.");
    if let Some(name) = nearest_command(typed) {
        text += &format!(" Did you mean `/yourcall {name}`?");
    }
    text
}

fn nearest_command(typed: &str) -> Option<&'static str> {
    let own_names = GRAMMAR.iter().map(|spec| (spec.name, spec.name));
    let mut nearest = None;
    let mut best = LEAST_LIKENESS;
    for (word, command) in own_names.chain(SYNONYMS) {
        let likeness = strsim::jaro_winkler(typed, word);
        if likeness >= best {
            best = likeness;
            nearest = Some(command);
        }
    }
    nearest
}

/// Says what is missing or left over, if anything is.
pub fn misuse(context: &ChatContext, spec: &Spec, command: &Invocation) -> Option<Card> {
    let mut required = spec.params.iter().filter(|param| param.required);
    let problem = match required.find(|param| command.arg(param.name).is_none()) {
        Some(missing) => format!("The {} is missing.", missing.name),
        None => {
            let leftover = command.leftover.as_ref()?;
            format!("“{leftover}” was not understood, so nothing was done.")
        }
    };
    let advice = match spec.name {
        "settings" => settings::advice(context).to_owned(),
        _ => format!("Write `{}`.", spec.usage()),
    };
    Some(notice::say(&format!("{problem} {advice}")))
}
