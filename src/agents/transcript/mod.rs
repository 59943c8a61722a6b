//! The record that Claude Code or Codex keeps of a session. It tells the agent's task, what it said
//! before a call, and what was answered at its keyboard.
//!
//! Neither program documents the format, so whatever cannot be read is done without.

mod claude;
mod codex;

use std::{
    fs::File,
    io::{BufRead, BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::Value;

use super::{Program, Surroundings};

/// How much of a transcript's end is read. A long session's has many megabytes.
const TAIL_BYTES: u64 = 1 << 20;
/// How many rows may come before the first prompt.
const HEAD_ROWS: usize = 200;
/// A call can arrive just before its row is written, so the row is looked for a few times.
const LOOKS: u32 = 16;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// Rows are written a little after what they record.
const USUAL_LAG: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Transcript {
    program: Program,
    path: PathBuf,
}

pub enum Entry {
    Prompt(String),
    Said(String),
    Folder(PathBuf),
    Use {
        id: String,
        tool: String,
        input: Value,
    },
    /// The use was permitted, and its tool has begun.
    Started {
        id: String,
    },
    Ended {
        id: String,
        ending: Ending,
    },
}

pub enum Ending {
    /// With the `answers`, if the tool asked questions.
    Done {
        answers: Value,
    },
    /// A person refused it at the keyboard, perhaps with some words.
    Declined(Option<String>),
    Failed,
}

/// The latest entries of a transcript, the oldest first.
#[derive(Default)]
pub struct Tail(Vec<Entry>);

impl Transcript {
    pub fn at(program: Program, path: PathBuf) -> Self {
        Self { program, path }
    }

    pub fn find(program: Program, session: &str, surroundings: &Surroundings) -> Option<Self> {
        if !is_plain_id(session) {
            return None;
        }
        let path = match program {
            Program::ClaudeCode => claude::find(surroundings.claude.home.as_ref()?, session),
            Program::Codex => codex::find(surroundings.codex_home.as_ref()?, session),
            _ => None,
        };
        Some(Self::at(program, path?))
    }

    /// The Claude Code session that has just made this use of a tool, or whose subagent has.
    pub fn session_of_use(use_id: &str, surroundings: &Surroundings) -> Option<String> {
        let has_it = |transcript: &Self| transcript.tail().has_use(use_id);
        let mut latest = claude::latest(surroundings.claude.home.as_ref()?).into_iter();
        let path = latest.find(|path| {
            let transcript = Self::at(Program::ClaudeCode, path.clone());
            has_it(&transcript) || transcript.subagents().iter().any(has_it)
        })?;
        Some(path.file_stem()?.to_str()?.to_owned())
    }

    /// Claude Code keeps each subagent's transcript in a folder beside the session's.
    pub fn of_subagent(&self, id: &str) -> Option<Self> {
        if !is_plain_id(id) {
            return None;
        }
        let path = self
            .path
            .with_extension("")
            .join(format!("subagents/agent-{id}.jsonl"));
        Some(Self::at(self.program, path))
    }

    pub fn subagents(&self) -> Vec<Self> {
        let paths = children(&self.path.with_extension("").join("subagents"));
        paths
            .into_iter()
            .map(|path| Self::at(self.program, path))
            .collect()
    }

    pub fn length(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }

    pub fn first_prompt(&self) -> Option<String> {
        let mut entries = self.rows_from(0).take(HEAD_ROWS).flatten();
        entries.find_map(|entry| match entry {
            Entry::Prompt(prompt) => Some(prompt),
            _ => None,
        })
    }

    pub fn tail(&self) -> Tail {
        let start = self.length().saturating_sub(TAIL_BYTES);
        Tail(self.rows_from(start).flatten().collect())
    }

    pub async fn let_catch_up() {
        tokio::time::sleep(USUAL_LAG).await;
    }

    /// The tail as soon as it holds what is wanted, or as it is after a short while.
    pub async fn tail_with(&self, is_there: impl Fn(&Tail) -> bool) -> Tail {
        for _ in 0..LOOKS {
            let tail = self.tail();
            if is_there(&tail) {
                return tail;
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        self.tail()
    }

    /// The entries of each row. A row that is cut short has none.
    fn rows_from(&self, start: u64) -> impl Iterator<Item = Vec<Entry>> {
        let open = || {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(start))?;
            std::io::Result::Ok(BufReader::new(file).split(b'\n'))
        };
        let lines = open().into_iter().flatten().map_while(Result::ok);
        lines.map(|line| {
            let row = serde_json::from_slice(&line).unwrap_or_default();
            match self.program {
                Program::Codex => codex::entries(&row),
                _ => claude::entries(&row),
            }
        })
    }
}

impl Tail {
    pub fn folder(&self) -> Option<PathBuf> {
        self.0.iter().rev().find_map(|entry| match entry {
            Entry::Folder(folder) => Some(folder.clone()),
            _ => None,
        })
    }

    pub fn has_use(&self, wanted: &str) -> bool {
        self.position_of(wanted).is_some()
    }

    /// The id of the use that has yet to begin, for a hook that is told only its tool and input.
    pub fn waiting_use(&self, wanted_tool: &str, wanted_input: &Value) -> Option<String> {
        let mut waiting: Vec<(&String, &Value)> = Vec::new();
        for entry in &self.0 {
            match entry {
                Entry::Use { id, tool, input } if tool == wanted_tool => waiting.push((id, input)),
                Entry::Started { id } | Entry::Ended { id, .. } => {
                    waiting.retain(|(other, _)| *other != id)
                }
                // A use from before a crash never ends.
                Entry::Prompt(_) => waiting.clear(),
                _ => {}
            }
        }
        // The program may have added to the input, such as a plan or a default.
        if waiting.len() > 1 {
            waiting.retain(|(_, input)| *input == wanted_input);
        }
        waiting.first().map(|(id, _)| (*id).clone())
    }

    /// What the agent said last before this use, unless it has done other work since.
    pub fn lead_in(&self, use_id: &str) -> Option<String> {
        let earlier = &self.0[..self.position_of(use_id)?];
        for entry in earlier.iter().rev() {
            match entry {
                Entry::Said(words) => return Some(words.clone()),
                Entry::Prompt(_) => return None,
                Entry::Ended { id, .. } if !self.is_preparation(id) => return None,
                _ => {}
            }
        }
        None
    }

    pub fn has_started(&self, use_id: &str) -> bool {
        self.0
            .iter()
            .any(|entry| matches!(entry, Entry::Started { id } if id == use_id))
    }

    pub fn ending_of(&self, use_id: &str) -> Option<&Ending> {
        self.0.iter().find_map(|entry| match entry {
            Entry::Ended { id, ending } if id == use_id => Some(ending),
            _ => None,
        })
    }

    fn position_of(&self, use_id: &str) -> Option<usize> {
        self.0
            .iter()
            .rposition(|entry| matches!(entry, Entry::Use { id, .. } if id == use_id))
    }

    /// Whether the use only got ready to ask: it loaded a tool, or looked at what is remembered.
    fn is_preparation(&self, use_id: &str) -> bool {
        let entry = self.position_of(use_id).map(|position| &self.0[position]);
        let Some(Entry::Use { tool, .. }) = entry else {
            return false;
        };
        matches!(
            tool.as_str(),
            "ToolSearch" | "recall" | "mcp__yourcall__recall"
        )
    }
}

/// Whether it can be a part of a file's name.
fn is_plain_id(id: &str) -> bool {
    id.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// The paths in a folder, from the last name to the first.
fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort_by(|one, other| other.cmp(one));
    paths
}

/// The words of a message's content, which is a string or a list of blocks.
fn words_in(content: &Value) -> Option<String> {
    let blocks = content.as_array().into_iter().flatten();
    let mut texts: Vec<&str> = blocks.filter_map(|block| block["text"].as_str()).collect();
    texts.extend(content.as_str());
    let words = texts.join("\n").trim().to_owned();
    if words.is_empty() {
        return None;
    }
    Some(words)
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
