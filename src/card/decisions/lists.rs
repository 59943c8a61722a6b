//! The lists of decisions that a person looks at in private: their queue and the log.

use super::{
    controls,
    people::{author, settler},
    verdict::Verdict,
};
use crate::{
    card::{
        buttons::{ButtonId, Location, Target, View},
        layout::{Block, Button, Card, Page, Span, bold, italic, mention, plain},
    },
    domain::{Decision, DecisionId, text},
};

/// Discord has five rows of five buttons: one row for each decision, and one for paging.
const PENDING_PAGE: usize = 4;
const BUTTONS_PER_ROW: usize = 5;
pub const LOG_PAGE: usize = 8;
/// The longest question that every list shows whole.
pub(in crate::card) const QUESTION: usize = 160;
const CONTEXT: usize = 200;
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
        format!("{} · {}", self.name(), text::shorten(&question, QUESTION))
    }
}

pub fn pending(queue: &[Listed], page: u32) -> Card {
    let page = Page::of(queue, PENDING_PAGE, page, |page| {
        ButtonId::Go(View::Pending { page })
    });
    let title = match queue.len() {
        0 => "Nothing is waiting for you.".to_owned(),
        1 => "1 decision waits for you".to_owned(),
        count if count <= PENDING_PAGE => format!("{count} decisions wait for you"),
        count => format!(
            "{count} decisions wait for you (page {} of {})",
            page.number + 1,
            count.div_ceil(PENDING_PAGE)
        ),
    };
    let mut blocks = Vec::new();
    for listed in page.items {
        blocks.push(pending_item(listed, page.number));
    }
    blocks.push(Block::controls(page.buttons));
    Card::titled(title, blocks)
}

fn pending_item(listed: &Listed, page: u32) -> Block {
    let decision = &listed.decision;
    let mut spans = vec![
        bold(listed.headline()),
        plain("\nAsked "),
        Span::Time(decision.created_at()),
    ];
    match listed.waiting {
        0 => {}
        1 => spans.push(plain(" · ⏳ a pipeline is waiting")),
        count => spans.push(plain(format!(" · ⏳ {count} pipelines are waiting"))),
    }
    if let Some(deadline) = decision.deadline_at() {
        spans.extend([plain(" · due "), Span::Time(deadline)]);
    }
    if let Some(assignee) = decision.assignee() {
        spans.extend([plain(" · with "), mention(assignee)]);
    }
    if let Some(first) = listed.looks_like {
        spans.push(plain(format!(" · looks like {first}")));
    }
    spans.extend(workplace(decision));
    spans.extend(option_lines(decision));
    Block::body(spans).with_buttons(answer_row(decision, &listed.name(), Location::Page(page)))
}

/// A line that says who asks, where and at what task, for a request that names a branch or a task.
pub(in crate::card) fn workplace(decision: &Decision) -> Option<Span> {
    let request = decision.request();
    if request.branch.is_none() && request.task.is_none() {
        return None;
    }
    let names = [
        &request.agent,
        &request.project,
        &request.branch,
        &request.task,
    ];
    let names: Vec<String> = names
        .into_iter()
        .flatten()
        .map(|name| text::shorten(name, LABEL))
        .collect();
    Some(plain(format!("\n{}", names.join(" · "))))
}

/// A list offers a choice's options only if it can show what they mean, and their buttons fit in a
/// row beside Open. Otherwise the person opens it.
fn fits_a_row(decision: &Decision) -> bool {
    let request = decision.request();
    let is_within = |text: &str, limit: usize| text.chars().count() <= limit;
    let context = request.context.as_deref().unwrap_or_default();
    let is_shown_whole = is_within(&request.question, QUESTION)
        && is_within(context, CONTEXT)
        && request.offered().all(|(number, option)| {
            option.command.is_none() && is_within(&request.option_line(number), LABEL)
        });
    // An agent's question means little without the lead-ins on its card.
    let needs_its_card = !request.is_reversible()
        || decision.is_approval()
        || decision.has_joiners()
        || request.lead_in.is_some()
        || request.depends_on_lead_in();
    !needs_its_card && is_shown_whole && request.offered().count() < BUTTONS_PER_ROW
}

/// Open, and then the answers if they fit. Custom is left out where the options fill the row.
pub(in crate::card) fn answer_row(
    decision: &Decision,
    name: &str,
    location: Location,
) -> Vec<Button> {
    let view = View::Decision {
        target: Target::of(decision),
        page: location.page(),
    };
    let mut row = vec![Button::new(format!("Open {name}"), ButtonId::Go(view))];
    if fits_a_row(decision) {
        row.extend(controls::answers(decision, location));
        row.truncate(BUTTONS_PER_ROW);
    }
    row
}

/// The options that `answer_row` offers, or else why it offers none.
pub(in crate::card) fn option_lines(decision: &Decision) -> Vec<Span> {
    let request = decision.request();
    if decision.is_approval() {
        return vec![plain("\nAn approval. Open it to see what it is of.")];
    }
    if !fits_a_row(decision) {
        return vec![plain("\nOpen it to see all of it, and to answer.")];
    }
    let mut spans = Vec::new();
    if let Some(context) = &request.context {
        spans.push(plain(format!("\n{}", text::one_line(context))));
    }
    for (number, _) in request.offered() {
        spans.push(plain(format!("\n{}", request.option_line(number))));
    }
    if let Some(reach) = request.key_reach() {
        spans.push(italic(format!("\nThe answer is {reach}.")));
    }
    spans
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
