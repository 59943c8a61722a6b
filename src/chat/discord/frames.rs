//! What Discord sends about its gateway, and over it.

use serde::Deserialize;
use serde_json::Value;
use serenity::constants::Opcode;
use url::Url;

/// Where to connect, and how many more sessions may be started today.
#[derive(Deserialize)]
pub struct Offer {
    pub url: Url,
    pub session_start_limit: Option<StartLimit>,
}

#[derive(Deserialize)]
pub struct StartLimit {
    pub remaining: u32,
    /// In milliseconds.
    pub reset_after: u32,
}

#[derive(Deserialize)]
pub struct Frame {
    pub op: Opcode,
    #[serde(default, rename = "d")]
    pub data: Value,
    #[serde(default, rename = "s")]
    pub sequence: Value,
    #[serde(rename = "t")]
    pub event: Option<String>,
}
