//! Erasing the runs and memories that hold decisions' answers.

use super::{Erase, Erasure};
use crate::domain::{Failure, Memory, Run, RunSettings};

impl Erase for Run {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            planned,
            failures,
            for_all,
            for_creator,
            name: _,
            created_by: _,
            set_at: _,
            finished_at: _,
            just_decide: _,
            unanswered: _,
            overruled: _,
            joined: _,
        } = self;
        for settled in planned.values_mut() {
            settled.erase(erasure);
        }
        planned.retain(|_, settled| !settled.resolution.is_erased());
        failures.retain(
            |Failure {
                 answer,
                 topic: _,
                 token: _,
             }| !erasure.is_own_answer(answer),
        );
        for_all.erase(erasure);
        for_creator.erase(erasure);
    }
}

impl Erase for RunSettings {
    fn erase(&mut self, _: &Erasure) {
        let Self {
            // Imported preferences name no author.
            preferences: _,
            mode: _,
            deadline: _,
            preferences_always: _,
            preferences_trusted: _,
            switched_by_asker: _,
            replays: _,
        } = self;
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
            seen: _,
            asked_by: _,
            silent_asker: _,
            lead_ins: _,
        } = self;
        erasure.erase_copy(resolution, *decision);
        resolution.erase(erasure);
    }

    fn must_be_deleted(&self, erasure: &Erasure) -> bool {
        erasure.was_asked(self.decision) || self.resolution.is_erased()
    }
}
