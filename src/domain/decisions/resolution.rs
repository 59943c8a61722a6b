//! An answer as it is given, and as it is recorded.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{ChoiceOption, DecisionId, Quote, Request, Timestamp, limits, text};

/// What someone answers to a choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Option {
        id: String,
        note: Option<String>,
    },
    Several {
        ids: Vec<String>,
        note: Option<String>,
    },
    Custom {
        text: String,
        note: Option<String>,
    },
    /// "Take the ★", which is recorded as such and not as the person's own choice.
    Defaults,
}

/// What settled a round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Person,
    Deadline,
    Defaults,
    Express,
    Memory,
    Replay,
    Fallback,
    Planner,
    /// A person's standing approval covered it.
    Standing,
    /// The asker named an earlier decision as the same, and got that one's question and answer.
    Precedent,
    /// It was decided in another tool.
    Imported,
    /// How a client reads a source that a newer server has.
    #[serde(other)]
    Automatic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resolution {
    pub option: Option<String>,
    pub number: Option<usize>,
    pub label: Option<String>,
    pub options: Vec<String>,
    pub custom: Option<String>,
    pub note: Option<String>,
    pub source: Source,
    /// A person (`slack:U1`) or a token (`token:admin`). Silence has no author.
    pub by: Option<String>,
    /// The person's name in chat, for places that cannot look `by` up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    /// For a recalled answer, when it was first given.
    pub at: Timestamp,
    /// The precedent, the decision whose answer memory repeated, or the one on which the standing
    /// approval was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recalled_from: Option<DecisionId>,
    /// The precedent's question and answer. `custom` holds both as one text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precedent: Option<Box<Quote>>,
    /// For an `amendable` approval: the version that was approved, in place of the one that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amended: Option<String>,
}

impl Resolution {
    /// `chosen` is an option with its number, or None for custom text.
    pub(in crate::domain) fn of(
        chosen: Option<(usize, &ChoiceOption)>,
        source: Source,
        by: Option<&str>,
        at: Timestamp,
    ) -> Self {
        let id = chosen.map(|(_, option)| option.id.clone());
        Self {
            options: id.iter().cloned().collect(),
            option: id,
            number: chosen.map(|(number, _)| number),
            label: chosen.map(|(_, option)| option.label.clone()),
            custom: None,
            note: None,
            source,
            by: by.map(str::to_owned),
            by_name: None,
            recalled_from: None,
            precedent: None,
            amended: None,
            at,
        }
    }

    /// Of several options, the first stands as `option` and `number`, and `label` lists them all.
    pub(in crate::domain) fn of_several(
        mut chosen: Vec<(usize, &ChoiceOption)>,
        source: Source,
        by: Option<&str>,
        at: Timestamp,
    ) -> Self {
        chosen.sort_by_key(|(number, _)| *number);
        chosen.dedup_by_key(|(number, _)| *number);
        let mut resolution = Self::of(chosen.first().copied(), source, by, at);
        if chosen.len() > 1 {
            let labels: Vec<&str> = chosen
                .iter()
                .map(|(_, option)| option.label.as_str())
                .collect();
            resolution.label = Some(labels.join(", "));
            resolution.options = chosen.iter().map(|(_, option)| option.id.clone()).collect();
        }
        resolution
    }

    /// Has it stand for this text, in place of the option that confirmed the text.
    pub(in crate::domain) fn put_in_own_words(&mut self, text: String) {
        self.options.clear();
        self.option = None;
        self.number = None;
        self.label = None;
        self.custom = Some(text);
    }

    /// The planner lists what it infers as the first option.
    pub(in crate::domain) fn inferred(request: &Request, at: Timestamp) -> Self {
        Self::of(request.numbered().next(), Source::Planner, None, at)
    }

    /// The chosen label, or the custom text.
    pub fn text(&self) -> &str {
        self.label
            .as_deref()
            .or(self.custom.as_deref())
            .unwrap_or_default()
    }

    /// The answer in one short line, with its number if it is one option.
    pub fn brief(&self) -> String {
        let whole = match (&self.precedent, &self.amended) {
            (Some(quote), _) => &format!("{}, to “{}”", quote.answer, quote.question),
            (None, Some(version)) => &format!("Approved as edited: {version}"),
            (None, None) => self.text(),
        };
        let answer = text::shorten(&text::one_line(whole), limits::LABEL);
        match self.number {
            Some(number) if self.options.len() == 1 => format!("{number}. {answer}"),
            _ => answer,
        }
    }

    /// The options' ids, or the custom text.
    pub fn answers(&self) -> impl Iterator<Item = &String> {
        self.options.iter().chain(&self.custom)
    }
}
