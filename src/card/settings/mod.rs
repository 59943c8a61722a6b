//! A team's settings, and the replies that go with setting a team up.

pub mod forms;

use super::{
    buttons::{ButtonId, SettingsPart},
    decisions::owners,
    layout::{Block, Button, Card, Span, comma_separated, italic, mention, plain, say},
};
use crate::domain::{ChannelRef, Platform, Principal, Schedule, Team};

/// `advice` says how to change the other settings on the person's platform.
pub fn card(team: &Team, advice: &str) -> Card {
    let settings = &team.settings;
    let mut projects = Vec::new();
    for (name, routed) in &settings.projects {
        projects.extend(line(&format!("Project {name}:"), channels(routed)));
    }
    let rules: Vec<String> = settings.rules.iter().map(ToString::to_string).collect();
    let hook_defaults = if settings.hook_defaults {
        "at the deadline"
    } else {
        "never"
    };
    let others = [
        line("Backup owners:", people(&settings.backups)),
        line("Policy group:", people(&settings.policy)),
        line("Default deadline:", value_or(settings.deadline, "1d")),
        line("Hooks' questions take the ★:", vec![plain(hook_defaults)]),
        line("Working hours:", value_or(settings.hours.as_ref(), "none")),
        line("Digest:", value_or(settings.digest.as_ref(), "none")),
        line(
            "Weekly digest:",
            value_or(settings.weekly_digest.as_ref(), "none"),
        ),
        line("Time to undo:", value_or(Some(settings.undo_period()), "")),
        line("Rules:", value_or(Some(rules.join(", ")), "none")),
    ];
    let mut blocks = vec![
        Block::body(line("Owners:", owners(&settings.owners))),
        Block::body(line("Channels, home first:", channels(&settings.channels))),
        Block::body(projects),
        Block::body(others.concat()),
    ];
    for absence in &settings.absences {
        let mut spans = vec![
            mention(&absence.person),
            plain(" is away until "),
            Span::Time(absence.until),
        ];
        if let Some(stand_in) = &absence.stand_in {
            spans.extend([plain(", and "), mention(stand_in), plain(" stands in")]);
        }
        blocks.push(Block::body(spans));
    }
    let edit = |label, part| {
        Button::new(
            label,
            ButtonId::Settings {
                team: team.name.clone(),
                part,
            },
        )
    };
    blocks.push(Block::controls(vec![
        edit("Hours and digests…", SettingsPart::Times),
        edit("Deadline and Undo…", SettingsPart::Answers),
        edit("People…", SettingsPart::People),
        edit("Just for me…", SettingsPart::Mine),
    ]));
    blocks.extend(
        say(advice)
            .blocks
            .into_iter()
            .map(|block| Block::small_print(block.spans)),
    );
    Card::titled(format!("Settings of the team {}", team.name), blocks)
}

fn line(name: &str, value: Vec<Span>) -> Vec<Span> {
    let mut spans = vec![italic(name), plain(" ")];
    spans.extend(value);
    spans.push(plain("\n"));
    spans
}

fn channels(channel_refs: &[ChannelRef]) -> Vec<Span> {
    let channels = channel_refs
        .iter()
        .map(|channel_ref| channel_ref.channel.clone());
    comma_separated(channels.map(Span::Channel))
}

fn people(people: &[Principal]) -> Vec<Span> {
    if people.is_empty() {
        return vec![plain("none")];
    }
    comma_separated(people.iter().map(mention))
}

fn value_or(value: Option<impl ToString>, otherwise: &str) -> Vec<Span> {
    match value.map(|value| value.to_string()) {
        Some(text) if !text.is_empty() => vec![plain(text)],
        _ => vec![plain(otherwise)],
    }
}

pub fn set_up(team: &Team, platform: Platform) -> Card {
    let let_in = match platform {
        Platform::Slack => "If the bot is not here yet, invite it with `/invite @yourcall`.",
        Platform::Discord => "If the channel is private, add the bot to it.",
    };
    let mut card = say(&format!(
        "✅ This channel is now home to the team `{}`, and you are an owner. {let_in} Then try `/yourcall ask`.",
        team.name
    ));
    if team.settings.digest.is_none() {
        let team = team.name.clone();
        let offer = Button::new("Schedule it…", ButtonId::Schedule { team });
        let question = plain(
            "Would you like a digest here each weekday morning, with what waits and what was decided?",
        );
        card.blocks
            .push(Block::body([question]).with_buttons(vec![offer]));
    }
    card
}

pub fn scheduled(schedule: &Schedule) -> Card {
    say(&format!(
        "✅ The digest comes `{schedule}`. `/yourcall dm` also sends you one of your own."
    ))
}

/// The first direct message to someone who asks for their cards, or a digest of their own.
pub fn greeting(team: &Team) -> Card {
    say(&format!(
        "What you asked for from the team `{}` will come here. `/yourcall dm off` in its channel stops it.",
        team.name
    ))
}

pub fn subscribed(team: &Team) -> Card {
    let mut text = "✅ You get your own digest with each of the team's.".to_owned();
    if team.settings.digest.is_none() {
        text += " The team has no schedule yet: give `/yourcall settings` a `digest` such as \
                 `mon-fri 09:00 Europe/Berlin`.";
    }
    say(&text)
}
