//! Interactions, by either route: verify, hand on, and respond in Discord's terms.

use std::{sync::Arc, time::Duration};

use reqwest::Method;
use serde_json::{Value, json};

use super::{
    adapter::Discord,
    faults::UNKNOWN_WEBHOOK,
    handled::REPLAY_WINDOW,
    modal::modal,
    payload::Interaction,
    render::{self, EPHEMERAL},
};
use crate::{
    app::App,
    card::{Card, notice},
    chat::{
        actions,
        fault::Fault,
        incoming::{HttpRefusal, Incoming, Reply, Suggestion, unreadable},
    },
    domain::{Platform, text},
};

/// A first response is worth trying for three seconds, and a follow-up for much longer.
const CALLBACK_RETRY: Duration = Duration::from_millis(200);
const FOLLOW_UP_RETRY: Duration = Duration::from_secs(1);
const ATTEMPTS: u32 = 3;
/// An interaction dies unless it gets a first response within three seconds. A deferral claims nothing.
const DEFER_AFTER: Duration = Duration::from_secs(2);

// The types of response to an interaction.
const PONG: u8 = 1;
const MESSAGE: u8 = 4;
const DEFERRED_MESSAGE: u8 = 5;
const DEFERRED_UPDATE: u8 = 6;
const UPDATE: u8 = 7;
const SUGGESTIONS: u8 = 8;
const MODAL: u8 = 9;

fn private_response(card: &Card) -> Value {
    json!({"type": MESSAGE, "data": render::private(card)})
}

fn suggestions_response(suggestions: &[Suggestion]) -> Value {
    let mut choices = Vec::new();
    for Suggestion { label, value } in suggestions {
        choices.push(json!({"name": text::clip(label, render::SUGGESTION), "value": value}));
    }
    json!({"type": SUGGESTIONS, "data": {"choices": choices}})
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
        let is_signed = self.verifier.as_ref().is_some_and(|verifier| {
            verifier
                .verify(signature, timestamp, body.as_bytes())
                .is_ok()
        });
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
        self.deliver(Method::POST, &path, &response, CALLBACK_RETRY)
            .await;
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
            return Some(private_response(&notice::unknown_button()));
        };
        let path = format!(
            "/webhooks/{}/{}",
            interaction.field("application_id"),
            interaction.field("token")
        );
        // It owns all that it needs, since it goes on after a deferral.
        let mut handling = Box::pin({
            let discord = self.clone();
            let app = app.clone();
            let incoming = incoming.clone();
            async move { actions::handle(&app, discord.as_ref(), origin, &incoming).await }
        });
        let Ok(reply) = tokio::time::timeout(DEFER_AFTER, &mut handling).await else {
            // Suggestions cannot be deferred.
            if matches!(incoming, Incoming::Suggest { .. }) {
                return Some(suggestions_response(&[]));
            }
            let discord = self.clone();
            app.tasks.spawn(async move {
                let (late, _) = render::edit(&handling.await.into_message(&incoming));
                let original = format!("{path}/messages/@original");
                discord
                    .deliver(Method::PATCH, &original, &late, FOLLOW_UP_RETRY)
                    .await;
            });
            return Some(json!({"type": DEFERRED_MESSAGE, "data": {"flags": EPHEMERAL}}));
        };
        Some(match reply {
            Reply::Stored { follow_up, .. } => {
                self.follow_up(app, path, follow_up);
                json!({"type": DEFERRED_UPDATE})
            }
            Reply::AtHome => json!({"type": DEFERRED_UPDATE}),
            Reply::Private(_) | Reply::Rejected { .. } => {
                private_response(&reply.into_message(&incoming))
            }
            Reply::Replace(card) => json!({"type": UPDATE, "data": render::edit(&card).0}),
            Reply::Form(form) => json!({"type": MODAL, "data": modal(&form)}),
            Reply::Suggestions(suggestions) => suggestions_response(&suggestions),
        })
    }

    /// Sends the card in private once it is ready, if there is one.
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
                    .deliver(
                        Method::POST,
                        &path,
                        &render::private(&card),
                        FOLLOW_UP_RETRY,
                    )
                    .await;
            }
        });
    }

    async fn deliver(&self, method: Method, path: &str, body: &Value, backoff: Duration) {
        for attempt in 1..=ATTEMPTS {
            let Err(failure) = self
                .rest
                .send::<Value>(method.clone(), path, |request| request.json(body))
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
