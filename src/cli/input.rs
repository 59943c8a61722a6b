//! Files that are named on the command line.

use std::{io::Read, path::Path};

use anyhow::Context;

use super::BadInput;
use crate::domain::limits;

/// Reads a file, or standard input for `-`.
pub fn read_input<T>(
    path: &Path,
    limit: usize,
    parse: fn(&[u8]) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let parsed = read_up_to(path, limit)
        .and_then(|bytes| parse(&bytes))
        .with_context(|| path.display().to_string());
    Ok(parsed.map_err(BadInput)?)
}

fn read_up_to(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path.as_os_str() == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    anyhow::ensure!(
        bytes.len() <= limit,
        "the file is over the limit of {}",
        limits::in_words(limit)
    );
    Ok(bytes)
}
