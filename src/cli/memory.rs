//! `memory`.

use clap::Subcommand;

use super::{Exit, Session, output::table};
use crate::{
    domain::{DecisionId, Memory, Role, Scope, text},
    wire::{self, MemoryFilter},
};

#[derive(Subcommand)]
pub enum Command {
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

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let (key, Place { scope, within }, forget) = match command {
        Command::List { key, place } => (key, place, false),
        Command::Keep { id, scope } => {
            let client = session.client(Role::Admin)?;
            let kept = client
                .post(
                    &["decisions", &id.to_string(), "remember"],
                    &wire::NewRule { scope },
                )
                .await?;
            return session.print(&kept, |it: &Memory| {
                format!("Remembered for the {scope}, under the key {}.", it.slot.key)
            });
        }
        Command::Forget { key, place } => (Some(key), place, true),
    };
    let (client, filter) = (
        session.client(Role::Admin)?,
        MemoryFilter { key, scope, within },
    );
    let row = |Memory {
                   slot,
                   decision,
                   question,
                   resolution,
                   ..
               }: &Memory| {
        let question = text::shorten(&text::one_line(question), 40);
        vec![
            slot.key.clone(),
            format!("{} {}", slot.scope, slot.within),
            decision.to_string(),
            question,
            resolution.brief(),
        ]
    };
    session.print(&client.memories(&filter, forget).await?, |found| {
        match (found.memories.len(), forget) {
            (0, _) => "Nothing is remembered.".to_owned(),
            (count, true) => format!("Answers forgotten: {count}."),
            _ => table(found.memories.iter().map(row)),
        }
    })
}
