//! When a team's digest is posted, and who gets one of their own.

use std::{fmt, str::FromStr};

use chrono::{Datelike, Days, NaiveTime, Weekday};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{ChannelRef, Principal, Refusal, Timestamp, as_text, text::calendar};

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
    pub seat: ChannelRef,
}

impl Schedule {
    pub fn or_none(text: &str) -> Result<Option<Self>, Refusal> {
        let is_off = ["none", "off", "never"]
            .iter()
            .any(|word| text.trim().eq_ignore_ascii_case(word));
        (!is_off)
            .then(|| text.parse())
            .transpose()
            .map_err(|problem: String| Refusal::invalid("digest", problem))
    }

    pub fn is_weekly(&self) -> bool {
        self.days.len() == 1
    }

    /// Its times in the eight days on either side, in order.
    fn around(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        let first = time.with_timezone(&self.zone).date_naive() - Days::new(8);
        let days = first
            .iter_days()
            .take(17)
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
        let days = match calendar::write_days(&self.days) {
            _ if self.days.len() == 7 => "daily".to_owned(),
            day if self.is_weekly() => format!("weekly {day}"),
            days => days.replace("mon,tue,wed,thu,fri", "mon-fri"),
        };
        write!(f, "{days} {} {}", self.time.format("%H:%M"), self.zone)
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = |what: String| {
            format!(
                "{what}; write it like `mon-fri 09:00 Europe/Berlin` or `weekly mon 9am America/New_York`"
            )
        };
        let text = text.replace(['–', '—'], "-").replace(", ", ",");
        let is_filler = |word: &&str| {
            ["on", "at", "in", "every"]
                .iter()
                .any(|it| word.eq_ignore_ascii_case(it))
        };
        let words: Vec<&str> = text
            .split_whitespace()
            .filter(|word| !is_filler(word))
            .collect();
        let at = words
            .iter()
            .position(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let (Some(at), Some(zone)) = (at, words.last().filter(|_| at < Some(words.len() - 1)))
        else {
            return Err(wrong("days, a time and a time zone are needed".to_owned()));
        };
        let named = words[..at].join(" ").to_lowercase();
        let listed = match named.as_str() {
            "" => return Err(wrong("the days are missing".to_owned())),
            "daily" | "day" => "mon-sun",
            "weekdays" | "weekday" => "mon-fri",
            "weekly" => "mon",
            other => other.trim_start_matches("weekly "),
        };
        let days = calendar::days(listed).map_err(wrong)?;
        if named.starts_with("weekly") && days.len() > 1 {
            return Err(wrong("a weekly digest has one day".to_owned()));
        }
        let written = words[at..words.len() - 1]
            .join(" ")
            .to_lowercase()
            .replace(" am", "am")
            .replace(" pm", "pm");
        let time = calendar::time(&written)
            .ok_or_else(|| wrong(format!("`{written}` is not a time of day")))?;
        Ok(Self {
            days,
            time,
            zone: calendar::zone(zone).map_err(wrong)?,
        })
    }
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
            ("thu, mon 8 UTC", "mon,thu 08:00 UTC"),
            ("mon–sat 8 UTC", "mon-fri,sat 08:00 UTC"),
        ] {
            let schedule: Schedule = typed.parse().unwrap();
            assert_eq!(
                (schedule.to_string().as_str(), meant.parse()),
                (meant, Ok(schedule))
            );
        }
    }

    #[test]
    fn each_day_has_one_time_across_clock_changes() {
        let schedule: Schedule = "daily 02:30 Europe/Berlin".parse().unwrap();
        let next = |time: &str| {
            schedule
                .next_after(format!("2027-{time}:00Z").parse().unwrap())
                .format("%m-%dT%H:%M")
                .to_string()
        };
        // Skipped in spring, and repeated in autumn.
        assert_eq!(
            [next("03-27T01:30"), next("03-28T01:30")],
            ["03-28T01:30", "03-29T00:30"]
        );
        assert_eq!(
            [next("10-30T00:30"), next("10-31T00:30")],
            ["10-31T00:30", "11-01T01:30"]
        );
    }
}
