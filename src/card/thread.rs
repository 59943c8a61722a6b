//! The messages under a card. An edit notifies nobody, so these do.

use super::{
    Block, Card, Role, Span,
    decision::{author, owners, silence},
    markdown, mention,
    notice::notice,
    plain,
};
use crate::domain::{Assignment, Decision, Owner, Principal, Resolution, RoundEnd};

pub fn handed(decision: &Decision, index: usize) -> Option<Card> {
    let Assignment { to, by, .. } = decision.trail.assignments.get(index)?;
    let spans = vec![
        mention(to),
        plain(format!(", {} is your call: ", decision.id)),
        mention(by),
        plain(" handed it to you."),
    ];
    Some(Card {
        ping: vec![to.clone()],
        ..notice(
            format!(
                "{} is your call: {}",
                decision.id, decision.request.question
            ),
            spans,
        )
    })
}

/// For the person who asked.
pub fn verdict(decision: &Decision) -> Card {
    let answer = decision
        .resolution
        .as_ref()
        .map_or(decision.state.to_string(), Resolution::brief);
    let ping: Vec<Principal> = decision.asked_by.person().cloned().into_iter().collect();
    let spans = ping
        .iter()
        .map(mention)
        .chain([
            plain(", your question is settled: "),
            Span::Bold(answer.clone()),
        ])
        .collect();
    Card {
        ping,
        ..notice(format!("{} is settled: {answer}", decision.id), spans)
    }
}

/// A question to the asker, or its reply, which notifies whoever asked last.
pub fn remark(decision: &Decision, index: usize) -> Option<Card> {
    let (remark, earlier) = decision.trail.discussion.get(..=index)?.split_last()?;
    if !remark.from_asker {
        let spans = vec![
            plain("💬 "),
            author(&remark.by, None),
            plain(format!(" asks: {}", remark.text)),
        ];
        return Some(notice(format!("A question about {}", decision.id), spans));
    }
    let ping: Vec<Principal> = earlier
        .iter()
        .rfind(|it| !it.from_asker)
        .and_then(|it| it.by.parse().ok())
        .into_iter()
        .collect();
    let lead = ping
        .iter()
        .flat_map(|person| [mention(person), plain(" ")])
        .chain([Span::Italic("The asker replies:".to_owned())]);
    let mut card = notice(format!("A reply about {}", decision.id), lead.collect());
    card.blocks
        .push(Block::new(Role::Body, markdown::spans(&remark.text)));
    Some(Card { ping, ..card })
}

fn calling(decision: &Decision, called: &[Owner], what: &str) -> Card {
    let spans = [
        owners(called),
        vec![plain(format!(" {} {what}", decision.id))],
        silence(decision),
    ]
    .concat();
    let ping = called
        .iter()
        .filter_map(Owner::principal)
        .cloned()
        .collect();
    Card {
        ping,
        ..notice(
            format!("{} {what} {}", decision.id, decision.request.question),
            spans,
        )
    }
}

pub fn new_round(decision: &Decision, asked: &[Owner]) -> Card {
    let failed = decision
        .trail
        .rounds
        .last()
        .is_some_and(|round| round.ended == RoundEnd::Failed);
    calling(
        decision,
        asked,
        if failed {
            "needs you again, as its answer failed."
        } else {
            "was revised by its asker."
        },
    )
}

pub fn reminder(decision: &Decision, asked: &[Owner]) -> Option<Card> {
    let called = decision.assignee().map_or(asked.to_vec(), |assignee| {
        vec![Owner::Named(assignee.clone())]
    });
    (!called.is_empty()).then(|| calling(decision, &called, "is still waiting for you."))
}

pub fn escalation(decision: &Decision, backups: &[Owner]) -> Option<Card> {
    (!backups.is_empty()).then(|| {
        calling(
            decision,
            backups,
            "has had no answer, so you may answer it as a backup owner.",
        )
    })
}

/// What a run's thread starts from.
pub fn of_run(run: &str, project: Option<&str>) -> Card {
    let project = project
        .map(|name| format!(" of {name}"))
        .unwrap_or_default();
    let spans = vec![
        plain("🧵 The run "),
        Span::Bold(run.to_owned()),
        plain(format!("{project} asks in this thread.")),
    ];
    notice(format!("The run {run} asks in this thread."), spans)
}
