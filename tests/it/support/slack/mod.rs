//! A stateful fake of one Slack workspace. People from number 90 up are guests from another organisation,
//! and those from 80 to 89 are in another workspace of this one, if it is on Enterprise Grid.

mod api;
mod limits;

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
    eventually, http,
    json::{items, text},
    serve,
    socket::{Order, Sockets},
};

pub const MANIFEST: &str = include_str!("../../../../deploy/slack-manifest.json");

pub struct FakeSlack {
    pub team: String,
    pub sockets: Sockets,
    /// All that each person's Home tab has shown, the newest last.
    pub homes: Mutex<HashMap<u32, Vec<Shown>>>,
    acks: Arc<Mutex<Vec<Value>>>,
    pub scopes: Mutex<Vec<String>>,
    pub revoked: Mutex<bool>,
    pub is_on_grid: Mutex<bool>,
    /// Every `response_url` is on this host, if it is set.
    pub response_host: Mutex<Option<String>>,
    /// Uploads in progress: what was announced, and the bytes.
    files: Mutex<HashMap<String, (Value, Vec<u8>)>>,
    stage: Arc<Stage>,
    socket_mode: bool,
    url: OnceLock<String>,
    server_url: OnceLock<String>,
    /// Where and when each unused trigger was pulled.
    triggers: Mutex<HashMap<String, (Shown, DateTime<Utc>)>>,
}

pub fn number(id: &Value) -> u32 {
    id.as_str()
        .and_then(|id| id.get(1..)?.parse().ok())
        .unwrap_or_default()
}

/// An input's state. With nothing `entered`, it is left as it was shown.
fn submitted(element: &Value, entered: Option<&str>) -> Value {
    let kind = text(&element["type"]);
    let offered = |value: &str| {
        let found = items(&element["options"]).find(|option| option["value"] == value);
        found.unwrap_or_else(|| panic!("{value} is not offered"))
    };
    let typed = |initial: &str| {
        entered
            .or(element[initial].as_str())
            .filter(|value| !value.is_empty())
    };
    match kind {
        "plain_text_input" => json!({"type": kind, "value": typed("initial_value")}),
        "users_select" => {
            let user = typed("initial_user").map(|user| user.trim_start_matches("slack:"));
            json!({"type": kind, "selected_user": user})
        }
        _ => {
            let picks: Vec<&Value> = match entered {
                Some(list) => list
                    .split(", ")
                    .filter(|pick| !pick.is_empty())
                    .map(offered)
                    .collect(),
                None => items(&element["initial_options"])
                    .chain(element.get("initial_option"))
                    .collect(),
            };
            if matches!(kind, "checkboxes" | "multi_static_select") {
                json!({"type": kind, "selected_options": picks})
            } else {
                json!({"type": kind, "selected_option": picks.first()})
            }
        }
    }
}

/// A channel's id, which shows whether it holds direct messages.
fn channel_id(number: u32) -> String {
    let kind = if number > super::DIRECT { 'D' } else { 'C' };
    format!("{kind}{number}")
}

impl FakeSlack {
    pub async fn start(stage: Arc<Stage>, team: &str, socket_mode: bool) -> Arc<Self> {
        let manifest: Value = serde_json::from_str(MANIFEST).unwrap();
        let acks: Arc<Mutex<Vec<Value>>> = Arc::default();
        let heard = acks.clone();
        let script = move |frame: Value| match frame {
            Value::Null => vec![Order::Send(
                json!({"type": "hello", "num_connections": 1}).to_string(),
            )],
            ack => {
                heard.lock().unwrap().push(ack);
                Vec::new()
            }
        };
        let mut sockets = Sockets::start(script).await;
        sockets.url = stage.publish(sockets.url).await;
        let slack = Arc::new(Self {
            team: team.to_owned(),
            sockets,
            homes: Mutex::default(),
            files: Mutex::default(),
            acks,
            scopes: Mutex::new(
                serde_json::from_value(manifest["oauth_config"]["scopes"]["bot"].clone()).unwrap(),
            ),
            revoked: Mutex::default(),
            is_on_grid: Mutex::default(),
            response_host: Mutex::default(),
            stage,
            socket_mode,
            url: OnceLock::new(),
            server_url: OnceLock::new(),
            triggers: Mutex::default(),
        });
        let router = axum::Router::new()
            .fallback(api::call)
            .with_state(slack.clone());
        let url = slack.stage.publish(serve(router).await).await;
        slack.url.set(url).unwrap();
        slack
    }

    fn next_ts(&self) -> String {
        format!(
            "{}.{:06}",
            self.stage.now().timestamp(),
            self.stage.serial()
        )
    }

    pub fn secret(&self, kind: &str) -> String {
        format!("{kind}-{}-1234567890", self.team)
    }

    /// Sends a body to the server's HTTP endpoint, signed with `secret` and dated `age` seconds ago.
    pub async fn send_signed(&self, body: String, secret: &str, age: i64) -> reqwest::Response {
        self.signed(self.server_url.get().unwrap(), body, secret, age)
            .send()
            .await
            .unwrap()
    }

    pub fn signed(
        &self,
        server_url: &str,
        body: String,
        secret: &str,
        age: i64,
    ) -> reqwest::RequestBuilder {
        let timestamp = Utc::now().timestamp() - age;
        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap();
        mac.update(format!("v0:{timestamp}:{body}").as_bytes());
        let kind = if body.starts_with('{') {
            "application/json"
        } else {
            "application/x-www-form-urlencoded"
        };
        let request = http()
            .post(format!("{server_url}/slack/events"))
            .header("content-type", kind);
        let signature = format!("v0={}", hex::encode(mac.finalize().into_bytes()));
        request
            .header("x-slack-request-timestamp", timestamp)
            .header("x-slack-signature", signature)
            .body(body)
    }

    /// Sends an envelope, and returns its acknowledgement.
    pub async fn exchange_on(&self, connection: usize, envelope: &Value) -> Value {
        assert!(
            self.sockets
                .order_on(connection, Order::Send(envelope.to_string())),
            "the connection is closed"
        );
        eventually("an acknowledgement", async || {
            let mut acks = self.acks.lock().unwrap();
            acks.iter()
                .position(|ack| ack["envelope_id"] == envelope["envelope_id"])
                .map(|index| acks.remove(index))
        })
        .await
    }

    /// Delivers a payload by this workspace's route, and returns the acknowledgement's body.
    pub async fn deliver(&self, kind: &str, payload: &Value) -> Value {
        let ack = if self.socket_mode {
            let accepts = kind == "slash_commands" || payload["type"] == "view_submission";
            let id = format!("envelope-{}", self.stage.serial());
            let envelope = json!({"envelope_id": id, "type": kind, "payload": payload, "accepts_response_payload": accepts});
            self.exchange_on(self.sockets.opened() - 1, &envelope).await["payload"].clone()
        } else {
            let body = match kind {
                "interactive" => {
                    serde_urlencoded::to_string([("payload", payload.to_string())]).unwrap()
                }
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

    fn interaction(&self, kind: &str, who: u32, from: &Shown) -> Value {
        let trigger = format!("trigger-{}", self.stage.serial());
        self.triggers
            .lock()
            .unwrap()
            .insert(trigger.clone(), (from.clone(), self.stage.now()));
        let home = match who {
            90.. => "TGUEST",
            80.. => "TSISTER",
            _ => &self.team,
        };
        json!({
            "type": kind, "api_app_id": "A1", "trigger_id": trigger, "enterprise": null,
            "team": {"id": self.team}, "user": {"id": format!("U{who}"), "username": format!("person{who}"), "team_id": home},
        })
    }

    pub fn click_payload(&self, who: u32, message: &Shown, button: &str) -> Value {
        let channel = channel_id(message.channel);
        let host = self
            .response_host
            .lock()
            .unwrap()
            .clone()
            .unwrap_or_else(|| self.url.get().unwrap().clone());
        let mut fields = json!({
            "channel": {"id": channel}, "message": message.raw, "response_url": format!("{host}/actions/U{who}/{channel}"),
            "container": {"type": "message", "message_ts": message.id, "channel_id": channel, "is_ephemeral": message.is_private},
            "actions": [{"type": "button", "block_id": "b", "action_id": "a", "value": button}],
        });
        if let Some(thread) = &message.thread {
            fields["container"]["thread_ts"] = thread.as_str().into();
        }
        let fields = match message.raw["type"].as_str() {
            Some("home") => {
                json!({"container": {"type": "view"}, "view": message.raw, "actions": fields["actions"]})
            }
            _ => fields,
        };
        super::with(self.interaction("block_actions", who, message), fields)
    }

    /// Types the text after `/yourcall`, as Slack would send it.
    pub async fn typed(&self, who: u32, channel: u32, text: &str) {
        let from = Shown {
            channel,
            ..Shown::default()
        };
        let payload = json!({
            "command": "/yourcall", "text": text, "team_id": self.team, "user_id": format!("U{who}"),
            "user_name": format!("person{who}"), "channel_id": channel_id(channel),
            "trigger_id": self.interaction("", who, &from)["trigger_id"],
            "response_url": format!("{}/actions/U{who}/C{channel}", self.url.get().unwrap()),
        });
        let ack = self.deliver("slash_commands", &payload).await;
        if !ack.is_null() {
            assert_eq!(
                (&ack["response_type"], limits::message("", &ack)),
                (&json!("ephemeral"), Ok(())),
                "{ack}"
            );
            self.stage.whisper(
                who,
                Shown {
                    channel,
                    ..limits::seen(&ack)
                },
            );
        }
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
        let (name, kind) = if self.socket_mode {
            ("SLACK_APP_TOKEN", "xapp")
        } else {
            ("SLACK_SIGNING_SECRET", "signing")
        };
        let api_url = format!("{}/api", self.url.get().unwrap());
        [
            ("SLACK_API_URL", api_url),
            ("SLACK_BOT_TOKEN", self.secret("xoxb")),
            (name, self.secret(kind)),
        ]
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
        let all = limits::live_text(&message.raw);
        let mut tokens = all
            .split('<')
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('>')?.0));
        tokens.any(|token| {
            ["!channel", "!here", "!everyone"].contains(&token)
                || token.contains(host) && token.contains('|')
        })
    }

    async fn press(&self, who: u32, message: &Shown, button: &str) {
        self.deliver("interactive", &self.click_payload(who, message, button))
            .await;
    }

    async fn fill(&self, who: u32, modal: &Modal, fields: &[(&str, &str)]) {
        let mut view = modal.raw.clone();
        for block in modal.raw["blocks"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|block| block["type"] == "input")
        {
            let element = &block["element"];
            let entered = fields
                .iter()
                .find(|(name, _)| block["block_id"] == *name)
                .map(|(_, value)| *value);
            view["state"]["values"][text(&block["block_id"])][text(&element["action_id"])] =
                submitted(element, entered);
        }
        view["app_installed_team_id"] = self.team.as_str().into();
        let payload = super::with(
            self.interaction("view_submission", who, &modal.from),
            json!({"view": view}),
        );
        let ack = self.deliver("interactive", &payload).await;
        for (block, error) in ack["errors"].as_object().into_iter().flatten() {
            assert!(
                view["state"]["values"][block].is_object(),
                "an error for the unknown block {block}"
            );
            self.stage.whisper(
                who,
                Shown {
                    text: error.as_str().unwrap().to_owned(),
                    ..Shown::default()
                },
            );
        }
    }

    async fn command(&self, who: u32, channel: u32, name: &str, args: &[(&str, &str)]) {
        let picked = |value: &str| match value.strip_prefix("slack:") {
            Some(id) if id.starts_with('C') => format!("<#{id}|general>"),
            Some(id) if id.starts_with('S') => format!("<!subteam^{id}|@ops>"),
            Some(id) => format!("<@{id}|ana>"),
            None => value
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;"),
        };
        let argument = |(param, value): &(&str, &str)| {
            format!(
                " {} {}",
                if name == "settings" {
                    param.replace('_', " ")
                } else {
                    String::new()
                },
                picked(value)
            )
        };
        self.typed(
            who,
            channel,
            &(name.to_owned() + &args.iter().map(argument).collect::<String>()),
        )
        .await;
    }

    async fn write_in_thread(&self, who: u32, message: &Shown, text: &str) {
        let channel = channel_id(message.channel);
        self.event(json!({
            "type": "message", "user": format!("U{who}"), "channel": channel, "thread_ts": message.id,
            "ts": self.next_ts(), "text": text,
        }))
        .await;
    }

    async fn drop_in_thread(&self, who: u32, message: &Shown, name: &str, content: &[u8]) {
        let url = self.url.get().unwrap().clone() + &self.stage.keep_file(content);
        self.event(json!({
            "type": "message", "subtype": "file_share", "user": format!("U{who}"), "channel": channel_id(message.channel),
            "thread_ts": message.id, "ts": self.next_ts(), "text": "", "files": [{"id": "F1", "name": name, "url_private": url}],
        }))
        .await;
    }

    async fn use_message_menu(&self, who: u32, channel: u32, text: &str) {
        let manifest: Value = serde_json::from_str(MANIFEST).unwrap();
        let from = Shown {
            channel,
            ..Shown::default()
        };
        let fields = json!({
            "callback_id": manifest["features"]["shortcuts"][0]["callback_id"].as_str().unwrap(),
            "channel": {"id": channel_id(channel)}, "message": {"type": "message", "text": text, "ts": self.next_ts()},
            "response_url": format!("{}/actions/U{who}/C{channel}", self.url.get().unwrap()),
        });
        let payload = super::with(self.interaction("message_action", who, &from), fields);
        self.deliver("interactive", &payload).await;
    }

    fn chatter(&self, channel: u32) {
        let id = self.next_ts();
        self.stage.state().messages.push(Shown {
            raw: json!({"ts": id, "text": "Lunch?"}),
            id,
            channel,
            ..Shown::default()
        });
    }

    async fn delete(&self, message: &Shown) {
        self.stage
            .state()
            .messages
            .retain(|other| other.id != message.id);
        let channel = format!("C{}", message.channel);
        self.event(
            json!({"type": "message", "subtype": "message_deleted", "channel": channel, "deleted_ts": message.id}),
        )
        .await;
    }
}
