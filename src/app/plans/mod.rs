//! Plans: starting and changing them, the planner's turns, and showing them.

mod answers;
mod changes;
mod reading;
mod settings;
mod storing;
mod turns;

pub(super) use answers::check_still_planned;
pub use turns::{ModelReply, TurnResult};

use super::Author;
use crate::domain::{Refusal, Role, Settings, plans::PlanId};

fn no_plan(id: PlanId) -> Refusal {
    Refusal::NotFound(format!("There is no {id} here."))
}

impl Author {
    /// Only owners work on plans, because any change may spend the team's model budget.
    pub fn may_plan(&self, settings: &Settings) -> Result<(), Refusal> {
        match self {
            Self::Person(person) if settings.is_owner(person) => Ok(()),
            Self::Person(_) => Err(Refusal::Forbidden(
                "Only the team's owners may start or change a plan.".to_owned(),
            )),
            Self::Token(caller) => caller.require(Role::Answer),
        }
    }
}
