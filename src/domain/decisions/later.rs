//! "Later": a person puts a decision off, and is reminded of it. Its deadline runs on.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Decision, Transition, command::Draft};
use crate::domain::{Principal, Refusal, Timestamp, words};

const MOST_SNOOZES: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snooze {
    pub by: Principal,
    pub until: Timestamp,
    /// Whether the person has been reminded.
    pub is_over: bool,
}

words! {
    /// For how long.
    Delay { Hour = "hour", FewHours = "hours", Tomorrow = "tomorrow" }
}

impl Decision {
    pub fn snoozes(&self) -> &[Snooze] {
        &self.snoozes
    }

    /// When the person will be reminded, if they have put it off.
    pub fn snoozed_until(&self, person: &Principal) -> Option<Timestamp> {
        let mut snoozes = self.snoozes.iter();
        let theirs = snoozes.find(|snooze| !snooze.is_over && snooze.by == *person)?;
        Some(theirs.until)
    }
}

impl Draft<'_> {
    pub fn snooze(&mut self, round: u32, delay: Delay) -> Result<(), Refusal> {
        self.require_open_to_author(Some(round))?;
        let Some(person) = self.author.person() else {
            return Err(Refusal::Forbidden("only a person is reminded".to_owned()));
        };
        let until = self.end_of(delay);
        let snoozes = &mut self.decision.snoozes;
        let is_theirs = |snooze: &Snooze| !snooze.is_over && snooze.by == person.id;
        match snoozes.iter().position(is_theirs) {
            Some(index) => snoozes[index].until = until,
            None if snoozes.len() >= MOST_SNOOZES => {
                return Err(Refusal::Conflict(
                    "This cannot be put off again.".to_owned(),
                ));
            }
            None => snoozes.push(Snooze {
                by: person.id.clone(),
                until,
                is_over: false,
            }),
        }
        self.record(Transition::Snoozed);
        Ok(())
    }

    /// If the deadline would come first, the reminder is halfway to that.
    fn end_of(&self, delay: Delay) -> Timestamp {
        let after = |hours| {
            let time = self.now + Duration::from_hours(hours);
            self.settings.in_hours(time, Duration::ZERO)
        };
        let until = match delay {
            Delay::Hour => after(1),
            Delay::FewHours => after(3),
            Delay::Tomorrow => self.settings.next_morning(self.now),
        };
        match self.decision.deadline_at() {
            Some(deadline) if deadline <= until => self.now + (deadline - self.now) / 2,
            _ => until,
        }
    }

    pub fn end_snoozes(&mut self) {
        for index in 0..self.decision.snoozes.len() {
            let snooze = &mut self.decision.snoozes[index];
            if !snooze.is_over && snooze.until <= self.now {
                snooze.is_over = true;
                self.record(Transition::SnoozeEnded { index });
            }
        }
    }
}
