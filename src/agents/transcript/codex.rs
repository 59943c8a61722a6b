//! Codex's transcripts, which it calls rollouts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Ending, Entry, children, string, words_in};

/// They are filed by year, month and day. The latest day is searched first.
pub fn find(home: &Path, session: &str) -> Option<PathBuf> {
    let ending = format!("-{session}.jsonl");
    children(&home.join("sessions"))
        .into_iter()
        .flat_map(|year| children(&year))
        .flat_map(|month| children(&month))
        .flat_map(|day| children(&day))
        .find(|path| path.to_string_lossy().ends_with(&ending))
}

pub fn entries(row: &Value) -> Vec<Entry> {
    let payload = &row["payload"];
    let entry = match (row["type"].as_str(), payload["type"].as_str()) {
        (Some("turn_context"), _) => payload["cwd"]
            .as_str()
            .map(|folder| Entry::Folder(folder.into())),
        (Some("event_msg"), _) if payload["item"]["type"] == "UserMessage" => {
            words_in(&payload["item"]["content"]).map(Entry::Prompt)
        }
        (Some("response_item"), Some("message")) if payload["role"] == "assistant" => {
            words_in(&payload["content"]).map(Entry::Said)
        }
        (Some("response_item"), Some("function_call" | "custom_tool_call")) => Some(Entry::Use {
            id: string(&payload["call_id"]),
            tool: string(&payload["name"]),
            input: payload["arguments"].clone(),
        }),
        (Some("response_item"), Some("function_call_output" | "custom_tool_call_output")) => {
            Some(Entry::Ended {
                id: string(&payload["call_id"]),
                ending: Ending::Done {
                    answers: Value::Null,
                },
            })
        }
        _ => None,
    };
    Vec::from_iter(entry)
}
