//! When a team's digest is posted, and who gets one of their own.

use std::{fmt, str::FromStr};

use chrono::{Datelike, Days, NaiveTime, Weekday};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{ChannelRef, Principal, Refusal, Timestamp, as_text, text::calendar};

const DAYS_IN_A_WEEK: usize = 7;
/// A week and a day, so that a search in either direction meets every weekday.
const DAYS_SEARCHED: usize = DAYS_IN_A_WEEK + 1;
/// Words that people put in a schedule, and that add nothing to it.
const FILLERS: [&str; 4] = ["on", "at", "in", "every"];

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    days: Vec<Weekday>,
    time: NaiveTime,
    pub zone: Tz,
}

/// An owner who gets their own digest, and the direct conversation that it goes to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reader {
    pub person: Principal,
    #[serde(rename = "seat")]
    pub channel_ref: ChannelRef,
}

impl Schedule {
    /// Reads a schedule, or a word that turns the digest off.
    pub fn or_none(text: &str) -> Result<Option<Self>, Refusal> {
        if is_among(text.trim(), &["none", "off", "never"]) {
            return Ok(None);
        }
        match text.parse() {
            Ok(schedule) => Ok(Some(schedule)),
            Err(problem) => Err(Refusal::invalid("digest", problem)),
        }
    }

    pub fn is_weekly(&self) -> bool {
        self.days.len() == 1
    }

    /// The schedule's times in the days on either side of `time`, in order.
    fn around(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        let first = time.with_timezone(&self.zone).date_naive() - Days::new(DAYS_SEARCHED as u64);
        let days = first
            .iter_days()
            .take(2 * DAYS_SEARCHED + 1)
            .filter(|day| self.days.contains(&day.weekday()));
        days.map(|day| calendar::instant(self.zone, day, self.time))
    }

    pub fn next_after(&self, time: Timestamp) -> Timestamp {
        self.around(time)
            .find(|&slot| slot > time)
            .expect("it has a day in every week")
    }

    pub fn last_before(&self, time: Timestamp) -> Timestamp {
        self.around(time)
            .filter(|&slot| slot < time)
            .last()
            .expect("it has a day in every week")
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = calendar::write_days(&self.days);
        let days = if self.days.len() == DAYS_IN_A_WEEK {
            "daily".to_owned()
        } else if self.is_weekly() {
            format!("weekly {listed}")
        } else {
            listed.replace("mon,tue,wed,thu,fri", "mon-fri")
        };
        write!(f, "{days} {} {}", self.time.format("%H:%M"), self.zone)
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        read(text).map_err(|problem| {
            format!(
                "{problem}; write it like `mon-fri 09:00 Europe/Berlin` \
                 or `weekly mon 9am America/New_York`"
            )
        })
    }
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The days come first, the time begins at the first digit, and the zone is the last word.
fn read(text: &str) -> Result<Schedule, String> {
    let incomplete = || "days, a time and a time zone are needed".to_owned();
    let text = calendar::tidy(text);
    let mut words: Vec<&str> = text.split_whitespace().collect();
    words.retain(|word| !is_among(word, &FILLERS));
    let mut zone = words.pop().ok_or_else(incomplete)?.to_owned();
    // A city's name may have two words.
    if let Some(first) = words.pop_if(|word| calendar::zone(&format!("{word} {zone}")).is_ok()) {
        zone = format!("{first} {zone}");
    }
    let is_a_number = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
    let time_starts = words.iter().position(is_a_number).ok_or_else(incomplete)?;
    let (days, time) = words.split_at(time_starts);
    Ok(Schedule {
        days: read_days(&days.join(" ").to_lowercase())?,
        time: read_time(&time.join(" ").to_lowercase())?,
        zone: calendar::zone(&zone)?,
    })
}

fn read_days(written: &str) -> Result<Vec<Weekday>, String> {
    let listed = match written {
        "" => return Err("the days are missing".to_owned()),
        "daily" | "day" => "mon-sun",
        "weekdays" | "weekday" => "mon-fri",
        "weekly" => "mon",
        other => other.trim_start_matches("weekly "),
    };
    let days = calendar::days(listed)?;
    if written.starts_with("weekly") && days.len() > 1 {
        return Err("a weekly digest has one day".to_owned());
    }
    Ok(days)
}

fn read_time(written: &str) -> Result<NaiveTime, String> {
    let written = written.replace(" am", "am").replace(" pm", "pm");
    calendar::time(&written).ok_or_else(|| format!("`{written}` is not a time of day"))
}

as_text!(Schedule, "examples": ["mon-fri 09:00 Europe/Berlin"]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schedule_is_read_as_people_write_it() {
        for (typed, meant) in [
            (
                "Weekdays at 9 AM europe/berlin",
                "mon-fri 09:00 Europe/Berlin",
            ),
            ("every day 17:30 UTC", "daily 17:30 UTC"),
            (
                "weekly on Fridays 4:15pm Asia/Tokyo",
                "weekly fri 16:15 Asia/Tokyo",
            ),
            ("fri 4pm in new york", "weekly fri 16:00 America/New_York"),
            ("daily 9 Berlin", "daily 09:00 Europe/Berlin"),
            ("thu, mon 8 UTC", "mon,thu 08:00 UTC"),
            ("mon–sat 8 UTC", "mon-fri,sat 08:00 UTC"),
        ] {
            let schedule: Schedule = typed.parse().unwrap();
            assert_eq!(schedule.to_string(), meant);
            assert_eq!(meant.parse(), Ok(schedule));
        }
    }

    #[test]
    fn a_mistake_is_named_with_an_example() {
        for (typed, named) in [
            ("", "time zone are needed"),
            ("daily 09:00", "time zone are needed"),
            ("09:00 UTC", "the days are missing"),
            ("weekly mon,thu 9 UTC", "has one day"),
            ("daily 25:00 UTC", "`25:00`"),
            ("daily 9 Mars", "`Mars`"),
        ] {
            let error = typed.parse::<Schedule>().unwrap_err();
            assert!(
                error.contains(named) && error.contains("Europe/Berlin"),
                "{typed}: {error}"
            );
        }
    }

    #[test]
    fn each_day_has_one_time_across_clock_changes() {
        let schedule: Schedule = "daily 02:30 Europe/Berlin".parse().unwrap();
        let time = |written: &str| format!("2027-{written}:00Z").parse::<Timestamp>().unwrap();
        let cases = [
            (
                "a skipped time is an hour later",
                "03-27T01:30",
                "03-28T01:30",
            ),
            ("the day after it", "03-28T01:30", "03-29T00:30"),
            ("a repeated time counts first", "10-30T00:30", "10-31T00:30"),
            ("and not again", "10-31T00:30", "11-01T01:30"),
        ];
        for (name, last, next) in cases {
            assert_eq!(schedule.next_after(time(last)), time(next), "{name}");
            assert_eq!(schedule.last_before(time(next)), time(last), "{name}");
        }
    }
}
