//! `hook`. It always exits with 0, as Claude Code carries on after most other statuses. Printing
//! nothing means "no opinion".

use std::io::Read;

use anyhow::Context;
use serde_json::Value;
use tokio::time::Instant;

use super::surroundings;
use crate::{
    agents::{Parent, Program, hook::Hook},
    cli::{BadInput, Exit, Session, signals},
    domain::{Period, Role},
    formats,
};

#[derive(Clone, clap::ValueEnum)]
enum Host {
    ClaudeCode,
    Codex,
}

#[derive(clap::Args)]
pub struct Args {
    host: Host,
    /// A tool whose use a person must approve, such as Bash or ExitPlanMode; repeat for each
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    approve: Vec<String>,
    /// When to give up and deny; keep it under the hook's time-out
    #[arg(long, value_name = "DURATION", default_value = "9m")]
    wait: Period,
    /// Hand the agent the earlier decisions that look like its question, before anyone is asked
    #[arg(long, conflicts_with = "watch")]
    precedents: bool,
    /// Relay no call, but report what the agent does, and hand it overrules and messages
    #[arg(long, conflicts_with = "approve")]
    watch: bool,
    /// With --watch, make a card of a turn that ends in a question
    #[arg(long, requires = "watch")]
    relay_turns: bool,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let program = match args.host {
        Host::ClaudeCode => Program::ClaudeCode,
        Host::Codex if args.watch => Program::Codex,
        Host::Codex => {
            return Err(BadInput(anyhow::anyhow!("the hook for codex needs --watch")).into());
        }
    };
    let mut hook = Hook {
        program,
        input: Value::Null,
        surroundings: surroundings(session, None),
        parent: Parent::now(),
        until: Instant::now() + args.wait.duration(),
    };
    let read = read_input().map(|input| hook.input = input);
    if args.watch {
        if read.is_ok() {
            watch(session, &hook, args.relay_turns).await?;
        }
        return Ok(Exit::Done);
    }
    let relayed = match read {
        Ok(()) => relay(session, &hook, &args).await,
        Err(error) => Err(error),
    };
    if let Some(answer) = relayed.unwrap_or_else(|error| hook.failure(&error)) {
        out!("{answer}");
    }
    Ok(Exit::Done)
}

fn read_input() -> anyhow::Result<Value> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    serde_json::from_str(&formats::decode(&bytes)?).context("the hook's input is not JSON")
}

async fn watch(session: &Session, hook: &Hook, relays_turns: bool) -> anyhow::Result<()> {
    let client = session.client(Role::Ask).ok();
    let output = hook
        .watch(client.clone(), relays_turns, signals::stop())
        .await;
    if let Some(json) = &output.json {
        out!("{json}");
    }
    if let Some(client) = client {
        hook.confirm(client, output).await;
    }
    Ok(())
}

async fn relay(session: &Session, hook: &Hook, args: &Args) -> anyhow::Result<Option<Value>> {
    let Some(mut call) = hook.call_to_relay(&args.approve)? else {
        return Ok(None);
    };
    call.offers_precedents = args.precedents;
    hook.relay(session.pipeline().await?, call, signals::stop())
        .await
}
