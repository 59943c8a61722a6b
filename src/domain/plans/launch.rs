//! Launching a plan: now, at a set time, or not yet.

use std::fmt;

use chrono::NaiveDate;
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Job, Plan, Stage, refuse};
use crate::domain::{Period, Refusal, Timestamp, text::calendar};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Launch {
    pub revision: u32,
    pub at: Timestamp,
    pub by: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Now,
    At(Timestamp),
    Park,
}

impl When {
    /// Reads `now`, `park`, `in 4h`, or a date and a time. `zone` applies if none is written.
    pub fn read(written: &str, zone: Tz, now: Timestamp) -> Result<Self, Refusal> {
        let from_now = |length: &str| Some(now + length.parse::<Period>().ok()?.duration());
        let words: Vec<&str> = written.split_whitespace().collect();
        let time = match words[..] {
            [word] if word.eq_ignore_ascii_case("now") => return Ok(Self::Now),
            [word] if word.eq_ignore_ascii_case("park") => return Ok(Self::Park),
            [word] | ["in" | "In", word] => word.parse().ok().or_else(|| from_now(word)),
            ["in" | "In", count, unit] => from_now(&format!("{count}{unit}")),
            [day, time] => local_time(day, time, zone),
            [day, time, zone] => calendar::zone(zone)
                .ok()
                .and_then(|zone| local_time(day, time, zone)),
            _ => None,
        };
        match time {
            Some(time) if time > now => Ok(Self::At(time)),
            _ => Err(Refusal::invalid(
                "when",
                "give a time in the future, like `2027-01-20 09:00 Europe/Berlin` or `in 4h`",
            )),
        }
    }
}

fn local_time(day: &str, time: &str, zone: Tz) -> Option<Timestamp> {
    let day: NaiveDate = day.parse().ok()?;
    Some(calendar::instant(zone, day, calendar::time(time)?))
}

/// As `When::read` takes it.
impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Now => f.write_str("now"),
            Self::At(time) => f.write_str(&time.to_rfc3339()),
            Self::Park => f.write_str("park"),
        }
    }
}

impl Plan {
    /// Whether every gate up to the launch is passed, and no question but one of research is open.
    pub fn is_ready(&self) -> bool {
        self.why_not_ready().is_none()
    }

    pub(super) fn why_not_ready(&self) -> Option<String> {
        if let Some(gate) = self.contents.current_gate() {
            return Some(format!("the gate `{gate}` is not passed"));
        }
        let open = self.question.as_ref()?;
        match self.contents.item(&open.item) {
            Some(item) if item.is_research() => None,
            _ => Some("a question is open".to_owned()),
        }
    }

    fn why_not_confirmed(&self, when: When) -> Option<String> {
        if let Some(why) = self.why_not_ready() {
            Some(why)
        } else if self.is_at_work() {
            Some("the planner has yet to respond".to_owned())
        } else if !self.inputs.is_empty() && when != When::Park {
            Some("the planner has not read the last message; retry the turn".to_owned())
        } else {
            None
        }
    }

    /// A person confirms the revision that they saw.
    pub(super) fn confirm(
        &mut self,
        revision: u32,
        when: When,
        by: &str,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        self.check_revision(revision)?;
        if let Some(why) = self.why_not_confirmed(when) {
            return refuse(format!("{} is not ready to launch: {why}.", self.id));
        }
        let (stage, at) = match when {
            When::Now => (Stage::Launched, now),
            When::At(at) => (Stage::Scheduled, at),
            When::Park => {
                self.call_off_launch(Stage::Parked);
                return Ok(());
            }
        };
        self.state = stage;
        self.launch = Some(Launch {
            revision,
            at,
            by: by.to_owned(),
        });
        Ok(())
    }

    /// Moves to a stage in which no launch is scheduled.
    pub(super) fn call_off_launch(&mut self, stage: Stage) {
        self.state = stage;
        self.launch = None;
    }

    /// Launching withdraws any question of research, ends the interview, and calls for a worker.
    /// Research that no worker has begun becomes a part of the launch.
    pub fn freeze(&mut self) {
        self.call_off_jobs(|_| true);
        self.jobs.push(Job::default());
        self.question = None;
        self.working = false;
    }
}
