//! The whole plan as a document: for its export, and as a worker's brief.

use super::{
    parts::{Status, line, routing},
    review::{NOTES, conflict},
};
use crate::{
    card::layout::{Block, Card, bold, plain},
    domain::plans::{Plan, Routings},
};

/// Everything in the plan, uncut.
pub fn whole(plan: &Plan, routings: &Routings) -> Card {
    let mut blocks = vec![
        Block::small_print(Status::of(plan).happening),
        routing(routings),
    ];
    blocks.extend(chapters(plan));
    let title = format!("{}, revision {}: {}", plan.id, plan.revision, plan.goal);
    Card::titled(title, blocks)
}

/// What a worker's command is given: its task, and the plan. `research` is an item's key.
pub fn brief(plan: &Plan, research: Option<&str>) -> Card {
    let task = match research.and_then(|key| plan.contents.item(key)) {
        Some(item) => format!(
            "Research this for the plan below, and print what you find, with the conclusion first. Build nothing. {}",
            line(item, str::to_owned)
        ),
        None => "Carry out the plan below. Each item begins with its key. If you ask yourcall under that key, you get the planned \
                 answer at once. Ask about anything else that matters and is not settled here."
            .to_owned(),
    };
    let mut blocks = vec![Block::small_print([plain(task)])];
    if research.is_none() {
        if plan.has_another_try() {
            blocks.push(Block::small_print([plain(
                "An earlier try may have done a part of this. Look at what is there before you begin.",
            )]));
        }
        blocks.extend(chapter("Research", research_lines(plan)));
    }
    blocks.extend(chapters(plan));
    Card::titled(&plan.goal, blocks)
}

fn research_lines(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    for (item, found) in plan.accepted_research() {
        lines.push(match found {
            Some(found) => format!("{}. A worker found: {found}", item.requirement.title),
            None => format!(
                "Not done yet, so do it before you build: {}",
                line(item, str::to_owned)
            ),
        });
    }
    lines
}

fn chapters(plan: &Plan) -> Vec<Block> {
    let contents = &plan.contents;
    let mut blocks = Vec::new();
    for gate in &contents.gates {
        let items = contents.items.iter().filter(|item| item.gate == *gate);
        let lines = items.map(|item| format!("{}: {}", item.key(), line(item, str::to_owned)));
        blocks.extend(chapter(&format!("Gate: {gate}"), lines));
    }
    let contested = contents
        .items
        .iter()
        .filter(|item| !item.conflict.is_empty());
    blocks.extend(chapter("Conflicts", contested.map(conflict)));
    for (kind, name) in NOTES {
        let notes = contents.notes.iter().filter(|note| note.kind == kind);
        let lines = notes.map(|note| {
            let closed = if note.open { "" } else { " (closed)" };
            format!("{}{closed}", note.text)
        });
        blocks.extend(chapter(name, lines));
    }
    for draft in &contents.artifacts {
        blocks.extend(chapter(
            &format!("Artifact: {}", draft.name),
            [draft.text.clone()],
        ));
    }
    let sources = contents.sources.iter().map(|source| source.name.clone());
    blocks.extend(chapter("Sources", sources));
    blocks
}

/// The lines under a heading, or nothing if there are none.
fn chapter(name: &str, lines: impl IntoIterator<Item = String>) -> Vec<Block> {
    let mut blocks: Vec<Block> = lines
        .into_iter()
        .map(|line| Block::body([plain(line)]))
        .collect();
    if !blocks.is_empty() {
        blocks.insert(0, Block::title([bold(name)]));
    }
    blocks
}
