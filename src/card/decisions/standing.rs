//! Standing approvals in chat: the offer on a card, the reply to whoever gives one, and their list.

use super::controls;
use crate::{
    card::{
        buttons::{Action, ButtonId, Location, View},
        layout::{Block, Button, Card, Page, Span, bold, code, plain, say},
    },
    domain::{Coverage, Decision, Scope, StandingApproval, Timestamp, text},
};

const PAGE: usize = 4;
const NAME: usize = 40;
/// For how long a person can allow a command in a whole project.
const TIMES: [(&str, u32); 3] = [("1 hour", 1), ("8 hours", 8), ("7 days", 7 * 24)];

/// Exactly which commands are covered, and in which folder.
fn commands(decision: &Decision, covers: &Coverage) -> Vec<Span> {
    let mut spans = match covers {
        Coverage::Command(command) => vec![plain("exactly "), code(command)],
        Coverage::Prefix(prefix) => {
            vec![plain("any single command that starts with "), code(prefix)]
        }
    };
    if let Some(tool) = &decision.request().tool
        && let Some(folder) = &tool.folder
    {
        spans.extend([plain(" in "), code(folder)]);
    }
    spans
}

/// What the button "Allow for this run" does. It is a title, since titles are the last to be cut.
pub(super) fn offer(decision: &Decision, is_for_several: bool) -> Option<Block> {
    if decision.editor().is_some() {
        return None;
    }
    let mut spans = vec![bold("Allow for this run"), plain(" also approves ")];
    spans.extend(commands(decision, &decision.offered_coverage()?));
    let request = decision.request();
    let within = match &request.run {
        _ if is_for_several => "the runs of these agents".to_owned(),
        Some(run) if !request.is_run_its_session() => {
            format!("the run {}", text::shorten(run, NAME))
        }
        _ => "this agent's run".to_owned(),
    };
    spans.push(plain(format!(" for the rest of {within}, up to a day.")));
    Some(Block::title(spans))
}

fn reach(decision: &Decision, standing: &StandingApproval) -> String {
    let request = decision.request();
    let (what, name) = match standing.scope {
        Scope::Run if request.is_run_its_session() => ("the run of", &request.agent),
        Scope::Run => ("the run", &request.run),
        _ => ("the project", &request.project),
    };
    format!(
        "{what} {}",
        text::shorten(name.as_deref().unwrap_or_default(), NAME)
    )
}

/// For a settled card: the last standing approval that was given on it.
pub(super) fn given(decision: &Decision) -> Option<Block> {
    let standing = decision.standing_approvals().last()?;
    let mut spans = vec![plain(format!("🔓 Allowed for the {}: ", standing.scope))];
    spans.extend(commands(decision, &standing.covers));
    match &standing.revocation {
        Some(revocation) => spans.extend([plain(", revoked "), Span::Time(revocation.at)]),
        None => spans.extend([plain(", until "), Span::Time(standing.until)]),
    }
    Some(Block::body(spans))
}

fn revoke_button(decision: &Decision, label: String) -> Button {
    Button::new(
        label,
        ButtonId::act(decision, Action::RevokeStanding, Location::CARD),
    )
}

/// The reply to whoever gave one, with the offer to widen it to the project.
pub fn receipt(decision: &Decision) -> Card {
    let mut blocks = Vec::from_iter(given(decision));
    if decision.tap().is_some() {
        blocks.extend(offer(decision, false));
    }
    let mut buttons = Vec::new();
    if let Some(project) = &decision.request().project {
        let offer = format!("Allow it for every agent in the project {project}, for:");
        blocks.push(Block::body([plain(offer)]));
        for (label, hours) in TIMES {
            let id = ButtonId::act(decision, Action::AllowForProject { hours }, Location::CARD);
            buttons.push(Button::new(format!("Allow for {label}"), id));
        }
    }
    let undo = controls::undo(decision);
    buttons.push(undo.unwrap_or_else(|| revoke_button(decision, "Revoke".to_owned())));
    blocks.push(Block::controls(buttons));
    blocks.push(Block::small_print([
        code("/yourcall allowed"),
        plain(" lists all that is allowed."),
    ]));
    Card::titled(format!("✅ {} is approved", decision.id()), blocks)
}

pub fn revoked(decision: &Decision) -> Card {
    say(&format!(
        "✅ What was allowed on {} is revoked, and will be asked again.",
        decision.id()
    ))
}

/// `origins` are the decisions that hold a standing approval. Those that shared a card are one item.
pub fn list(origins: &[Decision], now: Timestamp, page: u32) -> Card {
    if origins.is_empty() {
        return say(
            "No command is allowed in advance. “Allow for this run” on a command's card does that.",
        );
    }
    let mut origins: Vec<&Decision> = origins.iter().collect();
    origins.sort_by_key(|origin| std::cmp::Reverse(origin.asked_as()));
    let cards: Vec<&[&Decision]> = origins
        .chunk_by(|one, next| one.asked_as() == next.asked_as())
        .collect();
    let page = Page::of(&cards, PAGE, page, |page| {
        ButtonId::Go(View::Allowed { page })
    });
    let mut blocks: Vec<Block> = page
        .items
        .iter()
        .map(|sharers| item(sharers, now))
        .collect();
    blocks.push(Block::controls(page.buttons));
    Card::titled(format!("Allowed in advance: {}", cards.len()), blocks)
}

fn item(sharers: &[&Decision], now: Timestamp) -> Block {
    let first = sharers[0];
    let mut spans = vec![bold(first.id().to_string()), plain(" · ")];
    if let Some(standing) = first.standing_approvals().last() {
        spans.extend(commands(first, &standing.covers));
    }
    for decision in sharers {
        for standing in decision.standing_approvals() {
            if standing.stands(now) {
                spans.extend([
                    plain(format!("\nFor {} until ", reach(decision, standing))),
                    Span::Time(standing.until),
                    plain(", by "),
                    Span::Mention(standing.by.clone(), standing.by_name.clone()),
                ]);
            }
        }
    }
    Block::body(spans).with_buttons(vec![revoke_button(first, format!("Revoke {}", first.id()))])
}
