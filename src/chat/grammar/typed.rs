//! Reads a command that was typed as text.

use super::{
    invocation::Invocation,
    table::{GRAMMAR, Kind, Param, Spec},
};
use crate::domain::Channel;

const QUOTES: [char; 9] = ['"', '“', '”', '„', '«', '»', '\'', '‘', '’'];
/// Single quotes are left out, since they are also apostrophes.
const DOUBLE_QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
/// The longest way to write a command is "go with defaults".
const WORDS_IN_A_NAME: usize = 3;
const DASHES: [char; 5] = ['-', '‐', '‑', '–', '—'];

/// Reads typed text, forgiving letter case, spacing, and the quotes and dashes that phones put in.
pub fn parse(text: &str) -> Invocation {
    let mut rest = text;
    let mut invocation = Invocation {
        name: command_name(&mut rest),
        ..Invocation::default()
    };
    let Some(spec) = invocation.spec() else {
        return invocation;
    };
    let mut positional = spec.params.iter();
    while !rest.trim().is_empty() {
        let param = if spec.is_keyed() {
            named(spec, &mut rest)
        } else {
            positional.next()
        };
        let Some(param) = param.filter(|param| !invocation.args.contains_key(param.name)) else {
            invocation.leftover = Some(rest.trim().to_owned());
            break;
        };
        let value = if spec.is_keyed() && param.kind == Kind::Words {
            words_until_a_name(spec, &mut rest)
        } else {
            value(param.kind, &mut rest)
        };
        if value.is_empty() {
            invocation.leftover = Some(param.name.to_owned());
        }
        invocation.args.insert(param.name.to_owned(), value);
    }
    invocation
}

/// Takes an argument's value.
fn value(kind: Kind, rest: &mut &str) -> String {
    if matches!(kind, Kind::Answer | Kind::Words) {
        return unquoted(std::mem::take(rest).trim()).to_owned();
    }
    let mut value = word(rest).to_owned();
    match kind {
        Kind::Decision => {
            // The id may be written in two words: "D 12".
            if keyword(&value) == "d" {
                value += word(rest);
            }
            value.trim_end_matches([':', ',', '.']).to_owned()
        }
        // People write "assign 12 to @ana".
        Kind::Person if keyword(&value) == "to" => word(rest).to_owned(),
        _ => value,
    }
}

/// Takes the words up to the next argument's name.
fn words_until_a_name(spec: &'static Spec, rest: &mut &str) -> String {
    let mut words = Vec::new();
    while !rest.trim().is_empty() && named(spec, &mut { *rest }).is_none() {
        words.push(word(rest));
    }
    words.join(" ")
}

/// Takes a command's name, which may be written as several words.
fn command_name(rest: &mut &str) -> String {
    let first = keyword(word(rest));
    let mut phrase = first.clone();
    let mut after = *rest;
    for _ in 1..WORDS_IN_A_NAME {
        phrase = format!("{phrase}_{}", keyword(word(&mut after)));
        let name = if phrase == "go_with_defaults" {
            "just_decide"
        } else {
            &phrase
        };
        if GRAMMAR.iter().any(|spec| spec.name == name) {
            *rest = after;
            return name.to_owned();
        }
    }
    first
}

/// Takes an argument's name, written as `add_owner`, `--add-owner` or `add owner`. A channel needs none.
fn named(spec: &'static Spec, rest: &mut &str) -> Option<&'static Param> {
    let mut after_one = *rest;
    let first = word(&mut after_one);
    let mut after_two = after_one;
    let both = format!("{}_{}", keyword(first), keyword(word(&mut after_two)));
    for (name, after) in [(both, after_two), (keyword(first), after_one)] {
        if let Some(param) = spec.params.iter().find(|param| param.name == name) {
            *rest = after;
            return Some(param);
        }
    }
    spec.params
        .iter()
        .find(|param| param.kind == Kind::Channel && first.parse::<Channel>().is_ok())
}

/// Takes the next word, or the next phrase in quotes.
fn word<'a>(rest: &mut &'a str) -> &'a str {
    let text = rest.trim_start();
    let quoted = text
        .strip_prefix(QUOTES)
        .and_then(|inside| inside.split_once(QUOTES));
    let (taken, after) = quoted
        .or_else(|| text.split_once(char::is_whitespace))
        .unwrap_or((text, ""));
    *rest = after;
    taken
}

fn keyword(word: &str) -> String {
    word.trim_matches(DASHES)
        .trim_end_matches([':', '.'])
        .to_lowercase()
        .replace(DASHES, "_")
}

/// Drops quotes around the whole text, but not those of `"a" or "b"`.
fn unquoted(text: &str) -> &str {
    let inside = text
        .strip_prefix(QUOTES)
        .and_then(|rest| rest.strip_suffix(QUOTES));
    inside
        .filter(|inside| !inside.contains(DOUBLE_QUOTES))
        .unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let Invocation {
            name,
            args,
            leftover,
            ..
        } = parse(text);
        let args: String = args
            .iter()
            .map(|(name, value)| format!(" {name}={value}"))
            .collect();
        format!(
            "{name}{args}{}",
            leftover.map(|text| format!(" ?{text}")).unwrap_or_default()
        )
    }

    #[test]
    fn typing_on_a_phone_is_forgiven() {
        assert_eq!(
            read("  Answer\u{a0} d 12:   “Don’t ship” "),
            "answer answer=Don’t ship id=d12"
        );
        assert_eq!(
            read("answer ‘D–12’ \"a\" or \"b\""),
            "answer answer=\"a\" or \"b\" id=D–12"
        );
        assert_eq!(
            read("ASSIGN 12 to slack:U1"),
            "assign id=12 person=slack:U1"
        );
        assert_eq!(read("—help"), "help");
        assert_eq!(read("Just decide build-17"), "just_decide run=build-17");
        assert_eq!(read("go with defaults."), "just_decide");
    }

    #[test]
    fn settings_are_named_in_any_spelling() {
        for name in ["add_owner", "Add owner", "—add-owner", "add–owner:"] {
            assert_eq!(
                read(&format!("settings {name} slack:U1")),
                "settings add_owner=slack:U1"
            );
        }
        assert_eq!(
            read("settings away 20 Jan stand in slack:U3"),
            "settings away=20 Jan stand_in=slack:U3"
        );
        assert_eq!(
            read("settings project “web shop” slack:C2"),
            "settings channel=slack:C2 project=web shop"
        );
    }

    #[test]
    fn nothing_typed_is_dropped_silently() {
        assert_eq!(read("cancel 12 13"), "cancel id=12 ?13");
        assert_eq!(read("settings add owner"), "settings add_owner= ?add_owner");
        assert_eq!(
            read("settings add owner slack:U1 add owner slack:U2"),
            "settings add_owner=slack:U1 ?slack:U2"
        );
    }
}
