//! A request, or a replay run's preferences, written as JSON or YAML.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::{
    domain::{Request, limits, text},
    wire,
};

pub fn read_request(bytes: &[u8]) -> anyhow::Result<Request> {
    Ok(wire::strictly(read_map(bytes, "a `question`")?)?)
}

/// One request, or a batch of them under `decisions`.
pub fn read_requests(bytes: &[u8]) -> anyhow::Result<Vec<Request>> {
    let map = read_map(bytes, "a `question`")?;
    if map.get("decisions").is_none() {
        return Ok(vec![wire::strictly(map)?]);
    }
    Ok(wire::strictly::<wire::NewBatch, _>(map)?.decisions)
}

/// Keys with their answers, for a replay run.
pub fn read_preferences(bytes: &[u8]) -> anyhow::Result<BTreeMap<String, Value>> {
    Ok(serde_json::from_value(read_map(bytes, "keys and their answers")?)?)
}

fn read_map(bytes: &[u8], expected: &str) -> anyhow::Result<Value> {
    ensure!(bytes.len() <= limits::BODY_BYTES, "the file is over the limit of 256 KiB");
    let text = super::decode(bytes)?;
    // YAML includes JSON. The first reading finds the shape, and the second keeps each scalar as it was typed.
    let options = || serde_saphyr::options! { strict_booleans: true };
    let shape: Value = serde_saphyr::from_str_with_options(&text, options()).context("this is not JSON or YAML")?;
    ensure!(shape.is_object(), "expected JSON or YAML with {expected}");
    let value = serde_saphyr::with_deserializer_from_str_with_options(&text, options(), |yaml| {
        AsTyped(&shape).deserialize(yaml)
    })?;
    Ok(value)
}

/// Reads a value of a known shape, forgiving what people type: keys in any letter case, keys with no
/// value, and text that looks like a number, such as `3.10` or `007`.
struct AsTyped<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for AsTyped<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Number(_) => String::deserialize(deserializer).map(Value::String),
            Value::Array(_) => deserializer.deserialize_seq(self),
            Value::Object(_) => deserializer.deserialize_map(self),
            scalar => IgnoredAny::deserialize(deserializer).map(|_| scalar.clone()),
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
            // The one field that is a number.
            let is_count = text::slug(&key) == "quorum" && self.0[&key].is_u64();
            let value = if is_count { map.next_value()? } else { map.next_value_seed(AsTyped(&self.0[&key]))? };
            let key = text::slug(&key);
            if !value.is_null() && fields.insert(key.clone(), value).is_some() {
                return Err(Error::custom(format!("`{key}` is given twice")));
            }
        }
        Ok(Value::Object(fields))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(text: &str) -> Vec<String> {
        read_request(text.as_bytes()).unwrap().options.into_iter().map(|choice| choice.label).collect()
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let clean = read_request(b"question: Ship?\ncategory: tool_installation\noptions: [now, later]\n").unwrap();
        let typed = "\u{feff}# notes\r\n\r\nQuestion: Ship?\r\nCategory: Tool Installation\r\ncontext:\r\nOPTIONS:\r\n  - now\r\n  - later\r\n";
        assert_eq!(read_request(typed.as_bytes()).unwrap(), clean);
        let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_request(&utf16).unwrap(), clean);
    }

    #[test]
    fn labels_are_kept_as_typed() {
        let typed = ["yes", "no", "007", "8", "1_000", "3.10", "+1", "0x1F", "1e5"];
        assert_eq!(labels(&format!("options: [{}]", typed.join(", "))), typed);
    }

    #[test]
    fn json_may_have_tabs_and_escaped_emoji() {
        assert_eq!(labels("{\n\t\"options\":\t[\"\\ud83d\\ude80 a\\/b\"]\n}"), ["🚀 a/b"]);
    }

    #[test]
    fn a_misspelled_key_is_named() {
        let error = read_request(b"question: Ship?\noptions:\n  - lable: now\n").unwrap_err();
        assert!(error.to_string().starts_with("options[0].lable: unknown field"), "{error}");
    }
}
