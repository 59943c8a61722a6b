//! Whether two questions resemble each other.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{DecisionId, Request};

/// A past decision that resembles a new one. It settles nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub id: DecisionId,
    pub question: String,
    pub answer: String,
}

/// The telling words of a question and its options, as their hashes in order.
#[derive(Clone, Debug)]
pub struct Wording(Vec<u64>);

impl Wording {
    pub fn of(request: &Request) -> Self {
        Self::of_texts(
            request
                .options
                .iter()
                .map(|choice| &choice.label)
                .chain([&request.question]),
        )
    }

    pub fn of_texts<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        const COMMON: [&str; 12] = [
            "which", "what", "should", "the", "for", "use", "how", "and", "yes", "our", "this",
            "with",
        ];
        let (mut hashes, mut word) = (Vec::new(), String::new());
        for written in texts
            .into_iter()
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric()))
        {
            word.clear();
            word.extend(written.chars().flat_map(char::to_lowercase));
            if word.len() > 2 && !COMMON.contains(&word.as_str()) {
                hashes.push(BuildHasherDefault::<DefaultHasher>::new().hash_one(&word));
            }
        }
        Self::ordered(hashes)
    }

    fn ordered(mut hashes: Vec<u64>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    pub fn and(self, more: &Self) -> Self {
        Self::ordered([self.0.as_slice(), &more.0].concat())
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.0
            .iter()
            .filter(|hash| other.0.binary_search(hash).is_ok())
            .count()
    }

    pub fn is_telling(&self) -> bool {
        self.0.len() >= 2
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.shared_with(other) > 0
    }

    /// At least two words in common, and half of all that either has.
    pub fn resembles(&self, other: &Self) -> bool {
        let shared = self.shared_with(other);
        shared >= 2 && 2 * shared >= self.0.len() + other.0.len() - shared
    }
}
