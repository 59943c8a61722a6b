//! Whether two questions resemble each other.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{DecisionId, Request};

/// Words that most questions have, so that they tell none apart.
const COMMON: [&str; 12] = [
    "which", "what", "should", "the", "for", "use", "how", "and", "yes", "our", "this", "with",
];
const SHORTEST_WORD_BYTES: usize = 3;
/// A wording says something about its question only from this many words on.
const FEWEST_WORDS: usize = 2;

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
        let labels = request.options.iter().map(|option| &option.label);
        Self::of_texts(labels.chain([&request.question]))
    }

    pub fn of_texts<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let mut hashes = Vec::new();
        // One buffer serves all the words, because this runs for every request.
        let mut word = String::new();
        for text in texts {
            for written in text.split(|c: char| !c.is_alphanumeric()) {
                word.clear();
                word.extend(written.chars().flat_map(char::to_lowercase));
                if word.len() >= SHORTEST_WORD_BYTES && !COMMON.contains(&word.as_str()) {
                    hashes.push(hasher.hash_one(&word));
                }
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
        self.0.len() >= FEWEST_WORDS
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.shared_with(other) > 0
    }

    /// At least two words in common, and half of all that either has.
    pub fn resembles(&self, other: &Self) -> bool {
        let shared = self.shared_with(other);
        let in_either = self.0.len() + other.0.len() - shared;
        shared >= FEWEST_WORDS && 2 * shared >= in_either
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_wordings_resemble_if_they_share_half_of_their_telling_words() {
        let cases = [
            (
                "case and order",
                "Deploy to staging?",
                "STAGING: deploy",
                true,
            ),
            (
                "half in common",
                "deploy staging now",
                "deploy staging later",
                true,
            ),
            (
                "under half",
                "deploy staging now please",
                "deploy staging later",
                false,
            ),
            ("one word", "database", "database", false),
            (
                "common words",
                "Which should the team use?",
                "Which should the bot use?",
                false,
            ),
            ("short words", "go or js db", "go or js db", false),
        ];
        for (name, one, other, resembles) in cases {
            let one = Wording::of_texts([&one.to_owned()]);
            let other = Wording::of_texts([&other.to_owned()]);
            assert_eq!(one.resembles(&other), resembles, "{name}");
            assert_eq!(other.resembles(&one), resembles, "{name}");
        }
    }
}
