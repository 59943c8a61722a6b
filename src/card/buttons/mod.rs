//! What buttons and forms do, and the ids that say so.

mod encoding;
mod id;
mod plan;
mod queue;
mod ticks;

pub use id::{
    Action, ButtonId, FoldAction, Location, Section, SettingsPart, Step, Target, Tick, Ticks, View,
};
pub use plan::{Move, handle};
pub use queue::{QueueFilter, Spot, Stars};
