//! Replies to the person who acted, in Slack's terms.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{adapter::Slack, api::Done, payload::Payload, render};
use crate::{
    app::App,
    card::{Card, Form, notice},
    chat::{
        fault::Fault,
        incoming::{Incoming, Reply},
    },
};

const PRIVATE_ATTEMPTS: u32 = 4;

/// The person who acted, and the ways to reach them that their payload gives.
pub struct Recipient {
    pub slack: Arc<Slack>,
    pub app: App,
    pub workspace: usize,
    pub payload: Payload,
}

impl Recipient {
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
        let view = render::modal(form, &self.payload.form_context());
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

    /// Replies through the `response_url`, which works even where the bot is not a member, or else the API.
    async fn tell(&self, card: &Card, replace: bool) {
        let workspace = &self.slack.workspaces[self.workspace];
        let url = self.payload.response_url().and_then(|url| url.parse().ok());
        if let Some(url) = url
            && self.slack.may_contact(&url)
        {
            let mut body = ephemeral(card);
            body["replace_original"] = replace.into();
            if self.slack.transport.respond(url, &body).await.is_ok() {
                return;
            }
        }
        let (Some(channel), Some(user)) = (self.payload.channel(), self.payload.user()) else {
            return;
        };
        let body = render::unmarked(card).with(json!({"channel": channel, "user": user}));
        for attempt in 1..=PRIVATE_ATTEMPTS {
            let Err(fault) = workspace.post::<Done>("chat.postEphemeral", &body).await else {
                return;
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
                return;
            }
        }
    }
}

fn ephemeral(card: &Card) -> Value {
    json!(render::unmarked(card).with(json!({"response_type": "ephemeral"})))
}
