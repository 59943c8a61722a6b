//! Reads requests strictly. The same types read replies, where unknown fields must be ignored, so
//! `deny_unknown_fields` cannot do this.

use serde::{Deserializer, de::DeserializeOwned};
use serde_ignored::Path;

use crate::domain::Refusal;

/// Refuses unknown fields and wrong types, naming the field.
pub fn strictly<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, Refusal> {
    let mut unknown = None;
    let mut note_first_unknown = |path: Path| {
        if unknown.is_none() {
            unknown = Some(spell(&path));
        }
    };
    let watched = serde_ignored::Deserializer::new(deserializer, &mut note_first_unknown);
    let read = serde_path_to_error::deserialize(watched);
    if let Some(field) = unknown {
        return Err(Refusal::invalid(field, "unknown field; check its spelling"));
    }
    read.map_err(|error| {
        let field = if error.path().iter().len() == 0 {
            "request".to_owned()
        } else {
            error.path().to_string()
        };
        Refusal::invalid(field, error.into_inner().to_string())
    })
}

/// The outer error is for bytes that are not JSON at all.
pub fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<Result<T, Refusal>> {
    serde_json::from_slice::<serde::de::IgnoredAny>(bytes)?;
    if !bytes.trim_ascii_start().starts_with(b"{") {
        // Serde would read a list as the fields in order.
        return Ok(Err(Refusal::invalid("request", "must be a JSON object")));
    }
    Ok(strictly(&mut serde_json::Deserializer::from_slice(bytes)))
}

/// Writes a path as a refusal names a field, such as `options[1].label`.
fn spell(path: &Path) -> String {
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}[{index}]", spell(parent)),
        Path::Map { parent, key } => format!("{}.{key}", spell(parent))
            .trim_start_matches('.')
            .to_owned(),
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => spell(parent),
    }
}
