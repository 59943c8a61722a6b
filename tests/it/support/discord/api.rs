//! The fake's REST API.

use std::{collections::HashMap, sync::Arc, time::Duration};

use axum::{
    Json,
    body::Bytes,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{
    APPLICATION, BOT, FakeDiscord, GUILD, TOKEN, key,
    limits::{self, EPHEMERAL},
};
use crate::support::{
    Call, DIRECT, Shown, Trouble,
    chat::{Modal, troubled},
    json::text,
    with,
};

/// A status, and Discord's code.
type Refusal = (u16, u32);

const NONCE_WINDOW: Duration = Duration::from_secs(300);
const BUCKET_WINDOW: Duration = Duration::from_secs(5);
const ALL_THAT_IS_NEEDED: u64 = 309_237_746_688;

fn refuse((status, code): Refusal) -> Response {
    let mut body = json!({"code": code, "message": "refused"});
    if code == 50_035 {
        let errors = json!([{"code": "BASE_TYPE_BAD_LENGTH", "message": "Must be shorter."}]);
        body["errors"] = json!({"components": {"0": {"content": {"_errors": errors}}}});
    }
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

/// The JSON, and the file that follows it in a multipart body.
fn read_body(headers: &HeaderMap, body: &[u8]) -> (Value, Option<Vec<u8>>) {
    let Some((_, boundary)) = headers
        .get("content-type")
        .and_then(|header| header.to_str().unwrap().split_once("boundary="))
    else {
        return (serde_json::from_slice(body).unwrap_or_default(), None);
    };
    let part = |name: &str| {
        let find = |from: usize, mark: &str| {
            from + body[from..]
                .windows(mark.len())
                .position(|window| window == mark.as_bytes())
                .unwrap()
        };
        let start = find(find(0, &format!("name=\"{name}\"")), "\r\n\r\n") + 4;
        &body[start..find(start, &format!("\r\n--{boundary}"))]
    };
    (
        serde_json::from_slice(part("payload_json")).unwrap(),
        Some(part("files[0]").to_vec()),
    )
}

pub async fn call(
    State(discord): State<Arc<FakeDiscord>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if let Some(content) = discord.stage.file_at(uri.path()) {
        assert!(
            !headers.contains_key("authorization"),
            "the token was sent to the file store"
        );
        return content.into_response();
    }
    let (body, file) = read_body(&headers, &body);
    discord
        .stage
        .record("discord", method.as_str(), uri.path(), &body);
    let path: Vec<&str> = uri
        .path()
        .strip_prefix("/api/v10/")
        .unwrap()
        .split('/')
        .collect();
    assert!(
        headers["user-agent"]
            .to_str()
            .unwrap()
            .starts_with("DiscordBot (")
    );
    let done = match (method.as_str(), &path[..]) {
        ("POST", ["interactions", _, token, "callback"]) => Some(discord.respond(token, &body)),
        ("POST", ["webhooks", APPLICATION, token]) => Some(discord.follow_up(token, &body, false)),
        ("PATCH", ["webhooks", APPLICATION, token, "messages", "@original"]) => {
            Some(discord.follow_up(token, &body, true))
        }
        _ => None,
    };
    if let Some(done) = done {
        return done.map_or_else(refuse, |()| StatusCode::NO_CONTENT.into_response());
    }
    discord.count_call();
    if headers["authorization"] != format!("Bot {TOKEN}").as_str() || discord.state().revoked {
        discord.stage.arrive(Call::Other, 0);
        return refuse((401, 0));
    }
    let (call, channel) = match (method.as_str(), &path[..]) {
        ("POST", ["channels", id, "messages"]) => {
            (Call::Post, discord.place(id).map_or(0, |place| place.0))
        }
        ("GET", ["channels", id, "messages"]) => {
            (Call::History, discord.place(id).map_or(0, |place| place.0))
        }
        ("PATCH", ["channels", id, "messages", _]) => {
            (Call::Edit, discord.place(id).map_or(0, |place| place.0))
        }
        _ => (Call::Other, 0),
    };
    match discord.stage.arrive(call, channel) {
        Some(Trouble::Throttle(seconds)) => {
            let global = std::mem::take(&mut discord.state().throttle_globally);
            discord.state().all_throttled_until =
                global.then(|| discord.stage.now() + Duration::from_secs(seconds));
            (
                StatusCode::TOO_MANY_REQUESTS,
                Json(json!({"retry_after": seconds as f64, "global": global})),
            )
                .into_response()
        }
        Some(Trouble::BadContent) => refuse((400, 50_035)),
        Some(Trouble::Unavailable) => refuse((503, 130_000)),
        trouble => {
            let query: HashMap<String, u64> =
                serde_urlencoded::from_str(uri.query().unwrap_or_default()).unwrap();
            let effect = || match discord.apply(method.as_str(), &path, &query, &body) {
                Ok(Value::Null) => StatusCode::NO_CONTENT.into_response(),
                Ok(reply) => {
                    if let Some(file) = file {
                        let about = &body["attachments"][0];
                        let mut state = discord.stage.state();
                        let message = state
                            .messages
                            .iter_mut()
                            .rfind(|shown| reply["id"] == shown.id)
                            .unwrap();
                        message.image = about["description"]
                            .as_str()
                            .map(|alt| (file.clone(), alt.to_owned()));
                        message.file = Some((text(&about["filename"]).to_owned(), file));
                    }
                    (discord.bucket_headers(call, channel), Json(reply)).into_response()
                }
                Err(refusal) => refuse(refusal),
            };
            troubled(trouble, effect).await
        }
    }
}

impl FakeDiscord {
    fn count_call(&self) {
        let now = self.stage.now();
        let mut state = self.state();
        state.calls.retain(|&at| at + Duration::from_secs(1) > now);
        state.calls.push(now);
        if state.calls.len() > 50 || state.all_throttled_until.is_some_and(|until| now < until) {
            self.stage.violation("a call past the global limit");
        }
    }

    fn bucket_headers(&self, call: Call, channel: u32) -> Option<[(&'static str, String); 3]> {
        let now = self.stage.now();
        let mut state = self.state();
        if call != Call::Post {
            return None;
        }
        let size = state.bucket?;
        state.posts.retain(|&(_, at)| at + BUCKET_WINDOW > now);
        state.posts.push((channel, now));
        let used = state.posts.iter().filter(|(to, _)| *to == channel).count();
        if used > size {
            self.stage
                .violation("a post to a bucket that was said to be empty");
        }
        let remaining = size.saturating_sub(used).to_string();
        Some([
            ("x-ratelimit-bucket", "posts".into()),
            ("x-ratelimit-remaining", remaining),
            ("x-ratelimit-reset-after", "5.000".into()),
        ])
    }

    /// The channel that an id names or, for a card's thread, the card's channel and the thread.
    fn place(&self, id: &str) -> Result<(u32, Option<String>), Refusal> {
        if let Ok(channel @ 101..200) = id.parse::<u32>() {
            return Ok((channel - 100, None));
        }
        let has_thread = self.state().threads.contains(id);
        let channel = self
            .stage
            .state()
            .messages
            .iter()
            .rfind(|message| has_thread && message.id == id)
            .map(|message| message.channel);
        Ok((channel.ok_or((404, 10_003))?, Some(id.to_owned())))
    }

    fn within_limits(&self, result: Result<(), &str>) -> Result<(), Refusal> {
        result
            .map_err(|what| self.stage.violation(format!("invalid {what}")))
            .map_err(|()| (400, 50_035))
    }

    fn apply(
        &self,
        method: &str,
        path: &[&str],
        query: &HashMap<String, u64>,
        body: &Value,
    ) -> Result<Value, Refusal> {
        Ok(match (method, path) {
            (_, ["channels", id, rest @ ..]) => {
                return self.in_channel(method, id, rest, query, body);
            }
            ("GET", ["gateway", "bot"]) => {
                let limit = json!({"total": 1000, "remaining": self.gateway.state().identifies_left, "reset_after": 3_600_000});
                json!({"url": self.gateway.sockets.url, "shards": 1, "session_start_limit": limit})
            }
            ("GET", ["oauth2", "applications", "@me"]) => {
                let endpoint = self
                    .over_http
                    .then_some("https://bot.example/discord/interactions");
                json!({"id": APPLICATION, "name": "yourcall", "verify_key": hex::encode(key().verifying_key()), "interactions_endpoint_url": endpoint})
            }
            ("GET", ["applications", APPLICATION, "commands"]) => {
                json!(
                    self.state()
                        .commands
                        .as_array()
                        .cloned()
                        .unwrap_or_default()
                )
            }
            ("PUT", ["applications", APPLICATION, "commands"]) => {
                // As Discord does: it adds fields, and drops what is false.
                let stored = body
                    .to_string()
                    .replace(r#""required":false,"#, "")
                    .replace(r#""autocomplete":false,"#, "");
                let stored: Vec<Value> = serde_json::from_str(&stored).unwrap();
                let filled = |command| {
                    with(
                        json!({"id": "903", "type": 1, "version": "1", "description": ""}),
                        command,
                    )
                };
                let mut state = self.state();
                state.commands = stored.into_iter().map(filled).collect();
                state.registrations += 1;
                state.commands.clone()
            }
            ("GET", ["users", "@me"]) => json!({"id": BOT}),
            ("GET", ["guilds", GUILD, "members", BOT]) => json!({"roles": ["904"]}),
            ("GET", ["guilds", GUILD, "members", who]) => {
                let who = who.parse::<u32>().unwrap() - 200;
                if self.stage.state().departed.contains(&who) {
                    return Err((404, 10_007));
                }
                self.member(who)
            }
            ("POST", ["users", "@me", "channels"]) => {
                json!({"id": (text(&body["recipient_id"]).parse::<u32>().unwrap() - 100 + DIRECT).to_string()})
            }
            ("GET", ["guilds", GUILD, "roles"]) => json!([
                {"id": GUILD, "permissions": "0"}, {"id": "904", "permissions": ALL_THAT_IS_NEEDED.to_string()},
                {"id": "301", "permissions": "0", "mentionable": false},
            ]),
            _ => return Err((404, 0)),
        })
    }

    fn in_channel(
        &self,
        method: &str,
        id: &str,
        path: &[&str],
        query: &HashMap<String, u64>,
        body: &Value,
    ) -> Result<Value, Refusal> {
        let (channel, thread) = self.place(id)?;
        if self.stage.state().closed.contains(&channel) {
            return Err((403, 50_001));
        }
        match (method, path) {
            ("GET", []) => {
                let overwrites = json!([{"id": GUILD, "type": 0, "allow": "0", "deny": self.state().denied.to_string()}]);
                let kind = if self.state().forums.contains(&channel) {
                    15
                } else {
                    0
                };
                Ok(
                    json!({"id": id, "type": kind, "guild_id": GUILD, "name": "decisions", "permission_overwrites": overwrites}),
                )
            }
            ("PATCH", []) => {
                Ok(json!({"woken": body["archived"] == false && self.state().archived.remove(id)}))
            }
            ("POST", ["typing"]) => {
                self.stage.state().signs_of_work += 1;
                Ok(Value::Null)
            }
            ("POST", ["messages"]) if self.state().forums.contains(&channel) => Err((400, 50_008)),
            ("POST", ["messages"]) => {
                self.state().archived.remove(id);
                self.post(channel, thread, body)
            }
            ("PATCH", ["messages", _]) if self.state().archived.contains(id) => Err((400, 50_083)),
            ("PATCH", ["messages", message]) => {
                let earlier = self
                    .stage
                    .state()
                    .messages
                    .iter()
                    .rfind(|shown| shown.id == *message)
                    .cloned();
                let edited = with(earlier.ok_or((404, 10_008))?.raw, body.clone());
                self.within_limits(limits::message(&edited))?;
                let mut state = self.stage.state();
                let message = state
                    .messages
                    .iter_mut()
                    .rfind(|shown| {
                        shown.channel == channel && shown.thread == thread && shown.id == *message
                    })
                    .ok_or((404, 10_008))?;
                let Shown {
                    text,
                    buttons,
                    pictures,
                    raw,
                    ..
                } = limits::seen(&edited);
                message.text = text;
                message.buttons = buttons;
                message.pictures = pictures;
                message.raw = raw;
                Ok(message.raw.clone())
            }
            ("GET", ["messages"]) => {
                let state = self.stage.state();
                let listed = |shown: &&Shown| {
                    shown.channel == channel
                        && shown.thread == thread
                        && shown.id.parse::<u64>().unwrap() > query["after"]
                };
                let shown = if state.history_lags {
                    0
                } else {
                    query["limit"].min(100) as usize
                };
                let oldest: Vec<&Value> = state
                    .messages
                    .iter()
                    .filter(listed)
                    .take(shown)
                    .map(|shown| &shown.raw)
                    .collect();
                Ok(json!(oldest.iter().rev().collect::<Vec<_>>()))
            }
            ("POST", ["messages", _, "threads"])
                if self.state().thread_channels.contains_key(&channel) =>
            {
                Err((400, 50_024))
            }
            ("POST", ["messages", message, "threads"]) => {
                self.stage
                    .state()
                    .messages
                    .iter()
                    .rfind(|shown| shown.id == *message)
                    .ok_or((404, 10_008))?;
                if self.state().threads.insert((*message).to_owned()) {
                    Ok(json!({"id": message}))
                } else {
                    Err((400, 160_004))
                }
            }
            _ => Err((404, 0)),
        }
    }

    fn post(&self, channel: u32, thread: Option<String>, body: &Value) -> Result<Value, Refusal> {
        if body["attachments"].is_array() && self.stage.state().refuses_files {
            return Err((403, 50_013));
        }
        self.within_limits(limits::message(body).and(if body["enforce_nonce"] == true {
            Ok(())
        } else {
            Err("post with no enforced nonce")
        }))?;
        let nonce = text(&body["nonce"]).to_owned();
        let now = self.stage.now();
        let earlier = self
            .state()
            .nonces
            .get(&nonce)
            .cloned()
            .filter(|(_, at)| *at + NONCE_WINDOW > now);
        if let Some((id, _)) = earlier {
            return self
                .stage
                .state()
                .messages
                .iter()
                .rfind(|shown| shown.id == id)
                .map(|shown| shown.raw.clone())
                .ok_or((404, 10_008));
        }
        let id = self.snowflake();
        self.state().nonces.insert(nonce, (id.clone(), now));
        let mut raw = with(
            body.clone(),
            json!({"id": id, "nonce": null, "author": {"id": BOT, "bot": true}}),
        );
        if let Some(file) = raw.pointer_mut("/attachments/0") {
            file["url"] =
                format!("https://cdn.discordapp.com/attachments/{channel}/{id}/file").into();
        }
        self.stage.state().messages.push(Shown {
            id,
            channel,
            thread,
            ..limits::seen(&raw)
        });
        Ok(raw)
    }

    /// Takes an interaction's first response: only one, within three seconds, and of a type that fits.
    pub(super) fn respond(&self, token: &str, response: &Value) -> Result<(), Refusal> {
        let mut state = self.state();
        let sent = state.sent.get_mut(token).ok_or((404, 10_062))?;
        if sent.response.replace(response.clone()).is_some() {
            self.stage.violation("a second first response");
            return Err((400, 40_060));
        }
        if (self.stage.now() - sent.at).num_seconds() >= 3 {
            return Err((404, 10_062));
        }
        let data = &response["data"];
        let from = sent.from.clone();
        let has_message = !sent.from.raw.is_null();
        let reply = |replaces: bool| {
            self.stage.whisper(
                sent.who,
                Shown {
                    channel: from.channel,
                    replaces,
                    ..limits::seen(data)
                },
            )
        };
        self.within_limits(match (response["type"].as_u64().unwrap(), sent.kind) {
            (8, 4) => limits::choices(&data["choices"]),
            (4, 2 | 3 | 5 | 99) if limits::flags(data) & EPHEMERAL != 0 => {
                limits::message(data).map(|()| reply(false))
            }
            (5, 2 | 3 | 5) if data["flags"] == EPHEMERAL => Ok(()),
            (6, 3 | 5) if has_message => Ok(()),
            (7, 3 | 5) if from.is_private => limits::message(data).map(|()| reply(true)),
            (9, 2 | 3) => limits::modal(data).map(|()| {
                self.stage.state().modals.push_back(Modal {
                    from: from.clone(),
                    raw: data.clone(),
                })
            }),
            _ => Err("response for that interaction"),
        })
    }

    /// A deferred message is completed by an edit. Doing that by a post is deprecated.
    fn follow_up(&self, token: &str, message: &Value, is_an_edit: bool) -> Result<(), Refusal> {
        let state = self.state();
        let sent = state
            .sent
            .get(token)
            .filter(|sent| (self.stage.now() - sent.at).num_minutes() < 15)
            .ok_or((401, 50_027))?;
        let is_deferred = sent.response.as_ref().ok_or((404, 10_015))?["type"] == 5;
        if is_deferred != is_an_edit {
            self.stage.violation("a follow-up of the wrong kind");
        }
        if !is_an_edit && limits::flags(message) & EPHEMERAL == 0 {
            self.stage.violation("a public follow-up");
        }
        self.within_limits(limits::message(message))?;
        self.stage.whisper(sent.who, limits::seen(message));
        Ok(())
    }
}
