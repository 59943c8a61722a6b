//! The forms that change a team's settings, and what is made of what people enter in them.

use std::{fmt::Display, str::FromStr};

use crate::{
    card::{
        buttons::{ButtonId, SettingsPart},
        layout::{Field, Form, Input, Menu, Values},
    },
    domain::{Principal, Refusal, Roster, Settings, SettingsChange, Team, limits, text::calendar},
};

/// The values of the field `direct`.
pub const CARDS: &str = "cards";
pub const DIGEST: &str = "digest";

fn line(id: &'static str, label: &'static str, initial: &str) -> Field {
    Field::optional(id, label, Input::prefilled_line(limits::NAME, initial))
}

fn zone(initial: &str) -> Field {
    Field::required(
        "zone",
        "Time zone",
        Input::prefilled_line(limits::NAME, initial),
    )
    .with_hint("A city, such as Berlin or New York.")
}

/// Hours or a schedule without its zone, which has a field of its own.
fn without_zone(setting: &Option<impl Display>) -> String {
    let written = setting
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default();
    let (rest, _zone) = written.rsplit_once(' ').unwrap_or_default();
    rest.replace("mon,tue,wed,thu,fri", "mon-fri")
        .replace("weekly ", "")
}

/// Empty while nothing that has a zone is set.
fn zone_of(settings: &Settings) -> &str {
    if settings.hours.is_none() && settings.digest.is_none() && settings.weekly_digest.is_none() {
        return "";
    }
    settings.zone().name()
}

/// `person` is whoever opens it.
pub fn form(team: &Team, part: SettingsPart, person: &Principal) -> Form {
    let settings = &team.settings;
    let (title, fields) = match part {
        SettingsPart::Times => ("Hours and digests", times(settings)),
        SettingsPart::Answers => ("Deadline and Undo", answers(settings)),
        SettingsPart::People => ("People", people()),
        SettingsPart::Mine => ("Just for me", mine(settings, person)),
    };
    Form {
        id: ButtonId::Settings {
            team: team.name.clone(),
            part,
        },
        title: title.to_owned(),
        intro: None,
        fields,
    }
}

fn times(settings: &Settings) -> Vec<Field> {
    vec![
        zone(zone_of(settings)),
        line("hours", "Working hours", &without_zone(&settings.hours))
            .with_hint("Such as mon-fri 9-17. Outside them, only what is urgent notifies anyone."),
        line("digest", "Digest", &without_zone(&settings.digest))
            .with_hint("Such as mon-fri 9:00. Leave it empty for none."),
        line(
            "weekly_digest",
            "Digest of the week",
            &without_zone(&settings.weekly_digest),
        )
        .with_hint("Such as fri 16:00. Leave it empty for none."),
    ]
}

fn answers(settings: &Settings) -> Vec<Field> {
    let deadline = settings.deadline.map(|deadline| deadline.to_string());
    let mut hooks = Menu::default();
    hooks.add(
        "on",
        "The deadline takes their ★ too",
        settings.hook_defaults,
    );
    vec![
        line(
            "deadline",
            "When silence takes the ★",
            &deadline.unwrap_or_default(),
        )
        .with_hint("Such as 8h, or never. It is one day unless you set it."),
        line(
            "undo",
            "How long a tap can be undone",
            &settings.undo_period().to_string(),
        )
        .with_hint("Such as 5s, or 0s for not at all."),
        Field::optional(
            "hook_defaults",
            "Claude Code's own questions",
            Input::PickSeveral(hooks),
        ),
    ]
}

fn people() -> Vec<Field> {
    let person = |id, label| Field::optional(id, label, Input::Person(None));
    vec![
        person("add_owner", "Add an owner"),
        person("remove_owner", "Remove an owner"),
        person("add_backup", "Add a backup")
            .with_hint("They are reminded after the owners, and may then answer."),
        person("remove_backup", "Remove a backup"),
    ]
}

fn mine(settings: &Settings, person: &Principal) -> Vec<Field> {
    let absence = settings.absence_of(person);
    let back = absence.map(|absence| {
        absence
            .until
            .with_timezone(&settings.zone())
            .date_naive()
            .to_string()
    });
    let stand_in = absence.and_then(|absence| absence.stand_in.clone());
    let mut direct = Menu::default();
    for (value, label, readers) in [
        (CARDS, "My cards", &settings.direct),
        (DIGEST, "My own digest", &settings.readers),
    ] {
        direct.add(
            value,
            label,
            readers.iter().any(|reader| reader.person == *person),
        );
    }
    vec![
        line("away", "Away, and back on", &back.unwrap_or_default())
            .with_hint("Such as monday or 20 Jan. Leave it empty if you are here."),
        Field::optional("stand_in", "Stand-in", Input::Person(stand_in)).with_hint(
            "They are called in your place, and may answer your choices but no approvals.",
        ),
        Field::optional("direct", "By direct message", Input::PickSeveral(direct)),
    ]
}

/// The form that follows set-up.
pub fn schedule(team: &str) -> Form {
    let prefilled = |initial| Input::prefilled_line(limits::NAME, initial);
    let fields = vec![
        Field::required(
            "days",
            "Days, or one day for a weekly digest",
            prefilled("mon-fri"),
        ),
        Field::required("time", "Time", prefilled("09:00")),
        zone(""),
    ];
    Form {
        id: ButtonId::Schedule { team: team.into() },
        title: "Schedule the digest".to_owned(),
        intro: None,
        fields,
    }
}

fn parsed<T: FromStr<Err = String>>(
    field: &str,
    typed: Option<&String>,
) -> Result<Option<T>, Refusal> {
    let read = typed.map(|typed| typed.parse()).transpose();
    read.map_err(|problem| Refusal::invalid(field, problem))
}

/// Only what was edited is changed, so that settings in different zones survive a save.
pub fn read_times(values: &Values, settings: &Settings) -> Result<Vec<SettingsChange>, Refusal> {
    let typed = |field: &str| values.get(field).map_or("", |typed| typed.trim());
    let zone =
        calendar::zone(typed("zone")).map_err(|problem| Refusal::invalid("zone", problem))?;
    let is_edited =
        |field: &str, before: String| typed(field) != before || zone.name() != zone_of(settings);
    let in_zone = |field: &str| match typed(field) {
        "" | "none" => None,
        written => Some(format!("{written} {zone}")),
    };
    let mut changes = Vec::new();
    if is_edited("hours", without_zone(&settings.hours)) {
        changes.push(SettingsChange::Hours(parsed(
            "hours",
            in_zone("hours").as_ref(),
        )?));
    }
    if is_edited("digest", without_zone(&settings.digest)) {
        changes.push(SettingsChange::Digest(parsed(
            "digest",
            in_zone("digest").as_ref(),
        )?));
    }
    if is_edited("weekly_digest", without_zone(&settings.weekly_digest)) {
        let schedule = parsed("weekly_digest", in_zone("weekly_digest").as_ref())?;
        changes.push(SettingsChange::WeeklyDigest(schedule));
    }
    Ok(changes)
}

pub fn read_answers(values: &Values) -> Result<Vec<SettingsChange>, Refusal> {
    let mut changes = vec![SettingsChange::HookDefaults(
        values.contains_key("hook_defaults"),
    )];
    changes.extend(parsed("deadline", values.get("deadline"))?.map(SettingsChange::Deadline));
    changes.extend(parsed("undo", values.get("undo"))?.map(SettingsChange::Undo));
    Ok(changes)
}

pub fn read_people(values: &Values) -> Result<Vec<SettingsChange>, Refusal> {
    let person = |field: &str| parsed::<Principal>(field, values.get(field));
    let changes = [
        person("add_owner")?.map(SettingsChange::AddOwner),
        person("remove_owner")?.map(SettingsChange::RemoveOwner),
        person("add_backup")?.map(|backup| SettingsChange::Enrol(Roster::Backups, backup)),
        person("remove_backup")?.map(|backup| SettingsChange::Dismiss(Roster::Backups, backup)),
    ];
    Ok(changes.into_iter().flatten().collect())
}
