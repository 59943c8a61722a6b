//! The shape of a turn, in the part of JSON Schema that every provider enforces: all fields
//! required, and no others.

use serde_json::{Map, Value, json};

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let properties: Map<String, Value> = fields
        .into_iter()
        .map(|(name, schema)| (name.to_owned(), schema))
        .collect();
    let names: Vec<&String> = properties.keys().collect();
    json!({
        "type": "object",
        "required": names,
        "properties": properties,
        "additionalProperties": false,
    })
}

fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

/// A field that holds text.
fn text(name: &str) -> (&str, Value) {
    (name, json!({"type": "string"}))
}

/// The field that says which effect an object is.
fn kind(name: &str) -> (&'static str, Value) {
    ("type", one_of(&[name]))
}

fn levels() -> Value {
    one_of(&["low", "medium", "high"])
}

fn offers() -> Value {
    list(object([text("label"), text("consequence")]))
}

fn advice() -> Value {
    object([
        text("label"),
        ("confidence", levels()),
        text("basis"),
        text("consequences"),
        text("would_change"),
    ])
}

fn effects() -> Vec<Value> {
    vec![
        object([
            kind("ask"),
            text("item"),
            text("question"),
            ("options", offers()),
            (
                "recommendation",
                json!({"anyOf": [advice(), {"type": "null"}]}),
            ),
        ]),
        object([
            kind("infer"),
            text("item"),
            text("question"),
            ("recommendation", advice()),
            ("alternatives", offers()),
        ]),
        object([kind("read_answer"), text("item"), text("answer")]),
        object([kind("reopen"), text("item"), text("why")]),
        object([
            kind("add_item"),
            text("key"),
            text("title"),
            ("authority", one_of(&["delegable", "owner", "policy"])),
            ("impact", levels()),
            (
                "nature",
                one_of(&["decision", "risk", "information", "setup"]),
            ),
            ("depends_on", list(json!({"type": "string"}))),
            ("required", json!({"type": "boolean"})),
        ]),
        object([
            kind("suggest_research"),
            text("key"),
            text("title"),
            text("why"),
            text("risk_if_skipped"),
        ]),
        object([kind("defer"), text("item"), text("gate"), text("risk")]),
        object([
            kind("conflict"),
            text("item"),
            ("claims", list(object([text("source"), text("says")]))),
        ]),
        object([
            kind("note"),
            ("kind", one_of(&["finding", "risk", "question"])),
            text("text"),
        ]),
        object([kind("close_note"), ("number", json!({"type": "integer"}))]),
        object([kind("artifact"), text("name"), text("text")]),
        object([kind("declare_ready")]),
    ]
}

pub fn turn() -> Value {
    object([
        ("revision", json!({"type": "integer"})),
        text("reply"),
        ("effects", list(json!({"anyOf": effects()}))),
    ])
}
