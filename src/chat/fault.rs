//! Why a call to a platform did not succeed.

use std::time::Duration;

use crate::{domain::text, wire::Check};

const DETAILS: usize = 400;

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
    pub(super) fn refused(cause: Cause, problem: impl Into<String>) -> Self {
        Self::Refused {
            cause,
            problem: problem.into(),
        }
    }

    /// `details` are what the platform said of it.
    pub(super) fn detailed(cause: Cause, remedy: &str, details: &[String]) -> Self {
        let details = text::shorten(&text::safe(&details.join("; ")), DETAILS);
        Self::refused(cause, format!("{remedy} ({details})"))
    }

    pub(super) fn uncertain(problem: &str) -> Self {
        Self::Uncertain(problem.to_owned())
    }

    /// Why the call was refused, if it was.
    pub fn cause(&self) -> Option<Cause> {
        match self {
            Self::Refused { cause, .. } => Some(*cause),
            _ => None,
        }
    }

    /// A line of `yourcall doctor` about a call.
    pub(super) fn check(subject: String, result: Result<String, Self>) -> Check {
        Check::new(subject, result.map_err(|fault| fault.problem().to_owned()))
    }

    /// What keeps one thread from being written to says nothing about the channel's other messages.
    pub(super) fn in_thread(self) -> Self {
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

    /// What keeps a file out says nothing about the channel's other messages.
    pub fn of_a_file(self) -> Self {
        match self {
            Self::Refused {
                cause: Cause::Token,
                ..
            }
            | Self::RetryLater { .. } => self,
            Self::Refused { problem, .. } | Self::Uncertain(problem) => {
                Self::refused(Cause::Content, problem)
            }
            Self::Gone => Self::refused(
                Cause::Content,
                "the card's thread takes no replies; allow threads in the channel",
            ),
        }
    }

    /// How long the platform asked us to wait, if it throttled the call.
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
