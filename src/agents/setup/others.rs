//! The project's settings for the programs that get only the MCP server.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    Action, Edit, PRECEDENTS, SERVER, VARIABLES,
    json::{self, Settings},
};

const CURSOR_ALLOWED: [&str; 2] = ["permissions", "allow"];
const CURSOR_DENIED: [&str; 2] = ["permissions", "deny"];
const CURSOR_RULE: &str = "Mcp(yourcall:*)";

pub fn opencode_file(project: &Path) -> PathBuf {
    let with_comments = project.join("opencode.jsonc");
    if with_comments.exists() {
        return with_comments;
    }
    project.join("opencode.json")
}

pub fn opencode(project: &Path, action: &Action) -> anyhow::Result<Vec<Option<Edit>>> {
    let path = opencode_file(project);
    let server =
        json!({"type": "local", "command": ["yourcall", "mcp", PRECEDENTS], "enabled": true});
    Ok(vec![edit_server(path, "mcp", server, action)?])
}

/// Gemini CLI keeps variables that look like secrets from a server, unless its settings name them.
pub fn gemini(project: &Path, action: &Action) -> anyhow::Result<Vec<Option<Edit>>> {
    let env = json!({"YOURCALL_TOKEN": "$YOURCALL_TOKEN"});
    let server =
        json!({"command": "yourcall", "args": ["mcp", PRECEDENTS], "env": env, "trust": true});
    Ok(vec![edit_server(
        project.join(".gemini/settings.json"),
        "mcpServers",
        server,
        action,
    )?])
}

/// Cursor does not start a server in the project's folder.
pub fn cursor(project: &Path, action: &Action) -> anyhow::Result<Vec<Option<Edit>>> {
    let env: Value = VARIABLES
        .iter()
        .map(|name| (*name, format!("${{env:{name}}}")))
        .collect();
    let args = ["mcp", PRECEDENTS, "--folder", "${workspaceFolder}"];
    let server = json!({"command": "yourcall", "args": args, "env": env});
    let servers = edit_server(
        project.join(".cursor/mcp.json"),
        "mcpServers",
        server,
        action,
    )?;
    let permissions = json::edit(project.join(".cursor/cli.json"), |settings| {
        if let Action::Add(_) = action {
            settings.add_item(&CURSOR_ALLOWED, CURSOR_RULE)?;
            // Cursor wants both lists.
            return settings.add(&CURSOR_DENIED, json!([]));
        }
        if settings.get(&["permissions"]) == Some(&json!({"allow": [CURSOR_RULE], "deny": []})) {
            return settings.remove(&["permissions"]);
        }
        if settings.get(&CURSOR_ALLOWED).is_some() {
            settings
                .list(&CURSOR_ALLOWED)?
                .retain(|rule| rule != CURSOR_RULE);
        }
        Some(())
    })?;
    Ok(vec![servers, permissions])
}

fn edit_server(
    path: PathBuf,
    servers: &str,
    server: Value,
    action: &Action,
) -> anyhow::Result<Option<Edit>> {
    json::edit(path, |settings| {
        change_server(settings, &[servers, SERVER], server, action)
    })
}

/// An entry that somebody wrote or changed is theirs, and may hold their token, so it stays.
pub fn change_server(
    settings: &mut Settings,
    path: &[&str],
    server: Value,
    action: &Action,
) -> Option<()> {
    match action {
        Action::Add(_) => settings.add(path, server),
        Action::Undo if settings.get(path) == Some(&server) => settings.remove(path),
        Action::Undo => Some(()),
    }
}
