//! `mcp`, `hook` and `init`.

use std::path::PathBuf;

use anyhow::Context;
use futures_util::FutureExt;
use serde_json::Value;
use tokio::time::Instant;

use super::{BadInput, Exit, Session, output::note, signals};
use crate::{
    agents::{
        Agent,
        claude::{Call, Permission, QUESTION_TOOL},
        claude_settings, mcp,
    },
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
        client: session.pipeline().await?,
        run: session.var("YOURCALL_RUN"),
        project: session.var("YOURCALL_PROJECT"),
    })
}

pub async fn mcp(session: &Session, args: McpArgs) -> anyhow::Result<Exit> {
    mcp::serve(agent(session).await?, args.wait.duration())
        .await
        .map(|()| Exit::Done)
}

/// Always exits with 0, as Claude Code carries on after most other statuses. Printing nothing means "no opinion".
pub async fn hook(session: &Session, args: HookArgs) -> anyhow::Result<Exit> {
    let until = Instant::now() + args.wait.duration();
    let read = || {
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)?;
        serde_json::from_str::<Value>(&formats::decode(&bytes)?)
            .context("the hook's input is not JSON")
    };
    let input = read();
    let event = input
        .as_ref()
        .ok()
        .and_then(|it| it["hook_event_name"].as_str())
        .unwrap_or("PreToolUse")
        .to_owned();
    if !["PreToolUse", "PermissionRequest"].contains(&event.as_str()) {
        return Ok(Exit::Done);
    }
    let verdict = match input.and_then(|input| Call::read(&input, "unknown")) {
        Ok(call)
            if call.tool != QUESTION_TOOL
                && !args
                    .approve
                    .iter()
                    .any(|tool| tool.trim().eq_ignore_ascii_case(&call.tool)) =>
        {
            return Ok(Exit::Done);
        }
        Ok(call) => match agent(session).await {
            Ok(agent) => call.relay(&agent, until, signals::stop().map(drop)).await,
            Err(error) => Permission::failed(&error),
        },
        Err(error) => Permission::failed(&error),
    };
    out!("{}", verdict.hook_output(&event));
    Ok(Exit::Done)
}

pub fn init(args: InitArgs) -> anyhow::Result<Exit> {
    let changed = claude_settings::install(
        &args.folder,
        &args
            .approve
            .iter()
            .map(|tool| tool.trim().to_owned())
            .collect::<Vec<_>>(),
    )
    .map_err(BadInput)?;
    changed
        .iter()
        .for_each(|path| note(format_args!("Updated {}.", path.display())));
    note(format_args!(
        "{}",
        if changed.is_empty() {
            "It is set up already."
        } else {
            "Claude Code uses these from its next start."
        }
    ));
    Ok(Exit::Done)
}
