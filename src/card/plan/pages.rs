//! The private pages and the forms that a plan's buttons open.

use super::{
    jobs,
    parts::{Status, button, button_id, change_model, labelled, line, routing, short},
    review::NOTES,
    summary, turn,
};
use crate::{
    card::{
        buttons::{Move, handle},
        layout::{Block, Button, Card, Field, Form, Input, Page, Span, markdown, plain, say},
    },
    domain::{
        Settings, limits,
        plans::{
            self, Item, ItemState, Plan, Preview, Routings, Stage, Style, Turn, When, WorkerOffer,
        },
        text,
    },
};

/// Discord has five rows of five buttons, and the last is for paging.
const INDEX_PAGE: usize = 8;
const PICKS_PER_PAGE: usize = 20;
const PICK_LABEL: usize = 35;
const PLANS_LISTED: usize = 10;
const CLAIMS_LISTED: usize = 3;
/// So much of a draft fits one message on any platform.
const READING_PAGE: usize = 2_400;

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
    if plan.state == Stage::Planning {
        page.buttons.push(button(plan, "Add an item…", Move::Add));
    }
    page.buttons.push(button(plan, "Summary", Move::Summary));
    blocks.push(Block::controls(page.buttons));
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
    let mut spans = vec![plain(format!("{place} · {}", line(item, short)))];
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
    let title = text::shorten(&item.requirement.title, PICK_LABEL);
    let offer = |verb: &str, step| button(plan, format!("{verb}: {title}"), step);
    if item.standing_answer().is_some() {
        return vec![offer("Reopen", Move::Reopen(key.to_owned()))];
    }
    let mut buttons = Vec::new();
    if current != Some(key) {
        buttons.push(offer("First", Move::First(key.to_owned())));
    }
    if plan.later_gate_for(item).is_some() {
        buttons.push(offer("Later", Move::Defer(key.to_owned())));
    } else if !matches!(item.state, ItemState::Parked | ItemState::Retained) {
        buttons.push(offer("Park", Move::ParkItem(key.to_owned())));
    }
    buttons
}

/// The drafts, findings, risks and open questions, a page at a time.
pub fn reading(plan: &Plan, page: u32) -> Card {
    let mut texts: Vec<(&str, String)> = plan
        .contents
        .artifacts
        .iter()
        .map(|draft| (draft.name.as_str(), draft.text.clone()))
        .collect();
    texts.sort_by_key(|(name, _)| !text::same(name, "Brief"));
    for (kind, name) in NOTES {
        let lines = plan
            .contents
            .open_notes(kind)
            .map(|note| format!("- {}\n", note.text));
        texts.push((name, lines.collect()));
    }
    let mut parts = Vec::new();
    for (name, whole) in &texts {
        parts.extend(pages_of(whole).into_iter().map(|part| (*name, part)));
    }
    let mut page = Page::of(&parts, 1, page, |page| button_id(plan, Move::Read(page)));
    let Some((name, part)) = page.items.first() else {
        return say("The planner has written no brief yet, and noted no finding or risk.");
    };
    page.buttons.push(button(plan, "Summary", Move::Summary));
    let title = format!(
        "{}: {name} (page {} of {})",
        plan.id,
        page.number + 1,
        parts.len()
    );
    Card::titled(
        title,
        vec![
            Block::body(markdown::spans(part)),
            Block::controls(page.buttons),
        ],
    )
}

/// Breaks at the end of a line, where there is one.
fn pages_of(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while !text.trim().is_empty() {
        let mut end = text.floor_char_boundary(READING_PAGE);
        if end < text.len()
            && let Some(line_end) = text[..end].rfind('\n')
        {
            end = line_end + 1;
        }
        pages.push(&text[..end]);
        text = &text[end..];
    }
    pages
}

/// Which model the plan uses, and which one took the turn.
pub fn provenance(plan: &Plan, routings: &Routings, taken: Option<&Turn>) -> Card {
    let mut blocks = vec![summary::small_print(plan), routing(routings)];
    blocks.extend(taken.map(turn::small_print));
    Card::titled(format!("Details of {}", plan.id), blocks)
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

/// A worker may have stopped since the review was drawn, so this says again who listens.
pub fn confirmation(plan: &Plan, revision: u32, when: When, workers: &[WorkerOffer]) -> Card {
    let id = plan.id;
    let mut spans = match when {
        When::Now => vec![plain(format!(
            "Start the work on {id} now? The plan cannot be edited afterwards."
        ))],
        When::At(time) => vec![
            plain(format!("Start the work on {id} at ")),
            Span::Time(time),
            plain("?"),
        ],
        When::Park => vec![plain(format!("Park {id}? It can be resumed."))],
    };
    if when != When::Park {
        spans.extend(jobs::preflight(plan, workers));
    }
    let confirm = button(plan, "Confirm", Move::Confirm(revision, when)).highlighted();
    let question = Block::title(spans).with_buttons(vec![confirm]);
    Card::new(format!("Confirm {id}"), vec![question])
}

/// None unless a worker has the launched work.
pub fn restart_confirmation(plan: &Plan) -> Option<Card> {
    let (job, taken) = plan.running_launch()?;
    let spans = vec![
        plain(format!(
            "Restart {}? The worker {} has not reported back. {}\nStarted: ",
            plan.id,
            short(&taken.worker),
            plans::RESTART_RISK
        )),
        Span::Time(taken.at),
    ];
    let confirm = button(plan, "Restart the work", Move::Restart(job));
    let warning = Block::body(spans).with_buttons(vec![confirm]);
    Some(Card::new(format!("Restart {}?", plan.id), vec![warning]))
}

pub fn saved(plan: &Plan) -> Card {
    let summary = format!("Saved for {}.", plan.id);
    let mut spans = vec![plain(format!("{summary} "))];
    // This message is never redrawn, and a worker may take the launch a moment from now.
    if plan.has_another_try() {
        spans.push(plain("The work is offered to a worker again."));
    } else if plan.state == Stage::Launched {
        spans.push(plain("🚀 Launched. Its thread shows how the work goes."));
    } else {
        spans.extend(Status::of(plan).happening);
    }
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
            .with_hint("It is sent to the model. For a longer one, drop the file in the thread."),
    ];
    form(plan, "Add a source", Move::AddSource, fields)
}

pub fn item_form(plan: &Plan) -> Form {
    let title = Field::required(
        "title",
        "What must be decided",
        Input::line(plans::limits::TITLE),
    )
    .with_hint("The planner asks about it before the launch.");
    form(plan, "Add an item", Move::Add, vec![title])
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
    let open = plan.question.as_ref();
    let step = open.map_or(Move::Reply, |open| Move::ReplyTo(open.decision));
    Form {
        intro: open.map(|open| open.question.clone()),
        ..form(plan, "Reply to the planner", step, vec![words])
    }
}
