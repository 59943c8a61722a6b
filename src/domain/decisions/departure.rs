//! An asker that no longer waits: an agent has gone, a person answered it at its own keyboard, or
//! its run has finished.

use super::{Decision, Transition, command::Draft, waiters::Waiting};
use crate::domain::{Agent, Refusal, limits, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Departure {
    Gone,
    /// What was answered there, as the agent reports it. That is no answer in anyone's name, so it
    /// settles nothing and is never remembered.
    Keyboard(String),
}

impl Decision {
    pub fn departure(&self) -> Option<&Departure> {
        self.departure.as_ref()
    }

    pub fn is_agent_gone(&self) -> bool {
        self.departure == Some(Departure::Gone)
    }

    pub fn is_run_finished(&self) -> bool {
        self.is_run_finished
    }

    pub fn keyboard_answer(&self) -> Option<&str> {
        match &self.departure {
            Some(Departure::Keyboard(answer)) => Some(answer),
            _ => None,
        }
    }
}

impl Draft<'_> {
    /// A question stays open, for the agent to find if it resumes. An approval is withdrawn.
    pub fn note_agent_left(&mut self, agent: &Agent) {
        if !self.decision.is_open() || self.decision.departure.is_some() {
            return;
        }
        let is_withdrawn = self.decision.is_approval()
            && (agent.withdraw_approvals || self.decision.request.tool.is_some());
        if is_withdrawn {
            let by = Some(self.author.name());
            let left =
                self.withdraw_waiters(by, |waiter| waiter.session.as_ref() == Some(&agent.session));
            if left == Waiting::Nobody {
                self.decision.departure = Some(Departure::Gone);
                self.end_as_cancelled();
            }
        } else {
            self.decision.departure = Some(Departure::Gone);
            self.record(Transition::AgentMoved);
        }
    }

    pub fn note_agent_returned(&mut self) {
        if self.decision.is_open() && self.decision.is_agent_gone() {
            self.decision.departure = None;
            self.record(Transition::AgentMoved);
        }
    }

    /// It stays open, since a later run may ask the same.
    pub fn note_run_finished(&mut self, name: &str) {
        let mut waiting = self
            .decision
            .waiters()
            .iter()
            .filter(|waiter| waiter.is_waiting());
        if self.decision.is_open() && waiting.all(|waiter| waiter.run.as_deref() == Some(name)) {
            self.decision.is_run_finished = true;
            self.record(Transition::AgentMoved);
        }
    }

    /// The keyboard came first. If chat has answered meanwhile, the record keeps both.
    pub fn note_keyboard(&mut self, answer: &str) -> Result<(), Refusal> {
        self.author.may_manage(&self.decision)?;
        if self.decision.request.session.is_none() {
            return Err(Refusal::invalid(
                "session",
                "only an agent's decision has a keyboard",
            ));
        }
        text::within("text", answer, limits::ANSWER)?;
        let departure =
            Departure::Keyboard(text::exact("text", &text::safe(answer), limits::CONTEXT)?);
        if self.decision.departure.as_ref() == Some(&departure) {
            return Ok(());
        }
        self.decision.departure = Some(departure);
        if self.decision.is_open() {
            self.end_as_cancelled();
        } else {
            self.record(Transition::AgentMoved);
        }
        Ok(())
    }
}
