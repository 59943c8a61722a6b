//! The server's log.

use std::io::IsTerminal;

use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Libraries may log only errors, since their more detailed logs may quote addresses and payloads.
pub fn log_to_stderr(level: Level, as_json: bool) {
    let targets = Targets::new()
        .with_default(Level::ERROR)
        .with_target("yourcall", level);
    let format = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(std::io::stderr);
    let format = if as_json {
        format.json().flatten_event(true).boxed()
    } else {
        format.with_ansi(std::io::stderr().is_terminal()).boxed()
    };
    tracing_subscriber::registry()
        .with(format)
        .with(targets)
        .init();
}
