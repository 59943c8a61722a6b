//! What a digest holds: a period's news, sorted into sections.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::figures::chart;
use crate::domain::{
    Day, Decision, DecisionId, Figures, Happening, LearningId, News, Request, Settings, Timestamp,
    Window, words,
};

/// A default that falls due within this time is about to be taken.
const SOON: Duration = Duration::from_secs(24 * 3_600);
/// A question counts as repeated once it has had the same answer this often in a row.
const FEWEST_REPEATS: usize = 3;

words! {
    Concern {
        Failed = "failed",
        Undelivered = "undelivered",
        Expired = "expired",
        Uncollected = "not_picked_up",
    }
}

/// A question that people keep giving the same answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    /// The latest time that it was asked.
    pub id: DecisionId,
    pub times: usize,
}

/// A digest names decisions, and leaves what they say to be read when it is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub window: Window,
    /// The open decisions, with the number of askers that each blocks.
    pub waiting: Vec<(DecisionId, usize)>,
    /// How many more were open than were read.
    #[serde(default)]
    pub unread: usize,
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
    /// How many more are open.
    pub unread: usize,
    pub undelivered: BTreeSet<DecisionId>,
    pub uncollected: BTreeSet<DecisionId>,
    pub repeats: Vec<Repeat>,
    pub learnings: Vec<(LearningId, String)>,
}

impl Material {
    /// The digest of the whole team.
    pub fn whole_digest(&self) -> Digest {
        self.digest(|_| true, |_| true)
    }

    /// One reader's digest. `may_answer` picks the open decisions that wait for them, and
    /// `is_theirs` the settled ones that they may overrule.
    pub fn digest(
        &self,
        may_answer: impl Fn(&Decision) -> bool,
        is_theirs: impl Fn(&Request) -> bool,
    ) -> Digest {
        let concerns_them = |item: &&News| is_theirs(&item.audience);
        let news: Vec<&News> = self.news.iter().filter(concerns_them).collect();
        let previous: Vec<&News> = self.previous.iter().filter(concerns_them).collect();
        let open: Vec<&Decision> = self.open.iter().filter(|open| may_answer(open)).collect();
        let latest = latest_of_each(&news);

        let mut automatic = latest.clone();
        automatic.retain(|item| item.happening.is_automatic());
        automatic.sort_by_key(|item| Reverse(item.consequence));
        let mut repeats = self.repeats.clone();
        repeats.retain(|repeat| latest.iter().any(|item| item.id == repeat.id));
        Digest {
            window: self.window,
            waiting: ranked(&open),
            unread: self.unread,
            lapsing: lapsing(&open, self.window.to.at),
            automatic: automatic.iter().map(|item| item.id).collect(),
            decided: decided_by_people(&latest),
            attention: self.concerns(&news, &latest, &open),
            figures: Figures::of(&news),
            previous: Figures::of(&previous),
            days: chart(&news, self.window, self.zone),
            repeats,
            learnings: self.learnings.clone(),
        }
    }

    /// What needs attention, the gravest kind first.
    fn concerns(
        &self,
        news: &[&News],
        latest: &[&News],
        open: &[&Decision],
    ) -> Vec<(DecisionId, Concern)> {
        let mut concerns = Vec::new();
        // A failure is listed even if the decision has been answered again since.
        let failed: BTreeSet<DecisionId> = news
            .iter()
            .filter(|item| item.happening == Happening::Failed)
            .map(|item| item.id)
            .collect();
        for id in failed.into_iter().rev() {
            concerns.push((id, Concern::Failed));
        }
        for decision in open {
            if self.undelivered.contains(&decision.id()) {
                concerns.push((decision.id(), Concern::Undelivered));
            }
        }
        for item in latest {
            if item.happening == Happening::Expired {
                concerns.push((item.id, Concern::Expired));
            }
        }
        for item in latest {
            if self.uncollected.contains(&item.id) {
                concerns.push((item.id, Concern::Uncollected));
            }
        }
        concerns
    }
}

/// The last thing that happened to each decision, the latest first.
fn latest_of_each<'a>(news: &[&'a News]) -> Vec<&'a News> {
    let mut seen = BTreeSet::new();
    let mut latest = Vec::new();
    for &item in news.iter().rev() {
        if seen.insert(item.id) {
            latest.push(item);
        }
    }
    latest
}

/// A shared card counts once. The answers that went against the ★ come first.
fn decided_by_people(latest: &[&News]) -> Vec<DecisionId> {
    let mut cards = BTreeSet::new();
    let mut decided = Vec::new();
    for item in latest {
        if item.happening.is_by_a_person() && cards.insert(item.asked_as) {
            decided.push(item);
        }
    }
    decided.sort_by_key(|item| !item.happening.departs());
    decided.iter().map(|item| item.id).collect()
}

/// A shared card counts once. First comes what blocks the most askers, and then what has waited
/// longest.
fn ranked(open: &[&Decision]) -> Vec<(DecisionId, usize)> {
    let mut cards: BTreeMap<DecisionId, (&Decision, usize)> = BTreeMap::new();
    for decision in open {
        let (_, askers) = cards.entry(decision.asked_as()).or_insert((decision, 0));
        *askers += 1;
    }
    let mut cards: Vec<(&Decision, usize)> = cards.into_values().collect();
    cards.sort_by_key(|(first, askers)| (Reverse(*askers), first.opened_at()));
    cards
        .into_iter()
        .map(|(first, askers)| (first.id(), askers))
        .collect()
}

/// The decisions whose ★ is about to be taken, the soonest first.
fn lapsing(open: &[&Decision], now: Timestamp) -> Vec<DecisionId> {
    let mut lapsing = Vec::new();
    for decision in open {
        if let Some(due) = decision.default_due()
            && due <= now + SOON
        {
            lapsing.push((due, decision.id()));
        }
    }
    lapsing.sort();
    lapsing.into_iter().map(|(_, id)| id).collect()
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
    /// The topics whose latest few answers were the same, each with its latest decision.
    /// `answered` holds people's answers, the latest first.
    pub fn among<'a>(answered: &'a [Decision], settings: &Settings) -> Vec<(Self, &'a Decision)> {
        let mut topics: BTreeMap<String, Vec<&Decision>> = BTreeMap::new();
        for decision in answered {
            let request = settings.raised(decision.request());
            let could_be_remembered = !request.slots().is_empty();
            if could_be_remembered {
                topics.entry(request.topic()).or_default().push(decision);
            }
        }
        let answer = |decision: &Decision| Some(decision.resolution()?.text().to_lowercase());
        let mut repeats = Vec::new();
        for asked in topics.into_values() {
            let latest = asked[0];
            let times = asked
                .iter()
                .take_while(|other| answer(other) == answer(latest))
                .count();
            if times >= FEWEST_REPEATS {
                repeats.push((
                    Self {
                        id: latest.id(),
                        times,
                    },
                    latest,
                ));
            }
        }
        repeats
    }
}
