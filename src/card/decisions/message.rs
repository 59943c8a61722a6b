//! The card of a decision in its channel, open or settled.

use super::{
    approval,
    audience::{Audience, Resemblance, Tally},
    controls, files, joiners,
    people::{author, settler},
    request, rerun, small_print, standing,
    verdict::Verdict,
};
use crate::{
    card::{
        buttons::Location,
        layout::{Block, Button, Card, Span, Tone, bold, italic, plain, say},
    },
    domain::{Decision, Resolution, Source, text},
};

pub fn decision(decision: &Decision, audience: &Audience) -> Card {
    if let Some(card) = tapped(decision) {
        card
    } else if decision.is_open() {
        question(decision, audience)
    } else {
        outcome(decision, audience)
    }
}

/// The card while its answer can be undone. None if it has no such answer.
pub(super) fn tapped(decision: &Decision) -> Option<Card> {
    let tap = decision.tap()?;
    let counted = decision.as_if_counted();
    let words = Verdict::of(&counted).words;
    let question = &decision.request().question;
    let mut blocks = vec![
        Block::title([plain(format!("⏳ {question}\n")), bold(&words)])
            .with_buttons(Vec::from_iter(controls::undo(decision))),
        Block::small_print([
            plain(format!("{} · chosen by ", decision.id())),
            Span::Mention(tap.by.id.clone(), tap.by.display_name()),
            plain(". It counts in a moment."),
        ]),
    ];
    blocks.splice(1..1, approval::command(&counted));
    Some(Card::new(
        format!("{}: {question} — {words}", decision.id()),
        blocks,
    ))
}

/// Says so if no pipeline waits for the answer any more.
pub(super) fn run_finished(decision: &Decision, tally: Tally) -> Option<Block> {
    if !decision.is_run_finished() || tally.in_finished_runs < tally.waiting {
        return None;
    }
    Some(Block::title([plain(
        "🏁 Its run has finished, so nothing waits for this answer.",
    )]))
}

/// An open card.
pub fn question(decision: &Decision, audience: &Audience) -> Card {
    let request = decision.request();
    let mut blocks = request::blocks(decision, audience);
    // A command is the question, so it comes before what the agents said.
    let after = if approval::is_of_a_command(request) {
        2
    } else {
        1
    };
    blocks.splice(after..after, audience.askers.lead_ins(decision));
    if let Some(why) = request::why_now(decision) {
        blocks.insert(1, why);
    }
    blocks.splice(1..1, run_finished(decision, audience.tally));
    if request.options.is_empty() {
        blocks.push(Block::body([italic("Press Custom… to write your answer.")]));
    }
    if request.multiple {
        blocks.push(Block::body([italic("To choose several, press Custom….")]));
    }
    blocks.extend(
        audience
            .rerun
            .iter()
            .filter_map(|asked| rerun::block(decision, asked)),
    );
    let answers = controls::answers_beside(decision, &audience.files, Location::CARD);
    let mut buttons = controls::others(decision, Location::CARD);
    add_relatives(decision, audience, &mut blocks, &mut buttons);
    blocks.extend(standing::offer(decision, audience.askers.are_several()));
    blocks.push(Block::controls(controls::noting(answers, &audience.askers)));
    blocks.push(Block::controls(controls::noting(buttons, &audience.askers)));
    blocks.push(small_print::terms(decision, &audience.asked));
    let mut origin = small_print::origin(decision);
    let waiting = audience.tally.waiting;
    if audience.askers.are_several() {
        origin = small_print::shared_origin(decision);
    } else if waiting > 1 {
        origin.spans.push(plain(format!(" · {waiting} waiting")));
    }
    blocks.push(origin);

    let mut ping = audience.asked.ping();
    ping.extend(decision.assignee().cloned());
    Card {
        ping,
        has_thread: true,
        tone: Tone::Waiting,
        ..Card::new(format!("{}: {}", decision.id(), request.question), blocks)
    }
}

/// Adds the settled decisions that an open one resembles, and the questions that have joined it.
pub(super) fn add_relatives(
    decision: &Decision,
    audience: &Audience,
    blocks: &mut Vec<Block>,
    buttons: &mut Vec<Button>,
) {
    for Resemblance { hint, url } in &audience.similar {
        let mut spans = vec![plain(format!(
            "🕘 You chose {} for {}, “{}”",
            hint.answer, hint.id, hint.question
        ))];
        if let Some(address) = url.clone() {
            let label = "See it".to_owned();
            spans.extend([plain(" "), Span::Jump { label, address }]);
        }
        blocks.push(Block::body(spans));
    }
    let waiting = audience.askers.waiting_joiners();
    if !waiting.is_empty() && !decision.is_joiner() {
        blocks.extend(joiners::waiting(&waiting));
        buttons.push(joiners::split_button(decision));
    }
}

/// A settled card: what, who, and whether the pipeline has it.
pub fn outcome(decision: &Decision, audience: &Audience) -> Card {
    let Verdict { emoji, words } = Verdict::of(decision);
    let question = &decision.request().question;
    let resolution = decision.resolution();
    let title = plain(format!("{emoji} {question}\n"));
    let mut blocks = match resolution.and_then(|resolution| resolution.custom.as_ref()) {
        Some(custom) if decision.keyboard_answer().is_none() => vec![
            Block::title([title]),
            Block::body([bold("Custom answer:"), plain(format!(" {custom}"))]),
        ],
        _ => vec![Block::title([title, bold(&words)])],
    };
    if let Some(note) = resolution.and_then(|resolution| resolution.note.as_ref()) {
        blocks.push(Block::body([italic("Note:"), plain(format!(" {note}"))]));
    }
    blocks.extend(approval::subject(decision.request()));
    blocks.extend(approval::command(decision));
    blocks.extend(successor(decision, audience));
    blocks.extend(
        audience
            .rerun
            .iter()
            .filter_map(|asked| rerun::block(decision, asked)),
    );
    blocks.extend(approval::approvers(decision));
    blocks.extend(standing::given(decision));
    blocks.extend(audience.askers.keyboards(decision));
    blocks.extend(joiners::answered(&audience.askers.answered_joiners()));

    blocks.extend(files::names(decision));

    let mut footer = vec![plain(format!("{} · ", decision.id()))];
    footer.extend(match resolution {
        Some(resolution) => how_answered(decision, resolution, audience),
        None => how_closed(decision),
    });
    let buttons = controls::others(decision, Location::CARD);
    blocks.push(Block::small_print(footer).with_buttons(buttons));

    let goes_ahead = resolution.is_some() && decision.approved() != Some(false);
    Card {
        has_thread: true,
        tone: if goes_ahead { Tone::Done } else { Tone::Plain },
        ..Card::new(format!("{}: {question} — {words}", decision.id()), blocks)
    }
}

fn successor(decision: &Decision, audience: &Audience) -> Option<Block> {
    let label = format!("Go to {}", decision.successor()?);
    let address = audience.successor_url.clone()?;
    Some(Block::title([Span::Jump { label, address }]))
}

fn how_answered(decision: &Decision, resolution: &Resolution, audience: &Audience) -> Vec<Span> {
    let mut spans = settler(resolution);
    if decision.keyboard_answer().is_some() {
        let late = text::excerpt(&resolution.brief(), small_print::NAME);
        spans.insert(0, plain(format!("“{late}” came too late, ")));
        return spans;
    }
    if let Some(past) = decision.past_rounds().last()
        && let Some(replaced) = &past.resolution
    {
        let replaced = text::excerpt(&replaced.brief(), small_print::NAME);
        spans.push(plain(format!(" · {replaced} {}", past.ended)));
    }
    if resolution.source == Source::Person
        && decision.plan().is_none()
        && let Some(reach) = decision.request().key_reach()
    {
        spans.push(plain(format!(" · {reach}")));
    }
    if let Some(news) = audience.askers.news_of_overrule() {
        spans.push(news);
    } else if decision.asker().is_pipeline() {
        spans.push(pickup(decision, audience.tally));
    }
    spans
}

fn pickup(decision: &Decision, tally: Tally) -> Span {
    if tally.answered > 1 {
        plain(format!(
            " · picked up by {} of {}",
            tally.picked_up, tally.answered
        ))
    } else if decision.picked_up_at().is_none() {
        plain(" · waiting for the pipeline to collect it")
    } else if decision.reported().is_some() {
        plain(" · picked up by the pipeline, and it worked")
    } else {
        plain(" · picked up by the pipeline")
    }
}

/// The small print of a decision that ended with no answer.
fn how_closed(decision: &Decision) -> Vec<Span> {
    let mut spans = Vec::new();
    if let Some(by) = decision.cancelled_by()
        && decision.departure().is_none()
    {
        spans.extend([plain("withdrawn by "), author(by, None), plain(" · ")]);
    }
    spans.extend(decision.settled_at().map(Span::Time));
    spans
}

/// What is left of a card in a channel that its team no longer has.
pub fn moved(name: &str) -> Card {
    say(&format!(
        "↪️ {name} has moved, since this is no longer its team's channel."
    ))
}
