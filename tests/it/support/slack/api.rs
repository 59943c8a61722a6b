//! The fake's Web API.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Json,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{FakeSlack, limits, number};
use crate::support::{
    Call, DIRECT, Shown, Trouble,
    chat::{Modal, troubled},
    json::{fits, text},
    with,
};

/// Small, so that every search has to follow cursors.
const SHORT_PAGE: usize = 2;

pub async fn call(
    State(slack): State<Arc<FakeSlack>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if let Some(id) = uri.path().strip_prefix("/upload/") {
        slack.files.lock().unwrap().get_mut(id).unwrap().1 = body.to_vec();
        return format!("OK - {}", body.len()).into_response();
    }
    let token = headers.get("authorization").map_or("", |value| {
        value.to_str().unwrap().trim_start_matches("Bearer ")
    });
    if let Some(content) = slack.stage.file_at(uri.path()) {
        // Slack sends whoever may not read a file to its sign-in page.
        return match slack.authorise("download", token) {
            Ok(()) => content.into_response(),
            Err(_) => (StatusCode::FOUND, [("location", "/signin")]).into_response(),
        };
    }
    let query: HashMap<String, String> =
        serde_urlencoded::from_str(uri.query().unwrap_or_default()).unwrap();
    let args = if body.is_empty() {
        json!(query)
    } else {
        serde_json::from_slice(&body).unwrap()
    };
    slack
        .stage
        .record("slack", "POST", uri.path(), &decoded(&args));
    let method = uri.path().trim_start_matches("/api/");
    let call = match method {
        "chat.postMessage" => Call::Post,
        "chat.update" => Call::Edit,
        "conversations.history" | "conversations.replies" => Call::History,
        _ => Call::Other,
    };
    let refusal = |code: &str| Json(json!({"ok": false, "error": code}));
    let chokes_on = slack.stage.state().chokes_on;
    if call == Call::Post && chokes_on.is_some_and(|part| args.to_string().contains(part)) {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    match slack.stage.arrive(call, number(&args["channel"])) {
        Some(Trouble::Throttle(seconds)) => (
            StatusCode::TOO_MANY_REQUESTS,
            [("retry-after", seconds)],
            refusal("ratelimited"),
        )
            .into_response(),
        Some(Trouble::Unavailable) if call == Call::Edit => {
            refusal("update_failed").into_response()
        }
        Some(Trouble::Unavailable) => refusal("service_unavailable").into_response(),
        Some(Trouble::BadContent) => {
            let errors = ["must be shorter [json-pointer:/blocks/0/elements]"];
            Json(json!({"ok": false, "error": "invalid_blocks", "errors": errors})).into_response()
        }
        trouble => {
            let effect = || match slack
                .authorise(method, token)
                .and_then(|()| slack.apply(method, token, &args))
            {
                Ok(reply) => (
                    [("x-oauth-scopes", slack.scopes.lock().unwrap().join(","))],
                    Json(with(reply, json!({"ok": true}))),
                )
                    .into_response(),
                Err("missing_scope") if method.starts_with("files.") => {
                    Json(json!({"ok": false, "error": "missing_scope", "needed": "files:write"}))
                        .into_response()
                }
                Err(code) => refusal(code).into_response(),
            };
            troubled(trouble, effect).await
        }
    }
}

impl FakeSlack {
    fn authorise(&self, method: &str, token: &str) -> Result<(), &'static str> {
        let scope = match method {
            "apps.connections.open" => {
                return if token == self.secret("xapp") {
                    Ok(())
                } else {
                    Err("invalid_auth")
                };
            }
            _ if method.starts_with("/actions/") => return Ok(()),
            _ if method.starts_with("chat.") => "chat:write",
            "conversations.history" | "conversations.replies" => "channels:history",
            "conversations.info" => "channels:read",
            "conversations.open" => "im:write",
            "assistant.threads.setStatus" => "chat:write",
            "download" => "files:read",
            _ if method.starts_with("files.") => "files:write",
            "usergroups.users.list" => "usergroups:read",
            "users.info" => "users:read",
            "conversations.join" => "channels:join",
            _ => "",
        };
        // Any workspace's bot token works, and says which workspace it is.
        if !token.starts_with("xoxb-T") {
            return Err("invalid_auth");
        }
        if *self.revoked.lock().unwrap() {
            return Err("token_revoked");
        }
        if scope == "files:write" && self.stage.state().refuses_files {
            return Err("missing_scope");
        }
        let granted = scope.is_empty()
            || self
                .scopes
                .lock()
                .unwrap()
                .iter()
                .any(|granted| granted == scope);
        if granted {
            Ok(())
        } else {
            Err("missing_scope")
        }
    }

    fn within_limits(
        &self,
        what: &str,
        result: Result<(), &'static str>,
    ) -> Result<(), &'static str> {
        result.inspect_err(|code| self.stage.violation(format!("{what}: {code}")))
    }

    fn apply(&self, method: &str, token: &str, args: &Value) -> Result<Value, &'static str> {
        let channel = number(&args["channel"]);
        if method == "conversations.join" {
            self.stage.state().closed.remove(&channel);
            return Ok(json!({}));
        }
        let is_closed = self.stage.state().closed.contains(&channel);
        if is_closed && method != "conversations.info" {
            return Err("not_in_channel");
        }
        if method.starts_with("chat.") || method.starts_with("/actions/") {
            self.within_limits(method, limits::message(method, args))?;
        }
        let workspace = token.split('-').nth(1).unwrap_or_default().to_owned();
        let organisation = self.is_on_grid.lock().unwrap().then_some("E1");
        match method {
            "users.info" => {
                let who = number(&args["user"]);
                let mut user = json!({"id": args["user"], "deleted": self.stage.state().departed.contains(&who)});
                if organisation.is_some() && who < 90 {
                    user["enterprise_user"] = json!({"enterprise_id": organisation});
                }
                Ok(json!({"user": user}))
            }
            "blocks.validate" => {
                let parsed = |name: &str| {
                    args[name]
                        .as_str()
                        .map(|json| serde_json::from_str::<Value>(json).unwrap())
                };
                match (parsed("blocks"), parsed("view")) {
                    (Some(blocks), None) => {
                        limits::message(method, &json!({"text": "any", "blocks": blocks}))?
                    }
                    (None, Some(view)) => limits::modal(&view)?,
                    _ => return Err("invalid_arguments"),
                }
                Ok(json!({}))
            }
            "auth.test" => Ok(
                json!({"team_id": workspace, "enterprise_id": organisation, "team": "Acme", "url": "https://acme.slack.com/", "user_id": "UBOT", "bot_id": "B1"}),
            ),
            "apps.connections.open" => Ok(json!({"url": self.sockets.url})),
            "chat.postMessage" => {
                let id = self.next_ts();
                let mut state = self.stage.state();
                let mut raw = with(
                    args.clone(),
                    json!({"ts": id, "bot_id": "B1", "team": workspace}),
                );
                // A reply to a message that is gone lands in the channel.
                if let Some(root) = args["thread_ts"].as_str()
                    && state
                        .messages
                        .iter()
                        .rev()
                        .all(|message| root != message.id)
                {
                    raw.as_object_mut().unwrap().remove("thread_ts");
                }
                let thread = raw["thread_ts"].as_str().map(str::to_owned);
                state.messages.push(Shown {
                    id: id.clone(),
                    channel,
                    thread,
                    ..limits::seen(&raw)
                });
                Ok(json!({"ts": id, "channel": args["channel"], "message": raw}))
            }
            "chat.update" => {
                let mut state = self.stage.state();
                let is_it =
                    |message: &&mut Shown| message.channel == channel && args["ts"] == message.id;
                let message = state
                    .messages
                    .iter_mut()
                    .rfind(is_it)
                    .ok_or("message_not_found")?;
                let Shown {
                    text,
                    buttons,
                    pictures,
                    raw,
                    ..
                } = limits::seen(&with(message.raw.clone(), args.clone()));
                message.text = text;
                message.buttons = buttons;
                message.pictures = pictures;
                message.raw = raw;
                Ok(json!({"ts": args["ts"]}))
            }
            "conversations.history" | "conversations.replies" => Ok(self.history(channel, args)),
            "conversations.info" => Ok(
                json!({"channel": {"id": args["channel"], "name": "decisions", "is_member": !is_closed}}),
            ),
            "conversations.open" => {
                Ok(json!({"channel": {"id": format!("D{}", DIRECT + number(&args["users"]))}}))
            }
            "files.getUploadURLExternal" => {
                self.within_limits(
                    method,
                    if args["alt_txt"].is_null() || fits(&args["alt_txt"], 1000) {
                        Ok(())
                    } else {
                        Err("alt_txt_too_large")
                    },
                )?;
                let id = format!("F{:08}", self.stage.serial());
                self.files
                    .lock()
                    .unwrap()
                    .insert(id.clone(), (args.clone(), Vec::new()));
                Ok(
                    json!({"file_id": id, "upload_url": format!("{}/upload/{id}", self.url.get().unwrap())}),
                )
            }
            "files.completeUploadExternal" => {
                let (ticket, bytes) = self
                    .files
                    .lock()
                    .unwrap()
                    .remove(text(&args["files"][0]["id"]))
                    .ok_or("file_not_found")?;
                assert_eq!(ticket["length"], bytes.len().to_string());
                let id = self.next_ts();
                let image = ticket["alt_txt"]
                    .as_str()
                    .map(|alt| (bytes.clone(), alt.to_owned()));
                let raw = json!({"ts": id, "files": [{"id": args["files"][0]["id"], "name": ticket["filename"]}]});
                self.stage.state().messages.push(Shown {
                    id,
                    channel: number(&args["channel_id"]),
                    thread: args["thread_ts"].as_str().map(str::to_owned),
                    file: Some((text(&ticket["filename"]).to_owned(), bytes)),
                    image,
                    raw,
                    ..Shown::default()
                });
                Ok(json!({}))
            }
            "assistant.threads.setStatus" => {
                if ["channel_id", "thread_ts", "status"]
                    .iter()
                    .any(|name| !args[name].is_string())
                {
                    return Err("invalid_arguments");
                }
                self.stage.state().signs_of_work += 1;
                Ok(json!({}))
            }
            "conversations.members" => Ok(json!({"members": ["U1", "U6"]})),
            "usergroups.users.list" => {
                let members = self
                    .stage
                    .state()
                    .groups
                    .get(&number(&args["usergroup"]))
                    .cloned()
                    .ok_or("no_such_subteam")?;
                Ok(
                    json!({"users": members.iter().map(|who| format!("U{who}")).collect::<Vec<_>>()}),
                )
            }
            "views.open" => {
                self.within_limits(method, limits::modal(&args["view"]))?;
                let trigger = self
                    .triggers
                    .lock()
                    .unwrap()
                    .remove(args["trigger_id"].as_str().unwrap_or_default());
                let (from, pulled_at) = trigger.ok_or("exchanged_trigger_id")?;
                if (self.stage.now() - pulled_at).num_seconds() >= 3 {
                    return Err("expired_trigger_id");
                }
                self.stage.state().modals.push_back(Modal {
                    from,
                    raw: args["view"].clone(),
                });
                Ok(json!({}))
            }
            "views.publish" => {
                self.within_limits(method, limits::home(&args["view"]))?;
                self.homes
                    .lock()
                    .unwrap()
                    .entry(number(&args["user_id"]))
                    .or_default()
                    .push(limits::seen(&args["view"]));
                Ok(json!({}))
            }
            "chat.postEphemeral" => self.whisper(&args["user"], channel, args),
            _ => {
                let (who, channel) = method
                    .strip_prefix("/actions/")
                    .and_then(|rest| rest.split_once('/'))
                    .ok_or("unknown_method")?;
                // A `response_url` does not follow threads.
                let unthreaded = with(args.clone(), json!({"thread_ts": null}));
                self.whisper(&json!(who), number(&json!(channel)), &unthreaded)
            }
        }
    }

    fn whisper(&self, who: &Value, channel: u32, message: &Value) -> Result<Value, &'static str> {
        self.stage.whisper(
            number(who),
            Shown {
                channel,
                thread: message["thread_ts"].as_str().map(str::to_owned),
                replaces: message["replace_original"] == true,
                ..limits::seen(message)
            },
        );
        Ok(json!({}))
    }

    fn history(&self, channel: u32, args: &Value) -> Value {
        let state = self.stage.state();
        let oldest = args["oldest"].as_str().unwrap_or("0");
        let listed = |message: &&Shown| {
            message.channel == channel
                && message.thread.as_deref() == args["ts"].as_str()
                && message.id.as_str() >= oldest
                && !state.history_lags
        };
        let all: Vec<&Value> = state
            .messages
            .iter()
            .rev()
            .filter(listed)
            .map(|message| &message.raw)
            .collect();
        let from: usize = args["cursor"]
            .as_str()
            .map_or(0, |cursor| cursor.parse().unwrap());
        let size = if state.has_full_pages {
            text(&args["limit"]).parse().unwrap()
        } else {
            SHORT_PAGE
        };
        let next = if from + size < all.len() {
            (from + size).to_string()
        } else {
            String::new()
        };
        json!({"messages": all.iter().skip(from).take(size).collect::<Vec<_>>(), "response_metadata": {"next_cursor": next}})
    }
}

/// Slack also takes blocks and views as strings of JSON.
fn decoded(args: &Value) -> Value {
    let mut decoded = args.clone();
    for name in ["blocks", "view"] {
        if let Some(json) = args[name].as_str() {
            decoded[name] = serde_json::from_str(json).unwrap();
        }
    }
    decoded
}
