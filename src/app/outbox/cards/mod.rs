//! The messages that chat should show: what to draw, and what came of drawing it.

mod outcome;
mod picture;
mod thread;

pub use outcome::{CardOutcome, Drawn, Failed};
pub use picture::Picture;
pub(in crate::app) use thread::tell_in_thread;
