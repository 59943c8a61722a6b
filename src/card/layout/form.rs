//! A form and its fields.

use std::collections::BTreeMap;

use crate::{card::buttons::ButtonId, domain::Principal};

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
    Pick(Menu),
    /// What comes back is the values, joined by commas.
    PickSeveral(Menu),
    /// With whoever is picked at first. What comes back is a person as the API writes one.
    Person(Option<Principal>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Menu {
    pub items: Vec<MenuItem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MenuItem {
    pub value: String,
    pub label: String,
    pub is_picked: bool,
}

impl Menu {
    pub(in crate::card) fn add(
        &mut self,
        value: impl ToString,
        label: impl ToString,
        is_picked: bool,
    ) {
        self.items.push(MenuItem {
            value: value.to_string(),
            label: label.to_string(),
            is_picked,
        });
    }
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
        Self::prefilled_paragraph(limit, "")
    }

    pub(in crate::card) fn prefilled_paragraph(limit: usize, initial: &str) -> Self {
        Self::Text {
            multiline: true,
            limit,
            initial: initial.to_owned(),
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
