//! The messages under a card. An edit notifies nobody, so these do.

use super::{
    people::{Called, author, owners},
    small_print::silence,
};
use crate::{
    card::layout::{Block, Card, Span, bold, italic, markdown, mention, plain, say},
    domain::{Assignment, Decision, Principal, RoundEnd},
};

/// Tells someone that the decision was handed to them. `index` counts the decision's assignments.
pub fn handed(
    decision: &Decision,
    index: usize,
    is_spared: impl Fn(&Principal) -> bool,
) -> Option<Card> {
    let Assignment { to, by, .. } = decision.assignments().get(index)?;
    let id = decision.id();
    if is_spared(to) {
        return Some(say(&format!(
            "{id} was handed to a colleague. They are off work now, so they were not called."
        )));
    }
    let summary = format!("{id} is your call: {}", decision.request().question);
    let spans = [
        mention(to),
        plain(format!(", {id} is your call: ")),
        mention(by),
        plain(" handed it to you."),
    ];
    Some(Card {
        ping: vec![to.clone()],
        ..Card::line(summary, spans)
    })
}

/// Tells the person who asked how their question ended.
pub fn verdict(decision: &Decision) -> Card {
    let answer = match decision.resolution() {
        Some(resolution) => resolution.brief(),
        None => decision.state().to_string(),
    };
    let ping = Vec::from_iter(decision.asker().person().cloned());
    let mut spans: Vec<Span> = ping.iter().map(mention).collect();
    spans.extend([plain(", your question is settled: "), bold(&answer)]);
    Card {
        ping,
        ..Card::line(format!("{} is settled: {answer}", decision.id()), spans)
    }
}

/// A question to the asker, or its reply, which notifies whoever asked last.
pub fn remark(decision: &Decision, index: usize) -> Option<Card> {
    let (remark, earlier) = decision.discussion().get(..=index)?.split_last()?;
    if !remark.from_asker {
        let spans = [
            plain("💬 "),
            author(&remark.by, None),
            plain(format!(" asks: {}", remark.text)),
        ];
        return Some(Card::line(
            format!("A question about {}", decision.id()),
            spans,
        ));
    }
    let mut ping: Vec<Principal> = Vec::new();
    let mut lead = Vec::new();
    if let Some(question) = earlier.iter().rfind(|earlier| !earlier.from_asker)
        && let Span::Mention(person, _) = author(&question.by, None)
    {
        lead.extend([mention(&person), plain(" ")]);
        ping.push(person);
    }
    let asker = remark.agent.as_deref().unwrap_or("The asker");
    lead.push(italic(format!("{asker} replies:")));
    let blocks = vec![
        Block::title(lead),
        Block::body(markdown::spans(&remark.text)),
    ];
    Some(Card {
        ping,
        ..Card::new(format!("A reply about {}", decision.id()), blocks)
    })
}

/// Notifies the owners, and says what silence does.
fn call(decision: &Decision, called: &Called, what: &str) -> Card {
    let id = decision.id();
    let mut spans = owners(&called.named);
    spans.push(plain(format!(" {id} {what}")));
    spans.extend(silence(decision));
    Card {
        ping: called.ping(),
        ..Card::line(
            format!("{id} {what} {}", decision.request().question),
            spans,
        )
    }
}

pub fn new_round(decision: &Decision, asked: &Called) -> Card {
    let what = match decision.past_rounds().last() {
        Some(past) if past.ended == RoundEnd::Failed => "needs you again, as its answer failed.",
        Some(past) if past.ended == RoundEnd::Revoked => {
            "is open again, as its rejection was taken back."
        }
        _ => "was revised by its asker.",
    };
    call(decision, asked, what)
}

pub fn reminder(decision: &Decision, called: &Called) -> Option<Card> {
    if called.is_nobody() {
        return None;
    }
    Some(call(decision, called, "is still waiting for you."))
}

pub fn escalation(decision: &Decision, backups: &Called) -> Option<Card> {
    if backups.is_nobody() {
        return None;
    }
    let what = "has had no answer, so you may answer it as a backup owner.";
    Some(call(decision, backups, what))
}

/// Reminds someone who pressed Later.
pub fn snooze_ended(decision: &Decision, called: &Called) -> Card {
    call(decision, called, "was put off until now.")
}

/// A tap was to settle it, but the team's rules or its votes changed in the wait for Undo.
pub fn lapsed(decision: &Decision, asked: &Called) -> Card {
    call(
        decision,
        asked,
        "is still open, as the last tap could no longer settle it.",
    )
}

/// Tells whoever asked the asker that no reply has come. None if one has since.
pub fn unanswered(decision: &Decision, has_hold_ended: bool, called: &Called) -> Option<Card> {
    if !decision.is_held() {
        return None;
    }
    if !has_hold_ended {
        return Some(say(
            "The asker has not replied, so it has been asked again. You can answer meanwhile.",
        ));
    }
    Some(call(decision, called, "got no reply from its asker."))
}

/// What a run's thread starts from.
pub fn of_run(run: &str, project: Option<&str>) -> Card {
    let project = project
        .map(|name| format!(" of {name}"))
        .unwrap_or_default();
    let spans = [
        plain("🧵 The run "),
        bold(run),
        plain(format!("{project} asks in this thread.")),
    ];
    Card::line(format!("The run {run} asks in this thread."), spans)
}

/// What the thread of an agent's session starts from.
pub fn of_agent(agent: &str, project: Option<&str>, task: Option<&str>) -> Card {
    let project = project
        .map(|name| format!(" of {name}"))
        .unwrap_or_default();
    let mut spans = vec![
        plain("🧵 "),
        bold(agent),
        plain(format!("{project} asks in this thread.")),
    ];
    if let Some(task) = task {
        spans.push(plain(format!(" Its task: {task}")));
    }
    Card::line(format!("{agent}{project} asks in this thread."), spans)
}
