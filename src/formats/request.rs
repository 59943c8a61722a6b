//! A request written as JSON or YAML.

use anyhow::{Context, bail, ensure};
use serde_json::{Map, Value};

use crate::{
    domain::{Request, limits},
    wire,
};

pub fn read_request(bytes: &[u8]) -> anyhow::Result<Request> {
    ensure!(bytes.len() <= limits::BODY_BYTES, "the request is over the limit of 256 KiB");
    let text = super::decode(bytes)?;
    // YAML includes JSON. These options keep `no`, `007` and `1_000` as they were typed.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
    };
    let value: Value = serde_saphyr::from_str_with_options(&text, options).context("this is not JSON or YAML")?;
    ensure!(value.is_object(), "expected JSON or YAML with a `question`");
    Ok(wire::strictly(tidy(value)?)?)
}

/// Forgives what people type: keys in any letter case, keys with no value, and whole numbers for text.
fn tidy(value: Value) -> anyhow::Result<Value> {
    Ok(match value {
        Value::Number(number) if number.is_f64() => {
            bail!("put the number {number} in quotes, so that it is kept as you wrote it")
        }
        Value::Number(number) => Value::String(number.to_string()),
        Value::Array(items) => Value::Array(items.into_iter().map(tidy).collect::<anyhow::Result<_>>()?),
        Value::Object(fields) => {
            let mut tidied = Map::new();
            for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
                let key = key.trim().to_lowercase().replace([' ', '-'], "_");
                ensure!(!tidied.contains_key(&key), "`{key}` is given twice");
                tidied.insert(key, tidy(value)?);
            }
            Value::Object(tidied)
        }
        other => other,
    })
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
    fn labels_are_kept_as_typed_or_refused() {
        assert_eq!(labels("options: [yes, no, 007, 8, 1_000]"), ["yes", "no", "007", "8", "1_000"]);
        assert!(read_request(b"options: [3.10]").unwrap_err().to_string().contains("in quotes"));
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
