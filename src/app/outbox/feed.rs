//! The event log: appending to it, and following it.

use serde::Serialize;
use serde_json::value::RawValue;

use super::event_parts::take_parts;
use crate::app::{
    App, Result,
    decisions::read::{page_size, view},
    random,
};
use crate::{
    domain::{Caller, DecisionId, Refusal, TeamId, Timestamp, limits},
    store::{self, Record, StoredEvent, Tx},
    wire::{self, EventKind},
};

const EVENT_ID_LENGTH: usize = 24;
/// An event may be large, so a page is read a few at a time.
const EVENTS_AT_ONCE: u32 = 25;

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
    let mut data = view(&team.name, record);
    let parts = take_parts(&mut data);
    let mut about = About {
        decision: Some(record.decision.id()),
        parts: Vec::new(),
    };
    if !parts.is_empty() {
        about.parts = tx.save_event_parts(&record.decision, parts).await?;
    }
    insert(tx, team.id, kind, about, data, runs, now).await
}

/// Appends an event about anything else.
pub(in crate::app) async fn append(
    tx: &mut Tx,
    team: TeamId,
    kind: EventKind,
    data: impl Serialize,
    now: Timestamp,
) -> Result<()> {
    insert(tx, team, kind, About::default(), data, None, now).await
}

/// An event's decision, and the ids of the parts that were taken out of it.
#[derive(Default)]
struct About {
    decision: Option<DecisionId>,
    parts: Vec<String>,
}

async fn insert(
    tx: &mut Tx,
    team: TeamId,
    kind: EventKind,
    about: About,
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
        decision: about.decision,
        body,
        parts: about.parts,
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
        self.try_to_catch_up(caller.team).await;
        let mut appended = self.signals.events.subscribe(caller.team);
        let events = loop {
            let events = self.event_page(caller.team, query.after, limit).await?;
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

    /// Up to `limit` whole events. The page ends early once it is large.
    async fn event_page(
        &self,
        team: TeamId,
        mut after: i64,
        limit: u32,
    ) -> Result<Vec<StoredEvent>> {
        let mut page = Vec::new();
        let mut bytes = 0;
        loop {
            let wanted = EVENTS_AT_ONCE.min(limit - page.len() as u32);
            let events = self.store.events(team, after, wanted).await?;
            let is_last = events.len() < EVENTS_AT_ONCE as usize;
            for event in events {
                let event = self.whole_event(team, event).await?;
                after = event.seq;
                bytes += event.body.len();
                page.push(event);
                if bytes >= limits::PAGE_BYTES {
                    return Ok(page);
                }
            }
            if is_last {
                return Ok(page);
            }
        }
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
