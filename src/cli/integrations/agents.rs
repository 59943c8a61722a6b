//! `mcp`, `hook` and `init`.

use std::{io::Read, path::PathBuf};

use anyhow::Context;
use serde_json::Value;
use tokio::time::Instant;

use crate::{
    agents::{
        Agent,
        claude::{self, Call, HookEvent, Permission, QUESTION_TOOL},
        mcp,
    },
    cli::{BadInput, Exit, Session, signals},
    domain::Period,
    formats,
};

#[derive(Clone, clap::ValueEnum)]
enum Host {
    ClaudeCode,
}

#[derive(clap::Args)]
pub struct McpArgs {
    /// How long `ask` and `wait` wait, unless a call says otherwise
    #[arg(long, value_name = "DURATION", default_value = "45s")]
    wait: Period,
}

#[derive(clap::Args)]
pub struct HookArgs {
    host: Host,
    /// A tool whose use a person must approve, such as Bash or ExitPlanMode; repeat for each
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    approve: Vec<String>,
    /// When to give up and deny; keep it under the hook's time-out
    #[arg(long, value_name = "DURATION", default_value = "9m")]
    wait: Period,
}

#[derive(clap::Args)]
pub struct InitArgs {
    host: Host,
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// A tool whose use a person must approve, such as Bash or ExitPlanMode; repeat for each
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    approve: Vec<String>,
}

async fn agent(session: &Session) -> anyhow::Result<Agent> {
    Ok(Agent {
        client: session
            .pipeline()
            .await?
            .in_run(session.var("YOURCALL_RUN")),
        run: session.var("YOURCALL_RUN"),
        project: session.var("YOURCALL_PROJECT"),
    })
}

pub async fn mcp(session: &Session, args: McpArgs) -> anyhow::Result<Exit> {
    mcp::serve(agent(session).await?, args.wait.duration()).await?;
    Ok(Exit::Done)
}

/// Always exits with 0, as Claude Code carries on after most other statuses. Printing nothing means
/// "no opinion".
pub async fn hook(session: &Session, args: HookArgs) -> anyhow::Result<Exit> {
    let until = Instant::now() + args.wait.duration();
    let input = read_hook_input();
    let event = match &input {
        Ok(input) => HookEvent::of(input),
        // Input that cannot be read is denied, which needs an event to answer.
        Err(_) => Some(HookEvent::PreToolUse),
    };
    let Some(event) = event else {
        return Ok(Exit::Done);
    };
    let permission = match input.and_then(|input| Call::read(&input, "unknown")) {
        Ok(call) if args.relays(&call.tool) => relay(session, &call, until).await,
        Ok(_) => return Ok(Exit::Done),
        Err(error) => Permission::failed(&error),
    };
    out!("{}", permission.hook_output(event));
    Ok(Exit::Done)
}

impl HookArgs {
    fn relays(&self, tool: &str) -> bool {
        let is_this_tool = |listed: &String| listed.trim().eq_ignore_ascii_case(tool);
        tool == QUESTION_TOOL || self.approve.iter().any(is_this_tool)
    }
}

fn read_hook_input() -> anyhow::Result<Value> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    serde_json::from_str(&formats::decode(&bytes)?).context("the hook's input is not JSON")
}

async fn relay(session: &Session, call: &Call, until: Instant) -> Permission {
    match agent(session).await {
        Ok(agent) => call.relay(&agent, until, signals::stop()).await,
        Err(error) => Permission::failed(&error),
    }
}

pub fn init(args: InitArgs) -> anyhow::Result<Exit> {
    let tools: Vec<&str> = args.approve.iter().map(|tool| tool.trim()).collect();
    let changed = claude::install(&args.folder, &tools).map_err(BadInput)?;
    for path in &changed {
        note!("Updated {}.", path.display());
    }
    if changed.is_empty() {
        note!("It is set up already.");
    } else {
        note!("Claude Code uses these from its next start.");
    }
    Ok(Exit::Done)
}
