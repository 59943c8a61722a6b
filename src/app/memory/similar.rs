//! Finds past decisions that resemble a new request, among the latest that people answered.

use std::{
    collections::{HashMap, VecDeque},
    sync::Mutex,
};

use crate::app::{App, Result};
use crate::domain::{Decision, Hint, Request, Source, TeamId, Wording, text};

const KEPT: usize = 300;
const SHOWN: usize = 2;
const LENGTH: usize = 60;

/// The latest first. A team's are read from the database at its first request.
#[derive(Default)]
pub struct Precedents(Mutex<HashMap<TeamId, VecDeque<(Wording, Hint)>>>);

fn precedent(decision: &Decision) -> Option<(Wording, Hint)> {
    let answer = decision
        .resolution()
        .filter(|it| it.source == Source::Person && decision.approved().is_none())?
        .text();
    let [question, answer] = [decision.request().question.as_str(), answer]
        .map(|it| text::shorten(&text::one_line(it), LENGTH));
    Some((
        Wording::of(decision.request()),
        Hint {
            id: decision.id(),
            question,
            answer,
        },
    ))
}

impl Precedents {
    pub fn forget(&self, team: TeamId) {
        self.0.lock().expect("not poisoned").remove(&team);
    }

    pub fn note(&self, decision: &Decision) {
        if let Some(latest) = self
            .0
            .lock()
            .expect("not poisoned")
            .get_mut(&decision.team())
        {
            latest.retain(|(_, hint)| hint.id != decision.id());
            precedent(decision)
                .into_iter()
                .for_each(|it| latest.push_front(it));
            latest.truncate(KEPT);
        }
    }
}

impl App {
    pub(in crate::app) async fn similar(
        &self,
        team: TeamId,
        request: &Request,
    ) -> Result<Vec<Hint>> {
        let teams = || self.signals.precedents.0.lock().expect("not poisoned");
        if !teams().contains_key(&team) {
            let stored = self.store.search(team, "", KEPT).await?;
            teams()
                .entry(team)
                .or_insert_with(|| stored.iter().filter_map(precedent).collect());
        }
        let wording = Wording::of(request);
        let alike = |latest: &VecDeque<(Wording, Hint)>| {
            latest
                .iter()
                .filter(|(past, _)| past.resembles(&wording))
                .take(SHOWN)
                .map(|(_, hint)| hint.clone())
                .collect()
        };
        let mut hints: Vec<Hint> = teams().get(&team).map(alike).unwrap_or_default();
        // Another replica may have erased them.
        if self.is_replica() {
            let stored = self
                .store
                .records_numbered(team, &hints.iter().map(|hint| hint.id).collect())
                .await?;
            hints.retain(|hint| {
                stored
                    .iter()
                    .filter_map(|it| precedent(&it.decision))
                    .any(|(_, now)| now == *hint)
            });
        }
        Ok(hints)
    }
}
