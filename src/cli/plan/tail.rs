//! What a worker's command prints: copied to the worker's own output, and kept for the thread.

use std::{
    collections::{BTreeMap, VecDeque},
    io::Write,
};

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use crate::domain::{plans::limits, text};

/// A shorter value, such as `true`, would be masked in ordinary sentences too.
const SHORTEST_SECRET: usize = 6;

/// The values of the variables that are named like secrets, or that the brief names.
pub fn secrets(environment: &BTreeMap<String, String>, brief: &str) -> Vec<String> {
    let mut secrets = Vec::new();
    for (name, value) in environment {
        if text::names_a_secret(name) || text::variable_names(brief).any(|named| named == name) {
            let lines = value.lines().filter(|line| line.len() >= SHORTEST_SECRET);
            secrets.extend(lines.map(str::to_owned));
        }
    }
    // The longest go first, as one may hold another.
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets
}

/// The last lines of a stream, up to as much as a plan keeps.
#[derive(Default)]
pub struct Tail {
    lines: VecDeque<String>,
    length: usize,
}

impl Tail {
    /// Reads the pipe to its end. The copy is whole, and what is kept is without the secrets.
    pub async fn relay(
        &mut self,
        pipe: impl AsyncRead + Unpin,
        mut copy: impl Write,
        secrets: &[String],
    ) {
        let mut lines = BufReader::new(pipe).split(b'\n');
        while let Ok(Some(line)) = lines.next_segment().await {
            let mut line = String::from_utf8_lossy(&line).into_owned();
            writeln!(copy, "{line}").ok();
            for secret in secrets {
                line = line.replace(secret, text::MASK);
            }
            self.keep(text::excerpt(&line, limits::ARTIFACT - 1) + "\n");
        }
    }

    fn keep(&mut self, line: String) {
        self.length += line.len();
        self.lines.push_back(line);
        while self.length > limits::ARTIFACT && self.lines.len() > 1 {
            self.length -= self.lines.pop_front().unwrap_or_default().len();
        }
    }

    pub fn into_text(self) -> String {
        self.lines.into_iter().collect()
    }
}
