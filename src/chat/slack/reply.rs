//! Replies to the person who acted, in Slack's terms.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{adapter::Slack, api::Done, modal::modal, payload::Payload, render};
use crate::{
    app::{App, Origin},
    card::{Card, Form, notice},
    chat::{
        actions,
        fault::Fault,
        incoming::{Incoming, Reply},
    },
};

const PRIVATE_ATTEMPTS: u32 = 4;
/// Slack waits three seconds for an acknowledgement.
const ACKNOWLEDGE_AFTER: Duration = Duration::from_secs(2);

/// The person who acted, and the ways to reach them that their payload gives.
pub struct Recipient {
    pub slack: Arc<Slack>,
    pub app: App,
    pub workspace: usize,
    pub payload: Payload,
}

impl Recipient {
    /// Acts, and returns the acknowledgement's body. Only a command is acknowledged before its change
    /// is stored, if that is slow: an empty acknowledgement of a command claims nothing.
    pub async fn handle(self, origin: Origin, incoming: Incoming) -> Option<Value> {
        if !matches!(incoming, Incoming::Command(_)) {
            let reply = actions::handle(&self.app, self.slack.as_ref(), origin, &incoming).await;
            return self.answer(&incoming, reply);
        }
        // It owns all that it needs, since it may go on after the acknowledgement.
        let mut handling = Box::pin({
            let (app, slack, incoming) = (self.app.clone(), self.slack.clone(), incoming.clone());
            async move { actions::handle(&app, slack.as_ref(), origin, &incoming).await }
        });
        if let Ok(reply) = tokio::time::timeout(ACKNOWLEDGE_AFTER, &mut handling).await {
            return self.answer(&incoming, reply);
        }
        self.app.tasks.clone().spawn(async move {
            let late = handling.await.into_message(&incoming);
            self.tell(&late, false).await;
        });
        None
    }

    /// Returns the acknowledgement's body. Calls to Slack go on in the background, so that none delays it.
    pub fn answer(self, incoming: &Incoming, reply: Reply) -> Option<Value> {
        let tasks = self.app.tasks.clone();
        match reply {
            // The modal stays open, so what the person typed is not lost.
            Reply::Rejected { field, why } => {
                let input = self.payload.input_for(&field).unwrap_or("answer");
                return Some(json!({"response_action": "errors", "errors": {input: why.summary}}));
            }
            Reply::Private(card) if matches!(incoming, Incoming::Command(_)) => {
                return Some(ephemeral(&card));
            }
            Reply::Private(card) => tasks.spawn(async move { self.tell(&card, false).await }),
            Reply::Replace(card) => tasks.spawn(async move { self.tell(&card, true).await }),
            Reply::Form(form) => tasks.spawn(async move { self.open(&form).await }),
            Reply::Stored { follow_up, .. } => tasks.spawn(async move {
                if let Some(card) = follow_up.await {
                    Box::pin(self.tell(&card, false)).await;
                }
            }),
            Reply::AtHome | Reply::Suggestions(_) => return None,
        };
        None
    }

    async fn open(&self, form: &Form) {
        let view = modal(form, &self.payload.form_context());
        let body = json!({"trigger_id": self.payload.trigger_id, "view": view});
        match self.slack.workspaces[self.workspace]
            .post::<Done>("views.open", &body)
            .await
        {
            // `Gone` means that this click was delivered twice, and its form is open.
            Ok(_) | Err(Fault::Gone) => {}
            Err(fault) => {
                tracing::warn!("Slack: could not open a form: {}", fault.problem());
                self.tell(&notice::form_not_opened(), false).await;
            }
        }
    }

    /// A `response_url` works even where the bot is not a member, but does not follow threads.
    async fn tell(&self, card: &Card, replace: bool) {
        if self.payload.thread().is_some() && !replace {
            if !self.whisper(card).await {
                self.respond(card, false).await;
            }
        } else if !self.respond(card, replace).await {
            self.whisper(card).await;
        }
    }

    /// Replies through the `response_url`, and returns whether that worked.
    async fn respond(&self, card: &Card, replace: bool) -> bool {
        let url = self.payload.response_url().and_then(|url| url.parse().ok());
        let Some(url) = url.filter(|url| self.slack.may_contact(url)) else {
            return false;
        };
        let mut body = ephemeral(card);
        body["replace_original"] = replace.into();
        self.slack.transport.respond(url, &body).await.is_ok()
    }

    /// Replies through the API, and returns whether that worked.
    async fn whisper(&self, card: &Card) -> bool {
        let workspace = &self.slack.workspaces[self.workspace];
        let (Some(channel), Some(user)) = (self.payload.channel(), self.payload.user()) else {
            return false;
        };
        for attempt in 1..=PRIVATE_ATTEMPTS {
            let Err(fault) = workspace
                .whisper(channel, self.payload.thread(), user, card)
                .await
            else {
                return true;
            };
            tracing::warn!(
                attempt,
                "Slack: could not reply in private: {}",
                fault.problem()
            );
            let wait = fault
                .asked_wait()
                .unwrap_or(Duration::from_secs(attempt.into()));
            if matches!(fault, Fault::Refused { .. }) || !self.app.sleep(wait).await {
                break;
            }
        }
        false
    }
}

fn ephemeral(card: &Card) -> Value {
    json!(render::unmarked(card).with(json!({"response_type": "ephemeral"})))
}
