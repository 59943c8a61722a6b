//! Who waits for an approval. Several askers may, and it stays open while any of them does.

use super::{Body, Decision, Transition, command::Draft};
use crate::domain::{Author, Caller, Role, Timestamp, TokenId};

/// Past this many, an approval no longer tells a token's runs apart, so that its row stays small.
const MOST_WAITERS: usize = 200;

/// A token that asked for an approval, in a run or in none.
#[derive(Clone, Debug, PartialEq)]
pub struct Waiter {
    pub token: TokenId,
    pub run: Option<String>,
    /// Set for an agent.
    pub session: Option<String>,
    /// Set once it no longer waits.
    pub withdrawal: Option<Withdrawal>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawal {
    /// Who cancelled the wait. None if the waiter's token asked for a newer subject.
    pub by: Option<String>,
    pub at: Timestamp,
}

impl Waiter {
    pub fn new(token: TokenId, run: Option<&str>) -> Self {
        Self {
            token,
            run: run.map(str::to_owned),
            session: None,
            withdrawal: None,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.withdrawal.is_none()
    }
}

impl Decision {
    pub fn waiters(&self) -> &[Waiter] {
        self.as_approval().map_or(&[], |approval| &approval.waiters)
    }

    /// How the caller's wait for this approval ended, if it did before the approval was settled.
    ///
    /// With no run named, that is once none of the token's runs waits. A token that never waited
    /// in the run that it names is told of that run as a whole.
    pub fn withdrawal_of(&self, caller: &Caller, run: Option<&str>) -> Option<&Withdrawal> {
        let mut waiters: Vec<&Waiter> = self.waiters().iter().collect();
        let is_own = |waiter: &&Waiter| waiter.token == caller.token.id;
        if run.is_some() {
            waiters.retain(|waiter| waiter.run.as_deref() == run);
        }
        if run.is_none() || waiters.iter().any(is_own) {
            waiters.retain(is_own);
        }
        if waiters.iter().any(|waiter| waiter.is_waiting()) {
            return None;
        }
        waiters.last()?.withdrawal.as_ref()
    }

    /// Whether the token asked it, or has asked for the identical approval since.
    pub fn was_asked_by(&self, caller: &Caller) -> bool {
        let token = caller.token.id;
        self.asker.token() == Some(token)
            || self.waiters().iter().any(|waiter| waiter.token == token)
    }
}

impl Draft<'_> {
    /// A settled approval is joined only to lift an earlier withdrawal, which would hide its verdict.
    pub fn join(&mut self, run: Option<&str>, session: Option<&str>) {
        let Author::Token(caller) = self.author else {
            return;
        };
        if !self.decision.is_open() && self.decision.withdrawal_of(caller, run).is_none() {
            return;
        }
        let Body::Approval(approval) = &mut self.decision.body else {
            return;
        };
        let mut new = Waiter::new(caller.token.id, run);
        new.session = session.map(str::to_owned);
        let waiters = &mut approval.waiters;
        if waiters.contains(&new) {
            return;
        }
        waiters.retain(|old| {
            old.token != new.token || old.run != new.run || old.session != new.session
        });
        if waiters.len() >= MOST_WAITERS {
            new.run = None;
            new.session = None;
            waiters.retain(|old| old.token != new.token || old.run.is_some());
        }
        waiters.push(new);
        self.record(Transition::WaiterJoined);
        if std::mem::take(&mut self.decision.is_run_finished) {
            self.record(Transition::AgentMoved);
        }
    }

    /// Whoever waits for a newer subject no longer waits for this one. An admin's ends every wait.
    pub fn outdate(&mut self, newer: &Decision) {
        let decision = &self.decision;
        let is_of_no_earlier_build = newer
            .request
            .order
            .is_some_and(|order| decision.request.order >= Some(order));
        let is_outdated = decision.is_approval()
            && decision.id < newer.id
            && !is_of_no_earlier_build
            && decision.request.subject != newer.request.subject;
        if !is_outdated || !decision.is_open() {
            return;
        }
        let is_admin =
            matches!(self.author, Author::Token(caller) if caller.token.role == Role::Admin);
        let has_moved_on = |waiter: &Waiter| {
            let mut of_newer = newer.waiters().iter();
            is_admin || of_newer.any(|other| other.token == waiter.token)
        };
        if self.withdraw_waiters(None, has_moved_on) == Waiting::Nobody {
            if let Body::Approval(approval) = &mut self.decision.body {
                approval.successor = Some(newer.id);
            }
            self.supersede();
        }
    }

    /// Ends the waits that `is_leaving` picks. If nobody is left, the caller ends the approval.
    pub fn withdraw_waiters(
        &mut self,
        by: Option<String>,
        is_leaving: impl Fn(&Waiter) -> bool,
    ) -> Waiting {
        let Body::Approval(approval) = &mut self.decision.body else {
            return Waiting::Nobody;
        };
        let mut has_anyone_left = false;
        for waiter in &mut approval.waiters {
            if waiter.is_waiting() && is_leaving(waiter) {
                waiter.withdrawal = Some(Withdrawal {
                    by: by.clone(),
                    at: self.now,
                });
                has_anyone_left = true;
            }
        }
        if !approval.waiters.iter().any(Waiter::is_waiting) {
            return Waiting::Nobody;
        }
        if has_anyone_left {
            self.record(Transition::WaiterLeft);
        }
        Waiting::Others
    }
}

/// Who is left after a withdrawal.
#[derive(PartialEq)]
pub(super) enum Waiting {
    Nobody,
    Others,
}
