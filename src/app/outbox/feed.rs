//! The event log: appending to it, and following it.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::app::{
    App, Result,
    decisions::read::{page_size, view},
    random,
};
use crate::{
    domain::{Caller, DecisionId, Refusal, TeamId, Timestamp},
    store::{self, Record, StoredEvent, Tx},
    wire::{self, EventKind},
};

/// Appends an event. Its id and body never change afterwards.
pub(in crate::app) async fn emit(
    tx: &mut Tx,
    kind: EventKind,
    record: &Record,
    now: Timestamp,
) -> Result<()> {
    emit_naming(tx, kind, record, None, now).await
}

pub(in crate::app) async fn emit_naming(
    tx: &mut Tx,
    kind: EventKind,
    record: &Record,
    runs: Option<Vec<String>>,
    now: Timestamp,
) -> Result<()> {
    let team = tx.team(record.decision.team).await?;
    append(
        tx,
        team.id,
        kind,
        Some(record.decision.id),
        view(&team.name, record),
        runs,
        now,
    )
    .await
}

pub(in crate::app) async fn append(
    tx: &mut Tx,
    team: TeamId,
    kind: EventKind,
    decision: Option<DecisionId>,
    data: impl Serialize,
    runs: Option<Vec<String>>,
    now: Timestamp,
) -> Result<()> {
    let (id, seq) = (
        format!("evt_{}", random::text(24)),
        tx.next_event_seq(team).await?,
    );
    let body = serde_json::to_string(&wire::Event {
        id: &id,
        seq,
        kind,
        timestamp: now,
        data,
        runs,
    })
    .map_err(store::Error::from)?;
    Ok(tx
        .insert_event(
            team,
            StoredEvent {
                seq,
                id,
                kind: kind.to_string(),
                decision,
                body,
            },
            now,
        )
        .await?)
}

impl App {
    /// The events after `after`, as soon as there are any or the wait ends.
    pub async fn events(
        &self,
        caller: &Caller,
        query: wire::EventQuery,
    ) -> Result<wire::EventPage> {
        let (until, limit) = (self.end_of_wait(query.wait)?, page_size(query.limit)?);
        if query.after < 0 {
            return Err(
                Refusal::invalid("after", "must be 0, or the `next` of an earlier reply").into(),
            );
        }
        let mut appended = self.signals.events.subscribe(caller.team);
        let events = loop {
            let events = self.store.events(caller.team, query.after, limit).await?;
            if !events.is_empty() || self.wait(until, appended.next()).await.is_none() {
                break events;
            }
        };
        let answers = events
            .iter()
            .filter(|event| !query.peek && event.kind == EventKind::Resolved.as_str());
        let answered = self
            .store
            .records_numbered(
                caller.team,
                &answers.filter_map(|event| event.decision).collect(),
            )
            .await?;
        let receipts = answered.iter().map(|record| self.hand_over(caller, record));
        futures_util::future::try_join_all(receipts).await?;

        let next = events.last().map_or(query.after, |event| event.seq);
        let events: serde_json::Result<_> = events
            .into_iter()
            .map(|event| RawValue::from_string(event.body))
            .collect();
        Ok(wire::EventPage {
            events: events.map_err(store::Error::from)?,
            next,
        })
    }
}
