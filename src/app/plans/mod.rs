//! Plans: starting and changing them, the planner's turns, and showing them.

mod answers;
mod calls;
mod changes;
mod jobs;
mod reading;
mod settings;
mod storing;
mod turns;
mod words;

pub(super) use answers::check_still_planned;
pub use turns::{ModelReply, TurnResult};

use crate::domain::{Refusal, plans::PlanId};

fn no_plan(id: PlanId) -> Refusal {
    Refusal::NotFound(format!("There is no {id} here."))
}
