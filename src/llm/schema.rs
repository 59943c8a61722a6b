//! The shape of a turn, in the part of JSON Schema that every provider enforces: all fields required, and no others.

use serde_json::{Map, Value, json};

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let properties: Map<String, Value> = fields
        .into_iter()
        .map(|(name, schema)| (name.to_owned(), schema))
        .collect();
    json!({"type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties, "additionalProperties": false})
}

fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

pub fn turn() -> Value {
    let (text, kind) = (
        |name| (name, json!({"type": "string"})),
        |name| ("type", one_of(&[name])),
    );
    let levels = || one_of(&["low", "medium", "high"]);
    let offers = || list(object([text("label"), text("consequence")]));
    let advice = || {
        object([
            text("label"),
            ("confidence", levels()),
            text("basis"),
            text("consequences"),
            text("would_change"),
        ])
    };
    let effects = [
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
    ];
    object([
        ("revision", json!({"type": "integer"})),
        text("reply"),
        ("effects", list(json!({"anyOf": effects}))),
    ])
}
