//! A stateful fake of one Slack workspace. People from number 90 up are guests from another organisation.

mod api;
mod limits;
mod socket;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
};

use chrono::{DateTime, Utc};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::{
    Shown,
    chat::{FakeChat, Modal, Stage},
    http, serve,
};

pub const MANIFEST: &str = include_str!("../../../../deploy/slack-manifest.json");

pub struct FakeSlack {
    pub team: String,
    pub sockets: socket::Sockets,
    pub scopes: Mutex<Vec<String>>,
    pub revoked: Mutex<bool>,
    /// Every `response_url` is on this host, if it is set.
    pub response_host: Mutex<Option<String>>,
    stage: Arc<Stage>,
    socket_mode: bool,
    url: OnceLock<String>,
    server_url: OnceLock<String>,
    /// The channel and the time of each unused trigger.
    triggers: Mutex<HashMap<String, (u32, DateTime<Utc>)>>,
}

pub fn number(id: &Value) -> u32 {
    id.as_str().and_then(|id| id.get(1..)?.parse().ok()).unwrap_or_default()
}

impl FakeSlack {
    pub async fn start(stage: Arc<Stage>, team: &str, socket_mode: bool) -> Arc<Self> {
        let manifest: Value = serde_json::from_str(MANIFEST).unwrap();
        let slack = Arc::new(Self {
            team: team.to_owned(),
            sockets: socket::Sockets::start().await,
            scopes: Mutex::new(serde_json::from_value(manifest["oauth_config"]["scopes"]["bot"].clone()).unwrap()),
            revoked: Mutex::default(),
            response_host: Mutex::default(),
            stage,
            socket_mode,
            url: OnceLock::new(),
            server_url: OnceLock::new(),
            triggers: Mutex::default(),
        });
        slack.url.set(serve(axum::Router::new().fallback(api::call).with_state(slack.clone())).await).unwrap();
        slack
    }

    pub fn secret(&self, kind: &str) -> String {
        format!("{kind}-{}-1234567890", self.team)
    }

    /// Sends a body to the server's HTTP endpoint, signed with `secret` and dated `age` seconds ago.
    pub async fn send_signed(&self, body: String, secret: &str, age: i64) -> reqwest::Response {
        let timestamp = Utc::now().timestamp() - age;
        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap();
        mac.update(format!("v0:{timestamp}:{body}").as_bytes());
        let kind = if body.starts_with('{') { "application/json" } else { "application/x-www-form-urlencoded" };
        let request =
            http().post(format!("{}/slack/events", self.server_url.get().unwrap())).header("content-type", kind);
        let signature = format!("v0={}", hex::encode(mac.finalize().into_bytes()));
        request
            .header("x-slack-request-timestamp", timestamp)
            .header("x-slack-signature", signature)
            .body(body)
            .send()
            .await
            .unwrap()
    }

    /// Delivers a payload by this workspace's route, and returns the acknowledgement's body.
    pub async fn deliver(&self, kind: &str, payload: &Value) -> Value {
        let ack = if self.socket_mode {
            let accepts = kind == "slash_commands" || payload["type"] == "view_submission";
            let id = format!("envelope-{}", self.stage.serial());
            let envelope =
                json!({"envelope_id": id, "type": kind, "payload": payload, "accepts_response_payload": accepts});
            self.sockets.exchange(&envelope).await["payload"].clone()
        } else {
            let body = match kind {
                "interactive" => serde_urlencoded::to_string([("payload", payload.to_string())]).unwrap(),
                "slash_commands" => serde_urlencoded::to_string(payload).unwrap(),
                _ => payload.to_string(),
            };
            let reply = self.send_signed(body, &self.secret("signing"), 0).await;
            assert_eq!(reply.status(), 200);
            serde_json::from_str(&reply.text().await.unwrap()).unwrap_or_default()
        };
        if !ack.is_null() {
            self.stage.record("slack", "POST", "/ack", &ack);
        }
        ack
    }

    fn interaction(&self, kind: &str, who: u32, channel: u32) -> Value {
        let trigger = format!("trigger-{}", self.stage.serial());
        self.triggers.lock().unwrap().insert(trigger.clone(), (channel, self.stage.now()));
        let home = if who >= 90 { "TGUEST" } else { &self.team };
        json!({
            "type": kind, "api_app_id": "A1", "trigger_id": trigger, "enterprise": null,
            "team": {"id": self.team}, "user": {"id": format!("U{who}"), "username": format!("person{who}"), "team_id": home},
        })
    }

    pub fn click_payload(&self, who: u32, message: &Shown, button: &str) -> Value {
        let channel = format!("C{}", message.channel);
        let host = self.response_host.lock().unwrap().clone().unwrap_or_else(|| self.url.get().unwrap().clone());
        let fields = json!({
            "channel": {"id": channel}, "message": message.raw, "response_url": format!("{host}/actions/U{who}"),
            "container": {"type": "message", "message_ts": message.id, "channel_id": channel, "is_ephemeral": false},
            "actions": [{"type": "button", "block_id": "b", "action_id": "a", "value": button}],
        });
        super::with(self.interaction("block_actions", who, message.channel), fields)
    }

    pub async fn event(&self, event: Value) {
        self.deliver(
            "events_api",
            &json!({"type": "event_callback", "team_id": self.team, "event_id": "Ev1", "event": event}),
        )
        .await;
    }
}

#[async_trait::async_trait]
impl FakeChat for FakeSlack {
    fn connect(&self, server_url: &str) -> Vec<(String, String)> {
        self.server_url.set(server_url.to_owned()).unwrap();
        let (name, kind) =
            if self.socket_mode { ("SLACK_APP_TOKEN", "xapp") } else { ("SLACK_SIGNING_SECRET", "signing") };
        let api_url = format!("{}/api", self.url.get().unwrap());
        [("SLACK_API_URL", api_url), ("SLACK_BOT_TOKEN", self.secret("xoxb")), (name, self.secret(kind))]
            .map(|(name, value)| (name.to_owned(), value))
            .into()
    }

    fn channel(&self, number: u32) -> String {
        format!("slack:C{number}")
    }

    fn person(&self, number: u32) -> String {
        format!("slack:U{number}")
    }

    fn group(&self, number: u32) -> String {
        format!("slack:S{number}")
    }

    fn mention(&self, number: u32) -> String {
        format!("<@U{number}>")
    }

    fn is_live(&self, message: &Shown, host: &str) -> bool {
        let all = message.raw.to_string();
        let mut tokens = all.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
        tokens.any(|token| {
            ["!channel", "!here", "!everyone"].contains(&token) || token.contains(host) && token.contains('|')
        })
    }

    async fn press(&self, who: u32, message: &Shown, button: &str) {
        self.deliver("interactive", &self.click_payload(who, message, button)).await;
    }

    async fn submit(&self, who: u32, modal: &Modal, text: &str, option: Option<usize>) {
        let mut view = modal.raw.clone();
        for block in modal.raw["blocks"].as_array().unwrap().iter().filter(|block| block["type"] == "input") {
            let element = &block["element"];
            let offered = |number: usize| {
                let mut options = element["options"].as_array().unwrap().iter();
                options
                    .find(|it| it["text"]["text"].as_str().unwrap().starts_with(&format!("{number}.")))
                    .unwrap()
                    .clone()
            };
            view["state"]["values"][block["block_id"].as_str().unwrap()][element["action_id"].as_str().unwrap()] =
                match element["type"].as_str().unwrap() {
                    "plain_text_input" => {
                        json!({"type": "plain_text_input", "value": Some(text).filter(|it| !it.is_empty())})
                    }
                    kind => json!({"type": kind, "selected_option": option.map(offered)}),
                };
        }
        view["app_installed_team_id"] = self.team.as_str().into();
        let payload = super::with(self.interaction("view_submission", who, modal.channel), json!({"view": view}));
        let ack = self.deliver("interactive", &payload).await;
        for (block, error) in ack["errors"].as_object().into_iter().flatten() {
            assert!(view["state"]["values"][block].is_object(), "an error for the unknown block {block}");
            self.stage.state().private.push_back((who, error.as_str().unwrap().to_owned()));
        }
    }

    async fn command(&self, who: u32, channel: u32, text: &str) {
        let payload = json!({
            "command": "/yourcall", "text": text, "team_id": self.team, "user_id": format!("U{who}"),
            "channel_id": format!("C{channel}"), "trigger_id": self.interaction("", who, channel)["trigger_id"],
            "response_url": format!("{}/actions/U{who}", self.url.get().unwrap()),
        });
        let ack = self.deliver("slash_commands", &payload).await;
        assert_eq!(ack["response_type"], "ephemeral");
        self.stage.state().private.push_back((who, limits::seen(&ack).text));
    }

    async fn delete(&self, message: &Shown) {
        self.stage.state().messages.retain(|other| other.id != message.id);
        let channel = format!("C{}", message.channel);
        self.event(
            json!({"type": "message", "subtype": "message_deleted", "channel": channel, "deleted_ts": message.id}),
        )
        .await;
    }
}
