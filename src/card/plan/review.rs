//! The revision that is up for launch, and the whole plan as a document.

use super::parts::{Status, button, labelled, line, routing, short};
use crate::{
    card::{
        buttons::Move,
        layout::{Block, Card, Tone, bold, plain, say},
    },
    domain::plans::{
        Item, ItemState, LAUNCH, Nature, NoteKind, Plan, Routings, Section, Stage, When,
    },
};

const SECTIONS: [(Section, &str); 6] = [
    (Section::Outcome, "Outcome"),
    (Section::Scope, "Scope"),
    (Section::NonGoals, "Non-goals"),
    (Section::Delivery, "Delivery"),
    (Section::Connections, "Connections"),
    (Section::Approvals, "Approvals"),
];

const NOTES: [(NoteKind, &str); 3] = [
    (NoteKind::Finding, "Findings"),
    (NoteKind::Risk, "Risks"),
    (NoteKind::Question, "Open questions"),
];

pub fn review(plan: &Plan) -> Card {
    let mut blocks = Vec::new();
    for (section, name) in SECTIONS {
        blocks.push(bullets(name, answers_in(plan, section)));
    }
    blocks.push(bullets("Gaps", gaps(plan)));
    blocks.push(bullets("Risks", risks(plan)));
    let mut preflight = vec![gates(plan)];
    preflight.extend(answers_in(plan, Section::Preflight));
    blocks.push(bullets("Preflight", preflight));
    blocks.push(Block::small_print(Status::of(plan).happening));

    let revision = plan.revision;
    let may_launch = plan.is_ready() && plan.state != Stage::Launched;
    if may_launch {
        blocks.push(Block::controls(vec![
            button(plan, "Start now", Move::Choose(revision, When::Now)).highlighted(),
            button(plan, "Schedule…", Move::Schedule(revision)),
            button(plan, "Park", Move::Choose(revision, When::Park)),
            button(plan, "Index", Move::Index(0)),
        ]));
    }
    let title = format!("🚦 {}, revision {revision}: {}", plan.id, short(&plan.goal));
    Card {
        tone: if may_launch {
            Tone::Waiting
        } else {
            Tone::Plain
        },
        ..Card::titled(title, blocks)
    }
}

fn bullets(name: &str, lines: Vec<String>) -> Block {
    if lines.is_empty() {
        return labelled(name, [plain("none recorded")]);
    }
    labelled(name, lines.iter().map(|line| plain(format!("\n• {line}"))))
}

fn answer(item: &Item) -> Option<String> {
    let answer = short(item.standing_answer()?.resolution.text());
    let mut line = format!("{}: {answer}", item.requirement.title);
    if item.state == ItemState::Inferred {
        line += " (inferred)";
    }
    Some(line)
}

/// Risks are left out, since they have a list of their own.
fn answers_in(plan: &Plan, section: Section) -> Vec<String> {
    let mut lines = Vec::new();
    for item in &plan.contents.items {
        if item.requirement.section == section && item.requirement.nature != Nature::Risk {
            lines.extend(answer(item));
        }
    }
    lines
}

fn risks(plan: &Plan) -> Vec<String> {
    let items = plan.contents.items.iter();
    let risks = items.filter(|item| item.requirement.nature == Nature::Risk);
    let mut lines: Vec<String> = risks.filter_map(answer).collect();
    lines.extend(open_notes(plan, NoteKind::Risk));
    lines
}

/// What is unanswered, in conflict, or noted as an open question.
fn gaps(plan: &Plan) -> Vec<String> {
    let items = &plan.contents.items;
    let mut lines = Vec::new();
    for item in items {
        if item.standing_answer().is_none() && item.state != ItemState::Retained {
            lines.push(line(item, short));
        }
    }
    lines.extend(
        items
            .iter()
            .filter(|item| item.is_in_conflict())
            .map(conflict),
    );
    lines.extend(open_notes(plan, NoteKind::Question));
    lines
}

fn open_notes(plan: &Plan, kind: NoteKind) -> Vec<String> {
    plan.contents
        .open_notes(kind)
        .map(|note| note.text.clone())
        .collect()
}

/// The gates up to the launch, each marked as passed or not.
fn gates(plan: &Plan) -> String {
    let current = plan.contents.current_gate();
    let mut mark = "✓";
    let mut marked = Vec::new();
    for gate in &plan.contents.gates {
        if current.is_some_and(|current| gate == current) {
            mark = "✗";
        }
        marked.push(format!("{mark} {gate}"));
        if gate == LAUNCH {
            break;
        }
    }
    format!("Gates: {}", marked.join(", "))
}

fn conflict(item: &Item) -> String {
    let claims: Vec<String> = item
        .conflict
        .iter()
        .map(|claim| format!("{} says: {}", claim.source, claim.says))
        .collect();
    let resolved = if item.conflict_resolved {
        ", now resolved"
    } else {
        ""
    };
    let title = &item.requirement.title;
    format!("{title} is in conflict{resolved}. {}", claims.join("; "))
}

pub fn outdated(plan: &Plan, revision: u32) -> Card {
    say(&format!(
        "Revision {revision} of {} was ready to launch, and has been changed since.",
        plan.id
    ))
}

/// Everything in the plan, uncut.
pub fn whole(plan: &Plan, routings: &Routings) -> Card {
    let contents = &plan.contents;
    let mut blocks = vec![
        Block::small_print(Status::of(plan).happening),
        routing(routings),
    ];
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
    let title = format!("{}, revision {}: {}", plan.id, plan.revision, plan.goal);
    Card::titled(title, blocks)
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
