//! What a person looks at in private: their queue, the log, one decision in full, and the settings.

use super::{
    Audience, Block, Button, ButtonId, Card, ON_A_DIGEST, Role, Span, Target, View,
    decision::{author, buttons, origin, other_buttons, owners, request_blocks, settler, terms, why_now},
    gate, mention, notice, plain,
};
use crate::domain::{Decision, Memory, Owner, Principal, Resolution, Seat, Slot, Source, Team, Timestamp, text};

/// Discord has five rows of five buttons: one row for each decision, and one for paging.
const PENDING_PAGE: usize = 4;
const BUTTONS_PER_ROW: usize = 5;
pub const LOG_PAGE: usize = 8;
const QUESTION: usize = 160;
const LABEL: usize = 60;
const MEMORIES: usize = 15;
const HISTORY_LINES: usize = 12;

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
        self.team.as_ref().map(|team| format!("{team}/")).unwrap_or_default() + &self.decision.id.to_string()
    }

    pub fn headline(&self) -> String {
        format!("{} · {}", self.name(), text::shorten(&text::one_line(&self.decision.request.question), QUESTION))
    }
}

/// The items of the page, or of the last one if there are fewer; and the buttons to the pages beside it.
pub(super) fn paged<T>(all: &[T], size: usize, page: u32, view: impl Fn(u32) -> View) -> (&[T], u32, Block) {
    let last = (all.len().saturating_sub(1) / size) as u32;
    let page = page.min(last);
    let neighbours = [("‹ Previous", page.checked_sub(1)), ("Next ›", Some(page + 1).filter(|&next| next <= last))];
    let buttons =
        neighbours.into_iter().filter_map(|(label, page)| Some(Button::new(label, ButtonId::Go(view(page?)))));
    (all.chunks(size).nth(page as usize).unwrap_or_default(), page, Block::controls(buttons.collect()))
}

pub(super) fn titled(title: String, blocks: impl IntoIterator<Item = Block>) -> Card {
    let heading = Block::new(Role::Title, [Span::Bold(title.clone())]);
    Card { summary: title, blocks: std::iter::once(heading).chain(blocks).collect(), ..Card::default() }
}

pub fn pending(queue: &[Listed], page: u32) -> Card {
    let (items, page, paging) = paged(queue, PENDING_PAGE, page, |page| View::Pending { page });
    let title = match queue.len() {
        0 => "Nothing is waiting for you.".to_owned(),
        1 => "1 decision waits for you".to_owned(),
        count if count <= PENDING_PAGE => format!("{count} decisions wait for you"),
        count => format!("{count} decisions wait for you (page {} of {})", page + 1, count.div_ceil(PENDING_PAGE)),
    };
    titled(title, items.iter().map(|listed| pending_item(listed, page)).chain([paging]))
}

fn pending_item(listed: &Listed, page: u32) -> Block {
    let decision = &listed.decision;
    let mut spans = vec![Span::Bold(listed.headline()), plain("\nAsked "), Span::Time(decision.created_at)];
    spans.extend(match listed.waiting {
        0 => None,
        1 => Some(plain(" · ⏳ a pipeline is waiting")),
        count => Some(plain(format!(" · ⏳ {count} pipelines are waiting"))),
    });
    spans.extend(decision.timer.deadline_at.into_iter().flat_map(|deadline| [plain(" · due "), Span::Time(deadline)]));
    spans.extend(decision.assignee().into_iter().flat_map(|assignee| [plain(" · with "), mention(assignee)]));
    spans.extend(option_lines(decision));
    Block { buttons: answer_row(decision, &listed.name(), page), ..Block::new(Role::Body, spans) }
}

/// A list offers a choice's options only if all of them fit in a row. Otherwise the person opens the decision.
fn fits_a_row(decision: &Decision) -> bool {
    decision.approved().is_none() && buttons(decision, 0).len() <= BUTTONS_PER_ROW
}

pub(super) fn answer_row(decision: &Decision, name: &str, page: u32) -> Vec<Button> {
    let view = View::Decision { target: Target::of(decision), page: if page == ON_A_DIGEST { 0 } else { page } };
    let answers = buttons(decision, page).into_iter().take(BUTTONS_PER_ROW - 1).filter(|_| fits_a_row(decision));
    [Button::new(format!("Open {name}"), ButtonId::Go(view))].into_iter().chain(answers).collect()
}

pub(super) fn option_lines(decision: &Decision) -> Vec<Span> {
    let request = &decision.request;
    let offered = request.numbered().filter(|(_, choice)| choice.can_be_chosen());
    match decision.approved() {
        Some(_) => vec![plain("\nAn approval. Open it to see what it is of.")],
        None if !fits_a_row(decision) => vec![plain(format!("\n{} options", request.options.len()))],
        None => offered
            .map(|(number, _)| plain(format!("\n{}", text::shorten(&request.option_line(number), LABEL))))
            .collect(),
    }
}

pub fn recent(answered: &[Listed]) -> Vec<Block> {
    if answered.is_empty() {
        return Vec::new();
    }
    titled("Your recent decisions".to_owned(), answered.iter().map(settled_item)).blocks
}

/// `found` holds the earlier pages too, and one more item if there is a next page.
pub fn log(found: &[Listed], words: &str, page: u32) -> Card {
    let (items, _, paging) = paged(found, LOG_PAGE, page, |page| View::Log { words: words.to_owned(), page });
    let title = match (items.is_empty(), words.is_empty()) {
        (true, true) => "Nothing has been decided yet.".to_owned(),
        (true, false) => format!("No past decision holds “{words}”."),
        (false, true) => "Past decisions, the latest first".to_owned(),
        (false, false) => format!("Past decisions with “{words}”"),
    };
    titled(title, items.iter().map(settled_item).chain([paging]))
}

fn settled_item(listed: &Listed) -> Block {
    Block::new(Role::Body, [vec![Span::Bold(listed.headline()), plain("\n")], ending(&listed.decision)].concat())
}

fn ending(decision: &Decision) -> Vec<Span> {
    if let Some(resolution) = &decision.resolution {
        let (emoji, verdict) =
            if decision.approved().is_some() { gate::verdict(resolution) } else { ("✅", resolution.brief()) };
        return [vec![plain(format!("{emoji} {verdict}, "))], settler(resolution)].concat();
    }
    let mut spans = vec![plain(format!("🚫 {}", decision.state))];
    spans.extend(decision.cancelled_by.iter().flat_map(|by| [plain(" by "), author(by, None)]));
    spans.extend(decision.settled_at.into_iter().flat_map(|at| [plain(", "), Span::Time(at)]));
    spans
}

/// The question and the options as they were shown, who decided and why, and the history.
pub fn details(listed: &Listed, Audience { asked, headcount, .. }: &Audience, page: u32) -> Card {
    let decision = &listed.decision;
    let mut blocks = request_blocks(decision, *headcount);
    let mut controls = vec![Button::new("‹ Pending", ButtonId::Go(View::Pending { page }))];
    controls.splice(..0, other_buttons(decision, page));
    if decision.is_open() {
        blocks.splice(1..1, why_now(decision));
        controls.splice(..0, buttons(decision, page));
    } else {
        blocks.push(Block::new(Role::Title, ending(decision)));
        blocks.extend(decision.resolution.iter().flat_map(|resolution| reasons(decision, resolution)));
    }
    blocks.extend([history(decision), Block::controls(controls)]);
    blocks.extend(decision.is_open().then(|| terms(decision, asked)));
    blocks.push(origin(decision));
    Card { summary: listed.headline(), blocks, ..Card::default() }
}

fn reasons(decision: &Decision, resolution: &Resolution) -> Vec<Block> {
    let star = decision.request.star().map(|(number, _)| number);
    let why = resolution.note.as_deref().unwrap_or(match star {
        _ if resolution.source != Source::Person => "No person chose this here.",
        Some(_) if star == resolution.number => "It was the recommendation.",
        Some(_) => "No note was left. It was not the recommendation.",
        None => "No note was left.",
    });
    let line =
        |name: &str, text: &str| Block::new(Role::Body, [Span::Italic(name.to_owned()), plain(format!(" {text}"))]);
    let whole = resolution.custom.as_ref().filter(|custom| **custom != resolution.brief());
    whole.map(|custom| line("In full:", custom)).into_iter().chain([line("Why:", why)]).collect()
}

fn history(decision: &Decision) -> Block {
    let trail = &decision.trail;
    let asker = decision
        .asked_by
        .person()
        .map_or_else(|| plain(if trail.plan.is_some() { "the planner" } else { "a pipeline" }), mention);
    let mut entries: Vec<(Timestamp, Vec<Span>)> = vec![(decision.created_at, vec![plain("asked by "), asker])];
    entries.extend(
        trail
            .assignments
            .iter()
            .map(|it| (it.at, vec![plain("handed to "), mention(&it.to), plain(" by "), mention(&it.by)])),
    );
    entries.extend(trail.discussion.iter().map(|it| {
        (it.at, vec![author(&it.by, None), plain(format!(": {}", text::shorten(&text::one_line(&it.text), LABEL)))])
    }));
    entries.extend(trail.rounds.iter().map(|past| {
        let answer = past
            .resolution
            .iter()
            .flat_map(|it| [vec![plain(format!(": {}, ", text::shorten(&it.brief(), LABEL)))], settler(it)].concat());
        (past.at, [plain(format!("round {} {}", past.round, past.ended))].into_iter().chain(answer).collect())
    }));
    entries.extend(decision.settled_at.map(|at| (at, vec![plain(decision.state.as_str())])));
    entries.extend(decision.picked_up_at.map(|at| (at, vec![plain("picked up by the pipeline")])));
    entries.sort_by_key(|(at, _)| *at);
    let skipped = entries.len().saturating_sub(HISTORY_LINES);
    let heading = if skipped == 0 { "History".to_owned() } else { format!("History, after {skipped} earlier entries") };
    let lines = entries
        .into_iter()
        .skip(skipped)
        .flat_map(|(at, what)| [vec![plain("\n"), Span::Time(at), plain(" — ")], what].concat());
    Block::new(Role::Title, [Span::Italic(heading)].into_iter().chain(lines).collect::<Vec<_>>())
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
        Block::new(Role::Body, [vec![Span::Code(key.clone()), plain(answer)], settler(&memory.resolution)].concat())
    };
    let title = if memories.is_empty() { "Nothing is remembered." } else { "Remembered answers" };
    let more = (memories.len() > MEMORIES)
        .then(|| notice::say("There are more. `/yourcall memory KEY` shows one key's.").blocks);
    titled(title.to_owned(), memories.iter().take(MEMORIES).map(item).chain(more.into_iter().flatten()))
}

pub fn settings(team: &Team, advice: &str) -> Card {
    let channels = |seats: &[Seat]| -> Vec<Span> {
        seats.iter().flat_map(|seat| [plain(", "), Span::Channel(seat.channel.clone())]).skip(1).collect()
    };
    let line =
        |name: String, spans: Vec<Span>| [vec![Span::Italic(name), plain(" ")], spans, vec![plain("\n")]].concat();
    let settings = &team.settings;
    let projects = settings.projects.iter().flat_map(|(name, seats)| line(format!("Project {name}:"), channels(seats)));
    let named = |people: &[Principal]| match people {
        [] => vec![plain("none")],
        _ => owners(&people.iter().cloned().map(Owner::Named).collect::<Vec<_>>()),
    };
    let or = |value: Option<String>, otherwise: &str| {
        vec![plain(value.filter(|it| !it.is_empty()).unwrap_or(otherwise.to_owned()))]
    };
    let rules = settings.rules.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let others = [
        line("Backup owners:".to_owned(), named(&settings.backups)),
        line("Policy group:".to_owned(), named(&settings.policy)),
        line("Default deadline:".to_owned(), or(settings.deadline.map(|it| it.to_string()), "1d")),
        line("Working hours:".to_owned(), or(settings.hours.as_ref().map(ToString::to_string), "none")),
        line("Digest:".to_owned(), or(settings.digest.as_ref().map(ToString::to_string), "none")),
        line("Rules:".to_owned(), or(Some(rules), "none")),
    ];
    let blocks = [
        Block::new(Role::Body, line("Owners:".to_owned(), owners(&settings.owners))),
        Block::new(Role::Body, line("Channels, home first:".to_owned(), channels(&settings.channels))),
        Block::new(Role::Body, projects.collect::<Vec<_>>()),
        Block::new(Role::Body, others.concat()),
    ];
    titled(format!("Settings of the team {}", team.name), blocks.into_iter().chain(notice::say(advice).blocks))
}
