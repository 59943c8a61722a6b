//! Lengths of time as people write them: `90s`, `10m`, `4h`, `2d`.

use std::{fmt, str::FromStr, time::Duration};

use crate::domain::{Refusal, as_text};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
const LONGEST_REPORT_DAYS: u64 = 92;
const LONGEST_DAYS: u64 = 3_650;

/// Whole seconds, and at most ten years, so that adding one to a time cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(u64);

impl Period {
    pub const fn seconds(seconds: u64) -> Self {
        Self(seconds)
    }

    /// How far back a report looks: a duration, or `day`, `week` or `month`.
    pub fn looking_back(text: &str) -> Result<Self, Refusal> {
        let period = match text.trim().to_lowercase().trim_start_matches("last ") {
            "day" | "daily" | "today" => Some(Self(DAY)),
            "week" | "weekly" => Some(Self(7 * DAY)),
            "month" | "monthly" => Some(Self(30 * DAY)),
            other => other.parse().ok(),
        };
        match period {
            Some(period) if (1..=LONGEST_REPORT_DAYS * DAY).contains(&period.0) => Ok(period),
            _ => {
                let problem = format!(
                    "`{text}` is not a period; write day, week, month, or one like 12h or 3d, \
                     up to {LONGEST_REPORT_DAYS}d"
                );
                Err(Refusal::invalid("period", problem))
            }
        }
    }

    pub const fn duration(self) -> Duration {
        Duration::from_secs(self.0)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (size, unit) in [(DAY, 'd'), (HOUR, 'h'), (MINUTE, 'm')] {
            if self.0 >= size && self.0.is_multiple_of(size) {
                return write!(f, "{}{unit}", self.0 / size);
            }
        }
        write!(f, "{}s", self.0)
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // In lower case, so that `10M` is ten minutes and not ten months.
        match humantime::parse_duration(&text.trim().to_lowercase()) {
            Ok(length) if length.as_secs() > LONGEST_DAYS * DAY => {
                Err(format!("`{text}` is over the limit of {LONGEST_DAYS}d"))
            }
            Ok(length) if length.subsec_nanos() == 0 => Ok(Self(length.as_secs())),
            _ => Err(format!(
                "`{text}` is not a duration in whole seconds; write it like 90s, 10m, 4h or 2d"
            )),
        }
    }
}

as_text!(Period, "examples": ["4h"]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_written_in_the_largest_unit_that_fits() {
        let cases = [
            ("90s", Some("90s")),
            ("120s", Some("2m")),
            ("10M", Some("10m")),
            ("1h 30m", Some("90m")),
            ("48h", Some("2d")),
            ("0s", Some("0s")),
            ("3650d", Some("3650d")),
            ("3651d", None),
            ("1500ms", None),
            ("soon", None),
        ];
        for (written, meant) in cases {
            let read = written
                .parse::<Period>()
                .ok()
                .map(|period| period.to_string());
            assert_eq!(read.as_deref(), meant, "{written}");
        }
    }

    #[test]
    fn a_report_looks_back_at_most_a_quarter() {
        let cases = [
            ("today", Some(1)),
            ("Last week", Some(7)),
            ("month", Some(30)),
            ("92d", Some(92)),
            ("93d", None),
            ("0s", None),
        ];
        for (written, days) in cases {
            let expected = days.map(|days| Period(days * DAY));
            assert_eq!(Period::looking_back(written).ok(), expected, "{written}");
        }
    }
}
