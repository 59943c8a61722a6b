//! Agents, played by the tests: through the hook, MCP and the API. `real_agents` runs the real ones.

mod files;
mod hook;
mod init;
mod mcp;
mod mcp_over_http;
mod precedents;
mod presence;
mod sharing;
mod standing;

use crate::support::{terminal::Running, *};

fn hook(w: &World, flags: &str, event: &str, tool: &str, input: Value) -> Running {
    let call = json!({"session_id": "s1", "cwd": "/repo/shop", "hook_event_name": event, "tool_name": tool, "tool_input": input});
    run_hook(w, flags, call)
}

fn run_hook(w: &World, flags: &str, call: Value) -> Running {
    w.shell(&format!(
        "exec yourcall hook claude-code {flags} <<'END'\n{call}\nEND"
    ))
}

async fn output(hook: Running) -> Value {
    serde_json::from_str::<Value>(hook.end().await.exits(0)).unwrap()["hookSpecificOutput"].clone()
}

async fn denial(hook: Running) -> String {
    let output = output(hook).await;
    assert_eq!(output["permissionDecision"], "deny");
    output["permissionDecisionReason"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// What `yourcall init claude-code --approve Bash` of 0.1.0 wrote.
pub fn released_settings() -> Value {
    let entry = |tool: &str, flags: &str| {
        let command = format!("yourcall hook claude-code --wait 23h{flags}");
        json!([{"matcher": tool, "hooks": [{"type": "command", "command": command, "timeout": 86400, "onFailure": "block"}]}])
    };
    json!({"hooks": {"PreToolUse": entry("AskUserQuestion", ""), "PermissionRequest": entry("Bash", " --approve Bash")}})
}

/// A question as the agent of this name asks it in the project `shop`.
fn question(agent: &str, lead_in: &str) -> Value {
    json!({
        "question": "Proceed?", "options": ["Yes", "No"], "authority": "owner", "scope": "project",
        "project": "shop", "session": agent, "agent": agent, "lead_in": lead_in,
    })
}

/// The approval of a command, for which the agent suggests the rule `npm test *`.
fn command(agent: &str, line: &str) -> Value {
    json!({
        "kind": "approval", "question": "May it use Bash?", "context": format!("command: {line}"),
        "project": "shop", "session": agent, "agent": agent, "run": format!("claude-{agent}"),
        "request_id": format!("{}", rand::random::<u64>()),
        "tool": {"name": "Bash", "command": line, "rule": "npm test *"},
    })
}

/// Returns the notices.
async fn check_in(w: &World, agent: &str, fields: Value) -> Value {
    let body = with(json!({"name": agent, "project": "shop"}), fields);
    w.pipeline()
        .put(&format!("/v1/sessions/{agent}"), body)
        .await
        .is(200)["notices"]
        .clone()
}
