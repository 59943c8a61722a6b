//! Which requests count as the same question, for finding patterns.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folded;
use crate::domain::{Request, Wording, fingerprint, text};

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
            None if Wording::of_texts(&self.options).is_telling() => {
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
        let options = Wording::of_texts(&self.options);
        let is_same_question = folded(&self.question) == folded(&other.question);
        if !options.is_telling() {
            return is_same_question && !Wording::of_texts(&other.options).is_telling();
        }
        if self.options != other.options {
            return false;
        }
        if is_same_question {
            return true;
        }
        let ours = Wording::of_texts([&self.question]);
        let theirs = Wording::of_texts([&other.question]);
        ours.overlaps(&theirs) && ours.and(&options).resembles(&theirs.and(&options))
    }
}
