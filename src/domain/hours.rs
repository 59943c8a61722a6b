//! A team's working hours.

use std::{fmt, str::FromStr, time::Duration};

use chrono::{Datelike, Days, NaiveDate, NaiveTime, TimeZone, Weekday};
use chrono_tz::Tz;

use super::{Refusal, Timestamp, as_text};

#[derive(Clone, Debug, PartialEq)]
pub struct WorkingHours {
    days: Vec<Weekday>,
    from: NaiveTime,
    until: NaiveTime,
    zone: Tz,
}

impl WorkingHours {
    pub fn or_none(text: &str) -> Result<Option<Self>, Refusal> {
        let hours = (!text.trim().eq_ignore_ascii_case("none")).then(|| text.parse());
        hours.transpose().map_err(|problem: String| Refusal::invalid("hours", problem))
    }

    /// The time itself if it is within the hours. Otherwise `grace` after they next begin, and at most
    /// halfway through that day.
    pub fn within(&self, time: Timestamp, grace: Duration) -> Timestamp {
        // A shift that runs past midnight belongs to the day on which it began.
        let yesterday = time.with_timezone(&self.zone).date_naive() - Days::new(1);
        let days = yesterday.iter_days().filter(|day| self.days.contains(&day.weekday()));
        let last_day = |day: NaiveDate| day + Days::new((self.until <= self.from).into());
        let mut shifts = days.map(|day| (self.instant(day, self.from), self.instant(last_day(day), self.until)));
        match shifts.find(|&(_, end)| time < end) {
            Some((start, end)) if time < start => (start + grace).min(start + (end - start) / 2),
            _ => time,
        }
    }

    /// A time that a clock change skips counts as an hour later.
    fn instant(&self, day: NaiveDate, time: NaiveTime) -> Timestamp {
        let tries = (0..48).map(|hours| day.and_time(time) + Duration::from_secs(hours * 3_600));
        tries
            .filter_map(|local| self.zone.from_local_datetime(&local).earliest())
            .next()
            .map_or(Timestamp::MIN_UTC, |it| it.to_utc())
    }
}

impl fmt::Display for WorkingHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let days: Vec<String> = self.days.iter().map(|day| day.to_string().to_lowercase()).collect();
        write!(f, "{} {}-{} {}", days.join(","), self.from.format("%H:%M"), self.until.format("%H:%M"), self.zone)
    }
}

impl FromStr for WorkingHours {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = |what: &str| format!("{what}; write the hours like `mon-fri 09:00-17:00 Europe/Berlin`");
        let text = text.replace(['–', '—'], "-").replace(", ", ",");
        let [listed, times, zone] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(wrong("days, times and a time zone are needed"));
        };
        let mut days = Vec::new();
        for range in listed.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let ends = first.parse::<Weekday>().ok().zip(last.parse::<Weekday>().ok());
            let (first, last) = ends.ok_or_else(|| wrong(&format!("`{range}` is not a day or a range of days")))?;
            days.extend(std::iter::successors(Some(first), |&day| (day != last).then(|| day.succ())));
        }
        let time = |text: &str| {
            NaiveTime::parse_from_str(&if text.contains(':') { text.to_owned() } else { format!("{text}:00") }, "%H:%M")
                .ok()
        };
        let range = times.split_once('-').and_then(|(from, until)| time(from).zip(time(until)));
        let (from, until) = range.ok_or_else(|| wrong(&format!("`{times}` is not a range of times")))?;
        let zone = Tz::from_str_insensitive(zone).map_err(|_| wrong(&format!("`{zone}` is not a known time zone")))?;
        Ok(Self { days, from, until, zone })
    }
}

as_text!(WorkingHours);

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(hours: &str, time: &str) -> String {
        let hours: WorkingHours = hours.parse().unwrap();
        assert_eq!(hours.to_string().parse(), Ok(hours.clone()));
        hours
            .within(format!("2027-{time}:00Z").parse().unwrap(), Duration::from_secs(7_200))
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
        assert_eq!(moved("sat-sun 10:00-11:00 UTC", "03-26T05:00"), "03-27T10:30");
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
            assert!(error.contains(named) && error.contains("Europe/Berlin"), "{error}");
        }
    }
}
