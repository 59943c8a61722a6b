//! The gateway: heartbeats, resuming, and a budget for identifies.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use serenity::{
    constants::{GATEWAY_VERSION, Opcode, close_codes},
    model::gateway::GatewayIntents,
};
use tokio::time::{self, Instant};
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use super::{
    adapter::Discord,
    faults::BAD_TOKEN,
    frames::{Frame, Offer, StartLimit},
    rest::LONGEST_BACKOFF,
};
use crate::{
    app::App,
    chat::{
        fault::{Cause, Fault},
        incoming::unreadable,
        network::Socket,
    },
    domain::Platform,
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
/// How many of the day's identifies are never used.
const RESERVE: u32 = 10;
/// After this many attempts in a row to resume, the session and its address are given up.
const MOST_RESUMES: u32 = 3;

// The close codes by which Discord refuses this version of its gateway.
const INVALID_SHARD: u16 = 4010;
const INVALID_API_VERSION: u16 = 4012;

/// What a resume needs.
struct Session {
    id: String,
    url: Url,
    sequence: Value,
}

/// One connection's heartbeats.
struct Pulse {
    period: Duration,
    next_beat: Instant,
    /// Whether Discord has answered the last beat.
    is_answered: bool,
}

struct Gateway {
    discord: Arc<Discord>,
    app: App,
    session: Option<Session>,
    /// Attempts in a row to resume, however far each came.
    resumes: u32,
    /// Whether an identify has been used since the last wait for one.
    identified: bool,
}

/// Keeps the gateway connected, on one replica at a time, until the server stops or Discord refuses for good.
pub async fn keep_open(discord: Arc<Discord>, app: App) {
    let mut gateway = Gateway {
        discord,
        app: app.clone(),
        session: None,
        resumes: 0,
        identified: false,
    };
    app.stopping.run_until_cancelled(gateway.take_turns()).await;
}

fn fatal(problem: impl Into<String>) -> Fault {
    Fault::refused(Cause::Setup, problem)
}

impl Gateway {
    /// Runs the gateway whenever this replica has its lease.
    async fn take_turns(&mut self) {
        loop {
            match self.app.claim("discord gateway".to_owned()).await {
                Ok(Some(lease)) => {
                    self.note(Some("connecting"));
                    let is_refused = lease.lost.run_until_cancelled(self.run()).await.is_some();
                    if is_refused {
                        return;
                    }
                    self.note(Some("this replica has lost its lease"));
                }
                Ok(None) => {
                    // A resume would replay what the other replica handles.
                    self.session = None;
                    self.note(None);
                }
                Err(error) => self.note(Some(&error.to_string())),
            }
            time::sleep(STANDBY).await;
        }
    }

    /// Reconnects until Discord refuses for good.
    async fn run(&mut self) {
        let mut backoff = FIRST_BACKOFF;
        let mut identify_backoff = FIRST_IDENTIFY;
        loop {
            let began = Instant::now();
            let Err(fault) = self.connect().await;
            let problem = fault.problem();
            self.note(Some(problem));
            match fault.cause() {
                Some(Cause::Token) => return,
                Some(Cause::Setup) => {
                    tracing::error!("Discord's gateway is off: {problem}");
                    return;
                }
                _ => {
                    tracing::warn!("Discord's gateway is down, and will be reconnected: {problem}")
                }
            }
            if began.elapsed() > HEALTHY_AFTER {
                backoff = FIRST_BACKOFF;
                identify_backoff = FIRST_IDENTIFY;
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
        let offer: Offer = self.discord.rest.get("/gateway/bot").await?;
        if let Some(StartLimit {
            remaining,
            reset_after,
        }) = offer.session_start_limit
            && remaining < SCARCE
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

    async fn open_socket(&mut self) -> Result<(Socket, Url), Fault> {
        if self.resumes >= MOST_RESUMES {
            self.session = None;
        }
        self.resumes += u32::from(self.session.is_some());
        let mut url = match &self.session {
            Some(session) => session.url.clone(),
            None => self.address_for_identify().await?,
        };
        let rest = &self.discord.rest;
        if !rest.may_contact(&url) {
            let host = url.host_str().unwrap_or_default();
            return Err(fatal(format!(
                "it is on {host}, which is not a host that may be contacted"
            )));
        }
        url.set_query(Some(&format!("v={GATEWAY_VERSION}&encoding=json")));
        let socket = self.discord.network.open_socket(&url, rest.timeout).await?;
        Ok((socket, url))
    }

    /// Runs one connection, and returns why it ended.
    async fn connect(&mut self) -> Result<Infallible, Fault> {
        let (mut socket, url) = self.open_socket().await?;
        let timeout = self.discord.rest.timeout;
        // Until the hello comes, the first beat is its time-out.
        let mut pulse = Pulse {
            period: timeout,
            next_beat: Instant::now() + timeout,
            is_answered: false,
        };
        loop {
            let outgoing = tokio::select! {
                // What has arrived is read first, so that a late wake-up does not pass for silence.
                biased;
                received = socket.next() => match received {
                    Some(Ok(message)) => self.take_message(message, &mut pulse, &url)?,
                    _ => return Err(Fault::uncertain("the connection dropped")),
                },
                () = time::sleep_until(pulse.next_beat) => {
                    if !pulse.is_answered {
                        return Err(Fault::uncertain("the connection went silent"));
                    }
                    pulse.is_answered = false;
                    pulse.next_beat = Instant::now() + pulse.period;
                    Some(self.heartbeat())
                }
            };
            if let Some(frame) = outgoing {
                let sending = socket.send(Message::text(frame.to_string()));
                if !matches!(time::timeout(timeout, sending).await, Ok(Ok(()))) {
                    return Err(Fault::uncertain("the connection dropped"));
                }
            }
        }
    }

    /// Returns the frame to answer with, if any, or why the connection is over.
    fn take_message(
        &mut self,
        message: Message,
        pulse: &mut Pulse,
        url: &Url,
    ) -> Result<Option<Value>, Fault> {
        let text = match message {
            Message::Text(text) => text,
            Message::Close(frame) => {
                return Err(self.closed(frame.map_or(0, |frame| frame.code.into())));
            }
            _ => return Ok(None),
        };
        let Ok(frame) = serde_json::from_str::<Frame>(&text) else {
            let what = "a frame on the gateway could not be read";
            unreadable(&self.app, Platform::Discord, what);
            return Ok(None);
        };
        match frame.op {
            Opcode::Hello => {
                if let Some(millis) = frame.data["heartbeat_interval"].as_u64() {
                    pulse.period = Duration::from_millis(millis);
                }
                // Discord asks for the first beat at a random point of the period.
                pulse.next_beat = Instant::now() + pulse.period.mul_f64(rand::random());
                pulse.is_answered = true;
                if self.session.is_none() {
                    self.identified = true;
                }
                return Ok(Some(self.greeting()));
            }
            Opcode::Heartbeat => return Ok(Some(self.heartbeat())),
            Opcode::Reconnect => {
                return Err(Fault::uncertain("Discord asked for a new connection"));
            }
            Opcode::InvalidSession => {
                let may_resume = frame.data == true;
                if !may_resume {
                    self.session = None;
                }
                return Err(Fault::uncertain("Discord ended the session"));
            }
            Opcode::HeartbeatAck => pulse.is_answered = true,
            _ => self.dispatch(frame, url),
        }
        Ok(None)
    }

    fn greeting(&self) -> Value {
        let token = &self.discord.rest.token;
        if let Some(Session { id, sequence, .. }) = &self.session {
            let data = json!({"token": token, "session_id": id, "seq": sequence});
            return json!({"op": Opcode::Resume, "d": data});
        }
        let mut intents = INTENTS;
        if self.discord.reads_messages {
            intents |= GatewayIntents::MESSAGE_CONTENT;
        }
        let data = json!({
            "token": token,
            "intents": intents.bits(),
            "properties": {"os": std::env::consts::OS, "browser": "yourcall", "device": "yourcall"},
        });
        json!({"op": Opcode::Identify, "d": data})
    }

    fn heartbeat(&self) -> Value {
        let sequence = self.session.as_ref().map(|session| &session.sequence);
        json!({"op": Opcode::Heartbeat, "d": sequence})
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
                    "Discord refused the bot's intents; check them under Bot in the developer portal, \
                     and restart (code {code})"
                ))
            }
            INVALID_SHARD | INVALID_API_VERSION => fatal(format!(
                "Discord refused this version of its gateway; upgrade yourcall (code {code})"
            )),
            _ => {
                let is_over = matches!(
                    code,
                    close_codes::INVALID_SEQUENCE | close_codes::SESSION_TIMEOUT
                );
                if is_over {
                    self.session = None;
                }
                Fault::Uncertain(format!("Discord closed the connection (code {code})"))
            }
        }
    }

    fn dispatch(&mut self, frame: Frame, connected_to: &Url) {
        let event = frame.event.unwrap_or_default();
        if event == "READY" {
            self.session = self.new_session(&frame.data, connected_to);
        }
        if let Some(session) = &mut self.session
            && frame.sequence.is_u64()
        {
            session.sequence = frame.sequence;
        }
        if matches!(event.as_str(), "READY" | "RESUMED") {
            self.resumes = 0;
            self.note(None);
            tracing::info!("connected to Discord's gateway");
        } else {
            self.discord.take_event(&self.app, &event, frame.data);
        }
    }

    /// The session resumes where Discord says, if that host may be contacted, and otherwise where it began.
    fn new_session(&self, ready: &Value, connected_to: &Url) -> Option<Session> {
        let url = match ready["resume_gateway_url"].as_str().map(Url::parse) {
            Some(Ok(url)) if self.discord.rest.may_contact(&url) => url,
            _ => connected_to.clone(),
        };
        Some(Session {
            id: ready["session_id"].as_str()?.to_owned(),
            url,
            sequence: Value::Null,
        })
    }
}
