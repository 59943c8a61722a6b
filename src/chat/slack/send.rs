//! Slack's side of the `Chat` trait.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    adapter::Slack,
    api::{Done, Workspace},
    blocks::Message,
    doctor, render,
};
use crate::{
    app::ChatContext,
    card::Card,
    chat::{
        fault::{Cause, Fault},
        outbound::{Chat, File, Place, Searched, Sent},
    },
    domain::{Channel, ChannelRef, Principal, Team, Timestamp},
    wire::Check,
};

/// How far Slack's clock may be behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(120);

/// Leaves time to reply within three seconds.
const MEMBERS_LIMIT: Duration = Duration::from_millis(1_200);

#[derive(Deserialize)]
struct Posted {
    ts: String,
    message: Option<Echo>,
}

/// The message as Slack stored it.
#[derive(Deserialize)]
struct Echo {
    thread_ts: Option<String>,
}

#[derive(Deserialize)]
struct History {
    messages: Vec<Value>,
    #[serde(default)]
    response_metadata: Value,
}

/// A `block_id` should change with each edit. The marker stays at its front.
fn drawn(place: Place<'_>, card: &Card) -> (Message, bool) {
    let block_id = format!("{}:{:x}", place.marker, rand::random::<u16>());
    render::message(card, Some(block_id))
}

fn file_name(place: Place<'_>) -> String {
    format!("{}.png", place.marker)
}

/// Whether a message in the history is the one that was posted to the place.
fn has_marker(message: &Value, place: Place<'_>) -> bool {
    let block_id = message["blocks"][0]["block_id"]
        .as_str()
        .unwrap_or_default();
    let is_card =
        message["bot_id"].is_string() && block_id.starts_with(&format!("{}:", place.marker));
    is_card || message["files"][0]["name"] == file_name(place)
}

impl Workspace {
    /// Posts a message that only the user sees.
    pub(super) async fn whisper(
        &self,
        channel: &str,
        thread: Option<&str>,
        user: &str,
        card: &Card,
    ) -> Result<(), Fault> {
        let mut arguments = json!({"channel": channel, "user": user});
        if let Some(thread) = thread {
            arguments["thread_ts"] = thread.into();
        }
        self.post::<Done>(
            "chat.postEphemeral",
            &render::unmarked(card).with(arguments),
        )
        .await?;
        Ok(())
    }
}

impl Slack {
    fn workspace_at(&self, place: Place<'_>) -> Result<&Workspace, Fault> {
        self.workspace(place.channel_ref.workspace.as_deref())
    }

    /// Whether the person is among the first thousand members of the channel.
    async fn is_in_channel(&self, context: &ChatContext, channel: &Channel) -> Result<bool, Fault> {
        let workspace = self.workspace(context.origin.workspace.as_deref())?;
        let query = vec![
            ("channel", Some(channel.id.as_str())),
            ("limit", Some("1000")),
        ];
        let listed: Value = workspace.get("conversations.members", query).await?;
        let person = json!(context.person().id.id);
        Ok(listed["members"]
            .as_array()
            .is_some_and(|members| members.contains(&person)))
    }

    /// Shares the file as a message of its own, and returns its id.
    async fn share(&self, place: Place<'_>, file: File) -> Result<String, Fault> {
        #[derive(Deserialize)]
        struct Ticket {
            upload_url: url::Url,
            file_id: String,
        }
        let workspace = self.workspace_at(place)?;
        let length = file.content.len().to_string();
        let query = vec![
            ("filename", Some(file.name.as_str())),
            ("length", Some(length.as_str())),
            ("alt_txt", file.alt.as_deref()),
        ];
        let Ticket {
            upload_url,
            file_id,
        } = workspace.get("files.getUploadURLExternal", query).await?;
        if !self.may_contact(&upload_url) {
            let problem = "Slack's upload address is on another host than SLACK_API_URL allows";
            return Err(Fault::refused(Cause::Content, problem));
        }
        workspace.upload(upload_url, file.content).await?;
        let channel = &place.channel_ref.channel.id;
        // Slack does not say whether a title is escaped.
        let title = file.title.replace('<', "‹").replace('>', "›");
        let mut body = json!({"files": [{"id": file_id, "title": title}], "channel_id": channel});
        if let Some(thread) = place.thread {
            body["thread_ts"] = thread.into();
        }
        workspace
            .post::<Done>("files.completeUploadExternal", &body)
            .await?;
        Ok(file_id)
    }
}

#[async_trait]
impl Chat for Slack {
    async fn post(&self, place: Place<'_>, card: &Card) -> Result<Sent, Fault> {
        if let Some(image) = &card.image {
            // A block cannot show a file until Slack has processed it.
            let file = File {
                name: file_name(place),
                title: card.summary.clone(),
                alt: Some(image.alt.clone()),
                content: image.png.clone(),
            };
            return Ok(Sent::whole(Box::pin(self.share(place, file)).await?));
        }
        let channel = &place.channel_ref.channel.id;
        let mut arguments =
            json!({"channel": channel, "unfurl_links": false, "unfurl_media": false});
        if let Some(thread) = place.thread {
            arguments["thread_ts"] = thread.into();
        }
        let (message, cut) = drawn(place, card);
        let body = message.with(arguments);
        let posted: Posted = self
            .workspace_at(place)?
            .post("chat.postMessage", &body)
            .await?;
        // A reply to a message that was deleted succeeds, but not as a reply.
        let is_unthreaded = posted.message.is_some_and(|echo| echo.thread_ts.is_none());
        Ok(Sent {
            has_left_thread: place.thread.is_some() && is_unthreaded,
            ..Sent::new(posted.ts, cut)
        })
    }

    async fn upload(&self, place: Place<'_>, file: File) -> Result<Sent, Fault> {
        let is_picture = file.alt.is_some();
        let id = self.share(place, file).await?;
        Ok(Sent {
            picture: is_picture.then(|| id.clone()),
            ..Sent::whole(id)
        })
    }

    async fn show_working(&self, place: Place<'_>) {
        let status = json!({"channel_id": place.channel_ref.channel.id, "thread_ts": place.thread, "status": "is thinking…"});
        if let Ok(workspace) = self.workspace_at(place) {
            workspace
                .post::<Done>("assistant.threads.setStatus", &status)
                .await
                .ok();
        }
    }

    async fn download(&self, channel_ref: &ChannelRef, url: &str) -> Result<Vec<u8>, Fault> {
        let place = Place {
            channel_ref,
            thread: None,
            marker: "",
            thread_name: "",
        };
        match url.parse() {
            Ok(url) if self.may_contact(&url) => self.workspace_at(place)?.download(url).await,
            _ => Err(Fault::uncertain("it is not kept by Slack")),
        }
    }

    async fn edit(&self, place: Place<'_>, message: &str, card: &Card) -> Result<Sent, Fault> {
        let (drawn, cut) = drawn(place, card);
        let body = drawn.with(json!({"channel": place.channel_ref.channel.id, "ts": message}));
        self.workspace_at(place)?
            .post::<Done>("chat.update", &body)
            .await?;
        Ok(Sent::new(message.to_owned(), cut))
    }

    async fn whisper(
        &self,
        place: Place<'_>,
        person: &Principal,
        card: &Card,
    ) -> Result<(), Fault> {
        let channel = &place.channel_ref.channel.id;
        self.workspace_at(place)?
            .whisper(channel, place.thread, &person.id, card)
            .await
    }

    async fn search_page(
        &self,
        place: Place<'_>,
        since: Timestamp,
        cursor: Option<&str>,
    ) -> Result<Searched, Fault> {
        let method = if place.thread.is_some() {
            "conversations.replies"
        } else {
            "conversations.history"
        };
        let oldest = (since - CLOCK_SKEW).timestamp().to_string();
        let query = vec![
            ("channel", Some(place.channel_ref.channel.id.as_str())),
            ("ts", place.thread),
            ("oldest", Some(oldest.as_str())),
            ("limit", Some("200")),
            ("cursor", cursor),
        ];
        let page: History = self.workspace_at(place)?.get(method, query).await?;
        let marked = page
            .messages
            .iter()
            .find(|message| has_marker(message, place));
        if let Some(id) = marked.and_then(|message| message["ts"].as_str()) {
            return Ok(Searched::Found(id.to_owned()));
        }
        match page.response_metadata["next_cursor"].as_str() {
            None | Some("") => Ok(Searched::Nothing),
            Some(next) => Ok(Searched::More(next.to_owned())),
        }
    }

    fn pages(&self, card: &Card) -> Vec<Card> {
        render::pages(card)
    }

    async fn link(&self, place: Place<'_>, message: &str) -> Option<String> {
        let identity = self.workspace_at(place).ok()?.identity.get();
        let site = identity.and_then(|identity| identity.url.as_deref());
        let site = site.unwrap_or("https://slack.com").trim_end_matches('/');
        let channel = &place.channel_ref.channel.id;
        let mut link = format!("{site}/archives/{channel}/p{}", message.replace('.', ""));
        if let Some(thread) = place.thread {
            link += &format!("?thread_ts={thread}&cid={channel}");
        }
        Some(link)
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
        let members = workspace.group_members(&group.id, fresh).await?;
        Ok(members.contains(&person.id))
    }

    async fn may_claim(&self, context: &ChatContext, channel: &Channel) -> Result<(), String> {
        if context.origin.channels.contains(channel) {
            return Ok(());
        }
        let lookup = tokio::time::timeout(MEMBERS_LIMIT, self.is_in_channel(context, channel));
        if matches!(lookup.await, Ok(Ok(true))) {
            return Ok(());
        }
        let advice = "you could not be found in that channel. Go there, and write \
                      `/yourcall settings project NAME`";
        Err(advice.to_owned())
    }

    async fn why_unfit(&self, context: &ChatContext, channel: &Channel) -> Option<&'static str> {
        if !channel.id.starts_with('D') {
            return None;
        }
        let own = self
            .open_direct(context.origin.workspace.as_deref(), &context.person().id)
            .await;
        if own.is_ok_and(|own| own == *channel) {
            return None;
        }
        Some("the bot cannot post in other people's direct messages; use a channel")
    }

    /// This fails in a private channel, to which the bot must be invited.
    async fn join(&self, channel_ref: &ChannelRef) {
        if let Ok(workspace) = self.workspace(channel_ref.workspace.as_deref()) {
            let body = json!({"channel": channel_ref.channel.id});
            workspace
                .post::<Done>("conversations.join", &body)
                .await
                .ok();
        }
    }

    async fn publish_home(
        &self,
        workspace: Option<&str>,
        person: &Principal,
        card: &Card,
    ) -> Result<(), Fault> {
        let blocks = render::unmarked(card).blocks;
        let body = json!({"user_id": person.id, "view": {"type": "home", "blocks": blocks}});
        self.workspace(workspace)?
            .post::<Done>("views.publish", &body)
            .await?;
        Ok(())
    }

    fn outage(&self) -> Option<String> {
        let signed_out = self.workspaces.iter().find_map(Workspace::outage);
        signed_out.or_else(|| self.links.iter().find_map(|link| link.outage()))
    }

    async fn diagnose(&self, teams: &[Team]) -> Vec<Check> {
        doctor::diagnose(self, teams).await
    }
}
