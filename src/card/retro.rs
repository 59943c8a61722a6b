//! A retro, which is also a finished run's summary.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{Block, Card, Role, Span, lists::titled, plain};
use crate::domain::{Agreements, Results, Retro, text};

/// How many agents, phases or categories a message lists.
pub const GROUPS_IN_CHAT: usize = 6;
const NAME: usize = 40;

fn counts(it: &Agreements) -> String {
    let others = [
        (it.no_recommendation, "with no ★"),
        (it.automatic, "automatic"),
    ];
    let others: String = others
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, name)| format!(" · {count} {name}"))
        .collect();
    format!(
        "{} accepted · {} overridden · {} custom{others}",
        it.accepted, it.overridden, it.custom
    )
}

fn results(
    &Results {
        ok,
        failed,
        unknown,
    }: &Results,
) -> String {
    match (100 * ok + (ok + failed) / 2).checked_div(ok + failed) {
        Some(percent) => {
            format!(
                "{ok} worked · {failed} failed · {unknown} unknown ({percent}% of those reported worked)"
            )
        }
        None if unknown == 0 => "none".to_owned(),
        None => format!("{unknown} unknown, as no outcome was reported"),
    }
}

fn heading(name: &str) -> Block {
    Block::new(Role::Title, [Span::Bold(name.to_owned())])
}

fn line(name: &str, value: String) -> Block {
    Block::new(
        Role::Body,
        [
            Span::Bold(text::shorten(name, NAME)),
            plain(format!(": {value}")),
        ],
    )
}

fn groups(name: &str, groups: &BTreeMap<String, Agreements>, most: usize) -> Vec<Block> {
    let mut largest: Vec<(&String, &Agreements)> = groups.iter().collect();
    largest.sort_by_key(|(_, it)| Reverse(it.total()));
    let title = if groups.len() > most {
        format!("{name}, the {most} largest of {}", groups.len())
    } else {
        name.to_owned()
    };
    [heading(&title)]
        .into_iter()
        .chain(
            largest
                .into_iter()
                .take(most)
                .map(|(name, it)| line(name, counts(it))),
        )
        .collect()
}

pub fn report(retro: &Retro, most: usize) -> Card {
    let named = [("run", &retro.run), ("project", &retro.project)];
    let of: String = named
        .iter()
        .filter_map(|(what, name)| Some(format!(" · {what} {}", name.as_ref()?)))
        .collect();
    titled(format!("🔎 Retro{of}"), blocks(retro, most))
}

pub fn run_summary(retro: &Retro) -> Card {
    titled(
        format!(
            "🏁 The run {} has finished",
            retro.run.as_deref().unwrap_or_default()
        ),
        blocks(retro, GROUPS_IN_CHAT),
    )
}

fn blocks(retro: &Retro, most: usize) -> Vec<Block> {
    let Retro {
        decisions,
        approvals,
        open,
        outcomes,
        ..
    } = retro;
    let mut scope = vec![plain(format!(
        "Decisions: {decisions} · approvals among them: {approvals}"
    ))];
    scope.extend(
        retro
            .since
            .map_or(vec![plain(format!(" · still open: {open}"))], |since| {
                vec![plain(" · answered since "), Span::Time(since)]
            }),
    );
    let mut blocks = vec![Block::new(Role::SmallPrint, scope)];
    if retro.answers.total() == 0 {
        blocks.push(Block::new(
            Role::Body,
            [plain("No choice has been answered.")],
        ));
        return blocks;
    }
    blocks.extend([
        line("Recommendations", counts(&retro.answers)),
        heading("How they turned out"),
        line("Accepted", results(&outcomes.accepted)),
        line("Overridden", results(&outcomes.overridden)),
        line("Custom", results(&outcomes.custom)),
    ]);
    let by = [
        ("By agent", &retro.by_agent),
        ("By phase", &retro.by_phase),
        ("By category", &retro.by_category),
    ];
    blocks.extend(
        by.into_iter()
            .flat_map(|(name, all)| groups(name, all, most)),
    );
    blocks
}
