//! Erasing plans and their turns.
//!
//! A plan's sources are kept, and so is whatever a model wrote, even if it drew on the person's
//! words.

use super::{Erase, Erasure, answers::erase_with_reason, blank};
use crate::domain::plans::{
    Asked, Claim, Contents, Deferral, Document, Input, Item, ItemState, Launch, Note, Plan,
    Requirement, Settled, Turn,
};

impl Erasure {
    /// Erases a plan's goal if the person started the plan.
    pub fn erase_goal(&self, goal: &mut String, started_by: &str) {
        if self.is_the_person(&started_by) {
            blank(goal);
        }
    }
}

impl Erase for Plan {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            goal,
            started_by,
            contents,
            question,
            inputs,
            launch,
            id: _,
            team_id: _,
            tag: _,
            project: _,
            channel: _,
            run: _,
            state: _,
            revision: _,
            routing: _,
            working: _,
            failure: _,
            turns: _,
            created_at: _,
            heard: _,
            jobs: _,
            readings: _,
            has_new_source: _,
            reopened: _,
        } = self;
        erasure.erase_goal(goal, started_by);
        contents.erase(erasure);
        question.erase(erasure);
        inputs.erase(erasure);
        launch.erase(erasure);
    }
}

impl Erase for Contents {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            items,
            notes,
            artifacts,
            sources,
            mode: _,
            profile: _,
            gates: _,
            order: _,
        } = self;
        items.erase(erasure);
        notes.erase(erasure);
        artifacts.erase(erasure);
        sources.erase(erasure);
    }
}

impl Erase for Item {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            answer,
            state,
            requirement,
            deferral,
            conflict,
            gate: _,
            required: _,
            from_profile: _,
            conflict_resolved: _,
            risk_if_skipped: _,
        } = self;
        requirement.erase(erasure);
        deferral.erase(erasure);
        conflict.erase(erasure);
        answer.erase(erasure);
        if let Some(settled) = answer
            && settled.resolution.is_erased()
        {
            *answer = None;
            *state = ItemState::Unresolved;
        }
    }
}

impl Erase for Settled {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            resolution,
            reason,
            decision: _,
        } = self;
        erase_with_reason(resolution, reason, erasure);
    }
}

impl Erase for Input {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            text,
            by,
            author_id,
            at: _,
        } = self;
        // The display name gives way to the id.
        if let Some(id) = author_id.take_if(|id| erasure.is_the_person(id)) {
            *by = id;
        }
        if erasure.is_the_person(by) {
            blank(text);
        }
    }
}

impl Erase for Turn {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            inputs,
            inferred,
            reply: _,
            question: _,
            reopened: _,
            refusals: _,
            number: _,
            ended: _,
            at: _,
            revision: _,
            route: _,
            calls: _,
            input_tokens: _,
            output_tokens: _,
        } = self;
        inputs.erase(erasure);
        // Memory may have settled an item with an answer that the person once wrote.
        for (_title, answer) in inferred {
            if erasure.is_own_answer(answer) {
                blank(answer);
            }
        }
    }
}

// The parts below are kept whole. Their fields are named so that a new one is noticed.

impl Erase for Requirement {
    fn erase(&mut self, _: &Erasure) {
        let Self {
            key: _,
            title: _,
            authority: _,
            impact: _,
            nature: _,
            section: _,
            depends_on: _,
            defer_until: _,
        } = self;
    }
}

impl Erase for Deferral {
    fn erase(&mut self, _: &Erasure) {
        let Self { gate: _, risk: _ } = self;
    }
}

impl Erase for Claim {
    fn erase(&mut self, _: &Erasure) {
        let Self { source: _, says: _ } = self;
    }
}

impl Erase for Note {
    fn erase(&mut self, _: &Erasure) {
        let Self {
            number: _,
            kind: _,
            text: _,
            open: _,
        } = self;
    }
}

impl Erase for Document {
    fn erase(&mut self, _: &Erasure) {
        let Self { name: _, text: _ } = self;
    }
}

impl Erase for Asked {
    fn erase(&mut self, _: &Erasure) {
        let Self {
            item: _,
            decision: _,
            question: _,
            options: _,
        } = self;
    }
}

impl Erase for Launch {
    fn erase(&mut self, _: &Erasure) {
        let Self {
            revision: _,
            at: _,
            by: _,
        } = self;
    }
}
