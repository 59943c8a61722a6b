//! Ranking by an embeddings model, where one is configured. Whatever goes wrong with it, the
//! built-in ranking is used alone.

use std::{collections::BTreeSet, sync::Mutex, time::Duration};

use super::index::Entry;
use crate::{
    app::{App, Result},
    config::Embeddings,
    domain::{
        Request, TeamId, Timestamp,
        ranking::{self, Ranked},
    },
};

/// How many earlier questions one search has embedded, besides its own.
const EMBEDDED_AT_ONCE: usize = 63;
/// How long the model is left alone after a failure, so that an outage slows few requests.
const REST: Duration = Duration::from_secs(30);

pub struct Embedder {
    settings: Option<Embeddings>,
    rests_until: Mutex<Timestamp>,
}

impl Embedder {
    pub fn new(settings: Option<Embeddings>) -> Self {
        Self {
            settings,
            rests_until: Mutex::new(Timestamp::MIN_UTC),
        }
    }
}

impl App {
    /// None if there is no model, or it does not answer.
    pub(super) async fn rank_by_meaning(
        &self,
        team: TeamId,
        request: &Request,
        entries: &[Entry],
        by_wording: &[Ranked],
    ) -> Result<Option<Vec<Ranked>>> {
        let Some(settings) = &self.embedder.settings else {
            return Ok(None);
        };
        let rests_until = || self.embedder.rests_until.lock().expect("not poisoned");
        if entries.is_empty() || self.clock.steady() < *rests_until() {
            return Ok(None);
        }
        // Embeddings are made as searches need them: first for the likeliest, and then for the latest.
        let likeliest = by_wording.iter().map(|ranked| &entries[ranked.index]);
        let missing: BTreeSet<_> = likeliest
            .take(EMBEDDED_AT_ONCE / 2)
            .chain(entries)
            .filter(|entry| entry.text.embedding.get().is_none())
            .map(|entry| entry.id)
            .take(EMBEDDED_AT_ONCE)
            .collect();
        let records = self.store.records_numbered(team, &missing).await?;
        let mut texts = vec![request.compared_text()];
        texts.extend(
            records
                .iter()
                .map(|record| record.decision.request().compared_text()),
        );

        let mut vectors = match self.models.embed(settings, &texts).await {
            Ok(vectors) => vectors,
            Err(problem) => {
                tracing::warn!("precedents are ranked by wording alone, as {problem}");
                *rests_until() = self.after(REST);
                return Ok(None);
            }
        };
        let asked = vectors.remove(0);
        for (record, vector) in records.iter().zip(vectors) {
            if let Some(entry) = entries
                .iter()
                .find(|entry| entry.id == record.decision.id())
            {
                entry.text.embedding.get_or_init(|| vector);
            }
        }
        let embeddings: Vec<Option<&[f32]>> = entries
            .iter()
            .map(|entry| entry.text.embedding.get().map(AsRef::as_ref))
            .collect();
        Ok(Some(ranking::by_meaning(&asked, &embeddings)))
    }
}
