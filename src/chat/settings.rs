//! Reads the arguments of `/yourcall settings`.

use super::{
    Chat,
    command::{here, picked, written},
    grammar::Invocation,
};
use crate::{
    app::{ChatContext, Result},
    domain::{
        Channel, Platform, Principal, Refusal, Roster, Schedule, SettingsChange, WorkingHours,
    },
};

pub async fn changes(
    chat: &dyn Chat,
    context: &ChatContext,
    command: &Invocation,
) -> Result<Vec<SettingsChange>> {
    let mut changes = Vec::new();
    changes.extend(
        command
            .arg("add_owner")
            .map(|it| picked(it, "@").map(SettingsChange::AddOwner))
            .transpose()?,
    );
    changes.extend(
        command
            .arg("remove_owner")
            .map(|it| picked(it, "@").map(SettingsChange::RemoveOwner))
            .transpose()?,
    );
    changes.extend(
        command
            .arg("remove_project")
            .map(|name| SettingsChange::Unroute(name.to_owned())),
    );
    for (name, roster) in [("backup", Roster::Backups), ("policy", Roster::Policy)] {
        let member = |verb: &str| {
            command
                .arg(&format!("{verb}_{name}"))
                .map(|it| picked::<Principal>(it, "@"))
                .transpose()
        };
        changes.extend(member("add")?.map(|it| SettingsChange::Enrol(roster, it)));
        changes.extend(member("remove")?.map(|it| SettingsChange::Dismiss(roster, it)));
    }
    changes.extend(
        command
            .arg("rule")
            .map(|it| written("rule", it).map(SettingsChange::Rule))
            .transpose()?,
    );
    changes.extend(
        command
            .arg("deadline")
            .map(|it| written("deadline", it).map(SettingsChange::Deadline))
            .transpose()?,
    );
    changes.extend(
        command
            .arg("hours")
            .map(WorkingHours::or_none)
            .transpose()?
            .map(SettingsChange::Hours),
    );
    changes.extend(
        command
            .arg("digest")
            .map(Schedule::or_none)
            .transpose()?
            .map(SettingsChange::Digest),
    );
    let channel = command
        .arg("channel")
        .map(|it| picked::<Channel>(it, "#"))
        .transpose()?;
    match (command.arg("project"), channel) {
        (None, None) => {}
        (None, Some(_)) => {
            return Err(
                Refusal::invalid("project", "name the project whose channel that is").into(),
            );
        }
        (Some(project), channel) => {
            let channel = channel.as_ref().map_or_else(|| here(context), Ok)?;
            if channel.platform != context.actor().id.platform {
                return Err(Refusal::invalid(
                    "channel",
                    format!("do that from {}", channel.platform.title()),
                )
                .into());
            }
            chat.may_claim(context, channel)
                .await
                .map_err(|problem| Refusal::invalid("channel", problem))?;
            changes.push(SettingsChange::Route {
                project: project.to_owned(),
                seat: context.origin.seat(channel),
            });
        }
    }
    Ok(changes)
}

pub fn advice(context: &ChatContext) -> &'static str {
    match context.actor().id.platform {
        Platform::Slack => {
            "After `/yourcall settings`, write one of: `add owner @name` or `remove owner @name`, and likewise for \
             `backup` and `policy`; `project NAME #channel`; `remove project NAME`; `deadline 8h`; \
             `hours mon-fri 09:00-17:00 Europe/Berlin`; `digest mon-fri 09:00 Europe/Berlin`; `rule key:NAME=owner`."
        }
        Platform::Discord => {
            "To change any of these, give `/yourcall settings` one of its options."
        }
    }
}
