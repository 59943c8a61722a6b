//! The gateway's events that we act on.

use std::sync::Arc;

use serde_json::Value;

use super::{
    adapter::Discord,
    payload::{self, Interaction},
};
use crate::{
    app::{App, Origin, Surface},
    chat::actions::{self, SharedFile, ThreadMessage},
    domain::ChannelRef,
};

impl Discord {
    /// Handles the event in the background, so that the connection goes on being read.
    pub(super) fn take_event(self: &Arc<Self>, app: &App, event: &str, data: Value) {
        match event {
            "INTERACTION_CREATE" => {
                app.tasks
                    .spawn(self.clone().receive(app.clone(), Interaction(data)));
            }
            "MESSAGE_CREATE" if data["author"]["bot"] != true => {
                app.tasks.spawn(self.clone().hear(app.clone(), data));
            }
            "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK" => {
                app.tasks.spawn(note_deletions(app.clone(), data));
            }
            _ => {}
        }
    }

    /// Takes a person's message. A thread has the id of the message that it was started from.
    async fn hear(self: Arc<Self>, app: App, message: Value) {
        let field = |name: &str| message[name].as_str().unwrap_or_default();
        let Some(person) = payload::person(&message["author"], &message["member"]) else {
            return;
        };
        let own_mention = self
            .application
            .get()
            .map(|application| format!("<@{}>", application.id))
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
            files: SharedFile::all(&message["attachments"], "filename", "url"),
        };
        actions::heard(&app, self.as_ref(), origin, message).await;
    }
}

/// The event names one message in `id`, or several in `ids`.
async fn note_deletions(app: App, event: Value) {
    let channel_id = event["channel_id"].as_str().unwrap_or_default();
    let Ok(channel) = format!("discord:{channel_id}").parse() else {
        return;
    };
    let channel_ref = ChannelRef {
        channel,
        workspace: None,
    };
    let several = event["ids"].as_array().into_iter().flatten();
    for message in several.chain([&event["id"]]).filter_map(Value::as_str) {
        if let Err(error) = app.message_deleted(&channel_ref, message).await {
            tracing::error!(%error, "could not note a deleted message");
        }
    }
}
