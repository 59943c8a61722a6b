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

const EVENT_ID_LENGTH: usize = 24;

/// Appends an event about the decision. Its id and body never change afterwards.
pub(in crate::app) async fn emit(
    tx: &mut Tx,
    kind: EventKind,
    record: &Record,
    now: Timestamp,
) -> Result<()> {
    emit_naming(tx, kind, record, None, now).await
}

/// As `emit`, for an event that may list the runs that it concerns.
pub(in crate::app) async fn emit_naming(
    tx: &mut Tx,
    kind: EventKind,
    record: &Record,
    runs: Option<Vec<String>>,
    now: Timestamp,
) -> Result<()> {
    let team = tx.team(record.decision.team()).await?;
    let decision = Some(record.decision.id());
    let data = view(&team.name, record);
    append(tx, team.id, kind, decision, data, runs, now).await
}

/// Appends an event about anything.
pub(in crate::app) async fn append(
    tx: &mut Tx,
    team: TeamId,
    kind: EventKind,
    decision: Option<DecisionId>,
    data: impl Serialize,
    runs: Option<Vec<String>>,
    now: Timestamp,
) -> Result<()> {
    let id = format!("evt_{}", random::text(EVENT_ID_LENGTH));
    let seq = tx.next_event_seq(team).await?;
    let event = wire::Event {
        id: &id,
        seq,
        kind,
        timestamp: now,
        data,
        runs,
    };
    let body = serde_json::to_string(&event).map_err(store::Error::from)?;
    let stored = StoredEvent {
        seq,
        id,
        kind: kind.to_string(),
        decision,
        body,
    };
    Ok(tx.insert_event(team, stored, now).await?)
}

impl App {
    /// The events after `after`, as soon as there are any or the wait ends.
    pub async fn events(
        &self,
        caller: &Caller,
        query: wire::EventQuery,
    ) -> Result<wire::EventPage> {
        let until = self.end_of_wait(query.wait)?;
        let limit = page_size(query.limit)?;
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
        if !query.peek {
            self.hand_over_answers(caller, &events).await?;
        }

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

    /// A pipeline that reads the event of its answer has picked that answer up.
    async fn hand_over_answers(&self, caller: &Caller, events: &[StoredEvent]) -> Result<()> {
        let ids = events
            .iter()
            .filter(|event| event.kind == EventKind::Resolved.as_str())
            .filter_map(|event| event.decision)
            .collect();
        let answered = self.store.records_numbered(caller.team, &ids).await?;
        let handovers = answered.iter().map(|record| self.hand_over(caller, record));
        futures_util::future::try_join_all(handovers).await?;
        Ok(())
    }
}
