//! A decision as an item of a private list, and the log of past ones.

use super::{
    people::{author, settler},
    verdict::Verdict,
};
use crate::{
    card::{
        buttons::{ButtonId, View},
        layout::{Block, Card, Page, Span, bold, plain},
    },
    domain::{Decision, DecisionId, text},
};

pub const LOG_PAGE: usize = 8;
/// The longest question that every list shows whole.
pub(in crate::card) const QUESTION: usize = 160;
const PLACE: usize = 40;
pub(super) const LABEL: usize = 60;

/// A decision as one person sees it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub decision: Decision,
    /// Set if they see more than one team.
    pub team: Option<String>,
    /// The pipelines that are waiting for it at this moment.
    pub waiting: usize,
    /// The decision above it in the queue that it resembles.
    pub looks_like: Option<DecisionId>,
}

impl Listed {
    /// How to name it in a command.
    pub fn name(&self) -> String {
        match &self.team {
            Some(team) => format!("{team}/{}", self.decision.id()),
            None => self.decision.id().to_string(),
        }
    }

    pub fn headline(&self) -> String {
        let question = self.decision.request().headline();
        format!("{} · {}", self.name(), text::excerpt(&question, QUESTION))
    }
}

/// A line that says who asks, and where.
pub(in crate::card) fn workplace(decision: &Decision) -> Option<Span> {
    let request = decision.request();
    let names = [
        &request.project,
        &request.branch,
        &request.agent,
        &request.task,
    ];
    let names: Vec<String> = names
        .into_iter()
        .flatten()
        .map(|name| text::excerpt(name, PLACE))
        .collect();
    if names.is_empty() {
        return None;
    }
    Some(plain(format!("\n{}", names.join(" · "))))
}

pub fn recent(answered: &[Listed]) -> Vec<Block> {
    if answered.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::title([bold("Your recent decisions")])];
    blocks.extend(answered.iter().map(settled_item));
    blocks
}

/// `found` holds the earlier pages too, and one more item if there is a next page.
pub fn log(found: &[Listed], words: &str, page: u32) -> Card {
    let page = Page::of(found, LOG_PAGE, page, |page| {
        let words = words.to_owned();
        ButtonId::Go(View::Log { words, page })
    });
    let title = match (page.items, words) {
        ([], "") => "Nothing has been decided yet.".to_owned(),
        ([], _) => format!("No past decision holds “{words}”."),
        (_, "") => "Past decisions, the latest first".to_owned(),
        _ => format!("Past decisions with “{words}”"),
    };
    let mut blocks: Vec<Block> = page.items.iter().map(settled_item).collect();
    blocks.push(Block::controls(page.buttons));
    Card::titled(title, blocks)
}

fn settled_item(listed: &Listed) -> Block {
    let mut spans = vec![bold(listed.headline())];
    spans.extend(workplace(&listed.decision));
    spans.push(plain("\n"));
    spans.extend(ending(&listed.decision));
    Block::body(spans)
}

/// How a decision ended, by whom and when, in one line.
pub(super) fn ending(decision: &Decision) -> Vec<Span> {
    if let Some(resolution) = decision.resolution() {
        let Verdict { emoji, words } = Verdict::of(decision);
        let mut spans = vec![plain(format!("{emoji} {words}, "))];
        spans.extend(settler(resolution));
        return spans;
    }
    if decision.departure().is_some() {
        let Verdict { emoji, words } = Verdict::of(decision);
        return vec![plain(format!("{emoji} {words}"))];
    }
    let mut spans = vec![plain(format!("🚫 {}", decision.state()))];
    if let Some(by) = decision.cancelled_by() {
        spans.extend([plain(" by "), author(by, None)]);
    }
    if let Some(at) = decision.settled_at() {
        spans.extend([plain(", "), Span::Time(at)]);
    }
    spans
}
