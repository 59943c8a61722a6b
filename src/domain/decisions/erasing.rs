//! Removing a person's words from a decision.
//!
//! Each type is taken apart with no `..`, so that a new field cannot be forgotten.

use super::{
    Approval, Body, Choice, Decision, StandingApproval, Status, Transition, command::Draft,
};
use crate::domain::{Erase, Erasure};

/// Stands as whoever cancelled a decision that lost its answer.
const CANCELLED_BY: &str = "erasure";

impl Draft<'_> {
    pub fn erase(&mut self, erasure: &Erasure) {
        let before = self.decision.clone();
        let Decision {
            body,
            status,
            past_rounds,
            discussion,
            reported,
            tap,
            snoozes: _,
            is_run_finished: _,
            // A pipeline wrote the request. One that the person wrote is deleted whole.
            request: _,
            team: _,
            id: _,
            tag: _,
            asker: _,
            created_at: _,
            placement: _,
            round: _,
            timer: _,
            could_answer: _,
            picked_up_at: _,
            is_unseen: _,
            // The agent reported it, and names no author.
            departure: _,
        } = &mut self.decision;
        body.erase(erasure);
        status.erase(erasure);
        past_rounds.erase(erasure);
        discussion.erase(erasure);
        reported.erase(erasure);
        let had_tapped = tap
            .take_if(|tap| erasure.is_the_person(&tap.by.id))
            .is_some();

        if had_tapped {
            self.record(Transition::Undone);
        } else if self.decision.state() != before.state() {
            self.record(Transition::Cancelled);
        } else if self.decision != before {
            self.record(Transition::Erased);
        }
    }
}

impl Erase for Status {
    fn erase(&mut self, erasure: &Erasure) {
        match self {
            Self::Resolved { resolution, at } => {
                resolution.erase(erasure);
                // No pipeline may ever take the mark of an erasure for an answer.
                if resolution.is_erased() {
                    *self = Self::Cancelled {
                        by: CANCELLED_BY.to_owned(),
                        at: *at,
                    };
                }
            }
            Self::Open
            | Self::Expired { at: _ }
            | Self::Cancelled { by: _, at: _ }
            | Self::Superseded { at: _ } => {}
        }
    }
}

impl Erase for Body {
    fn erase(&mut self, erasure: &Erasure) {
        match self {
            Self::Choice(Choice {
                assignments,
                asked_again,
                similar,
                habits,
                picks,
                share_key: _,
                has_left_a_card: _,
                joined: _,
                has_joiners: _,
                plan: _,
                is_review: _,
            }) => {
                assignments.erase(erasure);
                picks.retain(|person, pick| {
                    pick.option().is_some() || !erasure.is_the_person(person)
                });
                erasure.drop_asked_again(asked_again);
                erasure.drop_hints(similar);
                erasure.drop_habits(habits);
            }
            Self::Approval(Approval {
                approvers,
                reviewed,
                standing,
                editor: _,
                waiters: _,
                gate_key: _,
                successor: _,
            }) => {
                approvers.erase(erasure);
                reviewed.erase(erasure);
                standing.erase(erasure);
            }
        }
    }
}

impl Erase for StandingApproval {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            by,
            by_name,
            covers: _,
            scope: _,
            groups: _,
            at: _,
            until: _,
            revocation: _,
        } = self;
        if erasure.is_the_person(by) {
            *by_name = None;
        }
    }
}
