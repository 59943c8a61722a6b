//! One decision in full, as a person opens it in private.

use super::{
    askers,
    audience::Audience,
    controls,
    lists::{LABEL, Listed, ending},
    message::{add_relatives, run_finished, tapped},
    people::{author, settler},
    request, small_print, standing,
};
use crate::{
    card::{
        buttons::{ButtonId, Location, Spot, View},
        layout::{Block, Button, Card, Span, italic, mention, plain},
    },
    domain::{Decision, Resolution, Source, Timestamp, text},
};

const HISTORY_LINES: usize = 12;

/// The question and the options as they were shown, who decided and why, and the history.
/// `spot` is where in the queue the person came from.
pub fn details(listed: &Listed, audience: &Audience, spot: Spot) -> Card {
    let decision = &listed.decision;
    if let Some(card) = tapped(decision) {
        return card;
    }
    let location = Location::Opened(spot);
    let mut blocks = request::blocks(decision, audience);
    let mut buttons = Vec::new();
    if decision.is_open() {
        blocks.splice(1..1, audience.askers.lead_ins(decision));
        blocks.extend(standing::offer(decision, audience.askers.are_several()));
        if let Some(why) = request::why_now(decision) {
            blocks.insert(1, why);
        }
        blocks.splice(1..1, run_finished(decision, audience.tally));
        add_relatives(decision, audience, &mut blocks, &mut buttons);
        let answers = controls::answers_beside(decision, &audience.files, location);
        blocks.push(Block::controls(controls::noting(answers, &audience.askers)));
    } else {
        blocks.splice(1..1, askers::lead_in(decision));
        blocks.push(Block::title(ending(decision)));
        blocks.extend(standing::given(decision));
        if let Some(resolution) = decision.resolution() {
            blocks.extend(reasons(decision, resolution));
        }
    }
    buttons.extend(controls::others(decision, location));
    buttons.push(Button::new("‹ List", ButtonId::Go(View::Pending(spot))));
    blocks.push(Block::controls(controls::noting(buttons, &audience.askers)));
    blocks.push(history(decision));
    if decision.is_open() {
        blocks.push(small_print::terms(decision, &audience.asked));
    }
    blocks.push(small_print::origin(decision));
    Card::new(listed.headline(), blocks)
}

fn reasons(decision: &Decision, resolution: &Resolution) -> Vec<Block> {
    let line = |name: &str, text: &str| Block::body([italic(name), plain(format!(" {text}"))]);
    let mut blocks = Vec::new();
    if let Some(custom) = &resolution.custom
        && *custom != resolution.brief()
    {
        blocks.push(line("In full:", custom));
    }
    if let Some(amended) = &resolution.amended {
        blocks.push(Block::body([
            italic("Approved as edited:\n"),
            Span::Listing(amended.clone()),
        ]));
    }
    let starred = decision.request().star().map(|(number, _)| number);
    let why = if let Some(note) = &resolution.note {
        note.as_str()
    } else if resolution.source == Source::Precedent {
        "Its asker took it for the same decision."
    } else if resolution.source == Source::Standing {
        "A standing approval covered it."
    } else if resolution.source != Source::Person {
        "No person chose this here."
    } else if starred.is_none() {
        "No note was left."
    } else if starred == resolution.number {
        "It was the recommendation."
    } else {
        "No note was left. It was not the recommendation."
    };
    blocks.push(line("Why:", why));
    blocks
}

fn history(decision: &Decision) -> Block {
    let mut entries = history_entries(decision);
    entries.sort_by_key(|(at, _)| *at);
    let skipped = entries.len().saturating_sub(HISTORY_LINES);
    if let [(asked_at, _)] = entries.as_slice() {
        return Block::small_print([plain("Asked "), Span::Time(*asked_at)]);
    }
    let mut spans = match skipped {
        0 => vec![italic("History")],
        _ => vec![italic(format!("History, after {skipped} earlier entries"))],
    };
    for (at, what) in entries.into_iter().skip(skipped) {
        spans.extend([plain("\n"), Span::Time(at), plain(" — ")]);
        spans.extend(what);
    }
    Block::title(spans)
}

/// Everything that has happened to the decision, in no order.
fn history_entries(decision: &Decision) -> Vec<(Timestamp, Vec<Span>)> {
    let asker = match decision.asker().person() {
        Some(person) => mention(person),
        None if decision.plan().is_some() => plain("the planner"),
        None => plain(decision.request().agent.as_deref().unwrap_or("a pipeline")),
    };
    let mut entries = vec![(decision.created_at(), vec![plain("asked by "), asker])];
    for assignment in decision.assignments() {
        let what = vec![
            plain("handed to "),
            mention(&assignment.to),
            plain(" by "),
            mention(&assignment.by),
        ];
        entries.push((assignment.at, what));
    }
    for remark in decision.discussion() {
        let said = text::excerpt(&text::one_line(&remark.text), LABEL);
        let what = vec![author(&remark.by, None), plain(format!(": {said}"))];
        entries.push((remark.at, what));
    }
    for past in decision.past_rounds() {
        let mut what = vec![plain(format!("round {} {}", past.round, past.ended))];
        if let Some(resolution) = &past.resolution {
            let answer = text::excerpt(&resolution.brief(), LABEL);
            what.push(plain(format!(": {answer}, ")));
            what.extend(settler(resolution));
        }
        entries.push((past.at, what));
    }
    if let Some(at) = decision.settled_at() {
        entries.push((at, vec![plain(decision.state().as_str())]));
    }
    if let Some(at) = decision.picked_up_at() {
        entries.push((at, vec![plain("picked up by the pipeline")]));
    }
    entries
}
