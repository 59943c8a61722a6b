//! What each button, form and command does, on any platform.

mod arguments;
mod batch;
mod buttons;
mod command;
mod decision;
pub mod digest;
mod handle;
mod help;
mod look_alikes;
mod plan;
mod plan_thread;
mod settings;
mod suggest;
mod views;

pub use handle::handle;
pub use plan_thread::{ThreadMessage, heard};
