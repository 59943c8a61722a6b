//! `digest`, `retro` and `learnings`.

use std::io::Write;

use clap::Subcommand;

use super::{Exit, Session, output::note};
use crate::{
    domain::{Learning, LearningId, Lesson, Reach, Role},
    wire::{self, Format},
};

#[derive(clap::Args)]
pub struct DigestArgs {
    /// day, week, month, or one like 12h [default: since the last digest]
    period: Option<String>,
    /// Also post it in the team's channel. With no period, the next digest begins where this one ends
    #[arg(long)]
    post: bool,
    /// text, markdown, json, or png for the chart
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(clap::Args)]
pub struct RetroArgs {
    /// day, week, month, or one like 14d [default: all of a run or project, and otherwise 30d]
    period: Option<String>,
    /// Only this run's decisions
    #[arg(long)]
    run: Option<String>,
    /// Only this project's
    #[arg(long)]
    project: Option<String>,
    /// text, markdown or json
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Subcommand)]
pub enum LearningCommand {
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

pub fn print(report: &[u8], format: Format) -> anyhow::Result<Exit> {
    std::io::stdout().write_all(report)?;
    if format == Format::Json {
        out!("");
    }
    Ok(Exit::Done)
}

pub async fn digest(
    session: &Session,
    DigestArgs {
        period,
        post,
        format,
    }: DigestArgs,
) -> anyhow::Result<Exit> {
    let (client, format) = (
        session.client(Role::Admin)?,
        if session.json { Format::Json } else { format },
    );
    let query = wire::DigestQuery { period, format };
    if !post {
        return print(&client.download(&["digest"], &query).await?, format);
    }
    let (report, posted) = client.post_digest(&query).await?;
    note(format_args!(
        "{}",
        if posted {
            "The digest is on its way."
        } else {
            "The period is empty, so nothing is posted."
        }
    ));
    print(&report, format)
}

pub async fn retro(
    session: &Session,
    RetroArgs {
        period,
        run,
        project,
        format,
    }: RetroArgs,
) -> anyhow::Result<Exit> {
    let (client, format) = (
        session.client(Role::Admin)?,
        if session.json { Format::Json } else { format },
    );
    let query = wire::RetroQuery {
        run,
        project,
        period,
        format,
    };
    print(&client.download(&["retro"], &query).await?, format)
}

pub fn describe(
    Learning {
        id,
        sentence,
        status,
        confidence,
        scope,
        evidence,
        ..
    }: &Learning,
) -> String {
    let seen: String = evidence
        .iter()
        .map(|it| format!(" {} {}", it.decision, if it.agreed { "✓" } else { "✗" }))
        .collect();
    let seen = if seen.is_empty() {
        seen
    } else {
        format!(" · evidence{seen}")
    };
    format!(
        "{id} {sentence}\n    {status} · confidence {confidence:.2} · {}{seen}",
        scope.describe()
    )
}

pub async fn learnings(session: &Session, command: LearningCommand) -> anyhow::Result<Exit> {
    let (path, body) = match command {
        LearningCommand::List {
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
            let client = session.reader()?;
            let found: wire::Learnings = client.query(&["learnings"], &query).await?;
            if found.learnings.is_empty() {
                note(format_args!("No learnings."));
            }
            return session.print(&found, |found| {
                found
                    .learnings
                    .iter()
                    .map(describe)
                    .collect::<Vec<_>>()
                    .join("\n")
            });
        }
        LearningCommand::Add {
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
            (
                Vec::new(),
                Some(Lesson {
                    sentence,
                    scope,
                    key,
                    answer,
                }),
            )
        }
        LearningCommand::Confirm { id } => (vec![id.to_string(), "confirm".to_owned()], None),
        LearningCommand::Dismiss { id } => (vec![id.to_string(), "dismiss".to_owned()], None),
    };
    let (client, path) = (
        session.client(Role::Admin)?,
        ["learnings"]
            .into_iter()
            .chain(path.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    );
    session.print(&client.post(&path, &body).await?, describe)
}
