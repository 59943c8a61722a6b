//! An interaction, read for the few fields that we use, so that no other field can lose it.

use serde_json::Value;

use super::{commands::ON_A_MESSAGE, modal::USER_MENU, render::EPHEMERAL};
use crate::{
    app::{Origin, Surface},
    card::Values,
    chat::{
        grammar::Invocation,
        incoming::{Incoming, Submission},
    },
    domain::{Channel, Person, Principal},
};

const THREAD_TYPES: [u64; 3] = [10, 11, 12];

// The types of interaction.
const PING: u64 = 1;
const COMMAND: u64 = 2;
const BUTTON: u64 = 3;
const AUTOCOMPLETE: u64 = 4;
const FORM: u64 = 5;

// The types of a command's options that hold an id. A mentionable is a user or a role.
const USER: u64 = 6;
const CHANNEL: u64 = 7;
const MENTIONABLE: u64 = 9;

pub struct Interaction(pub Value);

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn id<T: std::str::FromStr>(kind: &str, id: &Value) -> Option<T> {
    format!("discord:{kind}{}", id.as_str()?).parse().ok()
}

pub fn person(user: &Value, member: &Value) -> Option<Person> {
    let name = [&member["nick"], &user["global_name"], &user["username"]]
        .into_iter()
        .find_map(Value::as_str);
    let groups: Vec<Principal> = items(&member["roles"])
        .filter_map(|role| id("role:", role))
        .collect();
    Some(Person {
        id: id("", &user["id"])?,
        name: name.map(str::to_owned),
        groups,
        is_guest: !member.is_object(),
    })
}

impl Interaction {
    pub fn is_ping(&self) -> bool {
        self.0["type"] == PING
    }

    pub fn field(&self, name: &str) -> String {
        text(&self.0[name])
    }

    pub fn origin(&self) -> Option<Origin> {
        let member = &self.0["member"];
        let message = &self.0["message"];
        let person = person(member.get("user").unwrap_or(&self.0["user"]), member)?;
        // A direct message has no member, and is no place for a team.
        let channels = if member.is_object() {
            self.channels()
        } else {
            Vec::new()
        };
        let surface = match message["flags"].as_u64().unwrap_or_default() & EPHEMERAL {
            0 => Surface::Channel(message["id"].as_str().map(str::to_owned)),
            _ => Surface::Private,
        };
        Some(Origin {
            person,
            workspace: None,
            channels,
            surface,
        })
    }

    /// The channel, and then its parent if it is a thread.
    fn channels(&self) -> Vec<Channel> {
        let channel = &self.0["channel"];
        let here = id("", &self.0["channel_id"]).or_else(|| id("", &channel["id"]));
        let mut channels = Vec::from_iter(here);
        if THREAD_TYPES.iter().any(|&kind| channel["type"] == kind) {
            channels.extend(id::<Channel>("", &channel["parent_id"]));
        }
        channels
    }

    /// What the person did, if it is something that we act on.
    pub fn incoming(&self) -> Option<Incoming> {
        let data = &self.0["data"];
        let custom_id = text(&data["custom_id"]);
        match self.0["type"].as_u64()? {
            COMMAND if data["type"] == ON_A_MESSAGE => {
                let message = &data["resolved"]["messages"][text(&data["target_id"])];
                Some(Incoming::FromMessage(text(&message["content"])))
            }
            COMMAND => Some(Incoming::Command(self.invocation())),
            BUTTON => Some(Incoming::press(&custom_id)),
            FORM => Some(Incoming::submit(&custom_id, self.submission())),
            AUTOCOMPLETE => {
                let mut options = items(&data["options"][0]["options"]);
                let focused = options.find(|option| option["focused"] == true);
                Some(Incoming::Suggest {
                    command: self.invocation(),
                    focused: focused
                        .map(|option| text(&option["name"]))
                        .unwrap_or_default(),
                })
            }
            _ => None,
        }
    }

    fn submission(&self) -> Submission {
        let mut values = Values::new();
        for row in items(&self.0["data"]["components"]) {
            // An input sits in a row's `components`, or in a label's `component`.
            for input in items(&row["components"]).chain(row.get("component")) {
                values.insert(text(&input["custom_id"]), self.entered(input));
            }
        }
        Submission {
            mentioned: self.mentioned(),
            ..Submission::new(self.field("id"), values)
        }
    }

    /// What was typed or picked in an input. Several picks are joined by commas.
    fn entered(&self, input: &Value) -> String {
        let mut picks: Vec<String> = items(&input["values"])
            .chain(input.get("value"))
            .map(text)
            .collect();
        if input["type"] == USER_MENU {
            picks = picks.iter().map(|id| self.user(id)).collect();
        }
        picks.join(",")
    }

    fn user(&self, id: &str) -> String {
        if self.0["data"]["resolved"]["users"][id]["bot"] == true {
            return "a bot".to_owned();
        }
        format!("discord:{id}")
    }

    /// The people who were picked in a command or a form.
    fn mentioned(&self) -> Vec<Person> {
        let resolved = &self.0["data"]["resolved"];
        let users = resolved["users"].as_object().into_iter().flatten();
        users
            .filter_map(|(id, user)| person(user, &resolved["members"][id]))
            .collect()
    }

    fn invocation(&self) -> Invocation {
        let subcommand = &self.0["data"]["options"][0];
        let mut invocation = Invocation {
            name: text(&subcommand["name"]),
            mentioned: self.mentioned(),
            ..Invocation::default()
        };
        for option in items(&subcommand["options"]) {
            invocation
                .args
                .insert(text(&option["name"]), self.argument(option));
        }
        invocation
    }

    /// An option's value, with people, roles and channels written as in the API. Those that may not
    /// be used are put in words, which no command accepts.
    fn argument(&self, option: &Value) -> String {
        let resolved = &self.0["data"]["resolved"];
        let value = text(&option["value"]);
        match option["type"].as_u64() {
            // The role that everyone has would open the team to all, from any channel.
            Some(MENTIONABLE) if self.0["guild_id"] == value => "@everyone".to_owned(),
            Some(MENTIONABLE) if resolved["roles"][&value].is_object() => {
                format!("discord:role:{value}")
            }
            Some(USER | MENTIONABLE) => self.user(&value),
            Some(CHANNEL) => format!("discord:{value}"),
            _ => value,
        }
    }
}
