//! A team's working hours.

use std::{fmt, ops::Range, str::FromStr, time::Duration};

use chrono::{Datelike, Days, NaiveDate, NaiveTime, TimeDelta, Timelike, Weekday};
use chrono_tz::Tz;

use crate::domain::{
    Refusal, Settings, Timestamp, as_text,
    text::calendar::{self, instant},
};

/// When the day begins in a team that has set no hours.
const USUAL_MORNING: NaiveTime = NaiveTime::from_hms_opt(9, 0, 0).expect("a time");

#[derive(Clone, Debug, PartialEq)]
pub struct WorkingHours {
    days: Vec<Weekday>,
    from: NaiveTime,
    until: NaiveTime,
    pub zone: Tz,
}

impl WorkingHours {
    /// Reads working hours, or `none`.
    pub fn or_none(text: &str) -> Result<Option<Self>, Refusal> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(None);
        }
        match text.parse() {
            Ok(hours) => Ok(Some(hours)),
            Err(problem) => Err(Refusal::invalid("hours", problem)),
        }
    }

    /// The time itself if it is within the hours. Otherwise `grace` after they next begin, and at
    /// most halfway through that shift.
    pub fn within(&self, time: Timestamp, grace: Duration) -> Timestamp {
        // A shift that runs past midnight belongs to the day on which it began.
        let yesterday = time.with_timezone(&self.zone).date_naive() - Days::new(1);
        let next_shift = yesterday
            .iter_days()
            .filter(|day| self.days.contains(&day.weekday()))
            .map(|day| self.shift_on(day))
            .find(|shift| time < shift.end);
        match next_shift {
            Some(shift) if time < shift.start => {
                let halfway = shift.start + (shift.end - shift.start) / 2;
                halfway.min(shift.start + grace)
            }
            _ => time,
        }
    }

    fn shift_on(&self, day: NaiveDate) -> Range<Timestamp> {
        let runs_past_midnight = self.until <= self.from;
        let last_day = if runs_past_midnight {
            day + Days::new(1)
        } else {
            day
        };
        instant(self.zone, day, self.from)..instant(self.zone, last_day, self.until)
    }
}

impl Settings {
    /// The time or, outside working hours, `grace` after the next working day begins.
    pub fn in_hours(&self, time: Timestamp, grace: Duration) -> Timestamp {
        match &self.hours {
            Some(hours) => hours.within(time, grace),
            None => time,
        }
    }

    /// When working hours next begin, if the time is outside them.
    pub fn quiet_until(&self, time: Timestamp) -> Option<Timestamp> {
        let begins = self.in_hours(time, Duration::ZERO);
        (begins > time).then_some(begins)
    }

    /// When the next working day begins.
    pub fn next_morning(&self, now: Timestamp) -> Timestamp {
        let (zone, begins) = match &self.hours {
            Some(hours) => (hours.zone, hours.from),
            None => (self.zone(), USUAL_MORNING),
        };
        let today = now.with_timezone(&zone).date_naive();
        let mut morning = instant(zone, today, begins);
        if morning <= now {
            morning = instant(zone, today + Days::new(1), begins);
        }
        self.in_hours(morning, Duration::ZERO)
    }
}

impl fmt::Display for WorkingHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}-{} {}",
            calendar::write_days(&self.days),
            self.from.format("%H:%M"),
            self.until.format("%H:%M"),
            self.zone
        )
    }
}

impl FromStr for WorkingHours {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = |what: &str| {
            format!("{what}; write the hours like `mon-fri 09:00-17:00 Europe/Berlin`")
        };
        let text = calendar::tidy(text);
        let words: Vec<&str> = text.split_whitespace().collect();
        let [listed, times, _, ..] = words[..] else {
            return Err(wrong("days, times and a time zone are needed"));
        };
        let days = calendar::days(listed).map_err(|problem| wrong(&problem))?;
        let range = times
            .split_once('-')
            .and_then(|(from, until)| calendar::time(from).zip(calendar::time(until)));
        let (from, mut until) =
            range.ok_or_else(|| wrong(&format!("`{times}` is not a range of times")))?;
        // "9-5" is an office day. A night shift is written "22-6", or "09:00-05:00".
        let is_in_bare_hours = times
            .split('-')
            .nth(1)
            .is_some_and(|end| matches!(end.as_bytes(), [b'1'..=b'9', ..]) && !end.ends_with('m'));
        if is_in_bare_hours && until < from && from.hour() <= 12 {
            until += TimeDelta::hours(12);
        }
        let zone = calendar::zone(&words[2..].join(" ")).map_err(|problem| wrong(&problem))?;
        Ok(Self {
            days,
            from,
            until,
            zone,
        })
    }
}

as_text!(WorkingHours, "examples": ["mon-fri 09:00-17:00 Europe/Berlin"]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_outside_the_hours_moves_into_the_next_shift() {
        let office = "Mon–Fri 9-17 europe/berlin";
        let cases = [
            ("within the hours", office, "03-26T15:59", "03-26T15:59"),
            ("before they begin", office, "03-26T05:00", "03-26T10:00"),
            (
                "over a weekend and a clock change",
                office,
                "03-26T16:00",
                "03-29T09:00",
            ),
            (
                "a shift past midnight",
                "fri 22:00-06:00 UTC",
                "03-27T05:00",
                "03-27T05:00",
            ),
            (
                "a short shift",
                "sat-sun 10:00-11:00 UTC",
                "03-26T05:00",
                "03-27T10:30",
            ),
        ];
        let grace = Duration::from_secs(2 * 3_600);
        let time = |written: &str| format!("2027-{written}:00Z").parse::<Timestamp>().unwrap();
        for (name, hours, due, moved) in cases {
            let hours: WorkingHours = hours.parse().unwrap();
            assert_eq!(hours.to_string().parse(), Ok(hours.clone()), "{name}");
            assert_eq!(hours.within(time(due), grace), time(moved), "{name}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_an_example() {
        for (hours, named) in [
            ("mon-fri 9-17", "time zone are needed"),
            ("mo 9-17 UTC", "`mo`"),
            ("mon 9-25 UTC", "`9-25`"),
            ("mon 9-17 Mars", "`Mars`"),
        ] {
            let error = hours.parse::<WorkingHours>().unwrap_err();
            assert!(
                error.contains(named) && error.contains("Europe/Berlin"),
                "{error}"
            );
        }
    }
}
