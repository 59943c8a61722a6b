//! One session of an agent, as it last described itself.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Author, Decision, DecisionId, Erase, Erasure, NoticeId, Offers, Period, Refusal, Resolution,
    Settings, Timestamp, TokenId, fingerprint, limits, nickname, text, words,
};

/// How long an agent that has promised nothing may be silent before it counts as gone.
const USUAL_SILENCE: Period = Period::seconds(2 * 3_600);
/// A check-in that brings no news is stored at most this often, since one comes with each tool call.
const STORE_EVERY: Duration = Duration::from_secs(15);
const MOST_MESSAGES: usize = 20;
const MOST_READ: usize = 200;

/// Made of the token and the session, so that no token can speak for another's agent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AgentId(pub String);

words! {
    AgentState { Waiting = "waiting", Working = "working", Finished = "finished", Gone = "gone" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: AgentId,
    pub session: String,
    pub name: String,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub task: Option<String>,
    /// As it was reported. Whether it waits is read from its decisions.
    pub state: AgentState,
    pub seen_at: Timestamp,
    /// How long it may be silent. None once it has left.
    pub back_within: Option<Period>,
    pub withdraw_approvals: bool,
    /// Those that it has yet to hear.
    pub messages: Vec<Message>,
    pub messages_sent: u32,
    /// For each open decision, how many of its remarks the agent has heard.
    pub remarks_heard: BTreeMap<DecisionId, usize>,
    /// For each decision that it has not picked up, the round whose answer it has been told.
    pub answers_heard: BTreeMap<DecisionId, u32>,
    /// The answers that it was shown without asking, as by `recall`.
    pub read: BTreeMap<DecisionId, ReadAnswer>,
    #[serde(default)]
    pub offers: Offers,
}

/// What has become of an answer that an agent read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReadAnswer {
    Stands,
    Overruled,
    /// It was overruled, and the agent has heard.
    Told,
}

/// An owner's words to an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub number: u32,
    pub by: String,
    pub by_name: Option<String>,
    pub text: String,
}

/// What an agent says of itself. What is left out stays as it was.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CheckIn {
    pub name: Option<String>,
    pub project: Option<String>,
    pub branch: Option<String>,
    /// The first that is given is kept.
    pub task: Option<String>,
    pub state: Option<AgentState>,
    /// It has left if it does not check in again within this time. `0s` says that it is leaving now.
    pub back_within: Option<Period>,
    /// Whether all its approvals are withdrawn once it has left. Those of a tool always are.
    pub withdraw_approvals: bool,
    /// The notices that have reached the agent.
    pub heard: Vec<NoticeId>,
    /// The decisions whose answers it has been shown, so that it hears if one is overruled.
    pub read: Vec<DecisionId>,
}

impl AgentId {
    pub fn of(token: TokenId, session: &str) -> Self {
        Self(fingerprint(&(token, session)))
    }
}

impl Decision {
    pub fn agent_id(&self) -> Option<AgentId> {
        let session = self.request().session.as_ref()?;
        Some(AgentId::of(self.asker().token()?, session))
    }
}

impl Agent {
    pub fn new(token: TokenId, session: &str, now: Timestamp) -> Self {
        Self {
            id: AgentId::of(token, session),
            session: session.to_owned(),
            name: nickname(session),
            project: None,
            branch: None,
            task: None,
            state: AgentState::Working,
            seen_at: now,
            back_within: Some(USUAL_SILENCE),
            withdraw_approvals: false,
            messages: Vec::new(),
            messages_sent: 0,
            remarks_heard: BTreeMap::new(),
            answers_heard: BTreeMap::new(),
            read: BTreeMap::new(),
            offers: Offers::default(),
        }
    }

    pub fn has_left(&self) -> bool {
        self.back_within.is_none()
    }

    /// When its silence would mean that it has left.
    pub fn due_at(&self) -> Option<Timestamp> {
        Some(self.seen_at + self.back_within?.duration())
    }

    /// The agent as the check-in leaves it. It is equal to this one if nothing needs storing.
    pub fn after(&self, check_in: &CheckIn, now: Timestamp) -> Result<Self, Refusal> {
        let mut agent = self.clone();
        agent.describe(check_in)?;
        agent.hear(&check_in.heard);
        agent.note_read(&check_in.read);
        match check_in.state {
            Some(AgentState::Working | AgentState::Waiting) => {
                agent.state = AgentState::Working;
                agent.back_within.get_or_insert(USUAL_SILENCE);
            }
            // A session that has ended well is not gone, whatever its other processes report.
            Some(AgentState::Gone) if self.state == AgentState::Finished => {}
            Some(state) => agent.state = state,
            // It was taken for gone, and has only been out of reach.
            None if self.state == AgentState::Gone => {
                agent.state = AgentState::Working;
                agent.back_within = Some(USUAL_SILENCE);
            }
            None => {}
        }
        if check_in.back_within.is_some() && !agent.has_left() {
            agent.back_within = check_in.back_within;
        }
        if agent.state == AgentState::Gone || agent.back_within == Some(Period::seconds(0)) {
            agent.leave();
        }
        let is_stale = !agent.has_left() && now >= self.seen_at + STORE_EVERY;
        if agent != *self || is_stale {
            agent.seen_at = now;
        }
        Ok(agent)
    }

    fn describe(&mut self, check_in: &CheckIn) -> Result<(), Refusal> {
        if let Some(name) = &check_in.name {
            self.name = text::name("name", name)?;
        }
        if let Some(project) = &check_in.project {
            self.project = Some(text::name("project", project)?);
        }
        if let Some(branch) = &check_in.branch {
            self.branch = Some(text::name("branch", branch)?);
        }
        if let Some(task) = &check_in.task {
            text::within("task", task, limits::NAME)?;
            self.task.get_or_insert(text::one_line(&text::safe(task)));
        }
        self.withdraw_approvals |= check_in.withdraw_approvals;
        Ok(())
    }

    fn hear(&mut self, heard: &[NoticeId]) {
        for notice in heard {
            match *notice {
                NoticeId::Message(number) => {
                    self.messages.retain(|message| message.number != number);
                }
                NoticeId::Answer { id, round } => {
                    self.answers_heard.insert(id, round);
                }
                NoticeId::Question { id, remarks } => {
                    self.remarks_heard.insert(id, remarks);
                }
                // For a decision of its own, that is noted on the decision.
                NoticeId::Overrule { id, .. } => {
                    if let Some(answer @ ReadAnswer::Overruled) = self.read.get_mut(&id) {
                        *answer = ReadAnswer::Told;
                    }
                }
            }
        }
        while self.remarks_heard.len() > MOST_MESSAGES {
            self.remarks_heard.pop_first();
        }
        while self.answers_heard.len() > MOST_READ {
            self.answers_heard.pop_first();
        }
    }

    pub fn note_read(&mut self, ids: &[DecisionId]) {
        for id in ids {
            self.read.entry(*id).or_insert(ReadAnswer::Stands);
        }
        while self.read.len() > MOST_READ {
            self.read.pop_first();
        }
    }

    /// Returns whether it had read the answer that has just been overruled.
    pub fn note_overrule(&mut self, id: DecisionId) -> bool {
        let Some(answer) = self.read.get_mut(&id) else {
            return false;
        };
        *answer = ReadAnswer::Overruled;
        true
    }

    /// The answers that it read, and of whose overrule it has yet to hear.
    pub fn outdated_reading(&self) -> BTreeSet<DecisionId> {
        let all = self.read.iter();
        let overruled = all.filter(|(_, answer)| **answer == ReadAnswer::Overruled);
        overruled.map(|(id, _)| *id).collect()
    }

    /// It has said goodbye, or has been silent for too long.
    pub fn leave(&mut self) {
        self.back_within = None;
        if self.state != AgentState::Finished {
            self.state = AgentState::Gone;
        }
    }

    /// Its program runs an edited command without telling the model, which would believe that its own ran.
    pub fn note_amendment(&mut self, given: &Resolution) {
        let (Some(amended), Some(by)) = (&given.amended, &given.by) else {
            return;
        };
        self.messages_sent += 1;
        self.messages.push(Message {
            number: self.messages_sent,
            by: by.clone(),
            by_name: given.by_name.clone(),
            text: format!(
                "I edited your command before I approved it. This ran in its place:\n{amended}"
            ),
        });
    }

    pub fn add_message(
        &mut self,
        text: &str,
        author: &Author,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        author.may_instruct_agents(settings)?;
        if self.messages.len() >= MOST_MESSAGES {
            let problem = format!(
                "{} has yet to hear the limit of {MOST_MESSAGES} messages",
                self.name
            );
            return Err(Refusal::invalid("text", problem));
        }
        let text = text::exact("text", text, limits::ANSWER)?;
        self.messages_sent += 1;
        self.messages.push(Message {
            number: self.messages_sent,
            by: author.name(),
            by_name: author.display_name(),
            text,
        });
        Ok(())
    }

    /// Its state, given the decisions that it has yet to collect.
    pub fn state_with(&self, awaited: &[Decision]) -> AgentState {
        if self.state == AgentState::Working && awaited.iter().any(Decision::is_open) {
            return AgentState::Waiting;
        }
        self.state
    }
}

impl Erase for Agent {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            messages,
            id: _,
            session: _,
            name: _,
            project: _,
            branch: _,
            // The agent reported it, and names no author.
            task: _,
            state: _,
            seen_at: _,
            back_within: _,
            withdraw_approvals: _,
            messages_sent: _,
            remarks_heard: _,
            answers_heard: _,
            read: _,
            // The agent wrote these questions.
            offers: _,
        } = self;
        messages.retain(|message| !erasure.is_the_person(&message.by));
    }
}
