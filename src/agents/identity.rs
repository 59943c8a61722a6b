//! Who an agent is: its program, its session and name, and where it works on what.

use std::path::{Path, PathBuf};

use super::{Surroundings, repository::Repository, transcript::Transcript};
use crate::domain::{Kind, Request, Scope, fingerprint, limits, nickname, text};

/// The task is the start of the agent's first prompt.
const LONGEST_TASK: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Program {
    ClaudeCode,
    Codex,
    #[value(name = "opencode")]
    OpenCode,
    Gemini,
    Cursor,
    #[value(skip)]
    Other,
}

#[derive(Clone)]
pub struct Identity {
    pub program: Program,
    pub session: String,
    pub name: String,
    pub run: Option<String>,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub task: Option<String>,
    /// Where it works, if not at the top of its project. Within the project, the path is relative.
    pub folder: Option<String>,
    /// False where nothing tells in which folder it works, as over HTTP.
    pub is_located: bool,
}

impl Program {
    pub const KNOWN: [Self; 5] = [
        Self::ClaudeCode,
        Self::Codex,
        Self::OpenCode,
        Self::Gemini,
        Self::Cursor,
    ];

    /// The program that calls itself so in MCP.
    pub fn named(client: &str) -> Self {
        let client = client.to_lowercase();
        let found = Self::KNOWN
            .into_iter()
            .find(|program| client.starts_with(program.word()));
        found.unwrap_or(Self::Other)
    }

    /// The word with which its agents' names begin.
    pub fn word(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
            Self::OpenCode => "opencode",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
            Self::Other => "agent",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::OpenCode => "OpenCode",
            Self::Gemini => "Gemini CLI",
            Self::Cursor => "Cursor",
            Self::Other => "The agent",
        }
    }
}

impl Identity {
    /// What is known without reading any file. `session` is the program's own id, if it gives one.
    pub fn new(program: Program, session: Option<String>, surroundings: &Surroundings) -> Self {
        let stated = surroundings.stated.clone();
        let session = session.unwrap_or_else(|| match &stated.name {
            Some(name) => fingerprint(&(
                name,
                &stated.project,
                &stated.run,
                surroundings.folder_text(),
            )),
            None => surroundings.connection.clone(),
        });
        let made_up = format!("{}-{}", program.word(), nickname(&session));
        Self {
            program,
            session,
            name: stated.name.unwrap_or(made_up),
            run: stated.run,
            project: stated.project,
            branch: stated.branch,
            task: stated.task.as_deref().map(task_line),
            folder: None,
            is_located: false,
        }
    }

    /// Adds what the repository and the transcript tell. `folder` is where the agent is just now.
    pub fn located(
        mut self,
        surroundings: &Surroundings,
        folder: Option<PathBuf>,
        transcript: Option<&Transcript>,
    ) -> Self {
        if self.task.is_none() {
            self.task = transcript
                .and_then(Transcript::first_prompt)
                .as_deref()
                .map(task_line);
        }
        let Some(folder) = folder.or(surroundings.folder.clone()) else {
            return self;
        };
        let mut start = folder.as_path();
        if self.program == Program::ClaudeCode
            && let Some(project_folder) = &surroundings.claude.project_folder
        {
            start = project_folder;
        }
        let repository = Repository::around(&folder)
            .or_else(|| Repository::around(start))
            .unwrap_or_else(|| Repository::plain(start));
        self.project = self
            .project
            .or(repository.name.as_deref().and_then(safe_name));
        self.branch = self
            .branch
            .or(repository.branch.as_deref().and_then(safe_name));
        self.folder = relative(&folder, &repository.top);
        self.is_located = true;
        self
    }

    /// Fills in what the request does not say of its asker.
    pub(super) fn sign(&self, request: Request) -> Request {
        let mut request = Request {
            session: Some(self.session.clone()),
            agent: request.agent.or(Some(self.name.clone())),
            run: request.run.or(self.run.clone()),
            project: request.project.or(self.project.clone()),
            branch: request.branch.or(self.branch.clone()),
            task: request.task.or(self.task.clone()),
            ..request
        };
        // The project's agents share a card for the identical question, whatever their runs.
        let is_keyless_choice = request.kind == Kind::Choice && request.key.is_none();
        if is_keyless_choice && request.project.is_some() {
            request.scope.get_or_insert(Scope::Project);
        }
        request
    }
}

impl Surroundings {
    fn folder_text(&self) -> Option<String> {
        self.folder
            .as_ref()
            .map(|folder| folder.display().to_string())
    }
}

pub(super) fn task_line(prompt: &str) -> String {
    text::shorten(&text::one_line(&text::safe(prompt)), LONGEST_TASK)
}

/// A name that was found out must never be the reason why a request is refused.
fn safe_name(name: &str) -> Option<String> {
    text::name("name", &text::shorten(&text::safe(name), limits::NAME)).ok()
}

fn relative(folder: &Path, top: &Path) -> Option<String> {
    // git gives the top with its links resolved.
    let resolved = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    let folder = resolved(folder);
    let shown = folder.strip_prefix(resolved(top)).unwrap_or(&folder);
    if shown.as_os_str().is_empty() {
        return None;
    }
    Some(shown.display().to_string())
}
