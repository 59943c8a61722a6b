//! What can be known of an agent before it makes a call: its environment, or its HTTP headers.

use std::path::PathBuf;

use rustix::process::Pid;

use crate::domain::fingerprint;

/// What whoever started the agent has said about it. This beats what would be found out.
#[derive(Clone, Default)]
pub struct Stated {
    pub run: Option<String>,
    pub project: Option<String>,
    pub name: Option<String>,
    pub branch: Option<String>,
    pub task: Option<String>,
}

/// For an agent on another machine there are no folders, so no file of this machine is read.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub stated: Stated,
    /// Tells agents apart where their program names no session.
    pub connection: String,
    pub(super) folder: Option<PathBuf>,
    pub(super) claude: ClaudeCode,
    pub(super) codex_home: Option<PathBuf>,
}

/// What Claude Code tells the processes that it starts.
#[derive(Clone, Default)]
pub(super) struct ClaudeCode {
    pub home: Option<PathBuf>,
    pub project_folder: Option<PathBuf>,
    pub session: Option<String>,
    pub process: Option<Pid>,
    /// Whether it runs in a terminal, where a person could answer.
    pub is_attended: bool,
}

impl Surroundings {
    /// Those of this process, which an agent has started in `folder`. `var` reads its environment.
    pub fn local(folder: PathBuf, var: impl Fn(&str) -> Option<String>) -> Self {
        let home_of = |variable: &str, usual: &str| match var(variable) {
            Some(home) => Some(PathBuf::from(home)),
            None => dirs::home_dir().map(|home| home.join(usual)),
        };
        let host = rustix::system::uname().nodename().to_owned();
        let parent = std::os::unix::process::parent_id();
        Self {
            stated: Stated {
                run: var("YOURCALL_RUN"),
                project: var("YOURCALL_PROJECT"),
                name: var("YOURCALL_AGENT"),
                branch: var("YOURCALL_BRANCH"),
                task: var("YOURCALL_TASK"),
            },
            connection: fingerprint(&(host, parent, folder.to_string_lossy())),
            folder: Some(folder),
            claude: ClaudeCode {
                home: home_of("CLAUDE_CONFIG_DIR", ".claude"),
                project_folder: var("CLAUDE_PROJECT_DIR").map(PathBuf::from),
                session: var("CLAUDE_CODE_SESSION_ID"),
                process: var("CLAUDE_PID").and_then(|id| process_id(&id)),
                is_attended: var("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|flag| flag == "1"),
            },
            codex_home: home_of("CODEX_HOME", ".codex"),
        }
    }

    pub fn remote(stated: Stated, connection: String) -> Self {
        Self {
            stated,
            connection,
            ..Self::default()
        }
    }
}

fn process_id(text: &str) -> Option<Pid> {
    let number: u32 = text.parse().ok()?;
    Pid::from_raw(number.try_into().ok()?)
}
