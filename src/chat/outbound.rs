//! What the rest of the server asks of a chat platform.

use std::time::Duration;

use async_trait::async_trait;

use super::fault::Fault;
use crate::{
    app::ChatContext,
    card::Card,
    domain::{Channel, ChannelRef, Principal, Team, Timestamp, limits},
    wire::Check,
};

/// How long sending a file may take. It allows for 10 MiB at 1.5 Mbit/s.
pub(super) const UPLOAD_TIMEOUT: Duration = Duration::from_mins(1);

/// Reads a file that may be a plan's source, and no more of one that is too large.
pub(super) async fn read_download(request: reqwest::RequestBuilder) -> Result<Vec<u8>, Fault> {
    let failed = |_| Fault::uncertain("it could not be fetched");
    let mut reply = request.send().await.map_err(failed)?;
    if !reply.status().is_success() {
        return Err(Fault::uncertain(
            "the bot may not fetch it; on Slack it needs the scope files:read",
        ));
    }
    let mut content = Vec::new();
    while let Some(piece) = reply.chunk().await.map_err(failed)? {
        content.extend_from_slice(&piece);
        if content.len() > limits::BODY_BYTES {
            return Err(Fault::uncertain("it is too large"));
        }
    }
    Ok(content)
}

/// Where a message goes, and the mark by which it can be found again.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub channel_ref: &'a ChannelRef,
    pub thread: Option<&'a str>,
    pub marker: &'a str,
    /// For platforms on which a thread has a name.
    pub thread_name: &'a str,
}

/// What one page of a search gave.
pub enum Searched {
    /// The message's id.
    Found(String),
    /// The cursor of the next page.
    More(String),
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub message: String,
    /// Whether text was cut, so that the thread needs the card's `pages`.
    pub cut: bool,
    /// Whether it was meant for a thread, and the platform put it in the channel.
    pub has_left_thread: bool,
    /// For a picture that was uploaded, the id or address by which a card can show it.
    pub picture: Option<String>,
}

/// A file for a thread.
pub struct File {
    pub name: String,
    pub title: String,
    /// Set for a picture.
    pub alt: Option<String>,
    pub content: Vec<u8>,
}

impl Sent {
    pub fn new(message: String, cut: bool) -> Self {
        Self {
            message,
            cut,
            has_left_thread: false,
            picture: None,
        }
    }

    pub fn whole(message: String) -> Self {
        Self::new(message, false)
    }
}

/// One platform. An adapter makes one attempt at each call, and never retries or sleeps.
#[async_trait]
pub trait Chat: Send + Sync {
    async fn post(&self, place: Place<'_>, card: &Card) -> Result<Sent, Fault>;

    async fn edit(&self, place: Place<'_>, message: &str, card: &Card) -> Result<Sent, Fault>;

    async fn upload(&self, place: Place<'_>, file: File) -> Result<Sent, Fault>;

    /// Shows the card to one person, as privately and as near the place as the platform allows.
    async fn whisper(&self, place: Place<'_>, person: &Principal, card: &Card)
    -> Result<(), Fault>;

    /// Shows the platform's own sign that the bot is at work in the thread, as far as it will.
    async fn show_working(&self, place: Place<'_>);

    /// A file that someone shared in the channel, if it is small enough to be a plan's source.
    async fn download(&self, channel_ref: &ChannelRef, url: &str) -> Result<Vec<u8>, Fault>;

    /// Looks in one page of history for a message with the marker, posted at or after `since`. The
    /// first page has no `cursor`.
    async fn search_page(
        &self,
        place: Place<'_>,
        since: Timestamp,
        cursor: Option<&str>,
    ) -> Result<Searched, Fault>;

    /// The card's whole text, as messages that need no cutting.
    fn pages(&self, card: &Card) -> Vec<Card>;

    /// The address of a message, if it can be told.
    async fn link(&self, place: Place<'_>, message: &str) -> Option<String>;

    /// The channel in which the bot and the person are alone.
    async fn open_direct(
        &self,
        workspace: Option<&str>,
        person: &Principal,
    ) -> Result<Channel, Fault>;

    /// For where a payload does not list the person's groups. Unless `fresh`, a recent answer will do.
    async fn is_member(
        &self,
        context: &ChatContext,
        person: &Principal,
        group: &Principal,
        fresh: bool,
    ) -> Result<bool, Fault>;

    /// Whether an owner may bring a channel into their team without a set-up code. The error says why not.
    async fn may_claim(&self, context: &ChatContext, channel: &Channel) -> Result<(), String>;

    /// Why the channel can never take the bot's cards, if that is so and can be told.
    async fn why_unfit(&self, context: &ChatContext, channel: &Channel) -> Option<&'static str>;

    /// Has the bot enter the channel, where a platform has such a step and allows it.
    async fn join(&self, _channel_ref: &ChannelRef) {}

    /// For platforms that have a Home tab.
    async fn publish_home(
        &self,
        _workspace: Option<&str>,
        _person: &Principal,
        _card: &Card,
    ) -> Result<(), Fault> {
        Ok(())
    }

    /// What keeps clicks from arriving or cards from being sent, if anything.
    fn outage(&self) -> Option<String>;

    /// Checks the tokens and permissions, and the teams' channels and groups.
    async fn diagnose(&self, teams: &[Team]) -> Vec<Check>;
}
