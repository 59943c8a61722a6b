//! `runs`.

use std::path::PathBuf;

use clap::Subcommand;

use crate::{
    cli::{Exit, Session, integrations::import::read_preferences},
    client::{self, Client},
    domain::{Deadline, Mode, Role},
    wire::{self, ErrorCode, RunChange},
};

#[derive(Subcommand)]
pub enum Command {
    /// Set a run's mode or its default deadline, creating the run if need be
    Set {
        name: String,
        /// interactive, express or replay
        #[arg(long)]
        mode: Option<Mode>,
        /// Replay the answers in this JSON or YAML file; for choices that need an owner, use
        /// `import`
        #[arg(long, value_name = "FILE", conflicts_with = "mode")]
        replay: Option<PathBuf>,
        /// When silence takes the ★, such as 8h, or never
        #[arg(long, value_name = "DURATION")]
        deadline: Option<Deadline>,
    },
    /// Take the ★ on the run's open and future delegable choices, creating the run if need be
    JustDecide {
        name: String,
        /// Have it ask again
        #[arg(long)]
        off: bool,
    },
    /// Show a run's mode; `list --run` shows its decisions
    Show { name: String },
    /// Withdraw the run's open decisions
    Cancel { name: String },
    /// Mark the run as finished, which posts its summary
    Finish { name: String },
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let run = match command {
        Command::Set {
            name,
            mode,
            replay,
            deadline,
        } => {
            let change = RunChange {
                deadline,
                ..mode_change(mode, replay.as_slice())?
            };
            change_run(session, &session.client(Role::Ask)?, &name, &change).await?
        }
        Command::JustDecide { name, off } => {
            let change = RunChange {
                just_decide: Some(!off),
                ..RunChange::default()
            };
            session
                .client(Role::Admin)?
                .change_run(&name, &change)
                .await?
        }
        Command::Show { name } => session.client(Role::Ask)?.run(&name).await?,
        Command::Finish { name } => session.admin_or_asker()?.finish_run(&name).await?,
        Command::Cancel { name } => {
            let done = session.admin_or_asker()?.cancel_run(&name).await?;
            return session.print(&done, |done| {
                format!("Decisions withdrawn: {}.", done.cancelled.len())
            });
        }
    };
    session.print(&run, describe)
}

/// The change that the flags `--mode` and `--replay` ask for. They exclude each other.
pub fn mode_change(mode: Option<Mode>, replay: &[PathBuf]) -> anyhow::Result<RunChange> {
    let mut change = RunChange {
        mode,
        ..RunChange::default()
    };
    if !replay.is_empty() {
        change.mode = Some(Mode::Replay);
        change.preferences = Some(read_preferences(replay)?);
    }
    Ok(change)
}

/// Changes a run. If another token made the run, it tries again with the admin token, where that
/// can be read. It never does so with preferences, since an admin's would settle choices that need
/// an owner.
pub async fn change_run(
    session: &Session,
    client: &Client,
    name: &str,
    change: &RunChange,
) -> client::Result<wire::Run> {
    let result = client.change_run(name, change).await;
    if let Err(error) = &result
        && error.has_code(ErrorCode::Forbidden)
        && change.preferences.is_none()
        && let Ok(admin) = session.client(Role::Admin)
    {
        return admin.change_run(name, change).await;
    }
    result
}

fn describe(run: &wire::Run) -> String {
    let mut text = format!("{}: {}", run.name, run.mode);
    if run.just_decide {
        text += ", just deciding";
    }
    if let Some(deadline) = run.deadline {
        text += &format!(", deadline {deadline}");
    }
    if run.finished_at.is_some() {
        text += ", finished";
    }
    text
}
