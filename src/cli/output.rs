//! Decisions as text for a terminal.

use std::{
    fmt::Arguments,
    io::{self, Write},
};

use crate::{
    domain::{
        Authority, Availability, ChoiceOption, PastRound, Remark, Request, RoundEnd, Source, State,
        Timestamp, text,
    },
    wire::{Decision, DeliveryState},
};

pub fn line(text: Arguments) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Writes to standard error. A pipeline that has closed it still gets its answer.
pub fn note(text: Arguments) {
    writeln!(io::stderr(), "{text}").ok();
}

pub fn time(time: Timestamp) -> String {
    time.format("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// Columns padded to their widest cell.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or_default()
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let padded = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect::<String>()
    };
    rows.iter()
        .map(|row| padded(row).trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The question with its options, as a person needs it to answer.
pub fn question(decision: &Decision) -> String {
    let request = &decision.request;
    let (emoji, category) = if decision.approved.is_some() {
        ("🚦", "Approval")
    } else {
        request.category.heading()
    };
    let mut parts = vec![format!(
        "{emoji} {} · {category} — {}",
        decision.id, request.question
    )];
    parts.extend(
        decision
            .trail
            .asked_again
            .iter()
            .map(|why| format!("Asked again: {why}")),
    );
    parts.extend(
        decision
            .trail
            .rounds
            .last()
            .filter(|past| past.ended == RoundEnd::Failed)
            .map(past_round),
    );
    parts.extend(
        request
            .subject
            .iter()
            .map(|subject| format!("Subject: {subject}")),
    );
    parts.extend(request.context.clone());
    let reviewed = decision.trail.reviewed.iter().map(|it| {
        format!(
            "{} {} → {}",
            it.id,
            text::one_line(&it.question),
            it.resolution.brief()
        )
    });
    parts.push(reviewed.collect::<Vec<_>>().join("\n"));
    parts.extend(
        request
            .evidence
            .iter()
            .map(|it| format!("{}: {}", it.label, it.url)),
    );
    parts.push(
        request
            .numbered()
            .map(|(number, choice)| option(request, number, choice))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    parts.extend(
        decision
            .trail
            .habits
            .iter()
            .map(|habit| format!("💡 {}", habit.sentence())),
    );
    if let Some(advice) = &request.recommendation
        && let Some((number, choice)) = request.by_id(&advice.option)
    {
        let confidence = advice
            .confidence
            .map(|level| format!(" ({level} confidence)"))
            .unwrap_or_default();
        let mut lines = vec![format!(
            "{} {number}. {}{confidence}",
            request.advice_lead(),
            choice.label
        )];
        lines.extend(
            advice
                .rationale
                .iter()
                .map(|rationale| format!("  {rationale}")),
        );
        lines.extend(
            advice
                .details()
                .map(|(name, detail)| format!("  {name} {detail}")),
        );
        parts.push(lines.join("\n"));
    }
    let origin: Vec<String> = request
        .origin()
        .map(|(what, name)| format!("{what} {name}"))
        .collect();
    parts.push(origin.join(" · "));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn option(request: &Request, number: usize, choice: &ChoiceOption) -> String {
    let status = match choice.status {
        Availability::Available => "",
        Availability::Unavailable => " [not available]",
        Availability::NeedsCredentials => " [needs credentials]",
    };
    let description = choice
        .description
        .as_ref()
        .map(|text| format!(" — {text}"))
        .unwrap_or_default();
    let command: Vec<String> = choice
        .command
        .iter()
        .chain(&choice.takes)
        .cloned()
        .collect();
    let configured: Vec<String> = choice
        .configured
        .then(|| "already configured".to_owned())
        .into_iter()
        .collect();
    let details = [
        ("+", &choice.pros),
        ("-", &choice.cons),
        ("→", &choice.files),
        ("↘", &choice.impacts),
        ("needs", &choice.needs),
        ("·", &command),
        ("·", &configured),
    ];
    let details = details.iter().flat_map(|(mark, lines)| {
        lines
            .iter()
            .map(move |line| format!("\n     {mark} {line}"))
    });
    format!(
        "  {}{status}{description}{}",
        request.option_line(number),
        details.collect::<String>()
    )
}

fn past_round(past: &PastRound) -> String {
    let answer = past
        .resolution
        .as_ref()
        .map(|it| format!(" ({})", it.brief()))
        .unwrap_or_default();
    format!(
        "Round {}{answer} {}{}",
        past.round,
        past.ended,
        past.detail
            .as_ref()
            .map(|it| format!(": {it}"))
            .unwrap_or_default()
    )
}

/// A person's question that the asker has yet to reply to.
pub fn pending_question(decision: &Decision) -> Option<String> {
    let Remark { by, text, .. } = decision.question_back()?;
    let id = decision.id;
    Some(format!(
        "{by} asks: {text}\nRespond with `yourcall reply {id} TEXT` or `yourcall revise {id}`."
    ))
}

/// Where the decision stands, in one line.
pub fn standing(decision: &Decision) -> String {
    let Some(resolution) = &decision.resolution else {
        if let (State::Open, votes @ 1.., Some(quorum)) = (
            decision.state,
            decision.trail.approvals.len(),
            decision.request.quorum,
        ) {
            return format!("open, with {votes} of {quorum} approvals");
        }
        return match (decision.state, decision.deadline_at, &decision.cancelled_by) {
            (State::Open, Some(deadline), _) => format!("open until {}", time(deadline)),
            (state, _, Some(by)) => format!("{state} by {by}"),
            (state, ..) => state.to_string(),
        };
    };
    let by = resolution
        .by_name
        .as_ref()
        .or(resolution.by.as_ref())
        .map_or("", |by| by.trim_start_matches("token:"));
    let how = match resolution.source {
        Source::Person => format!("answered by {by}"),
        Source::Defaults => "taken as the default".to_owned(),
        Source::Deadline => "taken at the deadline".to_owned(),
        Source::Express => "taken by express mode".to_owned(),
        Source::Planner => "inferred by the planner".to_owned(),
        Source::Replay => "replayed".to_owned(),
        Source::Fallback => "taken as a fallback".to_owned(),
        Source::Memory if by.is_empty() => "remembered from this run".to_owned(),
        Source::Memory => format!("remembered: {by}, {}", time(resolution.at)),
        Source::Automatic => "decided automatically".to_owned(),
    };
    format!("{} ({how})", resolution.brief())
}

/// Where the card is, or why it is not there.
pub fn delivery(decision: &Decision) -> Vec<String> {
    let (id, needs_a_person) = (
        decision.id,
        decision.approved.is_some() || decision.request.authority == Authority::Policy,
    );
    let other_way = match needs_a_person {
        true => format!(
            "`yourcall answer {id} …` takes it only with a token made `--for` a permitted person, in a team with `--policy-tokens true`."
        ),
        false => format!("Answer with `yourcall inbox` or `yourcall answer {id} …`."),
    };
    if decision.delivery.is_empty() && decision.state == State::Open {
        return vec![format!("The team has no chat channel. {other_way}")];
    }
    let lines = decision.delivery.iter().filter_map(|delivery| match (delivery.state, &delivery.problem) {
        (DeliveryState::Failed, Some(problem)) => Some(format!(
            "The card has not reached {}: {problem}. It will be posted once that is mended. {other_way}",
            delivery.channel
        )),
        (DeliveryState::Delivered, _) => Some(format!("The card is in {}.", delivery.channel)),
        _ => None,
    });
    lines.collect()
}

/// Everything about a decision.
pub fn details(decision: &Decision) -> String {
    let mut lines = vec![
        format!("{}\n", question(decision)),
        format!("Asked: {}", time(decision.created_at)),
    ];
    lines.extend(
        decision
            .trail
            .assignments
            .iter()
            .map(|it| format!("Handed to {} by {}: {}", it.to, it.by, time(it.at))),
    );
    lines.extend(
        decision
            .trail
            .batch
            .map(|batch| format!("Part of: {batch}")),
    );
    lines.extend(
        decision
            .trail
            .discussion
            .iter()
            .map(|it| format!("{} wrote: {}", it.by, it.text)),
    );
    lines.extend(decision.trail.rounds.iter().map(past_round));
    lines.push(format!("State: {}", standing(decision)));
    if let Some(resolution) = &decision.resolution {
        lines.extend(
            resolution
                .custom
                .iter()
                .map(|custom| format!("Custom answer: {custom}")),
        );
        lines.extend(resolution.note.iter().map(|note| format!("Note: {note}")));
        lines.push(format!("Settled: {}", time(resolution.at)));
        lines.push(format!(
            "Picked up: {}",
            decision.picked_up_at.map_or("not yet".to_owned(), time)
        ));
    }
    lines.extend(delivery(decision));
    lines.join("\n")
}

/// One line for each decision.
pub fn log(decisions: &[Decision]) -> String {
    let question =
        |decision: &Decision| text::shorten(&text::one_line(&decision.request.question), 50);
    table(decisions.iter().map(|decision| {
        let undelivered = decision
            .delivery
            .iter()
            .any(|delivery| delivery.state == DeliveryState::Failed);
        vec![
            decision.id.to_string(),
            question(decision),
            standing(decision)
                + if undelivered {
                    " (card not delivered)"
                } else {
                    ""
                },
        ]
    }))
}
