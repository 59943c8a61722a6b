//! Adds the hook and the MCP server to a project's Claude Code settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::{HookEvent, PLAN_TOOL, QUESTION_TOOL};
use crate::formats::files;

const HOOK: &str = "yourcall hook claude-code";
/// The hook gives up an hour before Claude Code would, since Claude Code's own time-out may fail
/// open.
const WAIT: &str = "23h";
const TIMEOUT_SECONDS: u32 = 86_400;

/// Returns the files that it changed. It changes neither unless it can read both.
pub fn install(project: &Path, approve: &[&str]) -> anyhow::Result<Vec<PathBuf>> {
    ensure!(project.is_dir(), "{} is not a folder", project.display());
    for tool in approve {
        ensure!(
            is_tool_name(tool),
            "`{tool}` is not a tool's name, such as Bash or {PLAN_TOOL}"
        );
    }
    let edits = [
        edit(project.join(".claude/settings.json"), |settings| {
            add_hooks(settings, approve)
        })?,
        edit(project.join(".mcp.json"), add_server)?,
    ];
    let mut changed = Vec::new();
    for Edit { path, old, new } in edits {
        if new != old {
            files::replace(&path, &files::pretty(&new))?;
            changed.push(path);
        }
    }
    Ok(changed)
}

/// Claude Code matches tools by letter case too, so `bash` would put nothing up for approval.
fn is_tool_name(name: &str) -> bool {
    let begins_well = name.starts_with(char::is_uppercase) || name.starts_with("mcp__");
    begins_well
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// A change to a JSON file that is not yet written.
struct Edit {
    path: PathBuf,
    old: Map<String, Value>,
    new: Map<String, Value>,
}

/// `change` returns `None` if the file has a shape that it does not know.
fn edit(
    path: PathBuf,
    change: impl FnOnce(&mut Map<String, Value>) -> Option<()>,
) -> anyhow::Result<Edit> {
    let old = files::json_object(files::read_if_there(&path)?.as_deref())
        .with_context(|| path.display().to_string())?;
    let mut new = old.clone();
    change(&mut new).with_context(|| {
        format!(
            "{} is not in the shape that Claude Code documents, so it was left as it is",
            path.display()
        )
    })?;
    Ok(Edit { path, old, new })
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
fn add_hooks(file: &mut Map<String, Value>, approve: &[&str]) -> Option<()> {
    let events = file.entry("hooks").or_insert(json!({})).as_object_mut()?;
    for &tool in [QUESTION_TOOL].iter().chain(approve) {
        // `PermissionRequest` fires only for what the project's own rules do not allow already.
        let event = match tool {
            QUESTION_TOOL | PLAN_TOOL => HookEvent::PreToolUse,
            _ => HookEvent::PermissionRequest,
        };
        let entries = events
            .entry(event.name())
            .or_insert(json!([]))
            .as_array_mut()?;
        if !entries.iter().any(|entry| relays(entry, tool)) {
            entries.push(new_entry(tool));
        }
    }
    Some(())
}

/// Whether the entry already has our hook relay the tool.
fn relays(entry: &Value, tool: &str) -> bool {
    let matcher = entry["matcher"].as_str().unwrap_or_default();
    let hooks = entry["hooks"].to_string();
    matcher.split('|').any(|matched| matched == tool)
        && hooks.contains("hook claude-code")
        && (tool == QUESTION_TOOL || hooks.contains(tool))
}

fn new_entry(tool: &str) -> Value {
    let mut command = format!("{HOOK} --wait {WAIT}");
    if tool != QUESTION_TOOL {
        command += &format!(" --approve {tool}");
    }
    let hook = json!({
        "type": "command",
        "command": command,
        "timeout": TIMEOUT_SECONDS,
        "onFailure": "block",
    });
    json!({"matcher": tool, "hooks": [hook]})
}
