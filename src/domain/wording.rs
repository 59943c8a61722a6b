//! Whether two questions resemble each other.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DecisionId, Request};

/// A past decision that resembles a new one. It settles nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub id: DecisionId,
    pub question: String,
    pub answer: String,
}

/// The telling words of a question and its options.
#[derive(Clone, Debug)]
pub struct Wording(BTreeSet<String>);

impl Wording {
    pub fn of(request: &Request) -> Self {
        Self::of_texts(request.options.iter().map(|choice| &choice.label).chain([&request.question]))
    }

    pub fn of_texts<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        const COMMON: [&str; 12] =
            ["which", "what", "should", "the", "for", "use", "how", "and", "yes", "our", "this", "with"];
        let words =
            texts.into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric())).map(str::to_lowercase);
        Self(words.filter(|word| word.len() > 2 && !COMMON.contains(&word.as_str())).collect())
    }

    pub fn and(mut self, more: &Self) -> Self {
        self.0.extend(more.0.iter().cloned());
        self
    }

    pub fn is_telling(&self) -> bool {
        self.0.len() >= 2
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    /// At least two words in common, and half of all that either has.
    pub fn resembles(&self, other: &Self) -> bool {
        let shared = self.0.intersection(&other.0).count();
        shared >= 2 && 2 * shared >= self.0.len() + other.0.len() - shared
    }
}
