//! A batch: its message, and the private pages on which a person picks and confirms.

use super::{
    audience::Tally,
    controls,
    forms::{about, answer_fields},
    message::run_finished,
    people::{Called, settler},
    request,
    small_print::silence,
    written,
};
use crate::{
    card::{
        buttons::{Action, ButtonId, Location, Step, Target},
        layout::{Block, Button, Card, Field, Form, Input, Tone, bold, plain},
    },
    domain::{BatchId, Decision, Pick, batch::combination, limits, text},
};

const QUESTION_IN_REVIEW: usize = 120;
const LABEL_IN_REVIEW: usize = 100;

fn name(members: &[Decision]) -> BatchId {
    BatchId(members[0].id())
}

fn button_id(members: &[Decision], step: Step) -> ButtonId {
    ButtonId::Batch {
        first: Target::of(&members[0]),
        step,
    }
}

fn button(members: &[Decision], label: &str, step: Step) -> Button {
    Button::new(label, button_id(members, step))
}

/// The members that are open, each with its index among all.
fn open_members(members: &[Decision]) -> impl DoubleEndedIterator<Item = (usize, &Decision)> {
    members
        .iter()
        .enumerate()
        .filter(|(_, member)| member.needs_an_answer())
}

/// A member's question, with its options.
fn question_blocks(member: &Decision) -> Vec<Block> {
    let mut blocks = request::blocks(member, &super::Audience::default());
    blocks.extend(super::askers::lead_in(member));
    blocks.extend(request::why_now(member));
    blocks
}

fn settled_member(member: &Decision) -> Block {
    let emoji = if member.tap().is_some() { "⏳" } else { "✅" };
    let member = &member.as_if_counted();
    let lead = format!("{} {} → ", member.id(), member.request().question);
    let Some(resolution) = member.resolution() else {
        return Block::body([plain(format!("🚫 {lead}{}", member.state()))]);
    };
    let mut spans = vec![
        plain(format!("{emoji} {lead}")),
        bold(resolution.brief()),
        plain(", "),
    ];
    spans.extend(settler(resolution));
    Block::body(spans)
}

/// All of an open member in a single block, since a message holds only so many blocks.
fn open_member(member: &Decision) -> Block {
    let mut spans = vec![plain(format!("{} ", member.id()))];
    for block in question_blocks(member) {
        spans.extend(block.spans);
        spans.push(plain("\n"));
    }
    spans.extend(silence(member));
    if let Some(reach) = member.request().key_reach() {
        spans.push(plain(format!(" Your answer is {reach}.")));
    }
    Block::body(spans)
}

/// Takes back the answers that were confirmed last, while that is possible.
fn undo_button(members: &[Decision]) -> Option<Button> {
    let latest = members
        .iter()
        .max_by_key(|member| member.tap().map(|tap| tap.counts_at));
    controls::undo(latest?)
}

pub fn card(members: &[Decision], asked: &Called) -> Card {
    let name = name(members);
    let tally = Tally::of(members);
    let open_count = open_members(members).count();
    let is_open = open_count > 0;
    let summary = format!("{name}: {} of {} questions open", open_count, members.len());
    let mut blocks = vec![Block::title([plain("🗂️ "), bold(&summary)])];
    if let Some((_, first)) = open_members(members).next() {
        blocks.extend(run_finished(first, tally));
    }
    for member in members {
        if member.needs_an_answer() {
            blocks.push(open_member(member));
        } else {
            blocks.push(settled_member(member));
        }
    }
    let mut footer = vec![plain(format!("{name} · "))];
    let mut buttons = Vec::from_iter(undo_button(members));
    if is_open {
        buttons.push(button(members, "Choose…", Step::Show(None)).highlighted());
        footer.push(plain("for "));
        footer.extend(asked.spans());
    } else if tally.waiting > 0 {
        footer.push(plain("the answers count in a moment"));
    } else {
        footer.push(plain(format!(
            "{} of {} answers picked up",
            tally.picked_up, tally.answered
        )));
    }
    if !is_open {
        for member in members
            .iter()
            .filter(|member| member.resolution().is_some())
        {
            let id = ButtonId::act(member, Action::Overrule, Location::CARD);
            buttons.push(Button::new(format!("Change {}", member.id()), id));
        }
    }
    blocks.push(Block::controls(buttons));
    blocks.push(Block::small_print(footer));
    Card {
        ping: asked.ping(),
        has_thread: true,
        tone: if is_open { Tone::Waiting } else { Tone::Done },
        ..Card::new(summary, blocks)
    }
}

/// The member at `wanted`; or else the first that the person has not picked for; or else the whole combination.
pub fn picker(members: &[Decision], person: &str, wanted: Option<usize>) -> Card {
    let shown = open_members(members)
        .find(|(index, _)| Some(*index) == wanted)
        .or_else(|| open_members(members).find(|(_, member)| member.pick_of(person).is_none()));
    match shown {
        Some((index, _)) => member_page(members, index),
        None => review_page(members, person),
    }
}

fn member_page(members: &[Decision], index: usize) -> Card {
    let member = &members[index];
    let summary = format!(
        "{}, question {} of {}. Nothing counts until you confirm.",
        name(members),
        index + 1,
        members.len()
    );
    let mut blocks = vec![Block::small_print([plain(&summary)])];
    blocks.extend(question_blocks(member));

    let round = member.round();
    let mut buttons = controls::options(member, |number| {
        button_id(
            members,
            Step::Pick {
                index,
                round,
                number,
            },
        )
    });
    buttons.extend([
        button(members, "Custom…", Step::Custom { index, round }),
        button(members, "Skip", Step::Skip { index, round }),
    ]);
    if let Some((previous, _)) = open_members(members).rfind(|(other, _)| *other < index) {
        buttons.push(button(members, "‹ Back", Step::Show(Some(previous))));
    }
    blocks.push(Block::controls(buttons));
    if let Some(reach) = member.request().key_reach() {
        blocks.push(Block::small_print([plain(format!(
            "Your answer is {reach}."
        ))]));
    }
    Card::new(summary, blocks)
}

/// All of the person's picks, with the button that confirms them.
fn review_page(members: &[Decision], person: &str) -> Card {
    let mut blocks = Vec::new();
    for member in members {
        blocks.push(picked_member(member, person).unwrap_or_else(|| settled_member(member)));
    }
    let mut buttons = Vec::from_iter(undo_button(members));
    let mut state = "is settled";
    if let Some(combination) = combination(members, person) {
        buttons.push(button(members, "Confirm", Step::Confirm(combination)).highlighted());
        state = "is ready to confirm";
    } else if open_members(members).next().is_some() {
        state = "still has open questions";
    }
    for (index, member) in open_members(members) {
        let label = format!("Change {}", member.id());
        buttons.push(button(members, &label, Step::Show(Some(index))));
    }
    blocks.push(Block::controls(buttons));
    Card::titled(format!("{} {state}", name(members)), blocks)
}

fn picked_member(member: &Decision, person: &str) -> Option<Block> {
    if !member.needs_an_answer() {
        return None;
    }
    let answer = match member.pick_of(person)? {
        Pick::Answer(answer) => written::in_words(member.request(), answer),
        Pick::Skip => "skipped, so it stays open".to_owned(),
    };
    let question = text::excerpt(
        &text::one_line(&member.request().question),
        QUESTION_IN_REVIEW,
    );
    let mut spans = vec![
        plain(format!("{} {question} → ", member.id())),
        bold(text::excerpt(&answer, LABEL_IN_REVIEW)),
    ];
    // Someone who types their answers comes straight to this page.
    if let Some(reach) = member.request().key_reach() {
        spans.push(plain(format!(" · {reach}")));
    }
    Some(Block::body(spans))
}

/// For an answer to one member in the person's own words. None if there is no such member.
pub fn custom_form(members: &[Decision], index: usize, round: u32) -> Option<Form> {
    let member = members.get(index)?;
    let id = button_id(members, Step::Custom { index, round });
    Some(about(member, "Answer", id, answer_fields(member.request())))
}

/// For typing all the answers at once.
pub fn form(members: &[Decision]) -> Form {
    let open: Vec<String> = open_members(members)
        .map(|(_, member)| member.id().to_string())
        .collect();
    let label = "A number for each, such as 1, 3, 2";
    let answers = Field::required("answers", label, Input::line(limits::ANSWER));
    Form {
        id: button_id(members, Step::Type),
        title: format!("Answer {}", name(members)),
        intro: Some(format!("In this order: {}", open.join(", "))),
        fields: vec![answers.with_hint("You confirm next.")],
    }
}
