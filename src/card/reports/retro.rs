//! A retro, which is also a finished run's summary.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{
    card::layout::{Block, Card, Span, bold, plain},
    domain::{Agreements, Results, Retro, text},
};

/// How many agents, phases or categories a message lists.
pub const GROUPS_IN_CHAT: usize = 6;
const NAME: usize = 40;

/// `most` is how many agents, phases or categories it lists.
pub fn report(retro: &Retro, most: usize) -> Card {
    let mut title = "🔎 Retro".to_owned();
    if let Some(run) = &retro.run {
        title += &format!(" · run {run}");
    }
    if let Some(project) = &retro.project {
        title += &format!(" · project {project}");
    }
    Card::titled(title, blocks(retro, most))
}

pub fn run_summary(retro: &Retro) -> Card {
    let run = retro.run.as_deref().unwrap_or_default();
    Card::titled(
        format!("🏁 The run {run} has finished"),
        blocks(retro, GROUPS_IN_CHAT),
    )
}

fn blocks(retro: &Retro, most: usize) -> Vec<Block> {
    let mut scope = vec![plain(format!(
        "Decisions: {} · approvals among them: {}",
        retro.decisions, retro.approvals
    ))];
    if retro.imported > 0 {
        scope.push(plain(format!(" · imported: {}", retro.imported)));
    }
    match retro.since {
        Some(since) => scope.extend([plain(" · answered since "), Span::Time(since)]),
        None => scope.push(plain(format!(" · still open: {}", retro.open))),
    }
    let mut blocks = vec![Block::small_print(scope)];
    if retro.answers.total() == 0 {
        blocks.push(Block::body([plain("No choice has been answered.")]));
        return blocks;
    }
    blocks.extend([
        line("Recommendations", counts(&retro.answers)),
        Block::title([bold("How they turned out")]),
        line("Accepted", results(&retro.outcomes.accepted)),
        line("Overridden", results(&retro.outcomes.overridden)),
        line("Custom", results(&retro.outcomes.custom)),
    ]);
    blocks.extend(groups("By agent", &retro.by_agent, most));
    blocks.extend(groups("By phase", &retro.by_phase, most));
    blocks.extend(groups("By category", &retro.by_category, most));
    blocks
}

fn groups(name: &str, groups: &BTreeMap<String, Agreements>, most: usize) -> Vec<Block> {
    let title = if groups.len() > most {
        format!("{name}, the {most} largest of {}", groups.len())
    } else {
        name.to_owned()
    };
    let mut largest: Vec<(&String, &Agreements)> = groups.iter().collect();
    largest.sort_by_key(|(_, agreements)| Reverse(agreements.total()));
    let mut blocks = vec![Block::title([bold(title)])];
    for (name, agreements) in largest.into_iter().take(most) {
        blocks.push(line(name, counts(agreements)));
    }
    blocks
}

fn line(name: &str, value: String) -> Block {
    Block::body([bold(text::shorten(name, NAME)), plain(format!(": {value}"))])
}

fn counts(agreements: &Agreements) -> String {
    let mut text = format!(
        "{} accepted · {} overridden · {} custom",
        agreements.accepted, agreements.overridden, agreements.custom
    );
    if agreements.no_recommendation > 0 {
        text += &format!(" · {} with no ★", agreements.no_recommendation);
    }
    if agreements.automatic > 0 {
        text += &format!(" · {} automatic", agreements.automatic);
    }
    text
}

fn results(results: &Results) -> String {
    let Results {
        ok,
        failed,
        unknown,
    } = *results;
    let reported = ok + failed;
    // Adding half of the divisor rounds to the nearest percent.
    match (100 * ok + reported / 2).checked_div(reported) {
        Some(percent) => format!(
            "{ok} worked · {failed} failed · {unknown} unknown ({percent}% of those reported worked)"
        ),
        None if unknown == 0 => "none".to_owned(),
        None => format!("{unknown} unknown, as no outcome was reported"),
    }
}
