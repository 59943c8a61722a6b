//! An event holds its decision with all its history. So that the history is not stored again with
//! each event, it is taken out before the event is stored, and put back when it is read.

use std::mem::take;

use crate::{
    app::{App, Result},
    domain::TeamId,
    store::{self, EventPart, StoredEvent},
    threads::aside,
    wire,
};

/// A decision with no history has few events, and stays whole.
pub(super) fn take_parts(decision: &mut wire::Decision) -> Vec<EventPart> {
    let history = &mut decision.history;
    let mut parts = Vec::new();
    for mut round in take(&mut history.rounds) {
        parts.push(EventPart::Request(Box::new(take(&mut round.request))));
        parts.push(EventPart::Round(Box::new(round)));
    }
    parts.extend(
        take(&mut history.discussion)
            .into_iter()
            .map(EventPart::Remark),
    );
    if !parts.is_empty() {
        parts.push(EventPart::Request(Box::new(take(&mut decision.request))));
    }
    parts
}

fn put_back(decision: &mut wire::Decision, part: EventPart) {
    match part {
        EventPart::Request(request) => decision.request = *request,
        EventPart::Round(mut round) => {
            round.request = take(&mut decision.request);
            decision.history.rounds.push(*round);
        }
        EventPart::Remark(remark) => decision.history.discussion.push(remark),
    }
}

impl App {
    /// The event as the feed and webhooks carry it.
    pub(in crate::app) async fn whole_event(
        &self,
        team: TeamId,
        event: StoredEvent,
    ) -> Result<StoredEvent> {
        if event.parts.is_empty() {
            return Ok(event);
        }
        aside(self.with_parts(team, event)).await
    }

    async fn with_parts(&self, team: TeamId, mut event: StoredEvent) -> Result<StoredEvent> {
        let mut body: wire::Event<wire::Decision> =
            serde_json::from_str(&event.body).map_err(store::Error::from)?;
        for id in take(&mut event.parts) {
            if let Some(part) = self.store.event_part(team, &id).await? {
                put_back(&mut body.data, part);
            }
        }
        event.body = wire::to_large_json(&body).map_err(store::Error::from)?;
        Ok(event)
    }
}
