//! Finds past decisions that resemble a new request, among the latest that people answered.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Mutex, MutexGuard},
};

use crate::app::{App, Result};
use crate::domain::{Decision, Hint, Request, Source, TeamId, Wording, text};

const KEPT_PER_TEAM: usize = 300;
const MOST_HINTS: usize = 2;
/// The length at which a hint's question and its answer are cut.
const HINT_LENGTH: usize = 60;

/// A choice that a person answered.
struct Precedent {
    wording: Wording,
    hint: Hint,
}

impl Precedent {
    fn of(decision: &Decision) -> Option<Self> {
        let resolution = decision.resolution()?;
        if resolution.source != Source::Person || decision.is_approval() {
            return None;
        }
        let brief = |whole: &str| text::shorten(&text::one_line(whole), HINT_LENGTH);
        Some(Self {
            wording: Wording::of(decision.request()),
            hint: Hint {
                id: decision.id(),
                question: brief(&decision.request().question),
                answer: brief(resolution.text()),
            },
        })
    }
}

/// Each team's precedents, the latest first. They are read from the database at its first request.
#[derive(Default)]
pub struct Precedents(Mutex<HashMap<TeamId, VecDeque<Precedent>>>);

impl Precedents {
    fn teams(&self) -> MutexGuard<'_, HashMap<TeamId, VecDeque<Precedent>>> {
        self.0.lock().expect("not poisoned")
    }

    pub fn forget(&self, team: TeamId) {
        self.teams().remove(&team);
    }

    /// Takes note of a decision that has changed.
    pub fn note(&self, decision: &Decision) {
        if let Some(latest) = self.teams().get_mut(&decision.team()) {
            latest.retain(|precedent| precedent.hint.id != decision.id());
            if let Some(precedent) = Precedent::of(decision) {
                latest.push_front(precedent);
                latest.truncate(KEPT_PER_TEAM);
            }
        }
    }

    fn resembling(&self, team: TeamId, wording: &Wording) -> Vec<Hint> {
        let teams = self.teams();
        let Some(latest) = teams.get(&team) else {
            return Vec::new();
        };
        latest
            .iter()
            .filter(|precedent| precedent.wording.resembles(wording))
            .take(MOST_HINTS)
            .map(|precedent| precedent.hint.clone())
            .collect()
    }
}

impl App {
    pub(in crate::app) async fn similar(
        &self,
        team: TeamId,
        request: &Request,
    ) -> Result<Vec<Hint>> {
        let precedents = &self.signals.precedents;
        let is_loaded = precedents.teams().contains_key(&team);
        if !is_loaded {
            let stored = self.store.search(team, "", KEPT_PER_TEAM).await?;
            let latest = stored.iter().filter_map(Precedent::of).collect();
            precedents.teams().entry(team).or_insert(latest);
        }
        let mut hints = precedents.resembling(team, &Wording::of(request));
        // Another replica may have erased what this one still holds in memory.
        if self.is_replica() {
            let ids = hints.iter().map(|hint| hint.id).collect();
            let records = self.store.records_numbered(team, &ids).await?;
            let stored: Vec<Hint> = records
                .iter()
                .filter_map(|record| Precedent::of(&record.decision))
                .map(|precedent| precedent.hint)
                .collect();
            hints.retain(|hint| stored.contains(hint));
        }
        Ok(hints)
    }
}
