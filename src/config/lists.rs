//! Settings that are lists: written as lists in the file, and with commas in the environment.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Deserializer, de::Error};

pub fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a list, such as [\"one\", \"two\"]")]
    enum Written {
        List(Vec<String>),
        Text(String),
    }
    let text = match Written::deserialize(deserializer)? {
        Written::List(items) => items.join(","),
        Written::Text(text) => text,
    };
    Ok(text
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect())
}

pub fn networks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<IpNet>, D::Error> {
    let items = words(deserializer)?;
    items
        .iter()
        .map(|item| network(item).map_err(D::Error::custom))
        .collect()
}

/// A bare address is a network of one.
fn network(text: &str) -> Result<IpNet, String> {
    if let Ok(address) = text.parse::<IpAddr>() {
        return Ok(address.into());
    }
    text.parse()
        .map_err(|_| format!("`{text}` is not a network such as 10.0.0.0/8"))
}
