//! Slack's payloads, read for the few fields that we use.
//!
//! The library's types model every field, and one surprise anywhere (a null `team`, a number in
//! metadata) would lose the whole click. These skip whatever they do not name.

use serde::Deserialize;
use serde_json::Value;

use super::markup;
use crate::{
    app::Surface,
    card::Values,
    chat::{
        actions::{SharedFile, ThreadMessage},
        grammar,
        incoming::{Incoming, Submission},
    },
};

/// What a form carries from where it was opened to its submission, in this order, with spaces between.
#[derive(Clone, Copy)]
enum Carried {
    Channel,
    Surface,
    ResponseUrl,
    Thread,
}

/// The message that was acted on. Its blocks, which are most of a payload, are skipped.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Excerpt {
    text: Value,
    thread_ts: Value,
}

/// An interaction, a slash command or an event callback.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub challenge: Option<String>,
    pub trigger_id: Option<String>,
    response_url: Option<String>,
    pub event: Value,
    team: Value,
    enterprise: Value,
    user: Value,
    channel: Value,
    container: Value,
    message: Option<Excerpt>,
    actions: Value,
    view: Value,
    authorizations: Value,
    command: Option<String>,
    text: Option<String>,
    team_id: Option<String>,
    enterprise_id: Option<String>,
    user_id: Option<String>,
    user_name: Option<String>,
    channel_id: Option<String>,
}

impl Payload {
    /// The workspace or organisation in which the app is installed. In a shared channel, the outer
    /// team can be the other side's, so the more exact fields come first.
    pub fn installation(&self) -> Vec<&str> {
        let authorization = &self.authorizations[0];
        let sources = [
            vec![self.view["app_installed_team_id"].as_str()],
            vec![
                authorization["team_id"].as_str(),
                authorization["enterprise_id"].as_str(),
            ],
            vec![
                self.team["id"].as_str(),
                self.team_id.as_deref(),
                self.enterprise["id"].as_str(),
                self.enterprise_id.as_deref(),
            ],
            vec![self.user["team_id"].as_str()],
        ];
        for source in sources {
            let ids: Vec<&str> = source
                .into_iter()
                .flatten()
                .filter(|id| !id.is_empty())
                .collect();
            if !ids.is_empty() {
                return ids;
            }
        }
        Vec::new()
    }

    pub fn user(&self) -> Option<&str> {
        self.user["id"]
            .as_str()
            .or(self.user_id.as_deref())
            .or(self.event["user"].as_str())
    }

    pub fn user_name(&self) -> Option<&str> {
        self.user["username"].as_str().or(self.user_name.as_deref())
    }

    /// The workspace or organisation that the person belongs to.
    pub fn user_team(&self) -> Option<&str> {
        [
            &self.user["team_id"],
            &self.event["user_team"],
            &self.event["team"],
        ]
        .into_iter()
        .find_map(Value::as_str)
        .or(self.team_id.as_deref())
    }

    /// A submission does not say where its form was opened, so the form carries that: see `form_context`.
    fn carried(&self, part: Carried) -> Option<&str> {
        self.view["private_metadata"]
            .as_str()?
            .split(' ')
            .nth(part as usize)
            .filter(|part| !part.is_empty())
    }

    /// What a form that this payload opens must carry.
    pub fn form_context(&self) -> String {
        let surface = match self.surface() {
            Surface::Channel(_) => "channel",
            Surface::Private => "private",
            Surface::Home => "home",
        };
        [
            self.channel().unwrap_or_default(),
            surface,
            self.response_url().unwrap_or_default(),
            self.thread().unwrap_or_default(),
        ]
        .join(" ")
    }

    pub fn channel(&self) -> Option<&str> {
        let named = self.channel["id"]
            .as_str()
            .or(self.container["channel_id"].as_str())
            .or(self.channel_id.as_deref());
        named
            .filter(|id| !id.is_empty())
            .or(self.carried(Carried::Channel))
    }

    /// The thread in which the message that was acted on is a reply. The first message of a thread is none.
    pub fn thread(&self) -> Option<&str> {
        let of_message = self
            .message
            .as_ref()
            .and_then(|message| message.thread_ts.as_str());
        let thread = self.container["thread_ts"].as_str().or(of_message);
        thread
            .filter(|thread| self.container["message_ts"] != *thread)
            .or(self.carried(Carried::Thread))
    }

    pub fn surface(&self) -> Surface {
        match self.carried(Carried::Surface) {
            Some("home") => Surface::Home,
            Some("private") => Surface::Private,
            _ if self.view["type"] == "home" || self.event["tab"] == "home" => Surface::Home,
            _ if self.container["is_ephemeral"] == true => Surface::Private,
            _ => Surface::Channel(self.container["message_ts"].as_str().map(str::to_owned)),
        }
    }

    pub fn response_url(&self) -> Option<&str> {
        self.response_url
            .as_deref()
            .or(self.carried(Carried::ResponseUrl))
    }

    /// What the person did, if it is something that we act on.
    pub fn incoming(&self) -> Option<Incoming> {
        match self.kind.as_deref() {
            Some("block_actions") => Some(Incoming::press(text(&self.actions[0]["value"]))),
            Some("view_submission") => {
                let form = text(&self.view["callback_id"]);
                Some(Incoming::submit(form, self.submission()))
            }
            Some("message_action") => {
                let message = self.message.as_ref()?;
                Some(Incoming::FromMessage(markup::read(text(&message.text))))
            }
            None if self.command.is_some() => {
                let typed = markup::read(self.text.as_deref().unwrap_or_default());
                Some(Incoming::Command(grammar::parse(&typed)))
            }
            _ => None,
        }
    }

    fn submission(&self) -> Submission {
        let mut values = Values::new();
        // A block and the input in it both have the field's name.
        for (name, block) in self.view["state"]["values"]
            .as_object()
            .into_iter()
            .flatten()
        {
            values.insert(name.clone(), entered(&block[name]));
        }
        let id = self.trigger_id.as_deref().unwrap_or(text(&self.view["id"]));
        Submission::new(id.to_owned(), values)
    }

    /// The input of a submitted form on which to show an error: the one named, or else its first.
    pub fn input_for(&self, field: &str) -> Option<&str> {
        let inputs = self.view["blocks"]
            .as_array()?
            .iter()
            .filter(|block| block["type"] == "input");
        let mut ids = inputs.filter_map(|block| block["block_id"].as_str());
        ids.clone().find(|id| *id == field).or(ids.next())
    }

    /// A person's message in a thread, and its channel.
    pub fn thread_message(&self) -> Option<(&str, ThreadMessage<'_>)> {
        let event = &self.event;
        let is_a_persons = event["type"] == "message"
            && event["bot_id"].is_null()
            && (event["subtype"].is_null()
                || event["subtype"] == "thread_broadcast"
                || event["subtype"] == "file_share");
        if !is_a_persons {
            return None;
        }
        let mut text = event["text"].as_str()?.trim_start();
        // People may address the bot by starting with its name.
        if let Some(bot) = self.authorizations[0]["user_id"].as_str() {
            text = text.strip_prefix(&format!("<@{bot}>")).unwrap_or(text);
        }
        let files = SharedFile::all(&event["files"], "name", "url_private");
        if text.trim().is_empty() && files.is_empty() {
            return None;
        }
        let message = ThreadMessage {
            thread: event["thread_ts"].as_str()?,
            id: event["ts"].as_str()?,
            text: markup::read(text),
            files,
        };
        Some((event["channel"].as_str()?, message))
    }

    /// The channel and id of a deleted message. One with replies is not removed but becomes a tombstone.
    pub fn deletion(&self) -> Option<(&str, &str)> {
        let event = &self.event;
        let message = match event["subtype"].as_str()? {
            "message_deleted" => &event["deleted_ts"],
            "message_changed" if event["message"]["subtype"] == "tombstone" => {
                &event["message"]["ts"]
            }
            _ => return None,
        };
        Some((event["channel"].as_str()?, message.as_str()?))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What was typed or picked in an input. Several picks are joined by commas.
fn entered(input: &Value) -> String {
    if let Some(picks) = input["selected_options"].as_array() {
        let picks: Vec<&str> = picks.iter().map(|pick| text(&pick["value"])).collect();
        return picks.join(",");
    }
    if let Some(user) = input["selected_user"].as_str() {
        return format!("slack:{user}");
    }
    let picked = input["selected_option"].get("value");
    text(picked.unwrap_or(&input["value"])).to_owned()
}
