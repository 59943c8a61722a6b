//! A decision's small print: who may answer, what silence does, and where it comes from.

use super::people::Called;
use crate::{
    card::layout::{Block, Span, code, mention, plain},
    domain::{Decision, text},
};

/// The longest that a name is shown.
pub const NAME: usize = 60;

/// Who may answer, and what silence does.
pub fn terms(decision: &Decision, asked: &Called) -> Block {
    let mut spans = Vec::new();
    if let Some(assignee) = decision.assignee() {
        spans.extend([plain("Handed to "), mention(assignee), plain(". ")]);
    }
    if asked.is_nobody() && decision.is_approval() && !decision.could_answer().is_empty() {
        spans.push(plain(
            "No owner is left who could approve it, until one is added or a backup is called.",
        ));
    } else if asked.is_nobody() {
        spans.extend([
            plain("Nobody may answer in chat, because no owner is set. "),
            code("yourcall team set NAME --owner ID"),
            plain(" adds one."),
        ]);
    } else {
        spans.push(plain("For "));
        spans.extend(asked.spans());
        spans.push(plain("."));
    }
    spans.extend(silence(decision));
    Block::small_print(spans)
}

/// What happens if nobody answers.
pub fn silence(decision: &Decision) -> Vec<Span> {
    if decision.holds_its_deadline() {
        return vec![plain(
            " It waits a few hours for the asker's reply to a question in the thread, with no deadline meanwhile.",
        )];
    }
    let Some(deadline) = decision.deadline_at() else {
        return vec![plain(" It waits until someone answers.")];
    };
    let then = match decision.deadline_option() {
        Some((number, _)) if decision.lapses_with_its_run() => {
            format!(", option {number} is taken, and this asker goes on taking each ★.")
        }
        Some((number, _)) => format!(", option {number} is taken."),
        None => ", it expires.".to_owned(),
    };
    vec![
        plain(" With no answer by "),
        Span::Time(deadline),
        plain(then),
    ]
}

/// The decision's id, and who asks it.
pub fn origin(decision: &Decision) -> Block {
    if let Some(plan) = decision.plan() {
        return Block::small_print([plain(format!(
            "{} · from the planner, for {plan}",
            decision.id()
        ))]);
    }
    let mut names = decision.id().to_string();
    for (what, name) in decision.request().origin() {
        names += &format!(" · {what} {}", text::excerpt(name, NAME));
    }
    let mut spans = vec![plain(names)];
    if decision.is_open()
        && let Some(reach) = decision.request().key_reach()
    {
        spans.push(plain(format!(" · {reach}")));
    }
    if let Some(asker) = decision.asker().person() {
        spans.extend([plain(" · asked by "), mention(asker)]);
    }
    Block::small_print(spans)
}

/// For a card that lists its agents, and so needs to say only what they have in common.
pub fn shared_origin(decision: &Decision) -> Block {
    let request = decision.request();
    let mut parts = vec![decision.id().to_string()];
    if let Some(project) = &request.project {
        parts.push(format!("project {}", text::excerpt(project, NAME)));
    }
    parts.extend(request.key_reach());
    Block::small_print([plain(parts.join(" · "))])
}
