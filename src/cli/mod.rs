//! The command line. Apart from `serve`, `backup` and `demo`, every command is an ordinary client of the API.

/// `println!` would panic on a closed pipe.
macro_rules! out {
    ($($argument:tt)*) => { $crate::cli::output::line(format_args!($($argument)*))? };
}

mod admin;
mod agents;
mod approve;
mod ask;
mod bridge;
mod decisions;
mod demo;
mod doctor;
mod erase;
mod exec;
mod export;
mod inbox;
mod input;
mod memory;
mod output;
mod parking;
mod plan;
mod reports;
mod rounds;
mod runs;
mod serve;
mod session;
mod signals;
mod wait;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    client,
    domain::{DecisionId, Refusal, Role, text},
};
use session::Session;

#[derive(Parser)]
#[command(
    name = "yourcall",
    version,
    about = "Pipelines ask, your team answers in chat, and the pipeline continues."
)]
struct Cli {
    #[command(flatten)]
    globals: session::Globals,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a sample pipeline against a real server; needs no account
    Demo,
    /// Run the server
    Serve(serve::Args),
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
    /// Resume this machine's parked runs as their answers come
    Worker(parking::worker::Args),
    #[command(hide = true)]
    Resume { folder: std::path::PathBuf },
    /// Have a model turn a goal into decisions, and launch a run that holds them
    #[command(subcommand)]
    Plan(plan::Command),
    /// Serve MCP tools on standard input and output
    Mcp(agents::McpArgs),
    /// Relay an agent's questions and permission requests
    Hook(agents::HookArgs),
    /// Add the hook and the MCP server to a project's settings
    Init(agents::InitArgs),
    /// Post another tool's pending decisions, and write the answers back
    Bridge(bridge::Args),
    /// Write decisions for an audit, or for another tool
    Export(export::ExportArgs),
    /// Load earlier answers into a run
    Import(export::ImportArgs),
    /// Answer the open decisions one by one
    Inbox,
    /// Answer a decision
    Answer(decisions::AnswerArgs),
    /// Change a settled choice
    Overrule(decisions::AnswerArgs),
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
    /// List or forget remembered answers
    #[command(subcommand)]
    Memory(memory::Command),
    /// What waits and what was decided
    Digest(reports::DigestArgs),
    /// How recommendations were received, and how the answers turned out
    Retro(reports::RetroArgs),
    /// List, add, confirm and dismiss what the team has learned
    #[command(subcommand)]
    Learnings(reports::LearningCommand),
    /// Show a decision, or a batch
    Show { id: decisions::Asked },
    /// List decisions, the oldest first
    List(decisions::ListArgs),
    /// Withdraw an open decision, or a batch's open ones
    Cancel { id: decisions::Asked },
    /// Manage teams, their channels and their owners
    #[command(subcommand)]
    Team(admin::TeamCommand),
    /// Manage API tokens
    #[command(subcommand)]
    Token(admin::TokenCommand),
    /// Manage webhook endpoints
    #[command(subcommand)]
    Webhook(admin::WebhookCommand),
    /// Check the set-up, and name the remedy for each failure
    Doctor,
    /// Copy this machine's database to a new file, even while the server runs
    Backup {
        file: std::path::PathBuf,
        #[command(flatten)]
        from: serve::DatabaseArgs,
    },
    /// Copy this machine's SQLite database into an empty PostgreSQL one, and verify the copy
    CopyDatabase {
        /// Such as postgres://yourcall@db.example/yourcall; PGPASSWORD may hold the password
        #[arg(value_name = "URL")]
        to: String,
        #[command(flatten)]
        from: serve::DatabaseArgs,
    },
    /// Erase a team, or what one person wrote
    #[command(subcommand)]
    Erase(erase::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    Done,
    Error,
    BadInput,
    NotApproved,
    Unanswered,
    StillOpen,
    /// That of a command which was run.
    Other(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Error => 1,
            Exit::BadInput => 2,
            Exit::NotApproved => 3,
            Exit::Unanswered => 4,
            Exit::StillOpen => 75,
            Exit::Other(status) => status,
        })
    }
}

/// Marks an error as the user's to correct.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct BadInput(anyhow::Error);

/// Runs the `yourcall` command with the process's arguments and environment.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    crate::server::install_crypto();
    let mut runtime = match cli.command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let result = runtime
        .enable_all()
        .build()
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let result = runtime.block_on(run(cli));
            runtime.shutdown_background();
            result
        });
    result.unwrap_or_else(|error| report(&error)).into()
}

async fn run(cli: Cli) -> anyhow::Result<Exit> {
    let session = Session::new(cli.globals);
    match cli.command {
        Command::Demo => demo::run(&session).await,
        Command::Serve(args) => serve::run(&session, args).await,
        Command::Ask(args) => ask::ask(&session, *args, |request| request).await,
        Command::Approve(args) => approve::run(&session, *args).await,
        Command::Wait(args) => wait::run(&session, args).await,
        Command::Run(args) => parking::run(&session, args).await,
        Command::Step(args) => parking::step::run(&session, args),
        Command::Worker(args) => parking::worker::run(&session, args).await,
        Command::Resume { folder } => parking::resume(parking::Place(folder)).await,
        Command::Plan(command) => plan::run(&session, command).await,
        Command::Mcp(args) => agents::mcp(&session, args).await,
        Command::Hook(args) => agents::hook(&session, args).await,
        Command::Init(args) => agents::init(args),
        Command::Bridge(args) => bridge::run(&session, args).await,
        Command::Export(args) => export::export(&session, args).await,
        Command::Import(args) => export::import(&session, args).await,
        Command::Inbox => inbox::run(&session.client(Role::Admin)?).await,
        Command::Answer(args) => decisions::answer(&session, "answer", args).await,
        Command::Overrule(args) => decisions::answer(&session, "overrule", args).await,
        Command::Discuss { id, text } => {
            rounds::remark(&session, Role::Admin, "discuss", id, text).await
        }
        Command::Reply { id, text } => rounds::remark(&session, Role::Ask, "reply", id, text).await,
        Command::Revise(args) => rounds::revise(&session, args).await,
        Command::Outcome(args) => rounds::outcome(&session, args).await,
        Command::Runs(command) => runs::run(&session, command).await,
        Command::Memory(command) => memory::run(&session, command).await,
        Command::Digest(args) => reports::digest(&session, args).await,
        Command::Retro(args) => reports::retro(&session, args).await,
        Command::Learnings(command) => reports::learnings(&session, command).await,
        Command::Show { id } => decisions::show(&session, id).await,
        Command::List(args) => decisions::list(&session, args).await,
        Command::Cancel { id } => decisions::cancel(&session, id).await,
        Command::Team(command) => admin::team(&session, command).await,
        Command::Token(command) => admin::token(&session, command).await,
        Command::Webhook(command) => admin::webhook(&session, command).await,
        Command::Doctor => doctor::run(&session).await,
        Command::Backup { file, from } => serve::back_up(&session, &file, from).await,
        Command::CopyDatabase { to, from } => serve::copy_database(&session, &to, from).await,
        Command::Erase(command) => erase::run(&session, command).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "yourcall", &mut script);
            out!("{}", String::from_utf8_lossy(&script));
            Ok(Exit::Done)
        }
    }
}

fn report(error: &anyhow::Error) -> Exit {
    if error
        .downcast_ref::<std::io::Error>()
        .is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe)
    {
        output::note(format_args!(
            "yourcall: {}",
            text::safe(&format!("{error:#}"))
        ));
    }
    if let Some(client::Error::Api {
        status: 401 | 403, ..
    }) = error.downcast_ref()
    {
        output::note(format_args!(
            "Set YOURCALL_TOKEN to a token for this team and role; `yourcall token create` makes one."
        ));
    }
    let refused = matches!(error.downcast_ref(), Some(client::Error::Api { status: 400 | 404 | 413 | 422, code, .. }) if !code.is_empty());
    if refused || error.is::<BadInput>() || error.is::<Refusal>() {
        Exit::BadInput
    } else {
        Exit::Error
    }
}
