//! `runs`.

use std::path::PathBuf;

use clap::Subcommand;

use super::{Exit, Session, export};
use crate::{
    client::{self, Client},
    domain::{Deadline, Mode, Role},
    wire::{self, RunChange},
};

#[derive(Subcommand)]
pub enum Command {
    /// Set a run's mode or its default deadline, creating the run if need be
    Set {
        name: String,
        /// interactive, express or replay
        #[arg(long)]
        mode: Option<Mode>,
        /// Replay the answers in this JSON or YAML file; for choices that need an owner, use `import`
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

fn describe(run: &wire::Run) -> String {
    let deadline = run
        .deadline
        .map(|deadline| format!(", deadline {deadline}"))
        .unwrap_or_default();
    let finished = if run.finished_at.is_some() {
        ", finished"
    } else {
        ""
    };
    format!(
        "{}: {}{}{deadline}{finished}",
        run.name,
        run.mode,
        if run.just_decide {
            ", just deciding"
        } else {
            ""
        }
    )
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let (role, name, change) = match command {
        Command::Set {
            name,
            mode,
            replay,
            deadline,
        } => {
            let preferences = replay
                .map(|path| export::read_preferences(&[path]))
                .transpose()?;
            let mode = mode.or(preferences.as_ref().map(|_| Mode::Replay));
            (
                Role::Ask,
                name,
                RunChange {
                    mode,
                    preferences,
                    deadline,
                    just_decide: None,
                },
            )
        }
        Command::JustDecide { name, off } => (
            Role::Admin,
            name,
            RunChange {
                just_decide: Some(!off),
                ..RunChange::default()
            },
        ),
        Command::Show { name } => {
            let client = session.client(Role::Ask)?;
            return session.print(&client.get(&["runs", &name]).await?, describe);
        }
        Command::Finish { name } => {
            let client = session.reader()?;
            return session.print(
                &client
                    .post(&["runs", &name, "finish"], &wire::Nothing {})
                    .await?,
                describe,
            );
        }
        Command::Cancel { name } => {
            let client = session.reader()?;
            let done = client
                .post(&["runs", &name, "cancel"], &wire::Nothing {})
                .await?;
            return session.print(&done, |done: &wire::Cancelled| {
                format!("Decisions withdrawn: {}.", done.cancelled.len())
            });
        }
    };
    session.print(
        &put(session, &session.client(role)?, &name, &change).await?,
        describe,
    )
}

/// A run that another token made is changed as the operator, if that token can be read. Preferences never are, since
/// the operator's would settle choices that need an owner.
pub async fn put(
    session: &Session,
    client: &Client,
    name: &str,
    change: &RunChange,
) -> Result<wire::Run, client::Error> {
    let path = ["runs", name];
    match client.put(&path, change).await {
        Err(refusal)
            if refusal.has_code(wire::ErrorCode::Forbidden) && change.preferences.is_none() =>
        {
            session
                .client(Role::Admin)
                .map_err(|_| refusal)?
                .put(&path, change)
                .await
        }
        other => other,
    }
}
