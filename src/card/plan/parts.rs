//! The pieces that a plan's messages share.

use crate::{
    card::{
        buttons::{ButtonId, Move},
        layout::{Block, Button, Span, bold, code, plain},
    },
    domain::{
        plans::{Item, ItemState, Plan, Routings, Stage},
        text,
    },
};

const SHORT: usize = 110;
const LONG: usize = 330;

pub fn short(text: &str) -> String {
    text::excerpt(&text::one_line(text), SHORT)
}

/// As `short`, for what a person wrote.
pub fn long(text: &str) -> String {
    text::excerpt(&text::one_line(text), LONG)
}

pub fn button(plan: &Plan, label: impl Into<String>, step: Move) -> Button {
    Button::new(label, button_id(plan, step))
}

pub fn button_id(plan: &Plan, step: Move) -> ButtonId {
    ButtonId::Plan {
        id: plan.id,
        tag: plan.tag.clone(),
        step,
    }
}

pub fn change_model(plan: &Plan) -> Button {
    button(plan, "Change model", Move::Model(Vec::new(), 0))
}

pub fn failure_buttons(plan: &Plan) -> Vec<Button> {
    vec![
        button(plan, "Retry", Move::Retry).highlighted(),
        change_model(plan),
    ]
}

pub fn run_again(plan: &Plan) -> Button {
    button(plan, "Run again", Move::Retry).highlighted()
}

pub fn labelled(name: &str, content: impl IntoIterator<Item = Span>) -> Block {
    let mut spans = vec![bold(format!("{name}:")), plain(" ")];
    spans.extend(content);
    Block::body(spans)
}

/// An item in one line: its answer and why, or else where it stands. `cut` shortens each text in it.
pub fn line(item: &Item, cut: fn(&str) -> String) -> String {
    let title = cut(&item.requirement.title);
    let state = item.state;
    let Some(answer) = item.standing_answer() else {
        return match &item.deferral {
            Some(deferral) if state == ItemState::Deferred => {
                let risk = cut(&deferral.risk);
                format!("{title} (left for the {}; risk: {risk})", deferral.gate)
            }
            _ => format!("{title} ({state})"),
        };
    };
    let resolution = &answer.resolution;
    let mut line = format!("{title} → {} ({state}", cut(resolution.text()));
    if let Some(by) = resolution.by.as_ref().map(ToString::to_string) {
        let name = resolution.by_name.as_deref().or(by.strip_prefix("token:"));
        line += &format!(" by {}", name.unwrap_or("an owner"));
    }
    line += &format!(", {})", answer.decision);
    if let Some(reason) = &answer.reason {
        line += &format!(". Why: {}", cut(reason));
    }
    line
}

/// Which model the plan uses, and where each part of that is set.
pub fn routing(routings: &Routings) -> Block {
    let parts = routings.effective().map(|(name, setting)| match setting {
        Some((value, from)) => format!("{name} {} ({from})", short(&value)),
        None => format!("{name} not set"),
    });
    Block::small_print([plain(parts.join(" · "))])
}

/// Where a plan stands.
pub struct Status {
    pub happening: Vec<Span>,
    pub next_step: &'static str,
}

impl Status {
    pub fn of(plan: &Plan) -> Self {
        match (plan.state, &plan.launch, &plan.failure) {
            (Stage::Launched, ..) => Self {
                happening: vec![
                    plain("🚀 Launched as the run "),
                    code(&plan.run),
                    plain(format!(". {}", progress(plan).unwrap_or_default())),
                ],
                next_step: step_after_launch(plan),
            },
            (Stage::Scheduled, Some(launch), _) => Self {
                happening: vec![plain("🗓️ It starts "), Span::Time(launch.at)],
                next_step: "Resume it to call that off.",
            },
            (Stage::Parked, ..) => Self::new("⏸️ Parked.", "Resume it to go on."),
            _ if plan.working => {
                Self::new("⏳ The planner is working.", "It responds in the thread.")
            }
            (.., Some(why)) => Self::new(
                &format!("⚠️ The last turn failed, and changed nothing: {why}."),
                "Retry, or change the model.",
            ),
            _ if plan.is_ready() => Self::new(
                "✅ Ready to launch.",
                "Review it, and start, schedule or park it.",
            ),
            _ if plan.question.is_some() => Self::new(
                "It waits for your answer.",
                "Answer in the thread, or reply in your own words.",
            ),
            _ => Self::new(
                "What is left is parked, or depends on what is.",
                "Move a parked item to the front, under All items.",
            ),
        }
    }

    fn new(happening: &str, next_step: &'static str) -> Self {
        Self {
            happening: vec![plain(happening)],
            next_step,
        }
    }
}

/// How far the launched work has got.
fn progress(plan: &Plan) -> Option<String> {
    let launch = plan.launch_job()?;
    Some(match (&launch.taken, &launch.end) {
        (None, _) => "It waits for a worker.".to_owned(),
        (Some(taken), None) => format!("The worker {} is on it.", long(&taken.worker)),
        (_, Some(end)) if end.status == 0 => "The work is finished.".to_owned(),
        _ => "The work ended with an error.".to_owned(),
    })
}

fn step_after_launch(plan: &Plan) -> &'static str {
    if plan.may_run_again() {
        "The thread shows what went wrong. Mend that, and run it again."
    } else if plan.launch_job().is_some_and(|job| job.end.is_some()) {
        "Read what the worker reports in the thread."
    } else {
        "The work is given these answers, and asks in the thread if it needs more."
    }
}
