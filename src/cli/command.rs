//! The list of commands, and the function that carries each out.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use super::{
    Exit, Session,
    admin::{doctor, erase, teams, tokens, webhooks},
    agents::{hook, init, mcp, overview, standing},
    asking::{approve, ask, rounds, wait},
    decisions::{DecisionOrBatch, answer, attachment, cancel, inbox, list},
    integrations::{bridge, export, import},
    memory::{answers, learnings, runs},
    parking, plan, reports, server,
    session::Globals,
};
use crate::domain::DecisionId;

#[derive(Parser)]
#[command(
    name = "yourcall",
    version,
    about = "Pipelines ask, your team answers in chat, and the pipeline continues."
)]
pub struct Cli {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a sample pipeline against a real server; needs no account
    Demo,
    /// Run the server
    Serve(ServeArgs),
    /// Ask a question, wait for the answer, and print it
    Ask(Box<ask::Args>),
    /// Ask for approval; only Approve exits with 0
    #[command(mut_args(approve::hide_if_for_choices))]
    Approve(Box<approve::Args>),
    /// Wait for a decision's answer, and print it
    Wait(wait::Args),
    /// Run a command that ends at an open decision, and starts again after the answer
    Run(parking::Args),
    /// Within `run`, do work that is skipped when the run resumes
    Step(parking::step::Args),
    /// Resume this machine's parked runs, and start launched plans
    Worker(parking::worker::Args),
    #[command(hide = true)]
    Resume { folder: PathBuf },
    /// Have a model turn a goal into decisions, and launch a run that holds them
    #[command(subcommand)]
    Plan(plan::Command),
    /// Serve MCP tools on standard input and output
    Mcp(mcp::Args),
    /// Relay an agent's questions and permission requests
    Hook(hook::Args),
    /// Connect an agent's program to yourcall, or undo that
    Init(init::Args),
    /// List the agents, or send one a message
    Agents {
        #[command(subcommand)]
        command: Option<overview::Command>,
    },
    /// List or revoke what agents may run without asking
    Allowed {
        #[command(subcommand)]
        command: Option<standing::Command>,
    },
    /// Post another tool's pending decisions, and write the answers back
    Bridge(bridge::Args),
    /// Write decisions for an audit, or for another tool
    Export(export::Args),
    /// Load earlier answers into a run, or learnings into the team
    Import(import::Args),
    /// Answer the open decisions one by one
    Inbox,
    /// Answer a decision
    Answer(answer::Args),
    /// Change a settled choice
    Overrule(answer::Args),
    /// Give a question its own card, as it is not the same as the precedent that it named
    Split { id: DecisionId },
    /// Put a question to the asker, which holds the deadline
    Discuss { id: DecisionId, text: String },
    /// As the asker, reply in the card's thread
    Reply { id: DecisionId, text: String },
    /// As the asker, change an open decision's options
    Revise(rounds::ReviseArgs),
    /// As the asker, report how the answer worked out
    Outcome(rounds::OutcomeArgs),
    /// Manage a run's mode
    #[command(subcommand)]
    Runs(runs::Command),
    /// List or forget remembered answers and pairings
    #[command(subcommand)]
    Memory(answers::Command),
    /// What waits and what was decided
    Digest(reports::DigestArgs),
    /// How recommendations were received, and how the answers turned out
    Retro(reports::RetroArgs),
    /// List, add, confirm and dismiss what the team has learned
    #[command(subcommand)]
    Learnings(learnings::Command),
    /// Show a decision, or a batch
    Show { id: DecisionOrBatch },
    /// Write a decision's attached file to standard output
    Attachment { id: DecisionId, name: String },
    /// List decisions, the oldest first
    List(list::Args),
    /// Withdraw an open decision, or all those of a batch, a token, an agent or a project
    Cancel(cancel::Args),
    /// Manage teams, their channels and their owners
    #[command(subcommand)]
    Team(teams::Command),
    /// Manage API tokens
    #[command(subcommand)]
    Token(tokens::Command),
    /// Manage webhook endpoints
    #[command(subcommand)]
    Webhook(webhooks::Command),
    /// Check the set-up, and name the remedy for each failure
    Doctor {
        /// Also have the planner's default model take one real turn, which costs tokens
        #[arg(long)]
        try_model: bool,
    },
    /// Copy this machine's database to a new file, even while the server runs
    Backup {
        file: PathBuf,
        #[command(flatten)]
        from: DatabaseArgs,
    },
    /// Copy this machine's SQLite database into an empty PostgreSQL one, and verify the copy
    CopyDatabase {
        /// Such as postgres://yourcall@db.example/yourcall; PGPASSWORD may hold the password
        #[arg(value_name = "URL")]
        to: String,
        #[command(flatten)]
        from: DatabaseArgs,
    },
    /// Erase a team, or what one person wrote
    #[command(subcommand)]
    Erase(erase::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
pub struct ServeArgs {
    /// The address to listen on [default: 127.0.0.1:7433]
    #[arg(long, value_name = "ADDRESS")]
    pub listen: Option<String>,
    #[command(flatten)]
    pub database: DatabaseArgs,
}

#[derive(clap::Args)]
pub struct DatabaseArgs {
    /// The server's database: a SQLite file, or postgres://… [default: yourcall.db in the data
    /// folder]
    #[arg(long, value_name = "URL")]
    pub database_url: Option<String>,
}

impl Command {
    pub async fn run(self, session: &Session) -> anyhow::Result<Exit> {
        match self {
            Self::Demo => server::demo(session).await,
            Self::Serve(args) => server::serve(session, args).await,
            Self::Ask(args) => ask::run(session, *args).await,
            Self::Approve(args) => approve::run(session, *args).await,
            Self::Wait(args) => wait::run(session, args).await,
            Self::Run(args) => parking::run(session, args).await,
            Self::Step(args) => parking::step::run(session, args),
            Self::Worker(args) => parking::worker::run(session, args).await,
            Self::Resume { folder } => parking::resume(parking::RunFolder(folder)).await,
            Self::Plan(command) => plan::run(session, command).await,
            Self::Mcp(args) => mcp::run(session, args).await,
            Self::Hook(args) => hook::run(session, args).await,
            Self::Init(args) => init::run(session, args),
            Self::Agents { command } => overview::run(session, command).await,
            Self::Allowed { command } => standing::run(session, command).await,
            Self::Bridge(args) => bridge::run(session, args).await,
            Self::Export(args) => export::run(session, args).await,
            Self::Import(args) => import::run(session, args).await,
            Self::Inbox => inbox::run(session).await,
            Self::Answer(args) => answer::answer(session, args).await,
            Self::Overrule(args) => answer::overrule(session, args).await,
            Self::Split { id } => rounds::split(session, id).await,
            Self::Discuss { id, text } => rounds::discuss(session, id, text).await,
            Self::Reply { id, text } => rounds::reply(session, id, text).await,
            Self::Revise(args) => rounds::revise(session, args).await,
            Self::Outcome(args) => rounds::outcome(session, args).await,
            Self::Runs(command) => runs::run(session, command).await,
            Self::Memory(command) => answers::run(session, command).await,
            Self::Digest(args) => reports::digest(session, args).await,
            Self::Retro(args) => reports::retro(session, args).await,
            Self::Learnings(command) => learnings::run(session, command).await,
            Self::Show { id } => list::show(session, id).await,
            Self::Attachment { id, name } => attachment::run(session, id, &name).await,
            Self::List(args) => list::run(session, args).await,
            Self::Cancel(args) => cancel::run(session, args).await,
            Self::Team(command) => teams::run(session, command).await,
            Self::Token(command) => tokens::run(session, command).await,
            Self::Webhook(command) => webhooks::run(session, command).await,
            Self::Doctor { try_model } => doctor::run(session, try_model).await,
            Self::Backup { file, from } => server::back_up(session, &file, from).await,
            Self::CopyDatabase { to, from } => server::copy_database(session, &to, from).await,
            Self::Erase(command) => erase::run(session, command).await,
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "yourcall", &mut script);
    out!("{}", String::from_utf8_lossy(&script));
    Ok(Exit::Done)
}
