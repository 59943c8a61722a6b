//! Finding a request's precedents, the settled decisions that its card mentions, and a project's
//! standing decisions.

use std::collections::BTreeSet;

use super::index::{Depth, Entry};
use crate::{
    app::{App, Result, decisions::read::view},
    domain::{
        Caller, DecisionId, Hint, Kind, Pairing, Precedent, Request, Scope, TeamId, Wording,
        ranking,
    },
    store::Record,
    wire,
};

pub const MOST_PRECEDENTS: usize = 5;
const MOST_HINTS: usize = 2;
const MOST_STANDING: usize = 8;
/// How many candidates are read from the database at once, and in all.
const READ_AT_ONCE: usize = 10;
const MOST_READ: usize = 200;

/// A precedent that has been read and checked.
pub(super) struct Found {
    pub precedent: Precedent,
    pub record: Record,
}

/// The decisions that look most like a request, before they are checked.
pub(super) struct Candidates {
    /// The likeliest first.
    pub ids: Vec<DecisionId>,
    /// Those that share enough with it to be worth a step of an agent's.
    pub close: BTreeSet<DecisionId>,
}

impl App {
    pub async fn precedents(&self, caller: &Caller, request: Request) -> Result<wire::Precedents> {
        let request = request.checked()?;
        let candidates = self.candidates(caller.team, &request).await?;
        let found = self
            .checked(
                caller.team,
                &request,
                &candidates.ids,
                MOST_PRECEDENTS,
                |precedent| precedent.bears_on(&request),
            )
            .await?;
        Ok(listed(caller, &found))
    }

    /// The latest answers of people that hold beyond their runs.
    pub async fn standing_decisions(
        &self,
        caller: &Caller,
        query: wire::ProjectQuery,
    ) -> Result<wire::Precedents> {
        let request = Request {
            project: query.project,
            ..Request::default()
        };
        let is_answered = |entry: &Entry| !entry.is_open && entry.leads_to == entry.id;
        let entries = self
            .entries(caller.team, &request, Depth::Recent, is_answered)
            .await?;
        let ids: Vec<DecisionId> = entries.iter().map(|entry| entry.id).collect();
        let team = self.team_by_id(caller.team).await?;
        let stands = |precedent: &Precedent| {
            precedent.bears_on(&request) && precedent.is_for_a_briefing(&team.settings)
        };
        let found = self
            .checked(caller.team, &request, &ids, MOST_STANDING, stands)
            .await?;
        Ok(listed(caller, &found))
    }

    /// The settled decisions that the request's card mentions.
    pub(in crate::app) async fn similar(
        &self,
        team: TeamId,
        request: &Request,
    ) -> Result<Vec<Hint>> {
        let ids = self
            .resembling(team, request, |entry| !entry.is_open)
            .await?;
        let is_settled = |precedent: &Precedent| {
            !precedent.decision.is_open() && precedent.is_related_to(request)
        };
        let found = self
            .checked(team, request, &ids, MOST_HINTS, is_settled)
            .await?;
        let hints = found
            .iter()
            .filter_map(|found| Hint::of(&found.record.decision));
        Ok(hints.collect())
    }

    /// The recent decisions that a person would take for look-alikes of the request, the likeliest first.
    pub(super) async fn resembling(
        &self,
        team: TeamId,
        request: &Request,
        test: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<DecisionId>> {
        if !has_precedents(request) {
            return Ok(Vec::new());
        }
        let wording = Wording::of(request);
        let resembles = |entry: &Entry| test(entry) && entry.text.wording.resembles(&wording);
        let entries = self
            .entries(team, request, Depth::Recent, resembles)
            .await?;
        let mut scored: Vec<(f32, DecisionId)> = entries
            .iter()
            .map(|entry| (entry.text.wording.likeness(&wording), entry.leads_to))
            .collect();
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));
        Ok(without_repeats(scored.into_iter().map(|(_, id)| id)))
    }

    pub(super) async fn candidates(&self, team: TeamId, request: &Request) -> Result<Candidates> {
        let mut entries = Vec::new();
        if has_precedents(request) {
            entries = self.entries(team, request, Depth::All, |_| true).await?;
        }
        let wordings: Vec<&Wording> = entries.iter().map(|entry| &entry.text.wording).collect();
        let mut ranked = ranking::by_wording(&Wording::of(request), &wordings);
        if let Some(by_meaning) = self
            .rank_by_meaning(team, request, &entries, &ranked)
            .await?
        {
            ranked = ranking::merged([ranked, by_meaning], entries.len());
        }

        // What a person has called the same comes first, however it is worded.
        let key = request.pairing_key();
        let mut confirmed = Vec::new();
        if !entries.is_empty() {
            for pairing in self.store.pairings_of(team, key.clone()).await? {
                let others = pairing.sides.iter().filter(|side| side.key != key);
                if pairing.is_same {
                    confirmed.extend(others.map(|side| side.decision));
                }
            }
        }
        let id = |ranked: &ranking::Ranked| entries[ranked.index].leads_to;
        let close = ranked
            .iter()
            .take(MOST_READ)
            .filter(|ranked| ranked.is_close)
            .map(id);
        Ok(Candidates {
            close: close.chain(confirmed.iter().copied()).collect(),
            ids: without_repeats(confirmed.into_iter().chain(ranked.iter().map(id))),
        })
    }

    /// The first `most` of the candidates that pass the test. Of those that
    /// share a card, or ask in the same words, only one counts.
    pub(super) async fn checked(
        &self,
        team: TeamId,
        request: &Request,
        candidates: &[DecisionId],
        most: usize,
        test: impl Fn(&Precedent) -> bool,
    ) -> Result<Vec<Found>> {
        let mut found: Vec<Found> = Vec::new();
        if candidates.is_empty() {
            return Ok(found);
        }
        let pairings = self.store.pairings_of(team, request.pairing_key()).await?;
        for some in candidates
            .chunks(READ_AT_ONCE)
            .take(MOST_READ / READ_AT_ONCE)
        {
            let ids = some.iter().copied().collect();
            let mut records = self.store.records_numbered(team, &ids).await?;
            records.sort_by_key(|record| some.iter().position(|id| *id == record.decision.id()));
            for record in records {
                let decision = &record.decision;
                if found
                    .iter()
                    .any(|earlier| decision.is_repeat_of(&earlier.record.decision))
                {
                    continue;
                }
                let precedent = Precedent {
                    memories: self
                        .store
                        .memories_in(team, &decision.request().slots())
                        .await?,
                    is_same: Pairing::verdict(&pairings, request, decision.request()),
                    decision: decision.clone(),
                };
                if test(&precedent) {
                    found.push(Found { precedent, record });
                }
                if found.len() == most {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }
}

fn has_precedents(request: &Request) -> bool {
    request.kind == Kind::Choice && request.scope != Some(Scope::None)
}

fn without_repeats(ids: impl Iterator<Item = DecisionId>) -> Vec<DecisionId> {
    let mut seen = BTreeSet::new();
    ids.filter(|id| seen.insert(*id)).take(MOST_READ).collect()
}

pub(super) fn listed(caller: &Caller, found: &[Found]) -> wire::Precedents {
    let decisions = found
        .iter()
        .map(|found| view(&caller.team_name, &found.record));
    wire::Precedents {
        precedents: decisions.collect(),
    }
}
