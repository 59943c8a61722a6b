//! A period's figures, and its chart.

use std::collections::BTreeSet;

use chrono::{Days, NaiveDate};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Agreement, Happening, News, Source, Timestamp, Window};

/// A longer period is charted by the week.
const MOST_DAYS_CHARTED: i64 = 14;
const DAYS_IN_A_WEEK: i64 = 7;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Figures {
    /// Decisions that got an answer, from any source.
    pub decided: usize,
    /// Answers that people gave, which the times are of.
    pub answered: usize,
    pub median_seconds: Option<u64>,
    pub p90_seconds: Option<u64>,
    /// Of those answers, the ones that had a ★, and the ones that took it.
    pub recommended: usize,
    pub accepted: usize,
    pub saved_by_memory: usize,
    /// Decisions that were settled without waiting for a person. A digest that
    /// version 0.1.0 made has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without_a_person: Option<usize>,
}

/// A bar of the chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Day {
    pub date: NaiveDate,
    pub by_people: usize,
    pub automatic: usize,
}

impl Figures {
    pub(super) fn of(news: &[&News]) -> Self {
        let mut figures = Self::default();
        let mut decided = BTreeSet::new();
        let mut needed_a_person = BTreeSet::new();
        let mut clicks = BTreeSet::new();
        let mut waits = Vec::new();
        for item in news {
            match item.happening {
                Happening::Answered {
                    agreement,
                    advised,
                    waited,
                } => {
                    // One click on a shared card decides several, but it is one answer.
                    let is_new_click = clicks.insert((item.asked_as, item.at));
                    if is_new_click {
                        waits.push(waited);
                        figures.count_agreement(agreement, advised);
                    }
                }
                Happening::Automatic(Source::Memory) => figures.saved_by_memory += 1,
                Happening::Automatic(_) | Happening::TookDefault => {}
                Happening::Overruled
                | Happening::Failed
                | Happening::Expired
                | Happening::Withdrawn => continue,
            }
            decided.insert(item.id);
            // What met its deadline did need a person, though none came.
            if item.happening.is_by_a_person()
                || item.happening == Happening::Automatic(Source::Deadline)
            {
                needed_a_person.insert(item.id);
            }
        }
        figures.decided = decided.len();
        figures.without_a_person = Some(decided.len() - needed_a_person.len());
        figures.answered = waits.len();
        if !waits.is_empty() {
            waits.sort_unstable();
            figures.median_seconds = Some(median(&waits));
            figures.p90_seconds = Some(percentile(&waits, 90));
        }
        figures
    }

    fn count_agreement(&mut self, agreement: Option<Agreement>, had_a_star: bool) {
        if had_a_star && agreement.is_some() {
            self.recommended += 1;
        }
        if agreement == Some(Agreement::Accepted) {
            self.accepted += 1;
        }
    }
}

fn median(sorted: &[u64]) -> u64 {
    let count = sorted.len();
    sorted[(count - 1) / 2].midpoint(sorted[count / 2])
}

/// The least value that this share of the values do not exceed.
fn percentile(sorted: &[u64], percent: usize) -> u64 {
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

/// One bar for each day of the window or, if that is long, for each week.
pub(super) fn chart(news: &[&News], window: Window, zone: Tz) -> Vec<Day> {
    let date = |time: Timestamp| time.with_timezone(&zone).date_naive();
    let first = date(window.from.at);
    let length = (date(window.to.at) - first).num_days().max(0);
    let days_per_bar = if length > MOST_DAYS_CHARTED {
        DAYS_IN_A_WEEK
    } else {
        1
    };
    let mut bars = Vec::new();
    for index in 0..=length / days_per_bar {
        bars.push(Day {
            date: first + Days::new((index * days_per_bar) as u64),
            by_people: 0,
            automatic: 0,
        });
    }
    for item in news {
        // An event's time may lie outside the window if the clock was set.
        let day = (date(item.at) - first).num_days().clamp(0, length);
        let bar = &mut bars[(day / days_per_bar) as usize];
        match item.happening {
            Happening::Answered { .. } | Happening::TookDefault => bar.by_people += 1,
            Happening::Automatic(_) => bar.automatic += 1,
            _ => {}
        }
    }
    bars
}
