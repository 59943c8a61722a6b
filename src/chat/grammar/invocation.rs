//! A command as someone gave it.

use std::collections::BTreeMap;

use super::table::{GRAMMAR, Spec};
use crate::domain::Person;

/// A command with its arguments by name. People and channels are written as in the API.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub name: String,
    pub args: BTreeMap<String, String>,
    /// What the platform told us of the people that it names.
    pub mentioned: Vec<Person>,
    /// Text that fits no argument.
    pub leftover: Option<String>,
}

impl Invocation {
    pub fn spec(&self) -> Option<&'static Spec> {
        GRAMMAR.iter().find(|spec| spec.name == self.name)
    }

    pub fn arg(&self, name: &str) -> Option<&str> {
        self.args
            .get(name)
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }
}
