//! What a card shows besides its decision.

use super::{askers::Askers, files::Files, people::Called};
use crate::domain::{Decision, Hint, Rerun};

/// Who is asked, and who waits.
#[derive(Default)]
pub struct Audience {
    pub asked: Called,
    pub tally: Tally,
    pub askers: Askers,
    pub similar: Vec<Resemblance>,
    /// How many people have approved.
    pub headcount: u32,
    pub files: Files,
    pub rerun: Option<Rerun>,
    /// The address of the card that superseded this one.
    pub successor_url: Option<String>,
}

/// A settled decision that an open card mentions, with the address of its card.
pub struct Resemblance {
    pub hint: Hint,
    pub url: Option<String>,
}

/// Counts the decisions that share a card.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub(super) waiting: usize,
    pub(super) answered: usize,
    pub(super) picked_up: usize,
    /// Of those that are open.
    pub(super) in_finished_runs: usize,
}

impl Tally {
    pub fn of(sharers: &[Decision]) -> Self {
        let count = |test: fn(&&Decision) -> bool| sharers.iter().filter(test).count();
        Self {
            waiting: count(|sharer| sharer.is_open()),
            answered: count(|sharer| sharer.resolution().is_some()),
            picked_up: count(|sharer| sharer.picked_up_at().is_some()),
            in_finished_runs: count(|sharer| sharer.is_open() && sharer.is_run_finished()),
        }
    }
}
