//! An open decision in a list. It can be answered there only if the list shows all that its card does.

use crate::{
    card::{
        buttons::{ButtonId, Spot, Target, View},
        decisions::lists::{QUESTION, workplace},
        layout::{Button, Span, italic, markdown, plain},
    },
    domain::{Availability, ChoiceOption, Decision, summary, text},
};

/// How much a row may say besides its question, so that a page of them fits any platform.
const LONGEST_ROW: usize = 420;
const CONTEXT: usize = 150;
const MOST_OPTIONS: usize = 4;
const BRIEF_QUESTION: usize = 60;
const BRIEF_PROJECT: usize = 20;

/// Its context and options with their trade-offs. None if it has to be opened.
pub fn whole(decision: &Decision) -> Option<Vec<Span>> {
    let request = decision.request();
    // An agent's question means little without the lead-ins on its card.
    let needs_its_card = decision.is_approval()
        || !request.is_reversible()
        || decision.has_joiners()
        || !request.attachments.is_empty()
        || decision.last_failure().is_some()
        || request.depends_on_lead_in()
        || request.question.chars().count() > QUESTION
        || request.offered().count() > MOST_OPTIONS
        || request
            .offered()
            .any(|(_, option)| has_practicalities(option));
    if needs_its_card {
        return None;
    }
    let mut spans = Vec::new();
    for said in request.lead_in.iter().chain(&request.context) {
        spans.push(plain("\n"));
        spans.extend(markdown::spans(said));
    }
    for (number, option) in request.offered() {
        spans.push(plain(format!(
            "\n{}{}",
            request.option_line(number),
            trade_offs(option)
        )));
    }
    if let Some(reach) = request.key_reach() {
        spans.push(italic(format!("\nThe answer is {reach}.")));
    }
    let length: usize = spans.iter().map(Span::length).sum();
    (length <= LONGEST_ROW).then_some(spans)
}

fn has_practicalities(option: &ChoiceOption) -> bool {
    option.command.is_some()
        || option.preview.is_some()
        || option.status != Availability::Available
        || !option.needs.is_empty()
        || !option.files.is_empty()
}

fn trade_offs(option: &ChoiceOption) -> String {
    let mut words = String::new();
    for (mark, points) in [
        (" —", option.description.as_slice()),
        (" ✅", &option.pros),
        (" ⚠️", &option.cons),
        (" ↘️", &option.impacts),
    ] {
        for point in points {
            words += &format!("{mark} {}", text::one_line(point));
        }
    }
    words
}

/// For a decision that has to be opened: how its context begins, and why it must be.
pub fn start(decision: &Decision) -> Vec<Span> {
    let request = decision.request();
    let mut spans = Vec::new();
    let plan = request.context.as_deref().and_then(summary::of_plan);
    let of_files = request.attachments.iter().flat_map(|file| &file.summary);
    let totals = plan.iter().flatten().chain(of_files).next();
    // A tool's input is in the headline already.
    if request.tool.is_none()
        && let Some(said) = totals
            .or(request.context.as_ref())
            .or(request.lead_in.as_ref())
    {
        spans.push(plain(format!(
            "\n{}",
            text::excerpt(&text::one_line(said), CONTEXT)
        )));
    }
    spans.push(italic(if decision.is_approval() {
        "\nAn approval. Open it to see what you would approve."
    } else if !request.is_reversible() {
        "\n⚠️ This cannot be undone. Open it to answer."
    } else {
        "\nOpen it to see all of it, and to answer."
    }));
    spans
}

/// Its name and question, and who asks.
pub fn heading(headline: Span, decision: &Decision) -> Vec<Span> {
    let mut spans = vec![headline];
    spans.extend(workplace(decision));
    spans
}

/// One short line, which links to its card if the address is known.
pub fn brief(decision: &Decision, url: Option<&str>) -> Vec<Span> {
    let request = decision.request();
    let label = decision.id().to_string();
    let id = match url {
        Some(address) => Span::Jump {
            label,
            address: address.to_owned(),
        },
        None => plain(label),
    };
    let mut words = format!(" {}", text::excerpt(&request.headline(), BRIEF_QUESTION));
    if !request.is_reversible() {
        words.insert_str(0, " ⚠️");
    }
    if let Some(project) = &request.project {
        words += &format!(" · {}", text::excerpt(project, BRIEF_PROJECT));
    }
    vec![id, plain(words)]
}

pub fn open_button(decision: &Decision, label: String, spot: Spot) -> Button {
    let target = Target::of(decision);
    Button::new(label, ButtonId::Go(View::Decision { target, spot }))
}
