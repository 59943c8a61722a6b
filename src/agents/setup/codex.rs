//! Codex's settings. They go in its own folder, since it ignores those of a project that it has not
//! been told to trust.

use std::path::{Path, PathBuf};

use anyhow::Context;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::{Action, Edit, PRECEDENTS, SERVER, VARIABLES, hooks::Hooks, json};
use crate::formats::files;

const SERVERS: &str = "mcp_servers";
/// With these, `yourcall mcp` finds the local token and Codex's transcript.
const FOLDER_VARIABLES: [&str; 3] = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "CODEX_HOME"];
/// A little over the longest wait that a call may ask for.
const TOOL_TIMEOUT_SECONDS: i64 = 3_660;

pub fn edits(home: &Path, action: &Action) -> anyhow::Result<Vec<Option<Edit>>> {
    let config = edit_config(home.join("config.toml"), action)?;
    let hooks = json::edit(home.join("hooks.json"), |settings| {
        let mut hooks = Hooks {
            settings,
            host: "codex",
        };
        match action {
            Action::Add(relays) => hooks.watch_session(relays.turns),
            Action::Undo => hooks.remove_all(),
        }
    })?;
    Ok(vec![config, hooks])
}

fn edit_config(path: PathBuf, action: &Action) -> anyhow::Result<Option<Edit>> {
    let name = path.display();
    let old = files::read_if_there(&path)?.unwrap_or_default();
    let mut config: DocumentMut = old
        .parse()
        .with_context(|| format!("{name}: it is not TOML, so it was left as it is"))?;
    let present = config.get(SERVERS).and_then(|servers| servers.get(SERVER));
    let needs_change = match action {
        Action::Add(_) => present.is_none(),
        Action::Undo => present.is_some_and(is_as_written),
    };
    if !needs_change {
        return Ok(None);
    }

    let mut headless = Table::new();
    headless.set_implicit(true);
    let servers = config
        .entry(SERVERS)
        .or_insert(Item::Table(headless))
        .as_table_like_mut();
    let servers = servers
        .with_context(|| format!("{name}: `{SERVERS}` is not a table, so it was left as it is"))?;
    match action {
        Action::Add(_) => servers.insert(SERVER, Item::Table(server())),
        Action::Undo => servers.remove(SERVER),
    };
    let mut text = config.to_string();
    if old.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let text = if text.trim().is_empty() {
        None
    } else {
        Some(text)
    };
    Ok(Some(Edit { path, text }))
}

/// An entry that somebody wrote or changed is theirs, and may hold their token.
fn is_as_written(entry: &Item) -> bool {
    let words = |table: &Table| table.to_string().split_whitespace().collect::<String>();
    entry.as_table().map(words) == Some(words(&server()))
}

fn server() -> Table {
    let mut server = Table::new();
    server["command"] = value("yourcall");
    server["args"] = value(Array::from_iter(["mcp", PRECEDENTS]));
    server["env_vars"] = value(Array::from_iter(
        VARIABLES.into_iter().chain(FOLDER_VARIABLES),
    ));
    server["tool_timeout_sec"] = value(TOOL_TIMEOUT_SECONDS);
    server
}
