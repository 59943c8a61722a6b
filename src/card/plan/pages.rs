//! The private pages and the forms that a plan's buttons open.

use super::parts::{Status, button, button_id, change_model, labelled, line, short};
use crate::{
    card::{
        buttons::{Move, handle},
        layout::{Block, Button, Card, Field, Form, Input, Page, Span, code, plain, say},
    },
    domain::{
        Settings, limits,
        plans::{self, Item, ItemState, Plan, Preview, Stage, Style, When},
        text,
    },
};

/// Discord has five rows of five buttons, and the last is for paging.
const INDEX_PAGE: usize = 8;
const PICKS_PER_PAGE: usize = 20;
const PICK_LABEL: usize = 35;
const PLANS_LISTED: usize = 10;
const CLAIMS_LISTED: usize = 3;

pub fn list(plans: &[Plan]) -> Card {
    if plans.is_empty() {
        return say(
            "There are no plans yet. Start one with your goal, as in `/yourcall plan a booking site for my studio`.",
        );
    }
    let mut blocks = Vec::new();
    let mut buttons = Vec::new();
    for plan in plans.iter().take(PLANS_LISTED) {
        let line = format!("{} · {} · {}", plan.id, plan.state, short(&plan.goal));
        blocks.push(Block::body([plain(line)]));
        buttons.push(button(plan, plan.id.to_string(), Move::Summary));
    }
    blocks.push(Block::controls(buttons));
    Card::titled("The latest plans", blocks)
}

pub fn started(plan: &Plan) -> Card {
    say(&format!(
        "✅ {} has begun. The planner leads the interview in the thread of its summary.",
        plan.id
    ))
}

/// An item, and the name of its place in the agenda.
struct Entry<'a> {
    place: &'static str,
    item: &'a Item,
}

/// Every item, in the agenda's order, and then those that are settled.
pub fn index(plan: &Plan, page: u32) -> Card {
    let entries = index_entries(plan);
    let mut page = Page::of(&entries, INDEX_PAGE, page, |page| {
        button_id(plan, Move::Index(page))
    });
    let mut blocks: Vec<Block> = page.items.iter().map(index_line).collect();
    if plan.state == Stage::Planning {
        let current = plan.agenda().now;
        let mut moves = Vec::new();
        for Entry { item, .. } in page.items {
            moves.extend(item_buttons(plan, item, current.as_deref()));
        }
        blocks.push(Block::controls(moves));
    }
    page.buttons.push(button(plan, "Summary", Move::Summary));
    blocks.push(Block::controls(page.buttons));
    blocks.push(Block::small_print([
        code(format!("yourcall plan export {}", plan.id)),
        plain(" also has the findings, risks and drafts."),
    ]));
    Card::titled(format!("{}: {} items", plan.id, entries.len()), blocks)
}

fn index_entries(plan: &Plan) -> Vec<Entry<'_>> {
    let agenda = plan.agenda();
    let places = [
        ("Now", agenda.now.as_slice()),
        ("Next", &agenda.next),
        ("Later", &agenda.later),
    ];
    let mut entries = Vec::new();
    for (place, keys) in places {
        for item in keys.iter().filter_map(|key| plan.contents.item(key)) {
            entries.push(Entry { place, item });
        }
    }
    for item in &plan.contents.items {
        if entries.iter().all(|entry| entry.item.key() != item.key()) {
            let place = match item.standing_answer() {
                Some(_) => "Settled",
                None => "Not required",
            };
            entries.push(Entry { place, item });
        }
    }
    entries
}

fn index_line(Entry { place, item }: &Entry) -> Block {
    let mut spans = vec![
        plain(format!("{place} · ")),
        code(item.key()),
        plain(format!(" {}", line(item, short))),
    ];
    if item.is_in_conflict() {
        for claim in item.conflict.iter().take(CLAIMS_LISTED) {
            let source = short(&claim.source);
            spans.push(plain(format!("\n⚡ {source} says: {}", short(&claim.says))));
        }
    }
    Block::body(spans)
}

/// `current` is the key of the item that the agenda has first.
fn item_buttons(plan: &Plan, item: &Item, current: Option<&str>) -> Vec<Button> {
    let key = item.key();
    let offer = |verb: &str, step| button(plan, format!("{verb}: {key}"), step);
    if item.standing_answer().is_some() {
        return vec![offer("Reopen", Move::Reopen(key.to_owned()))];
    }
    let mut buttons = Vec::new();
    if current != Some(key) {
        buttons.push(offer("First", Move::First(key.to_owned())));
    }
    if !matches!(item.state, ItemState::Parked | ItemState::Retained) {
        buttons.push(offer("Park", Move::ParkItem(key.to_owned())));
    }
    buttons
}

fn joined_or_none(names: &[String], separator: &str) -> Span {
    match names {
        [] => plain("none"),
        _ => plain(names.join(separator)),
    }
}

pub fn settings(plan: &Plan, team: &Settings) -> Card {
    let contents = &plan.contents;
    let other_mode = match contents.mode {
        Style::Simple => Style::Expert,
        Style::Expert => Style::Simple,
    };
    let mode = format!(
        "{}. Simple infers the technical choices, and expert has you review each.",
        contents.mode
    );
    let sources: Vec<String> = contents
        .sources
        .iter()
        .map(|source| short(&source.name))
        .collect();
    let mut profiles = Vec::new();
    for profile in team.all_profiles() {
        if profile.name != contents.profile {
            let preview = Move::Profile(profile.name.clone(), None);
            profiles.push(button(plan, format!("Profile: {}", profile.name), preview));
        }
    }
    let blocks = vec![
        labelled("Mode", [plain(mode)]),
        labelled("Profile", [plain(&contents.profile)]),
        labelled("Sources", [joined_or_none(&sources, ", ")]),
        Block::controls(vec![
            button(
                plan,
                format!("Use {other_mode} mode"),
                Move::Mode(other_mode),
            ),
            button(plan, "Add a source…", Move::AddSource),
            change_model(plan),
            button(plan, "Park the plan", Move::Park),
        ]),
        Block::controls(profiles),
    ];
    Card::titled(format!("Settings of {}", plan.id), blocks)
}

/// What a change of profile would do.
pub fn preview(plan: &Plan, preview: &Preview) -> Card {
    let list = |name, titles| labelled(name, [joined_or_none(titles, "; ")]);
    let change = Move::Profile(preview.profile.clone(), Some(preview.revision));
    let blocks = vec![
        list("Added", &preview.added),
        list("No longer required, and retained", &preview.removed),
        list("Kept", &preview.kept),
        Block::controls(vec![
            button(plan, "Change the profile", change).highlighted(),
        ]),
    ];
    Card::titled(
        format!("Change {} to the profile {}?", plan.id, preview.profile),
        blocks,
    )
}

/// One step of choosing a model. `picked` holds the handles of the earlier steps.
pub fn picker(plan: &Plan, what: &str, names: &[&str], picked: &[String], page: u32) -> Card {
    let page = Page::of(names, PICKS_PER_PAGE, page, |page| {
        button_id(plan, Move::Model(picked.to_vec(), page))
    });
    let mut picks = Vec::new();
    for name in page.items {
        let mut picked = picked.to_vec();
        picked.push(handle(name));
        picks.push(button(
            plan,
            text::shorten(name, PICK_LABEL),
            Move::Model(picked, 0),
        ));
    }
    let listed: Vec<String> = page.items.iter().map(|name| short(name)).collect();
    let blocks = vec![
        Block::body([plain(listed.join(", "))]),
        Block::controls(picks),
        Block::controls(page.buttons),
    ];
    Card::titled(format!("Which {what} for {}?", plan.id), blocks)
}

pub fn confirmation(plan: &Plan, revision: u32, when: When) -> Card {
    let id = plan.id;
    let spans = match when {
        When::Now => vec![plain(format!(
            "Start revision {revision} of {id} now? That freezes it."
        ))],
        When::At(time) => vec![
            plain(format!("Start revision {revision} of {id} on ")),
            Span::Time(time),
            plain("?"),
        ],
        When::Park => vec![plain(format!("Park {id}? It can be resumed."))],
    };
    let confirm = button(plan, "Confirm", Move::Confirm(revision, when)).highlighted();
    let question = Block::title(spans).with_buttons(vec![confirm]);
    Card::new(format!("Confirm {id}"), vec![question])
}

pub fn saved(plan: &Plan) -> Card {
    let summary = format!("Saved for {}.", plan.id);
    let mut spans = vec![plain(format!("{summary} "))];
    spans.extend(Status::of(plan).happening);
    Card::line(summary, spans)
}

fn form(plan: &Plan, title: &str, step: Move, fields: Vec<Field>) -> Form {
    Form {
        id: button_id(plan, step),
        title: title.to_owned(),
        intro: None,
        fields,
    }
}

pub fn source_form(plan: &Plan) -> Form {
    let fields = vec![
        Field::required("name", "Its name", Input::line(plans::limits::TITLE))
            .with_hint("Such as README."),
        Field::required("text", "Its text", Input::paragraph(limits::ANSWER))
            .with_hint("It is sent to the model. For a longer one, use yourcall plan source."),
    ];
    form(plan, "Add a source", Move::AddSource, fields)
}

pub fn schedule_form(plan: &Plan, revision: u32) -> Form {
    let when = Field::required("when", "When", Input::line(limits::NAME))
        .with_hint("Such as 2027-01-20 09:00 Europe/Berlin, or: in 4h");
    form(
        plan,
        "Schedule the start",
        Move::Schedule(revision),
        vec![when],
    )
}

pub fn reply_form(plan: &Plan) -> Form {
    let words = Field::required("say", "Your words", Input::paragraph(limits::ANSWER))
        .with_hint("The thread and the model will see this.");
    Form {
        intro: plan.question.as_ref().map(|open| open.question.clone()),
        ..form(plan, "Reply to the planner", Move::Reply, vec![words])
    }
}
