//! What buttons and forms do, and the ids that say so.

mod encoding;
mod id;
mod plan;

pub use id::{Action, ButtonId, Location, Section, Step, Target, View};
pub use plan::{Move, handle};
