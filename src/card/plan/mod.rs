//! A plan's messages: its summary, which starts its thread, and the turns in that thread.

mod moves;
pub mod pages;
mod review;

pub use moves::{Move, handle};
pub use review::{outdated, review, whole};

use super::{Block, Button, ButtonId, Card, Role, Span, Tone, markdown, plain};
use crate::domain::{
    plans::{Input, Item, ItemState, Plan, Routings, Stage, Turn, TurnEnd},
    text,
};

const LATEST_ANSWERS: usize = 4;
const SHORT: usize = 110;

fn short(text: &str) -> String {
    text::shorten(&text::one_line(text), SHORT)
}

fn button(plan: &Plan, label: impl Into<String>, step: Move) -> Button {
    Button::new(label, button_id(plan, step))
}

fn button_id(plan: &Plan, step: Move) -> ButtonId {
    ButtonId::Plan {
        id: plan.id,
        tag: plan.tag.clone(),
        step,
    }
}

fn labelled(name: &str, spans: impl IntoIterator<Item = Span>) -> Block {
    Block::new(
        Role::Body,
        [Span::Bold(format!("{name}:")), plain(" ")]
            .into_iter()
            .chain(spans)
            .collect::<Vec<_>>(),
    )
}

fn failure_buttons(plan: &Plan) -> [Button; 2] {
    [
        Button {
            primary: true,
            ..button(plan, "Retry", Move::Retry)
        },
        button(plan, "Change model", Move::Model(Vec::new(), 0)),
    ]
}

/// An item in one line: its answer and why, or else where it stands.
fn line(item: &Item, cut: fn(&str) -> String) -> String {
    let title = cut(&item.requirement.title);
    let Some(answer) = item.standing_answer() else {
        let deferral = item
            .deferral
            .as_ref()
            .filter(|_| item.state == ItemState::Deferred);
        return format!(
            "{title} ({}{})",
            item.state,
            deferral
                .map(|it| format!(" to {}; risk: {}", it.gate, cut(&it.risk)))
                .unwrap_or_default()
        );
    };
    let who = answer
        .resolution
        .by_name
        .as_ref()
        .or(answer.resolution.by.as_ref())
        .map(|by| format!(" by {}", by.trim_start_matches("token:")));
    let why = answer
        .reason
        .as_ref()
        .map(|reason| format!(". Why: {}", cut(reason)))
        .unwrap_or_default();
    format!(
        "{title} → {} ({}{}, {}){why}",
        cut(answer.resolution.text()),
        item.state,
        who.unwrap_or_default(),
        answer.decision
    )
}

fn routing(routings: &Routings) -> Block {
    let part = |(name, value): (&str, Option<(String, _)>)| {
        value.map_or(format!("{name} not set"), |(value, from)| {
            format!("{name} {} ({from})", short(&value))
        })
    };
    Block::new(
        Role::SmallPrint,
        [plain(routings.effective().map(part).join(" · "))],
    )
}

/// What is happening, and what comes next.
fn status(plan: &Plan) -> (Vec<Span>, &'static str) {
    let said = |text: &str| vec![plain(text)];
    match (plan.state, &plan.launch, &plan.failure) {
        (Stage::Launched, ..) => (
            vec![
                plain("🚀 Launched as the run "),
                Span::Code(plan.run.clone()),
            ],
            "Pipelines in that run are given these answers at once.",
        ),
        (Stage::Scheduled, Some(launch), _) => (
            vec![plain("🗓️ It starts "), Span::Time(launch.at)],
            "Resume it to call that off.",
        ),
        (Stage::Parked, ..) => (said("⏸️ Parked."), "Resume it to go on."),
        _ if plan.working => (
            said("⏳ The planner is working."),
            "It responds in the thread.",
        ),
        (.., Some(why)) => (
            said(&format!(
                "⚠️ The last turn failed, and changed nothing: {why}."
            )),
            "Retry, or change the model.",
        ),
        _ if plan.is_ready() => (
            said("✅ Ready to launch."),
            "Review it, and start, schedule or park it.",
        ),
        _ if plan.question.is_some() => (
            said("It waits for your answer."),
            "Answer in the thread, or reply in your own words.",
        ),
        _ => (
            said("What is left is parked, or depends on what is."),
            "Move a parked item to the front, in the index.",
        ),
    }
}

pub fn summary(plan: &Plan, routings: &Routings) -> Card {
    let (contents, agenda, (happening, next)) = (&plan.contents, plan.agenda(), status(plan));
    let mut blocks = vec![
        Block::new(
            Role::Title,
            [
                plain(format!("🗺️ {} ", plan.id)),
                Span::Bold(text::shorten(&text::one_line(&plan.goal), 3 * SHORT)),
            ],
        ),
        labelled("Happening", happening),
    ];
    blocks.extend(plan.question.iter().map(|open| {
        labelled(
            "Asked",
            [plain(format!(
                "{} {}",
                open.decision,
                short(&open.question)
            ))],
        )
    }));

    let mut answered: Vec<&Item> = contents
        .items
        .iter()
        .filter(|item| item.standing_answer().is_some())
        .collect();
    answered.sort_by_key(|item| {
        item.answer
            .as_ref()
            .map(|it| std::cmp::Reverse(it.decision))
    });
    let inferred = answered
        .iter()
        .filter(|item| item.state == ItemState::Inferred)
        .count();
    let latest = answered
        .iter()
        .take(LATEST_ANSWERS)
        .map(|item| plain(format!("\n• {}", line(item, short))));
    blocks.push(labelled(
        "Decided",
        [plain(format!(
            "{} of {} items, {inferred} of them inferred",
            answered.len(),
            contents.items.len()
        ))]
        .into_iter()
        .chain(latest),
    ));

    let titles = |keys: &[String]| {
        keys.iter()
            .filter_map(|key| contents.item(key))
            .map(|item| short(&item.requirement.title))
            .collect::<Vec<_>>()
            .join("; ")
    };
    let later = if agenda.later.len() > LATEST_ANSWERS {
        format!("{} items", agenda.later.len())
    } else {
        titles(&agenda.later)
    };
    let parts = [
        ("Now", titles(agenda.now.as_slice())),
        ("Next", titles(&agenda.next)),
        ("Later", later),
    ];
    let parts = parts
        .into_iter()
        .filter(|(_, it)| !it.is_empty())
        .map(|(name, it)| plain(format!("\n{name} · {it}")));
    let gate = contents
        .current_gate()
        .map_or("no gate before the launch".to_owned(), |gate| {
            format!("the gate {gate}")
        });
    blocks.extend([
        labelled("Remains", [plain(gate)].into_iter().chain(parts)),
        labelled("Next step", [plain(next)]),
    ]);

    let is_planning = plan.state == Stage::Planning;
    let offered = [
        ("Reply…", Move::Reply, is_planning),
        (
            "Launch…",
            Move::Review,
            plan.is_ready() && plan.state != Stage::Launched,
        ),
        (
            "Resume",
            Move::Resume,
            matches!(plan.state, Stage::Parked | Stage::Scheduled),
        ),
        ("Index", Move::Index(0), true),
        ("Settings", Move::Settings, is_planning),
    ];
    let retry = failure_buttons(plan)
        .into_iter()
        .filter(|_| is_planning && plan.failure.is_some());
    blocks.push(Block::controls(
        retry
            .chain(
                offered
                    .into_iter()
                    .filter(|it| it.2)
                    .map(|(label, step, _)| button(plan, label, step)),
            )
            .collect(),
    ));
    let project = plan
        .project
        .as_ref()
        .map(|name| format!(" · project {}", short(name)))
        .unwrap_or_default();
    blocks.push(Block::new(
        Role::SmallPrint,
        [plain(format!(
            "Revision {} · profile {} · {} mode{project}",
            plan.revision, contents.profile, contents.mode
        ))],
    ));
    blocks.push(routing(routings));
    let tone = if plan.state == Stage::Launched {
        Tone::Done
    } else {
        Tone::Plain
    };
    Card {
        summary: format!("Plan {}: {}", plan.id, short(&plan.goal)),
        blocks,
        tone,
        ..Card::default()
    }
}

/// With no turn yet, it shows that the planner is working.
pub fn turn(plan: &Plan, turn: Option<&Turn>) -> Card {
    let quote = |Input { by, text, .. }: &Input| {
        plain(format!(
            "💬 {}: {}\n",
            by.trim_start_matches("token:"),
            text::shorten(&text::one_line(text), 3 * SHORT)
        ))
    };
    let mut blocks = vec![Block::new(
        Role::Body,
        turn.map_or(&plan.inputs, |turn| &turn.inputs)
            .iter()
            .map(quote)
            .collect::<Vec<_>>(),
    )];
    let Some(turn) = turn else {
        let summary = if plan.is_at_work() {
            "⏳ The planner is working…".to_owned()
        } else {
            format!("The plan is {}.", plan.state)
        };
        blocks.push(Block::new(Role::Title, [plain(&summary)]));
        return Card {
            summary,
            blocks,
            ..Card::default()
        };
    };
    let (said, buttons) = match turn.ended {
        TurnEnd::Applied => (
            markdown::spans(&turn.reply),
            vec![button(plan, "Reply…", Move::Reply)],
        ),
        TurnEnd::Stale => (vec![plain(&turn.reply)], Vec::new()),
        TurnEnd::Failed => (
            vec![plain(format!(
                "⚠️ This turn failed, and changed nothing: {}.",
                turn.reply
            ))],
            failure_buttons(plan).into(),
        ),
    };
    blocks.push(Block::new(Role::Body, said));
    let inferred = turn
        .inferred
        .iter()
        .map(|(title, answer)| plain(format!("\n• {} → {}", short(title), short(answer))));
    blocks
        .extend((!turn.inferred.is_empty()).then(|| labelled("Settled without asking", inferred)));
    let route = turn
        .route
        .as_ref()
        .map(|it| {
            format!(
                " · {} {}, effort {}",
                it.account,
                short(&it.model),
                it.effort
            )
        })
        .unwrap_or_default();
    let small_print = format!(
        "Turn {} · revision {}{route} · {} tokens",
        turn.number,
        turn.revision,
        turn.input_tokens + turn.output_tokens
    );
    blocks.extend([
        Block::controls(buttons),
        Block::new(Role::SmallPrint, [plain(small_print)]),
    ]);
    Card {
        summary: format!("{}: {}", plan.id, short(&turn.reply)),
        blocks,
        ..Card::default()
    }
}
