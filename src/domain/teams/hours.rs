//! A team's working hours.

use std::{fmt, str::FromStr, time::Duration};

use chrono::{Datelike, Days, NaiveDate, NaiveTime, Weekday};
use chrono_tz::Tz;

use crate::domain::{
    Refusal, Timestamp, as_text,
    text::calendar::{self, instant},
};

#[derive(Clone, Debug, PartialEq)]
pub struct WorkingHours {
    days: Vec<Weekday>,
    from: NaiveTime,
    until: NaiveTime,
    pub zone: Tz,
}

impl WorkingHours {
    pub fn or_none(text: &str) -> Result<Option<Self>, Refusal> {
        let hours = (!text.trim().eq_ignore_ascii_case("none")).then(|| text.parse());
        hours
            .transpose()
            .map_err(|problem: String| Refusal::invalid("hours", problem))
    }

    /// The time itself if it is within the hours. Otherwise `grace` after they next begin, and at most
    /// halfway through that day.
    pub fn within(&self, time: Timestamp, grace: Duration) -> Timestamp {
        // A shift that runs past midnight belongs to the day on which it began.
        let yesterday = time.with_timezone(&self.zone).date_naive() - Days::new(1);
        let days = yesterday
            .iter_days()
            .filter(|day| self.days.contains(&day.weekday()));
        let last_day = |day: NaiveDate| day + Days::new((self.until <= self.from).into());
        let mut shifts = days.map(|day| {
            (
                instant(self.zone, day, self.from),
                instant(self.zone, last_day(day), self.until),
            )
        });
        match shifts.find(|&(_, end)| time < end) {
            Some((start, end)) if time < start => (start + grace).min(start + (end - start) / 2),
            _ => time,
        }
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
        let text = text.replace(['–', '—'], "-").replace(", ", ",");
        let [listed, times, zone] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(wrong("days, times and a time zone are needed"));
        };
        let days = calendar::days(listed).map_err(|problem| wrong(&problem))?;
        let range = times
            .split_once('-')
            .and_then(|(from, until)| calendar::time(from).zip(calendar::time(until)));
        let (from, until) =
            range.ok_or_else(|| wrong(&format!("`{times}` is not a range of times")))?;
        let zone = calendar::zone(zone).map_err(|problem| wrong(&problem))?;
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

    fn moved(hours: &str, time: &str) -> String {
        let hours: WorkingHours = hours.parse().unwrap();
        assert_eq!(hours.to_string().parse(), Ok(hours.clone()));
        hours
            .within(
                format!("2027-{time}:00Z").parse().unwrap(),
                Duration::from_secs(7_200),
            )
            .format("%m-%dT%H:%M")
            .to_string()
    }

    #[test]
    fn a_time_outside_the_hours_moves_into_the_next_shift() {
        let office = "Mon–Fri 9-17 europe/berlin";
        assert_eq!(moved(office, "03-26T15:59"), "03-26T15:59");
        // The clocks go forward on the Sunday in between.
        assert_eq!(moved(office, "03-26T16:00"), "03-29T09:00");
        assert_eq!(moved("fri 22:00-06:00 UTC", "03-27T05:00"), "03-27T05:00");
        assert_eq!(
            moved("sat-sun 10:00-11:00 UTC", "03-26T05:00"),
            "03-27T10:30"
        );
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
