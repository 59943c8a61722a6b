//! Decisions, as each section of a digest lists them.

use std::ops::Range;

use super::view::{DigestView, Sheet};
use crate::{
    card::{
        buttons::{Action, ButtonId, Location, Section, Spot, Target},
        decisions::{
            Verdict, approvers, labelled_reason,
            lists::{QUESTION, workplace},
            settler,
        },
        layout::{Block, Button, Span, bold, code, plain},
        queue::{brief, open_button},
    },
    domain::{Agreement, Concern, Decision, RoundEnd, text},
};

const ANSWER: usize = 70;
const BRIEF_ANSWER: usize = 30;
const REASON: usize = 100;

pub fn short(text: &str, limit: usize) -> String {
    text::excerpt(&text::one_line(text), limit)
}

pub fn heading(name: &str, count: usize) -> Block {
    Block::title([bold(name), plain(format!(" · {count}"))])
}

/// The decisions at these positions of the section, each with what can be done about it.
pub fn section(view: &DigestView, section: Section, positions: Range<usize>) -> Vec<Block> {
    let ids = section.ids(view.digest);
    let mut blocks = Vec::new();
    for position in positions {
        let Some(sheet) = view.sheets.get(&ids[position]) else {
            continue;
        };
        let block = if section == Section::Attention {
            let (_, why) = view.digest.attention[position];
            concern(sheet, why)
        } else {
            settled(sheet)
        };
        blocks.push(block.with_buttons(vec![action(&sheet.decision)]));
    }
    blocks
}

fn action(decision: &Decision) -> Button {
    let id = decision.id();
    if decision.is_open() {
        open_button(decision, format!("Answer {id}"), Spot::START)
    } else if decision.resolution().is_some() && !decision.is_approval() {
        Button::new(
            format!("Change {id}"),
            ButtonId::act(decision, Action::Overrule, Location::Elsewhere),
        )
    } else {
        open_button(decision, format!("Open {id}"), Spot::START)
    }
}

pub fn brief_answer(Sheet { decision, url }: &Sheet) -> Vec<Span> {
    let answer = match decision.resolution() {
        Some(given) => given
            .precedent
            .as_ref()
            .map_or(given.text(), |quote| &quote.answer),
        None => decision.state().as_str(),
    };
    let mut spans = brief(decision, url.as_deref());
    spans.extend([plain(" → "), bold(short(answer, BRIEF_ANSWER))]);
    spans
}

pub fn brief_concern(Sheet { decision, url }: &Sheet, concern: Concern) -> Vec<Span> {
    let what = match concern {
        Concern::Failed => "its answer failed",
        Concern::Undelivered => "not posted",
        Concern::Expired => "expired",
        Concern::Uncollected if decision.picked_up_at().is_some() => "picked up since",
        Concern::Uncollected => "not picked up",
    };
    let mut spans = brief(decision, url.as_deref());
    spans.extend([plain(" → "), bold(what)]);
    spans
}

/// The id, which links to the card, and the question.
fn lead(Sheet { decision, url }: &Sheet) -> Vec<Span> {
    let label = decision.id().to_string();
    let id = match url.clone() {
        Some(address) => Span::Jump { label, address },
        None => plain(label),
    };
    let question = short(&decision.request().headline(), QUESTION);
    vec![id, plain(format!(" {question}"))]
}

pub fn waiting(sheet: &Sheet, askers: usize) -> Block {
    let decision = &sheet.decision;
    let request = decision.request();
    let mut spans = lead(sheet);
    if askers > 1 {
        spans.push(plain(format!("\n⏳ {askers} askers blocked since ")));
    } else {
        spans.push(plain("\n⏳ Waiting since "));
    }
    spans.push(Span::Time(decision.opened_at()));
    spans.extend(workplace(decision));
    if request.tool.is_none()
        && let Some(context) = &request.context
    {
        spans.push(plain(format!("\n{}", short(context, QUESTION))));
    }
    if !decision.is_approval() {
        for (number, _) in request.offered() {
            spans.push(plain(format!("\n{}", request.option_line(number))));
        }
    }
    if let Some(due) = decision.default_due()
        && let Some((number, _)) = decision.deadline_option()
    {
        spans.extend([
            plain(format!("\n⏰ Option {number} is taken ")),
            Span::Time(due),
        ]);
    }
    Block::body(spans)
}

fn settled(sheet: &Sheet) -> Block {
    let decision = &sheet.decision;
    let mut spans = lead(sheet);
    let Some(resolution) = decision.resolution() else {
        spans.push(plain(format!(" → now {}", decision.state())));
        return Block::body(spans);
    };
    let answer = match decision.resolution() {
        Some(given) if given.amended.is_some() => short(&given.brief(), ANSWER),
        _ => short(&Verdict::of(decision).words, ANSWER),
    };
    spans.extend([plain(" → "), bold(answer)]);
    match decision.agreement() {
        Some(Agreement::Overridden) => spans.push(plain(" · ↪️ overrides the ★")),
        Some(Agreement::Custom) => spans.push(plain(" · ✍️ custom answer")),
        _ => {}
    }
    if let Some(past) = decision.past_rounds().last()
        && past.ended == RoundEnd::Overruled
        && let Some(overruled) = &past.resolution
    {
        let overruled = short(&overruled.brief(), ANSWER);
        spans.push(plain(format!(" · overrules {overruled}")));
    }
    spans.extend(workplace(decision));
    spans.push(plain("\n"));
    if let Some(names) = approvers(decision) {
        spans.extend(names.spans);
        spans.push(plain(" · last "));
    }
    spans.extend(settler(resolution));
    if let Some(reason) = decision.reason() {
        spans.push(plain(labelled_reason(resolution, &short(reason, REASON))));
    }
    Block::body(spans)
}

fn concern(sheet: &Sheet, concern: Concern) -> Block {
    let decision = &sheet.decision;
    let what = match concern {
        Concern::Failed => &latest_failure(decision),
        Concern::Undelivered => "📭 Its card could not be posted; yourcall doctor says why",
        Concern::Expired => "⌛ Expired with no answer",
        Concern::Uncollected if decision.picked_up_at().is_some() => {
            "📦 Its answer has been picked up since"
        }
        Concern::Uncollected => "📦 No pipeline has picked its answer up",
    };
    let mut spans = lead(sheet);
    spans.push(plain(format!("\n{what}")));
    Block::body(spans)
}

fn latest_failure(decision: &Decision) -> String {
    let failure = decision
        .past_rounds()
        .iter()
        .rfind(|past| past.ended == RoundEnd::Failed);
    let tried = match failure.and_then(|past| past.resolution.as_ref()) {
        Some(resolution) => short(&resolution.brief(), ANSWER),
        None => String::new(),
    };
    match failure.and_then(|past| past.detail.as_ref()) {
        Some(detail) => format!("❌ {tried} failed: {}", short(detail, REASON)),
        None => format!("❌ {tried} failed"),
    }
}

/// What keeps being asked and what was learned, `most` of each.
pub fn lessons(view: &DigestView, most: usize) -> Vec<Block> {
    let digest = view.digest;
    let mut blocks = Vec::new();
    if !digest.repeats.is_empty() {
        blocks.push(heading("Keeps being asked", digest.repeats.len()));
    }
    for asked in digest.repeats.iter().take(most) {
        if let Some(sheet) = view.sheets.get(&asked.id)
            && sheet.decision.resolution().is_some()
        {
            let id = ButtonId::Rule {
                target: Target::of(&sheet.decision),
                scope: None,
            };
            blocks.push(
                repeat(sheet, asked.times).with_buttons(vec![Button::new("Make this a rule", id)]),
            );
        }
    }
    if !digest.learnings.is_empty() {
        blocks.push(heading("New learnings", digest.learnings.len()));
        for (id, sentence) in digest.learnings.iter().take(most) {
            blocks.push(Block::body([plain(format!("💡 {id} {sentence}"))]));
        }
        blocks.push(Block::small_print([
            code("/yourcall learnings"),
            plain(" confirms or dismisses them."),
        ]));
    }
    blocks
}

fn repeat(sheet: &Sheet, times: usize) -> Block {
    let answer = sheet
        .decision
        .resolution()
        .map_or("", |resolution| resolution.text());
    let mut spans = lead(sheet);
    spans.extend([
        plain("\n🔁 Answered "),
        bold(short(answer, ANSWER)),
        plain(format!(" {times} times in a row")),
    ]);
    Block::body(spans)
}
