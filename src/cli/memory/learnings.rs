//! `learnings`.

use clap::Subcommand;

use crate::{
    cli::{Exit, Session, output::join},
    domain::{Learning, LearningId, Lesson, Reach, Role},
    wire,
};

#[derive(Subcommand)]
pub enum Command {
    /// List the ten strongest learnings that are in use, for an agent to read before it recommends
    List {
        /// Leave out those for other projects [env: YOURCALL_PROJECT]
        #[arg(long)]
        project: Option<String>,
        /// Leave out those for other agents
        #[arg(long)]
        agent: Option<String>,
        /// Leave out those for other phases
        #[arg(long)]
        phase: Option<String>,
        /// List every one, even the weak, the retired and the dismissed
        #[arg(long)]
        all: bool,
    },
    /// Add a learning
    Add {
        sentence: String,
        /// The project that it is for [default: all]
        #[arg(long)]
        project: Option<String>,
        /// An agent that it is for; repeat for each [default: all]
        #[arg(long = "agent", value_name = "AGENT")]
        agents: Vec<String>,
        /// A phase that it is for; repeat for each [default: all]
        #[arg(long = "phase", value_name = "PHASE")]
        phases: Vec<String>,
        /// The key of the questions whose cards show it
        #[arg(long, requires = "answer")]
        key: Option<String>,
        /// The label of the option that it prefers
        #[arg(long, requires = "key")]
        answer: Option<String>,
    },
    /// Say that a learning is right
    Confirm { id: LearningId },
    /// Say that a learning is wrong, which ends its use
    Dismiss { id: LearningId },
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let admin = || session.client(Role::Admin);
    let learning = match command {
        Command::List {
            project,
            agent,
            phase,
            all,
        } => {
            let query = wire::LearningQuery {
                project: project.or(session.var("YOURCALL_PROJECT")),
                agent,
                phase,
                all,
            };
            return list(session, &query).await;
        }
        Command::Add {
            sentence,
            project,
            agents,
            phases,
            key,
            answer,
        } => {
            let scope = Reach {
                project,
                agents: agents.into_iter().collect(),
                phases: phases.into_iter().collect(),
            };
            let lesson = Lesson {
                sentence,
                scope,
                key,
                answer,
                confidence: None,
            };
            admin()?.add_learning(&lesson).await?
        }
        Command::Confirm { id } => admin()?.confirm_learning(id).await?,
        Command::Dismiss { id } => admin()?.dismiss_learning(id).await?,
    };
    session.print(&learning, describe)
}

async fn list(session: &Session, query: &wire::LearningQuery) -> anyhow::Result<Exit> {
    let found = session.admin_or_asker()?.learnings(query).await?;
    if found.learnings.is_empty() {
        note!("No learnings.");
    }
    session.print(&found, |found| {
        join(found.learnings.iter().map(describe), "\n")
    })
}

fn describe(learning: &Learning) -> String {
    let mut text = format!(
        "{} {}\n    {} · confidence {:.2} · {}",
        learning.id,
        learning.sentence,
        learning.status,
        learning.confidence,
        learning.scope.describe()
    );
    if !learning.evidence.is_empty() {
        text += " · evidence";
    }
    for evidence in &learning.evidence {
        let mark = if evidence.agreed { "✓" } else { "✗" };
        text += &format!(" {} {mark}", evidence.decision);
    }
    text
}
