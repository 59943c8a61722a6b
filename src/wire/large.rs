//! Writing JSON that may be many megabytes.

use std::io::{self, Write};

use serde::Serialize;

/// Measures the JSON first. A buffer that grew by doubling would leave more than its own size
/// behind, which the allocator keeps for a while.
pub fn to_large_json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut length = Length(0);
    serde_json::to_writer(&mut length, value)?;
    let mut json = Vec::with_capacity(length.0);
    serde_json::to_writer(&mut json, value)?;
    Ok(String::from_utf8(json).expect("JSON is UTF-8"))
}

struct Length(usize);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffer_is_exactly_as_long_as_the_json() {
        let value = serde_json::json!({"lines": vec!["é\n"; 1_000]});
        let json = to_large_json(&value).unwrap();
        assert_eq!(json, value.to_string());
        assert_eq!(json.capacity(), json.len());
    }
}
