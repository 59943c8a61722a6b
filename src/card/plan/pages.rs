//! The private pages and the forms behind a plan's buttons.

use super::{Move, button, button_id, handle, labelled, line, short};
use crate::{
    card::{
        Block, Button, Card, Form, Role, Span,
        form::{Field, text as typed},
        lists::{paged, titled},
        notice, plain,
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
const PLANS_LISTED: usize = 10;

pub fn list(plans: &[Plan]) -> Card {
    if plans.is_empty() {
        return notice::say(
            "There are no plans yet. Start one with your goal, as in `/yourcall plan a booking site for my studio`.",
        );
    }
    let plans = &plans[..plans.len().min(PLANS_LISTED)];
    let lines = plans.iter().map(|plan| {
        Block::new(
            Role::Body,
            [plain(format!(
                "{} · {} · {}",
                plan.id,
                plan.state,
                short(&plan.goal)
            ))],
        )
    });
    titled(
        "The latest plans".to_owned(),
        lines.chain([Block::controls(
            plans
                .iter()
                .map(|plan| button(plan, plan.id.to_string(), Move::Summary))
                .collect(),
        )]),
    )
}

pub fn started(plan: &Plan) -> Card {
    notice::say(&format!(
        "✅ {} has begun. The planner leads the interview in the thread of its summary.",
        plan.id
    ))
}

/// Every item, in the agenda's order, and then those that are settled.
pub fn index(plan: &Plan, page: u32) -> Card {
    let agenda = plan.agenda();
    let placed = [
        ("Now", agenda.now.as_slice()),
        ("Next", &agenda.next),
        ("Later", &agenda.later),
    ];
    let placed = placed.into_iter().flat_map(|(place, keys)| {
        keys.iter()
            .filter_map(move |key| Some((place, plan.contents.item(key)?)))
    });
    let mut items: Vec<(&str, &Item)> = placed.collect();
    let rest: Vec<&Item> = plan
        .contents
        .items
        .iter()
        .filter(|item| items.iter().all(|(_, it)| it.key() != item.key()))
        .collect();
    items.extend(rest.into_iter().map(|item| {
        (
            if item.standing_answer().is_some() {
                "Settled"
            } else {
                "Not required"
            },
            item,
        )
    }));
    let (shown, _, mut paging) = paged(&items, INDEX_PAGE, page, |page| {
        button_id(plan, Move::Index(page))
    });
    let moves = |item: &Item| {
        let (key, is_settled) = (item.key().to_owned(), item.standing_answer().is_some());
        let offered = [
            ("Reopen", Move::Reopen(key.clone()), is_settled),
            (
                "First",
                Move::First(key.clone()),
                !is_settled && agenda.now.as_ref() != Some(&key),
            ),
            (
                "Park",
                Move::ParkItem(key.clone()),
                !is_settled && !matches!(item.state, ItemState::Parked | ItemState::Retained),
            ),
        ];
        offered
            .into_iter()
            .filter(|it| it.2 && plan.state == Stage::Planning)
            .map(move |(verb, step, _)| button(plan, format!("{verb}: {key}"), step))
    };
    let entry = |(place, item): &(&str, &Item)| {
        let claims = item
            .conflict
            .iter()
            .filter(|_| item.is_in_conflict())
            .take(3)
            .map(|it| {
                plain(format!(
                    "\n⚡ {} says: {}",
                    short(&it.source),
                    short(&it.says)
                ))
            });
        let spans = [
            plain(format!("{place} · ")),
            Span::Code(item.key().to_owned()),
            plain(format!(" {}", line(item, short))),
        ];
        Block::new(
            Role::Body,
            spans.into_iter().chain(claims).collect::<Vec<_>>(),
        )
    };
    paging.push(button(plan, "Summary", Move::Summary));
    let export = Block::new(
        Role::SmallPrint,
        [
            Span::Code(format!("yourcall plan export {}", plan.id)),
            plain(" also has the findings, risks and drafts."),
        ],
    );
    let controls = [
        Block::controls(shown.iter().flat_map(|(_, item)| moves(item)).collect()),
        Block::controls(paging),
        export,
    ];
    titled(
        format!("{}: {} items", plan.id, items.len()),
        shown.iter().map(entry).chain(controls),
    )
}

pub fn settings(plan: &Plan, team: &Settings) -> Card {
    let contents = &plan.contents;
    let other = if contents.mode == Style::Simple {
        Style::Expert
    } else {
        Style::Simple
    };
    let sources: Vec<String> = contents.sources.iter().map(|it| short(&it.name)).collect();
    let profiles = team.all_profiles().filter(|it| it.name != contents.profile);
    let blocks = [
        labelled(
            "Mode",
            [plain(format!(
                "{}. Simple infers the technical choices, and expert has you review each.",
                contents.mode
            ))],
        ),
        labelled("Profile", [plain(&contents.profile)]),
        labelled(
            "Sources",
            [plain(if sources.is_empty() {
                "none".to_owned()
            } else {
                sources.join(", ")
            })],
        ),
        Block::controls(vec![
            button(plan, format!("Use {other} mode"), Move::Mode(other)),
            button(plan, "Add a source…", Move::AddSource),
            button(plan, "Change model", Move::Model(Vec::new(), 0)),
            button(plan, "Park the plan", Move::Park),
        ]),
        Block::controls(
            profiles
                .map(|it| {
                    button(
                        plan,
                        format!("Profile: {}", it.name),
                        Move::Profile(it.name.clone(), None),
                    )
                })
                .collect(),
        ),
    ];
    titled(format!("Settings of {}", plan.id), blocks)
}

pub fn preview(plan: &Plan, preview: &Preview) -> Card {
    let parts = [
        ("Added", &preview.added),
        ("No longer required, and retained", &preview.removed),
        ("Kept", &preview.kept),
    ];
    let parts = parts.map(|(name, titles)| {
        labelled(
            name,
            [plain(if titles.is_empty() {
                "none".to_owned()
            } else {
                titles.join("; ")
            })],
        )
    });
    let confirm = Button {
        primary: true,
        ..button(
            plan,
            "Change the profile",
            Move::Profile(preview.profile.clone(), Some(preview.revision)),
        )
    };
    titled(
        format!("Change {} to the profile {}?", plan.id, preview.profile),
        parts.into_iter().chain([Block::controls(vec![confirm])]),
    )
}

/// One step of choosing a model. `picked` holds the handles of the earlier steps.
pub fn picker(plan: &Plan, what: &str, names: &[&str], picked: &[String], page: u32) -> Card {
    let (shown, _, paging) = paged(names, PICKS_PER_PAGE, page, |page| {
        button_id(plan, Move::Model(picked.to_vec(), page))
    });
    let pick = |name: &&str| {
        button(
            plan,
            text::shorten(name, 35),
            Move::Model([picked, &[handle(name)]].concat(), 0),
        )
    };
    let listed = Block::new(
        Role::Body,
        [plain(
            shown
                .iter()
                .map(|name| short(name))
                .collect::<Vec<_>>()
                .join(", "),
        )],
    );
    titled(
        format!("Which {what} for {}?", plan.id),
        [
            listed,
            Block::controls(shown.iter().map(pick).collect()),
            Block::controls(paging),
        ],
    )
}

pub fn confirmation(plan: &Plan, revision: u32, when: When) -> Card {
    let spans = match when {
        When::Now => vec![plain(format!(
            "Start revision {revision} of {} now? That freezes it.",
            plan.id
        ))],
        When::At(time) => {
            vec![
                plain(format!("Start revision {revision} of {} on ", plan.id)),
                Span::Time(time),
                plain("?"),
            ]
        }
        When::Park => vec![plain(format!("Park {}? It can be resumed.", plan.id))],
    };
    let confirm = Button {
        primary: true,
        ..button(plan, "Confirm", Move::Confirm(revision, when))
    };
    Card {
        summary: format!("Confirm {}", plan.id),
        blocks: vec![Block {
            buttons: vec![confirm],
            ..Block::new(Role::Title, spans)
        }],
        ..Card::default()
    }
}

pub fn saved(plan: &Plan) -> Card {
    notice::notice(
        format!("Saved for {}.", plan.id),
        [
            vec![plain(format!("Saved for {}. ", plan.id))],
            super::status(plan).0,
        ]
        .concat(),
    )
}

pub fn form(plan: &Plan, step: Move) -> Form {
    let field = |id, label, hint, input| Field {
        id,
        label,
        hint,
        required: true,
        input,
    };
    let (title, intro, fields) = match step {
        Move::AddSource => (
            "Add a source",
            None,
            vec![
                field(
                    "name",
                    "Its name",
                    "Such as README.",
                    typed(false, plans::limits::TITLE),
                ),
                field(
                    "text",
                    "Its text",
                    "It is sent to the model. For a longer one, use yourcall plan source.",
                    typed(true, limits::ANSWER),
                ),
            ],
        ),
        Move::Schedule(_) => (
            "Schedule the start",
            None,
            vec![field(
                "when",
                "When",
                "Such as 2027-01-20 09:00 Europe/Berlin, or: in 4h",
                typed(false, limits::NAME),
            )],
        ),
        _ => (
            "Reply to the planner",
            plan.question.as_ref().map(|it| it.question.clone()),
            vec![field(
                "say",
                "Your words",
                "The thread and the model will see this.",
                typed(true, limits::ANSWER),
            )],
        ),
    };
    Form {
        id: button_id(plan, step),
        title: title.to_owned(),
        intro,
        fields,
    }
}
