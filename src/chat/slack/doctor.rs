//! Checks a Slack set-up, and names the remedy for each failure.

use serde_json::Value;

use super::{Slack, api::Workspace};
use crate::{
    chat::fault::Fault,
    domain::{ChannelRef, Owner, Platform},
    wire::{Check, Team},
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
        let signed_in = workspace
            .whoami()
            .await
            .map(|it| format!("signed in to {}", it.team.unwrap_or(it.team_id)));
        checks.push(Fault::check(
            format!("{title} bot token"),
            signed_in.clone(),
        ));
        match signed_in {
            Ok(_) => checks.push(Check::new(
                format!("{title} scopes"),
                scopes(workspace).await,
            )),
            Err(_) => signed_out.push(&workspace.name),
        }
        checks.push(match &workspace.secrets.app_token {
            Some(token) => {
                let opened = slack.socket_url(&workspace.transport, token).await;
                Fault::check(
                    format!("{title} app token"),
                    opened.map(|_| "Socket Mode can connect".to_owned()),
                )
            }
            None => Check::note(
                format!("{title} over HTTP"),
                "the app's request URLs must reach this server's /slack/events",
            ),
        });
    }
    for team in teams {
        let channel_refs = team
            .settings
            .channel_refs()
            .filter(|channel_ref| channel_ref.channel.platform == Platform::Slack);
        let channel_refs: Vec<&ChannelRef> = channel_refs
            .filter(|channel_ref| !signed_out.contains(&&channel_ref.workspace))
            .collect();
        for channel_ref in &channel_refs {
            checks.push(Fault::check(
                format!("team {}, {}", team.name, channel_ref.channel),
                membership(slack, channel_ref).await,
            ));
        }
        let Some(workspace) = channel_refs
            .first()
            .and_then(|home| slack.workspace(home.workspace.as_deref()).ok())
        else {
            continue;
        };
        let owners = team.settings.owners.iter().filter_map(Owner::principal);
        for group in owners.filter(|owner| owner.is_group && owner.platform == Platform::Slack) {
            let members = workspace.groups.members(workspace, &group.id, true).await;
            checks.push(Fault::check(
                format!("team {}, {group}", team.name),
                members.map(|it| format!("members: {}", it.len())),
            ));
        }
    }
    checks
}

/// Slack lists a token's scopes only in a header, which the library does not pass on.
async fn scopes(workspace: &Workspace) -> Result<String, String> {
    let transport = &workspace.transport;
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
        return Err(super::faults::from_code("is_archived"));
    }
    if channel["is_member"] != true && channel["is_im"] != true {
        return Err(super::faults::from_code("not_in_channel"));
    }
    Ok(format!(
        "the bot is in #{}",
        channel["name"].as_str().unwrap_or(&channel_ref.channel.id)
    ))
}
