//! A person's queue, and the names by which they can filter it.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{rows, stars};
use crate::{
    card::{
        buttons::{ButtonId, Location, QueueFilter, SettingsPart, Spot, Stars, View},
        decisions::{Listed, controls},
        layout::{Block, Button, Card, Page, Span, bold, italic, mention, plain, say},
    },
    domain::{Principal, text},
};

/// With five buttons each, these stay within the 40 components of a message on Discord.
const PAGE: usize = 4;
const BUTTONS_PER_ROW: usize = 5;
const FILTERS_PER_KIND: usize = 5;
const FILTER_LABEL: usize = 24;

fn go(label: &str, view: View) -> Button {
    Button::new(label, ButtonId::Go(view))
}

/// As in "3 decisions wait".
pub(in crate::card) fn waiting(count: usize) -> String {
    match count {
        1 => "1 decision waits".to_owned(),
        _ => format!("{count} decisions wait"),
    }
}

/// The buttons with which a posted message leads into the reader's own queue.
pub(in crate::card) fn ways_in() -> Vec<Button> {
    vec![
        go("Start answering", View::Next(None)).highlighted(),
        go("See the list", View::QUEUE),
    ]
}

/// `queue` holds only what passes the spot's filter.
pub fn list(queue: &[Listed], person: &Principal, spot: Spot) -> Card {
    let filter = spot.filter;
    let everything = go("Show everything", View::QUEUE);
    let Some(first) = queue.first() else {
        return match filter {
            Some(_) => Card::titled(
                "Nothing there waits for you.",
                vec![Block::controls(vec![everything])],
            ),
            None => Card::titled("Nothing is waiting for you.", Vec::new()),
        };
    };
    let page = Page::of(queue, PAGE, spot.page, |page| {
        ButtonId::Go(View::Pending(Spot { page, filter }))
    });
    let mut title = format!("{} for you", waiting(queue.len()));
    if let Some(name) = filter.and_then(|filter| filter.name_in(first.decision.request())) {
        title += &format!(" from {name}");
    }
    if queue.len() > PAGE {
        title += &format!(
            " (page {} of {})",
            page.number + 1,
            queue.len().div_ceil(PAGE)
        );
    }
    let spot = Spot {
        page: page.number,
        filter,
    };
    let mut blocks: Vec<Block> = page
        .items
        .iter()
        .map(|listed| row(listed, person, spot))
        .collect();

    let mut buttons = page.buttons;
    if queue.len() > 1 {
        buttons.push(go("One by one", View::Next(filter)));
    }
    if queue
        .iter()
        .filter(|listed| stars::can_be_listed(&listed.decision))
        .count()
        > 1
    {
        buttons.push(go("Accept ★s…", View::Stars(Stars::page(filter, None))));
    }
    if filter.is_some() {
        buttons.push(everything);
    } else if queue.len() > PAGE {
        buttons.push(go("Filter…", View::Filters));
    }
    blocks.push(Block::controls(buttons));
    Card::titled(title, blocks)
}

/// Says so if the team has more open than a queue reads.
pub fn beyond(unread: usize) -> Option<Block> {
    let words =
        format!("{unread} more are open than one list reads. Each asker's oldest come first.");
    (unread > 0).then(|| Block::small_print([plain(words)]))
}

fn row(listed: &Listed, person: &Principal, spot: Spot) -> Block {
    let decision = &listed.decision;
    let mut spans = rows::heading(bold(listed.headline()), decision);
    let mut buttons = Vec::new();
    match rows::whole(decision) {
        Some(whole) => {
            spans.extend(whole);
            buttons = controls::answers(decision, Location::List(spot));
            // Custom is left out where the options fill the row.
            buttons.truncate(BUTTONS_PER_ROW - 1);
        }
        None => spans.extend(rows::start(decision)),
    }
    buttons.push(rows::open_button(
        decision,
        format!("Open {}", listed.name()),
        spot,
    ));
    spans.push(plain("\n"));
    spans.extend(standing(listed, person));
    Block::body(spans).with_buttons(buttons)
}

/// Since when it waits, and what else explains its place in the queue.
fn standing(listed: &Listed, person: &Principal) -> Vec<Span> {
    let decision = &listed.decision;
    let mut spans = vec![plain("Asked "), Span::Time(decision.created_at())];
    match listed.waiting {
        0 if decision.is_run_finished() => spans.push(plain(" · its run has finished")),
        0 => {}
        1 => spans.push(plain(" · ⏳ a pipeline is waiting")),
        count => spans.push(plain(format!(" · ⏳ {count} pipelines are waiting"))),
    }
    if let Some(deadline) = decision.deadline_at() {
        spans.extend([plain(" · due "), Span::Time(deadline)]);
    }
    if let Some(assignee) = decision.assignee() {
        spans.extend([plain(" · with "), mention(assignee)]);
    }
    if let Some(until) = decision.snoozed_until(person) {
        spans.extend([plain(" · put off until "), Span::Time(until)]);
    }
    if let Some(first) = listed.looks_like {
        spans.push(plain(format!(" · looks like {first}")));
    }
    spans
}

/// The line above a decision that is answered as one of many.
pub fn progress(left: usize) -> Card {
    let words = match left {
        1 => "The last one".to_owned(),
        _ => format!("{left} to go"),
    };
    Card::new(&words, vec![Block::small_print([plain(&words)])])
}

/// The projects, runs and agents that have the most in the queue.
pub fn filters(queue: &[Listed]) -> Card {
    let mut kinds = [
        ("Projects", BTreeMap::new()),
        ("Runs", BTreeMap::new()),
        ("Agents", BTreeMap::new()),
    ];
    for listed in queue {
        let request = listed.decision.request();
        let run = if request.is_run_its_session() {
            &None
        } else {
            &request.run
        };
        for ((_, counts), name) in kinds
            .iter_mut()
            .zip([&request.project, run, &request.agent])
        {
            if let Some(name) = name {
                *counts.entry(name.as_str()).or_insert(0) += 1;
            }
        }
    }
    let mut offered = Vec::new();
    let mut blocks = Vec::new();
    for (kind, counts) in kinds {
        let mut counts: Vec<(&str, usize)> = counts.into_iter().collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        let mut buttons = Vec::new();
        for (name, count) in counts.into_iter().take(FILTERS_PER_KIND) {
            // A project and a run of one name are one filter.
            let filter = QueueFilter::of(name);
            if !offered.contains(&filter) {
                offered.push(filter);
                let label = format!("{} · {count}", text::shorten(name, FILTER_LABEL));
                buttons.push(go(&label, View::Pending(Spot::first(Some(filter)))));
            }
        }
        if !buttons.is_empty() {
            blocks.push(Block::body([italic(kind)]).with_buttons(buttons));
        }
    }
    blocks.extend(say("`/yourcall pending NAME` takes any other name.").blocks);
    blocks.push(Block::controls(vec![go("‹ List", View::QUEUE)]));
    Card::titled("Show only what comes from…", blocks)
}

/// What follows the queue for someone who has typed no command.
pub fn with_next_steps(mut queue: Card, team: Option<&str>) -> Card {
    let mut buttons = Vec::new();
    if let Some(team) = team {
        let team = team.to_owned();
        buttons.push(Button::new(
            "Ask the team…",
            ButtonId::Ask { team: team.clone() },
        ));
        let part = SettingsPart::Mine;
        buttons.push(Button::new(
            "Away, or by direct message…",
            ButtonId::Settings { team, part },
        ));
    }
    buttons.push(Button::new("All commands", ButtonId::Help));
    queue.blocks.push(Block::controls(buttons));
    queue
}
