//! A digest's figures, each against the previous period's.

use crate::{
    card::{Block, Role, Span, plain},
    domain::{Digest, Figures},
};

/// In its two largest units, such as `2h 5m`.
fn length(seconds: Option<u64>) -> String {
    let Some(seconds) = seconds else {
        return "none".to_owned();
    };
    let parts = [
        (seconds / 86_400, 'd'),
        (seconds / 3_600 % 24, 'h'),
        (seconds / 60 % 60, 'm'),
        (seconds % 60, 's'),
    ];
    let largest = parts
        .iter()
        .skip_while(|(count, unit)| *count == 0 && *unit != 's')
        .take(2);
    let shown = largest
        .enumerate()
        .filter(|(index, (count, _))| *index == 0 || *count > 0);
    shown
        .map(|(_, (count, unit))| format!("{count}{unit}"))
        .collect::<Vec<_>>()
        .join(" ")
}

fn acceptance(
    &Figures {
        accepted,
        recommended,
        ..
    }: &Figures,
) -> String {
    match (100 * accepted + recommended / 2).checked_div(recommended) {
        Some(percent) => format!("{percent}%, {accepted} of {recommended}"),
        None => "none".to_owned(),
    }
}

pub fn blocks(digest: &Digest) -> Vec<Block> {
    let line = |name: &str, value: fn(&Figures) -> String| {
        [
            plain(format!("{name}: ")),
            Span::Bold(value(&digest.figures)),
            plain(format!(" (before: {})\n", value(&digest.previous))),
        ]
    };
    let lines = [
        line("Decided", |it| it.decided.to_string()),
        line("Median time to answer", |it| length(it.median_seconds)),
        line("90th percentile", |it| length(it.p90_seconds)),
        line("★ accepted", acceptance),
        line("Saved by memory", |it| it.saved_by_memory.to_string()),
    ];
    let heading = Block::new(
        Role::Title,
        [
            Span::Bold("Figures".to_owned()),
            plain(" · against the previous period"),
        ],
    );
    if digest.figures.decided == 0 {
        Vec::new()
    } else {
        vec![heading, Block::new(Role::Body, lines.concat())]
    }
}
