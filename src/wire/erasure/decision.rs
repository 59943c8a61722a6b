//! Erasing a decision as an event shows it.

use crate::{
    domain::{Erase, Erasure, Resolution},
    wire::Decision,
};

impl Erase for Decision {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            resolution,
            trail,
            id: _,
            team: _,
            state: _,
            round: _,
            request: _,
            approved: _,
            cancelled_by: _,
            asked_by: _,
            shares: _,
            created_at: _,
            deadline_at: _,
            settled_at: _,
            picked_up_at: _,
            delivery: _,
        } = self;
        resolution.erase(erasure);
        trail.erase(erasure);
    }

    /// The person wrote all of a decision that they asked. Nor may an event give the mark of an
    /// erasure as an answer.
    fn must_be_deleted(&self, erasure: &Erasure) -> bool {
        let is_the_asker = self.asked_by.iter().any(|by| erasure.is_the_person(by));
        is_the_asker || self.resolution.as_ref().is_some_and(Resolution::is_erased)
    }
}
