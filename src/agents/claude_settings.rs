//! Adds the hook and the MCP server to a project's Claude Code settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::claude::{PLAN_TOOL, QUESTION_TOOL};
use crate::formats::files;

const HOOK: &str = "yourcall hook claude-code";
/// The hook gives up an hour before Claude Code would, since Claude Code's own time-out may fail open.
const WAIT: &str = "23h";
const TIMEOUT_SECONDS: u32 = 86_400;

/// Returns the files that it changed. It changes neither unless it can read both.
pub fn install(project: &Path, approve: &[String]) -> anyhow::Result<Vec<PathBuf>> {
    ensure!(project.is_dir(), "{} is not a folder", project.display());
    for tool in approve {
        // A matcher minds letter case, so `bash` would gate nothing.
        let is_plain = (tool.starts_with(char::is_uppercase) || tool.starts_with("mcp__"))
            && tool
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        ensure!(
            is_plain,
            "`{tool}` is not a tool's name, such as Bash or {PLAN_TOOL}"
        );
    }
    let changed = |name: &str, change: &dyn Fn(&mut Map<String, Value>) -> Option<()>| {
        let path = project.join(name);
        let old = files::json_object(files::read_if_there(&path)?.as_deref())
            .with_context(|| path.display().to_string())?;
        let mut new = old.clone();
        change(&mut new).with_context(|| {
            format!(
                "{} is not in the shape that Claude Code documents, so it was left as it is",
                path.display()
            )
        })?;
        anyhow::Ok((new != old).then_some((path, new)))
    };
    let files = [
        changed(".claude/settings.json", &|it| add_hooks(it, approve))?,
        changed(".mcp.json", &add_server)?,
    ];
    files
        .into_iter()
        .flatten()
        .map(|(path, new)| files::replace(&path, &files::pretty(&new)).map(|()| path))
        .collect()
}

fn add_server(file: &mut Map<String, Value>) -> Option<()> {
    let servers = file
        .entry("mcpServers")
        .or_insert(json!({}))
        .as_object_mut()?;
    servers
        .entry("yourcall")
        .or_insert(json!({"command": "yourcall", "args": ["mcp"]}));
    Some(())
}

/// Adds an entry for each tool that no hook of ours has yet.
fn add_hooks(file: &mut Map<String, Value>, approve: &[String]) -> Option<()> {
    let events = file.entry("hooks").or_insert(json!({})).as_object_mut()?;
    for tool in [QUESTION_TOOL]
        .into_iter()
        .chain(approve.iter().map(String::as_str))
    {
        // `PermissionRequest` fires only for what the project's own rules do not allow already.
        let event = if [QUESTION_TOOL, PLAN_TOOL].contains(&tool) {
            "PreToolUse"
        } else {
            "PermissionRequest"
        };
        let entries = events.entry(event).or_insert(json!([])).as_array_mut()?;
        let is_there = |entry: &Value| {
            entry["matcher"]
                .as_str()
                .is_some_and(|matcher| matcher.split('|').any(|it| it == tool))
                && entry["hooks"].to_string().contains("hook claude-code")
                && (tool == QUESTION_TOOL || entry["hooks"].to_string().contains(tool))
        };
        if !entries.iter().any(is_there) {
            let flag = if tool == QUESTION_TOOL {
                String::new()
            } else {
                format!(" --approve {tool}")
            };
            let hook = json!({"type": "command", "command": format!("{HOOK} --wait {WAIT}{flag}"), "timeout": TIMEOUT_SECONDS, "onFailure": "block"});
            entries.push(json!({"matcher": tool, "hooks": [hook]}));
        }
    }
    Some(())
}
