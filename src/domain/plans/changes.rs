//! Starting a plan, and the changes that people make to it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Contents, Document, Input, Item, ItemState, LAUNCH, Plan, PlanId, RUN_PREFIX, Requirement,
    Routing, Stage, Style, When, limits, refuse,
};
use crate::domain::{
    self, Authority, Channel, Refusal, Request, Settings, TeamId, Timestamp, text,
};

const DEFAULT_PROFILE: &str = "product";
/// How much of the plan's random tag goes into the name of its run, so that no pipeline has it yet.
const TAG_IN_RUN_NAME: usize = 6;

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
    /// Takes a failed turn again or, after the launch, has work that failed run again.
    Retry {},
    /// Has a worker start the launched work again, though this one of the `jobs` has not ended.
    Restart {
        job: u32,
    },
    Routing(Routing),
    Mode(Style),
    Profile {
        name: String,
        revision: u32,
    },
    /// Moves an item to the front, from wherever it is.
    First(String),
    ParkItem(String),
    /// Adds an item with this title, which an owner must settle before the launch.
    Add(String),
    /// Leaves an item for the last gate that it may wait for.
    Defer(String),
    Reopen(String),
    Park {},
    Resume {},
    Launch {
        revision: u32,
        when: String,
    },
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
        settings.admit(&Request {
            channel: start.channel.clone(),
            ..Request::default()
        })?;
        let goal = text::exact("goal", &start.goal, limits::GOAL)?;
        let project = match &start.project {
            Some(name) => Some(text::name("project", name)?),
            None => None,
        };
        let mut plan = Self {
            id,
            team_id,
            goal,
            project,
            channel: start.channel,
            run: format!(
                "{RUN_PREFIX}{}-{}",
                id.0,
                tag[..TAG_IN_RUN_NAME].to_lowercase()
            ),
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
            jobs: Vec::new(),
            readings: Vec::new(),
            reopened: Vec::new(),
            has_new_source: false,
            started_by: by.to_owned(),
            created_at: now,
            heard: BTreeMap::new(),
        };
        plan.adopt(settings.profile(start.profile.as_deref().unwrap_or(DEFAULT_PROFILE))?)?;
        for source in start.sources {
            plan.contents.add_source(source)?;
        }
        Ok(plan)
    }

    /// The plan after a change. A turn costs money, so one follows only where it is needed.
    pub fn changed(
        &self,
        change: Change,
        by: &str,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        self.check_stage(&change)?;
        let calls_for_a_turn = match change {
            Change::Say(_) | Change::Source(_) | Change::Retry {} => true,
            Change::Routing(_) => self.failure.is_some(),
            _ => false,
        };
        let mut plan = self.clone();
        plan.make_change(change, by, settings, now)?;
        let lacks_a_question =
            plan.question.is_none() && plan.failure.is_none() && plan.agenda().now.is_some();
        if plan.state == Stage::Planning && (calls_for_a_turn || lacks_a_question) {
            plan.wake();
        }
        Ok(plan)
    }

    fn check_stage(&self, change: &Change) -> Result<(), Refusal> {
        let leaves_contents_alone = matches!(
            change,
            Change::Resume {} | Change::Park {} | Change::Routing(_) | Change::Launch { .. }
        );
        match self.state {
            Stage::Planning => Ok(()),
            Stage::Launched if matches!(change, Change::Retry {} | Change::Restart { .. }) => {
                Ok(())
            }
            Stage::Launched => refuse(format!("{} is launched, so it is frozen.", self.id)),
            Stage::Parked | Stage::Scheduled if leaves_contents_alone => Ok(()),
            stage => refuse(format!("{} is {stage}. Resume it first.", self.id)),
        }
    }

    /// A refusal may leave the plan half changed, so the caller works on a copy.
    fn make_change(
        &mut self,
        change: Change,
        by: &str,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        match change {
            Change::Say(words) => self.queue_input(&words, by, now)?,
            Change::Source(source) => {
                self.contents.add_source(source)?;
                self.has_new_source = true;
            }
            Change::Retry {} if self.state == Stage::Launched => self.run_again()?,
            Change::Retry {} => {
                if self.failure.is_none() {
                    return refuse(format!("{} has no failed turn to retry.", self.id));
                }
            }
            Change::Restart { job } => self.restart(job)?,
            Change::Routing(routing) => self.routing = routing,
            Change::Mode(mode) => self.contents.mode = mode,
            Change::Profile { name, revision } => {
                self.check_revision(revision)?;
                self.adopt(settings.profile(&name)?)?;
            }
            Change::First(key) => {
                let key = self.unsettled_key(&key)?;
                self.put_first(&key);
            }
            Change::ParkItem(key) => self.park_item(&key)?,
            Change::Add(title) => self.add_own_item(title)?,
            Change::Defer(key) => self.defer_own(&key)?,
            Change::Reopen(key) => self.reopen_item(&key)?,
            Change::Park {} => self.call_off_launch(Stage::Parked),
            Change::Resume {} => self.call_off_launch(Stage::Planning),
            Change::Launch { revision, when } => {
                let when = When::read(&when, settings.zone(), now)?;
                self.confirm(revision, when, by, now)?;
            }
        }
        Ok(())
    }

    fn queue_input(&mut self, words: &str, by: &str, now: Timestamp) -> Result<(), Refusal> {
        if self.inputs.len() >= limits::QUEUED {
            let problem = format!("{} messages wait for the planner already", limits::QUEUED);
            return Err(Refusal::invalid("say", problem));
        }
        self.inputs.push(Input {
            by: by.to_owned(),
            author_id: None,
            text: text::exact("say", words, domain::limits::ANSWER)?,
            at: now,
        });
        Ok(())
    }

    /// The key of the named item, which must have no standing answer.
    fn unsettled_key(&self, named: &str) -> Result<String, Refusal> {
        let item = self.known(named)?;
        let key = item.key();
        if item.standing_answer().is_some() {
            return refuse(format!(
                "`{key}` is {}, so it must be reopened first.",
                item.state
            ));
        }
        Ok(key.to_owned())
    }

    fn put_first(&mut self, key: &str) {
        self.contents.unpin(key);
        self.contents.order.insert(0, key.to_owned());
        if let Some(item) = self.contents.item_mut(key)
            && item.state != ItemState::Asked
        {
            item.state = ItemState::Unresolved;
        }
    }

    fn park_item(&mut self, named: &str) -> Result<(), Refusal> {
        let key = self.unsettled_key(named)?;
        self.contents.unpin(&key);
        self.drop_question_about(&key);
        self.contents.item_mut(&key).expect("found above").state = ItemState::Parked;
        Ok(())
    }

    fn add_own_item(&mut self, title: String) -> Result<(), Refusal> {
        let mut keys = (1..).map(|number| format!("added_{number}"));
        let key = keys
            .find(|key| self.contents.item(key).is_none())
            .expect("there are few items");
        let requirement = Requirement {
            key,
            title,
            authority: Authority::Owner,
            ..Requirement::default()
        };
        self.add_item(requirement)?.required = true;
        Ok(())
    }

    /// The gate that the item can be left for, if that is after the one that is being worked on.
    pub fn later_gate_for<'a>(&self, item: &'a Item) -> Option<&'a str> {
        let contents = &self.contents;
        let last = item.requirement.defer_until.as_deref()?;
        let is_later =
            contents.position(last) > contents.position(contents.current_gate().unwrap_or(LAUNCH));
        (is_later && matches!(item.state, ItemState::Unresolved | ItemState::Asked)).then_some(last)
    }

    fn defer_own(&mut self, named: &str) -> Result<(), Refusal> {
        let item = self.known(named)?;
        let Some(gate) = self.later_gate_for(item).map(str::to_owned) else {
            return refuse(format!(
                "“{}” cannot be left for later.",
                item.requirement.title
            ));
        };
        let key = item.key().to_owned();
        self.contents.unpin(&key);
        self.defer(&key, &gate, "An owner left it open")
    }

    /// The key of the named item, which must have a standing answer.
    pub(super) fn settled_key(&self, named: &str) -> Result<String, Refusal> {
        let item = self.known(named)?;
        let key = item.key();
        if item.standing_answer().is_none() {
            return refuse(format!(
                "`{key}` is {}, so it has no answer to reopen.",
                item.state
            ));
        }
        Ok(key.to_owned())
    }

    fn reopen_item(&mut self, named: &str) -> Result<(), Refusal> {
        let key = self.settled_key(named)?;
        self.put_first(&key);
        self.reopen_dependants(&key);
        Ok(())
    }
}
