//! SNIPER's files: its decision log, its structured prompt, its learnings and its retro figures.

mod imports;
mod lessons;
mod log;
mod log_lines;
mod prompt;
mod replay;

pub use imports::{Import, read_import};
pub use lessons::{learning, learning_name, retro};
pub use log::update_log;
pub use prompt::prompt;
pub(super) use replay::preferences;
use serde_json::{Map, Value};

use crate::domain::Timestamp;

/// One answer in the decision log.
type Record = Map<String, Value>;

/// The field by which a record is known as ours.
const OURS: &str = "yourcall";

fn time(time: Timestamp) -> String {
    time.format("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// An option's position, counted from 0. Numbers come as text from `yaml::forgiving_map`.
fn index(value: &Value) -> Option<usize> {
    value.as_str()?.parse().ok()
}

/// Splits a context into a title and the rest. SNIPER has no field for a title, and writes `Title —
/// explanation`.
fn title(context: &str) -> Option<(&str, &str)> {
    context
        .split_once(" — ")
        .or_else(|| context.trim().split_once('\n'))
}
