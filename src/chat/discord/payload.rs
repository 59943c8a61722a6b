//! An interaction, read for the few fields that we use, so that no other field can lose it.

use serde_json::Value;

use crate::{
    app::{Origin, Surface},
    chat::{Incoming, grammar::Invocation},
    domain::{Channel, Person, Principal},
};

pub const EPHEMERAL: u64 = 1 << 6;
const THREAD_TYPES: [u64; 3] = [10, 11, 12];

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

pub fn actor(user: &Value, member: &Value) -> Option<Person> {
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
        self.0["type"] == 1
    }

    pub fn field(&self, name: &str) -> String {
        text(&self.0[name])
    }

    pub fn origin(&self) -> Option<Origin> {
        let (member, channel, message) =
            (&self.0["member"], &self.0["channel"], &self.0["message"]);
        let actor = actor(member.get("user").unwrap_or(&self.0["user"]), member)?;
        let is_thread = channel["type"]
            .as_u64()
            .is_some_and(|kind| THREAD_TYPES.contains(&kind));
        let here = id::<Channel>("", &self.0["channel_id"]).or_else(|| id("", &channel["id"]));
        let channels = here
            .into_iter()
            .chain(id("", &channel["parent_id"]).filter(|_| is_thread));
        // A direct message is no place for a team.
        let channels = channels.filter(|_| member.is_object()).collect();
        let surface = match message["flags"].as_u64().unwrap_or_default() & EPHEMERAL {
            0 => Surface::Channel(message["id"].as_str().map(str::to_owned)),
            _ => Surface::Private,
        };
        Some(Origin {
            actor,
            workspace: None,
            channels,
            surface,
        })
    }

    /// What the person did, if it is something that we act on.
    pub fn incoming(&self) -> Option<Incoming> {
        let data = &self.0["data"];
        match self.0["type"].as_u64()? {
            2 => Some(Incoming::Command(self.invocation())),
            3 => Some(Incoming::Press {
                button: text(&data["custom_id"]),
            }),
            4 => {
                let focused =
                    items(&data["options"][0]["options"]).find(|option| option["focused"] == true);
                Some(Incoming::Suggest {
                    command: self.invocation(),
                    focused: text(&focused.unwrap_or(&Value::Null)["name"]),
                })
            }
            5 => {
                // An input sits in a row's `components`, or in a label's `component`.
                let inputs = items(&data["components"])
                    .flat_map(|row| items(&row["components"]).chain(row.get("component")));
                let values = inputs.map(|input| (text(&input["custom_id"]), text(&input["value"])));
                let values = values
                    .filter(|(_, value)| !value.trim().is_empty())
                    .collect();
                Some(Incoming::Submit {
                    form: text(&data["custom_id"]),
                    values,
                    submission: self.field("id"),
                })
            }
            _ => None,
        }
    }

    fn invocation(&self) -> Invocation {
        let (subcommand, resolved) = (&self.0["data"]["options"][0], &self.0["data"]["resolved"]);
        let argument = |option: &Value| {
            let value = text(&option["value"]);
            let value = match option["type"].as_u64() {
                // The role that everyone has would open the team to all, from any channel.
                Some(9) if self.0["guild_id"] == value => "@everyone".to_owned(),
                Some(6 | 9) if resolved["users"][&value]["bot"] == true => "a bot".to_owned(),
                Some(9) if resolved["roles"][&value].is_object() => format!("discord:role:{value}"),
                Some(6 | 7 | 9) => format!("discord:{value}"),
                _ => value,
            };
            (text(&option["name"]), value)
        };
        let users = resolved["users"].as_object().into_iter().flatten();
        Invocation {
            name: text(&subcommand["name"]),
            args: items(&subcommand["options"]).map(argument).collect(),
            mentioned: users
                .filter_map(|(id, user)| actor(user, &resolved["members"][id]))
                .collect(),
            leftover: None,
        }
    }
}
