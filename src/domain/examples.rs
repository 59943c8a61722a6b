//! Values that the tables of cases are built from.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::domain::{Asker, Decision, DecisionId, Request, Resolution, TeamId, Timestamp, TokenId};

pub fn from_json<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

/// The object `base`, with `fields` added or replaced.
pub fn merged(mut base: Value, fields: Value) -> Value {
    for (name, value) in fields.as_object().unwrap() {
        base[name] = value.clone();
    }
    base
}

/// A choice between the options `postgres` and `sqlite`, not yet checked.
pub fn unchecked_request(fields: Value) -> Request {
    let base = json!({"question": "Which database?", "options": ["Postgres", "SQLite"]});
    from_json(merged(base, fields))
}

pub fn request(fields: Value) -> Request {
    unchecked_request(fields).checked().unwrap()
}

/// An answer from the person `slack:U1`. `fields` say what it is.
pub fn resolution(fields: Value) -> Resolution {
    let base = json!({
        "options": [],
        "source": "person",
        "by": "slack:U1",
        "at": Timestamp::UNIX_EPOCH,
    });
    from_json(merged(base, fields))
}

/// The person `slack:U1` picks the option with this label.
pub fn picked(label: &str) -> Resolution {
    let id = label.to_lowercase();
    resolution(json!({"option": id, "options": [id], "label": label}))
}

/// A pipeline's decision, which is open unless it is given a resolution.
pub fn decision(id: i64, request: Request, resolution: Option<Resolution>) -> Decision {
    let asker = Asker::Token(TokenId(1));
    let tag = "tag".to_owned();
    let now = Timestamp::UNIX_EPOCH;
    let mut decision = Decision::open(TeamId(1), DecisionId(id), tag, asker, request, now);
    if let Some(resolution) = resolution {
        let at = resolution.at;
        decision.resolve(resolution, at);
    }
    decision
}
