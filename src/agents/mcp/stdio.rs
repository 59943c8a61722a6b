//! Serving on standard input and output. This process lives as long as its agent, so it can tell the
//! server that the agent is there, and when it has gone.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use rmcp::ServiceExt;

use super::Tools;
use crate::{
    agents::{Agent, Identity, Parent, Program, presence::PULSE_EVERY, transcript::Transcript},
    domain::{AgentState, Period},
};

/// A parent that is killed closes its pipes just before its children get another parent.
const UNTIL_ORPHANED: Duration = Duration::from_millis(100);
/// How long a program that has stopped this process is given to start another.
const FOR_A_RESTART: Period = Period::seconds(30);

/// Serves one client until it leaves, or until `stopped` ends.
pub async fn serve(tools: Tools, stopped: impl Future) -> anyhow::Result<()> {
    let parent = Parent::now();
    let tools = Arc::new(tools);
    let service = tools.clone().serve(rmcp::transport::stdio()).await?;
    let program = service
        .peer()
        .peer_info()
        .map(|info| Program::named(&info.client_info.name));
    let is_claude_code = program == Some(Program::ClaudeCode);
    let calls = service.cancellation_token();
    tokio::select! {
        _ = service.waiting() => {}
        // A call that went on waiting would pick up an answer that nobody reads.
        () = parent.death() => calls.cancel(),
        _ = stopped => {}
        never = keep_pulsing(&tools, is_claude_code) => never,
    }

    let agents = agents(&tools, is_claude_code);
    if agents.is_empty() {
        return Ok(());
    }
    tokio::time::sleep(UNTIL_ORPHANED).await;
    let has_crashed = parent.has_died();
    let take_leave = async |agent: &Agent| {
        if has_crashed {
            agent.leave().await;
        } else {
            agent
                .leave_unless_back_within(FOR_A_RESTART, Some(AgentState::Finished))
                .await;
        }
    };
    join_all(agents.iter().map(take_leave)).await;
    Ok(())
}

async fn keep_pulsing(tools: &Tools, is_claude_code: bool) -> ! {
    loop {
        tokio::time::sleep(PULSE_EVERY).await;
        join_all(agents(tools, is_claude_code).iter().map(Agent::pulse)).await;
    }
}

/// Those that have called. Claude Code names its session before any call, which counts once it has begun.
fn agents(tools: &Tools, is_claude_code: bool) -> Vec<Agent> {
    let mut agents = tools.callers.lock().expect("not poisoned").clone();
    if agents.is_empty()
        && is_claude_code
        && let Some(session) = &tools.surroundings.claude.session
        && Transcript::find(Program::ClaudeCode, session, &tools.surroundings).is_some()
    {
        let identity = Identity::new(
            Program::ClaudeCode,
            Some(session.clone()),
            &tools.surroundings,
        );
        agents.push(Agent::new(tools.client.clone(), identity));
    }
    agents
}
