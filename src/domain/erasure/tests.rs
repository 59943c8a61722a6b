use serde_json::{Value, json};

use super::*;
use crate::domain::{
    Author, Command, Lesson, Memory, Standing, State, Timestamp,
    examples::{decision, from_json, request, resolution},
    plans::{Settled, Turn},
};

fn answered(id: i64, answer: Value) -> Decision {
    decision(id, request(json!({})), Some(resolution(answer)))
}

/// An erasure of `slack:U1`, who answered D-1 with "DuckDB" and the note "for now".
fn erasure() -> Erasure {
    let mut erasure = Erasure::of(&"slack:U1".parse().unwrap());
    erasure.note_decision(&answered(1, json!({"custom": "DuckDB", "note": "for now"})));
    erasure
}

#[test]
fn a_resolution_loses_the_persons_words_and_nobody_elses() {
    let cases = [
        (
            "their own answer",
            json!({"custom": "Redis", "note": "why", "by_name": "Ana"}),
            json!({"custom": ERASED, "note": ERASED}),
        ),
        (
            "their note on an option",
            json!({"label": "SQLite", "note": "why"}),
            json!({"label": "SQLite", "note": ERASED}),
        ),
        (
            "their answer, recalled in another's name",
            json!({"by": "slack:U2", "by_name": "Bo", "custom": "DuckDB", "recalled_from": "D-1"}),
            json!({"by": "slack:U2", "by_name": "Bo", "custom": ERASED, "recalled_from": "D-1"}),
        ),
        (
            "another's answer from a later round of that decision",
            json!({"by": "slack:U2", "custom": "Redis", "recalled_from": "D-1"}),
            json!({"by": "slack:U2", "custom": "Redis", "recalled_from": "D-1"}),
        ),
        (
            "the same words, written by another",
            json!({"by": "slack:U2", "custom": "DuckDB"}),
            json!({"by": "slack:U2", "custom": "DuckDB"}),
        ),
    ];
    for (name, before, after) in cases {
        let erased = erasure().applied_to(resolution(before));
        assert_eq!(erased, Some(resolution(after)), "{name}");
    }
}

#[test]
fn a_decision_is_cancelled_only_if_it_loses_its_answer() {
    let cases = [
        ("own words", json!({"custom": "DuckDB"}), State::Cancelled),
        (
            "a note",
            json!({"label": "SQLite", "note": "why"}),
            State::Resolved,
        ),
    ];
    for (name, answer, state) in cases {
        let erased = answered(1, answer).after(Command::Erase(&erasure()), &Author::System);
        assert_eq!(erased.state(), state, "{name}");
        assert_eq!(
            erased.resolution().is_some(),
            state == State::Resolved,
            "{name}"
        );
    }
}

#[test]
fn a_memory_is_deleted_only_if_it_loses_its_answer() {
    let cases = [
        ("their answer", json!({"custom": "DuckDB"}), false),
        (
            "another's rule of it",
            json!({"custom": "DuckDB", "by": "slack:U2"}),
            false,
        ),
        (
            "their note",
            json!({"label": "SQLite", "note": "for now"}),
            true,
        ),
        (
            "another's answer",
            json!({"custom": "Redis", "by": "slack:U2"}),
            true,
        ),
    ];
    for (name, answer, is_kept) in cases {
        let remembered = decision(1, request(json!({"key": "db"})), Some(resolution(answer)));
        let memory = Memory::of(&remembered, &Author::System).unwrap();
        assert_eq!(erasure().applied_to(memory).is_some(), is_kept, "{name}");
    }
}

#[test]
fn a_reason_is_erased_only_if_it_repeats_their_note() {
    let cases = [
        (
            "their note",
            json!({"label": "SQLite", "note": "small"}),
            ERASED,
        ),
        ("the planner's basis", json!({"label": "SQLite"}), "small"),
    ];
    for (name, answer, reason) in cases {
        let mut settled = Settled {
            decision: DecisionId(2),
            resolution: resolution(answer),
            reason: Some("small".to_owned()),
        };
        settled.erase(&erasure());
        assert_eq!(settled.reason.as_deref(), Some(reason), "{name}");
    }
}

#[test]
fn a_turn_loses_their_messages_and_the_answers_that_memory_repeated() {
    let at = Timestamp::UNIX_EPOCH;
    let mut turn: Turn = from_json(json!({
        "number": 1,
        "ended": "applied",
        "at": at,
        "revision": 1,
        "inputs": [
            {"by": "slack:U1", "text": "theirs", "at": at},
            {"by": "slack:U2", "text": "another's", "at": at},
            {"by": "Ana", "author_id": "slack:U1", "text": "from chat", "at": at},
        ],
        "reply": "Next.",
        "inferred": [["Database", "DuckDB"], ["Cache", "Redis"]],
        "refusals": [],
        "calls": 1,
        "input_tokens": 0,
        "output_tokens": 0,
    }));
    turn.erase(&erasure());
    assert_eq!(turn.inputs[0].text, ERASED);
    assert_eq!(turn.inputs[1].text, "another's");
    assert_eq!(turn.inputs[2].text, ERASED);
    assert_eq!(turn.inputs[2].by, "slack:U1");
    assert_eq!(turn.inferred[0].1, ERASED);
    assert_eq!(turn.inferred[1].1, "Redis");
}

#[test]
fn a_reason_for_asking_again_goes_with_the_decision_that_it_quotes() {
    let cases = [
        ("D-1 chose “DuckDB”, but that failed in this run.", false),
        ("D-11 chose “Redis”, but that failed in this run.", true),
    ];
    for (written, is_kept) in cases {
        let mut reason = Some(written.to_owned());
        erasure().drop_asked_again(&mut reason);
        assert_eq!(reason.is_some(), is_kept, "{written}");
    }
}

#[test]
fn a_second_run_still_knows_a_learning_that_the_first_erased() {
    let lesson = Lesson {
        sentence: "Prefer DuckDB".to_owned(),
        key: Some("db".to_owned()),
        answer: Some("DuckDB".to_owned()),
        ..Lesson::default()
    };
    let mut learning =
        Learning::added(LearningId(1), lesson, "slack:U2", Timestamp::UNIX_EPOCH).unwrap();
    // The answer is gone from its decision by then, so the second run notes no decision.
    let mut second = Erasure::of(&"slack:U1".parse().unwrap());
    assert!(!second.note_learning(&learning));

    let mut first = erasure();
    assert!(first.note_learning(&learning));
    learning.erase(&first);
    assert_eq!(learning.status, Standing::Dismissed);
    assert_eq!(learning.answer, None);
    assert!(second.note_learning(&learning));
}
