//! Decisions, as each section of a digest lists them.

use std::ops::Range;

use super::view::{DigestView, Sheet};
use crate::{
    card::{
        buttons::{Action, ButtonId, Location, Section},
        decisions::{
            Verdict,
            lists::{QUESTION, answer_row, option_lines, workplace},
            settler,
        },
        layout::{Block, Button, Span, bold, plain},
    },
    domain::{Agreement, Concern, Decision, RoundEnd, text},
};

const ANSWER: usize = 70;
const REASON: usize = 100;

pub fn short(text: &str, limit: usize) -> String {
    text::shorten(&text::one_line(text), limit)
}

/// The decisions at these positions of the section. Those that were automatic can be overruled.
pub fn section(view: &DigestView, section: Section, positions: Range<usize>) -> Vec<Block> {
    let ids = section.ids(view.digest);
    let mut blocks = Vec::new();
    let mut overrules = Vec::new();
    for position in positions {
        let Some(sheet) = view.sheets.get(&ids[position]) else {
            continue;
        };
        if section == Section::Attention {
            let (_, why) = view.digest.attention[position];
            blocks.push(concern(sheet, why));
        } else {
            blocks.push(settled(sheet));
        }
        let decision = &sheet.decision;
        if section == Section::Automatic && decision.resolution().is_some() {
            let id = ButtonId::act(decision, Action::Overrule, view.location());
            overrules.push(Button::new(format!("Overrule {}", decision.id()), id));
        }
    }
    if section == Section::Automatic {
        blocks.push(Block::controls(overrules));
    }
    blocks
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

/// A mention would notify each person who answered, every morning.
fn without_mention(span: Span) -> Span {
    match span {
        Span::Mention(_, Some(name)) => plain(short(&name, ANSWER)),
        Span::Mention(person, None) => plain(person.to_string()),
        other => other,
    }
}

pub fn waiting(sheet: &Sheet, askers: usize, location: Location) -> Block {
    let decision = &sheet.decision;
    if !decision.is_open() {
        let mut block = settled(sheet);
        block.spans.insert(0, plain("✅ "));
        return block;
    }
    let mut spans = lead(sheet);
    if askers > 1 {
        spans.push(plain(format!("\n⏳ {askers} askers blocked since ")));
    } else {
        spans.push(plain("\n⏳ Waiting since "));
    }
    spans.push(Span::Time(decision.opened_at()));
    spans.extend(workplace(decision));
    spans.extend(option_lines(decision));
    if let Some(due) = decision.default_due()
        && let Some((number, _)) = decision.deadline_option()
    {
        spans.extend([
            plain(format!("\n⏰ Option {number} is taken ")),
            Span::Time(due),
        ]);
    }
    Block::body(spans).with_buttons(answer_row(decision, &decision.id().to_string(), location))
}

/// The decisions that the ranking left out of the message, and whose ★ silence is about to take.
pub fn lapsing<'a>(count: usize, first: impl Iterator<Item = &'a Sheet>) -> Block {
    let mut spans = vec![plain(format!(
        "⏰ Defaults also taken within a day: {count}"
    ))];
    for sheet in first {
        if let Some(due) = sheet.decision.default_due()
            && let Some((_, star)) = sheet.decision.deadline_option()
        {
            spans.push(plain("\n"));
            spans.extend(lead(sheet));
            spans.push(plain(format!(" → ★ {}, ", short(&star.label, ANSWER))));
            spans.push(Span::Time(due));
        }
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
    let answer = short(&Verdict::of(decision).words, ANSWER);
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
    spans.extend(settler(resolution).into_iter().map(without_mention));
    if let Some(reason) = decision.reason() {
        spans.push(plain(format!(". Why: {}", short(reason, REASON))));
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

pub fn repeat(sheet: &Sheet, times: usize) -> Block {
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
