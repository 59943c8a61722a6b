//! What a digest holds: a period's news, sorted into sections, and its figures.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use chrono::{Days, NaiveDate};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Agreement, Decision, DecisionId, LearningId, Request, Source, Timestamp, words,
};

/// A default that falls due within this time is about to be taken.
const SOON: Duration = Duration::from_secs(24 * 3_600);
/// A longer period is charted by the week.
const MOST_DAYS_CHARTED: i64 = 14;
const TIMES_TO_KEEP_ASKING: usize = 3;

/// A point in a team's event log. Periods are cut by `seq`, so no setting of the clock can lose or repeat an event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub at: Timestamp,
    pub seq: i64,
}

/// The events after `from`, up to and including `to`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub from: Mark,
    pub to: Mark,
}

/// One ending of a round, reduced to what a digest needs.
#[derive(Clone, Debug)]
pub struct News {
    pub id: DecisionId,
    /// Equal for the decisions that shared a card.
    pub asked_as: DecisionId,
    pub at: Timestamp,
    pub happening: Happening,
    /// Only what says who is asked.
    pub audience: Request,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    /// `waited` is in seconds, and `advised` says whether there was a ★.
    Answered {
        reception: Option<Agreement>,
        advised: bool,
        waited: u64,
    },
    Overruled,
    /// A person asked for the ★ to be taken.
    Waved,
    Automatic(Source),
    Failed,
    Expired,
    Withdrawn,
}

words! {
    Concern { Failed = "failed", Undelivered = "undelivered", Expired = "expired", Uncollected = "not_picked_up" }
}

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
}

/// A bar of the chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Day {
    pub date: NaiveDate,
    pub by_people: usize,
    pub automatic: usize,
}

/// A question that people keep giving the same answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    /// The latest time that it was asked.
    pub id: DecisionId,
    pub times: usize,
}

/// It names decisions, and leaves what they say to be read when it is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub window: Window,
    /// With the number of askers that each blocks.
    pub waiting: Vec<(DecisionId, usize)>,
    /// Those of them whose ★ is about to be taken, the soonest first.
    pub lapsing: Vec<DecisionId>,
    pub automatic: Vec<DecisionId>,
    pub decided: Vec<DecisionId>,
    pub attention: Vec<(DecisionId, Concern)>,
    pub figures: Figures,
    pub previous: Figures,
    pub days: Vec<Day>,
    pub repeats: Vec<Repeat>,
    pub learnings: Vec<(LearningId, String)>,
}

/// All that a team's digests for one period are made from.
pub struct Material {
    pub window: Window,
    pub zone: Tz,
    pub news: Vec<News>,
    pub previous: Vec<News>,
    pub open: Vec<Decision>,
    pub undelivered: BTreeSet<DecisionId>,
    pub uncollected: BTreeSet<DecisionId>,
    pub repeats: Vec<Repeat>,
    pub learnings: Vec<(LearningId, String)>,
}

impl Figures {
    fn of(news: &[&News]) -> Self {
        let (mut figures, mut waits, mut decided) = (Self::default(), Vec::new(), BTreeSet::new());
        let mut clicks = BTreeSet::new();
        for item in news {
            match item.happening {
                Happening::Answered { .. } if !clicks.insert((item.asked_as, item.at)) => {}
                Happening::Answered {
                    reception,
                    advised,
                    waited,
                } => {
                    waits.push(waited);
                    figures.recommended += usize::from(advised && reception.is_some());
                    figures.accepted += usize::from(reception == Some(Agreement::Accepted));
                }
                Happening::Automatic(Source::Memory) => figures.saved_by_memory += 1,
                Happening::Automatic(_) | Happening::Waved => {}
                _ => continue,
            }
            decided.insert(item.id);
        }
        waits.sort_unstable();
        let (count, any) = (waits.len(), !waits.is_empty());
        Self {
            decided: decided.len(),
            answered: count,
            median_seconds: any.then(|| waits[(count - 1) / 2].midpoint(waits[count / 2])),
            p90_seconds: any.then(|| waits[(count * 9).div_ceil(10) - 1]),
            ..figures
        }
    }
}

impl Material {
    /// The digest of someone who may answer the open decisions, and overrule the settled ones, that these accept.
    pub fn digest(
        &self,
        may_answer: impl Fn(&Decision) -> bool,
        is_theirs: impl Fn(&Request) -> bool,
    ) -> Digest {
        let [news, previous] = [&self.news, &self.previous].map(|all| {
            all.iter()
                .filter(|it| is_theirs(&it.audience))
                .collect::<Vec<_>>()
        });
        let open: Vec<&Decision> = self.open.iter().filter(|it| may_answer(it)).collect();
        let mut seen = BTreeSet::new();
        let latest: Vec<&News> = news
            .iter()
            .rev()
            .copied()
            .filter(|it| seen.insert(it.id))
            .collect();
        let ids = |test: fn(Happening) -> bool| {
            latest
                .iter()
                .filter(move |it| test(it.happening))
                .map(|it| it.id)
        };
        let departs = |it: Happening| {
            use Agreement::{Custom, Overridden};
            matches!(
                it,
                Happening::Overruled
                    | Happening::Answered {
                        reception: Some(Overridden | Custom),
                        ..
                    }
            )
        };
        let mut decided: Vec<&&News> = latest
            .iter()
            .filter(|it| {
                matches!(
                    it.happening,
                    Happening::Answered { .. } | Happening::Overruled | Happening::Waved
                )
            })
            .collect();
        let mut cards = BTreeSet::new();
        decided.retain(|it| cards.insert(it.asked_as));
        decided.sort_by_key(|it| !departs(it.happening));

        let failed: BTreeSet<DecisionId> = news
            .iter()
            .filter(|it| it.happening == Happening::Failed)
            .map(|it| it.id)
            .collect();
        let undelivered = open
            .iter()
            .map(|it| it.id())
            .filter(|id| self.undelivered.contains(id));
        let uncollected = latest
            .iter()
            .map(|it| it.id)
            .filter(|id| self.uncollected.contains(id));
        let attention = (failed.into_iter().rev().map(|id| (id, Concern::Failed)))
            .chain(undelivered.map(|id| (id, Concern::Undelivered)))
            .chain(ids(|it| it == Happening::Expired).map(|id| (id, Concern::Expired)))
            .chain(uncollected.map(|id| (id, Concern::Uncollected)));
        Digest {
            window: self.window,
            waiting: ranked(&open),
            lapsing: lapsing(&open, self.window.to.at),
            automatic: ids(
                |it| matches!(it, Happening::Automatic(source) if source != Source::Memory),
            )
            .collect(),
            decided: decided.iter().map(|it| it.id).collect(),
            attention: attention.collect(),
            figures: Figures::of(&news),
            previous: Figures::of(&previous),
            days: self.days(&news),
            repeats: self
                .repeats
                .iter()
                .filter(|it| seen.contains(&it.id))
                .cloned()
                .collect(),
            learnings: self.learnings.clone(),
        }
    }

    fn days(&self, news: &[&News]) -> Vec<Day> {
        let date = |time: Timestamp| time.with_timezone(&self.zone).date_naive();
        let first = date(self.window.from.at);
        let length = (date(self.window.to.at) - first).num_days().max(0);
        let step = if length > MOST_DAYS_CHARTED { 7 } else { 1 };
        let bar = |index: i64| Day {
            date: first + Days::new((index * step) as u64),
            by_people: 0,
            automatic: 0,
        };
        let mut days: Vec<Day> = (0..=length / step).map(bar).collect();
        for item in news {
            let day =
                &mut days[((date(item.at) - first).num_days().clamp(0, length) / step) as usize];
            match item.happening {
                Happening::Answered { .. } | Happening::Waved => day.by_people += 1,
                Happening::Automatic(_) => day.automatic += 1,
                _ => {}
            }
        }
        days
    }
}

/// A shared card counts once. First comes what blocks the most askers, and then what has done so the longest.
fn ranked(open: &[&Decision]) -> Vec<(DecisionId, usize)> {
    let mut cards: BTreeMap<DecisionId, (&Decision, usize)> = BTreeMap::new();
    for decision in open {
        cards.entry(decision.asked_as()).or_insert((decision, 0)).1 += 1;
    }
    let mut cards: Vec<(&Decision, usize)> = cards.into_values().collect();
    cards.sort_by_key(|(first, askers)| (Reverse(*askers), first.opened_at()));
    cards
        .into_iter()
        .map(|(first, askers)| (first.id(), askers))
        .collect()
}

fn lapsing(open: &[&Decision], now: Timestamp) -> Vec<DecisionId> {
    let due = |it: &&Decision| Some((it.default_due().filter(|&at| at <= now + SOON)?, it.id()));
    open.iter()
        .filter_map(due)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(|(_, id)| id)
        .collect()
}

impl Digest {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
            && self.decided.is_empty()
            && self.attention.is_empty()
            && self.learnings.is_empty()
            && self.figures.decided == 0
    }
}

impl Repeat {
    /// `answered` holds people's answers, the latest first. A topic repeats if its latest few had the same answer.
    pub fn among(answered: &[Decision]) -> Vec<(Self, &Decision)> {
        let mut topics: BTreeMap<String, Vec<&Decision>> = BTreeMap::new();
        for decision in answered
            .iter()
            .filter(|it| !it.request().slots().is_empty())
        {
            topics
                .entry(decision.request().topic())
                .or_default()
                .push(decision);
        }
        let repeat = |asked: &[&Decision]| {
            let answer = |it: &Decision| {
                it.resolution()
                    .map(|resolution| resolution.text().to_lowercase())
            };
            let times = asked
                .iter()
                .take_while(|it| answer(it) == answer(asked[0]))
                .count();
            (times >= TIMES_TO_KEEP_ASKING).then_some(Self {
                id: asked[0].id(),
                times,
            })
        };
        topics
            .into_values()
            .filter_map(|asked| Some((repeat(&asked)?, asked[0])))
            .collect()
    }
}
