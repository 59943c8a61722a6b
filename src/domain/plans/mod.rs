//! A plan: structured state that a model proposes changes to, and that only these rules change.

mod adoption;
mod agenda;
mod answers;
mod changes;
mod contents;
mod effects;
mod item;
mod jobs;
mod launch;
mod plan;
mod profile;
mod proposal;
mod questions;
mod readings;
mod routing;
#[cfg(test)]
mod tests;
mod turn;

pub use adoption::Preview;
pub use agenda::Agenda;
pub use changes::{Change, Start};
pub use contents::{Contents, Document, Note, NoteKind, Style};
pub use item::{Claim, Deferral, Impact, Item, ItemState, Nature, Section, Settled};
pub use jobs::{Job, JobEnd, RESTART_RISK, Taken, WorkerOffer};
pub use launch::{Launch, When};
pub use plan::{Asked, Plan, PlanId, Stage};
pub use profile::{Profile, Requirement};
pub use proposal::Proposal;
pub use questions::Question;
pub use routing::{Layer, Provider, Route, Routing, Routings};
pub use turn::{Input, Turn, TurnEnd};

use crate::domain::{Refusal, text};

/// The gate that makes a plan ready. Those after it are only there to defer to.
pub const LAUNCH: &str = "launch";

/// How the name of a plan's run begins.
pub const RUN_PREFIX: &str = "plan-";

/// These keep a plan, and so its prompt, bounded.
pub mod limits {
    pub const GOAL: usize = 1_000;
    pub const ITEMS: usize = 80;
    pub const TITLE: usize = 150;
    pub const KEY: usize = 40;
    pub const NOTES: usize = 200;
    pub const NOTE: usize = 500;
    pub const ARTIFACTS: usize = 20;
    pub const ARTIFACT: usize = 6_000;
    pub const SOURCES: usize = 10;
    /// Of all sources together.
    pub const SOURCE_TEXT: usize = 40_000;
    pub const QUEUED: usize = 10;
    pub const REPLY: usize = 1_500;
}

/// A model's text, as it may be stored.
fn prose(field: &str, written: &str, limit: usize) -> Result<String, Refusal> {
    text::exact(field, &text::safe(written), limit)
}

/// Refuses a step that the plan's present state does not allow.
fn refuse<T>(problem: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Conflict(problem.into()))
}
