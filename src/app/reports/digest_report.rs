//! A digest as the API gives it: JSON, a document or a chart.

use std::collections::BTreeMap;

use crate::{
    app::{App, Result, decisions::read::view},
    card::{Card, digest, document},
    domain::{DecisionId, Digest, Team},
    store::Record,
    wire::{self, Announcement, Entry, Format, Report},
};

impl App {
    pub(super) async fn digest_report(
        &self,
        team: &Team,
        digest: &Digest,
        format: Format,
        posted: bool,
    ) -> Result<Report<wire::Digest>> {
        let zone = team.settings.zone();
        Ok(match format {
            Format::Json => {
                let ids = digest::document::listed(digest);
                let records = self.store.records_numbered(team.id, &ids).await?;
                Report::Json(to_json(&team.name, digest, &records, posted))
            }
            Format::Markdown => {
                let card = self.digest_document(team, digest).await?;
                Report::Markdown(document::markdown(&card, zone))
            }
            Format::Text => {
                let card = self.digest_document(team, digest).await?;
                Report::Text(document::text(&card, zone))
            }
            Format::Png => Report::Png(digest::chart(&digest.days).image.unwrap_or_default().png),
        })
    }

    async fn digest_document(&self, team: &Team, digest: &Digest) -> Result<Card> {
        let ids = digest::document::listed(digest);
        let view = self.digest_view(team, digest, &ids, None).await?;
        Ok(digest::document::card(&view))
    }
}

/// A decision that has been deleted since, and so is not among `records`, is left out.
fn to_json(team: &str, digest: &Digest, records: &[Record], posted: bool) -> wire::Digest {
    let by_id: BTreeMap<DecisionId, &Record> = records
        .iter()
        .map(|record| (record.decision.id(), record))
        .collect();
    let entry = |id: &DecisionId| {
        let record = by_id.get(id)?;
        Some(Entry {
            decision: view(team, record),
            agreement: record.decision.agreement(),
            askers: None,
            concern: None,
            times: None,
        })
    };
    let waiting = digest.waiting.iter().filter_map(|(id, askers)| {
        Some(Entry {
            askers: Some(*askers),
            ..entry(id)?
        })
    });
    let needs_attention = digest.attention.iter().filter_map(|(id, concern)| {
        Some(Entry {
            concern: Some(*concern),
            ..entry(id)?
        })
    });
    let keeps_being_asked = digest.repeats.iter().filter_map(|repeat| {
        Some(Entry {
            times: Some(repeat.times),
            ..entry(&repeat.id)?
        })
    });
    let new_learnings = digest.learnings.iter().map(|(id, sentence)| Announcement {
        id: *id,
        sentence: sentence.clone(),
    });
    wire::Digest {
        team: team.to_owned(),
        from: digest.window.from.at,
        to: digest.window.to.at,
        posted,
        waiting: waiting.collect(),
        decided_without_you: digest.automatic.iter().filter_map(entry).collect(),
        decided: digest.decided.iter().filter_map(entry).collect(),
        needs_attention: needs_attention.collect(),
        figures: digest.figures.clone(),
        previous_figures: digest.previous.clone(),
        days: digest.days.clone(),
        keeps_being_asked: keeps_being_asked.collect(),
        new_learnings: new_learnings.collect(),
    }
}
