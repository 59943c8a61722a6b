//! Which requests count as the same question, for finding patterns.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folded;
use crate::domain::{Request, Wording, fingerprint, text};

/// Options tell something if they have two words that are neither short nor among these.
const COMMON: [&str; 12] = [
    "which", "what", "should", "the", "for", "use", "how", "and", "yes", "our", "this", "with",
];
const SHORTEST_WORD_BYTES: usize = 3;
const FEWEST_WORDS: usize = 2;

/// What is being decided, as far as patterns go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Subject {
    pub key: Option<String>,
    pub question: String,
    pub options: BTreeSet<String>,
}

impl Subject {
    pub fn of(request: &Request) -> Self {
        Self {
            key: request.key.as_deref().map(text::slug),
            question: request.question.clone(),
            options: request
                .options
                .iter()
                .map(|option| folded(&option.label))
                .collect(),
        }
    }

    /// Equal for all subjects that may be alike, so that they can be looked up.
    pub fn similarity_key(&self) -> String {
        match &self.key {
            Some(key) => key.clone(),
            None if self.has_telling_options() => {
                format!("?{}", fingerprint(&self.options))
            }
            None => format!("?{}", fingerprint(&folded(&self.question))),
        }
    }

    /// Keys decide if either has one. Otherwise options that say little, such as Yes and No, need
    /// the same question, and telling ones need the same options and a similar question.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        if self.key.is_some() || other.key.is_some() {
            return self.key == other.key;
        }
        let is_same_question = folded(&self.question) == folded(&other.question);
        if !self.has_telling_options() {
            return is_same_question && !other.has_telling_options();
        }
        let wording = |subject: &Self| Wording::of_text(&subject.question);
        self.options == other.options
            && (is_same_question || wording(self).resembles(&wording(other)))
    }

    /// This decides the stored `similarity_key`, so it must come out the same in every release.
    fn has_telling_options(&self) -> bool {
        let mut words = BTreeSet::new();
        for label in &self.options {
            for written in label.split(|letter: char| !letter.is_alphanumeric()) {
                let word: String = written.chars().flat_map(char::to_lowercase).collect();
                if word.len() >= SHORTEST_WORD_BYTES && !COMMON.contains(&word.as_str()) {
                    words.insert(word);
                }
            }
        }
        words.len() >= FEWEST_WORDS
    }
}
