use std::collections::BTreeSet;

use serde_json::json;

use crate::domain::{
    Agreement, Concern, Decision, DecisionId, Figures, Happening, Mark, Material, News, Repeat,
    Request, Source, Timestamp, Window,
    examples::{decision, picked, request, resolution},
};

fn news(id: i64, happening: Happening) -> News {
    News {
        consequence: 0,
        id: DecisionId(id),
        asked_as: DecisionId(id),
        at: Timestamp::UNIX_EPOCH,
        happening,
        audience: Request::default(),
    }
}

fn answered(agreement: Agreement, waited: u64) -> Happening {
    Happening::Answered {
        agreement: Some(agreement),
        advised: true,
        waited,
    }
}

#[test]
fn an_answer_is_set_against_the_star() {
    let starred = json!({"recommendation": {"option": "sqlite"}});
    let doubtful = json!({"recommendation": {"option": "sqlite", "confidence": "low"}});
    let own_words = || resolution(json!({"custom": "DuckDB"}));
    let both = resolution(json!({"options": ["postgres", "sqlite"]}));
    let by_deadline = resolution(json!({"options": ["sqlite"], "source": "deadline"}));
    let cases = [
        (
            "the ★",
            starred.clone(),
            picked("SQLite"),
            Some(Agreement::Accepted),
        ),
        (
            "the ★ among several",
            starred.clone(),
            both,
            Some(Agreement::Accepted),
        ),
        (
            "another option",
            starred.clone(),
            picked("Postgres"),
            Some(Agreement::Overridden),
        ),
        (
            "own words",
            starred.clone(),
            own_words(),
            Some(Agreement::Custom),
        ),
        (
            "no ★",
            json!({}),
            picked("SQLite"),
            Some(Agreement::Unadvised),
        ),
        (
            "a doubtful ★",
            doubtful,
            picked("SQLite"),
            Some(Agreement::Unadvised),
        ),
        (
            "an open question",
            json!({"options": []}),
            own_words(),
            Some(Agreement::Unadvised),
        ),
        ("a deadline", starred, by_deadline, None),
        (
            "an approval",
            json!({"kind": "approval", "options": []}),
            picked("Approve"),
            None,
        ),
    ];
    for (name, fields, answer, expected) in cases {
        assert_eq!(Agreement::of(&request(fields), &answer), expected, "{name}");
    }
}

#[test]
fn waits_give_a_median_and_a_ninetieth_percentile() {
    let cases: [(&[u64], Option<u64>, Option<u64>); 4] = [
        (&[], None, None),
        (&[7], Some(7), Some(7)),
        (&[30, 10], Some(20), Some(30)),
        (&[1, 2, 3, 4, 6, 8, 9, 10, 11, 99], Some(7), Some(11)),
    ];
    for (waits, median, p90) in cases {
        let all: Vec<News> = (1..)
            .zip(waits)
            .map(|(id, &waited)| news(id, answered(Agreement::Accepted, waited)))
            .collect();
        let figures = Figures::of(&Vec::from_iter(&all));
        assert_eq!(figures.median_seconds, median, "{waits:?}");
        assert_eq!(figures.p90_seconds, p90, "{waits:?}");
    }
}

#[test]
fn a_digest_lists_a_decision_by_what_last_happened_to_it() {
    let accepted = answered(Agreement::Accepted, 1);
    let by_deadline = Happening::Automatic(Source::Deadline);
    let cases: [(&str, &[Happening], &[&str]); 8] = [
        ("answered", &[accepted], &["decided"]),
        ("the ★ on request", &[Happening::TookDefault], &["decided"]),
        ("a deadline", &[by_deadline], &["automatic"]),
        (
            "overruled since",
            &[by_deadline, Happening::Overruled],
            &["decided"],
        ),
        ("recalled", &[Happening::Automatic(Source::Memory)], &[]),
        (
            "failed, and answered again",
            &[Happening::Failed, accepted],
            &["decided", "failed"],
        ),
        ("expired", &[Happening::Expired], &["expired"]),
        ("withdrawn", &[Happening::Withdrawn], &[]),
    ];
    for (name, happenings, expected) in cases {
        let mark = Mark {
            at: Timestamp::UNIX_EPOCH,
            seq: 0,
        };
        let material = Material {
            unread: 0,
            window: Window {
                from: mark,
                to: mark,
            },
            zone: chrono_tz::UTC,
            news: happenings
                .iter()
                .map(|&happening| news(1, happening))
                .collect(),
            previous: Vec::new(),
            open: Vec::new(),
            undelivered: BTreeSet::new(),
            uncollected: BTreeSet::new(),
            repeats: Vec::new(),
            learnings: Vec::new(),
        };
        let digest = material.whole_digest();
        let mut sections = vec!["decided"; digest.decided.len()];
        sections.extend(vec!["automatic"; digest.automatic.len()]);
        sections.extend(
            digest
                .attention
                .iter()
                .map(|&(_, concern)| Concern::as_str(concern)),
        );
        assert_eq!(sections, expected, "{name}");
    }
}

#[test]
fn a_question_repeats_after_three_equal_answers_in_a_row() {
    // The latest answer comes first.
    let cases: [(&str, &str, &[&str], Option<usize>); 4] = [
        ("twice", "team", &["SQLite", "SQLite"], None),
        (
            "three times",
            "team",
            &["SQLite", "SQLite", "SQLite", "Postgres"],
            Some(3),
        ),
        (
            "interrupted",
            "team",
            &["SQLite", "Postgres", "SQLite", "SQLite"],
            None,
        ),
        (
            "never remembered",
            "none",
            &["SQLite", "SQLite", "SQLite"],
            None,
        ),
    ];
    for (name, scope, labels, times) in cases {
        let asked = request(json!({"key": "db", "scope": scope}));
        let answers: Vec<Decision> = (1..)
            .zip(labels)
            .map(|(id, label)| decision(id, asked.clone(), Some(picked(label))))
            .collect();
        let repeats = Repeat::among(&answers, &crate::domain::Settings::default());
        assert_eq!(
            repeats.first().map(|(repeat, _)| repeat.times),
            times,
            "{name}"
        );
    }
}
