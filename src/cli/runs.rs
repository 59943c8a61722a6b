//! `runs` and `memory`.

use std::path::PathBuf;

use clap::Subcommand;

use super::{Exit, Session, export, output::table};
use crate::{
    domain::{Deadline, DecisionId, Memory, Mode, Role, Scope, text},
    wire::{self, MemoryFilter, RunChange},
};

#[derive(Subcommand)]
pub enum RunCommand {
    /// Set a run's mode or its default deadline, creating the run if need be
    Set {
        name: String,
        /// interactive, express or replay
        #[arg(long)]
        mode: Option<Mode>,
        /// Replay the answers in this JSON or YAML file
        #[arg(long, value_name = "FILE", conflicts_with = "mode")]
        replay: Option<PathBuf>,
        /// When silence takes the ★, such as 8h, or never
        #[arg(long, value_name = "DURATION")]
        deadline: Option<Deadline>,
    },
    /// Take the ★ on the run's open and future delegable choices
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

#[derive(Subcommand)]
pub enum MemoryCommand {
    /// List remembered answers, the widest first
    List {
        key: Option<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Make a decision's answer a rule, so that it is not asked again
    Keep {
        id: DecisionId,
        /// project or team
        #[arg(long)]
        scope: Scope,
    },
    /// Have a key asked again
    Forget {
        key: String,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(clap::Args)]
pub struct Place {
    /// Only what is kept for a run, a project or the team
    #[arg(long)]
    scope: Option<Scope>,
    /// Only this run's or project's
    #[arg(long, value_name = "NAME")]
    within: Option<String>,
}

fn describe(run: &wire::Run) -> String {
    let deadline = run.deadline.map(|deadline| format!(", deadline {deadline}")).unwrap_or_default();
    let finished = if run.finished_at.is_some() { ", finished" } else { "" };
    format!("{}: {}{}{deadline}{finished}", run.name, run.mode, if run.just_decide { ", just deciding" } else { "" })
}

pub async fn run(session: &Session, command: RunCommand) -> anyhow::Result<Exit> {
    let (role, name, change) = match command {
        RunCommand::Set { name, mode, replay, deadline } => {
            let preferences = replay.map(|path| export::read_preferences(&[path])).transpose()?;
            let mode = mode.or(preferences.as_ref().map(|_| Mode::Replay));
            (Role::Ask, name, RunChange { mode, preferences, deadline, just_decide: None })
        }
        RunCommand::JustDecide { name, off } => {
            (Role::Admin, name, RunChange { just_decide: Some(!off), ..RunChange::default() })
        }
        RunCommand::Show { name } => {
            let client = session.client(Role::Ask)?;
            return session.print(&client.get(&["runs", &name]).await?, describe);
        }
        RunCommand::Finish { name } => {
            let client = session.reader()?;
            return session.print(&client.post(&["runs", &name, "finish"], &wire::Nothing {}).await?, describe);
        }
        RunCommand::Cancel { name } => {
            let client = session.reader()?;
            let done = client.post(&["runs", &name, "cancel"], &wire::Nothing {}).await?;
            return session
                .print(&done, |done: &wire::Cancelled| format!("Decisions withdrawn: {}.", done.cancelled.len()));
        }
    };
    let client = session.client(role)?;
    session.print(&client.put(&["runs", &name], &change).await?, describe)
}

pub async fn memory(session: &Session, command: MemoryCommand) -> anyhow::Result<Exit> {
    let (key, Place { scope, within }, forget) = match command {
        MemoryCommand::List { key, place } => (key, place, false),
        MemoryCommand::Keep { id, scope } => {
            let client = session.client(Role::Admin)?;
            let kept = client.post(&["decisions", &id.to_string(), "remember"], &wire::NewRule { scope }).await?;
            return session
                .print(&kept, |it: &Memory| format!("Remembered for the {scope}, under the key {}.", it.slot.key));
        }
        MemoryCommand::Forget { key, place } => (Some(key), place, true),
    };
    let (client, filter) = (session.client(Role::Admin)?, MemoryFilter { key, scope, within });
    let row = |Memory { slot, decision, question, resolution, .. }: &Memory| {
        let question = text::shorten(&text::one_line(question), 40);
        vec![
            slot.key.clone(),
            format!("{} {}", slot.scope, slot.within),
            decision.to_string(),
            question,
            resolution.brief(),
        ]
    };
    session.print(&client.memories(&filter, forget).await?, |found| match (found.memories.len(), forget) {
        (0, _) => "Nothing is remembered.".to_owned(),
        (count, true) => format!("Answers forgotten: {count}."),
        _ => table(found.memories.iter().map(row)),
    })
}
