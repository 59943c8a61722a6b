//! `memory`: the answers that are remembered.

use clap::Subcommand;

use crate::{
    cli::{
        Exit, Session,
        output::{or_if_empty, table},
    },
    domain::{DecisionId, Role, Scope, text},
    wire::{Memory, MemoryFilter, PairedQuestion, Pairing, PairingQuery},
};

const NOTHING: &str = "Nothing is remembered.";
/// How many characters of a question the table shows.
const QUESTION_WIDTH: usize = 40;

#[derive(Subcommand)]
pub enum Command {
    /// List remembered answers, the widest first
    List {
        key: Option<String>,
        #[command(flatten)]
        scope: ScopeArgs,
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
        scope: ScopeArgs,
    },
    /// List the pairs of questions that people called the same decision, or different ones
    Pairings,
    /// Forget a decision's pairing with another, or all of its pairings
    Unpair {
        decision: DecisionId,
        other: Option<DecisionId>,
    },
}

#[derive(clap::Args)]
pub struct ScopeArgs {
    /// Only what is kept for a run, a project or the team
    #[arg(long)]
    scope: Option<Scope>,
    /// Only this run's or project's
    #[arg(long, value_name = "NAME")]
    within: Option<String>,
}

impl ScopeArgs {
    fn into_filter(self, key: Option<String>) -> MemoryFilter {
        MemoryFilter {
            key,
            scope: self.scope,
            within: self.within,
        }
    }
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command {
        Command::List { key, scope } => {
            let found = client.memories(&scope.into_filter(key)).await?;
            session.print(&found, |found| {
                or_if_empty(table(found.memories.iter().map(memory_row)), NOTHING)
            })
        }
        Command::Keep { id, scope } => {
            session.print(&client.remember(id, scope).await?, |memory| {
                let key = &memory.slot.key;
                format!("Remembered for the {scope}, under the key {key}.")
            })
        }
        Command::Forget { key, scope } => {
            let forgotten = client.forget(&scope.into_filter(Some(key))).await?;
            session.print(&forgotten, |forgotten| match forgotten.memories.len() {
                0 => NOTHING.to_owned(),
                count => format!("Answers forgotten: {count}."),
            })
        }
        Command::Pairings => session.print(&client.pairings().await?, |found| {
            let rows = found.pairings.iter().map(pairing_row);
            or_if_empty(table(rows), "No questions have been paired.")
        }),
        Command::Unpair { decision, other } => {
            let done = client
                .forget_pairings(&PairingQuery { decision, other })
                .await?;
            session.print(&done, |done| {
                format!("Pairings forgotten: {}.", done.forgotten)
            })
        }
    }
}

fn pairing_row(pairing: &Pairing) -> Vec<String> {
    let side = |side: &PairedQuestion| {
        let question = text::excerpt(&text::one_line(&side.question), QUESTION_WIDTH);
        format!("{} {question}", side.id)
    };
    let verdict = if pairing.same {
        "is the same as"
    } else {
        "is not"
    };
    vec![
        side(&pairing.first),
        verdict.to_owned(),
        side(&pairing.second),
        pairing.by.clone(),
    ]
}

fn memory_row(memory: &Memory) -> Vec<String> {
    let slot = &memory.slot;
    vec![
        slot.key.clone(),
        format!("{} {}", slot.scope, slot.within),
        memory.decision.to_string(),
        text::excerpt(&text::one_line(&memory.question), QUESTION_WIDTH),
        memory.resolution.brief(),
    ]
}
