//! Checks a Slack set-up, and names the remedy for each failure.

use serde_json::Value;

use super::{adapter::Slack, api::Workspace, faults, transport::Transport};
use crate::{
    chat::fault::Fault,
    domain::{ChannelRef, Owner, Platform, Team},
    wire::Check,
};

/// As in `deploy/slack-manifest.json`.
const SCOPES: [&str; 10] = [
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:write",
    "usergroups:read",
];

pub async fn diagnose(slack: &Slack, teams: &[Team]) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut signed_out = Vec::new();
    for workspace in &slack.workspaces {
        let title = workspace.title();
        let subject = format!("{title} bot token");
        match workspace.whoami().await {
            Ok(identity) => {
                let name = identity.team.unwrap_or(identity.team_id);
                checks.push(Check::new(subject, Ok(format!("signed in to {name}"))));
                let scopes = scopes(&slack.transport, workspace).await;
                checks.push(Check::new(format!("{title} scopes"), scopes));
            }
            Err(fault) => {
                checks.push(Fault::check(subject, Err(fault)));
                signed_out.push(workspace.name.clone());
            }
        }
        checks.push(route(slack, workspace).await);
    }
    for team in teams {
        checks.extend(diagnose_team(slack, team, &signed_out).await);
    }
    checks
}

/// How the workspace's clicks reach the server.
async fn route(slack: &Slack, workspace: &Workspace) -> Check {
    let title = workspace.title();
    let Some(token) = &workspace.secrets.app_token else {
        let note = "the app's request URLs must reach this server's /slack/events";
        return Check::note(format!("{title} over HTTP"), note);
    };
    let opened = slack.socket_url(token).await;
    let result = opened.map(|_| "Socket Mode can connect".to_owned());
    Fault::check(format!("{title} app token"), result)
}

/// Checks a team's channels and groups, except in the workspaces whose token has already failed.
async fn diagnose_team(slack: &Slack, team: &Team, signed_out: &[Option<String>]) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut channel_refs: Vec<&ChannelRef> = team.settings.channel_refs().collect();
    channel_refs.retain(|channel_ref| {
        channel_ref.channel.platform == Platform::Slack
            && !signed_out.contains(&channel_ref.workspace)
    });
    for channel_ref in &channel_refs {
        let subject = format!("team {}, {}", team.name, channel_ref.channel);
        checks.push(Fault::check(subject, membership(slack, channel_ref).await));
    }
    let Some(home) = channel_refs.first() else {
        return checks;
    };
    let Ok(workspace) = slack.workspace(home.workspace.as_deref()) else {
        return checks;
    };
    for owner in team.settings.owners.iter().filter_map(Owner::principal) {
        if owner.is_group && owner.platform == Platform::Slack {
            let members = workspace.group_members(&owner.id, true).await;
            let result = members.map(|members| format!("members: {}", members.len()));
            checks.push(Fault::check(format!("team {}, {owner}", team.name), result));
        }
    }
    checks
}

/// Slack lists a token's scopes only in a header, which the library does not pass on.
async fn scopes(transport: &Transport, workspace: &Workspace) -> Result<String, String> {
    let client = reqwest::Client::builder()
        .no_proxy()
        .timeout(transport.timeout)
        .build()
        .map_err(|error| error.to_string())?;
    let request = client
        .post(format!("{}/auth.test", transport.base_url))
        .bearer_auth(workspace.secrets.bot_token.expose());
    let reply = request
        .json(&serde_json::json!({}))
        .send()
        .await
        .map_err(|error| error.to_string())?;
    let granted = reply
        .headers()
        .get("x-oauth-scopes")
        .and_then(|header| header.to_str().ok());
    let granted: Vec<&str> = granted
        .ok_or("Slack did not list them")?
        .split(',')
        .map(str::trim)
        .collect();
    let missing: Vec<&str> = SCOPES
        .into_iter()
        .filter(|scope| !granted.contains(scope))
        .collect();
    if missing.is_empty() {
        return Ok("all granted".to_owned());
    }
    Err(format!(
        "add {} under OAuth & Permissions, and reinstall the app",
        missing.join(", ")
    ))
}

async fn membership(slack: &Slack, channel_ref: &ChannelRef) -> Result<String, Fault> {
    let info: Value = slack
        .workspace(channel_ref.workspace.as_deref())?
        .get(
            "conversations.info",
            vec![("channel", Some(&channel_ref.channel.id))],
        )
        .await?;
    let channel = &info["channel"];
    if channel["is_archived"] == true {
        return Err(faults::from_code("is_archived"));
    }
    if channel["is_member"] != true && channel["is_im"] != true {
        return Err(faults::from_code("not_in_channel"));
    }
    Ok(format!(
        "the bot is in #{}",
        channel["name"].as_str().unwrap_or(&channel_ref.channel.id)
    ))
}
