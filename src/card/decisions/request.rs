//! What is being asked: the question, why it matters, the options and the advice.

use super::{approval, audience::Audience, files};
use crate::{
    card::layout::{Block, Span, bold, code, comma_separated, italic, literal, markdown, plain},
    domain::{Availability, ChoiceOption, Decision, Request, Resolution, summary, text},
};

/// The first block is the title.
pub fn blocks(decision: &Decision, audience: &Audience) -> Vec<Block> {
    if decision.is_approval() {
        return approval::blocks(decision, audience);
    }
    let request = decision.request();
    let (emoji, category) = request.category.heading();
    let heading = request.header.as_deref().unwrap_or(category);
    let mut blocks = vec![Block::title([
        plain(format!("{emoji} {heading} — ")),
        bold(&request.question),
    ])];
    if !request.is_reversible() {
        let warning = "⚠️ This cannot be undone, so only a person decides it.";
        blocks.push(Block::title([plain(warning)]));
    }
    if let Some(context) = &request.context {
        // Markdown would turn a plan's + and - into bullets.
        if let Some(lines) = summary::of_plan(context) {
            blocks.extend(files::summary(plain(""), &lines));
            blocks.push(Block::body(literal::spans(context)));
        } else {
            blocks.push(Block::body(markdown::spans(context)));
        }
    }
    blocks.extend(files::blocks(decision, &audience.files));
    blocks.extend(files::alterations(decision));
    for (number, option) in request.numbered() {
        blocks.push(option_block(decision, number, option));
    }
    // A habit for one of the options is shown with that option.
    for habit in decision.habits() {
        let is_offered = request
            .options
            .iter()
            .any(|option| text::same(&option.label, &habit.answer));
        if !is_offered {
            blocks.push(Block::body([plain(format!("💡 {}", habit.sentence()))]));
        }
    }
    blocks.extend(recommendation(request));
    blocks
}

/// Why something that was answered before is being asked.
pub fn why_now(decision: &Decision) -> Option<Block> {
    let Some(failure) = decision.last_failure() else {
        let why = decision.asked_again()?;
        return Some(Block::body([
            italic("Asked again:"),
            plain(format!(" {why}")),
        ]));
    };
    let tried = failure
        .resolution
        .as_ref()
        .map(Resolution::brief)
        .unwrap_or_default();
    let mut spans = vec![
        plain("❌ "),
        bold(format!("{tried} failed.")),
        plain("\nRetry it, with Custom… to send corrected input as a note, or choose another.\n"),
    ];
    if let Some(detail) = &failure.detail {
        spans.push(Span::Listing(detail.clone()));
    }
    Some(Block::body(spans))
}

fn option_block(decision: &Decision, number: usize, option: &ChoiceOption) -> Block {
    let request = decision.request();
    let mut spans = vec![bold(request.option_line(number))];
    spans.extend(badges(request, option));
    for habit in decision.habits() {
        if text::same(&habit.answer, &option.label) {
            spans.push(plain(format!("\n💡 {}", habit.sentence())));
        }
    }
    spans.extend(trade_offs(option));
    spans.extend(practicalities(option));
    if let Some(preview) = &option.preview {
        spans.extend([plain("\n"), Span::Listing(preview.clone())]);
    }
    Block::body(spans)
}

/// What follows an option's label on the same line.
fn badges(request: &Request, option: &ChoiceOption) -> Vec<Span> {
    // Where every option is available, saying so of each is noise.
    let all_available = request
        .options
        .iter()
        .all(|other| other.status == Availability::Available);
    let mut spans = match option.status {
        Availability::Available if all_available => Vec::new(),
        Availability::Available => vec![plain(" · ✓ available")],
        Availability::Unavailable => vec![plain(" · 🚫 not available")],
        Availability::NeedsCredentials => vec![plain(" · 🔑 needs credentials")],
    };
    if option.configured {
        spans.push(plain(" · already configured"));
    }
    if option.fallback {
        spans.push(plain(" · fallback"));
    }
    spans
}

fn trade_offs(option: &ChoiceOption) -> Vec<Span> {
    let mut spans = Vec::new();
    if let Some(description) = &option.description {
        spans.push(plain(format!("\n{description}")));
    }
    for pro in &option.pros {
        spans.push(plain(format!("\n✅ {pro}")));
    }
    for con in &option.cons {
        spans.push(plain(format!("\n⚠️ {con}")));
    }
    for impact in &option.impacts {
        spans.push(plain(format!("\n↘️ {impact}")));
    }
    spans
}

/// What an option runs, takes, needs and touches.
fn practicalities(option: &ChoiceOption) -> Vec<Span> {
    let mut spans = Vec::new();
    if let Some(command) = &option.command {
        // Code within a line can hold no backtick or line break.
        if command.contains(['`', '\n']) {
            spans.extend([plain("\nRuns:\n"), Span::Listing(command.clone())]);
        } else {
            spans.extend([plain("\nRuns "), code(command)]);
        }
    }
    if let Some(takes) = &option.takes {
        spans.push(plain(format!("\n⏱️ Takes {takes}")));
    }
    if !option.needs.is_empty() {
        spans.extend([
            plain("\n🔑 Set "),
            code(option.needs.join(", ")),
            plain(
                " where the pipeline runs, never in chat. Then choose this to test the connection.",
            ),
        ]);
    }
    if !option.files.is_empty() {
        spans.push(plain("\n📁 "));
        spans.extend(comma_separated(option.files.iter().map(code)));
    }
    spans
}

fn recommendation(request: &Request) -> Option<Block> {
    let advice = request.recommendation.as_ref()?;
    let (number, option) = request.by_id(&advice.option)?;
    let lead = request.advice_lead();
    let mut spans = vec![bold(format!("{lead} {number}. {}", option.label))];
    if let Some(confidence) = advice.confidence {
        spans.push(plain(format!(" · {confidence} confidence")));
    }
    if let Some(rationale) = &advice.rationale {
        spans.push(plain(format!("\n{rationale}")));
    }
    for (name, detail) in advice.details() {
        spans.extend([plain("\n"), italic(name), plain(format!(" {detail}"))]);
    }
    Some(Block::body(spans))
}
