//! Removing what one person wrote, and the copies that were made of it.
//!
//! Each stored type implements [`Erase`] by taking itself apart with no `..`. A field that is
//! bound to `_` is kept. A new field therefore breaks the build until someone decides whether it
//! can hold a person's words.

mod answers;
mod memory;
mod plans;
mod reports;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeSet, HashSet},
    fmt::Display,
};

use crate::domain::{
    Decision, DecisionId, Habit, Hint, Learning, LearningId, Principal, Resolution,
};

/// Stands in the place of erased text.
const ERASED: &str = "[erased]";

/// A stored value that may hold a person's words.
pub trait Erase {
    fn erase(&mut self, erasure: &Erasure);

    /// Whether the whole record must go. This is asked after `erase`.
    fn must_be_deleted(&self, _erasure: &Erasure) -> bool {
        false
    }
}

impl<T: Erase> Erase for Option<T> {
    fn erase(&mut self, erasure: &Erasure) {
        if let Some(value) = self {
            value.erase(erasure);
        }
    }
}

impl<T: Erase> Erase for Vec<T> {
    fn erase(&mut self, erasure: &Erasure) {
        for value in self {
            value.erase(erasure);
        }
    }
}

/// What one person wrote in one team, so that copies of it can be recognised.
///
/// Note every decision in the order of their ids, then every learning, and only then erase.
pub struct Erasure {
    person: String,
    /// The decisions that the person asked, or wrote an answer or a note to.
    decisions: BTreeSet<DecisionId>,
    asked: BTreeSet<DecisionId>,
    /// Each answer and note, with its decision. Others may have written in its other rounds.
    written: HashSet<(DecisionId, String)>,
    /// The answers in the person's own words.
    answers: HashSet<String>,
    learnings: BTreeSet<LearningId>,
}

impl Erasure {
    pub fn of(person: &Principal) -> Self {
        Self {
            person: person.to_string(),
            decisions: BTreeSet::new(),
            asked: BTreeSet::new(),
            written: HashSet::new(),
            answers: HashSet::new(),
            learnings: BTreeSet::new(),
        }
    }

    pub fn note_decision(&mut self, decision: &Decision) {
        let id = decision.id();
        if self.is_the_asker(decision) {
            self.asked.insert(id);
            self.decisions.insert(id);
        }
        for past in decision.past_rounds() {
            if let Some(resolution) = &past.resolution {
                self.note_resolution(id, resolution);
            }
        }
        if let Some(resolution) = decision.resolution() {
            self.note_resolution(id, resolution);
        }
    }

    fn note_resolution(&mut self, decision: DecisionId, resolution: &Resolution) {
        let is_author = resolution.by.iter().any(|by| self.is_the_person(by));
        for text in resolution.custom.iter().chain(&resolution.note) {
            if !is_author && !self.is_copy(resolution.recalled_from, text) {
                continue;
            }
            self.decisions.insert(decision);
            self.written.insert((decision, text.clone()));
            if resolution.custom.as_ref() == Some(text) {
                self.answers.insert(text.clone());
            }
        }
    }

    /// Returns whether the learning is the person's, or is made of their words.
    pub fn note_learning(&mut self, learning: &Learning) -> bool {
        // An erasure that was cut short may have left copies of a learning that it erased.
        let was_erased = learning.sentence == ERASED;
        let added_it = learning.added_by.iter().any(|by| self.is_the_person(by));
        let quotes_answer = learning.answer.iter().any(|text| self.is_own_answer(text));
        let quotes_question = learning
            .evidence
            .iter()
            .any(|sighting| self.was_asked(sighting.decision));

        let is_theirs = was_erased || added_it || quotes_answer || quotes_question;
        if is_theirs {
            self.learnings.insert(learning.id);
        }
        is_theirs
    }

    /// The record without the person's words, or None if it must be deleted.
    pub fn applied_to<T: Erase>(&self, mut record: T) -> Option<T> {
        record.erase(self);
        if record.must_be_deleted(self) {
            return None;
        }
        Some(record)
    }

    /// Whether `author`, as it is written in a record, is the person whose words are erased.
    pub fn is_the_person(&self, author: &impl Display) -> bool {
        author.to_string() == self.person
    }

    /// Whether the person asked this decision in chat.
    pub fn is_the_asker(&self, decision: &Decision) -> bool {
        let asker = decision.asker().person();
        asker.is_some_and(|asker| self.is_the_person(asker))
    }

    /// Whether the person asked the decision with this id in chat.
    pub fn was_asked(&self, decision: DecisionId) -> bool {
        self.asked.contains(&decision)
    }

    /// Whether the person gave this text as an answer in their own words.
    pub fn is_own_answer(&self, text: &str) -> bool {
        self.answers.contains(text)
    }

    /// Whether the person wrote this text in the decision that it was copied from.
    fn is_copy(&self, source: Option<DecisionId>, text: &str) -> bool {
        source.is_some_and(|source| self.written.contains(&(source, text.to_owned())))
    }

    /// Erases what the person wrote in `source` from a copy of its answer. The copy may name
    /// another author, such as whoever made the answer a rule.
    pub fn erase_copy(&self, resolution: &mut Resolution, source: DecisionId) {
        for text in resolution.custom.iter_mut().chain(&mut resolution.note) {
            if self.is_copy(Some(source), text) {
                blank(text);
            }
        }
    }

    /// Drops the hints that quote a decision in which the person wrote.
    pub fn drop_hints(&self, hints: &mut Vec<Hint>) {
        hints.retain(|hint| {
            let Hint {
                id,
                question: _,
                answer: _,
            } = hint;
            !self.decisions.contains(id)
        });
    }

    /// Drops the habits that quote an erased learning.
    pub fn drop_habits(&self, habits: &mut Vec<Habit>) {
        habits.retain(|habit| {
            let Habit {
                learning,
                answer: _,
                chosen: _,
                of: _,
            } = habit;
            !self.learnings.contains(learning)
        });
    }

    /// Drops the reason for asking again, if it quotes a decision in which the person wrote.
    /// Such a reason begins with that decision's id.
    pub fn drop_asked_again(&self, reason: &mut Option<String>) {
        let first_word = reason.as_deref().and_then(|text| text.split(' ').next());
        let quoted = first_word.and_then(|word| word.parse::<DecisionId>().ok());
        if quoted.is_some_and(|id| self.decisions.contains(&id)) {
            *reason = None;
        }
    }
}

fn blank(text: &mut String) {
    ERASED.clone_into(text);
}
