//! `/yourcall settings` with its forms, and `/yourcall setup`.

use tokio::time::timeout;

use super::{
    arguments::{self, principal, written},
    direct,
};
use crate::{
    app::{App, ChatContext, Result},
    card::{
        Card, SettingsPart, notice,
        settings::{self, forms},
    },
    chat::{
        grammar::Invocation,
        groups::LOOKUP_LIMIT,
        incoming::{Reply, Submission},
        outbound::Chat,
    },
    domain::{
        Absence, Channel, Platform, Refusal, Roster, Schedule, Settings, SettingsChange,
        WorkingHours,
    },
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
    if command.arg("away").or(command.arg("stand_in")).is_some() {
        let settings = &context.team(command.arg("team"))?.settings;
        let mut change = absence(
            app,
            context,
            settings,
            command.arg("away"),
            command.arg("stand_in"),
        )?;
        // A new date alone keeps the stand-in.
        if let SettingsChange::Leave(new) = &mut change
            && let Some(old) = settings.absence_of(&new.person)
        {
            new.stand_in = new.stand_in.take().or(old.stand_in.clone());
        }
        changes.push(change);
    }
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

/// Someone who may not change the settings is told so before they fill the form in.
pub async fn open_form(
    app: &App,
    context: &ChatContext,
    team: &str,
    part: SettingsPart,
) -> Result<Reply> {
    let team = app.change_settings(context, Some(team), Vec::new()).await?;
    Ok(Reply::Form(forms::form(&team, part, &context.person().id)))
}

pub async fn submit(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    name: &str,
    part: SettingsPart,
    submission: &Submission,
) -> Result<Reply> {
    let team = app.change_settings(context, Some(name), Vec::new()).await?;
    let values = &submission.values;
    let changes = match part {
        SettingsPart::Times => forms::read_times(values, &team.settings)?,
        SettingsPart::Answers => forms::read_answers(values)?,
        SettingsPart::People => forms::read_people(values)?,
        SettingsPart::Mine => {
            let entered = |field: &str| values.get(field).map(String::as_str);
            // The form holds the last stand-in, so emptying the date is enough to come back.
            let is_away = team.settings.absence_of(&context.person().id).is_some();
            let stand_in = entered("stand_in").filter(|_| entered("away").is_some() || !is_away);
            let absence = absence(app, context, &team.settings, entered("away"), stand_in)?;
            let wanted = submission.text("direct");
            let (cards, digest) = (
                wanted.contains(forms::CARDS),
                wanted.contains(forms::DIGEST),
            );
            let mut changes = direct::changes(chat, context, &team, cards, digest).await?;
            changes.push(absence);
            changes
        }
    };
    let team = app.change_settings(context, Some(name), changes).await?;
    let card = settings::card(&team, advice(context)).under(Some(notice::say("✅ Saved.")));
    Ok(Reply::in_place(context, card))
}

/// With no day on which the person is back, they are here.
fn absence(
    app: &App,
    context: &ChatContext,
    settings: &Settings,
    back: Option<&str>,
    stand_in: Option<&str>,
) -> Result<SettingsChange> {
    let person = context.person().id.clone();
    let stand_in = stand_in.map(principal).transpose()?;
    match settings.read_return(back.unwrap_or_default(), app.clock.now())? {
        Some(until) => Ok(SettingsChange::Leave(Absence {
            person,
            until,
            stand_in,
        })),
        None if stand_in.is_some() => {
            Err(Refusal::invalid("away", "say on which day you are back, such as monday").into())
        }
        None => Ok(SettingsChange::Return(person)),
    }
}

/// Makes the channel that the person is in a team's home.
pub async fn set_up(app: &App, chat: &dyn Chat, context: &ChatContext, code: &str) -> Result<Card> {
    let here = arguments::here(context)?;
    require_fit(chat, context, here).await?;
    let home = context.origin.channel_ref(here);
    let person = &context.person().id;
    let team = app
        .redeem_setup_code(code, home.clone(), person.clone())
        .await?;
    timeout(LOOKUP_LIMIT, chat.join(&home)).await.ok();
    Ok(settings::set_up(&team, person.platform))
}

/// A channel about which the platform says nothing in time is given the benefit of the doubt.
async fn require_fit(chat: &dyn Chat, context: &ChatContext, channel: &Channel) -> Result<()> {
    match timeout(LOOKUP_LIMIT, chat.why_unfit(context, channel)).await {
        Ok(Some(why)) => Err(Refusal::invalid("channel", why).into()),
        _ => Ok(()),
    }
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
    if let Some(schedule) = command.arg("weekly_digest") {
        changes.push(SettingsChange::WeeklyDigest(Schedule::or_none(schedule)?));
    }
    if let Some(period) = command.arg("undo") {
        changes.push(SettingsChange::Undo(written("undo", period)?));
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
    require_fit(chat, context, channel).await?;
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
            "For groups, projects and rules, write after `/yourcall settings`: `add owner @group` or `remove owner @group`, \
             and likewise for `backup` and `policy`; `project NAME #channel`; `remove project NAME`; `rule key:NAME=owner`."
        }
        Platform::Discord => {
            "For roles, projects and rules, give `/yourcall settings` one of its options."
        }
    }
}
