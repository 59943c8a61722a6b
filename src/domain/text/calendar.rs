//! Days, times of day and time zones as people write them.

use std::time::Duration;

use chrono::{NaiveDate, NaiveTime, TimeZone, Weekday};
use chrono_tz::Tz;

use crate::domain::Timestamp;

/// Reads `mon-fri` or `mon,thu`.
pub fn days(listed: &str) -> Result<Vec<Weekday>, String> {
    let mut days = Vec::new();
    for range in listed.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let day = |name: &str| {
            name.parse::<Weekday>()
                .or_else(|_| name.trim_end_matches(['s', 'S']).parse())
                .ok()
        };
        let (first, last) = day(first)
            .zip(day(last))
            .ok_or(format!("`{range}` is not a day or a range of days"))?;
        days.extend(std::iter::successors(Some(first), |&day| {
            (day != last).then(|| day.succ())
        }));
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
    let (digits, half) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let whole = format!(
        "{digits}{}{half}",
        if digits.contains(':') { "" } else { ":00" }
    );
    NaiveTime::parse_from_str(&whole, if half.is_empty() { "%H:%M" } else { "%I:%M%p" }).ok()
}

pub fn zone(name: &str) -> Result<Tz, String> {
    Tz::from_str_insensitive(name).map_err(|_| format!("`{name}` is not a known time zone"))
}

/// A time that a clock change skips counts as an hour later, and one that it repeats counts the first time.
pub fn instant(zone: Tz, day: NaiveDate, time: NaiveTime) -> Timestamp {
    let tries = (0..48).map(|hours| day.and_time(time) + Duration::from_secs(hours * 3_600));
    tries
        .filter_map(|local| zone.from_local_datetime(&local).earliest())
        .next()
        .map_or(Timestamp::MIN_UTC, |it| it.to_utc())
}
