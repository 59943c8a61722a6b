//! A plan's summary, which starts its thread and is kept up to date.

use std::cmp::Reverse;

use super::parts::{Status, button, failure_buttons, labelled, long, routing, run_again, short};
use crate::{
    card::{
        buttons::Move,
        layout::{Block, Button, Card, Tone, bold, plain},
    },
    domain::plans::{Item, ItemState, Plan, Routings, Stage},
};

const LATEST_ANSWERS: usize = 4;
/// With more items for later than this, they are only counted.
const LATER_ITEMS: usize = 4;

/// For a terminal, which has no button for the details.
pub fn summary_with_model(plan: &Plan, routings: &Routings) -> Card {
    let mut card = summary(plan);
    card.blocks.extend([small_print(plan), routing(routings)]);
    card
}

pub fn summary(plan: &Plan) -> Card {
    let status = Status::of(plan);
    let mut blocks = vec![
        Block::title([plain(format!("🗺️ {} ", plan.id)), bold(long(&plan.goal))]),
        labelled("Happening", status.happening),
    ];
    if let Some(open) = &plan.question {
        let question = format!("{} {}", open.decision, short(&open.question));
        blocks.push(labelled("Asked", [plain(question)]));
    }
    blocks.extend([
        decided(plan),
        remains(plan),
        labelled("Next step", [plain(status.next_step)]),
        Block::controls(buttons(plan)),
    ]);
    let mut card = Card::new(format!("Plan {}: {}", plan.id, short(&plan.goal)), blocks);
    if plan.state == Stage::Launched {
        card.tone = Tone::Done;
    }
    card
}

fn decided(plan: &Plan) -> Block {
    let items = &plan.contents.items;
    let mut answered: Vec<&Item> = items
        .iter()
        .filter(|item| item.standing_answer().is_some())
        .collect();
    answered.sort_by_key(|item| item.answer.as_ref().map(|answer| Reverse(answer.decision)));
    let inferred = answered
        .iter()
        .filter(|item| item.state == ItemState::Inferred)
        .count();
    let mut spans = vec![plain(format!(
        "{} of {}, {inferred} of them by the planner",
        answered.len(),
        items.len()
    ))];
    for item in answered.iter().take(LATEST_ANSWERS) {
        let answer = item
            .answer
            .as_ref()
            .map_or("", |settled| settled.resolution.text());
        spans.push(plain(format!(
            "\n• {} → {}",
            short(&item.requirement.title),
            short(answer)
        )));
    }
    labelled("Decided", spans)
}

fn remains(plan: &Plan) -> Block {
    let contents = &plan.contents;
    let agenda = plan.agenda();
    let titles = |keys: &[String]| {
        let items = keys.iter().filter_map(|key| contents.item(key));
        let titles: Vec<String> = items.map(|item| short(&item.requirement.title)).collect();
        titles.join("; ")
    };
    let later = if agenda.later.len() > LATER_ITEMS {
        format!("{} items", agenda.later.len())
    } else {
        titles(&agenda.later)
    };
    let mut spans = Vec::new();
    let places = [
        ("Now", titles(agenda.now.as_slice())),
        ("Next", titles(&agenda.next)),
        ("Later", later),
    ];
    for (place, titles) in places {
        if !titles.is_empty() {
            spans.push(plain(format!("\n{place} · {titles}")));
        }
    }
    if spans.is_empty() {
        spans.push(plain("nothing"));
    }
    labelled("Still to decide", spans)
}

fn buttons(plan: &Plan) -> Vec<Button> {
    let is_planning = plan.state == Stage::Planning;
    let mut buttons = Vec::new();
    if is_planning && plan.failure.is_some() {
        buttons.extend(failure_buttons(plan));
    }
    if plan.may_run_again() {
        buttons.push(run_again(plan));
    }
    if is_planning {
        buttons.push(button(plan, "Reply…", Move::Reply));
    }
    if plan.is_ready() && plan.state != Stage::Launched {
        buttons.push(button(plan, "Launch…", Move::Review));
    }
    if matches!(plan.state, Stage::Parked | Stage::Scheduled) {
        buttons.push(button(plan, "Resume", Move::Resume));
    }
    buttons.push(button(plan, "Read the brief", Move::Read(0)));
    buttons.push(button(plan, "All items", Move::Index(0)));
    if is_planning {
        buttons.push(button(plan, "Settings", Move::Settings));
    }
    buttons.push(button(plan, "Details", Move::Details(plan.turns)));
    if plan.running_launch().is_some() {
        buttons.push(button(plan, "Restart…", Move::OfferRestart));
    }
    buttons
}

pub(super) fn small_print(plan: &Plan) -> Block {
    let mut text = format!(
        "Revision {} · profile {} · {} mode",
        plan.revision, plan.contents.profile, plan.contents.mode
    );
    if let Some(project) = &plan.project {
        text += &format!(" · project {}", short(project));
    }
    Block::small_print([plain(text)])
}
