//! Chat platforms. An adapter only draws, sends and receives; every feature is written once, above it.

mod command;
mod incoming;
pub mod slack;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;

pub use incoming::{Incoming, Origin, Reply, handle};

use crate::{
    card::Card,
    domain::{Platform, Principal, Seat, Timestamp},
    wire::{Check, Team},
};

/// The four ways in which a call does not succeed.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// It did not take effect. `after` is the wait that the platform asked for, if it was throttled.
    RetryLater { after: Option<Duration>, problem: String },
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
    Content,
}

impl Fault {
    pub fn asked_wait(&self) -> Option<Duration> {
        if let Self::RetryLater { after, .. } = self { *after } else { None }
    }

    pub fn problem(&self) -> &str {
        match self {
            Self::RetryLater { problem, .. } | Self::Refused { problem, .. } | Self::Uncertain(problem) => problem,
            Self::Gone => "the message is gone",
        }
    }
}

/// Where a message goes, and the mark by which it can be found again.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub seat: &'a Seat,
    pub thread: Option<&'a str>,
    pub marker: &'a str,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub message: String,
    /// Whether text was cut, so that the thread needs the card's `pages`.
    pub cut: bool,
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

    async fn is_member(&self, seat: &Seat, person: &Principal, group: &Principal) -> Result<bool, Fault>;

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

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, platform: Platform) -> Result<&dyn Chat, Fault> {
        self.0.get(&platform).map(Arc::as_ref).ok_or_else(|| {
            let problem = match platform {
                Platform::Slack => {
                    "the server is not connected to Slack; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and restart it"
                }
                Platform::Discord => "the server is not connected to Discord",
            };
            Fault::Refused { cause: Cause::Setup, problem: problem.to_owned() }
        })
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
            checks.push(Check::note("chat", "none is set up, so decisions are answered with `yourcall inbox`"));
        }
        for team in teams {
            let subject = format!("team {}", team.name);
            for seat in &team.settings.channels {
                if let Err(fault) = self.get(seat.channel.platform) {
                    checks.push(Check::new(format!("{subject}, {}", seat.channel), Err(fault.problem().to_owned())));
                }
            }
            if team.settings.channels.is_empty() && !self.is_empty() {
                let remedy =
                    format!("it has no channel; run `yourcall team code {}`, and type the result in one", team.name);
                checks.push(Check::note(subject, remedy));
            } else if team.settings.owners.is_empty() && !self.is_empty() {
                let remedy = format!("nobody may answer in chat; run `yourcall team set {} --owner ID`", team.name);
                checks.push(Check::new(subject, Err(remedy)));
            }
        }
        checks
    }
}
