//! What a commit changed.

use std::sync::Arc;

use super::{Lane, Record, WebhookId};
use crate::domain::{DecisionId, Team, TeamId, plans::PlanId};

/// Announced once its commit is on disk, to wake whoever waits for it.
#[derive(Debug)]
pub enum Change {
    Decision(Arc<Record>),
    /// The team has new events.
    Events(TeamId),
    /// One new event, for the server's log.
    Event {
        team: Arc<Team>,
        kind: String,
        decision: Option<DecisionId>,
    },
    CardsDue(Lane),
    WebhookDue(WebhookId),
    RerunDue(TeamId),
    /// An answer waits to be made searchable, and to be learned from.
    Unstudied(TeamId),
    /// New settings have yet to reach some of the team's open decisions.
    Adopting(TeamId),
    /// A reminder or a deadline was set.
    Deadlines,
    DigestSchedule(TeamId),
    Plan(TeamId, PlanId),
    /// A team's settings or a token changed.
    Directory,
    /// Another replica may have changed anything in the team.
    Elsewhere(TeamId),
    /// Decisions were deleted, or had text erased.
    Removed(TeamId),
    /// An answer was made a rule for the whole team.
    TeamRule(TeamId),
}
