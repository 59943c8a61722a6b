//! Erasing learnings, and the bulletins that may announce them.

use super::{Erase, Erasure, blank};
use crate::domain::{Content, Digest, Learning, Retro, Standing};

impl Erase for Learning {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            id,
            sentence,
            subject,
            answer,
            status,
            confidence: _,
            scope: _,
            evidence: _,
            recent: _,
            added_by: _,
            judged_by: _,
            created_at: _,
            updated_at: _,
        } = self;
        if erasure.learnings.contains(id) {
            blank(sentence);
            *subject = None;
            *answer = None;
            *status = Standing::Dismissed;
        }
    }
}

impl Erase for Content {
    fn erase(&mut self, erasure: &Erasure) {
        match self {
            Self::Digest(digest) => digest.erase(erasure),
            Self::RunSummary(retro) => retro.erase(erasure),
            Self::Written { by, text } => {
                if erasure.is_the_person(by) {
                    text.clear();
                }
            }
            Self::Plan(_)
            | Self::Fold(_)
            | Self::Morning
            | Self::RunThread { run: _, project: _ }
            | Self::AgentThread {
                agent: _,
                project: _,
                task: _,
            } => {}
        }
    }
}

impl Erase for Digest {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            learnings,
            // The rest are ids and figures. What a decision says is read when it is drawn.
            window: _,
            waiting: _,
            unread: _,
            lapsing: _,
            automatic: _,
            decided: _,
            attention: _,
            figures: _,
            previous: _,
            days: _,
            repeats: _,
        } = self;
        learnings.retain(|(id, _sentence)| !erasure.learnings.contains(id));
    }
}

impl Erase for Retro {
    fn erase(&mut self, _: &Erasure) {
        // These are figures, and names that pipelines gave.
        let Self {
            run: _,
            project: _,
            since: _,
            decisions: _,
            approvals: _,
            open: _,
            imported: _,
            answers: _,
            by_agent: _,
            by_phase: _,
            by_category: _,
            outcomes: _,
        } = self;
    }
}
