//! The messages that chat should show: what to draw, and what came of drawing it.

mod drawing;
mod files;
mod fold;
mod morning;
mod outcome;
mod picture;
mod quiet;
mod thread;

pub(in crate::app) use morning::schedule as schedule_morning;
pub use outcome::{CardOutcome, Drawn, Failed};
pub use picture::Picture;
pub(in crate::app) use quiet::RecentCalls;
pub(in crate::app) use thread::tell_in_thread;
