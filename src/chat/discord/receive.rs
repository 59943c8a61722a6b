//! Interactions, by either route: verify, hand on, and respond in Discord's terms.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use reqwest::Method;
use serde_json::{Value, json};

use super::{
    Discord,
    faults::UNKNOWN_WEBHOOK,
    payload::{self, EPHEMERAL, Interaction},
    render,
};
use crate::{
    app::{App, Origin, Surface},
    card::{Card, notice},
    chat::{
        actions::{self, ThreadMessage},
        fault::Fault,
        incoming::{HttpRefusal, Incoming, Reply, Suggestion, unreadable},
    },
    domain::{Platform, Timestamp},
};

/// Discord documents no window, so this is Slack's.
const REPLAY_WINDOW: Duration = Duration::from_secs(300);
/// A first response is worth trying for three seconds, and a follow-up for much longer.
const CALLBACK_RETRY: Duration = Duration::from_millis(200);
const ATTEMPTS: u32 = 3;
/// An interaction dies unless it gets a first response within three seconds. A deferral claims nothing.
const DEFER_AFTER: Duration = Duration::from_secs(2);

const PONG: u8 = 1;
const MESSAGE: u8 = 4;
const DEFERRED_MESSAGE: u8 = 5;
const DEFERRED_UPDATE: u8 = 6;
const UPDATE: u8 = 7;
const SUGGESTIONS: u8 = 8;
const MODAL: u8 = 9;

/// The interactions seen lately, since Discord may deliver one twice and anyone may replay a request.
#[derive(Default)]
pub struct Handled(Mutex<HashMap<String, Timestamp>>);

impl Handled {
    fn is_new(&self, id: String, now: Timestamp) -> bool {
        let mut seen = self.0.lock().expect("not poisoned");
        if seen.len() == seen.capacity() {
            seen.retain(|_, at| *at + 2 * REPLAY_WINDOW > now);
        }
        seen.insert(id, now).is_none()
    }
}

fn ephemeral(card: &Card) -> Value {
    let mut body = render::private(card);
    body["flags"] = EPHEMERAL.into();
    body
}

/// After a deferral, every reply is a private message.
fn late(reply: Reply, incoming: &Incoming) -> Card {
    match (reply, incoming) {
        (Reply::Rejected { why, .. }, Incoming::Submit(_, submission)) => {
            notice::with_draft(why, &submission.values)
        }
        (
            Reply::Stored { receipt: card, .. }
            | Reply::Private(card)
            | Reply::Replace(card)
            | Reply::Rejected { why: card, .. },
            _,
        ) => card,
        (Reply::Form(_) | Reply::AtHome | Reply::Suggestions(_), _) => notice::form_not_opened(),
    }
}

impl Discord {
    /// Takes a request to `/discord/interactions`, and returns the response.
    pub async fn receive_http(
        self: &Arc<Self>,
        app: &App,
        timestamp: &str,
        signature: &str,
        body: &str,
    ) -> Result<Value, HttpRefusal> {
        let age = timestamp
            .parse::<i64>()
            .map(|sent| app.clock.now().timestamp().abs_diff(sent));
        let is_signed = self
            .verifier
            .as_ref()
            .is_some_and(|it| it.verify(signature, timestamp, body.as_bytes()).is_ok());
        if !is_signed || !age.is_ok_and(|age| age <= REPLAY_WINDOW.as_secs()) {
            return Err(HttpRefusal::BadSignature);
        }
        let Ok(interaction) = serde_json::from_str(body).map(Interaction) else {
            unreadable(app, Platform::Discord, "a request is not JSON");
            return Err(HttpRefusal::Unreadable);
        };
        if interaction.is_ping() {
            return Ok(json!({"type": PONG}));
        }
        self.respond(app, &interaction)
            .await
            .ok_or(HttpRefusal::Replayed)
    }

    /// Takes an interaction from the gateway, where the response is a call of its own.
    pub(super) async fn receive(self: Arc<Self>, app: App, interaction: Interaction) {
        let Some(response) = self.respond(&app, &interaction).await else {
            return;
        };
        let path = format!(
            "/interactions/{}/{}/callback",
            interaction.field("id"),
            interaction.field("token")
        );
        self.deliver(&path, &response, CALLBACK_RETRY).await;
    }

    /// Takes a person's message. A thread has the id of the message that it was started from.
    pub(super) async fn hear(self: Arc<Self>, app: App, message: Value) {
        let field = |name: &str| message[name].as_str().unwrap_or_default();
        let Some(person) = payload::person(&message["author"], &message["member"]) else {
            return;
        };
        let own_mention = self
            .application
            .get()
            .map(|it| format!("<@{}>", it.id))
            .unwrap_or_default();
        let origin = Origin {
            person,
            workspace: None,
            channels: Vec::new(),
            surface: Surface::Channel(None),
        };
        let message = ThreadMessage {
            thread: field("channel_id"),
            id: field("id"),
            text: field("content").replace(&own_mention, ""),
        };
        actions::heard(&app, self.as_ref(), origin, message).await;
    }

    /// Returns the first response once any change is stored, or none for a repeat.
    async fn respond(self: &Arc<Self>, app: &App, interaction: &Interaction) -> Option<Value> {
        if !self
            .handled
            .is_new(interaction.field("id"), app.clock.now())
        {
            return None;
        }
        let Some((origin, incoming)) = interaction.origin().zip(interaction.incoming()) else {
            unreadable(
                app,
                Platform::Discord,
                "an interaction is of an unknown type, or names no person",
            );
            return Some(json!({"type": MESSAGE, "data": ephemeral(&notice::unknown_button())}));
        };
        let path = format!(
            "/webhooks/{}/{}",
            interaction.field("application_id"),
            interaction.field("token")
        );
        let (discord, shared, acted) = (self.clone(), app.clone(), incoming.clone());
        let mut handling =
            Box::pin(
                async move { actions::handle(&shared, discord.as_ref(), origin, &acted).await },
            );
        let Ok(reply) = tokio::time::timeout(DEFER_AFTER, &mut handling).await else {
            let response = match incoming {
                Incoming::Suggest { .. } => {
                    return Some(json!({"type": SUGGESTIONS, "data": {"choices": []}}));
                }
                _ => json!({"type": DEFERRED_MESSAGE, "data": {"flags": EPHEMERAL}}),
            };
            self.follow_up(
                app,
                path,
                async move { Some(late(handling.await, &incoming)) },
            );
            return Some(response);
        };
        let (kind, data) = match (reply, &incoming) {
            (Reply::Stored { shown, receipt }, _) => {
                self.follow_up(app, path, async move { (!shown.await).then_some(receipt) });
                return Some(json!({"type": DEFERRED_UPDATE}));
            }
            (Reply::AtHome, _) => return Some(json!({"type": DEFERRED_UPDATE})),
            // The form has closed, so what the person typed is handed back.
            (Reply::Rejected { why, .. }, Incoming::Submit(_, submission)) => (
                MESSAGE,
                ephemeral(&notice::with_draft(why, &submission.values)),
            ),
            (Reply::Private(card) | Reply::Rejected { why: card, .. }, _) => {
                (MESSAGE, ephemeral(&card))
            }
            (Reply::Replace(card), _) => (UPDATE, render::private(&card)),
            (Reply::Form(form), _) => (MODAL, render::modal(&form)),
            (Reply::Suggestions(offers), _) => {
                let choice = |Suggestion { label, value }: &Suggestion| json!({"name": render::clip(label, render::SUGGESTION), "value": value});
                (
                    SUGGESTIONS,
                    json!({"choices": offers.iter().map(choice).collect::<Vec<_>>()}),
                )
            }
        };
        Some(json!({"type": kind, "data": data}))
    }

    fn follow_up(
        self: &Arc<Self>,
        app: &App,
        path: String,
        card: impl Future<Output = Option<Card>> + Send + 'static,
    ) {
        let discord = self.clone();
        app.tasks.spawn(async move {
            if let Some(card) = card.await {
                discord
                    .deliver(&path, &ephemeral(&card), Duration::from_secs(1))
                    .await;
            }
        });
    }

    async fn deliver(&self, path: &str, body: &Value, backoff: Duration) {
        for attempt in 1..=ATTEMPTS {
            let Err(failure) = self
                .rest
                .call::<Value>(Method::POST, path, Some(body))
                .await
            else {
                return;
            };
            tracing::warn!(
                attempt,
                code = failure.code,
                "Discord: could not respond to an interaction: {}",
                failure.fault.problem()
            );
            // A follow-up can overtake the deferral that it completes, and is then unknown for a moment.
            if matches!(failure.fault, Fault::Refused { .. } | Fault::Gone)
                && failure.code != UNKNOWN_WEBHOOK
            {
                return;
            }
            self.rest.back_off(&failure.fault, backoff).await;
        }
    }
}
