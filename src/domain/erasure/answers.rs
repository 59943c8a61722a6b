//! Erasing answers, and the other parts of a decision's history.

use super::{ERASED, Erase, Erasure, blank};
use crate::domain::{Approver, Assignment, Outcome, PastRound, Remark, Resolution, Reviewed};

impl Resolution {
    /// Whether the answer itself was erased. Nothing may then give it to a pipeline.
    pub fn is_erased(&self) -> bool {
        self.custom.as_deref() == Some(ERASED) || self.amended.as_deref() == Some(ERASED)
    }
}

impl Erase for Resolution {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            custom,
            note,
            by_name,
            by,
            recalled_from,
            precedent,
            amended,
            // Which option someone picked is the audit record.
            option: _,
            number: _,
            label: _,
            options: _,
            source: _,
            at: _,
        } = self;
        let is_author = by.iter().any(|by| erasure.is_the_person(by));
        let is_theirs = |text: &str| is_author || erasure.is_copy(*recalled_from, text);
        let must_lose_answer = match precedent {
            Some(quote) => {
                let quotes_their_question = recalled_from.is_some_and(|id| erasure.was_asked(id));
                quotes_their_question || (quote.is_custom && is_author)
            }
            None => custom.as_deref().is_some_and(is_theirs),
        };
        if must_lose_answer {
            *custom = Some(ERASED.to_owned());
            *precedent = None;
        }
        if let Some(note) = note
            && is_theirs(note)
        {
            blank(note);
        }
        if is_author {
            *by_name = None;
            if let Some(version) = amended {
                blank(version);
            }
        }
    }
}

/// Erases a resolution, and the reason beside it if that repeats an erased note.
pub(super) fn erase_with_reason(
    resolution: &mut Resolution,
    reason: &mut Option<String>,
    erasure: &Erasure,
) {
    resolution.erase(erasure);
    if resolution.note.as_deref() == Some(ERASED)
        && let Some(reason) = reason
    {
        blank(reason);
    }
}

impl Erase for PastRound {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            resolution,
            // A decision whose request the person wrote is deleted whole.
            request: _,
            // The pipeline wrote this error.
            detail: _,
            round: _,
            could_answer: _,
            ended: _,
            at: _,
        } = self;
        resolution.erase(erasure);
    }
}

impl Erase for Remark {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            text,
            by,
            from_asker: _,
            agent: _,
            round: _,
            at: _,
        } = self;
        if erasure.is_the_person(by) {
            blank(text);
        }
    }
}

impl Erase for Reviewed {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            id,
            question,
            resolution,
            reason,
        } = self;
        if erasure.was_asked(*id) {
            blank(question);
        }
        erase_with_reason(resolution, reason, erasure);
    }
}

impl Erase for Outcome {
    fn erase(&mut self, _: &Erasure) {
        // The pipeline wrote all of it.
        let Self {
            round: _,
            result: _,
            detail: _,
        } = self;
    }
}

impl Erase for Assignment {
    fn erase(&mut self, _: &Erasure) {
        // Ids stay, as the audit record.
        let Self {
            to: _,
            by: _,
            at: _,
        } = self;
    }
}

impl Erase for Approver {
    fn erase(&mut self, erasure: &Erasure) {
        // Ids stay, as the audit record.
        let Self { by, by_name, at: _ } = self;
        if erasure.is_the_person(by) {
            *by_name = None;
        }
    }
}
