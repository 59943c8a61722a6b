//! The OpenAPI document may gain optional things, and lose nothing.

use serde_json::Map;

use super::{assert_no_changes, recorded_json};
use crate::support::{json::items, *};

const PROSE: [&str; 2] = ["description", "summary"];
/// Adding one of these keywords refuses something that was allowed.
const NARROWING: [&str; 11] = [
    "additionalProperties",
    "const",
    "enum",
    "maxItems",
    "maxLength",
    "maximum",
    "minItems",
    "minLength",
    "minimum",
    "pattern",
    "required",
];

/// Each way in which `served` breaks with `recorded`. `path` says where both are in the document.
fn changes(path: &str, recorded: &Value, served: &Value) -> Vec<String> {
    match (recorded, served) {
        (Value::Object(recorded), Value::Object(served)) => object_changes(path, recorded, served),
        (Value::Array(_), Value::Array(_)) if path.ends_with("/parameters") => {
            parameter_changes(path, recorded, served)
        }
        (Value::Array(recorded), Value::Array(served)) => list_changes(path, recorded, served),
        _ if recorded == served => Vec::new(),
        _ => vec![format!("{path} was {recorded}, and is {served}")],
    }
}

fn object_changes(
    path: &str,
    recorded: &Map<String, Value>,
    served: &Map<String, Value>,
) -> Vec<String> {
    let mut found = Vec::new();
    for (key, old) in recorded {
        // A property that is named `description` holds a schema, not a string.
        if PROSE.contains(&key.as_str()) && old.is_string() {
            continue;
        }
        match served.get(key) {
            Some(new) => found.extend(changes(&format!("{path}/{key}"), old, new)),
            None => found.push(format!("{path}/{key} is gone")),
        }
    }
    if !path.ends_with("/properties") {
        for keyword in NARROWING {
            if served.contains_key(keyword) && !recorded.contains_key(keyword) {
                found.push(format!("{path} has gained `{keyword}`"));
            }
        }
    }
    found
}

fn parameter_changes(path: &str, recorded: &Value, served: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for old in items(recorded) {
        let path = format!("{path}/{}", old["name"]);
        match items(served).find(|new| new["name"] == old["name"]) {
            Some(new) => found.extend(changes(&path, old, new)),
            None => found.push(format!("{path} is gone")),
        }
    }
    for new in items(served) {
        let is_added = items(recorded).all(|old| old["name"] != new["name"]);
        if is_added && new["required"] == true {
            found.push(format!("{path}/{} is new and required", new["name"]));
        }
    }
    found
}

/// The order of a list means nothing in this document.
fn list_changes(path: &str, recorded: &[Value], served: &[Value]) -> Vec<String> {
    let mut found = Vec::new();
    for old in recorded {
        if !served.iter().any(|new| changes(path, old, new).is_empty()) {
            found.push(format!("{path} has lost {old}"));
        }
    }
    if path.ends_with("/required") || path.ends_with("/type") {
        for new in served {
            if !recorded.contains(new) {
                found.push(format!("{path} has gained {new}"));
            }
        }
    }
    found
}

#[tokio::test]
async fn the_document_keeps_all_that_was_released() {
    let w = World::without_chat().await;
    let served = w.with_token("").get("/openapi.json").await.is(200);
    let recorded = recorded_json("openapi.json");
    for part in ["openapi", "paths", "components"] {
        assert_no_changes(&changes(part, &recorded[part], &served[part]));
    }
    w.finish().await;
}

#[test]
fn only_optional_additions_order_and_prose_pass_as_unchanged() {
    let recorded = json!({
        "description": "Old words",
        "properties": {"id": {"type": "string"}, "description": {"type": "string"}},
        "required": ["id", "description"],
        "parameters": [{"name": "wait"}],
    });
    let text = json!({"type": "string"});
    for (change, is_allowed) in [
        (json!({"description": "New words"}), true),
        (json!({"required": ["description", "id"]}), true),
        (
            json!({"parameters": [{"name": "run"}, {"name": "wait"}]}),
            true,
        ),
        (
            json!({"properties": {"id": text, "description": text, "run": text}}),
            true,
        ),
        (json!({"properties": {"id": text}}), false),
        (
            json!({"properties": {"id": {"type": "integer"}, "description": text}}),
            false,
        ),
        (json!({"required": ["id"]}), false),
        (json!({"required": ["id", "description", "run"]}), false),
        (
            json!({"parameters": [{"name": "wait"}, {"name": "run", "required": true}]}),
            false,
        ),
        (json!({"additionalProperties": false}), false),
    ] {
        let found = changes("", &recorded, &with(recorded.clone(), change.clone()));
        assert_eq!(found.is_empty(), is_allowed, "{change}: {found:?}");
    }
}
