//! A plan, and the stages that it goes through.

use std::{collections::BTreeMap, fmt, str::FromStr, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Contents, Input, Item, Job, Launch, Routing, limits, proposal::Reading, readings::SEVERAL,
};
use crate::domain::{
    Channel, DecisionId, Refusal, Request, Settings, TeamId, Timestamp, as_text, fingerprint, text,
    words,
};

/// How long a chat message's id is kept. No platform goes on delivering a message for so long.
const HEARD_FOR: Duration = Duration::from_secs(24 * 3_600);

/// Written `P-1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlanId(pub i64);

impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "P-{}", self.0)
    }
}

impl FromStr for PlanId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text
            .trim()
            .strip_prefix(['P', 'p'])
            .and_then(|rest| rest.trim_start_matches('-').parse().ok());
        number
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a plan's id; write it like P-1"))
    }
}

as_text!(PlanId, "examples": ["P-1"]);

words! {
    Stage {
        Planning = "planning",
        Parked = "parked",
        Scheduled = "scheduled",
        Launched = "launched",
    }
}

/// The store keeps the skipped fields beside the others, in the same JSON object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub id: PlanId,
    #[serde(skip)]
    pub team_id: TeamId,
    /// Random, and part of each of its buttons.
    #[serde(skip)]
    pub tag: String,
    pub goal: String,
    pub project: Option<String>,
    pub channel: Option<Channel>,
    /// Its decisions belong to this run, which pipelines use once it is launched.
    pub run: String,
    pub state: Stage,
    pub revision: u32,
    #[serde(flatten)]
    pub contents: Contents,
    pub question: Option<Asked>,
    /// Its own override.
    pub routing: Routing,
    /// What no turn has responded to yet.
    pub inputs: Vec<Input>,
    /// Whether a turn is due or in progress.
    pub working: bool,
    /// Why the last turn failed, until one is tried again.
    pub failure: Option<String>,
    pub turns: u32,
    pub launch: Option<Launch>,
    /// What its workers are to do, or have done.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jobs: Vec<Job>,
    /// The readings that the last card for several put up for confirming.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
    /// Each item that was reopened since the last turn, with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reopened: Vec<String>,
    /// Whether a source was added since the last turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_new_source: bool,
    pub started_by: String,
    pub created_at: Timestamp,
    /// The latest chat messages that were taken as input, by id, as a platform may deliver one
    /// twice.
    #[serde(skip)]
    pub heard: BTreeMap<String, Timestamp>,
}

/// The one question that is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Asked {
    pub item: String,
    pub decision: DecisionId,
    pub question: String,
    pub options: Vec<String>,
}

impl Asked {
    pub fn of(request: &Request, decision: DecisionId) -> Self {
        Self {
            item: request.key.clone().unwrap_or_default(),
            decision,
            question: request.question.clone(),
            options: request
                .options
                .iter()
                .map(|option| option.label.clone())
                .collect(),
        }
    }
}

impl Plan {
    /// When the worker must next look at the plan.
    pub fn due_at(&self) -> Option<Timestamp> {
        match self.state {
            Stage::Planning if self.working => Some(self.created_at),
            Stage::Scheduled => self.launch.as_ref().map(|launch| launch.at),
            Stage::Planning | Stage::Parked | Stage::Launched => None,
        }
    }

    /// Whether the planner has yet to finish a turn.
    pub fn is_at_work(&self) -> bool {
        self.working && self.state == Stage::Planning
    }

    /// The tag of the plan's summary. The summary starts its run's thread, so it has that tag.
    pub fn summary_tag(&self) -> String {
        fingerprint(&self.run)
    }

    /// A request that goes where the plan's messages go: to its run's thread, in the plan's
    /// channel for as long as the team has that channel.
    pub fn place(&self, settings: &Settings) -> Request {
        let channel = self.channel.clone();
        Request {
            run: Some(self.run.clone()),
            project: self.project.clone(),
            channel: channel.filter(|channel| settings.channel_ref(channel).is_some()),
            thread: true,
            ..Request::default()
        }
    }

    /// Remembers the chat message that a change came in, if any, and forgets the old ones.
    pub fn note_heard(&mut self, message: Option<String>, now: Timestamp) {
        self.heard.retain(|_, heard_at| *heard_at + HEARD_FOR > now);
        if let Some(message) = message {
            self.heard.insert(message, now);
        }
    }

    /// The item that a person or a model names, however they spell its key.
    pub(super) fn known(&self, key: &str) -> Result<&Item, Refusal> {
        self.contents.item(&text::slug(key)).ok_or_else(|| {
            let key = text::shorten(key, limits::KEY);
            Refusal::invalid("item", format!("the plan has no item `{key}`"))
        })
    }

    /// Drops the open question if it is about this item.
    pub(super) fn drop_question_about(&mut self, key: &str) {
        let is_read = self.readings.iter().any(|reading| reading.item == key);
        self.question
            .take_if(|open| open.item == key || (is_read && open.item == SEVERAL));
    }

    /// Refuses unless `revision`, which a person saw, is still the present one.
    pub(super) fn check_revision(&self, revision: u32) -> Result<(), Refusal> {
        if revision != self.revision {
            return Err(Refusal::Conflict(format!(
                "{} has changed since you saw it, so nothing was done. Look at it again.",
                self.id
            )));
        }
        Ok(())
    }
}
