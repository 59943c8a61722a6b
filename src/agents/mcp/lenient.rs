//! Takes arguments as models really send them: lists and numbers inside strings, and blanks for what
//! they mean to leave out. A model tends to repeat a refused call unchanged.
//!
//! A value that cannot be mended is passed on as it is, to be refused with its field's name.

use serde_json::{Map, Value, json};

/// The value in the form that the schema asks for.
pub fn mend(value: Value, schema: &Value) -> Value {
    if let Some(forms) = schema["anyOf"].as_array() {
        return mend_to_any(value, forms);
    }
    let wanted = schema["type"].as_str().unwrap_or_default();
    match (wanted, value) {
        ("object", Value::Object(fields)) => Value::Object(mend_fields(fields, schema)),
        ("array", Value::Array(items)) => items
            .into_iter()
            .map(|item| mend(item, &schema["items"]))
            .collect(),
        ("string", Value::String(word)) if schema["enum"].is_array() => {
            word.trim().to_lowercase().into()
        }
        ("string", scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string().into(),
        ("integer", Value::Number(number)) => whole(Value::Number(number)),
        ("object" | "array" | "integer" | "boolean", Value::String(text)) => unquote(text, schema),
        (_, other) => other,
    }
}

/// An option may be a label or an object, and the object may be in a string.
fn mend_to_any(value: Value, forms: &[Value]) -> Value {
    let mut value = value;
    if let Some(text) = value.as_str()
        && let Ok(Value::Object(fields)) = serde_json::from_str(text)
        && fields.contains_key("label")
    {
        value = Value::Object(fields);
    }
    let wanted = if value.is_object() {
        "object"
    } else {
        "string"
    };
    match forms.iter().find(|form| form["type"] == wanted) {
        Some(form) => mend(value, form),
        None => value,
    }
}

fn mend_fields(fields: Map<String, Value>, schema: &Value) -> Map<String, Value> {
    let mut mended = Map::new();
    for (name, value) in fields {
        let value = mend(value, &schema["properties"][&name]);
        if !is_blank(&value) {
            mended.insert(name, value);
        }
    }
    mended
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

/// A string where something else is wanted.
fn unquote(text: String, schema: &Value) -> Value {
    let trimmed = text.trim();
    if trimmed.is_empty() {
        return Value::Null;
    }
    if schema["type"] == "boolean" {
        return trimmed
            .to_lowercase()
            .parse()
            .unwrap_or(Value::String(text));
    }
    let wants_a_number = schema["type"] == "integer";
    match serde_json::from_str(trimmed) {
        Ok(Value::Number(number)) if wants_a_number => return whole(Value::Number(number)),
        Ok(inner @ (Value::Object(_) | Value::Array(_) | Value::Null)) => {
            return mend(inner, schema);
        }
        _ => {}
    }
    if trimmed.starts_with(['[', '{']) {
        return Value::String(text);
    }
    if schema["items"]["type"] == "string" {
        return json!([text]);
    }
    // An attachment that is only its path.
    if schema["properties"]["path"].is_object() {
        return json!({"path": text});
    }
    if schema["items"]["properties"]["path"].is_object() {
        return json!([{"path": text}]);
    }
    // A recommendation that is only the option's label.
    if schema["properties"]["option"].is_object() {
        return json!({"option": text});
    }
    Value::String(text)
}

/// `45.0` is 45.
fn whole(number: Value) -> Value {
    match number.as_f64() {
        Some(float) if number.is_f64() && float >= 0.0 && float.fract() == 0.0 => {
            (float as u64).into()
        }
        _ => number,
    }
}

#[cfg(test)]
mod tests {
    use super::{super::catalog::Tool, *};

    #[test]
    fn what_models_send_is_mended_and_the_rest_is_left_to_be_refused() {
        let cases = [
            (
                "options",
                json!("[\"Kiel\", \"Hull\"]"),
                json!(["Kiel", "Hull"]),
            ),
            (
                "options",
                json!([80, true, "443"]),
                json!(["80", "true", "443"]),
            ),
            (
                "options",
                json!(["{\"label\": \"Kiel\"}", "{}"]),
                json!([{"label": "Kiel"}, "{}"]),
            ),
            (
                "options",
                json!([{"label": "A", "pros": "Near", "id": ""}]),
                json!([{"label": "A", "pros": ["Near"]}]),
            ),
            ("options", json!("Kiel, Hull"), json!("Kiel, Hull")),
            ("options", json!("[Kiel"), json!("[Kiel")),
            ("options", json!("null"), Value::Null),
            ("wait_seconds", json!("0"), json!(0)),
            ("wait_seconds", json!(30.0), json!(30)),
            ("wait_seconds", json!(0.5), json!(0.5)),
            ("multiple", json!("True"), json!(true)),
            ("multiple", json!("yes"), json!("yes")),
            ("deadline", json!(" "), Value::Null),
            ("authority", json!("Owner"), json!("owner")),
            ("recommendation", json!("Kiel"), json!({"option": "Kiel"})),
            ("recommendation", json!("2"), json!({"option": "2"})),
            (
                "recommendation",
                json!({"option": "", "rationale": null}),
                Value::Null,
            ),
            ("context", json!("[1, 2]"), json!("[1, 2]")),
        ];
        let schema = Tool::Ask.input_schema();
        for (field, given, expected) in cases {
            let mended = mend(json!({field: given}), &schema);
            assert_eq!(mended[field], expected, "{field}: {given}");
        }
    }
}
