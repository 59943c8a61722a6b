//! Checks a Slack set-up, and names the remedy for each failure.

use serde_json::{Value, json};

use super::{
    adapter::Slack,
    api::{Done, Workspace},
    faults,
    manifest::{self, OPTIONAL_SCOPES},
    modal::modal,
    render,
};
use crate::{
    card::samples,
    chat::fault::Fault,
    domain::{ChannelRef, Owner, Platform, Principal, Team},
    wire::Check,
};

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
                checks.push(scopes(slack, workspace).await);
                checks.push(cards(workspace).await);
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
    for owner in team.settings.people_on(Platform::Slack) {
        if workspace
            .user(&owner.id)
            .await
            .is_ok_and(|user| user["deleted"] == true)
        {
            let remedy = "their account is deactivated; remove them in `/yourcall settings`";
            checks.push(Check::new(
                format!("team {}, {owner}", team.name),
                Err(remedy.to_owned()),
            ));
        }
    }
    checks
}

async fn scopes(slack: &Slack, workspace: &Workspace) -> Check {
    let subject = format!("{} scopes", workspace.title());
    let granted = match slack.transport.scopes(&workspace.secrets.bot_token).await {
        Ok(granted) => granted,
        Err(fault) => return Fault::check(subject, Err(fault)),
    };
    let mut missing = manifest::scopes();
    missing.retain(|scope| !granted.contains(scope));
    if missing.is_empty() {
        return Check::new(subject, Ok("all granted".to_owned()));
    }
    let remedy = format!(
        "add {} under OAuth & Permissions, and reinstall the app",
        missing.join(", ")
    );
    let mut gains = Vec::new();
    for scope in &missing {
        match OPTIONAL_SCOPES
            .iter()
            .find(|(optional, _)| optional == scope)
        {
            Some((_, gain)) => gains.push(*gain),
            None => return Check::new(subject, Err(remedy)),
        }
    }
    Check::note(
        subject,
        format!("{remedy}; the bot then {}", gains.join(", and ")),
    )
}

/// Has Slack check each kind of card and form, without posting any.
async fn cards(workspace: &Workspace) -> Check {
    let subject = format!("{} cards", workspace.title());
    let samples = samples::all(Principal::person(Platform::Slack, "USLACKBOT"));
    let mut payloads = Vec::new();
    for (kind, card) in &samples.cards {
        let blocks = json!(render::unmarked(card).blocks);
        payloads.push((kind, json!({"blocks": blocks.to_string()})));
    }
    for (kind, form) in &samples.forms {
        payloads.push((kind, json!({"view": modal(form, "sample").to_string()})));
    }
    for (kind, payload) in &payloads {
        let Err(fault) = workspace.post::<Done>("blocks.validate", payload).await else {
            continue;
        };
        let problem = fault.problem();
        if problem.contains("(invalid_") {
            return Check::new(subject, Err(format!("the {kind}: {problem}")));
        }
        return Check::note(subject, format!("Slack would not check them: {problem}"));
    }
    Check::new(
        subject,
        Ok(format!("Slack accepts all {} kinds", payloads.len())),
    )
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
