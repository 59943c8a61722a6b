//! A stateful fake of Discord. Channel n is `100 + n`, person n `200 + n` and role n `300 + n`, in one guild.

mod api;
mod gateway;
mod limits;

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, OnceLock},
};

use chrono::{DateTime, Utc};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

use super::{
    Shown,
    chat::{FakeChat, Modal, Stage},
    eventually, http,
    json::{items, text},
    serve, with,
};

pub const TOKEN: &str = "discord-bot-1234567890";
pub const GUILD: &str = "900";
const APPLICATION: &str = "901";
const BOT: &str = "902";

/// An interaction that has been sent.
struct Sent {
    who: u32,
    from: Shown,
    kind: u64,
    at: DateTime<Utc>,
    response: Option<Value>,
}

#[derive(Default)]
pub struct State {
    pub commands: Value,
    pub registrations: usize,
    pub revoked: bool,
    /// Channels that are threads, with their parents.
    pub thread_channels: HashMap<u32, u32>,
    pub forums: HashSet<u32>,
    /// The ids of threads that are archived.
    pub archived: HashSet<String>,
    /// What the channels' overwrite for everyone denies.
    pub denied: u64,
    /// How many posts each channel takes in five seconds, if that is limited.
    pub bucket: Option<usize>,
    /// Makes the next throttle the global one.
    pub throttle_globally: bool,
    /// The messages that have a thread.
    threads: HashSet<String>,
    nonces: HashMap<String, (String, DateTime<Utc>)>,
    posts: Vec<(u32, DateTime<Utc>)>,
    calls: Vec<DateTime<Utc>>,
    all_throttled_until: Option<DateTime<Utc>>,
    sent: HashMap<String, Sent>,
}

pub struct FakeDiscord {
    pub gateway: gateway::Gateway,
    state: Mutex<State>,
    stage: Arc<Stage>,
    over_http: bool,
    url: OnceLock<String>,
    server_url: OnceLock<String>,
}

fn key() -> SigningKey {
    SigningKey::from_bytes(&[7; 32])
}

/// The `value` or `values` of an input. With nothing `entered`, it is left as it was shown.
fn submitted(input: &Value, entered: Option<&str>) -> Value {
    if input["type"] == 4 {
        return json!({"value": entered.unwrap_or(text(&input["value"]))});
    }
    let options = items(&input["options"]);
    let mut picks: Vec<&str> = match entered {
        Some(list) => list.split(", ").filter(|pick| !pick.is_empty()).collect(),
        None => {
            let ticked = options
                .clone()
                .filter(|option| option["default"] == true)
                .map(|option| &option["value"]);
            ticked
                .chain(items(&input["default_values"]).map(|user| &user["id"]))
                .map(text)
                .collect()
        }
    };
    for pick in &mut picks {
        *pick = pick.trim_start_matches("discord:");
        assert!(
            input["type"] == 5 || options.clone().any(|option| option["value"] == *pick),
            "{pick} is not offered"
        );
    }
    if input["type"] == 21 {
        return json!({"value": picks.first()});
    }
    json!({"values": picks})
}

impl FakeDiscord {
    pub async fn start(stage: Arc<Stage>, over_http: bool) -> Arc<Self> {
        let mut gateway = gateway::Gateway::start(stage.clone()).await;
        gateway.sockets.url = stage.publish(gateway.sockets.url).await;
        let discord = Arc::new(Self {
            gateway,
            state: Mutex::default(),
            stage,
            over_http,
            url: OnceLock::new(),
            server_url: OnceLock::new(),
        });
        let router = axum::Router::new()
            .fallback(api::call)
            .with_state(discord.clone());
        let url = discord.stage.publish(serve(router).await).await;
        discord.url.set(url).unwrap();
        discord
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn send_in_thread(&self, who: u32, message: &Shown, text: &str, attachments: Value) {
        self.state().threads.insert(message.id.clone());
        let member = self.member(who);
        let written = json!({
            "id": self.snowflake(), "channel_id": message.id, "guild_id": GUILD, "content": text,
            "attachments": attachments, "member": {"roles": member["roles"]}, "author": member["user"],
        });
        if !self.over_http {
            self.gateway.dispatch("MESSAGE_CREATE", written);
        }
    }

    fn snowflake(&self) -> String {
        ((((self.stage.now().timestamp_millis() - 1_420_070_400_000) as u64) << 22)
            + self.stage.serial())
        .to_string()
    }

    fn member(&self, who: u32) -> Value {
        let groups = self.stage.state().groups.clone();
        let roles: Vec<String> = groups
            .iter()
            .filter(|(_, members)| members.contains(&who))
            .map(|(role, _)| (300 + role).to_string())
            .collect();
        json!({"roles": roles, "nick": null, "user": {"id": (200 + who).to_string(), "username": format!("person{who}")}})
    }

    pub fn interaction(&self, kind: u64, who: u32, from: &Shown, data: Value) -> Value {
        let id = self.snowflake();
        let channel = (100 + from.channel).to_string();
        let parent = self
            .state()
            .thread_channels
            .get(&from.channel)
            .map(|parent| (100 + parent).to_string());
        let mut interaction = json!({
            "id": id, "application_id": APPLICATION, "type": kind, "token": format!("token{id}"), "data": data,
            "guild_id": GUILD, "channel_id": channel, "member": self.member(who),
            "channel": {"id": channel, "type": if parent.is_some() { 11 } else { 0 }, "parent_id": parent},
        });
        if from.channel > super::DIRECT {
            let fields = interaction.as_object_mut().unwrap();
            let user = fields.remove("member").unwrap()["user"].clone();
            fields.remove("guild_id");
            fields.insert("user".to_owned(), user);
        }
        if !from.raw.is_null() {
            interaction["message"] = with(
                from.raw.clone(),
                json!({"id": from.id, "flags": if from.is_private { 64 } else { 0 }}),
            );
        }
        self.state().sent.insert(
            format!("token{id}"),
            Sent {
                who,
                from: from.clone(),
                kind,
                at: self.stage.now(),
                response: None,
            },
        );
        interaction
    }

    /// Sends a body to the server's HTTP endpoint, signed as `signed` and dated `age` seconds ago.
    pub async fn send_signed(&self, body: &str, signed: &str, age: i64) -> reqwest::Response {
        self.signed(self.server_url.get().unwrap(), body, signed, age)
            .send()
            .await
            .unwrap()
    }

    pub fn signed(
        &self,
        server_url: &str,
        body: &str,
        signed: &str,
        age: i64,
    ) -> reqwest::RequestBuilder {
        let timestamp = self.stage.now().timestamp() - age;
        let signature = hex::encode(
            key()
                .sign(format!("{timestamp}{signed}").as_bytes())
                .to_bytes(),
        );
        let request = http().post(format!("{server_url}/discord/interactions"));
        request
            .header("x-signature-timestamp", timestamp)
            .header("x-signature-ed25519", signature)
            .body(body.to_owned())
    }

    /// Delivers an interaction by this application's route, and returns the first response.
    pub async fn deliver(&self, interaction: &Value) -> Value {
        let token = text(&interaction["token"]);
        if self.over_http {
            let body = interaction.to_string();
            let response: Value = self
                .send_signed(&body, &body, 0)
                .await
                .error_for_status()
                .unwrap()
                .json()
                .await
                .unwrap();
            self.stage.record(
                "discord",
                "POST",
                &format!("/api/v10/interactions/1/{token}/callback"),
                &response,
            );
            self.respond(token, &response).unwrap();
        } else {
            self.gateway
                .dispatch("INTERACTION_CREATE", interaction.clone());
        }
        self.response_to(interaction).await
    }

    pub async fn response_to(&self, interaction: &Value) -> Value {
        eventually("a response", async || {
            self.state().sent[text(&interaction["token"])]
                .response
                .clone()
        })
        .await
    }

    async fn commands(&self) -> Value {
        eventually("the commands", async || {
            Some(self.state().commands.clone()).filter(Value::is_array)
        })
        .await
    }

    /// Adds what Discord says of a person who was picked.
    fn resolve(&self, id: &str, resolved: &mut Value) {
        let member = self.member(id.parse::<u32>().unwrap() - 200);
        resolved["users"][id] = member["user"].clone();
        resolved["members"][id] = json!({"roles": member["roles"]});
    }

    /// A command's data, typed as the server registered it.
    async fn invocation(&self, name: &str, args: &[(&str, &str)], focused: Option<&str>) -> Value {
        let commands = self.commands().await;
        let named = |list: &Value, name: &str| {
            items(list)
                .find(|item| item["name"] == name)
                .unwrap_or_else(|| panic!("{name} is not registered"))
                .clone()
        };
        let subcommand = named(&commands[0]["options"], name);
        let mut resolved = json!({});
        let mut option = |&(name, value): &(&str, &str)| {
            let definition = named(&subcommand["options"], name);
            assert!(focused != Some(name) || definition["autocomplete"] == true);
            let id = if definition["type"] == 3 {
                value
            } else {
                value.rsplit(':').next().unwrap()
            };
            match (
                definition["type"].as_u64().unwrap(),
                value.contains("role:"),
            ) {
                (9, true) => resolved["roles"][id] = json!({"id": id}),
                (6 | 9, false) => self.resolve(id, &mut resolved),
                (kind, _) => assert!(kind == 3 || kind == 7),
            }
            json!({"name": name, "type": definition["type"], "value": id, "focused": focused == Some(name)})
        };
        let options: Vec<Value> = args.iter().map(&mut option).collect();
        json!({"name": "yourcall", "type": 1, "resolved": resolved, "options": [{"name": name, "type": 1, "options": options}]})
    }

    /// The labels and values offered while the last argument is typed.
    pub async fn suggestions(
        &self,
        who: u32,
        channel: u32,
        name: &str,
        args: &[(&str, &str)],
    ) -> Vec<(String, String)> {
        let data = self
            .invocation(name, args, args.last().map(|(name, _)| *name))
            .await;
        let response = self
            .deliver(&self.interaction(
                4,
                who,
                &Shown {
                    channel,
                    ..Shown::default()
                },
                data,
            ))
            .await;
        items(&response["data"]["choices"])
            .map(|choice| {
                (
                    text(&choice["name"]).to_owned(),
                    text(&choice["value"]).to_owned(),
                )
            })
            .collect()
    }
}

#[async_trait::async_trait]
impl FakeChat for FakeDiscord {
    fn connect(&self, server_url: &str) -> Vec<(String, String)> {
        self.server_url.set(server_url.to_owned()).unwrap();
        let key = self
            .over_http
            .then(|| ("DISCORD_PUBLIC_KEY", hex::encode(key().verifying_key())));
        let settings = [
            ("DISCORD_API_URL", self.url.get().unwrap().clone()),
            ("DISCORD_TOKEN", TOKEN.to_owned()),
        ];
        settings
            .into_iter()
            .chain(key)
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    fn channel(&self, number: u32) -> String {
        format!("discord:{}", 100 + number)
    }

    fn person(&self, number: u32) -> String {
        format!("discord:{}", 200 + number)
    }

    fn group(&self, number: u32) -> String {
        format!("discord:role:{}", 300 + number)
    }

    fn mention(&self, number: u32) -> String {
        format!("<@{}>", 200 + number)
    }

    fn is_live(&self, message: &Shown, host: &str) -> bool {
        let live = limits::live_text(&message.text);
        live.contains("@everyone")
            || live.contains("@here")
            || live
                .split("](")
                .skip(1)
                .any(|rest| rest.split(')').next().unwrap().contains(host))
    }

    async fn press(&self, who: u32, message: &Shown, button: &str) {
        self.deliver(&self.interaction(
            3,
            who,
            message,
            json!({"custom_id": button, "component_type": 2}),
        ))
        .await;
    }

    async fn fill(&self, who: u32, modal: &Modal, fields: &[(&str, &str)]) {
        let mut resolved = json!({});
        let mut components = Vec::new();
        for part in items(&modal.raw["components"]) {
            let Some(input) = part.get("component") else {
                components.push(json!({"type": part["type"]}));
                continue;
            };
            let entered = fields.iter().find(|(name, _)| input["custom_id"] == *name);
            let mut submitted = submitted(input, entered.map(|(_, value)| *value));
            submitted["type"] = input["type"].clone();
            submitted["custom_id"] = input["custom_id"].clone();
            for id in items(&submitted["values"])
                .map(text)
                .filter(|_| input["type"] == 5)
            {
                self.resolve(id, &mut resolved);
            }
            components.push(json!({"type": 18, "component": submitted}));
        }
        let data = json!({"custom_id": modal.raw["custom_id"], "components": components, "resolved": resolved});
        self.deliver(&self.interaction(5, who, &modal.from, data))
            .await;
    }

    async fn use_message_menu(&self, who: u32, channel: u32, text: &str) {
        let commands = self.commands().await;
        let command = items(&commands)
            .find(|command| command["type"] == 3)
            .unwrap();
        let id = self.snowflake();
        let messages = json!({&id: {"id": id, "content": text}});
        let data = json!({"name": command["name"], "type": 3, "target_id": id, "resolved": {"messages": messages}});
        let from = Shown {
            channel,
            ..Shown::default()
        };
        self.deliver(&self.interaction(2, who, &from, data)).await;
    }

    async fn command(&self, who: u32, channel: u32, name: &str, args: &[(&str, &str)]) {
        let data = self.invocation(name, args, None).await;
        self.deliver(&self.interaction(
            2,
            who,
            &Shown {
                channel,
                ..Shown::default()
            },
            data,
        ))
        .await;
    }

    async fn delete(&self, message: &Shown) {
        self.stage
            .state()
            .messages
            .retain(|other| other.id != message.id);
        self.gateway.dispatch(
            "MESSAGE_DELETE",
            json!({"id": message.id, "channel_id": (100 + message.channel).to_string()}),
        );
    }

    async fn write_in_thread(&self, who: u32, message: &Shown, text: &str) {
        self.send_in_thread(who, message, text, json!([]));
    }

    async fn drop_in_thread(&self, who: u32, message: &Shown, name: &str, content: &[u8]) {
        let url = self.url.get().unwrap().clone() + &self.stage.keep_file(content);
        let file =
            json!({"id": self.snowflake(), "filename": name, "size": content.len(), "url": url});
        self.send_in_thread(who, message, "", json!([file]));
    }

    fn chatter(&self, channel: u32) {
        let id = self.snowflake();
        self.stage.state().messages.push(Shown {
            raw: json!({"id": id, "content": ""}),
            id,
            channel,
            ..Shown::default()
        });
    }
}
