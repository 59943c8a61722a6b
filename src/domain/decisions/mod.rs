//! A decision, and the one function through which it changes.
//!
//! Only this folder can write a decision's fields. [`open`] makes one and [`apply`] changes one.
//! Both return [`Event`]s, and the store saves a decision only from an event.

mod answering;
mod approval;
pub mod batch;
mod cancelling;
mod command;
mod decision;
mod departure;
mod discussion;
mod erasing;
mod event;
mod intake;
mod joining;
mod later;
mod opening;
mod resolution;
mod rounds;
mod sharing;
mod silence;
mod standing;
mod tap;
mod team_changes;
mod voting;
mod waiters;

#[cfg(test)]
pub(crate) mod tests;

pub use approval::{Approval, Approver, Reviewed};
pub use command::{Command, apply};
pub use decision::{Body, Choice, Decision, Placement, Restored, State, Status};
pub use departure::Departure;
pub use discussion::{Assignment, Hold, Remark};
pub use event::{Event, Transition};
pub use joining::MOST_JOINERS;
pub use later::{Delay, Snooze};
pub use opening::{Background, Grouping, NewDecision, import, open};
pub use resolution::{Answer, Resolution, Source};
pub use rounds::{Outcome, OutcomeResult, PastRound, Revision, RoundEnd};
pub use silence::Timer;
pub use standing::StandingApproval;
pub use tap::{Intent, Tap};
pub use voting::Vote;
pub use waiters::{Waiter, Withdrawal};
