//! Ending a decision with no answer.

use super::{Status, Transition, Waiter, command::Draft, waiters::Waiting};
use crate::domain::{Author, Refusal, Role};

impl Draft<'_> {
    pub fn cancel(&mut self, only_run: Option<&str>) -> Result<(), Refusal> {
        let Author::Token(caller) = self.author else {
            self.author.may_withdraw(self.settings, &self.decision)?;
            self.decision.require_open()?;
            self.end_as_cancelled();
            return Ok(());
        };
        if !self.decision.was_asked_by(caller) {
            self.author.may_manage(&self.decision)?;
        }
        // A client whose reply was lost sends its request again.
        if let Status::Cancelled { .. } = self.decision.status {
            return Ok(());
        }
        self.decision.require_open()?;
        if !self.decision.is_approval() {
            self.end_as_cancelled();
            return Ok(());
        }
        self.cancel_waits(|waiter| {
            let is_theirs = caller.token.role == Role::Admin || waiter.token == caller.token.id;
            is_theirs && (only_run.is_none() || waiter.run.as_deref() == only_run)
        });
        Ok(())
    }

    /// An `ask` token withdraws only what it asked in the run. One that may answer withdraws it all.
    pub fn cancel_with_run(&mut self, name: &str) {
        let Author::Token(caller) = self.author else {
            return;
        };
        if !self.decision.is_open() {
            return;
        }
        let covers_all = caller.token.role >= Role::Answer;
        if self.decision.is_approval() {
            self.cancel_waits(|waiter| {
                waiter.run.as_deref() == Some(name)
                    && (covers_all || waiter.token == caller.token.id)
            });
        } else if self.decision.request.run.as_deref() == Some(name)
            && (covers_all || self.decision.was_asked_by(caller))
        {
            self.end_as_cancelled();
        }
    }

    /// Cancels the waits that `is_leaving` picks, and the approval with the last of them.
    fn cancel_waits(&mut self, is_leaving: impl Fn(&Waiter) -> bool) {
        if self.withdraw_waiters(Some(self.author.name()), is_leaving) == Waiting::Nobody {
            self.end_as_cancelled();
        }
    }

    pub fn end_as_cancelled(&mut self) {
        let status = Status::Cancelled {
            by: self.author.name(),
            at: self.now,
        };
        self.end_round(status, Transition::Cancelled);
    }

    pub fn supersede(&mut self) {
        if self.decision.is_open() {
            self.end_round(Status::Superseded { at: self.now }, Transition::Superseded);
        }
    }
}
