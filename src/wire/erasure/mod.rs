//! Erasing a person's words from stored events, whose bodies are the API's types.

mod decision;

use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{Decision, Event, EventKind, Input, Plan, PlanBody};
use crate::domain::{Erase, Erasure, Learning, Retro};

/// The event's body without the person's words, or None if the event must be deleted.
/// A body that holds none of their words is returned byte for byte.
pub fn erase_event(body: &str, erasure: &Erasure) -> serde_json::Result<Option<String>> {
    let envelope: Event<IgnoredAny> = serde_json::from_str(body)?;
    match envelope.kind {
        EventKind::Created
        | EventKind::Assigned
        | EventKind::Resolved
        | EventKind::Discussed
        | EventKind::Chased
        | EventKind::Replied
        | EventKind::Revised
        | EventKind::Succeeded
        | EventKind::Failed
        | EventKind::Overruled
        | EventKind::Voted
        | EventKind::Revoked
        | EventKind::Superseded
        | EventKind::Expired
        | EventKind::StandingGiven
        | EventKind::StandingRevoked
        | EventKind::Cancelled => erase_as::<Decision>(body, erasure),
        EventKind::Learned => erase_as::<Learning>(body, erasure),
        EventKind::RunFinished => erase_as::<Retro>(body, erasure),
        EventKind::PlanLaunched => erase_as::<Plan>(body, erasure),
    }
}

fn erase_as<T>(body: &str, erasure: &Erasure) -> serde_json::Result<Option<String>>
where
    T: Erase + Serialize + DeserializeOwned,
{
    let event: Event<T> = serde_json::from_str(body)?;
    let before = serde_json::to_string(&event)?;
    let Some(erased) = erasure.applied_to(event) else {
        return Ok(None);
    };
    let after = serde_json::to_string(&erased)?;
    if after == before {
        return Ok(Some(body.to_owned()));
    }
    Ok(Some(after))
}

impl<T: Erase> Erase for Event<'_, T> {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            data,
            id: _,
            seq: _,
            kind: _,
            timestamp: _,
            runs: _,
        } = self;
        data.erase(erasure);
    }

    fn must_be_deleted(&self, erasure: &Erasure) -> bool {
        self.data.must_be_deleted(erasure)
    }
}

impl Erase for Plan {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            plan,
            team: _,
            ready: _,
            gate: _,
            agenda: _,
            effective_routing: _,
        } = self;
        plan.erase(erasure);
    }
}

impl Erase for PlanBody {
    fn erase(&mut self, erasure: &Erasure) {
        let Self {
            goal,
            started_by,
            items,
            notes,
            artifacts,
            sources,
            question,
            inputs,
            launch,
            id: _,
            project: _,
            channel: _,
            run: _,
            state: _,
            revision: _,
            mode: _,
            profile: _,
            gates: _,
            order: _,
            routing: _,
            working: _,
            failure: _,
            turns: _,
            jobs: _,
            created_at: _,
        } = self;
        erasure.erase_goal(goal, started_by);
        items.erase(erasure);
        notes.erase(erasure);
        artifacts.erase(erasure);
        sources.erase(erasure);
        question.erase(erasure);
        inputs.erase(erasure);
        launch.erase(erasure);
    }
}

impl Erase for Input {
    fn erase(&mut self, _: &Erasure) {
        // Only a launched plan is in an event, and a plan launches only once no input is waiting.
        let Self {
            by: _,
            text: _,
            at: _,
        } = self;
    }
}
