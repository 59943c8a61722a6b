//! Reading and measuring payloads. Sizes are UTF-16 units, the stricter reading on both platforms.

use serde_json::Value;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn fits(value: &Value, limit: usize) -> bool {
    (1..=limit).contains(&text(value).encode_utf16().count())
}

pub fn count(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}
