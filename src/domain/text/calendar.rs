//! Days, times of day and time zones as people write them.

use std::time::Duration;

use chrono::{Datelike, Days, NaiveDate, NaiveTime, TimeZone, Weekday};
use chrono_tz::{TZ_VARIANTS, Tz};

use crate::domain::{Period, Timestamp};

/// No zone has skipped more than a day at once.
const LONGEST_GAP_HOURS: u64 = 48;
/// `01/02/2027` is not among these, as it is another day in another country.
const DATE_FORMATS: [&str; 4] = ["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%B %d %Y"];
const DAYS_IN_A_YEAR: u64 = 366;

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

/// Reads `Europe/Berlin`, or just its city.
pub fn zone(name: &str) -> Result<Tz, String> {
    let wanted = name.trim().replace(' ', "_");
    let is_its_city = |zone: &Tz| {
        let city = zone.name().rsplit('/').next().unwrap_or_default();
        city.eq_ignore_ascii_case(&wanted)
    };
    let named = Tz::from_str_insensitive(&wanted).ok();
    named
        .or_else(|| TZ_VARIANTS.iter().copied().find(is_its_city))
        .ok_or_else(|| {
            format!("`{name}` is not a known time zone; try the largest city that shares it")
        })
}

/// Reads a day of the coming year: `2027-01-20`, `20 Jan`, `monday`, `tomorrow` or `2w`.
pub fn coming_day(typed: &str, today: NaiveDate) -> Result<NaiveDate, String> {
    let typed = typed.replace(',', "");
    let last = today + Days::new(DAYS_IN_A_YEAR);
    let mut coming = today.iter_days().skip(1);
    let date = |text: &str| {
        let mut formats = DATE_FORMATS.iter();
        formats.find_map(|format| NaiveDate::parse_from_str(text, format).ok())
    };
    let in_year = |year: i32| date(&format!("{typed} {year}")).filter(|day| *day > today);
    let day = if typed.eq_ignore_ascii_case("tomorrow") {
        coming.next()
    } else if let Some(wanted) = weekday(&typed) {
        coming.find(|day| day.weekday() == wanted)
    } else if let Ok(period) = typed.parse::<Period>() {
        Some(today + chrono::Duration::seconds(period.duration().as_secs() as i64))
    } else {
        in_year(today.year())
            .or(in_year(today.year() + 1))
            .or(date(&typed))
    };
    match day {
        Some(day) if today < day && day <= last => Ok(day),
        Some(_) => Err(format!("`{typed}` is not within the coming year")),
        None => Err(format!(
            "`{typed}` is not a day; write it like monday, 20 Jan or {last}"
        )),
    }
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
    fn a_coming_day_is_read_as_people_write_it() {
        let friday = NaiveDate::from_ymd_opt(2027, 1, 15).unwrap();
        let cases = [
            ("2027-01-20", Some("2027-01-20")),
            ("20.1.2027", Some("2027-01-20")),
            ("20 jan", Some("2027-01-20")),
            ("January 20, 2027", Some("2027-01-20")),
            ("3 Jan", Some("2028-01-03")),
            ("Friday", Some("2027-01-22")),
            ("tomorrow", Some("2027-01-16")),
            ("2w", Some("2027-01-29")),
            ("01/02/2027", None),
            ("2027-01-15", None),
            ("2072-01-20", None),
        ];
        for (written, meant) in cases {
            let read = coming_day(written, friday).ok().map(|day| day.to_string());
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
