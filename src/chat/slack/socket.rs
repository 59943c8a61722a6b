//! Socket Mode.
//!
//! The library's listener is not used: it acknowledges what it cannot parse before anyone could store
//! it, handles one payload at a time, and does not say when it is disconnected.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    net::TcpStream,
    sync::oneshot,
    task::JoinSet,
    time::{self, Instant},
};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, tungstenite::Message};

use super::{
    Slack,
    api::{LONGEST_BACKOFF, Workspace},
};
use crate::{
    app::App,
    chat::{
        fault::{Cause, Fault},
        incoming::unreadable,
    },
    config::Secret,
    domain::Platform,
};

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A connection that lasted this long was healthy, so the next one need not wait.
const HEALTHY_AFTER: Duration = Duration::from_secs(5);
/// Slack warns about ten seconds ahead, and may use the old connection until then.
const HANDOVER: Duration = Duration::from_secs(15);
/// A ping goes out once per time-out. After this many with nothing heard, the connection is dead.
const SILENT_PINGS: u32 = 3;

/// One app's connection, and the workspaces whose payloads it carries.
pub struct Link {
    token: Secret,
    workspaces: Vec<usize>,
    /// Two while one replaces the other.
    connections: AtomicUsize,
    problem: Mutex<String>,
}

#[derive(Deserialize)]
struct Frame {
    #[serde(rename = "type")]
    kind: Option<String>,
    envelope_id: Option<String>,
    payload: Option<Box<RawValue>>,
    #[serde(default)]
    accepts_response_payload: Value,
    #[serde(default)]
    reason: Value,
    #[serde(default)]
    num_connections: Value,
}

pub fn links(workspaces: &[Workspace]) -> Vec<Link> {
    let mut links: Vec<Link> = Vec::new();
    for (index, workspace) in workspaces.iter().enumerate() {
        let Some(token) = workspace.secrets.app_token.clone() else {
            continue;
        };
        match links.iter_mut().find(|link| link.token == token) {
            Some(link) => link.workspaces.push(index),
            None => {
                let problem = Mutex::new("connecting".to_owned());
                links.push(Link {
                    token,
                    workspaces: vec![index],
                    connections: AtomicUsize::new(0),
                    problem,
                });
            }
        }
    }
    links
}

impl Link {
    pub fn outage(&self) -> Option<String> {
        let problem = || {
            format!(
                "Slack's socket is down: {}",
                self.problem.lock().expect("not poisoned")
            )
        };
        (self.connections.load(Ordering::Relaxed) == 0).then(problem)
    }

    fn note(&self, problem: &str) {
        problem.clone_into(&mut self.problem.lock().expect("not poisoned"));
    }
}

/// Keeps the link connected until the server stops, or Slack refuses the app token.
pub async fn keep_open(slack: Arc<Slack>, index: usize, app: App) {
    let link = &slack.links[index];
    let connecting = async {
        let mut backoff = Duration::ZERO;
        loop {
            let mut asked_wait = None;
            match connect(&slack, link).await {
                Ok(socket) => {
                    let (began, (replace, ending)) = (Instant::now(), oneshot::channel());
                    app.tasks.spawn(
                        Session {
                            slack: slack.clone(),
                            index,
                            app: app.clone(),
                        }
                        .run(socket, replace),
                    );
                    asked_wait = ending.await.unwrap_or_default();
                    if began.elapsed() > HEALTHY_AFTER {
                        backoff = Duration::ZERO;
                    }
                }
                Err(fault) => {
                    link.note(fault.problem());
                    if let Fault::Refused {
                        cause: Cause::Token | Cause::Setup,
                        problem,
                    } = &fault
                    {
                        return tracing::error!("Socket Mode is off: {problem}");
                    }
                    tracing::warn!("cannot open Slack's socket: {}", fault.problem());
                    asked_wait = asked_wait.or(fault.asked_wait());
                }
            }
            time::sleep(asked_wait.unwrap_or(backoff)).await;
            backoff = (backoff * 2).clamp(FIRST_BACKOFF, LONGEST_BACKOFF);
        }
    };
    app.stopping.run_until_cancelled(connecting).await;
}

async fn connect(slack: &Slack, link: &Link) -> Result<Socket, Fault> {
    let transport = &slack.workspaces[link.workspaces[0]].transport;
    let url = slack.socket_url(transport, &link.token).await?;
    // The address holds a ticket, so no error may quote it.
    match time::timeout(
        transport.timeout,
        tokio_tungstenite::connect_async_with_config(url.as_str(), None, true),
    )
    .await
    {
        Ok(Ok((socket, _))) => Ok(socket),
        _ => Err(Fault::Uncertain(
            "the WebSocket handshake failed".to_owned(),
        )),
    }
}

#[derive(Clone)]
struct Session {
    slack: Arc<Slack>,
    index: usize,
    app: App,
}

impl Session {
    /// Reads one connection to its end. `replace` is sent or dropped as soon as another is needed,
    /// with how long to wait first.
    async fn run(self, mut socket: Socket, replace: oneshot::Sender<Option<Duration>>) {
        let link = &self.slack.links[self.index];
        let period = self.slack.workspaces[link.workspaces[0]].transport.timeout;
        let mut pings = time::interval_at(Instant::now() + period, period);
        pings.set_missed_tick_behavior(time::MissedTickBehavior::Delay);
        let (mut replace, mut greeted, mut silent_pings, mut retire_at) =
            (Some(replace), false, 0, None);
        let mut handlers: JoinSet<Value> = JoinSet::new();
        loop {
            let outgoing = tokio::select! {
                Some(Ok(ack)) = handlers.join_next() => Message::text(ack.to_string()),
                _ = pings.tick() => {
                    silent_pings += 1;
                    if silent_pings > SILENT_PINGS {
                        break;
                    }
                    Message::Ping(Default::default())
                }
                received = socket.next() => {
                    let Some(Ok(message)) = received else { break };
                    silent_pings = 0;
                    let Message::Text(text) = message else { continue };
                    let Ok(frame) = serde_json::from_str::<Frame>(&text) else {
                        unreadable(&self.app, Platform::Slack, "a frame on the socket is not an envelope");
                        continue;
                    };
                    match frame.kind.as_deref() {
                        Some("hello") if !greeted => {
                            greeted = true;
                            greet(link, &frame);
                        }
                        Some("disconnect") => {
                            retire_at.get_or_insert(Instant::now() + HANDOVER);
                            replace.take().map(|replace| replace.send(wait_after(link, &frame)));
                        }
                        _ if frame.envelope_id.is_some() => drop(handlers.spawn(self.clone().acknowledge(frame))),
                        _ => {}
                    }
                    continue;
                }
                () = async { time::sleep_until(retire_at.expect("checked below")).await }, if retire_at.is_some() => break,
                () = self.app.stopping.cancelled() => break,
            };
            if !matches!(
                time::timeout(period, socket.send(outgoing)).await,
                Ok(Ok(()))
            ) {
                break;
            }
        }
        if greeted {
            link.connections.fetch_sub(1, Ordering::Relaxed);
        }
        if replace.take().is_some() && !self.app.stopping.is_cancelled() {
            link.note("the connection dropped; reconnecting");
            tracing::warn!("Slack's socket dropped; reconnecting");
        }
        // What was received is still stored, and acknowledged if the connection allows.
        while let Some(ack) = handlers.join_next().await {
            if let Ok(ack) = ack {
                time::timeout(period, socket.send(Message::text(ack.to_string())))
                    .await
                    .ok();
            }
        }
        time::timeout(period, socket.close(None)).await.ok();
    }

    /// Handles an envelope, and returns its acknowledgement.
    async fn acknowledge(self, frame: Frame) -> Value {
        let mut ack = json!({"envelope_id": frame.envelope_id});
        let Some(payload) = frame
            .payload
            .and_then(|raw| serde_json::from_str(raw.get()).ok())
        else {
            unreadable(
                &self.app,
                Platform::Slack,
                &format!(
                    "an envelope of the type {:?} has no payload that we can read",
                    frame.kind
                ),
            );
            return ack;
        };
        let reply = self
            .slack
            .receive(&self.app, &self.slack.links[self.index].workspaces, payload)
            .await;
        if let Some(reply) = reply.filter(|_| frame.accepts_response_payload != false) {
            ack["payload"] = reply;
        }
        ack
    }
}

fn greet(link: &Link, hello: &Frame) {
    let ours = link.connections.fetch_add(1, Ordering::Relaxed) + 1;
    tracing::info!("connected to Slack over Socket Mode");
    if let Some(all) = hello
        .num_connections
        .as_u64()
        .filter(|&all| all > ours as u64)
    {
        tracing::warn!(
            "Slack counts {all} connections for this app; if another process uses this app token, it takes a share of the clicks"
        );
    }
}

fn wait_after(link: &Link, disconnect: &Frame) -> Option<Duration> {
    let problem = match disconnect.reason.as_str() {
        Some("link_disabled") => "Socket Mode was switched off; switch it on in the app's settings",
        Some("too_many_websockets") => {
            "the app has too many connections; stop other processes that use its app token"
        }
        _ => {
            link.note("Slack is refreshing the connection");
            return None;
        }
    };
    link.note(problem);
    tracing::error!("Slack: {problem}");
    Some(LONGEST_BACKOFF)
}
