//! Days, times of day and time zones as people write them.

use std::time::Duration;

use chrono::{NaiveDate, NaiveTime, TimeZone, Weekday};
use chrono_tz::Tz;

use crate::domain::Timestamp;

/// No zone has skipped more than a day at once.
const LONGEST_GAP_HOURS: u64 = 48;

/// Undoes what a phone's keyboard does to ranges and lists: long dashes, and spaces after commas.
pub fn tidy(text: &str) -> String {
    text.replace(['–', '—'], "-").replace(", ", ",")
}

/// Reads `mon`, `Monday` or `Mondays`.
fn weekday(name: &str) -> Option<Weekday> {
    let singular = name.trim_end_matches(['s', 'S']);
    name.parse().or_else(|_| singular.parse()).ok()
}

/// Reads `mon-fri` or `mon,thu`.
pub fn days(listed: &str) -> Result<Vec<Weekday>, String> {
    let mut days = Vec::new();
    for range in listed.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (Some(mut day), Some(last)) = (weekday(first), weekday(last)) else {
            return Err(format!("`{range}` is not a day or a range of days"));
        };
        days.push(day);
        while day != last {
            day = day.succ();
            days.push(day);
        }
    }
    days.sort_by_key(Weekday::num_days_from_monday);
    days.dedup();
    Ok(days)
}

pub fn write_days(days: &[Weekday]) -> String {
    days.iter()
        .map(|day| day.to_string().to_lowercase())
        .collect::<Vec<_>>()
        .join(",")
}

/// Reads `9`, `09:30` or `5:30pm`.
pub fn time(text: &str) -> Option<NaiveTime> {
    let (digits, am_or_pm) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let minutes = if digits.contains(':') { "" } else { ":00" };
    let format = if am_or_pm.is_empty() {
        "%H:%M"
    } else {
        "%I:%M%p"
    };
    NaiveTime::parse_from_str(&format!("{digits}{minutes}{am_or_pm}"), format).ok()
}

pub fn zone(name: &str) -> Result<Tz, String> {
    Tz::from_str_insensitive(name).map_err(|_| format!("`{name}` is not a known time zone"))
}

/// A time that a clock change skips counts as an hour later, and one that it repeats counts the
/// first time.
pub fn instant(zone: Tz, day: NaiveDate, time: NaiveTime) -> Timestamp {
    for hours in 0..LONGEST_GAP_HOURS {
        let local = day.and_time(time) + Duration::from_secs(hours * 3_600);
        if let Some(instant) = zone.from_local_datetime(&local).earliest() {
            return instant.to_utc();
        }
    }
    Timestamp::MIN_UTC
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_read_as_ranges_and_lists() {
        let cases = [
            ("mon-wed", Some("mon,tue,wed")),
            ("Fridays", Some("fri")),
            ("sat-mon", Some("mon,sat,sun")),
            ("thu,mon,thu", Some("mon,thu")),
            ("mon-", None),
            ("", None),
        ];
        for (written, meant) in cases {
            let read = days(written).ok().map(|days| write_days(&days));
            assert_eq!(read.as_deref(), meant, "{written}");
        }
    }

    #[test]
    fn a_time_of_day_is_read_on_either_clock() {
        let cases = [
            ("9", Some("09:00:00")),
            ("17:30", Some("17:30:00")),
            ("5:30pm", Some("17:30:00")),
            ("12am", Some("00:00:00")),
            ("13pm", None),
            ("24:00", None),
        ];
        for (written, meant) in cases {
            let read = time(written).map(|time| time.to_string());
            assert_eq!(read.as_deref(), meant, "{written}");
        }
    }
}
