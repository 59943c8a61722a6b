//! Buttons, and the ids that let any copy of a card be pressed at any time.

use std::{fmt, str::FromStr};

use crate::domain::{Decision, DecisionId};

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub id: ButtonId,
    pub label: String,
    pub primary: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ButtonId {
    pub target: Target,
    pub action: Action,
}

/// One round of one decision.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub id: DecisionId,
    pub round: u32,
    pub tag: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// A round's options never change, so a number names one exactly. An option's id might not fit in a button.
    Pick(usize),
    Custom,
}

impl ButtonId {
    pub fn new(decision: &Decision, action: Action) -> Self {
        Self { target: Target { id: decision.id, round: decision.round, tag: decision.tag.clone() }, action }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pick(number) => write!(f, "{number}"),
            Self::Custom => f.write_str("custom"),
        }
    }
}

/// Buttons stay in chat for years, so this form must stay readable.
impl fmt::Display for ButtonId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Target { id, round, tag } = &self.target;
        write!(f, "{id}:{round}:{tag}:{}", self.action)
    }
}

impl FromStr for ButtonId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let [id, round, tag, action] = text.split(':').collect::<Vec<_>>().try_into().map_err(drop)?;
        let target = Target { id: id.parse().map_err(drop)?, round: round.parse().map_err(drop)?, tag: tag.to_owned() };
        let action = if action == "custom" { Action::Custom } else { Action::Pick(action.parse().map_err(drop)?) };
        Ok(Self { target, action })
    }
}
