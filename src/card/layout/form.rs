//! A form and its fields.

use std::collections::BTreeMap;

use crate::card::buttons::ButtonId;

#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// Comes back with the submission.
    pub id: ButtonId,
    pub title: String,
    /// What is being answered.
    pub intro: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The name that a refusal about it carries.
    pub id: &'static str,
    pub label: &'static str,
    pub hint: &'static str,
    pub required: bool,
    pub input: Input,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Text {
        multiline: bool,
        limit: usize,
        initial: String,
    },
    /// Numbers and labels. A platform with no menus has the number typed.
    Pick(Vec<(usize, String)>),
    /// Any of them. What comes back is their numbers, joined by commas.
    PickSeveral(Vec<(usize, String)>),
}

/// What was entered, by field. Fields left empty are absent.
pub type Values = BTreeMap<String, String>;

impl Input {
    pub(in crate::card) fn line(limit: usize) -> Self {
        Self::prefilled_line(limit, "")
    }

    pub(in crate::card) fn prefilled_line(limit: usize, initial: &str) -> Self {
        Self::Text {
            multiline: false,
            limit,
            initial: initial.to_owned(),
        }
    }

    pub(in crate::card) fn paragraph(limit: usize) -> Self {
        Self::Text {
            multiline: true,
            limit,
            initial: String::new(),
        }
    }
}

impl Field {
    pub(in crate::card) fn required(id: &'static str, label: &'static str, input: Input) -> Self {
        Self {
            id,
            label,
            hint: "",
            required: true,
            input,
        }
    }

    pub(in crate::card) fn optional(id: &'static str, label: &'static str, input: Input) -> Self {
        Self {
            required: false,
            ..Self::required(id, label, input)
        }
    }

    pub(in crate::card) fn with_hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }
}
