//! Socket Mode.
//!
//! The library's listener is not used: it acknowledges what it cannot parse before anyone could store
//! it, handles one payload at a time, and does not say when it is disconnected.

use std::{sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    sync::oneshot,
    task::JoinSet,
    time::{self, Instant},
};
use tokio_tungstenite::tungstenite::Message;

use super::{adapter::Slack, api::LONGEST_BACKOFF, link::Link};
use crate::{
    app::App,
    chat::{
        fault::{Cause, Fault},
        incoming::unreadable,
        network::Socket,
    },
    domain::Platform,
};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A connection that lasted this long was healthy, so the next one need not wait.
const HEALTHY_AFTER: Duration = Duration::from_secs(5);
/// Slack warns about ten seconds ahead, and may use the old connection until then.
const HANDOVER: Duration = Duration::from_secs(15);
/// A ping goes out once per time-out. After this many with nothing heard, the connection is dead.
const SILENT_PINGS: u32 = 3;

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

/// Keeps the link at `index` connected until the server stops, or Slack refuses the app token.
pub async fn keep_open(slack: Arc<Slack>, index: usize, app: App) {
    let stopping = app.stopping.clone();
    let carrier = Carrier { slack, index, app };
    stopping
        .run_until_cancelled(carrier.reconnect_forever())
        .await;
}

/// What all of one link's connections share.
#[derive(Clone)]
struct Carrier {
    slack: Arc<Slack>,
    index: usize,
    app: App,
}

impl Carrier {
    fn link(&self) -> &Link {
        &self.slack.links[self.index]
    }

    async fn reconnect_forever(&self) {
        let mut backoff = Duration::ZERO;
        loop {
            let asked_wait = match self.connect().await {
                Ok(socket) => {
                    let began = Instant::now();
                    let asked_wait = self.serve(socket).await;
                    if began.elapsed() > HEALTHY_AFTER {
                        backoff = Duration::ZERO;
                    }
                    asked_wait
                }
                Err(fault) => {
                    self.link().note(fault.problem());
                    if matches!(fault.cause(), Some(Cause::Token | Cause::Setup)) {
                        tracing::error!("Socket Mode is off: {}", fault.problem());
                        return;
                    }
                    tracing::warn!("cannot open Slack's socket: {}", fault.problem());
                    fault.asked_wait()
                }
            };
            time::sleep(asked_wait.unwrap_or(backoff)).await;
            backoff = (backoff * 2).clamp(FIRST_BACKOFF, LONGEST_BACKOFF);
        }
    }

    async fn connect(&self) -> Result<Socket, Fault> {
        let url = self.slack.socket_url(&self.link().token).await?;
        self.slack
            .network
            .open_socket(&url, self.slack.transport.timeout)
            .await
    }

    /// Returns as soon as another connection is needed, with any wait that must come first. This one
    /// is read to its end in the background.
    async fn serve(&self, socket: Socket) -> Option<Duration> {
        let (replace, replacement_needed) = oneshot::channel();
        let connection = Connection {
            carrier: self.clone(),
            socket,
            replace: Some(replace),
            is_greeted: false,
            retire_at: None,
            handlers: JoinSet::new(),
        };
        self.app.tasks.spawn(connection.run());
        replacement_needed.await.unwrap_or_default()
    }

    /// Handles an envelope, and returns its acknowledgement.
    async fn acknowledge(self, frame: Frame) -> Message {
        let mut ack = json!({"envelope_id": frame.envelope_id});
        match frame
            .payload
            .and_then(|raw| serde_json::from_str(raw.get()).ok())
        {
            Some(payload) => {
                let senders = &self.link().workspaces;
                let reply = self.slack.receive(&self.app, senders, payload).await;
                if let Some(reply) = reply
                    && frame.accepts_response_payload != false
                {
                    ack["payload"] = reply;
                }
            }
            None => {
                let kind = frame.kind;
                let what =
                    format!("an envelope of the type {kind:?} has no payload that we can read");
                unreadable(&self.app, Platform::Slack, &what);
            }
        }
        Message::text(ack.to_string())
    }
}

struct Connection {
    carrier: Carrier,
    socket: Socket,
    /// Sent or dropped as soon as another connection is needed.
    replace: Option<oneshot::Sender<Option<Duration>>>,
    is_greeted: bool,
    /// Set once Slack has warned that it will close the connection.
    retire_at: Option<Instant>,
    /// Each ends with its envelope's acknowledgement.
    handlers: JoinSet<Message>,
}

impl Connection {
    fn timeout(&self) -> Duration {
        self.carrier.slack.transport.timeout
    }

    async fn run(mut self) {
        self.read_until_lost().await;
        let link = self.carrier.link();
        if self.is_greeted {
            link.count_closed();
        }
        let was_unannounced = self.replace.take().is_some();
        if was_unannounced && !self.carrier.app.stopping.is_cancelled() {
            link.note("the connection dropped; reconnecting");
            tracing::warn!("Slack's socket dropped; reconnecting");
        }
        // What was received is still stored, and acknowledged if the connection allows.
        while let Some(handled) = self.handlers.join_next().await {
            if let Ok(ack) = handled {
                self.send(ack).await;
            }
        }
        time::timeout(self.timeout(), self.socket.close(None))
            .await
            .ok();
    }

    async fn read_until_lost(&mut self) {
        let mut pings = time::interval_at(Instant::now() + self.timeout(), self.timeout());
        pings.set_missed_tick_behavior(time::MissedTickBehavior::Delay);
        let mut silent_pings = 0;
        loop {
            let outgoing = tokio::select! {
                Some(Ok(ack)) = self.handlers.join_next() => ack,
                _ = pings.tick() => {
                    silent_pings += 1;
                    if silent_pings > SILENT_PINGS {
                        return;
                    }
                    Message::Ping(Default::default())
                }
                received = self.socket.next() => {
                    let Some(Ok(message)) = received else { return };
                    silent_pings = 0;
                    if let Message::Text(text) = message {
                        self.take_frame(&text);
                    }
                    continue;
                }
                () = sleep_until_if_set(self.retire_at) => return,
                () = self.carrier.app.stopping.cancelled() => return,
            };
            if !self.send(outgoing).await {
                return;
            }
        }
    }

    /// Returns whether it was sent.
    async fn send(&mut self, message: Message) -> bool {
        let sent = time::timeout(self.timeout(), self.socket.send(message)).await;
        matches!(sent, Ok(Ok(())))
    }

    fn take_frame(&mut self, text: &str) {
        let Ok(frame) = serde_json::from_str::<Frame>(text) else {
            let what = "a frame on the socket is not an envelope";
            unreadable(&self.carrier.app, Platform::Slack, what);
            return;
        };
        match frame.kind.as_deref() {
            Some("hello") if !self.is_greeted => {
                self.is_greeted = true;
                greet(self.carrier.link(), &frame);
            }
            Some("disconnect") => {
                self.retire_at.get_or_insert(Instant::now() + HANDOVER);
                if let Some(replace) = self.replace.take() {
                    replace.send(wait_after(self.carrier.link(), &frame)).ok();
                }
            }
            _ if frame.envelope_id.is_some() => {
                self.handlers.spawn(self.carrier.clone().acknowledge(frame));
            }
            _ => {}
        }
    }
}

/// With no time, it sleeps for ever.
async fn sleep_until_if_set(at: Option<Instant>) {
    match at {
        Some(at) => time::sleep_until(at).await,
        None => std::future::pending().await,
    }
}

fn greet(link: &Link, hello: &Frame) {
    let ours = link.count_opened();
    tracing::info!("connected to Slack over Socket Mode");
    if let Some(all) = hello.num_connections.as_u64()
        && all > ours as u64
    {
        tracing::warn!(
            "Slack counts {all} connections for this app; if another process uses this app token, \
             it takes a share of the clicks"
        );
    }
}

/// Notes why Slack is disconnecting, and returns how long to wait before connecting again.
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
