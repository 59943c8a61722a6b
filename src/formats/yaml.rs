//! JSON and YAML as people and other tools save them.

use anyhow::{Context, ensure};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::{Map, Value};

use crate::domain::text;

/// As many as the largest file can hold.
const MOST_NODES: usize = 4 * 1024 * 1024;

fn options() -> serde_saphyr::Options {
    // A file's size is limited already, and the default budget would refuse one well within that.
    let budget = serde_saphyr::budget! { max_events: MOST_NODES * 2, max_nodes: MOST_NODES };
    serde_saphyr::options! { strict_booleans: true, budget: budget }
}

/// Reads YAML, which includes JSON, just as it stands.
pub fn parse(text: &str) -> anyhow::Result<Value> {
    serde_saphyr::from_str_with_options(text, options()).context("this is not JSON or YAML")
}

/// Reads a map, with its keys as slugs, its numbers as the text that was typed, and no null fields.
pub fn forgiving_map(text: &str, expected: &str) -> anyhow::Result<Value> {
    forgiven(text, &parse(text)?, expected)
}

/// As `forgiving_map`, for a text that `parse` has read as `shape`.
pub fn forgiven(text: &str, shape: &Value, expected: &str) -> anyhow::Result<Value> {
    ensure!(shape.is_object(), "expected JSON or YAML with {expected}");
    Ok(serde_saphyr::with_deserializer_from_str_with_options(
        text,
        options(),
        |yaml| AsTyped(shape).deserialize(yaml),
    )?)
}

/// A field, in any letter case.
pub fn field<'a>(map: &'a Value, name: &str) -> &'a Value {
    map.as_object()
        .and_then(|map| map.iter().find(|(key, _)| text::slug(key) == name))
        .map_or(&Value::Null, |(_, value)| value)
}

/// A field in any letter case, which is added if it is missing.
pub fn field_mut<'a>(map: &'a mut Map<String, Value>, name: &str) -> &'a mut Value {
    let spelled = map.keys().find(|key| text::slug(key) == name).cloned();
    map.entry(spelled.unwrap_or(name.to_owned()))
        .or_insert(Value::Null)
}

/// A map as YAML lines. Values are written as JSON, which YAML includes, so no text can change
/// their type.
pub fn block(map: &Map<String, Value>, indent: &str) -> String {
    let mut lines = String::new();
    for (key, value) in map {
        let key = quoted_if_need_be(key);
        match value {
            Value::String(time) if is_timestamp(&key, time) => {
                lines += &format!("{indent}{key}: {time}\n");
            }
            Value::Array(items) if !items.is_empty() => {
                lines += &format!("{indent}{key}:\n");
                for item in items {
                    lines += &format!("{indent}  - {item}\n");
                }
            }
            Value::Object(fields) if !fields.is_empty() => {
                lines += &format!("{indent}{key}:\n");
                lines += &block(fields, &format!("{indent}  "));
            }
            other => lines += &format!("{indent}{key}: {other}\n"),
        }
    }
    lines
}

fn quoted_if_need_be(key: &str) -> String {
    let is_plain = key
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if is_plain && !key.is_empty() {
        key.to_owned()
    } else {
        Value::from(key).to_string()
    }
}

/// A time is written without quotes, so that YAML reads it as a time.
fn is_timestamp(key: &str, value: &str) -> bool {
    let names_a_time = key == "timestamp" || key.ends_with("_at");
    names_a_time && chrono::DateTime::parse_from_rfc3339(value).is_ok()
}

/// Reads a value of a known shape, forgiving what people type: keys in any letter case, keys with
/// no value, and text that looks like a number, such as `3.10` or `007`.
struct AsTyped<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for AsTyped<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Number(_) => String::deserialize(deserializer).map(Value::String),
            Value::Array(_) => deserializer.deserialize_seq(self),
            Value::Object(_) => deserializer.deserialize_map(self),
            scalar => {
                IgnoredAny::deserialize(deserializer)?;
                Ok(scalar.clone())
            }
        }
    }
}

impl<'de> Visitor<'de> for AsTyped<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(AsTyped(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = map.next_key::<String>()? {
            // `quorum` is the only field whose number must stay a number.
            let is_count = text::slug(&key) == "quorum" && self.0[&key].is_u64();
            let value = if is_count {
                map.next_value()?
            } else {
                map.next_value_seed(AsTyped(&self.0[&key]))?
            };
            let key = text::slug(&key);
            if !value.is_null() && fields.insert(key.clone(), value).is_some() {
                return Err(Error::custom(format!("`{key}` is given twice")));
            }
        }
        Ok(Value::Object(fields))
    }
}
