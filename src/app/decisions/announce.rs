//! What an event means for the team's feed, and for the pipelines that wait.

use std::sync::Arc;

use super::{commit::Occasion, followers};
use crate::{
    app::{Result, outbox::feed},
    domain::{Timestamp, Transition},
    store::{Change, Record, Tx},
    wire::EventKind,
};

/// Appends the event to the team's feed, and tells the pipelines that wait on the decision and the
/// index of precedents.
pub(super) async fn announce(
    tx: &mut Tx,
    record: &Arc<Record>,
    occasion: Occasion,
    now: Timestamp,
) -> Result<()> {
    let kind = feed_kind(occasion.transition);
    if occasion.transition == Transition::Overruled && !occasion.is_follower {
        let runs = followers::mark_runs_overruled(tx, &record.decision).await?;
        feed::emit_naming(tx, EventKind::Overruled, record, Some(runs), now).await?;
    } else if let Some(kind) = kind {
        feed::emit(tx, kind, record, now).await?;
    }
    // No event says so, but a tap takes the decision out of people's queues.
    if matches!(occasion.transition, Transition::Tapped | Transition::Undone) {
        tx.announce(Change::Events(record.decision.team()));
    }
    let matters_without_an_event = matches!(
        occasion.transition,
        Transition::WaiterLeft | Transition::MovedToOwnCard
    );
    if kind.is_some() || matters_without_an_event {
        tx.announce(Change::Decision(record.clone()));
    }
    Ok(())
}

/// None for a transition that the feed and webhooks do not carry.
fn feed_kind(transition: Transition) -> Option<EventKind> {
    match transition {
        Transition::Asked => Some(EventKind::Created),
        Transition::Resolved => Some(EventKind::Resolved),
        Transition::Expired => Some(EventKind::Expired),
        Transition::Cancelled => Some(EventKind::Cancelled),
        Transition::Superseded => Some(EventKind::Superseded),
        Transition::Overruled => Some(EventKind::Overruled),
        Transition::Succeeded => Some(EventKind::Succeeded),
        Transition::Failed => Some(EventKind::Failed),
        Transition::Revised => Some(EventKind::Revised),
        Transition::Voted => Some(EventKind::Voted),
        Transition::Revoked | Transition::Reopened => Some(EventKind::Revoked),
        Transition::Assigned => Some(EventKind::Assigned),
        Transition::Discussed => Some(EventKind::Discussed),
        Transition::Replied => Some(EventKind::Replied),
        Transition::Chased => Some(EventKind::Chased),
        Transition::StandingGiven => Some(EventKind::StandingGiven),
        Transition::StandingRevoked => Some(EventKind::StandingRevoked),
        Transition::Reminded
        | Transition::Tapped
        | Transition::Undone
        | Transition::HoldEnded
        | Transition::Snoozed
        | Transition::SnoozeEnded { .. }
        | Transition::MovedToOtherCard
        | Transition::Listed
        | Transition::AgentMoved
        | Transition::Shown
        | Transition::PickedUp
        | Transition::Picked
        | Transition::WaiterJoined
        | Transition::WaiterLeft
        | Transition::RulesChanged
        | Transition::Rerouted
        | Transition::MovedToOwnCard
        | Transition::Erased => None,
    }
}
