//! Lengths of time as people write them: `90s`, `10m`, `4h`, `2d`.

use std::{fmt, str::FromStr, time::Duration};

use crate::domain::{Refusal, as_text};

const DAY: u64 = 86_400;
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
        let problem = || {
            format!(
                "`{text}` is not a period; write day, week, month, or one like 12h or 3d, up to {LONGEST_REPORT_DAYS}d"
            )
        };
        period
            .filter(|it| (1..=LONGEST_REPORT_DAYS * DAY).contains(&it.0))
            .ok_or_else(|| Refusal::invalid("period", problem()))
    }

    pub const fn duration(self) -> Duration {
        Duration::from_secs(self.0)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fits = |&(size, _): &(u64, char)| self.0 >= size && self.0.is_multiple_of(size);
        let (size, unit) = [(DAY, 'd'), (3_600, 'h'), (60, 'm')]
            .into_iter()
            .find(fits)
            .unwrap_or((1, 's'));
        write!(f, "{}{unit}", self.0 / size)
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
