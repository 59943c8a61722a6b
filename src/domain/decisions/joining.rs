//! A choice that names a precedent with `same_as`. It takes the precedent's answer, or waits for it
//! on the precedent's card. There it is a joiner.

use super::{Body, Decision, Transition, command::Draft};
use crate::domain::{DecisionId, Refusal};

/// A card lists this many joiners, so any more get cards of their own.
pub const MOST_JOINERS: usize = 20;

impl Decision {
    /// The open precedent on whose card it was put.
    pub fn joined(&self) -> Option<DecisionId> {
        self.as_choice()?.joined
    }

    pub fn is_joiner(&self) -> bool {
        self.joined().is_some()
    }

    /// Whether another choice has ever joined its card by naming it.
    pub fn has_joiners(&self) -> bool {
        self.as_choice().is_some_and(|choice| choice.has_joiners)
    }
}

impl Draft<'_> {
    pub fn join_precedent(&mut self, precedent: &Decision) {
        if let Body::Choice(choice) = &mut self.decision.body {
            choice.joined = Some(precedent.id);
        }
        self.join_card_of(precedent);
    }

    pub fn take_joiner(&mut self) {
        if let Body::Choice(choice) = &mut self.decision.body
            && !choice.has_joiners
        {
            choice.has_joiners = true;
            self.record(Transition::Listed);
        }
    }

    pub fn split_off(&mut self) -> Result<(), Refusal> {
        self.require_permission()?;
        self.decision.require_open()?;
        if !self.decision.is_joiner() {
            let why = format!("{} is on no other question's card.", self.decision.id);
            return Err(Refusal::Conflict(why));
        }
        self.leave_card(None);
        Ok(())
    }

    /// A person has answered the card that it joined. The leader may be another sharer than the one
    /// that it named, and it is the leader that could be overruled.
    pub fn follow_precedent(&mut self, leader: &Decision) {
        let may_take = self.require_permission().is_ok() && self.may_follow(leader);
        match leader.quoted(leader.id) {
            Some(resolution) if may_take => self.resolve(resolution, Transition::Resolved),
            _ => self.leave_card(None),
        }
    }

    /// Leaves the card, unless it still asks the precedent's question and the rules still allow that.
    pub fn check_joined(&mut self, shown: &Decision) {
        // Its question has stood on the card for all of its wait, so the deadline is about to settle it.
        if self
            .decision
            .default_due()
            .is_some_and(|due| due <= self.now)
        {
            return;
        }
        if shown.is_joiner() || self.decision.last_failure().is_some() || !self.may_follow(shown) {
            self.leave_card(None);
        }
    }

    fn may_follow(&self, precedent: &Decision) -> bool {
        [&self.decision, precedent].iter().all(|decision| {
            let request = self.settings.raised(&decision.request);
            request.why_no_precedent().is_none()
        })
    }
}
