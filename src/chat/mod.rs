//! Chat platforms. An adapter only draws, sends and receives; every feature is written once, above it.

mod batch;
mod command;
pub mod digest;
pub mod discord;
mod grammar;
pub mod groups;
mod incoming;
mod plan;
mod settings;
pub mod slack;
mod suggest;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;

pub use incoming::{Incoming, Reply, handle};

use crate::{
    app::{App, ChatContext},
    card::Card,
    domain::{Channel, ChannelRef, Platform, Principal, Timestamp},
    wire::{Check, Team},
};

/// The four ways in which a call does not succeed.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// It did not take effect. `after` is the wait that the platform asked for, if it was throttled.
    RetryLater {
        after: Option<Duration>,
        problem: String,
    },
    /// What the call refers to, such as a message or a thread, no longer takes it.
    Gone,
    /// It will fail until someone acts. The problem names the remedy.
    Refused { cause: Cause, problem: String },
    /// It may have taken effect.
    Uncertain(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Token,
    /// The server's settings, or the app's permissions.
    Setup,
    Channel,
    /// Something about this message alone.
    Content,
}

impl Fault {
    fn check(subject: String, result: Result<String, Self>) -> Check {
        Check::new(subject, result.map_err(|fault| fault.problem().to_owned()))
    }

    /// What keeps one thread from being written to says nothing about the channel's other messages.
    fn in_thread(self) -> Self {
        match self {
            Self::Refused {
                cause: Cause::Channel,
                problem,
            } => Self::Refused {
                cause: Cause::Content,
                problem,
            },
            other => other,
        }
    }

    pub fn asked_wait(&self) -> Option<Duration> {
        if let Self::RetryLater { after, .. } = self {
            *after
        } else {
            None
        }
    }

    pub fn problem(&self) -> &str {
        match self {
            Self::RetryLater { problem, .. }
            | Self::Refused { problem, .. }
            | Self::Uncertain(problem) => problem,
            Self::Gone => "the message is gone",
        }
    }
}

/// Where a message goes, and the mark by which it can be found again.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub seat: &'a ChannelRef,
    pub thread: Option<&'a str>,
    pub marker: &'a str,
    /// For platforms on which a thread has a name.
    pub thread_name: &'a str,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub message: String,
    /// Whether text was cut, so that the thread needs the card's `pages`.
    pub cut: bool,
}

/// Why a request to a platform's HTTP endpoint was turned away.
#[derive(Debug, PartialEq)]
pub enum HttpRefusal {
    BadSignature,
    Unreadable,
    Replayed,
}

/// Logs and counts a payload that could not be read, so that it does not vanish.
fn unreadable(app: &App, platform: Platform, what: &str) {
    app.metrics.unreadable_payloads.inc();
    tracing::warn!("{}: {what}", platform.title());
}

/// One platform. An adapter makes one attempt at each call, and never retries or sleeps.
#[async_trait]
pub trait Chat: Send + Sync {
    async fn post(&self, place: Place<'_>, card: &Card) -> Result<Sent, Fault>;

    async fn edit(&self, place: Place<'_>, message: &str, card: &Card) -> Result<Sent, Fault>;

    /// Looks for a message with the marker, posted at or after `since`.
    async fn find(&self, place: Place<'_>, since: Timestamp) -> Result<Option<String>, Fault>;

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

/// The platforms that are configured.
#[derive(Clone, Default)]
pub struct Chats(BTreeMap<Platform, Arc<dyn Chat>>);

impl Chats {
    pub fn add(&mut self, platform: Platform, chat: Arc<dyn Chat>) {
        self.0.insert(platform, chat);
    }

    pub fn platforms(&self) -> impl Iterator<Item = Platform> {
        self.0.keys().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, platform: Platform) -> Result<&dyn Chat, Fault> {
        self.0.get(&platform).map(Arc::as_ref).ok_or_else(|| {
            let problem = match platform {
                Platform::Slack => {
                    "the server is not connected to Slack; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and restart it"
                }
                Platform::Discord => "the server is not connected to Discord; set DISCORD_TOKEN, and restart it",
            };
            Fault::Refused { cause: Cause::Setup, problem: problem.to_owned() }
        })
    }

    pub fn connected(&self) -> Vec<(Platform, bool)> {
        self.0
            .iter()
            .map(|(platform, chat)| (*platform, chat.outage().is_none()))
            .collect()
    }

    pub fn outages(&self) -> Vec<String> {
        self.0.values().filter_map(|chat| chat.outage()).collect()
    }

    pub async fn diagnose(&self, teams: &[Team]) -> Vec<Check> {
        let mut checks = Vec::new();
        for chat in self.0.values() {
            checks.extend(chat.diagnose(teams).await);
        }
        if self.is_empty() {
            checks.push(Check::note(
                "chat",
                "none is set up, so decisions are answered with `yourcall inbox`",
            ));
        }
        for team in teams {
            let subject = format!("team {}", team.name);
            for seat in team.settings.channel_refs() {
                if let Err(fault) = self.get(seat.channel.platform) {
                    checks.push(Check::new(
                        format!("{subject}, {}", seat.channel),
                        Err(fault.problem().to_owned()),
                    ));
                }
            }
            if team.settings.channels.is_empty() && !self.is_empty() {
                let remedy = format!(
                    "it has no channel; run `yourcall team code {}`, and type the result in one",
                    team.name
                );
                checks.push(Check::note(subject, remedy));
            } else if team.settings.owners.is_empty() && !self.is_empty() {
                let remedy = format!(
                    "nobody may answer in chat; run `yourcall team set {} --owner ID`",
                    team.name
                );
                checks.push(Check::new(subject, Err(remedy)));
            }
        }
        checks
    }
}
