//! What Slack sends, by either route: verify it, and hand it on.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{Slack, api::Workspace, payload::Payload, reply::Recipient};
use crate::{
    app::{App, Origin},
    card::{View, notice},
    chat::{
        actions::{self, ThreadMessage},
        incoming::{HttpRefusal, Reply, unreadable},
    },
    domain::{Channel, ChannelRef, Person, Platform, Principal},
};

/// Leaves time to acknowledge within three seconds.
const IDENTIFY_LIMIT: Duration = Duration::from_secs(2);

impl Slack {
    /// Takes a request to `/slack/events`, and returns the body of the acknowledgement.
    pub async fn receive_http(
        self: &Arc<Self>,
        app: &App,
        timestamp: &str,
        signature: &str,
        body: &str,
    ) -> Result<Option<Value>, HttpRefusal> {
        let signed = |workspace: &Workspace| {
            workspace
                .verifier
                .as_ref()
                .is_some_and(|it| it.verify(signature, body, timestamp).is_ok())
        };
        let senders: Vec<usize> = (0..self.workspaces.len())
            .filter(|&index| signed(&self.workspaces[index]))
            .collect();
        if senders.is_empty() {
            return Err(HttpRefusal::BadSignature);
        }
        // Events are JSON, commands a form, and interactions a form with JSON in its `payload`.
        let payload = if body.trim_start().starts_with('{') {
            serde_json::from_str(body).ok()
        } else {
            match url::form_urlencoded::parse(body.as_bytes()).find(|(name, _)| name == "payload") {
                Some((_, json)) => serde_json::from_str(&json).ok(),
                None => serde_urlencoded::from_str(body).ok(),
            }
        };
        let Some(payload) = payload else {
            unreadable(
                app,
                Platform::Slack,
                "a request is neither JSON nor a form that we know",
            );
            return Err(HttpRefusal::Unreadable);
        };
        Ok(self.receive(app, &senders, payload).await)
    }

    /// `senders` are the workspaces that share the secret or the socket that the payload came with.
    pub(super) async fn receive(
        self: &Arc<Self>,
        app: &App,
        senders: &[usize],
        payload: Payload,
    ) -> Option<Value> {
        match payload.kind.as_deref() {
            Some("url_verification") => return Some(json!({"challenge": payload.challenge})),
            Some("view_closed" | "app_rate_limited") => return None,
            _ => {}
        }
        let installed = self.installed(senders, &payload).await;
        if payload.kind.as_deref() == Some("event_callback") {
            self.on_event(app, installed?, &payload).await;
            return None;
        }
        let workspace = installed.unwrap_or(senders[0]);
        let recipient = Recipient {
            slack: self.clone(),
            app: app.clone(),
            workspace,
            payload,
        };
        let payload = &recipient.payload;
        let Some(incoming) = payload.incoming() else {
            unreadable(
                app,
                Platform::Slack,
                &format!(
                    "a payload of the type {:?} is not one that we handle",
                    payload.kind
                ),
            );
            return None;
        };
        let reply = match (installed, self.workspaces[workspace].origin(payload)) {
            (None, _) if !payload.installation().is_empty() => {
                tracing::warn!(installation = ?payload.installation(), "a payload came from a workspace that is not configured");
                Reply::Private(notice::unknown_workspace())
            }
            (None, _) | (_, None) => {
                unreadable(
                    app,
                    Platform::Slack,
                    "an interaction names no workspace or no person",
                );
                Reply::Private(notice::unknown_button())
            }
            (_, Some(origin)) => actions::handle(app, self.as_ref(), origin, &incoming).await,
        };
        recipient.answer(&incoming, reply)
    }

    async fn installed(&self, senders: &[usize], payload: &Payload) -> Option<usize> {
        // While Slack's API is down, the signature or the socket alone has to do.
        if let [only] = senders
            && !self.workspaces[*only].identity.initialized()
        {
            return Some(*only);
        }
        let ids = payload.installation();
        let mut in_organisation = None;
        for &index in senders {
            let Ok(Ok(identity)) =
                tokio::time::timeout(IDENTIFY_LIMIT, self.workspaces[index].identify()).await
            else {
                continue;
            };
            if ids.contains(&identity.team_id.as_str()) {
                return Some(index);
            }
            in_organisation =
                in_organisation.or(ids.iter().any(|id| identity.covers(id)).then_some(index));
        }
        in_organisation
    }

    async fn on_event(self: &Arc<Self>, app: &App, index: usize, payload: &Payload) {
        if let Some((channel, message)) = payload.deletion() {
            if let Err(error) = app
                .message_deleted(&self.workspaces[index].channel_ref(channel), message)
                .await
            {
                tracing::error!(%error, "could not note a deleted message");
            }
        } else if let Some(((channel, thread, message, text), origin)) = payload
            .thread_message()
            .zip(self.workspaces[index].origin(payload))
        {
            let origin = Origin {
                channels: vec![self.workspaces[index].channel_ref(channel).channel],
                ..origin
            };
            actions::heard(
                app,
                self.as_ref(),
                origin,
                ThreadMessage {
                    thread,
                    id: message,
                    text,
                },
            )
            .await;
        } else if payload.event["type"] == "app_home_opened" && payload.event["tab"] == "home" {
            if let Some(origin) = self.workspaces[index].origin(payload) {
                app.show_home(&origin, View::Pending { page: 0 }, None);
            }
        } else if matches!(
            payload.event["type"].as_str(),
            Some("tokens_revoked" | "app_uninstalled")
        ) {
            // The event does not name the token. If it was ours, this call reports it.
            let slack = self.clone();
            app.tasks
                .spawn(async move { slack.workspaces[index].whoami().await });
        }
    }
}

impl Workspace {
    fn channel_ref(&self, channel: &str) -> ChannelRef {
        ChannelRef {
            channel: Channel {
                platform: Platform::Slack,
                id: channel.to_owned(),
            },
            workspace: self.name.clone(),
        }
    }

    fn origin(&self, payload: &Payload) -> Option<Origin> {
        let is_ours = |team: &str| match self.identity.get() {
            Some(identity) => identity.covers(team),
            None => payload.installation().contains(&team),
        };
        let id = Principal::person(Platform::Slack, payload.user()?);
        let person = Person {
            id,
            name: payload.user_name().map(str::to_owned),
            groups: Vec::new(),
            is_guest: !payload.user_team().is_some_and(is_ours),
        };
        let channels = payload
            .channel()
            .map(|id| self.channel_ref(id).channel)
            .into_iter()
            .collect();
        Some(Origin {
            person,
            workspace: self.name.clone(),
            channels,
            surface: payload.surface(),
        })
    }
}
