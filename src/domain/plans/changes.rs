//! What people do to a plan, from starting it to launching it.

use std::{collections::BTreeMap, fmt};

use chrono::NaiveDate;
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Contents, Input, Item, ItemState, LAUNCH, Launch, Plan, PlanId, Profile, Requirement, Routing,
    Stage, Style, limits,
};
use crate::domain::{
    self, Authority, Channel, Period, Refusal, Settings, TeamId, Timestamp, text, text::calendar,
};

const DEFAULT_PROFILE: &str = "product";

/// A source, or a draft artifact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Start {
    pub goal: String,
    pub project: Option<String>,
    pub mode: Style,
    pub profile: Option<String>,
    pub sources: Vec<Document>,
    pub routing: Routing,
    pub channel: Option<Channel>,
}

/// Each `revision` is the one that the person saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Say(String),
    Source(Document),
    Retry {},
    Routing(Routing),
    Mode(Style),
    Profile {
        name: String,
        revision: u32,
    },
    /// Moves an item to the front, from wherever it is.
    First(String),
    ParkItem(String),
    Reopen(String),
    Park {},
    Resume {},
    Launch {
        revision: u32,
        when: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Now,
    At(Timestamp),
    Park,
}

/// What a change of profile would do to the required items, by title.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    pub profile: String,
    pub revision: u32,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub kept: Vec<String>,
}

impl When {
    /// Reads `now`, `park`, `in 4h`, or a date and a time with a zone or in `zone`.
    pub fn read(written: &str, zone: Tz, now: Timestamp) -> Result<Self, Refusal> {
        let local = |day: &str, time: &str, zone: Tz| {
            Some(calendar::instant(
                zone,
                day.parse::<NaiveDate>().ok()?,
                calendar::time(time)?,
            ))
        };
        let at = match written.split_whitespace().collect::<Vec<_>>()[..] {
            [word] if word.eq_ignore_ascii_case("now") => return Ok(Self::Now),
            [word] if word.eq_ignore_ascii_case("park") => return Ok(Self::Park),
            [one] | ["in" | "In", one] => one
                .parse()
                .ok()
                .or_else(|| Some(now + one.parse::<Period>().ok()?.duration())),
            ["in" | "In", count, unit] => format!("{count}{unit}")
                .parse::<Period>()
                .ok()
                .map(|it| now + it.duration()),
            [day, time] => local(day, time, zone),
            [day, time, zone] => calendar::zone(zone)
                .ok()
                .and_then(|zone| local(day, time, zone)),
            _ => None,
        };
        let problem = "give a time in the future, like `2027-01-20 09:00 Europe/Berlin` or `in 4h`";
        at.filter(|&at| at > now)
            .map(Self::At)
            .ok_or_else(|| Refusal::invalid("when", problem))
    }
}

/// As `When::read` takes it.
impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Now => f.write_str("now"),
            Self::At(time) => f.write_str(&time.to_rfc3339()),
            Self::Park => f.write_str("park"),
        }
    }
}

impl Item {
    pub(super) fn new(requirement: Requirement, gate: &str) -> Self {
        Self {
            requirement,
            gate: gate.to_owned(),
            required: true,
            from_profile: true,
            state: ItemState::Unresolved,
            answer: None,
            deferral: None,
            conflict: Vec::new(),
            conflict_resolved: false,
            risk_if_skipped: None,
        }
    }

    /// Takes a profile's terms. What was settled stays so, unless it now needs more authority than settled it.
    fn require(&mut self, requirement: &Requirement, gate: &str) {
        if self.state == ItemState::Retained {
            self.state = self
                .answer
                .as_ref()
                .map_or(ItemState::Unresolved, |answer| answer.state());
        }
        let needs_more = match self.state {
            ItemState::Inferred => requirement.authority > Authority::Delegable,
            ItemState::Accepted => {
                requirement.authority == Authority::Policy
                    && self.requirement.authority != Authority::Policy
            }
            ItemState::Asked => requirement.authority > self.requirement.authority,
            ItemState::Deferred => requirement.defer_until != self.requirement.defer_until,
            _ => false,
        };
        if needs_more {
            self.state = ItemState::Unresolved;
        }
        (
            self.requirement,
            self.gate,
            self.required,
            self.from_profile,
        ) = (requirement.clone(), gate.to_owned(), true, true);
    }
}

impl Plan {
    pub fn start(
        team_id: TeamId,
        id: PlanId,
        tag: String,
        start: Start,
        by: &str,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let name =
            |name: &String| text::exact("project", &text::one_line(name), domain::limits::NAME);
        settings.admit(&domain::Request {
            channel: start.channel.clone(),
            ..domain::Request::default()
        })?;
        let mut plan = Self {
            id,
            team_id,
            goal: text::exact("goal", &start.goal, limits::GOAL)?,
            project: start.project.as_ref().map(name).transpose()?,
            channel: start.channel,
            run: format!("plan-{}-{}", id.0, tag[..6].to_lowercase()),
            tag,
            state: Stage::Planning,
            revision: 1,
            contents: Contents {
                mode: start.mode,
                ..Contents::default()
            },
            question: None,
            routing: start.routing,
            inputs: Vec::new(),
            working: true,
            failure: None,
            turns: 0,
            launch: None,
            started_by: by.to_owned(),
            created_at: now,
            heard: BTreeMap::new(),
        };
        plan.adopt(settings.profile(start.profile.as_deref().unwrap_or(DEFAULT_PROFILE))?)?;
        start
            .sources
            .into_iter()
            .try_for_each(|source| plan.add_source(source))?;
        Ok(plan)
    }

    /// Has a turn follow.
    pub(super) fn wake(&mut self) {
        (self.working, self.failure) = (true, None);
    }

    pub fn preview(&self, profile: &Profile) -> Preview {
        let required = |key: &str| {
            self.contents
                .item(key)
                .is_some_and(|item| item.from_profile && item.required)
        };
        let (kept, added): (Vec<_>, Vec<_>) = profile
            .requirements()
            .map(|(_, it)| it)
            .partition(|it| required(&it.key));
        let removed = self
            .contents
            .items
            .iter()
            .filter(|it| required(it.key()) && kept.iter().all(|kept| kept.key != it.key()));
        let titles = |all: Vec<&Requirement>| all.into_iter().map(|it| it.title.clone()).collect();
        let removed = titles(removed.map(|item| &item.requirement).collect());
        Preview {
            profile: profile.name.clone(),
            revision: self.revision,
            added: titles(added),
            removed,
            kept: titles(kept),
        }
    }

    /// Deletes nothing: what is no longer required is retained.
    fn adopt(&mut self, profile: &Profile) -> Result<(), Refusal> {
        let contents = &mut self.contents;
        (contents.profile, contents.gates) = (
            profile.name.clone(),
            profile.gates.iter().map(|gate| gate.name.clone()).collect(),
        );
        for item in &mut contents.items {
            if item.from_profile && profile.requirements().all(|(_, it)| it.key != item.key()) {
                item.answer = item.standing_answer().cloned();
                (item.state, item.required) = (ItemState::Retained, false);
            }
            if !contents.gates.contains(&item.gate) {
                item.gate = LAUNCH.to_owned();
            }
            if item.state == ItemState::Deferred
                && item
                    .deferral
                    .as_ref()
                    .is_some_and(|it| !contents.gates.contains(&it.gate))
            {
                item.state = ItemState::Unresolved;
            }
            if !item.from_profile {
                item.requirement.defer_until = contents.gates.last().cloned();
            }
        }
        for (gate, requirement) in profile.requirements() {
            match contents.item_mut(&requirement.key) {
                Some(item) => item.require(requirement, gate),
                None => contents.items.push(Item::new(requirement.clone(), gate)),
            }
        }
        self.question.take_if(|open| {
            contents
                .item(&open.item)
                .is_some_and(|it| matches!(it.state, ItemState::Retained | ItemState::Unresolved))
        });
        if contents.items.len() > 2 * limits::ITEMS {
            return Err(Refusal::invalid(
                "profile",
                format!("the plan would have over {} items", 2 * limits::ITEMS),
            ));
        }
        Ok(())
    }

    fn add_source(&mut self, source: Document) -> Result<(), Refusal> {
        let name = text::exact("name", &text::one_line(&source.name), limits::TITLE)?;
        let sources = &mut self.contents.sources;
        sources.retain(|other| other.name != name);
        let room = limits::SOURCE_TEXT
            .saturating_sub(sources.iter().map(|it| it.text.chars().count()).sum());
        if sources.len() >= limits::SOURCES || source.text.chars().count() > room {
            return Err(Refusal::invalid(
                "text",
                format!(
                    "a plan takes {} sources, of {} characters together",
                    limits::SOURCES,
                    limits::SOURCE_TEXT
                ),
            ));
        }
        sources.push(Document {
            name,
            text: text::exact("text", &text::safe(&source.text), usize::MAX)?,
        });
        Ok(())
    }

    fn seen(&self, revision: u32) -> Result<(), Refusal> {
        let changed = || {
            Refusal::Conflict(format!(
                "{} has changed since revision {revision}, so nothing was done. Look at it again.",
                self.id
            ))
        };
        (revision == self.revision)
            .then_some(())
            .ok_or_else(changed)
    }

    /// The caller discards the plan if this fails.
    fn change(
        &mut self,
        change: Change,
        by: &str,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        match (self.state, &change) {
            (Stage::Launched, _) => {
                return Err(Refusal::Conflict(format!(
                    "{} is launched, so it is frozen.",
                    self.id
                )));
            }
            (Stage::Planning, _)
            | (
                _,
                Change::Resume {} | Change::Park {} | Change::Routing(_) | Change::Launch { .. },
            ) => {}
            (state, _) => {
                return Err(Refusal::Conflict(format!(
                    "{} is {state}. Resume it first.",
                    self.id
                )));
            }
        }
        match change {
            Change::Say(_) if self.inputs.len() >= limits::QUEUED => {
                return Err(Refusal::invalid(
                    "say",
                    format!("{} messages wait for the planner already", limits::QUEUED),
                ));
            }
            Change::Say(words) => self.inputs.push(Input {
                by: by.to_owned(),
                text: text::exact("say", &words, domain::limits::ANSWER)?,
                at: now,
            }),
            Change::Source(source) => self.add_source(source)?,
            Change::Retry {} if self.failure.is_none() => {
                return Err(Refusal::Conflict(format!(
                    "{} has no failed turn to retry.",
                    self.id
                )));
            }
            Change::Retry {} => {}
            Change::Routing(routing) => self.routing = routing,
            Change::Mode(mode) => self.contents.mode = mode,
            Change::Profile { name, revision } => self
                .seen(revision)
                .and_then(|()| self.adopt(settings.profile(&name)?))?,
            Change::First(key) => self.move_item(&key, ItemState::Unresolved, false)?,
            Change::ParkItem(key) => self.move_item(&key, ItemState::Parked, false)?,
            Change::Reopen(key) => self.move_item(&key, ItemState::Unresolved, true)?,
            Change::Park {} => (self.state, self.launch) = (Stage::Parked, None),
            Change::Resume {} => (self.state, self.launch) = (Stage::Planning, None),
            Change::Launch { revision, when } => {
                self.confirm(revision, When::read(&when, settings.zone(), now)?, by, now)?
            }
        }
        Ok(())
    }

    /// As `change`, with a turn to follow where one is needed. A turn costs money, so not every change earns one.
    pub fn changed(
        &self,
        change: Change,
        by: &str,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let mut plan = self.clone();
        let calls_for_a_turn = matches!(
            change,
            Change::Say(_) | Change::Source(_) | Change::Retry {}
        ) || matches!(change, Change::Routing(_)) && self.failure.is_some();
        plan.change(change, by, settings, now)?;
        let is_adrift =
            plan.question.is_none() && plan.failure.is_none() && plan.agenda().now.is_some();
        if plan.state == Stage::Planning && (calls_for_a_turn || is_adrift) {
            plan.wake();
        }
        Ok(plan)
    }

    fn move_item(&mut self, key: &str, to: ItemState, is_reopening: bool) -> Result<(), Refusal> {
        let item = self.known(key)?;
        let (key, state) = (item.key().to_owned(), item.state);
        if item.standing_answer().is_some() != is_reopening {
            return Err(Refusal::Conflict(format!(
                "`{key}` is {state}, so it {}.",
                if is_reopening {
                    "has no answer to reopen"
                } else {
                    "must be reopened first"
                }
            )));
        }
        self.contents.order.retain(|pinned| *pinned != key);
        if to == ItemState::Parked {
            self.question.take_if(|open| open.item == key);
        } else {
            self.contents.order.insert(0, key.clone());
        }
        if state != ItemState::Asked || to == ItemState::Parked {
            self.contents.item_mut(&key).expect("found above").state = to;
        }
        if is_reopening {
            self.reopen_dependants(&key);
        }
        Ok(())
    }

    fn confirm(
        &mut self,
        revision: u32,
        when: When,
        by: &str,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.seen(revision)?;
        let hindrance = match self.contents.current_gate() {
            Some(gate) => Some(format!("the gate `{gate}` is not passed")),
            None if !self.is_ready() => Some("a question is open".to_owned()),
            None if self.is_at_work() => Some("the planner has yet to respond".to_owned()),
            None => (!self.inputs.is_empty() && when != When::Park)
                .then(|| "the planner has not read the last message; retry the turn".to_owned()),
        };
        if let Some(why) = hindrance {
            return Err(Refusal::Conflict(format!(
                "{} is not ready to launch: {why}.",
                self.id
            )));
        }
        let launch = |at: Timestamp| {
            Some(Launch {
                revision,
                at,
                by: by.to_owned(),
            })
        };
        (self.state, self.launch) = match when {
            When::Now => (Stage::Launched, launch(now)),
            When::At(at) => (Stage::Scheduled, launch(at)),
            When::Park => (Stage::Parked, None),
        };
        Ok(())
    }
}
