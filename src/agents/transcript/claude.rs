//! Claude Code's transcripts.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{Ending, Entry, children, string, words_in};

/// How Claude Code tells its model that a person said no, and how it brings in their words.
const DECLINED: &str = "The user doesn't want to proceed";
const THEIR_WORDS: &str = "the user said:";
/// How many sessions on one machine may be at work at the same time.
const MOST_AT_WORK: usize = 30;

pub fn find(home: &Path, session: &str) -> Option<PathBuf> {
    let projects = children(&home.join("projects")).into_iter();
    projects
        .map(|project| project.join(format!("{session}.jsonl")))
        .find(|path| path.is_file())
}

/// The transcripts that were written to last, the latest first.
pub fn latest(home: &Path) -> Vec<PathBuf> {
    let projects = children(&home.join("projects"));
    let mut paths: Vec<PathBuf> = projects
        .iter()
        .flat_map(|project| children(project))
        .collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
    paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    paths.truncate(MOST_AT_WORK);
    paths
}

pub fn entries(row: &Value) -> Vec<Entry> {
    let mut entries = Vec::new();
    if let Some(folder) = row["cwd"].as_str() {
        entries.push(Entry::Folder(folder.into()));
    }
    let content = &row["message"]["content"];
    match (row["type"].as_str(), words_in(content)) {
        (Some("assistant"), Some(words)) => entries.push(Entry::Said(words)),
        // Claude Code's own messages, such as a slash command's output, are marked or in tags.
        (Some("user"), Some(words)) if row["isMeta"] != true && !words.starts_with('<') => {
            entries.push(Entry::Prompt(words));
        }
        (Some("call-started"), _) => entries.push(Entry::Started {
            id: string(&row["toolUseId"]),
        }),
        _ => {}
    }
    for block in content.as_array().into_iter().flatten() {
        match block["type"].as_str() {
            Some("tool_use") => entries.push(Entry::Use {
                id: string(&block["id"]),
                tool: string(&block["name"]),
                input: block["input"].clone(),
            }),
            Some("tool_result") => entries.push(Entry::Ended {
                id: string(&block["tool_use_id"]),
                ending: ending(block, row),
            }),
            _ => {}
        }
    }
    entries
}

fn ending(result: &Value, row: &Value) -> Ending {
    if result["is_error"] != true {
        let answers = row["toolUseResult"]["answers"].clone();
        return Ending::Done { answers };
    }
    let reason = words_in(&result["content"]).unwrap_or_default();
    if !reason.starts_with(DECLINED) {
        return Ending::Failed;
    }
    let words = reason
        .split_once(THEIR_WORDS)
        .and_then(|(_, words)| words.trim().lines().next());
    Ending::Declined(words.map(str::to_owned))
}
