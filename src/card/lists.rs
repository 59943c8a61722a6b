//! What a person looks at in private: their queue, the log, and what is remembered.

use super::{
    Block, Button, ButtonId, Card, ON_A_DIGEST, Role, Span, Target, View,
    decision::{author, buttons, settler},
    gate, mention, notice, plain,
};
use crate::domain::{Decision, Memory, Slot, text};

/// Discord has five rows of five buttons: one row for each decision, and one for paging.
const PENDING_PAGE: usize = 4;
const BUTTONS_PER_ROW: usize = 5;
pub const LOG_PAGE: usize = 8;
const QUESTION: usize = 160;
pub(super) const LABEL: usize = 60;
const MEMORIES: usize = 15;

/// A decision as one person sees it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub decision: Decision,
    /// Set if they see more than one team.
    pub team: Option<String>,
    /// The pipelines that are waiting for it at this moment.
    pub waiting: usize,
}

impl Listed {
    /// How to name it in a command.
    pub fn name(&self) -> String {
        self.team
            .as_ref()
            .map(|team| format!("{team}/"))
            .unwrap_or_default()
            + &self.decision.id.to_string()
    }

    pub fn headline(&self) -> String {
        format!(
            "{} · {}",
            self.name(),
            text::shorten(&text::one_line(&self.decision.request.question), QUESTION)
        )
    }
}

/// The items of the page, or of the last one if there are fewer; and the buttons to the pages beside it.
pub(super) fn paged<T>(
    all: &[T],
    size: usize,
    page: u32,
    to: impl Fn(u32) -> ButtonId,
) -> (&[T], u32, Vec<Button>) {
    let last = (all.len().saturating_sub(1) / size) as u32;
    let page = page.min(last);
    let neighbours = [
        ("‹ Previous", page.checked_sub(1)),
        ("Next ›", Some(page + 1).filter(|&next| next <= last)),
    ];
    let buttons = neighbours
        .into_iter()
        .filter_map(|(label, page)| Some(Button::new(label, to(page?))));
    (
        all.chunks(size).nth(page as usize).unwrap_or_default(),
        page,
        buttons.collect(),
    )
}

pub(super) fn titled(title: String, blocks: impl IntoIterator<Item = Block>) -> Card {
    let heading = Block::new(Role::Title, [Span::Bold(title.clone())]);
    Card {
        summary: title,
        blocks: std::iter::once(heading).chain(blocks).collect(),
        ..Card::default()
    }
}

pub fn pending(queue: &[Listed], page: u32) -> Card {
    let (items, page, paging) = paged(queue, PENDING_PAGE, page, |page| {
        ButtonId::Go(View::Pending { page })
    });
    let title = match queue.len() {
        0 => "Nothing is waiting for you.".to_owned(),
        1 => "1 decision waits for you".to_owned(),
        count if count <= PENDING_PAGE => format!("{count} decisions wait for you"),
        count => format!(
            "{count} decisions wait for you (page {} of {})",
            page + 1,
            count.div_ceil(PENDING_PAGE)
        ),
    };
    titled(
        title,
        items
            .iter()
            .map(|listed| pending_item(listed, page))
            .chain([Block::controls(paging)]),
    )
}

fn pending_item(listed: &Listed, page: u32) -> Block {
    let decision = &listed.decision;
    let mut spans = vec![
        Span::Bold(listed.headline()),
        plain("\nAsked "),
        Span::Time(decision.created_at),
    ];
    spans.extend(match listed.waiting {
        0 => None,
        1 => Some(plain(" · ⏳ a pipeline is waiting")),
        count => Some(plain(format!(" · ⏳ {count} pipelines are waiting"))),
    });
    spans.extend(
        decision
            .timer
            .deadline_at
            .into_iter()
            .flat_map(|deadline| [plain(" · due "), Span::Time(deadline)]),
    );
    spans.extend(
        decision
            .assignee()
            .into_iter()
            .flat_map(|assignee| [plain(" · with "), mention(assignee)]),
    );
    spans.extend(option_lines(decision));
    Block {
        buttons: answer_row(decision, &listed.name(), page),
        ..Block::new(Role::Body, spans)
    }
}

/// A list offers a choice's options only if all of them fit in a row. Otherwise the person opens the decision.
fn fits_a_row(decision: &Decision) -> bool {
    decision.approved().is_none() && buttons(decision, 0).len() <= BUTTONS_PER_ROW
}

pub(super) fn answer_row(decision: &Decision, name: &str, page: u32) -> Vec<Button> {
    let view = View::Decision {
        target: Target::of(decision),
        page: if page == ON_A_DIGEST { 0 } else { page },
    };
    let answers = buttons(decision, page)
        .into_iter()
        .take(BUTTONS_PER_ROW - 1)
        .filter(|_| fits_a_row(decision));
    [Button::new(format!("Open {name}"), ButtonId::Go(view))]
        .into_iter()
        .chain(answers)
        .collect()
}

pub(super) fn option_lines(decision: &Decision) -> Vec<Span> {
    let request = &decision.request;
    let offered = request.offered();
    match decision.approved() {
        Some(_) => vec![plain("\nAn approval. Open it to see what it is of.")],
        None if !fits_a_row(decision) => {
            vec![plain(format!("\n{} options", request.options.len()))]
        }
        None => offered
            .map(|(number, _)| {
                plain(format!(
                    "\n{}",
                    text::shorten(&request.option_line(number), LABEL)
                ))
            })
            .collect(),
    }
}

pub fn recent(answered: &[Listed]) -> Vec<Block> {
    if answered.is_empty() {
        return Vec::new();
    }
    titled(
        "Your recent decisions".to_owned(),
        answered.iter().map(settled_item),
    )
    .blocks
}

/// `found` holds the earlier pages too, and one more item if there is a next page.
pub fn log(found: &[Listed], words: &str, page: u32) -> Card {
    let (items, _, paging) = paged(found, LOG_PAGE, page, |page| {
        ButtonId::Go(View::Log {
            words: words.to_owned(),
            page,
        })
    });
    let title = match (items.is_empty(), words.is_empty()) {
        (true, true) => "Nothing has been decided yet.".to_owned(),
        (true, false) => format!("No past decision holds “{words}”."),
        (false, true) => "Past decisions, the latest first".to_owned(),
        (false, false) => format!("Past decisions with “{words}”"),
    };
    titled(
        title,
        items
            .iter()
            .map(settled_item)
            .chain([Block::controls(paging)]),
    )
}

fn settled_item(listed: &Listed) -> Block {
    Block::new(
        Role::Body,
        [
            vec![Span::Bold(listed.headline()), plain("\n")],
            ending(&listed.decision),
        ]
        .concat(),
    )
}

pub(super) fn ending(decision: &Decision) -> Vec<Span> {
    if let Some(resolution) = &decision.resolution {
        let (emoji, verdict) = if decision.approved().is_some() {
            gate::verdict(resolution)
        } else {
            ("✅", resolution.brief())
        };
        return [
            vec![plain(format!("{emoji} {verdict}, "))],
            settler(resolution),
        ]
        .concat();
    }
    let mut spans = vec![plain(format!("🚫 {}", decision.state))];
    spans.extend(
        decision
            .cancelled_by
            .iter()
            .flat_map(|by| [plain(" by "), author(by, None)]),
    );
    spans.extend(
        decision
            .settled_at
            .into_iter()
            .flat_map(|at| [plain(", "), Span::Time(at)]),
    );
    spans
}

/// The widest and latest of what is remembered.
pub fn memories(memories: &[Memory]) -> Card {
    let item = |memory: &Memory| {
        let Slot { scope, within, key } = &memory.slot;
        let answer = format!(
            " for the {scope} {within}\n{} {} → {}, ",
            memory.decision,
            text::shorten(&memory.question, LABEL),
            memory.resolution.brief()
        );
        Block::new(
            Role::Body,
            [
                vec![Span::Code(key.clone()), plain(answer)],
                settler(&memory.resolution),
            ]
            .concat(),
        )
    };
    let title = if memories.is_empty() {
        "Nothing is remembered."
    } else {
        "Remembered answers"
    };
    let more = (memories.len() > MEMORIES)
        .then(|| notice::say("There are more. `/yourcall memory KEY` shows one key's.").blocks);
    titled(
        title.to_owned(),
        memories
            .iter()
            .take(MEMORIES)
            .map(item)
            .chain(more.into_iter().flatten()),
    )
}
