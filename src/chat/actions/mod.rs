//! What each button, form and command does, on any platform.

mod arguments;
mod batch;
mod buttons;
mod command;
mod decision;
pub mod digest;
mod direct;
mod handle;
mod help;
mod look_alikes;
mod plan;
mod settings;
mod suggest;
mod thread;
mod typed;
mod views;

pub use handle::handle;
pub use thread::{SharedFile, ThreadMessage, heard};
