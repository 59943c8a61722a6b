//! What a plan's buttons and forms do, and how that is written in their ids.

use std::{fmt, str::FromStr};

use crate::domain::{
    DecisionId, Timestamp, fingerprint,
    plans::{Style, When},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Summary,
    Reply,
    /// The form for a reply, which showed this question.
    ReplyTo(DecisionId),
    AddSource,
    Retry,
    /// Warns of what a restart of the running work risks.
    OfferRestart,
    /// Restarts the work of the job with this index.
    Restart(u32),
    Index(u32),
    /// A page of the drafts and notes.
    Read(u32),
    /// The model and the tokens of the turn with this number.
    Details(u32),
    Add,
    Defer(String),
    Settings,
    Mode(Style),
    Park,
    Resume,
    First(String),
    ParkItem(String),
    Reopen(String),
    /// Previews the profile or, given the revision that the preview was of, changes to it.
    Profile(String, Option<u32>),
    /// What has been picked so far, of an account, a model and an effort, each by its `handle`; and a page.
    Model(Vec<String>, u32),
    Review,
    /// Asks the person to confirm a launch. This and the next two hold the revision that they saw.
    Choose(u32, When),
    /// Asks when to launch.
    Schedule(u32),
    /// Launches, schedules or parks the plan.
    Confirm(u32, When),
}

/// A short stand-in for a name, since a model's may be too long for a button's id.
pub fn handle(name: &str) -> String {
    fingerprint(&name)[..8].to_owned()
}

fn write_when(when: When) -> String {
    match when {
        When::Now => "now".to_owned(),
        When::Park => "park".to_owned(),
        When::At(time) => time.timestamp().to_string(),
    }
}

fn read_when(text: &str) -> Option<When> {
    match text {
        "now" => Some(When::Now),
        "park" => Some(When::Park),
        seconds => Timestamp::from_timestamp(seconds.parse().ok()?, 0).map(When::At),
    }
}

const NAMED: [(Move, &str); 10] = [
    (Move::Add, "add"),
    (Move::Summary, "summary"),
    (Move::Reply, "reply"),
    (Move::AddSource, "source"),
    (Move::Retry, "retry"),
    (Move::OfferRestart, "restart"),
    (Move::Settings, "settings"),
    (Move::Park, "park"),
    (Move::Resume, "resume"),
    (Move::Review, "review"),
];

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReplyTo(question) => write!(f, "reply:{question}"),
            Self::Index(page) => write!(f, "index:{page}"),
            Self::Read(page) => write!(f, "read:{page}"),
            Self::Details(turn) => write!(f, "details:{turn}"),
            Self::Restart(job) => write!(f, "restart:{job}"),
            Self::Defer(key) => write!(f, "defer:{key}"),
            Self::Mode(mode) => write!(f, "mode:{mode}"),
            Self::First(key) => write!(f, "first:{key}"),
            Self::ParkItem(key) => write!(f, "park:{key}"),
            Self::Reopen(key) => write!(f, "reopen:{key}"),
            Self::Profile(name, None) => write!(f, "profile:{name}"),
            Self::Profile(name, Some(revision)) => write!(f, "profile:{name}:{revision}"),
            Self::Model(picked, page) => {
                write!(f, "model:{page}")?;
                for handle in picked {
                    write!(f, ":{handle}")?;
                }
                Ok(())
            }
            Self::Choose(revision, when) => write!(f, "choose:{revision}:{}", write_when(*when)),
            Self::Schedule(revision) => write!(f, "schedule:{revision}"),
            Self::Confirm(revision, when) => write!(f, "confirm:{revision}:{}", write_when(*when)),
            simple => {
                let named = NAMED.iter().find(|(step, _)| step == simple);
                let (_, name) = named.expect("every move without fields has a name");
                f.write_str(name)
            }
        }
    }
}

impl FromStr for Move {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let read = || {
            Some(match text.split(':').collect::<Vec<_>>()[..] {
                ["reply", question] => Self::ReplyTo(question.parse().ok()?),
                ["index", page] => Self::Index(page.parse().ok()?),
                ["read", page] => Self::Read(page.parse().ok()?),
                ["details", turn] => Self::Details(turn.parse().ok()?),
                ["restart", job] => Self::Restart(job.parse().ok()?),
                ["defer", key] => Self::Defer(key.to_owned()),
                ["mode", mode] => Self::Mode(mode.parse().ok()?),
                ["first", key] => Self::First(key.to_owned()),
                ["park", key] => Self::ParkItem(key.to_owned()),
                ["reopen", key] => Self::Reopen(key.to_owned()),
                ["profile", name] => Self::Profile(name.to_owned(), None),
                ["profile", name, revision] => {
                    Self::Profile(name.to_owned(), Some(revision.parse().ok()?))
                }
                ["model", page, ref picked @ ..] => Self::Model(
                    picked.iter().map(|&handle| handle.to_owned()).collect(),
                    page.parse().ok()?,
                ),
                ["choose", revision, when] => {
                    Self::Choose(revision.parse().ok()?, read_when(when)?)
                }
                ["schedule", revision] => Self::Schedule(revision.parse().ok()?),
                ["confirm", revision, when] => {
                    Self::Confirm(revision.parse().ok()?, read_when(when)?)
                }
                _ => NAMED.into_iter().find(|(_, name)| *name == text)?.0,
            })
        };
        read().ok_or(())
    }
}
