//! The revision that is up for launch, and the whole plan as a document.

use super::{Move, button, labelled, line, routing, short, status};
use crate::{
    card::{Block, Button, Card, Role, Span, Tone, lists::titled, notice, plain},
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

fn listed(name: &str, lines: impl IntoIterator<Item = String>) -> Block {
    let lines: Vec<Span> = lines
        .into_iter()
        .map(|line| plain(format!("\n• {line}")))
        .collect();
    labelled(
        name,
        if lines.is_empty() {
            vec![plain("none recorded")]
        } else {
            lines
        },
    )
}

fn conflict(item: &Item) -> String {
    let claims: Vec<String> = item
        .conflict
        .iter()
        .map(|claim| format!("{} says: {}", claim.source, claim.says))
        .collect();
    format!(
        "{} is in conflict{}. {}",
        item.requirement.title,
        if item.conflict_resolved {
            ", now resolved"
        } else {
            ""
        },
        claims.join("; ")
    )
}

pub fn review(plan: &Plan) -> Card {
    let contents = &plan.contents;
    let answer = |item: &Item| {
        let inferred = if item.state == ItemState::Inferred {
            " (inferred)"
        } else {
            ""
        };
        Some(format!(
            "{}: {}{inferred}",
            item.requirement.title,
            short(item.standing_answer()?.resolution.text())
        ))
    };
    let of = |section: Section| {
        contents
            .items
            .iter()
            .filter(move |it| {
                it.requirement.section == section && it.requirement.nature != Nature::Risk
            })
            .filter_map(answer)
    };
    let notes = |kind: NoteKind| contents.open_notes(kind).map(|note| note.text.clone());
    let unsettled = contents
        .items
        .iter()
        .filter(|it| it.standing_answer().is_none() && it.state != ItemState::Retained)
        .map(|it| line(it, short));
    let conflicts = contents
        .items
        .iter()
        .filter(|it| it.is_in_conflict())
        .map(conflict);
    let current = contents
        .current_gate()
        .and_then(|gate| contents.gates.iter().position(|it| it == gate));
    let before_launch = contents
        .gates
        .split_inclusive(|gate| gate == LAUNCH)
        .next()
        .unwrap_or_default()
        .iter()
        .enumerate();
    let gates = before_launch.map(|(at, gate)| {
        format!(
            "{} {gate}",
            if current.is_none_or(|current| at < current) {
                "✓"
            } else {
                "✗"
            }
        )
    });
    let gates = format!("Gates: {}", gates.collect::<Vec<_>>().join(", "));

    let mut blocks: Vec<Block> = SECTIONS
        .into_iter()
        .map(|(section, name)| listed(name, of(section)))
        .collect();
    blocks.extend([
        listed(
            "Gaps",
            unsettled.chain(conflicts).chain(notes(NoteKind::Question)),
        ),
        listed(
            "Risks",
            contents
                .items
                .iter()
                .filter(|it| it.requirement.nature == Nature::Risk)
                .filter_map(answer)
                .chain(notes(NoteKind::Risk)),
        ),
        listed(
            "Preflight",
            [gates].into_iter().chain(of(Section::Preflight)),
        ),
        Block::new(Role::SmallPrint, status(plan).0),
    ]);
    let is_open = plan.is_ready() && plan.state != Stage::Launched;
    let choices = [
        Button {
            primary: true,
            ..button(plan, "Start now", Move::Choose(plan.revision, When::Now))
        },
        button(plan, "Schedule…", Move::Schedule(plan.revision)),
        button(plan, "Park", Move::Choose(plan.revision, When::Park)),
        button(plan, "Index", Move::Index(0)),
    ];
    blocks.push(Block::controls(
        choices.into_iter().filter(|_| is_open).collect(),
    ));
    let tone = if is_open { Tone::Waiting } else { Tone::Plain };
    Card {
        tone,
        ..titled(
            format!(
                "🚦 {}, revision {}: {}",
                plan.id,
                plan.revision,
                short(&plan.goal)
            ),
            blocks,
        )
    }
}

pub fn outdated(plan: &Plan, revision: u32) -> Card {
    notice::say(&format!(
        "Revision {revision} of {} was ready to launch, and has been changed since.",
        plan.id
    ))
}

pub fn whole(plan: &Plan, routings: &Routings) -> Card {
    let contents = &plan.contents;
    let mut blocks = vec![
        Block::new(Role::SmallPrint, status(plan).0),
        routing(routings),
    ];
    let mut section = |name: String, lines: Vec<String>| {
        blocks.extend((!lines.is_empty()).then(|| Block::new(Role::Title, [Span::Bold(name)])));
        blocks.extend(
            lines
                .into_iter()
                .map(|line| Block::new(Role::Body, [plain(line)])),
        );
    };
    for gate in &contents.gates {
        let item = |it: &Item| format!("{}: {}", it.key(), line(it, str::to_owned));
        section(
            format!("Gate: {gate}"),
            contents
                .items
                .iter()
                .filter(|it| it.gate == *gate)
                .map(item)
                .collect(),
        );
    }
    section(
        "Conflicts".to_owned(),
        contents
            .items
            .iter()
            .filter(|it| !it.conflict.is_empty())
            .map(conflict)
            .collect(),
    );
    for (kind, name) in [
        (NoteKind::Finding, "Findings"),
        (NoteKind::Risk, "Risks"),
        (NoteKind::Question, "Open questions"),
    ] {
        let notes = contents.notes.iter().filter(|note| note.kind == kind);
        section(
            name.to_owned(),
            notes
                .map(|note| format!("{}{}", note.text, if note.open { "" } else { " (closed)" }))
                .collect(),
        );
    }
    contents.artifacts.iter().for_each(|draft| {
        section(
            format!("Artifact: {}", draft.name),
            vec![draft.text.clone()],
        )
    });
    section(
        "Sources".to_owned(),
        contents
            .sources
            .iter()
            .map(|source| source.name.clone())
            .collect(),
    );
    titled(
        format!("{}, revision {}: {}", plan.id, plan.revision, plan.goal),
        blocks,
    )
}
