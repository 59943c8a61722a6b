//! Slack's payloads, read for the few fields that we use.
//!
//! The library's types model every field, and one surprise anywhere (a null `team`, a number in
//! metadata) would lose the whole click. These skip whatever they do not name.

use serde::Deserialize;
use serde_json::Value;

use super::render::{PICK_INPUT, TEXT_INPUT};
use crate::chat::Incoming;

/// An interaction, a slash command or an event callback.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub challenge: Option<String>,
    pub trigger_id: Option<String>,
    pub response_url: Option<String>,
    pub event: Value,
    team: Value,
    enterprise: Value,
    user: Value,
    channel: Value,
    container: Value,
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
            vec![authorization["team_id"].as_str(), authorization["enterprise_id"].as_str()],
            vec![
                self.team["id"].as_str(),
                self.team_id.as_deref(),
                self.enterprise["id"].as_str(),
                self.enterprise_id.as_deref(),
            ],
            vec![self.user["team_id"].as_str()],
        ];
        let ids =
            sources.into_iter().map(|ids| ids.into_iter().flatten().filter(|id| !id.is_empty()).collect::<Vec<_>>());
        ids.into_iter().find(|ids| !ids.is_empty()).unwrap_or_default()
    }

    pub fn user(&self) -> Option<&str> {
        self.user["id"].as_str().or(self.user_id.as_deref())
    }

    pub fn user_name(&self) -> Option<&str> {
        self.user["username"].as_str().or(self.user_name.as_deref())
    }

    /// The workspace or organisation that the person belongs to.
    pub fn user_team(&self) -> Option<&str> {
        self.user["team_id"].as_str().or(self.team_id.as_deref())
    }

    pub fn channel(&self) -> Option<&str> {
        let named =
            self.channel["id"].as_str().or(self.container["channel_id"].as_str()).or(self.channel_id.as_deref());
        named.or(self.view["private_metadata"].as_str()).filter(|id| !id.is_empty())
    }

    /// The message that carried the button, if others can see it.
    pub fn message(&self) -> Option<&str> {
        self.container["message_ts"].as_str().filter(|_| self.container["is_ephemeral"] != true)
    }

    /// What the person did, if it is something that we act on.
    pub fn incoming(&self) -> Option<Incoming> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let input = |name: &str| &self.view["state"]["values"][name][name];
        match self.kind.as_deref() {
            Some("block_actions") => {
                Some(Incoming::Press { button: text(&self.actions[0]["value"]).unwrap_or_default() })
            }
            Some("view_submission") => Some(Incoming::Submit {
                form: text(&self.view["callback_id"]).unwrap_or_default(),
                picked: input(PICK_INPUT)["selected_option"]["value"].as_str().and_then(|number| number.parse().ok()),
                text: text(&input(TEXT_INPUT)["value"]),
            }),
            None if self.command.is_some() => Some(Incoming::Command { text: self.text.clone().unwrap_or_default() }),
            _ => None,
        }
    }

    /// The channel and id of a deleted message. One with replies is not removed but becomes a tombstone.
    pub fn deletion(&self) -> Option<(&str, &str)> {
        let event = &self.event;
        let message = match event["subtype"].as_str()? {
            "message_deleted" => &event["deleted_ts"],
            "message_changed" if event["message"]["subtype"] == "tombstone" => &event["message"]["ts"],
            _ => return None,
        };
        Some((event["channel"].as_str()?, message.as_str()?))
    }
}
