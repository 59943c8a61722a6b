//! A team's settings.

use super::{Block, Card, Role, Span, decision::owners, lists::titled, notice, plain};
use crate::domain::{ChannelRef, Owner, Principal, Team};

pub fn settings(team: &Team, advice: &str) -> Card {
    let channels = |seats: &[ChannelRef]| -> Vec<Span> {
        seats
            .iter()
            .flat_map(|seat| [plain(", "), Span::Channel(seat.channel.clone())])
            .skip(1)
            .collect()
    };
    let line = |name: String, spans: Vec<Span>| {
        [
            vec![Span::Italic(name), plain(" ")],
            spans,
            vec![plain("\n")],
        ]
        .concat()
    };
    let settings = &team.settings;
    let projects = settings
        .projects
        .iter()
        .flat_map(|(name, seats)| line(format!("Project {name}:"), channels(seats)));
    let named = |people: &[Principal]| match people {
        [] => vec![plain("none")],
        _ => owners(&people.iter().cloned().map(Owner::Named).collect::<Vec<_>>()),
    };
    let or = |value: Option<String>, otherwise: &str| {
        vec![plain(
            value
                .filter(|it| !it.is_empty())
                .unwrap_or(otherwise.to_owned()),
        )]
    };
    let rules = settings
        .rules
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ");
    let others = [
        line("Backup owners:".to_owned(), named(&settings.backups)),
        line("Policy group:".to_owned(), named(&settings.policy)),
        line(
            "Default deadline:".to_owned(),
            or(settings.deadline.map(|it| it.to_string()), "1d"),
        ),
        line(
            "Working hours:".to_owned(),
            or(settings.hours.as_ref().map(ToString::to_string), "none"),
        ),
        line(
            "Digest:".to_owned(),
            or(settings.digest.as_ref().map(ToString::to_string), "none"),
        ),
        line("Rules:".to_owned(), or(Some(rules), "none")),
    ];
    let blocks = [
        Block::new(
            Role::Body,
            line("Owners:".to_owned(), owners(&settings.owners)),
        ),
        Block::new(
            Role::Body,
            line(
                "Channels, home first:".to_owned(),
                channels(&settings.channels),
            ),
        ),
        Block::new(Role::Body, projects.collect::<Vec<_>>()),
        Block::new(Role::Body, others.concat()),
    ];
    titled(
        format!("Settings of the team {}", team.name),
        blocks.into_iter().chain(notice::say(advice).blocks),
    )
}
