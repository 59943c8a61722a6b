//! Slack's side of the `Chat` trait.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Slack, api::Done, blocks::Message, doctor, render};
use crate::{
    app::ChatContext,
    card::{Card, Image},
    chat::{
        fault::{Cause, Fault},
        outbound::{Chat, Place, Sent},
    },
    domain::{Channel, Principal, Timestamp},
    wire::{Check, Team},
};

/// How far Slack's clock may be behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(120);

/// Leaves time to reply within three seconds.
const MEMBERS_LIMIT: Duration = Duration::from_millis(1_200);

#[derive(Deserialize)]
struct Posted {
    ts: String,
}

#[derive(Deserialize)]
struct History {
    messages: Vec<Value>,
    #[serde(default)]
    response_metadata: Value,
}

/// A `block_id` should change with each edit. The marker stays at its front.
fn drawn(place: Place<'_>, card: &Card) -> (Message, bool) {
    render::message(
        card,
        Some(format!("{}:{:x}", place.marker, rand::random::<u16>())),
    )
}

fn file_name(place: Place<'_>) -> String {
    format!("{}.png", place.marker)
}

impl Slack {
    /// Shares the image as a message of its own, since a block cannot show a file until Slack has processed it.
    async fn share(&self, place: Place<'_>, title: &str, image: &Image) -> Result<Sent, Fault> {
        #[derive(Deserialize)]
        struct Ticket {
            upload_url: url::Url,
            file_id: String,
        }
        let workspace = self.workspace(place.channel_ref.workspace.as_deref())?;
        let (name, length) = (file_name(place), image.png.len().to_string());
        let query = vec![
            ("filename", Some(name.as_str())),
            ("length", Some(length.as_str())),
            ("alt_txt", Some(image.alt.as_str())),
        ];
        let Ticket {
            upload_url,
            file_id,
        } = workspace.get("files.getUploadURLExternal", query).await?;
        if !self.may_contact(&upload_url) {
            return Err(Fault::Refused {
                cause: Cause::Content,
                problem: "Slack's upload address is on another host".to_owned(),
            });
        }
        workspace.upload(upload_url, &image.png).await?;
        let body = json!({"files": [{"id": file_id, "title": title}], "channel_id": place.channel_ref.channel.id});
        workspace
            .post::<Done>("files.completeUploadExternal", &body)
            .await?;
        Ok(Sent {
            message: file_id,
            cut: false,
        })
    }
}

#[async_trait]
impl Chat for Slack {
    async fn post(&self, place: Place<'_>, card: &Card) -> Result<Sent, Fault> {
        if let Some(image) = &card.image {
            return Box::pin(self.share(place, &card.summary, image)).await;
        }
        let mut arguments = json!({"channel": place.channel_ref.channel.id, "unfurl_links": false, "unfurl_media": false});
        if let Some(thread) = place.thread {
            arguments["thread_ts"] = thread.into();
        }
        let (message, cut) = drawn(place, card);
        let body = message.with(arguments);
        let posted: Posted = self
            .workspace(place.channel_ref.workspace.as_deref())?
            .post("chat.postMessage", &body)
            .await?;
        Ok(Sent {
            message: posted.ts,
            cut,
        })
    }

    async fn edit(&self, place: Place<'_>, message: &str, card: &Card) -> Result<Sent, Fault> {
        let (drawn, cut) = drawn(place, card);
        let body = drawn.with(json!({"channel": place.channel_ref.channel.id, "ts": message}));
        self.workspace(place.channel_ref.workspace.as_deref())?
            .post::<Done>("chat.update", &body)
            .await?;
        Ok(Sent {
            message: message.to_owned(),
            cut,
        })
    }

    async fn find(&self, place: Place<'_>, since: Timestamp) -> Result<Option<String>, Fault> {
        let method = if place.thread.is_some() {
            "conversations.replies"
        } else {
            "conversations.history"
        };
        let (oldest, prefix) = (
            (since - CLOCK_SKEW).timestamp().to_string(),
            format!("{}:", place.marker),
        );
        let is_ours = |message: &&Value| {
            message["bot_id"].is_string()
                && message["blocks"][0]["block_id"]
                    .as_str()
                    .is_some_and(|id| id.starts_with(&prefix))
                || message["files"][0]["name"] == file_name(place)
        };
        let mut cursor: Option<String> = None;
        loop {
            let query = vec![
                ("channel", Some(place.channel_ref.channel.id.as_str())),
                ("ts", place.thread),
                ("oldest", Some(oldest.as_str())),
                ("limit", Some("200")),
                ("cursor", cursor.as_deref()),
            ];
            let page: History = self
                .workspace(place.channel_ref.workspace.as_deref())?
                .get(method, query)
                .await?;
            if let Some(message) = page.messages.iter().find(is_ours) {
                return Ok(message["ts"].as_str().map(str::to_owned));
            }
            cursor = page.response_metadata["next_cursor"]
                .as_str()
                .filter(|next| !next.is_empty())
                .map(str::to_owned);
            if cursor.is_none() {
                return Ok(None);
            }
        }
    }

    fn pages(&self, card: &Card) -> Vec<Card> {
        render::pages(card)
    }

    async fn link(
        &self,
        Place {
            channel_ref,
            thread,
            ..
        }: Place<'_>,
        message: &str,
    ) -> Option<String> {
        let known = self
            .workspace(channel_ref.workspace.as_deref())
            .ok()?
            .identity
            .get()
            .and_then(|it| it.url.as_deref());
        let site = known.unwrap_or("https://slack.com").trim_end_matches('/');
        let query = thread
            .map(|thread| format!("?thread_ts={thread}&cid={}", channel_ref.channel.id))
            .unwrap_or_default();
        Some(format!(
            "{site}/archives/{}/p{}{query}",
            channel_ref.channel.id,
            message.replace('.', "")
        ))
    }

    async fn open_direct(
        &self,
        workspace: Option<&str>,
        person: &Principal,
    ) -> Result<Channel, Fault> {
        let opened: Value = self
            .workspace(workspace)?
            .post("conversations.open", &json!({"users": person.id}))
            .await?;
        let id = opened["channel"]["id"].as_str().unwrap_or_default();
        format!("slack:{id}")
            .parse()
            .map_err(|_| Fault::Uncertain("Slack's reply was unreadable".to_owned()))
    }

    async fn is_member(
        &self,
        context: &ChatContext,
        person: &Principal,
        group: &Principal,
        fresh: bool,
    ) -> Result<bool, Fault> {
        let workspace = self.workspace(context.origin.workspace.as_deref())?;
        Ok(workspace
            .groups
            .members(workspace, &group.id, fresh)
            .await?
            .contains(&person.id))
    }

    async fn may_claim(&self, context: &ChatContext, channel: &Channel) -> Result<(), String> {
        if context.origin.channels.contains(channel) {
            return Ok(());
        }
        let members = async {
            let query = vec![
                ("channel", Some(channel.id.as_str())),
                ("limit", Some("1000")),
            ];
            self.workspace(context.origin.workspace.as_deref())?
                .get::<Value>("conversations.members", query)
                .await
        };
        match tokio::time::timeout(MEMBERS_LIMIT, members).await {
            Ok(Ok(listed))
                if listed["members"].as_array().is_some_and(|all| all.contains(&json!(context.person().id.id))) =>
            {
                Ok(())
            }
            _ => Err("you could not be found in that channel. Go there, and write `/yourcall settings project NAME`"
                .to_owned()),
        }
    }

    async fn publish_home(
        &self,
        workspace: Option<&str>,
        person: &Principal,
        card: &Card,
    ) -> Result<(), Fault> {
        let body = json!({"user_id": person.id, "view": {"type": "home", "blocks": render::message(card, None).0.blocks}});
        self.workspace(workspace)?
            .post::<Done>("views.publish", &body)
            .await
            .map(drop)
    }

    fn outage(&self) -> Option<String> {
        let signed_out = self.workspaces.iter().find_map(|workspace| {
            let refused = workspace
                .token_problem
                .lock()
                .expect("not poisoned")
                .clone();
            let problem = refused.or_else(|| {
                (!workspace.identity.initialized()).then(|| "not signed in yet".to_owned())
            });
            Some(format!("{}: {}", workspace.title(), problem?))
        });
        signed_out.or_else(|| self.links.iter().find_map(|link| link.outage()))
    }

    async fn diagnose(&self, teams: &[Team]) -> Vec<Check> {
        doctor::diagnose(self, teams).await
    }
}
