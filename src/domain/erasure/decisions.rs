//! Erasing decisions, and the runs and memories that hold their answers.

use super::{Erase, Erasure};
use crate::domain::{Decision, Memory, Run, State, Trail};

/// Stands as whoever cancelled a decision that lost its answer.
const CANCELLED_BY: &str = "erasure";

impl Erase for Decision {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            resolution,
            trail,
            state,
            cancelled_by,
            team: _,
            id: _,
            tag: _,
            asked_by: _,
            request: _,
            round: _,
            timer: _,
            shares: _,
            share_key: _,
            created_at: _,
            settled_at: _,
            picked_up_at: _,
        } = self;
        trail.erase(erasure);
        resolution.erase(erasure);
        // It is cancelled, so that no pipeline ever takes the mark for an answer.
        if resolution.as_ref().is_some_and(|answer| answer.is_erased()) {
            *resolution = None;
            *state = State::Cancelled;
            *cancelled_by = Some(CANCELLED_BY.to_owned());
        }
    }

    /// All of a decision that the person asked is their words, and no pipeline waits for it.
    fn must_be_deleted(&self, erasure: &Erasure) -> bool {
        erasure.is_the_asker(self)
    }
}

impl Erase for Trail {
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
        erasure.drop_asked_again(asked_again);
        erasure.drop_hints(similar);
        erasure.drop_habits(habits);
    }
}

impl Erase for Run {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            planned,
            failed,
            // Imported preferences name no author.
            preferences: _,
            name: _,
            created_by: _,
            set_at: _,
            mode: _,
            preferences_trusted: _,
            preferences_always: _,
            replays: _,
            just_decide: _,
            deadline: _,
            finished_at: _,
            overruled: _,
        } = self;
        for settled in planned.values_mut() {
            settled.erase(erasure);
        }
        planned.retain(|_, settled| !settled.resolution.is_erased());
        for answers in failed.values_mut() {
            answers.retain(|answer| !erasure.is_own_answer(answer));
        }
    }
}

impl Erase for Memory {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            resolution,
            decision,
            question: _,
            slot: _,
            groups: _,
        } = self;
        erasure.erase_copy(resolution, *decision);
        resolution.erase(erasure);
    }

    fn must_be_deleted(&self, erasure: &Erasure) -> bool {
        erasure.was_asked(self.decision) || self.resolution.is_erased()
    }
}
