//! What Slack sends, by either route: verify it, and hand it on.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{adapter::Slack, api::Workspace, payload::Payload, reply::Recipient};
use crate::{
    app::{App, Origin},
    card::{View, notice},
    chat::{
        actions,
        incoming::{HttpRefusal, Reply, unreadable},
    },
    domain::{Channel, ChannelRef, Person, Platform, Principal},
};

/// Leaves time to acknowledge within three seconds.
const IDENTIFY_LIMIT: Duration = Duration::from_secs(2);
const USER_LIMIT: Duration = Duration::from_millis(800);

/// Events are JSON, commands a form, and interactions a form with JSON in its `payload`.
fn read_body(body: &str) -> Option<Payload> {
    if body.trim_start().starts_with('{') {
        return serde_json::from_str(body).ok();
    }
    let mut fields = url::form_urlencoded::parse(body.as_bytes());
    match fields.find(|(name, _)| name == "payload") {
        Some((_, json)) => serde_json::from_str(&json).ok(),
        None => serde_urlencoded::from_str(body).ok(),
    }
}

impl Slack {
    /// Takes a request to `/slack/events`, and returns the body of the acknowledgement.
    pub async fn receive_http(
        self: &Arc<Self>,
        app: &App,
        timestamp: &str,
        signature: &str,
        body: &str,
    ) -> Result<Option<Value>, HttpRefusal> {
        let mut senders = Vec::new();
        for (index, workspace) in self.workspaces.iter().enumerate() {
            if let Some(verifier) = &workspace.verifier
                && verifier.verify(signature, body, timestamp).is_ok()
            {
                senders.push(index);
            }
        }
        if senders.is_empty() {
            return Err(HttpRefusal::BadSignature);
        }
        let Some(payload) = read_body(body) else {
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
        let Some(incoming) = payload.incoming() else {
            let what = format!(
                "a payload of the type {:?} is not one that we handle",
                payload.kind
            );
            unreadable(app, Platform::Slack, &what);
            return None;
        };
        let origin = match installed {
            Some(index) => self.workspaces[index].origin(&payload).await,
            None => None,
        };
        let recipient = Recipient {
            slack: self.clone(),
            app: app.clone(),
            workspace: installed.unwrap_or(senders[0]),
            payload,
        };
        if let Some(origin) = origin {
            return recipient.handle(origin, incoming).await;
        }
        let installation = recipient.payload.installation();
        let why = if installed.is_none() && !installation.is_empty() {
            tracing::warn!(
                ?installation,
                "a payload came from a workspace that is not configured"
            );
            notice::unknown_workspace()
        } else {
            unreadable(
                app,
                Platform::Slack,
                "an interaction names no workspace or no person",
            );
            notice::unknown_button()
        };
        recipient.answer(&incoming, Reply::Private(why))
    }

    /// The sender that the payload names. Its own workspace comes before another of its organisation.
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
            if in_organisation.is_none() && ids.iter().any(|id| identity.covers(id)) {
                in_organisation = Some(index);
            }
        }
        in_organisation
    }

    async fn on_event(self: &Arc<Self>, app: &App, index: usize, payload: &Payload) {
        let workspace = &self.workspaces[index];
        if let Some((channel, message)) = payload.deletion() {
            let channel_ref = workspace.channel_ref(channel);
            if let Err(error) = app.message_deleted(&channel_ref, message).await {
                tracing::error!(%error, "could not note a deleted message");
            }
        } else if let Some((channel, message)) = payload.thread_message() {
            if let Some(mut origin) = workspace.origin(payload).await {
                origin.channels = vec![workspace.channel_ref(channel).channel];
                actions::heard(app, self.as_ref(), origin, message).await;
            }
        } else if payload.event["type"] == "app_home_opened" && payload.event["tab"] == "home" {
            if let Some(origin) = workspace.origin(payload).await {
                app.show_home(&origin, View::QUEUE, None);
            }
        } else if payload.event["type"] == "channel_id_changed" {
            let named = |field: &str| {
                payload.event[field]
                    .as_str()
                    .map(|id| workspace.channel_ref(id))
            };
            if let Some((old, new)) = named("old_channel_id").zip(named("new_channel_id"))
                && let Err(error) = app.rename_channel(old, new.channel).await
            {
                tracing::error!(%error, "could not note a channel's new id");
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

    /// On Enterprise Grid, a payload may name any of a colleague's workspaces, so Slack is asked.
    async fn is_colleague(&self, payload: &Payload, user: &str) -> bool {
        let Some(identity) = self.identity.get() else {
            return payload
                .user_team()
                .is_some_and(|team| payload.installation().contains(&team));
        };
        if payload
            .user_team()
            .is_some_and(|team| identity.covers(team))
        {
            return true;
        }
        let Some(organisation) = &identity.enterprise_id else {
            return false;
        };
        let found = tokio::time::timeout(USER_LIMIT, self.user(user)).await;
        matches!(found, Ok(Ok(user)) if user["enterprise_user"]["enterprise_id"] == *organisation)
    }

    async fn origin(&self, payload: &Payload) -> Option<Origin> {
        let user = payload.user()?;
        let person = Person {
            id: Principal::person(Platform::Slack, user),
            name: payload.user_name().map(str::to_owned),
            groups: Vec::new(),
            is_guest: !self.is_colleague(payload, user).await,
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
