//! What buttons and forms do, and the ids that say so.

mod encoding;
mod id;

mod plan;
mod ticks;

pub use id::{Action, ButtonId, Location, Section, Step, Target, Tick, Ticks, View};
pub use plan::{Move, handle};
