//! What clients, cards and databases rely on stays as version 0.1.0 had it.
//! `tests/released/README.md` describes the recordings.

mod database;
mod openapi;
mod story;

use crate::support::Value;

fn recording(name: &str) -> String {
    let path = format!("{}/tests/released/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn recorded_json(name: &str) -> Value {
    serde_json::from_str(&recording(name)).unwrap()
}

#[track_caller]
fn assert_no_changes(changes: &[String]) {
    assert!(
        changes.is_empty(),
        "this differs from the release:\n{}",
        changes.join("\n")
    );
}
