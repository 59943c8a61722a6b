//! The one grammar of `/yourcall`. Discord registers it as typed subcommands, and Slack's text is parsed by it.

use std::collections::BTreeMap;

use crate::domain::{Channel, Person};

pub struct Spec {
    pub name: &'static str,
    pub about: &'static str,
    pub params: &'static [Param],
}

pub struct Param {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
    pub required: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Decision,
    /// The rest of the line, with the decision's options as suggestions.
    Answer,
    /// The rest of the line.
    Words,
    Name,
    Person,
    /// A person or a group.
    Owner,
    Channel,
}

const fn required(name: &'static str, kind: Kind, about: &'static str) -> Param {
    Param {
        name,
        about,
        kind,
        required: true,
    }
}

const fn optional(name: &'static str, kind: Kind, about: &'static str) -> Param {
    Param {
        name,
        about,
        kind,
        required: false,
    }
}

const ID: Param = required("id", Kind::Decision, "The decision, such as D-12");

const RUN: Param = optional(
    "run",
    Kind::Words,
    "The run, unless only one has questions open",
);

pub const GRAMMAR: [Spec; 23] = [
    Spec {
        name: "pending",
        about: "What waits for you, answerable in place",
        params: &[],
    },
    Spec {
        name: "answer",
        about: "Answer a decision",
        params: &[
            ID,
            required(
                "answer",
                Kind::Answer,
                "An option's number or label, `2: a note`, or your own words",
            ),
        ],
    },
    Spec {
        name: "show",
        about: "A decision in full: who decided, why, and its history",
        params: &[ID],
    },
    Spec {
        name: "log",
        about: "Search past decisions",
        params: &[optional("words", Kind::Words, "Words that it must hold")],
    },
    Spec {
        name: "ask",
        about: "Put a decision to the team",
        params: &[optional("question", Kind::Words, "Your question")],
    },
    Spec {
        name: "assign",
        about: "Hand a choice to someone else",
        params: &[ID, required("person", Kind::Person, "Who should answer")],
    },
    Spec {
        name: "cancel",
        about: "Withdraw a decision",
        params: &[ID],
    },
    Spec {
        name: "overrule",
        about: "Change a settled choice",
        params: &[
            ID,
            required(
                "answer",
                Kind::Answer,
                "The new option's number or label, or your own words",
            ),
        ],
    },
    Spec {
        name: "just_decide",
        about: "Have a run take each ★ without asking",
        params: &[RUN],
    },
    Spec {
        name: "ask_again",
        about: "Have a run that just decides ask again",
        params: &[RUN],
    },
    Spec {
        name: "memory",
        about: "List the remembered answers",
        params: &[optional("key", Kind::Words, "Only this key's")],
    },
    Spec {
        name: "forget",
        about: "Have a remembered answer asked again",
        params: &[required("key", Kind::Words, "Its key")],
    },
    Spec {
        name: "digest",
        about: "What waits and what was decided",
        params: &[optional(
            "period",
            Kind::Words,
            "Such as day, week or 3d; by default, since the last digest",
        )],
    },
    Spec {
        name: "dm",
        about: "Get your own digest as a direct message",
        params: &[optional("switch", Kind::Name, "on or off")],
    },
    Spec {
        name: "retro",
        about: "How recommendations were received and turned out",
        params: &[optional(
            "subject",
            Kind::Words,
            "A run, a project, or a period such as week",
        )],
    },
    Spec {
        name: "finish",
        about: "Mark a run as finished, and post its summary",
        params: &[required("run", Kind::Words, "The run")],
    },
    Spec {
        name: "learnings",
        about: "List, confirm and dismiss what the team has learned",
        params: &[],
    },
    Spec {
        name: "learn",
        about: "Add a learning for agents",
        params: &[optional("sentence", Kind::Words, "What they should know")],
    },
    Spec {
        name: "plan",
        about: "Have the planner turn a goal into decisions",
        params: &[optional(
            "goal",
            Kind::Words,
            "Your goal, or a plan such as P-1; with none, the plans are listed",
        )],
    },
    Spec {
        name: "link",
        about: "Have your Slack and Discord accounts count as one person",
        params: &[optional(
            "account",
            Kind::Name,
            "Your account on the other platform",
        )],
    },
    Spec {
        name: "settings",
        about: "See or change who answers, where, and what silence does",
        params: &[
            optional(
                "add_owner",
                Kind::Owner,
                "A person or a group who may answer from now on",
            ),
            optional(
                "remove_owner",
                Kind::Owner,
                "A person or a group who may no longer answer",
            ),
            optional(
                "project",
                Kind::Name,
                "A project whose cards go to this channel, or to the one given",
            ),
            optional("channel", Kind::Channel, "The channel for that project"),
            optional(
                "remove_project",
                Kind::Name,
                "A project whose cards go to the home channel again",
            ),
            optional(
                "add_backup",
                Kind::Owner,
                "Someone who is reminded after the owners, and may then answer",
            ),
            optional("remove_backup", Kind::Owner, "A backup owner to remove"),
            optional(
                "add_policy",
                Kind::Owner,
                "Someone who settles what has policy authority",
            ),
            optional(
                "remove_policy",
                Kind::Owner,
                "A member of the policy group to remove",
            ),
            optional(
                "rule",
                Kind::Name,
                "Such as key:deploy_target=policy or category:architecture=owner",
            ),
            optional(
                "deadline",
                Kind::Name,
                "When silence takes the ★ by default, such as 8h, or never",
            ),
            optional(
                "hours",
                Kind::Words,
                "Such as mon-fri 09:00-17:00 Europe/Berlin, or none",
            ),
            optional(
                "digest",
                Kind::Words,
                "Such as mon-fri 09:00 Europe/Berlin, weekly mon 9am UTC, or none",
            ),
            optional(
                "team",
                Kind::Name,
                "Which of your teams, outside its channels",
            ),
        ],
    },
    Spec {
        name: "setup",
        about: "Make this channel a team's home",
        params: &[required(
            "code",
            Kind::Words,
            "The code that the server printed",
        )],
    },
    Spec {
        name: "help",
        about: "List these commands",
        params: &[],
    },
];

/// A command with its arguments by name. People and channels are written as in the API.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub name: String,
    pub args: BTreeMap<String, String>,
    /// What the platform told us of the people that it names.
    pub mentioned: Vec<Person>,
    /// Text that fits no argument.
    pub leftover: Option<String>,
}

impl Invocation {
    pub fn spec(&self) -> Option<&'static Spec> {
        GRAMMAR.iter().find(|spec| spec.name == self.name)
    }

    pub fn arg(&self, name: &str) -> Option<&str> {
        self.args
            .get(name)
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }
}

impl Spec {
    /// Where there are several optional arguments, each is written after its name.
    fn is_keyed(&self) -> bool {
        self.params.iter().filter(|param| !param.required).count() > 1
    }

    pub fn usage(&self) -> String {
        let param = |param: &Param| match (self.is_keyed(), param.required) {
            (true, _) => String::new(),
            (_, true) => format!(" {}", param.name.to_uppercase()),
            (_, false) => format!(" [{}]", param.name),
        };
        format!(
            "/yourcall {}{}",
            self.name,
            self.params.iter().map(param).collect::<String>()
        )
    }
}

const QUOTES: [char; 9] = ['"', '“', '”', '„', '«', '»', '\'', '‘', '’'];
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
        let value = match param.kind {
            Kind::Answer | Kind::Words => unquoted(std::mem::take(&mut rest).trim()).to_owned(),
            Kind::Decision => {
                let first = word(&mut rest);
                // "D 12"
                let number = if keyword(first) == "d" {
                    word(&mut rest)
                } else {
                    ""
                };
                format!("{first}{number}")
                    .trim_end_matches([':', ',', '.'])
                    .to_owned()
            }
            // "assign 12 to @ana"
            Kind::Person => Some(word(&mut rest))
                .filter(|first| keyword(first) != "to")
                .unwrap_or_else(|| word(&mut rest))
                .to_owned(),
            _ => word(&mut rest).to_owned(),
        };
        if value.is_empty() {
            invocation.leftover = Some(param.name.to_owned());
        }
        invocation.args.insert(param.name.to_owned(), value);
    }
    invocation
}

/// Takes a command's name, which may be written as several words.
fn command_name(rest: &mut &str) -> String {
    let first = keyword(word(rest));
    let (mut phrase, mut after) = (first.clone(), *rest);
    for _ in 0..2 {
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
        .filter(|inside| !inside.contains(&QUOTES[..6]))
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
