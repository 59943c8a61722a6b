//! Erasing a decision as an event shows it.

use crate::{
    domain::{Erase, Erasure, Resolution},
    wire::{Decision, History, StandingApproval},
};

impl Erase for Decision {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            resolution,
            history,
            id: _,
            team: _,
            state: _,
            round: _,
            request: _,
            approved: _,
            cancelled_by: _,
            token_id: _,
            asked_by: _,
            shares: _,
            created_at: _,
            deadline_at: _,
            settled_at: _,
            picked_up_at: _,
            delivery: _,
        } = self;
        resolution.erase(erasure);
        history.erase(erasure);
    }

    /// The person wrote all of a decision that they asked. Nor may an event give the mark of an
    /// erasure as an answer.
    fn must_be_deleted(&self, erasure: &Erasure) -> bool {
        let is_the_asker = self.asked_by.iter().any(|by| erasure.is_the_person(by));
        is_the_asker || self.resolution.as_ref().is_some_and(Resolution::is_erased)
    }
}

impl Erase for History {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            rounds,
            assignments,
            discussion,
            outcome,
            approvals,
            reviewed,
            asked_again,
            similar,
            habits,
            standing_approvals,
            agent_gone: _,
            at_keyboard: _,
            superseded_by: _,
            could_answer: _,
            batch: _,
            plan: _,
            review: _,
            picks: _,
            editing: _,
        } = self;
        rounds.erase(erasure);
        assignments.erase(erasure);
        discussion.erase(erasure);
        outcome.erase(erasure);
        approvals.erase(erasure);
        reviewed.erase(erasure);
        standing_approvals.erase(erasure);
        erasure.drop_asked_again(asked_again);
        erasure.drop_hints(similar);
        erasure.drop_habits(habits);
    }
}

impl Erase for StandingApproval {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            by,
            by_name,
            decision: _,
            covers: _,
            folder: _,
            scope: _,
            within: _,
            at: _,
            until: _,
            revoked_by: _,
            revoked_at: _,
        } = self;
        if erasure.is_the_person(by) {
            *by_name = None;
        }
    }
}
