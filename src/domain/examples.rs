//! Values that the tables of cases are built from.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::domain::{
    Approval, Asker, Body, Choice, Decision, DecisionId, Kind, Placement, Request, Resolution,
    Restored, Status, TeamId, Timer, Timestamp, TokenId,
};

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
    let status = match resolution {
        Some(resolution) => Status::Resolved {
            at: resolution.at,
            resolution: Box::new(resolution),
        },
        None => Status::Open,
    };
    let body = match request.kind {
        Kind::Choice => Body::Choice(Choice::default()),
        Kind::Approval => Body::Approval(Approval::default()),
    };
    Decision::restore(Restored {
        team: TeamId(1),
        id: DecisionId(id),
        tag: "tag".to_owned(),
        departure: None,
        is_run_finished: false,
        tap: None,
        snoozes: Vec::new(),
        is_unseen: false,
        asker: Asker::Token(TokenId(1)),
        created_at: Timestamp::UNIX_EPOCH,
        request,
        body,
        status,
        placement: Placement::Own,
        round: 1,
        past_rounds: Vec::new(),
        timer: Timer::default(),
        could_answer: Vec::new(),
        discussion: Vec::new(),
        picked_up_at: None,
        reported: None,
    })
}
