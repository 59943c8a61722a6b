//! `/yourcall settings` and `/yourcall setup`.

use super::arguments::{self, principal, written};
use crate::{
    app::{App, ChatContext, Result},
    card::{Card, notice, settings},
    chat::{grammar::Invocation, outbound::Chat},
    domain::{Platform, Refusal, Roster, Schedule, SettingsChange, WorkingHours},
};

/// Makes the changes that the arguments ask for, if any, and shows the settings.
pub async fn command(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    command: &Invocation,
) -> Result<Card> {
    let mut changes = changes(command)?;
    changes.extend(project_route(chat, context, command).await?);
    let banner = if changes.is_empty() {
        None
    } else if command.arg("project").is_some() {
        Some(notice::say(
            "✅ Saved. Make sure that the bot is in that channel.",
        ))
    } else {
        Some(notice::say("✅ Saved."))
    };
    let team = app
        .change_settings(context, command.arg("team"), changes)
        .await?;
    Ok(settings::card(&team, advice(context)).under(banner))
}

/// Makes the channel that the person is in a team's home.
pub async fn set_up(app: &App, context: &ChatContext, code: &str) -> Result<Card> {
    let home = context.origin.channel_ref(arguments::here(context)?);
    let person = &context.person().id;
    let team = app.redeem_setup_code(code, home, person.clone()).await?;
    Ok(settings::set_up(&team, person.platform))
}

/// The changes that can be read from the arguments alone.
fn changes(command: &Invocation) -> Result<Vec<SettingsChange>> {
    let mut changes = Vec::new();
    if let Some(owner) = command.arg("add_owner") {
        changes.push(SettingsChange::AddOwner(principal(owner)?));
    }
    if let Some(owner) = command.arg("remove_owner") {
        changes.push(SettingsChange::RemoveOwner(principal(owner)?));
    }
    if let Some(project) = command.arg("remove_project") {
        changes.push(SettingsChange::Unroute(project.to_owned()));
    }
    for (name, roster) in [("backup", Roster::Backups), ("policy", Roster::Policy)] {
        if let Some(member) = command.arg(&format!("add_{name}")) {
            changes.push(SettingsChange::Enrol(roster, principal(member)?));
        }
        if let Some(member) = command.arg(&format!("remove_{name}")) {
            changes.push(SettingsChange::Dismiss(roster, principal(member)?));
        }
    }
    if let Some(rule) = command.arg("rule") {
        changes.push(SettingsChange::Rule(written("rule", rule)?));
    }
    if let Some(deadline) = command.arg("deadline") {
        changes.push(SettingsChange::Deadline(written("deadline", deadline)?));
    }
    if let Some(switch) = command.arg("hook_defaults") {
        let is_on = match switch.to_lowercase().as_str() {
            "on" | "true" => true,
            "off" | "false" => false,
            _ => return Err(Refusal::invalid("hook_defaults", "write on or off").into()),
        };
        changes.push(SettingsChange::HookDefaults(is_on));
    }
    if let Some(hours) = command.arg("hours") {
        changes.push(SettingsChange::Hours(WorkingHours::or_none(hours)?));
    }
    if let Some(schedule) = command.arg("digest") {
        changes.push(SettingsChange::Digest(Schedule::or_none(schedule)?));
    }
    Ok(changes)
}

/// Sends a project's cards to a channel. The platform is asked whether the person may claim that channel.
async fn project_route(
    chat: &dyn Chat,
    context: &ChatContext,
    command: &Invocation,
) -> Result<Option<SettingsChange>> {
    let named = command.arg("channel").map(arguments::channel).transpose()?;
    let (project, channel) = match (command.arg("project"), &named) {
        (None, None) => return Ok(None),
        (None, Some(_)) => {
            return Err(
                Refusal::invalid("project", "name the project whose channel that is").into(),
            );
        }
        (Some(project), Some(channel)) => (project, channel),
        (Some(project), None) => (project, arguments::here(context)?),
    };
    if channel.platform != context.person().id.platform {
        let advice = format!("do that from {}", channel.platform.title());
        return Err(Refusal::invalid("channel", advice).into());
    }
    chat.may_claim(context, channel)
        .await
        .map_err(|problem| Refusal::invalid("channel", problem))?;
    Ok(Some(SettingsChange::Route {
        project: project.to_owned(),
        channel_ref: context.origin.channel_ref(channel),
    }))
}

/// How to change a setting on the person's platform.
pub fn advice(context: &ChatContext) -> &'static str {
    match context.person().id.platform {
        Platform::Slack => {
            "After `/yourcall settings`, write one of: `add owner @name` or `remove owner @name`, and likewise for \
             `backup` and `policy`; `project NAME #channel`; `remove project NAME`; `deadline 8h`; `hook defaults on`; \
             `hours mon-fri 09:00-17:00 Europe/Berlin`; `digest mon-fri 09:00 Europe/Berlin`; `rule key:NAME=owner`."
        }
        Platform::Discord => {
            "To change any of these, give `/yourcall settings` one of its options."
        }
    }
}
