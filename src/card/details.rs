//! One decision in full, as a person opens it in private.

use super::{
    Audience, Block, Button, ButtonId, Card, Listed, Role, Span, View,
    decision::{author, buttons, origin, other_buttons, request_blocks, settler, terms, why_now},
    lists::{LABEL, ending},
    mention, plain,
};
use crate::domain::{Decision, Resolution, Source, Timestamp, text};

const HISTORY_LINES: usize = 12;

/// The question and the options as they were shown, who decided and why, and the history.
pub fn details(
    listed: &Listed,
    Audience {
        asked, headcount, ..
    }: &Audience,
    page: u32,
) -> Card {
    let decision = &listed.decision;
    let mut blocks = request_blocks(decision, *headcount);
    let mut controls = vec![Button::new(
        "‹ Pending",
        ButtonId::Go(View::Pending { page }),
    )];
    controls.splice(..0, other_buttons(decision, page));
    if decision.is_open() {
        blocks.splice(1..1, why_now(decision));
        controls.splice(..0, buttons(decision, page));
    } else {
        blocks.push(Block::new(Role::Title, ending(decision)));
        blocks.extend(
            decision
                .resolution
                .iter()
                .flat_map(|resolution| reasons(decision, resolution)),
        );
    }
    blocks.extend([history(decision), Block::controls(controls)]);
    blocks.extend(decision.is_open().then(|| terms(decision, asked)));
    blocks.push(origin(decision));
    Card {
        summary: listed.headline(),
        blocks,
        ..Card::default()
    }
}

fn reasons(decision: &Decision, resolution: &Resolution) -> Vec<Block> {
    let star = decision.request.star().map(|(number, _)| number);
    let why = resolution.note.as_deref().unwrap_or(match star {
        _ if resolution.source != Source::Person => "No person chose this here.",
        Some(_) if star == resolution.number => "It was the recommendation.",
        Some(_) => "No note was left. It was not the recommendation.",
        None => "No note was left.",
    });
    let line = |name: &str, text: &str| {
        Block::new(
            Role::Body,
            [Span::Italic(name.to_owned()), plain(format!(" {text}"))],
        )
    };
    let whole = resolution
        .custom
        .as_ref()
        .filter(|custom| **custom != resolution.brief());
    whole
        .map(|custom| line("In full:", custom))
        .into_iter()
        .chain([line("Why:", why)])
        .collect()
}

fn history(decision: &Decision) -> Block {
    let trail = &decision.trail;
    let asker = decision.asked_by.person().map_or_else(
        || {
            plain(if trail.plan.is_some() {
                "the planner"
            } else {
                "a pipeline"
            })
        },
        mention,
    );
    let mut entries: Vec<(Timestamp, Vec<Span>)> =
        vec![(decision.created_at, vec![plain("asked by "), asker])];
    entries.extend(trail.assignments.iter().map(|it| {
        (
            it.at,
            vec![
                plain("handed to "),
                mention(&it.to),
                plain(" by "),
                mention(&it.by),
            ],
        )
    }));
    entries.extend(trail.discussion.iter().map(|it| {
        (
            it.at,
            vec![
                author(&it.by, None),
                plain(format!(
                    ": {}",
                    text::shorten(&text::one_line(&it.text), LABEL)
                )),
            ],
        )
    }));
    entries.extend(trail.rounds.iter().map(|past| {
        let answer = past.resolution.iter().flat_map(|it| {
            [
                vec![plain(format!(": {}, ", text::shorten(&it.brief(), LABEL)))],
                settler(it),
            ]
            .concat()
        });
        (
            past.at,
            [plain(format!("round {} {}", past.round, past.ended))]
                .into_iter()
                .chain(answer)
                .collect(),
        )
    }));
    entries.extend(
        decision
            .settled_at
            .map(|at| (at, vec![plain(decision.state.as_str())])),
    );
    entries.extend(
        decision
            .picked_up_at
            .map(|at| (at, vec![plain("picked up by the pipeline")])),
    );
    entries.sort_by_key(|(at, _)| *at);
    let skipped = entries.len().saturating_sub(HISTORY_LINES);
    let heading = if skipped == 0 {
        "History".to_owned()
    } else {
        format!("History, after {skipped} earlier entries")
    };
    let lines = entries
        .into_iter()
        .skip(skipped)
        .flat_map(|(at, what)| [vec![plain("\n"), Span::Time(at), plain(" — ")], what].concat());
    Block::new(
        Role::Title,
        [Span::Italic(heading)]
            .into_iter()
            .chain(lines)
            .collect::<Vec<_>>(),
    )
}
