//! Files that people and other tools write.

pub mod audit;
pub mod files;
pub mod preferences;
mod prose;
mod request;
pub mod rstack;
pub mod sniper;
mod yaml;

pub use request::{read_request, read_requests, read_strictly};

/// UTF-8, or UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    anyhow::ensure!(!malformed, "the text is not valid UTF-8; save it as UTF-8");
    Ok(text.into_owned())
}
