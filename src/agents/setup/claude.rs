//! Claude Code's settings, in the project.

use std::path::Path;

use anyhow::ensure;
use serde_json::{Value, json};

use super::{
    Action, Edit, PRECEDENTS, Relays, SERVER,
    hooks::{Hooks, WAIT, WAIT_SECONDS},
    json::{self, Settings},
    others::change_server,
};
use crate::agents::relay::{PLAN_TOOL, QUESTION_TOOL};

const HOST: &str = "claude-code";
const ALLOWED: [&str; 2] = ["permissions", "allow"];
const ENABLED_SERVERS: [&str; 1] = ["enabledMcpjsonServers"];
const OWN_TOOLS_RULE: &str = "mcp__yourcall";
const RELAY_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

pub fn edits(project: &Path, action: &Action) -> anyhow::Result<Vec<Option<Edit>>> {
    if let Action::Add(relays) = action {
        for tool in &relays.approve {
            ensure!(
                is_tool_name(tool),
                "`{tool}` is not a tool's name, such as Bash or {PLAN_TOOL}"
            );
        }
    }
    let settings = json::edit(
        project.join(".claude/settings.json"),
        |settings| match action {
            Action::Add(relays) => add(settings, relays),
            Action::Undo => undo(settings),
        },
    )?;
    let servers = json::edit(project.join(".mcp.json"), |settings| {
        let path = ["mcpServers", SERVER];
        let of_first_release = json!({"command": "yourcall", "args": ["mcp"]});
        let server = json!({"command": "yourcall", "args": ["mcp", PRECEDENTS]});
        if settings.get(&path) == Some(&of_first_release) {
            settings
                .object(&path[..1])?
                .insert(SERVER.to_owned(), server.clone());
        }
        change_server(settings, &path, server, action)
    })?;
    Ok(vec![settings, servers])
}

/// Claude Code matches tools by letter case too, so `bash` would put nothing up for approval.
fn is_tool_name(name: &str) -> bool {
    let begins_well = name.starts_with(char::is_uppercase) || name.starts_with("mcp__");
    begins_well
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn add(settings: &mut Settings, relays: &Relays) -> Option<()> {
    let mut tools = vec![QUESTION_TOOL.to_owned()];
    tools.extend(remove_blocking_entries(settings)?);
    tools.extend(relays.approve.iter().cloned());
    let mut hooks = Hooks {
        settings,
        host: HOST,
    };
    for tool in &tools {
        // At `PermissionRequest` the terminal asks too, and the project's own rules have been applied.
        if !is_relayed(&hooks, tool) {
            let mut flags = relay_flags(tool);
            if tool == QUESTION_TOOL {
                flags += &format!(" {PRECEDENTS}");
            }
            hooks.add("PermissionRequest", Some(tool), &flags, WAIT_SECONDS)?;
        }
        // These tell of an answer at the keyboard.
        hooks.watch("PostToolUse", Some(tool))?;
        hooks.watch("PostToolUseFailure", Some(tool))?;
    }
    hooks.watch_session(relays.turns)?;
    hooks.watch("SessionEnd", None)?;
    settings.add_item(&ALLOWED, OWN_TOOLS_RULE)?;
    settings.add_item(&ENABLED_SERVERS, SERVER)
}

fn undo(settings: &mut Settings) -> Option<()> {
    Hooks {
        settings,
        host: HOST,
    }
    .remove_all()?;
    settings.remove_item(&ALLOWED, OWN_TOOLS_RULE)?;
    settings.remove_item(&ENABLED_SERVERS, SERVER)
}

fn is_relayed(hooks: &Hooks, tool: &str) -> bool {
    let mut commands = RELAY_EVENTS
        .iter()
        .flat_map(|event| hooks.commands(event, Some(tool)));
    commands.any(|command| {
        let names_the_tool = command.split([' ', ',', '=']).any(|word| word == tool);
        !command.contains("--watch") && (tool == QUESTION_TOOL || names_the_tool)
    })
}

fn relay_flags(tool: &str) -> String {
    if tool == QUESTION_TOOL {
        return WAIT.to_owned();
    }
    format!("{WAIT} --approve {tool}")
}

/// Removes the entries that 0.1.0 wrote, which block a colleague who has no yourcall, and returns
/// their tools. An entry that somebody has changed stays, and so does one that was moved to gate
/// every use.
fn remove_blocking_entries(settings: &mut Settings) -> Option<Vec<String>> {
    let mut tools = Vec::new();
    for event in RELAY_EVENTS {
        settings.retain(&["hooks", event], |entry| {
            let tool = entry["matcher"].as_str().unwrap_or_default();
            let was_moved = event == "PreToolUse" && ![QUESTION_TOOL, PLAN_TOOL].contains(&tool);
            if was_moved || *entry != blocking_entry(tool) {
                return true;
            }
            tools.push(tool.to_owned());
            false
        })?;
    }
    Some(tools)
}

fn blocking_entry(tool: &str) -> Value {
    let command = format!("yourcall hook {HOST} {}", relay_flags(tool));
    let hook = json!({"type": "command", "command": command, "timeout": WAIT_SECONDS, "onFailure": "block"});
    json!({"matcher": tool, "hooks": [hook]})
}
