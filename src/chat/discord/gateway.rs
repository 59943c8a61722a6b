//! The gateway: heartbeats, resuming, and a budget for identifies.

use std::{sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::{
    constants::{GATEWAY_VERSION, Opcode, close_codes},
    model::gateway::GatewayIntents,
};
use tokio::time::{self, Instant};
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use super::{Discord, LONGEST_BACKOFF, faults::BAD_TOKEN, payload::Interaction};
use crate::{
    app::App,
    chat::{
        fault::{Cause, Fault},
        incoming::unreadable,
    },
    domain::{ChannelRef, Platform},
};

/// Neither is privileged. The second says when a card is deleted; it carries no one's words.
const INTENTS: GatewayIntents = GatewayIntents::GUILDS.union(GatewayIntents::GUILD_MESSAGES);
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// Discord asks for at least this long between sessions.
const FIRST_IDENTIFY: Duration = Duration::from_secs(1);
/// Identifying this seldom stays under Discord's 1,000 a day, at which it resets the bot's token.
const SLOWEST_IDENTIFY: Duration = Duration::from_secs(120);
/// A connection that lasted this long was healthy, so the next one need not wait.
const HEALTHY_AFTER: Duration = Duration::from_secs(120);
/// Below this many identifies left, the rest are spread over what remains of the day.
const SCARCE: u32 = 500;
/// How often a replica looks whether the gateway is free.
const STANDBY: Duration = Duration::from_secs(1);
/// These are never used.
const RESERVE: u32 = 10;

/// What a resume needs.
struct Session {
    id: String,
    url: Url,
    sequence: Value,
}

#[derive(Deserialize)]
struct Offer {
    url: Url,
    session_start_limit: Option<StartLimit>,
}

#[derive(Deserialize)]
struct StartLimit {
    remaining: u32,
    reset_after: u32,
}

#[derive(Deserialize)]
struct Frame {
    op: Opcode,
    #[serde(default)]
    d: Value,
    #[serde(default)]
    s: Value,
    t: Option<String>,
}

struct Gateway {
    discord: Arc<Discord>,
    app: App,
    session: Option<Session>,
    /// Greetings in a row that were not taken up.
    greetings: u32,
    /// Whether an identify has been used since the last wait for one.
    identified: bool,
}

/// Keeps the gateway connected, on one replica at a time, until the server stops or Discord refuses for good.
pub async fn keep_open(discord: Arc<Discord>, app: App) {
    let mut gateway = Gateway {
        discord,
        app: app.clone(),
        session: None,
        greetings: 0,
        identified: false,
    };
    let take_turns = async {
        loop {
            match app.claim("discord gateway".to_owned()).await {
                Ok(Some(lease)) => {
                    gateway.note(Some("connecting"));
                    if lease
                        .lost
                        .run_until_cancelled(gateway.run())
                        .await
                        .is_some()
                    {
                        return;
                    }
                    gateway.note(Some("this replica has lost its lease"));
                }
                Ok(None) => {
                    // A resume would replay what the other replica handles.
                    gateway.session = None;
                    gateway.note(None);
                }
                Err(error) => gateway.note(Some(&error.to_string())),
            }
            time::sleep(STANDBY).await;
        }
    };
    app.stopping.run_until_cancelled(take_turns).await;
}

fn dropped(what: &str) -> Fault {
    Fault::Uncertain(what.to_owned())
}

fn fatal(problem: impl Into<String>) -> Fault {
    Fault::Refused {
        cause: Cause::Setup,
        problem: problem.into(),
    }
}

impl Gateway {
    async fn run(&mut self) {
        let (mut backoff, mut identify_backoff) = (FIRST_BACKOFF, FIRST_IDENTIFY);
        loop {
            let began = Instant::now();
            let Err(fault) = self.connect().await;
            self.note(Some(fault.problem()));
            match &fault {
                Fault::Refused {
                    cause: Cause::Token,
                    ..
                } => return,
                Fault::Refused {
                    cause: Cause::Setup,
                    problem,
                } => {
                    return tracing::error!("Discord's gateway is off: {problem}");
                }
                _ => tracing::warn!(
                    "Discord's gateway is down, and will be reconnected: {}",
                    fault.problem()
                ),
            }
            if began.elapsed() > HEALTHY_AFTER {
                (backoff, identify_backoff) = (FIRST_BACKOFF, FIRST_IDENTIFY);
            }
            let mut wait = backoff;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
            // Only identifies are rationed, so an outage that uses none does not slow the return.
            if self.session.is_none() && std::mem::take(&mut self.identified) {
                wait = identify_backoff;
                identify_backoff = SLOWEST_IDENTIFY.min(wait * 2);
            }
            self.discord.rest.back_off(&fault, wait).await;
        }
    }

    fn note(&self, problem: Option<&str>) {
        *self.discord.gateway_problem.lock().expect("not poisoned") = problem.map(str::to_owned);
    }

    /// The address for a new session, once the budget allows one. Discord keeps the count, so this holds
    /// across restarts: a process in a crash loop dies waiting, and uses none.
    async fn address_for_identify(&self) -> Result<Url, Fault> {
        let offer: Offer = self
            .discord
            .rest
            .call(Method::GET, "/gateway/bot", None)
            .await?;
        if let Some(StartLimit {
            remaining,
            reset_after,
        }) = offer.session_start_limit.filter(|it| it.remaining < SCARCE)
        {
            let wait = Duration::from_millis(reset_after.into())
                / remaining.saturating_sub(RESERVE).max(1);
            let problem = format!(
                "only {remaining} of the day's identifies are left, so the next waits {} s",
                wait.as_secs()
            );
            tracing::warn!("Discord: {problem}");
            self.note(Some(&problem));
            self.app.sleep(wait).await;
        }
        Ok(offer.url)
    }

    /// Runs one connection, and returns why it ended.
    async fn connect(&mut self) -> Result<std::convert::Infallible, Fault> {
        if self.greetings > 3 {
            (self.session, self.greetings) = (None, 0);
        }
        let mut url = match &self.session {
            Some(session) => session.url.clone(),
            None => self.address_for_identify().await?,
        };
        let rest = &self.discord.rest;
        if !rest.may_contact(&url) {
            return Err(fatal(format!(
                "it is on {}, which is not a host that may be contacted",
                url.host_str().unwrap_or_default()
            )));
        }
        url.set_query(Some(&format!("v={GATEWAY_VERSION}&encoding=json")));
        let timeout = rest.timeout;
        let opened = time::timeout(
            timeout,
            tokio_tungstenite::connect_async_with_config(url.as_str(), None, true),
        )
        .await;
        let Ok(Ok((mut socket, _))) = opened else {
            return Err(dropped("the WebSocket handshake failed"));
        };

        // Until the hello comes, the first beat is its time-out.
        let (mut next_beat, mut period, mut beat_answered) =
            (Instant::now() + timeout, timeout, false);
        loop {
            let outgoing = tokio::select! {
                // What has arrived is read first, so that a late wake-up does not pass for silence.
                biased;
                received = socket.next() => {
                    let text = match received {
                        Some(Ok(Message::Text(text))) => text,
                        Some(Ok(Message::Close(frame))) => return Err(self.closed(frame.map_or(0, |frame| frame.code.into()))),
                        Some(Ok(_)) => continue,
                        _ => return Err(dropped("the connection dropped")),
                    };
                    let Ok(frame) = serde_json::from_str::<Frame>(&text) else {
                        unreadable(&self.app, Platform::Discord, "a frame on the gateway could not be read");
                        continue;
                    };
                    match frame.op {
                        Opcode::Hello => {
                            period = frame.d["heartbeat_interval"].as_u64().map_or(timeout, Duration::from_millis);
                            (next_beat, beat_answered) = (Instant::now() + period.mul_f64(rand::random()), true);
                            self.greetings += 1;
                            self.identified |= self.session.is_none();
                            self.greeting()
                        }
                        Opcode::Heartbeat => self.heartbeat(),
                        Opcode::Reconnect => return Err(dropped("Discord asked for a new connection")),
                        Opcode::InvalidSession => {
                            self.session = self.session.take().filter(|_| frame.d == true);
                            return Err(dropped("Discord ended the session"));
                        }
                        op => {
                            beat_answered |= op == Opcode::HeartbeatAck;
                            self.dispatch(frame, &url);
                            continue;
                        }
                    }
                }
                () = time::sleep_until(next_beat) => {
                    if !std::mem::take(&mut beat_answered) {
                        return Err(dropped("the connection went silent"));
                    }
                    next_beat = Instant::now() + period;
                    self.heartbeat()
                }
            };
            if !matches!(
                time::timeout(timeout, socket.send(Message::text(outgoing.to_string()))).await,
                Ok(Ok(()))
            ) {
                return Err(dropped("the connection dropped"));
            }
        }
    }

    fn greeting(&self) -> Value {
        let token = &self.discord.rest.token;
        match &self.session {
            Some(Session { id, sequence, .. }) => {
                json!({"op": Opcode::Resume, "d": {"token": token, "session_id": id, "seq": sequence}})
            }
            None => {
                let properties = json!({"os": std::env::consts::OS, "browser": "yourcall", "device": "yourcall"});
                let intents = if self.discord.reads_messages {
                    INTENTS | GatewayIntents::MESSAGE_CONTENT
                } else {
                    INTENTS
                };
                json!({"op": Opcode::Identify, "d": {"token": token, "intents": intents.bits(), "properties": properties}})
            }
        }
    }

    fn heartbeat(&self) -> Value {
        json!({"op": Opcode::Heartbeat, "d": self.session.as_ref().map(|session| &session.sequence)})
    }

    fn closed(&mut self, code: u16) -> Fault {
        match code {
            close_codes::AUTHENTICATION_FAILED => {
                self.discord.rest.refuse_token();
                Fault::Refused {
                    cause: Cause::Token,
                    problem: BAD_TOKEN.to_owned(),
                }
            }
            close_codes::SHARDING_REQUIRED => {
                fatal("the bot is in too many servers for one connection (code 4011)")
            }
            close_codes::INVALID_GATEWAY_INTENTS | close_codes::DISALLOWED_GATEWAY_INTENTS => {
                fatal(format!(
                    "Discord refused the bot's intents; check them under Bot in the developer portal, and restart (code {code})"
                ))
            }
            4010 | 4012 => fatal(format!(
                "Discord refused this version of its gateway; upgrade yourcall (code {code})"
            )),
            _ => {
                let is_over = matches!(
                    code,
                    close_codes::INVALID_SEQUENCE | close_codes::SESSION_TIMEOUT
                );
                self.session = self.session.take().filter(|_| !is_over);
                dropped(&format!("Discord closed the connection (code {code})"))
            }
        }
    }

    fn dispatch(&mut self, Frame { d, s, t, .. }: Frame, connected_to: &Url) {
        if t.as_deref() == Some("READY") {
            let url = d["resume_gateway_url"]
                .as_str()
                .and_then(|url| url.parse().ok())
                .filter(|url| self.discord.rest.may_contact(url));
            self.session = d["session_id"].as_str().map(|id| Session {
                id: id.to_owned(),
                url: url.unwrap_or(connected_to.clone()),
                sequence: Value::Null,
            });
        }
        if let Some(session) = self.session.as_mut().filter(|_| s.is_u64()) {
            session.sequence = s;
        }
        let app = self.app.clone();
        match t.as_deref() {
            Some("READY" | "RESUMED") => {
                self.greetings = 0;
                self.note(None);
                tracing::info!("connected to Discord's gateway");
            }
            Some("INTERACTION_CREATE") => drop(
                self.app
                    .tasks
                    .spawn(self.discord.clone().receive(app, Interaction(d))),
            ),
            Some("MESSAGE_CREATE") if d["author"]["bot"] != true && d["content"] != "" => {
                drop(self.app.tasks.spawn(self.discord.clone().hear(app, d)))
            }
            Some("MESSAGE_DELETE" | "MESSAGE_DELETE_BULK") => {
                drop(self.app.tasks.spawn(note_deletions(app, d)))
            }
            _ => {}
        }
    }
}

async fn note_deletions(app: App, event: Value) {
    let Ok(channel) = format!(
        "discord:{}",
        event["channel_id"].as_str().unwrap_or_default()
    )
    .parse() else {
        return;
    };
    let channel_ref = ChannelRef {
        channel,
        workspace: None,
    };
    for message in event["ids"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&event["id"]])
        .filter_map(Value::as_str)
    {
        if let Err(error) = app.message_deleted(&channel_ref, message).await {
            tracing::error!(%error, "could not note a deleted message");
        }
    }
}
