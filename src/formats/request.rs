//! Requests in a file: ours as JSON or YAML, SNIPER's structured prompt, or prose.

use serde_json::Value;

use super::{prose, sniper, yaml};
use crate::{domain::Request, wire};

const EXPECTED: &str = "a `question`";

/// One of our own types, as JSON or YAML.
pub fn read_strictly<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    Ok(wire::strictly(yaml::forgiving_map(
        &super::decode(bytes)?,
        "named fields",
    )?)?)
}

pub fn read_request(bytes: &[u8]) -> anyhow::Result<Request> {
    read_strictly(bytes)
}

/// One request, or a batch of them.
pub fn read_requests(bytes: &[u8]) -> anyhow::Result<Vec<Request>> {
    let text = super::decode(bytes)?;
    let parsed = yaml::forgiving_map(&text, EXPECTED);
    // Prose can happen to be YAML, and broken YAML must not pass for prose.
    let is_structured = is_meant_as_structured(&text)
        || parsed
            .as_ref()
            .is_ok_and(|map| has_the_shape_of_a_request(map, &text));
    if !is_structured {
        return Ok(prose::read(&text)?);
    }
    let map = parsed?;
    if map.get("decisions").is_some() {
        let batch: wire::NewBatch = wire::strictly(map)?;
        Ok(batch.decisions)
    } else if is_sniper_prompt(&map) {
        Ok(vec![sniper::prompt(&map)?])
    } else {
        Ok(vec![wire::strictly(map)?])
    }
}

fn is_meant_as_structured(text: &str) -> bool {
    let begins_with_a_key = |line: &str| {
        ["question:", "decisions:", "options:"]
            .iter()
            .any(|key| line.starts_with(key))
    };
    text.trim_start().starts_with('{') || text.lines().any(begins_with_a_key)
}

/// `map` is what `text` says when it is read as YAML.
fn has_the_shape_of_a_request(map: &Value, text: &str) -> bool {
    let has = |key: &str| map.get(key).is_some();
    let options = &map["options"];
    // A bare list with a ★ in it is prose, since only that reading gives the ★ its meaning.
    let has_a_star = text.contains('★') || text.to_lowercase().contains("(recommended)");
    let is_bare_list = options[0].is_string() && !has("recommendation");
    if options.is_string() || (has_a_star && is_bare_list) {
        return false;
    }
    has("question") || has("decisions") || (options.is_array() && has("context"))
}

fn is_sniper_prompt(map: &Value) -> bool {
    let has = |key: &str| map.get(key).is_some();
    let has_snipers_fields = has("id") || map["recommendation"].get("option_index").is_some();
    !has("question") && has("context") && has_snipers_fields
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(text: &str) -> Vec<String> {
        read_request(text.as_bytes())
            .unwrap()
            .options
            .into_iter()
            .map(|option| option.label)
            .collect()
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let clean =
            read_request(b"question: Ship?\ncategory: tool_installation\noptions: [now, later]\n")
                .unwrap();
        let typed = "\u{feff}# notes\r\n\r\nQuestion: Ship?\r\nCategory: Tool Installation\r\ncontext:\r\nOPTIONS:\r\n  - now\r\n  - later\r\n";
        assert_eq!(read_request(typed.as_bytes()).unwrap(), clean);
        let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_request(&utf16).unwrap(), clean);
    }

    #[test]
    fn labels_are_kept_as_typed() {
        let typed = [
            "yes", "no", "007", "8", "1_000", "3.10", "+1", "0x1F", "1e5",
        ];
        assert_eq!(labels(&format!("options: [{}]", typed.join(", "))), typed);
    }

    #[test]
    fn json_may_have_tabs_and_escaped_emoji() {
        assert_eq!(
            labels("{\n\t\"options\":\t[\"\\ud83d\\ude80 a\\/b\"]\n}"),
            ["🚀 a/b"]
        );
    }

    #[test]
    fn a_misspelled_key_is_named() {
        let error = read_request(b"question: Ship?\noptions:\n  - lable: now\n").unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with("options[0].lable: unknown field"),
            "{error}"
        );
    }
}
