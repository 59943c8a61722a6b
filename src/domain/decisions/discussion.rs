//! What people do short of answering: asking the asker, and handing a choice on.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, Transition, command::Draft};
use crate::domain::{Person, Principal, Refusal, Timestamp, limits, text};

/// Bounds what a pipeline in a loop can add to one decision.
const MOST_REMARKS: usize = 100;

/// How long the asker has to reply before it is chased, and then before the clock runs again.
pub(super) const UNTIL_CHASED: Duration = Duration::from_mins(30);
const UNTIL_HOLD_ENDS: Duration = Duration::from_hours(4);

/// How far the wait for an asker's reply has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    #[default]
    Begun,
    Chased,
    Ended,
}

/// An owner handed the choice to someone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub to: Principal,
    pub by: Principal,
    pub at: Timestamp,
}

/// A question to the asker, or the asker's reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    pub by: String,
    pub from_asker: bool,
    /// The agent that replied, as several may share a card.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub round: u32,
    pub text: String,
    pub at: Timestamp,
}

impl Decision {
    pub fn assignee(&self) -> Option<&Principal> {
        self.assignments().last().map(|assignment| &assignment.to)
    }

    /// Whether it is held, and the asker has not yet had all its time to reply.
    pub fn holds_its_deadline(&self) -> bool {
        self.is_held() && self.timer.hold != Hold::Ended
    }

    /// Whether a person's question has yet to be replied to.
    pub fn is_held(&self) -> bool {
        let Some(last) = self.discussion.last() else {
            return false;
        };
        self.is_open() && !last.from_asker && last.round == self.round
    }
}

impl Draft<'_> {
    pub fn assign(&mut self, to: &Person) -> Result<(), Refusal> {
        let owner = self
            .author
            .may_assign(self.settings, &self.decision.request)?;
        self.settings.may_be_handed(&self.decision.request, to)?;
        self.add_assignment(Assignment {
            to: to.id.clone(),
            by: owner.id.clone(),
            at: self.now,
        })
    }

    pub fn add_assignment(&mut self, assignment: Assignment) -> Result<(), Refusal> {
        self.decision.require_open()?;
        if self.decision.assignee() == Some(&assignment.to) {
            return Ok(());
        }
        self.decision
            .choice_mut("handed on")?
            .assignments
            .push(assignment);
        self.record(Transition::Assigned);
        Ok(())
    }

    pub fn discuss(&mut self, round: Option<u32>, question: &str) -> Result<(), Refusal> {
        self.decision
            .answerable(round.or(Some(self.decision.round)))?;
        self.require_permission()?;
        self.add_remark(self.new_remark(question.to_owned(), false))
    }

    pub fn reply(&mut self, reply: &str) -> Result<(), Refusal> {
        self.author.may_manage(&self.decision)?;
        self.add_remark(self.new_remark(text::safe(reply), true))
    }

    /// The asker's time to reply has passed.
    pub fn chase(&mut self) {
        let timer = &mut self.decision.timer;
        if timer.hold == Hold::Begun {
            timer.hold = Hold::Chased;
            timer.remind_at = Some(
                self.settings
                    .in_hours(self.now + UNTIL_HOLD_ENDS, Duration::ZERO),
            );
            self.record(Transition::Chased);
        } else {
            timer.hold = Hold::Ended;
            timer.start(self.settings, self.now);
            self.record(Transition::HoldEnded);
        }
    }

    fn new_remark(&self, text: String, from_asker: bool) -> Remark {
        let request = &self.decision.request;
        let mut agent = None;
        if from_asker && request.session.is_some() {
            agent = request.agent.clone();
        }
        Remark {
            by: self.author.name(),
            agent,
            from_asker,
            round: self.decision.round,
            text,
            at: self.now,
        }
    }

    /// A person's question stops the clock, and the asker's reply starts it afresh.
    pub fn add_remark(&mut self, mut remark: Remark) -> Result<(), Refusal> {
        self.decision.require_open()?;
        if self.decision.discussion.len() >= MOST_REMARKS {
            let problem = format!(
                "{} is at the limit of {MOST_REMARKS} remarks",
                self.decision.id
            );
            return Err(Refusal::invalid("text", problem));
        }
        remark.text = text::exact("text", &remark.text, limits::ANSWER)?;
        remark.round = self.decision.round;
        let transition = if remark.from_asker {
            // A reply from another asker on the card must not let silence decide for this one.
            if self.decision.is_held() && self.author.may_manage(&self.decision).is_ok() {
                self.decision.timer.start(self.settings, self.now);
            }
            Transition::Replied
        } else {
            self.decision.timer.hold(self.now);
            Transition::Discussed
        };
        self.decision.discussion.push(remark);
        self.record(transition);
        Ok(())
    }
}
