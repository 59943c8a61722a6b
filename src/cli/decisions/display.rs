//! Decisions as text for a terminal.

use crate::{
    cli::output::{join, table, time},
    domain::{
        Attachment, Authority, Availability, ChoiceOption, PastRound, Remark, Request, RoundEnd,
        Source, State, text,
    },
    wire::{Decision, DeliveryState},
};

/// How many characters of a question a table shows.
const QUESTION_WIDTH: usize = 50;

/// The question with its options, as a person needs it to answer.
pub fn question(decision: &Decision) -> String {
    let request = &decision.request;
    let (emoji, category) = if decision.approved.is_some() {
        ("🚦", "Approval")
    } else {
        request.category.heading()
    };
    let heading = request.header.as_deref().unwrap_or(category);
    let mut parts = vec![format!(
        "{emoji} {} · {heading} — {}",
        decision.id, request.question
    )];
    if let Some(said) = &request.lead_in {
        parts.push(format!("It said: {said}"));
    }
    if !request.is_reversible() {
        parts.push("⚠️ This cannot be undone, so only a person decides it.".to_owned());
    }
    if let Some(precedent) = request.same_as {
        parts.push(format!(
            "Its asker takes it for the same decision as {precedent}."
        ));
    }
    for hint in &decision.history.similar {
        parts.push(format!(
            "You chose {} for {}, “{}”",
            hint.answer, hint.id, hint.question
        ));
    }
    if let Some(why) = &decision.history.asked_again {
        parts.push(format!("Asked again: {why}"));
    }
    if let Some(past) = decision.history.rounds.last()
        && past.ended == RoundEnd::Failed
    {
        parts.push(past_round(past));
    }
    if let Some(subject) = &request.subject {
        parts.push(format!("Subject: {subject}"));
    }
    if let Some(context) = &request.context {
        parts.push(context.clone());
    }
    parts.extend(
        request
            .attachments
            .iter()
            .map(|file| attachment(decision, file)),
    );
    parts.push(reviewed_decisions(decision));
    for evidence in &request.evidence {
        parts.push(format!("{}: {}", evidence.label, evidence.url));
    }
    let options = request
        .numbered()
        .map(|(number, option)| option_with_details(request, number, option));
    parts.push(join(options, "\n"));
    for habit in &decision.history.habits {
        parts.push(format!("💡 {}", habit.sentence()));
    }
    if let Some(advice) = recommendation(request) {
        parts.push(advice);
    }
    let origin = request
        .origin()
        .map(|(what, name)| format!("{what} {name}"));
    parts.push(join(origin.chain(request.key_reach()), " · "));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn attachment(decision: &Decision, file: &Attachment) -> String {
    let heading = format!(
        "📎 {} · {} · `yourcall attachment {} NAME` prints it",
        file.name,
        file.size(),
        decision.id
    );
    join([&heading].into_iter().chain(&file.summary), "\n   ")
}

fn reviewed_decisions(decision: &Decision) -> String {
    let lines = decision.history.reviewed.iter().map(|reviewed| {
        let question = text::one_line(&reviewed.question);
        let answer = reviewed.resolution.brief();
        format!("{} {question} → {answer}", reviewed.id)
    });
    join(lines, "\n")
}

fn recommendation(request: &Request) -> Option<String> {
    let advice = request.recommendation.as_ref()?;
    let (number, option) = request.by_id(&advice.option)?;
    let mut text = format!("{} {number}. {}", request.advice_lead(), option.label);
    if let Some(level) = advice.confidence {
        text += &format!(" ({level} confidence)");
    }
    if let Some(rationale) = &advice.rationale {
        text += &format!("\n  {rationale}");
    }
    for (name, detail) in advice.details() {
        text += &format!("\n  {name} {detail}");
    }
    Some(text)
}

fn option_with_details(request: &Request, number: usize, option: &ChoiceOption) -> String {
    let mut text = format!("  {}", request.option_line(number));
    match option.status {
        Availability::Available => {}
        Availability::Unavailable => text += " [not available]",
        Availability::NeedsCredentials => text += " [needs credentials]",
    }
    if let Some(description) = &option.description {
        text += &format!(" — {description}");
    }
    let mut add_detail = |mark: &str, detail: &str| text += &format!("\n     {mark} {detail}");
    for (mark, details) in [
        ("+", &option.pros),
        ("-", &option.cons),
        ("→", &option.files),
        ("↘", &option.impacts),
        ("needs", &option.needs),
    ] {
        for detail in details {
            add_detail(mark, detail);
        }
    }
    for detail in option.command.iter().chain(&option.takes) {
        add_detail("·", detail);
    }
    for line in option.preview.iter().flat_map(|preview| preview.lines()) {
        add_detail("│", line);
    }
    if option.configured {
        add_detail("·", "already configured");
    }
    text
}

fn past_round(past: &PastRound) -> String {
    let mut text = format!("Round {}", past.round);
    if let Some(resolution) = &past.resolution {
        text += &format!(" ({})", resolution.brief());
    }
    text += &format!(" {}", past.ended);
    if let Some(detail) = &past.detail {
        text += &format!(": {detail}");
    }
    text
}

/// A person's question that the asker has yet to reply to.
pub fn pending_question(decision: &Decision) -> Option<String> {
    let Remark { by, text, .. } = decision.question_back()?;
    let id = decision.id;
    Some(format!(
        "{by} asks: {text}\nRespond with `yourcall reply {id} TEXT` or `yourcall revise {id}`."
    ))
}

/// The decision's id and where it stands, in one line.
pub fn summary(decision: &Decision) -> String {
    format!("{}: {}", decision.id, standing(decision))
}

/// Where the decision stands, in one line.
pub fn standing(decision: &Decision) -> String {
    if let Some(answer) = &decision.history.at_keyboard {
        return format!("answered at the keyboard: {}", text::one_line(answer));
    }
    let Some(resolution) = &decision.resolution else {
        return standing_without_answer(decision);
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
        Source::Imported => "imported".to_owned(),
        Source::Replay => "replayed".to_owned(),
        Source::Fallback => "taken as a fallback".to_owned(),
        Source::Memory if by.is_empty() => "remembered from this run".to_owned(),
        Source::Memory => format!("remembered: {by}, {}", time(resolution.at)),
        Source::Standing => format!("allowed in advance by {by}"),
        Source::Precedent => {
            let precedent = join(resolution.recalled_from, "");
            format!("the same as {precedent} by its asker's word, which {by} answered")
        }
        Source::Automatic => "decided automatically".to_owned(),
    };
    format!("{} ({how})", resolution.brief())
}

/// In a terminal, "just decide" takes the ★ of one decision only.
pub fn hint_at_just_decide(settled: &Decision) {
    if let (Some(run), Some(given)) = (&settled.request.run, &settled.resolution)
        && given.source == Source::Defaults
    {
        note!("To take each ★ for the rest of its run: yourcall runs just-decide {run}");
    }
}

fn standing_without_answer(decision: &Decision) -> String {
    if let Some(successor) = decision.history.superseded_by {
        return format!("superseded by {successor}");
    }
    if decision.history.agent_gone {
        return format!("{}, and its agent has gone", decision.state);
    }
    if decision.state == State::Open {
        let votes = decision.history.approvals.len();
        if votes > 0
            && let Some(quorum) = decision.request.quorum
        {
            return format!("open, with {votes} of {quorum} approvals");
        }
        if let Some(deadline) = decision.deadline_at {
            return format!("open until {}", time(deadline));
        }
    }
    match &decision.cancelled_by {
        Some(by) => format!("{} by {by}", decision.state),
        None => decision.state.to_string(),
    }
}

/// Where the card is, or why it is not there.
pub fn delivery(decision: &Decision) -> Vec<String> {
    let other_way = how_to_answer_without_chat(decision);
    if decision.delivery.is_empty() && decision.state == State::Open {
        return vec![format!(
            "The team has no chat channel, or has folded this asker's cards into one message. {other_way}"
        )];
    }
    let mut lines = Vec::new();
    for delivery in &decision.delivery {
        let channel = &delivery.channel;
        match (delivery.state, &delivery.problem) {
            (DeliveryState::Failed, Some(problem)) => lines.push(format!(
                "The card has not reached {channel}: {problem}. \
                 It will be posted once that is mended. {other_way}"
            )),
            (DeliveryState::Delivered, _) => lines.push(format!("The card is in {channel}.")),
            _ => {}
        }
    }
    lines
}

fn how_to_answer_without_chat(decision: &Decision) -> String {
    let id = decision.id;
    let is_approval = decision.approved.is_some();
    if is_approval || decision.request.authority == Authority::Policy {
        format!(
            "`yourcall answer {id} …` takes it only with a token made `--for` \
             a permitted person, in a team with `--policy-tokens true`."
        )
    } else {
        format!("Answer with `yourcall inbox` or `yourcall answer {id} …`.")
    }
}

/// Everything about a decision.
pub fn details(decision: &Decision) -> String {
    let mut lines = vec![
        format!("{}\n", question(decision)),
        format!("Asked: {}", time(decision.created_at)),
    ];
    for assignment in &decision.history.assignments {
        lines.push(format!(
            "Handed to {} by {}: {}",
            assignment.to,
            assignment.by,
            time(assignment.at)
        ));
    }
    if let Some(batch) = decision.history.batch {
        lines.push(format!("Part of: {batch}"));
    }
    for remark in &decision.history.discussion {
        lines.push(format!("{} wrote: {}", remark.by, remark.text));
    }
    lines.extend(decision.history.rounds.iter().map(past_round));
    lines.push(format!("State: {}", standing(decision)));
    if let Some(resolution) = &decision.resolution {
        if let Some(custom) = &resolution.custom {
            lines.push(format!("Custom answer: {custom}"));
        }
        if let Some(version) = &resolution.amended {
            lines.push(format!("Approved version:\n{version}"));
        }
        if let Some(note) = &resolution.note {
            lines.push(format!("Note: {note}"));
        }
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
    table(decisions.iter().map(log_row))
}

fn log_row(decision: &Decision) -> Vec<String> {
    let question = text::excerpt(&decision.request.headline(), QUESTION_WIDTH);
    let mut standing = standing(decision);
    if decision
        .delivery
        .iter()
        .any(|delivery| delivery.state == DeliveryState::Failed)
    {
        standing += " (card not delivered)";
    }
    vec![decision.id.to_string(), question, standing]
}
