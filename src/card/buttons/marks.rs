//! What a person has ticked in an offer of look-alikes. It travels in the buttons, so nothing is
//! stored until they confirm.

use std::fmt;

use super::id::Target;
use crate::domain::DecisionId;

#[derive(Clone, Debug, PartialEq)]
pub struct Marks {
    pub answered: Target,
    /// Stands for the very questions that were shown.
    pub stamp: String,
    pub marks: Vec<(DecisionId, Mark)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// It is left as it is.
    Open,
    Option(usize),
    /// It is another decision than the answered one.
    Different,
}

impl Marks {
    pub fn of(&self, id: DecisionId) -> Mark {
        let found = self.marks.iter().find(|(marked, _)| *marked == id);
        found.map_or(Mark::Open, |(_, mark)| *mark)
    }

    /// The marks after a press, which ticks this one or, if it is ticked, clears it.
    pub fn toggled(&self, id: DecisionId, pressed: Mark) -> Self {
        let mut after = self.clone();
        for (marked, mark) in &mut after.marks {
            if *marked == id {
                *mark = if *mark == pressed {
                    Mark::Open
                } else {
                    pressed
                };
            }
        }
        after
    }

    /// Reads what `Display` wrote, split at its colons.
    pub(super) fn read(parts: &[&str]) -> Option<Self> {
        let [id, round, tag, stamp, list] = *parts else {
            return None;
        };
        let mut marks = Vec::new();
        for item in list.split(',') {
            let (number, mark) = item.split_once('.')?;
            let mark = match mark {
                "" => Mark::Open,
                "x" => Mark::Different,
                option => Mark::Option(option.parse().ok()?),
            };
            marks.push((DecisionId(number.parse().ok()?), mark));
        }
        let answered = Target {
            id: id.parse().ok()?,
            round: round.parse().ok()?,
            tag: tag.to_owned(),
            last_listed: None,
        };
        Some(Self {
            answered,
            stamp: stamp.to_owned(),
            marks,
        })
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |(id, mark): &(DecisionId, Mark)| match mark {
            Mark::Open => format!("{}.", id.0),
            Mark::Option(number) => format!("{}.{number}", id.0),
            Mark::Different => format!("{}.x", id.0),
        };
        let list: Vec<String> = self.marks.iter().map(written).collect();
        let Target { id, round, tag, .. } = &self.answered;
        write!(f, "{id}:{round}:{tag}:{}:{}", self.stamp, list.join(","))
    }
}
