use serde_json::{Value, json};

use crate::domain::{
    Authority, Refusal, Scope,
    examples::{request, unchecked_request},
    limits,
};

/// The field for which the request is refused, or None if it passes.
fn field_at_fault(fields: Value) -> Option<String> {
    match unchecked_request(fields).checked().err()? {
        Refusal::Invalid { field, .. } => Some(field),
        other => panic!("{other}"),
    }
}

#[test]
fn each_limit_is_the_most_that_passes() {
    fn text(length: usize) -> String {
        "é".repeat(length)
    }
    fn numbered(prefix: &str, count: usize) -> Vec<String> {
        (0..count)
            .map(|number| format!("{prefix}{number}"))
            .collect()
    }
    type OfSize = fn(usize) -> Value;
    let cases: [(&str, usize, OfSize); 7] = [
        (
            "question",
            limits::QUESTION,
            |size| json!({"question": text(size)}),
        ),
        (
            "context",
            limits::CONTEXT,
            |size| json!({"context": text(size)}),
        ),
        ("key", limits::NAME, |size| json!({"key": text(size)})),
        ("run", limits::NAME, |size| json!({"run": text(size)})),
        (
            "options[0].label",
            limits::LABEL,
            |size| json!({"options": [text(size)]}),
        ),
        (
            "options",
            limits::OPTIONS,
            |size| json!({"options": numbered("o", size)}),
        ),
        (
            "owners",
            limits::OWNERS,
            |size| json!({"owners": numbered("slack:U", size)}),
        ),
    ];
    for (field, limit, of_size) in cases {
        assert_eq!(field_at_fault(of_size(limit)), None, "{field}");
        assert_eq!(field_at_fault(of_size(limit + 1)).as_deref(), Some(field));
    }
}

#[test]
fn a_faulty_request_is_refused_by_field() {
    let fallback = |label: &str| json!({"label": label, "fallback": true});
    let cases = [
        ("a blank question", json!({"question": " \n"}), "question"),
        (
            "a blank label",
            json!({"options": ["a", " "]}),
            "options[1].label",
        ),
        (
            "labels with one id",
            json!({"options": ["Go on", "go  ON"]}),
            "options[1].id",
        ),
        (
            "two fallbacks",
            json!({"options": [fallback("a"), fallback("b")]}),
            "options[1].fallback",
        ),
        (
            "a ★ on nothing",
            json!({"recommendation": {"option": "x"}}),
            "recommendation.option",
        ),
        (
            "a credential as a key",
            json!({"key": "token=abcdefg123"}),
            "key",
        ),
        ("the scope of no run", json!({"scope": "run"}), "scope"),
        (
            "the scope of no project",
            json!({"scope": "project"}),
            "scope",
        ),
        ("the thread of no run", json!({"thread": true}), "thread"),
    ];
    for (name, fields, field) in cases {
        assert_eq!(field_at_fault(fields).as_deref(), Some(field), "{name}");
    }
}

#[test]
fn the_scope_defaults_to_the_narrowest_that_the_request_names() {
    let cases = [
        (json!({"run": "r", "project": "p"}), Scope::Run),
        (json!({"project": "p"}), Scope::Project),
        (json!({}), Scope::Team),
        (json!({"run": "r", "scope": "team"}), Scope::Team),
        (json!({"run": "r", "scope": "none"}), Scope::None),
    ];
    for (fields, scope) in cases {
        assert_eq!(request(fields.clone()).scope, Some(scope), "{fields}");
    }
}

#[test]
fn a_star_needs_confidence_and_a_default_also_needs_no_person() {
    let cases = [
        // The ★'s confidence, its option's status, the authority; whether it is a ★, and a default.
        ("high", "available", "delegable", true, true),
        ("low", "available", "delegable", false, false),
        ("high", "unavailable", "delegable", false, false),
        ("high", "needs_credentials", "delegable", true, false),
        ("high", "available", "owner", true, false),
    ];
    for (confidence, status, authority, is_star, is_default) in cases {
        let asked = request(json!({
            "options": ["Postgres", {"label": "SQLite", "status": status}],
            "recommendation": {"option": "SQLite", "confidence": confidence},
            "authority": authority,
        }));
        let name = format!("{confidence}, {status}, {authority}");
        assert_eq!(asked.star().is_some(), is_star, "{name}");
        assert_eq!(asked.default_option().is_some(), is_default, "{name}");
    }
}

#[test]
fn a_category_demands_certain_options() {
    let command = json!({"label": "Get jq", "command": "apt-get install jq"});
    let fallback = json!({"label": "Go without", "fallback": true});
    let no_skip = json!({"label": "Skip", "status": "unavailable"});
    let api = json!({"label": "API", "needs": ["JIRA_TOKEN"]});
    let files = json!({"label": "CSV", "files": ["issues.csv"]});
    let cases = [
        (
            "by label",
            "tool_installation",
            json!(["Install", "Skip"]),
            true,
        ),
        (
            "by command and fallback",
            "tool_installation",
            json!([command, fallback]),
            true,
        ),
        (
            "no way to skip",
            "tool_installation",
            json!(["Install", no_skip]),
            false,
        ),
        (
            "no way to install",
            "tool_installation",
            json!(["Wait", "Skip"]),
            false,
        ),
        (
            "credentials or files",
            "credentials",
            json!([api, files]),
            true,
        ),
        ("no files", "credentials", json!([api, "Later"]), false),
        ("no names", "credentials", json!(["API", files]), false),
        (
            "a value in `needs`",
            "general",
            json!([{"label": "API", "needs": ["A=b"]}]),
            false,
        ),
    ];
    for (name, category, options, passes) in cases {
        let fault = field_at_fault(json!({"category": category, "options": options}));
        let expected = if passes { None } else { Some("options") };
        assert_eq!(fault.as_deref(), expected, "{name}");
    }
}

#[test]
fn a_category_sets_who_answers_and_how_many_options_they_take() {
    let cases = [
        ("general", json!(["a", "b"]), Authority::Delegable, false),
        ("platform", json!(["a", "b"]), Authority::Delegable, true),
        ("platform", json!(["a"]), Authority::Delegable, false),
        (
            "tool_installation",
            json!(["Install", "Skip"]),
            Authority::Owner,
            false,
        ),
    ];
    for (category, options, authority, multiple) in cases {
        let asked = request(json!({"category": category, "options": options}));
        assert_eq!(asked.authority, authority, "{category} of {options}");
        assert_eq!(asked.multiple, multiple, "{category} of {options}");
    }
}
