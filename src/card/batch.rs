//! A batch: its message, and the private pages on which a person picks and confirms.

use super::{
    Action, Block, Button, ButtonId, Card, Form, Role, Span, Step, Target, Tone,
    decision::{buttons, owners, request_blocks, settler, silence, why_now},
    form::{Field, Input},
    plain,
};
use crate::domain::{BatchId, Decision, Owner, batch::combination, limits, text};

fn name(members: &[Decision]) -> BatchId {
    BatchId(members[0].id)
}

fn button(members: &[Decision], label: &str, step: Step) -> Button {
    Button::new(
        label,
        ButtonId::Batch {
            first: Target::of(&members[0]),
            step,
        },
    )
}

fn settled(member: &Decision) -> Block {
    let lead = format!("{} {} → ", member.id, member.request.question);
    let spans = match &member.resolution {
        Some(resolution) => [
            vec![
                plain(format!("✅ {lead}")),
                Span::Bold(resolution.brief()),
                plain(", "),
            ],
            settler(resolution),
        ]
        .concat(),
        None => vec![plain(format!("🚫 {lead}{}", member.state))],
    };
    Block::new(Role::Body, spans)
}

/// One block for each open member, since a message holds only so many.
fn in_full(member: &Decision) -> Block {
    let parts = request_blocks(member, 0)
        .into_iter()
        .chain(why_now(member))
        .map(|block| block.spans)
        .chain([silence(member)]);
    let spans = parts
        .flat_map(|spans| [vec![plain("\n")], spans].concat())
        .skip(1);
    Block::new(
        Role::Body,
        [plain(format!("{} ", member.id))]
            .into_iter()
            .chain(spans)
            .collect::<Vec<_>>(),
    )
}

pub fn card(members: &[Decision], asked: &[Owner]) -> Card {
    let open = members.iter().filter(|member| member.is_open()).count();
    let summary = format!(
        "{}: {open} of {} questions open",
        name(members),
        members.len()
    );
    let mut blocks = vec![Block::new(
        Role::Title,
        [plain("🗂️ "), Span::Bold(summary.clone())],
    )];
    blocks.extend(members.iter().map(|member| {
        if member.is_open() {
            in_full(member)
        } else {
            settled(member)
        }
    }));
    let mut small_print = vec![plain(format!("{} · ", name(members)))];
    if open > 0 {
        let choose = Button {
            primary: true,
            ..button(members, "Choose…", Step::Show(None))
        };
        blocks.push(Block::controls(vec![
            choose,
            button(members, "Type answers…", Step::Type),
        ]));
        small_print.extend([plain("for ")].into_iter().chain(owners(asked)));
    } else {
        let count = |test: fn(&&Decision) -> bool| members.iter().filter(test).count();
        small_print.push(plain(format!(
            "{} of {} answers picked up",
            count(|it| it.picked_up_at.is_some()),
            count(|it| it.resolution.is_some())
        )));
    }
    blocks.push(Block::new(Role::SmallPrint, small_print));
    let ping = asked.iter().filter_map(Owner::principal).cloned().collect();
    Card {
        summary,
        ping,
        blocks,
        has_thread: true,
        tone: if open > 0 { Tone::Waiting } else { Tone::Done },
        image: None,
    }
}

/// The member at `index`; or else the first that the person has not picked for; or else the whole combination.
pub fn picker(members: &[Decision], person: &str, index: Option<usize>) -> Card {
    let open = || {
        members
            .iter()
            .enumerate()
            .filter(|(_, member)| member.is_open())
    };
    let wanted = open()
        .find(|(at, _)| Some(*at) == index)
        .or_else(|| open().find(|(_, member)| member.pick_of(person).is_none()));
    let Some((index, member)) = wanted else {
        return review(members, person);
    };
    let as_pick = |mut button: Button| {
        let ButtonId::Act {
            action: Action::Pick(number),
            ..
        } = button.id
        else {
            return None;
        };
        button.id = ButtonId::Batch {
            first: Target::of(&members[0]),
            step: Step::Pick {
                index,
                round: member.round,
                number,
            },
        };
        Some(button)
    };
    let back = open()
        .rfind(|(at, _)| *at < index)
        .map(|(at, _)| button(members, "‹ Back", Step::Show(Some(at))));
    let summary = format!(
        "{}, question {} of {}. Nothing counts until you confirm.",
        name(members),
        index + 1,
        members.len()
    );
    let mut blocks = vec![Block::new(Role::SmallPrint, [plain(&summary)])];
    blocks.extend(request_blocks(member, 0).into_iter().chain(why_now(member)));
    blocks.push(Block::controls(
        buttons(member, 0)
            .into_iter()
            .filter_map(as_pick)
            .chain(back)
            .collect(),
    ));
    Card {
        summary,
        blocks,
        ..Card::default()
    }
}

fn review(members: &[Decision], person: &str) -> Card {
    let picked = |member: &Decision| {
        let (number, choice) = member.pick_of(person)?;
        let question = text::shorten(&text::one_line(&member.request.question), 120);
        Some(Block::new(
            Role::Body,
            [
                plain(format!("{} {question} → ", member.id)),
                Span::Bold(format!("{number}. {}", text::shorten(&choice.label, 100))),
            ],
        ))
    };
    let combination = combination(members, person);
    let summary = format!(
        "{} {}",
        name(members),
        if combination.is_some() {
            "is ready to confirm"
        } else {
            "is settled"
        }
    );
    let mut blocks = vec![Block::new(Role::Title, [Span::Bold(summary.clone())])];
    blocks.extend(
        members
            .iter()
            .map(|member| picked(member).unwrap_or_else(|| settled(member))),
    );
    if let Some(combination) = combination {
        let confirm = Button {
            primary: true,
            ..button(members, "Confirm", Step::Confirm(combination))
        };
        let open = members
            .iter()
            .enumerate()
            .filter(|(_, member)| member.is_open());
        let changes = open.map(|(at, member)| {
            button(
                members,
                &format!("Change {}", member.id),
                Step::Show(Some(at)),
            )
        });
        blocks.push(Block::controls(
            [confirm].into_iter().chain(changes).collect(),
        ));
    }
    Card {
        summary,
        blocks,
        ..Card::default()
    }
}

pub fn form(members: &[Decision]) -> Form {
    let open: Vec<String> = members
        .iter()
        .filter(|member| member.is_open())
        .map(|member| member.id.to_string())
        .collect();
    let input = Input::Text {
        multiline: false,
        limit: limits::ANSWER,
        initial: String::new(),
    };
    let field = Field {
        id: "answers",
        label: "A number for each, such as 1, 3, 2",
        hint: "You confirm next.",
        required: true,
        input,
    };
    let id = ButtonId::Batch {
        first: Target::of(&members[0]),
        step: Step::Type,
    };
    Form {
        id,
        title: format!("Answer {}", name(members)),
        intro: Some(format!("In this order: {}", open.join(", "))),
        fields: vec![field],
    }
}
