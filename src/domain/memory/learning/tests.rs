use serde_json::{Value, json};

use super::*;
use crate::domain::examples::{decision, from_json, merged, picked, request};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

/// A request with the key `db`, whose ★ is on Postgres.
fn starred(fields: Value) -> Request {
    let base = json!({"key": "db", "recommendation": {"option": "postgres"}});
    request(merged(base, fields))
}

fn answered(id: i64, label: &str) -> Decision {
    decision(id, starred(json!({})), Some(picked(label)))
}

fn prefers_sqlite(scope: Value) -> Learning {
    let lesson = json!({"sentence": "Small", "key": "db", "answer": "SQLite", "scope": scope});
    Learning::added(LearningId(1), from_json(lesson), "slack:U1", NOW).unwrap()
}

#[test]
fn subjects_are_alike_by_key_or_else_by_wording() {
    let yes_no = |question: &str| json!({"question": question, "options": ["Yes", "No"]});
    let cases = [
        (
            "one key, spelled in two ways",
            json!({"key": "Main DB"}),
            json!({"key": "main-db"}),
            true,
        ),
        (
            "two keys",
            json!({"key": "db"}),
            json!({"key": "cache"}),
            false,
        ),
        ("a key and none", json!({"key": "db"}), json!({}), false),
        (
            "options in another order",
            json!({}),
            json!({"options": ["SQLite", "Postgres"]}),
            true,
        ),
        (
            "a reworded question",
            json!({}),
            json!({"question": "Pick a database"}),
            true,
        ),
        (
            "another question",
            json!({}),
            json!({"question": "Which queue?"}),
            false,
        ),
        (
            "other options",
            json!({}),
            json!({"options": ["Postgres", "MySQL"]}),
            false,
        ),
        (
            "yes or no, asked again",
            yes_no("Deploy now?"),
            yes_no("deploy  now?"),
            true,
        ),
        (
            "yes or no, reworded",
            yes_no("Deploy now?"),
            yes_no("Deploy it now?"),
            false,
        ),
    ];
    for (name, one, other, is_alike) in cases {
        let one = Subject::of(&request(one));
        let other = Subject::of(&request(other));
        assert_eq!(one.is_like(&other), is_alike, "{name}");
        if is_alike {
            assert_eq!(one.similarity_key(), other.similarity_key(), "{name}");
        }
    }
}

#[test]
fn a_pattern_needs_two_departures_and_a_majority_of_the_last_few() {
    // The latest answer comes first.
    let cases: [(&str, &[&str], bool); 5] = [
        ("one departure", &["SQLite"], false),
        ("two departures", &["SQLite", "SQLite"], true),
        ("agreement with the ★", &["Postgres", "Postgres"], false),
        (
            "only half",
            &["SQLite", "Postgres", "Postgres", "SQLite"],
            false,
        ),
        (
            "older answers do not count",
            &[
                "SQLite", "SQLite", "SQLite", "Postgres", "Postgres", "Postgres", "Postgres",
            ],
            true,
        ),
    ];
    for (name, labels, is_found) in cases {
        let answers: Vec<Decision> = (1..)
            .zip(labels)
            .map(|(id, label)| answered(id, label))
            .collect();
        let found = pattern(&answers[0], &answers, &[], LearningId(1), NOW);
        assert_eq!(found.is_some(), is_found, "{name}");
    }
}

#[test]
fn a_dismissed_learning_is_not_found_again_in_the_same_answers() {
    let answers = [answered(2, "SQLite"), answered(1, "SQLite")];
    let mut found = pattern(&answers[0], &answers, &[], LearningId(1), NOW).unwrap();
    assert_eq!(
        found.sentence,
        "For “Which database?”, this team prefers “SQLite” to the recommended “Postgres”."
    );
    found.judge(false, "slack:U1", NOW);
    assert_eq!(
        pattern(&answers[0], &answers, &[found], LearningId(2), NOW),
        None
    );
}

#[test]
fn answers_move_the_confidence() {
    let cases = [
        ("one agreement", "SQLite", 1, 0.95, Standing::Active),
        ("it stops at one", "SQLite", 4, 1.0, Standing::Active),
        ("one contradiction", "Postgres", 1, 0.8, Standing::Active),
        ("at the threshold", "Postgres", 7, 0.2, Standing::Active),
        ("below the threshold", "Postgres", 8, 0.1, Standing::Retired),
    ];
    for (name, label, times, confidence, status) in cases {
        let mut learning = prefers_sqlite(json!({}));
        for id in 1..=times {
            assert!(learning.weigh(&answered(id, label), NOW), "{name}");
        }
        assert_eq!(learning.confidence, confidence, "{name}");
        assert_eq!(learning.status, status, "{name}");
    }
}

#[test]
fn a_card_mentions_a_learning_only_where_it_applies() {
    let unavailable =
        json!({"options": ["Postgres", {"label": "SQLite", "status": "unavailable"}]});
    let cases = [
        ("everywhere", json!({}), json!({"project": "shop"}), true),
        (
            "its project",
            json!({"project": "Shop"}),
            json!({"project": "shop"}),
            true,
        ),
        (
            "another project",
            json!({"project": "shop"}),
            json!({"project": "blog"}),
            false,
        ),
        ("no project", json!({"project": "shop"}), json!({}), false),
        (
            "one of its agents",
            json!({"agents": ["a", "b"]}),
            json!({"agent": "b"}),
            true,
        ),
        (
            "another phase",
            json!({"phases": ["build"]}),
            json!({"phase": "test"}),
            false,
        ),
        ("another key", json!({}), json!({"key": "cache"}), false),
        ("its answer is unavailable", json!({}), unavailable, false),
    ];
    for (name, scope, fields, is_mentioned) in cases {
        let habit = prefers_sqlite(scope).habit(&starred(fields));
        assert_eq!(habit.is_some(), is_mentioned, "{name}");
    }
}

#[test]
fn a_reach_widens_just_enough_to_cover_both() {
    let cases = [
        (
            json!({"project": "a"}),
            json!({"project": "a"}),
            json!({"project": "a"}),
        ),
        (json!({"project": "a"}), json!({"project": "b"}), json!({})),
        (
            json!({"agents": ["a"]}),
            json!({"agents": ["b"]}),
            json!({"agents": ["a", "b"]}),
        ),
        (json!({"phases": ["a"]}), json!({}), json!({})),
    ];
    for (one, other, both) in cases {
        let name = format!("{one} and {other}");
        let widened = from_json::<Reach>(one).widened(from_json(other));
        assert_eq!(widened, from_json(both), "{name}");
    }
}
