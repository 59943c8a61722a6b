//! What buttons and forms do, and the ids that say so.

mod encoding;
mod id;
mod marks;
mod plan;

pub use id::{Action, ButtonId, Location, Section, Step, Target, View};
pub use marks::{Mark, Marks};
pub use plan::{Move, handle};
