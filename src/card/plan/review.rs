//! The revision that is up for launch.

use super::parts::{Status, button, labelled, line, long, short};
use super::{jobs, summary};
use crate::{
    card::{
        buttons::Move,
        layout::{Block, Card, Tone, bold, plain, say},
    },
    domain::plans::{Item, ItemState, Nature, NoteKind, Plan, Section, Stage, When, WorkerOffer},
};

const SECTIONS: [(Section, &str); 6] = [
    (Section::Outcome, "Outcome"),
    (Section::Scope, "Scope"),
    (Section::NonGoals, "Limits"),
    (Section::Delivery, "Delivery"),
    (Section::Connections, "Connections"),
    (Section::Approvals, "Approvals"),
];

pub(super) const NOTES: [(NoteKind, &str); 3] = [
    (NoteKind::Finding, "Findings"),
    (NoteKind::Risk, "Risks"),
    (NoteKind::Question, "Open questions"),
];

pub fn review(plan: &Plan, workers: &[WorkerOffer]) -> Card {
    let mut blocks = Vec::new();
    for (section, name) in SECTIONS {
        blocks.extend(bullets(name, answers_in(plan, section)));
    }
    blocks.extend(bullets("Research", answers_of(plan, Nature::Research)));
    blocks.extend(bullets("Still open", gaps(plan)));
    let mut risks = answers_of(plan, Nature::Risk);
    risks.extend(open_notes(plan, NoteKind::Risk));
    blocks.extend(bullets("Risks", risks));
    blocks.extend(preflight(plan, workers));
    if plan.state != Stage::Planning || !plan.is_ready() || plan.working || plan.failure.is_some() {
        blocks.push(Block::small_print(Status::of(plan).happening));
    }

    let revision = plan.revision;
    let may_launch = plan.is_ready() && plan.state != Stage::Launched;
    if may_launch {
        blocks.push(Block::controls(vec![
            button(plan, "Start now", Move::Choose(revision, When::Now)).highlighted(),
            button(plan, "Schedule…", Move::Schedule(revision)),
            button(plan, "Park", Move::Choose(revision, When::Park)),
            button(plan, "Read the brief", Move::Read(0)),
        ]));
    }
    let title = format!("🚦 The plan {}: {}", plan.id, short(&plan.goal));
    Card {
        tone: if may_launch {
            Tone::Waiting
        } else {
            Tone::Plain
        },
        ..Card::titled(title, blocks)
    }
}

/// For a terminal, where a launch is confirmed by its revision.
pub fn review_with_revision(plan: &Plan, workers: &[WorkerOffer]) -> Card {
    let mut card = review(plan, workers);
    card.blocks.push(summary::small_print(plan));
    card
}

fn preflight(plan: &Plan, workers: &[WorkerOffer]) -> Option<Block> {
    let mut spans = Vec::new();
    if plan.launch_job().is_none_or(|job| job.taken.is_none()) {
        spans.extend(jobs::preflight(plan, workers));
    }
    for line in answers_in(plan, Section::Preflight) {
        spans.push(plain(format!("\n• {line}")));
    }
    if spans.is_empty() {
        return None;
    }
    spans.insert(0, bold("Preflight:"));
    // It is a title, since titles are the last to be cut.
    Some(Block::title(spans))
}

fn bullets(name: &str, lines: Vec<String>) -> Option<Block> {
    let spans = lines.iter().map(|line| plain(format!("\n• {line}")));
    (!lines.is_empty()).then(|| labelled(name, spans))
}

fn answer(item: &Item) -> Option<String> {
    let answer = long(item.standing_answer()?.resolution.text());
    let mut line = format!("{}: {answer}", item.requirement.title);
    if item.state == ItemState::Inferred {
        line += " (inferred)";
    }
    Some(line)
}

/// Risks and research are left out, since they have lists of their own.
fn answers_in(plan: &Plan, section: Section) -> Vec<String> {
    let mut lines = Vec::new();
    for item in &plan.contents.items {
        let is_listed_apart = matches!(item.requirement.nature, Nature::Risk | Nature::Research);
        if item.requirement.section == section && !is_listed_apart {
            lines.extend(answer(item));
        }
    }
    lines
}

fn answers_of(plan: &Plan, nature: Nature) -> Vec<String> {
    let items = plan.contents.items.iter();
    items
        .filter(|item| item.requirement.nature == nature)
        .filter_map(answer)
        .collect()
}

/// What is unanswered, in conflict, or noted as an open question.
fn gaps(plan: &Plan) -> Vec<String> {
    let items = &plan.contents.items;
    let mut lines = Vec::new();
    for item in items {
        if item.standing_answer().is_none() && item.state != ItemState::Retained {
            lines.push(line(item, long));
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

pub(super) fn conflict(item: &Item) -> String {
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

pub fn outdated(plan: &Plan) -> Card {
    say(&format!(
        "{} was ready to start here, and has been changed since.",
        plan.id
    ))
}
