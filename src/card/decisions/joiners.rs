//! The questions that joined a card because their askers took them for the same decision.

use super::askers::name;
use crate::{
    card::{
        buttons::{Action, ButtonId, Location, Target, View},
        layout::{Block, Button, Card, Page, Span, bold, italic, plain, say},
    },
    domain::{Decision, text},
};

/// A card has room for few blocks, so several joiners share one.
const PER_BLOCK: usize = 5;
const PER_PAGE: usize = 4;
/// How much of a joiner's context, and of its options, the card shows. The private list has more.
const ON_CARD: usize = 160;
const IN_LIST: usize = 500;
/// A settled card is kept short.
const SETTLED_QUESTION: usize = 100;

/// For an open card.
pub(super) fn waiting(joiners: &[&Decision]) -> Vec<Block> {
    if joiners.is_empty() {
        return Vec::new();
    }
    let heading = "🔗 Others asked the same in their own words. Your answer goes to them too:";
    let mut blocks = vec![Block::title([plain(heading)])];
    for some in joiners.chunks(PER_BLOCK) {
        blocks.push(Block::body(
            some.iter().flat_map(|joiner| lines(joiner, ON_CARD)),
        ));
    }
    blocks
}

/// For a settled card.
pub(super) fn answered(joiners: &[&Decision]) -> Option<Block> {
    if joiners.is_empty() {
        return None;
    }
    let mut spans = vec![italic("Also the answer for:")];
    for joiner in joiners {
        let question = text::excerpt(
            &text::one_line(&joiner.request().question),
            SETTLED_QUESTION,
        );
        spans.push(plain(format!("\n{} {question}", joiner.id())));
    }
    Some(Block::body(spans))
}

fn lines(joiner: &Decision, length: usize) -> Vec<Span> {
    let request = joiner.request();
    let mut spans = vec![
        bold(name(joiner)),
        plain(format!(
            " ({}): {}\n",
            joiner.id(),
            text::one_line(&request.question)
        )),
    ];
    let brief = |whole: &str| text::excerpt(&text::one_line(whole), length);
    if let Some(context) = &request.context {
        spans.push(plain(brief(context) + "\n"));
    }
    let options: Vec<String> = request
        .offered()
        .map(|(_, option)| match &option.description {
            Some(description) if length == IN_LIST => format!("{}: {description}", option.label),
            _ => option.label.clone(),
        })
        .collect();
    if !options.is_empty() {
        spans.extend([italic(brief(&options.join(" / "))), plain("\n")]);
    }
    if let Some((_, star)) = joiner.deadline_option()
        && let Some(wait) = joiner.timer().wait
    {
        spans.push(plain(format!(
            "This asker waits {wait}, and then takes its own ★ {}.\n",
            star.label
        )));
    }
    spans
}

pub(super) fn split_button(shown: &Decision) -> Button {
    let view = View::Joiners {
        target: Target::of(shown),
        page: 0,
    };
    Button::new("Split one off…", ButtonId::Go(view))
}

/// In private, each with a button that splits it off.
pub fn list(shown: &Decision, joiners: &[Decision], page: u32) -> Card {
    if joiners.is_empty() {
        return say(&format!("No other question waits on {}.", shown.id()));
    }
    let page = Page::of(joiners, PER_PAGE, page, |page| {
        let target = Target::of(shown);
        ButtonId::Go(View::Joiners { target, page })
    });
    let mut blocks = vec![Block::body([plain(&shown.request().question)])];
    for joiner in page.items {
        let id = ButtonId::act(joiner, Action::SplitOff, Location::CARD);
        let button = Button::new(format!("Split off {}", joiner.id()), id);
        blocks.push(Block::body(lines(joiner, IN_LIST)).with_buttons(vec![button]));
    }
    blocks.push(Block::controls(page.buttons));
    Card::titled(format!("Which is not the same as {}?", shown.id()), blocks)
}

pub fn split(joiner: &Decision) -> Card {
    say(&format!(
        "✅ {} gets a card of its own, and will not be taken for that question again.",
        joiner.id()
    ))
}
