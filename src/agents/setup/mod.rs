//! `init`: adds yourcall to an agent program's settings, or takes it out. All else in them is kept.

mod claude;
mod codex;
mod hooks;
mod json;
mod others;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};

use super::{Program, Surroundings};
use crate::formats::files;

/// The name of the MCP server in every program's settings.
const SERVER: &str = "yourcall";
const PRECEDENTS: &str = "--precedents";
/// What `yourcall mcp` reads, for programs that pass on only the variables which their settings name.
const VARIABLES: [&str; 10] = [
    "YOURCALL_URL",
    "YOURCALL_TOKEN",
    "YOURCALL_TEAM",
    "YOURCALL_CONFIG",
    "YOURCALL_DATA_DIR",
    "YOURCALL_RUN",
    "YOURCALL_PROJECT",
    "YOURCALL_AGENT",
    "YOURCALL_BRANCH",
    "YOURCALL_TASK",
];

pub enum Action {
    Add(Relays),
    Undo,
}

/// What goes to chat besides the agent's questions. What an earlier `init` added stays.
#[derive(Default)]
pub struct Relays {
    /// The tools whose uses a person must approve.
    pub approve: Vec<String>,
    /// Whether a turn that ends in a question becomes a card.
    pub turns: bool,
}

/// A change to a file that is not yet written.
pub struct Edit {
    pub path: PathBuf,
    /// None removes the file, which has nothing left in it.
    pub text: Option<String>,
}

/// The changes that the action needs. It fails unless every file can be read, and writes nothing.
pub fn plan(
    program: Program,
    project: &Path,
    surroundings: &Surroundings,
    action: &Action,
) -> anyhow::Result<Vec<Edit>> {
    ensure!(project.is_dir(), "{} is not a folder", project.display());
    if let Action::Add(relays) = action {
        ensure!(
            relays.approve.is_empty() || program == Program::ClaudeCode,
            "--approve works only for claude-code"
        );
        ensure!(
            !relays.turns || matches!(program, Program::ClaudeCode | Program::Codex),
            "--relay-turns works only for claude-code and codex"
        );
    }
    let edits = match program {
        Program::ClaudeCode => claude::edits(project, action)?,
        Program::Codex => {
            let home = surroundings.codex_home.as_deref();
            codex::edits(
                home.context("Codex's folder is unknown; set CODEX_HOME")?,
                action,
            )?
        }
        Program::OpenCode => others::opencode(project, action)?,
        Program::Gemini => others::gemini(project, action)?,
        Program::Cursor => others::cursor(project, action)?,
        Program::Other => bail!("that program is not known"),
    };
    Ok(edits.into_iter().flatten().collect())
}

/// The file that lists the program's MCP servers, if it still names yourcall.
pub fn left_over(program: Program, project: &Path, surroundings: &Surroundings) -> Option<PathBuf> {
    let path = match program {
        Program::ClaudeCode => project.join(".mcp.json"),
        Program::Codex => surroundings.codex_home.as_ref()?.join("config.toml"),
        Program::OpenCode => others::opencode_file(project),
        Program::Gemini => project.join(".gemini/settings.json"),
        Program::Cursor => project.join(".cursor/mcp.json"),
        Program::Other => return None,
    };
    if !fs::read_to_string(&path).ok()?.contains(SERVER) {
        return None;
    }
    Some(path)
}

impl Edit {
    pub fn write(&self) -> anyhow::Result<()> {
        if let Some(text) = &self.text {
            return files::replace(&self.path, text);
        }
        // A link is somebody's arrangement, so it stays.
        if self.path.is_symlink() {
            return files::replace(&self.path, self.empty_text());
        }
        fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }

    fn empty_text(&self) -> &'static str {
        if self.path.extension().is_some_and(|ending| ending == "toml") {
            return "";
        }
        "{}\n"
    }
}

/// What a person should know, or still has to do, after `init`.
pub fn advice(program: Program) -> &'static str {
    match program {
        Program::Codex => {
            "Codex can ask from its next start, in every project. For overrules and messages to reach it \
             at any tool call, trust the new hooks once, with /hooks."
        }
        Program::Gemini => "Gemini CLI can ask from its next start, if it trusts this folder.",
        Program::Cursor => {
            "Cursor can ask from its next start. Headless, start it with --approve-mcps."
        }
        Program::ClaudeCode => "Claude Code uses these from its next start.",
        Program::OpenCode | Program::Other => "It can ask from its next start.",
    }
}
