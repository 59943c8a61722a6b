//! Changing the ticks in an offer of look-alikes, and writing them into a button.

use std::fmt;

use super::id::{Target, Tick, Ticks};
use crate::domain::DecisionId;

impl Ticks {
    pub fn of(&self, id: DecisionId) -> Tick {
        let found = self.list.iter().find(|(ticked, _)| *ticked == id);
        found.map_or(Tick::Open, |(_, tick)| *tick)
    }

    /// The ticks after a press, which ticks this one or, if it is ticked, clears it.
    pub fn toggled(&self, id: DecisionId, pressed: Tick) -> Self {
        let mut after = self.clone();
        for (ticked, tick) in &mut after.list {
            if *ticked == id {
                *tick = if *tick == pressed {
                    Tick::Open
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
        let mut ticks = Vec::new();
        for item in list.split(',') {
            let (number, tick) = item.split_once('.')?;
            let tick = match tick {
                "" => Tick::Open,
                "x" => Tick::Different,
                option => Tick::Option(option.parse().ok()?),
            };
            ticks.push((DecisionId(number.parse().ok()?), tick));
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
            list: ticks,
        })
    }
}

impl fmt::Display for Ticks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |(id, tick): &(DecisionId, Tick)| match tick {
            Tick::Open => format!("{}.", id.0),
            Tick::Option(number) => format!("{}.{number}", id.0),
            Tick::Different => format!("{}.x", id.0),
        };
        let list: Vec<String> = self.list.iter().map(written).collect();
        let Target { id, round, tag, .. } = &self.answered;
        write!(f, "{id}:{round}:{tag}:{}:{}", self.stamp, list.join(","))
    }
}
