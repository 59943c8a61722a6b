//! Ending a decision with no answer, and who waits for an approval.
//!
//! Several askers may wait for one approval. It stays open while any of them does.

use super::{Body, Decision, Status, Transition, Waiter, Withdrawal, command::Draft};
use crate::domain::{Author, Caller, Refusal, Request, Role};

/// Past this many, an approval no longer tells a token's runs apart, so that its row stays small.
const MOST_WAITERS: usize = 200;

impl Decision {
    /// How the caller's wait for this approval, in the run, was withdrawn. A token that never
    /// waited there is told of the run as a whole.
    pub fn withdrawal_of(&self, caller: &Caller, run: &str) -> Option<&Withdrawal> {
        let in_run = || {
            self.waiters()
                .iter()
                .filter(|waiter| waiter.run.as_deref() == Some(run))
        };
        let own = in_run().find(|waiter| waiter.token == caller.token.id);
        let waiter = own
            .or_else(|| in_run().find(|waiter| waiter.is_waiting()))
            .or_else(|| in_run().next_back())?;
        waiter.withdrawal.as_ref()
    }

    /// Whether the token asked it, or has asked for the identical approval since.
    pub fn was_asked_by(&self, caller: &Caller) -> bool {
        let token = caller.token.id;
        self.asker.token() == Some(token)
            || self.waiters().iter().any(|waiter| waiter.token == token)
    }
}

impl Draft<'_> {
    pub fn join(&mut self, run: Option<&str>) {
        if self.decision.is_open()
            && let Author::Token(caller) = self.author
            && let Body::Approval(approval) = &mut self.decision.body
        {
            let mut new = Waiter::new(caller.token.id, run);
            let waiters = &mut approval.waiters;
            if waiters.contains(&new) {
                return;
            }
            waiters.retain(|old| old.token != new.token || old.run != new.run);
            if waiters.len() >= MOST_WAITERS {
                new.run = None;
                waiters.retain(|old| old.token != new.token || old.run.is_some());
            }
            waiters.push(new);
            self.record(Transition::WaiterJoined);
        }
    }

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
        self.withdraw_waiters(|waiter| {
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
            self.withdraw_waiters(|waiter| {
                waiter.run.as_deref() == Some(name)
                    && (covers_all || waiter.token == caller.token.id)
            });
        } else if self.decision.request.run.as_deref() == Some(name)
            && (covers_all || self.decision.was_asked_by(caller))
        {
            self.end_as_cancelled();
        }
    }

    /// Ends the waits that `is_leaving` picks, and the approval with the last of them.
    fn withdraw_waiters(&mut self, is_leaving: impl Fn(&Waiter) -> bool) {
        let Body::Approval(approval) = &mut self.decision.body else {
            return;
        };
        let mut has_anyone_left = false;
        for waiter in &mut approval.waiters {
            if waiter.is_waiting() && is_leaving(waiter) {
                waiter.withdrawal = Some(Withdrawal {
                    by: self.author.name(),
                    at: self.now,
                });
                has_anyone_left = true;
            }
        }
        if !approval.waiters.iter().any(Waiter::is_waiting) {
            self.end_as_cancelled();
        } else if has_anyone_left {
            self.record(Transition::WaiterLeft);
        }
    }

    fn end_as_cancelled(&mut self) {
        let status = Status::Cancelled {
            by: self.author.name(),
            at: self.now,
        };
        self.end_round(status, Transition::Cancelled);
    }

    /// Supersedes an approval for another subject, unless that would end another token's wait.
    pub fn outdate(&mut self, newer: &Request) {
        let may_end_it = match self.author {
            Author::System => true,
            Author::Person(_) => false,
            Author::Token(caller) => {
                let mut waiting = self
                    .decision
                    .waiters()
                    .iter()
                    .filter(|waiter| waiter.is_waiting());
                caller.token.role == Role::Admin
                    || waiting.all(|waiter| waiter.token == caller.token.id)
            }
        };
        if may_end_it
            && self.decision.is_approval()
            && newer.subject != self.decision.request.subject
        {
            self.supersede();
        }
    }

    pub fn supersede(&mut self) {
        if self.decision.is_open() {
            self.end_round(Status::Superseded { at: self.now }, Transition::Superseded);
        }
    }
}
