//! Taking many ★s at once: those that a person ticks, or all of a run's.

use super::rows;
use crate::{
    card::{
        buttons::{ButtonId, QueueFilter, Spot, Stars, Target, View},
        decisions::{Listed, controls, lists::QUESTION},
        layout::{Block, Button, Card, Span, bold, code, plain, say},
    },
    domain::{Decision, fingerprint, text},
};

/// So many whole rows fit a message on any platform.
pub const PAGE: usize = 5;
const STAMP_LENGTH: usize = 16;
/// How many characters the list of what "just decide" would settle may hold.
const ROOM_FOR_A_RUN: usize = 2_400;
/// What a line counts for at least, since each of its parts takes room of its own.
const SHORTEST_LINE: usize = 80;
const STAR: usize = 40;
const CONTEXT: usize = 240;

/// Whether its ★ may be accepted from a list.
pub fn can_be_listed(decision: &Decision) -> bool {
    decision.default_option().is_some() && !decision.is_joiner() && rows::whole(decision).is_some()
}

/// Stands for exactly these choices, rounds and ★s.
pub fn stamp<'a>(shown: impl IntoIterator<Item = &'a Decision>) -> String {
    let star = |decision: &Decision| decision.default_option().map(|(number, _)| number);
    let stars: Vec<_> = shown
        .into_iter()
        .map(|decision| (decision.tag(), decision.round(), star(decision)))
        .collect();
    fingerprint(&stars)[..STAMP_LENGTH].to_owned()
}

fn star_label(decision: &Decision) -> String {
    let star = decision.default_option();
    text::shorten(star.map_or("", |(_, star)| &star.label), STAR)
}

/// One page, with `stars` saying which of it is ticked. `more` others follow, and `others` in the queue
/// cannot be listed.
pub fn ticking(page: &[Listed], stars: &Stars, more: usize, others: usize) -> Card {
    let back = Button::new(
        "‹ List",
        ButtonId::Go(View::Pending(Spot::first(stars.filter))),
    );
    let Some(last) = page.last() else {
        let mut card =
            say("No other choice that waits for you has a ★ that may be taken from a list.");
        card.blocks.push(Block::controls(vec![back]));
        return card;
    };
    let mut blocks = Vec::new();
    let mut ticked = 0;
    for (index, listed) in page.iter().enumerate() {
        let decision = &listed.decision;
        let mut spans = rows::heading(bold(listed.headline()), decision);
        spans.extend(rows::whole(decision).unwrap_or_default());
        let label = if stars.is_ticked(index) {
            ticked += 1;
            format!("☑ ★ {}", text::shorten(&star_label(decision), STAR / 2))
        } else {
            "☐ Leave it open".to_owned()
        };
        let toggle = Button::new(label, ButtonId::Go(View::Stars(stars.toggled(index))));
        blocks.push(Block::body(spans).with_buttons(vec![toggle]));
    }

    let mut buttons = Vec::new();
    if ticked > 0 {
        let label = format!("Accept {ticked} ticked");
        buttons.push(Button::new(label, ButtonId::AcceptStars(stars.clone())).highlighted());
    }
    if more > 0 {
        let next = Stars::page(stars.filter, Some(last.decision.id()));
        buttons.push(Button::new(
            format!("{more} more ›"),
            ButtonId::Go(View::Stars(next)),
        ));
    }
    buttons.push(back);
    blocks.push(Block::controls(buttons));
    if others > 0 {
        let note = format!("Not listed, as they have no ★ or must be opened: {others}.");
        blocks.push(Block::small_print([plain(note)]));
    }
    Card::titled("Accept these ★s? Tap one to leave it out.", blocks)
}

/// What follows the last page.
pub fn whats_left(filter: Option<QueueFilter>) -> Card {
    let rest = Button::new("Answer the rest", ButtonId::Go(View::Next(filter)));
    Card::new("Those were the last ★s.", vec![Block::controls(vec![rest])])
}

/// `taken` are the decisions whose ★ one press took.
pub fn accepted(taken: &[Decision]) -> Card {
    let ids: Vec<String> = taken
        .iter()
        .map(|decision| decision.id().to_string())
        .collect();
    undoable(
        format!("✅ The ★ was taken on {}.", ids.join(", ")),
        Vec::new(),
        taken,
    )
}

fn undoable(words: String, rest: Vec<Span>, taken: &[Decision]) -> Card {
    let mut spans = vec![plain(&words)];
    spans.extend(rest);
    let undo = Vec::from_iter(taken.iter().find_map(controls::undo));
    Card::new(words, vec![Block::title(spans).with_buttons(undo)])
}

fn line(decision: &Decision) -> Vec<Span> {
    let request = decision.request();
    let question = text::excerpt(&request.headline(), QUESTION);
    let mut spans = vec![
        plain(format!("{} {question} → ", decision.id())),
        bold(star_label(decision)),
    ];
    if let Some(context) = &request.context {
        spans.push(plain(format!(
            "\n{}",
            text::excerpt(&text::one_line(context), CONTEXT)
        )));
    }
    spans
}

/// How many of the first any platform can list uncut, so that nothing is confirmed unseen.
pub fn how_many_fit(decisions: &[Decision]) -> usize {
    let mut size = 0;
    let fits = |decision: &&Decision| {
        size += SHORTEST_LINE.max(line(decision).iter().map(Span::length).sum());
        size <= ROOM_FOR_A_RUN
    };
    decisions.iter().take_while(fits).count()
}

/// What to call the run of this decision.
fn run_name(decision: &Decision) -> String {
    let request = decision.request();
    match (&request.agent, &request.run) {
        (Some(agent), _) if request.is_run_its_session() => agent.clone(),
        (_, run) => format!("the run {}", run.as_deref().unwrap_or_default()),
    }
}

/// Names all that "just decide" would settle in the run of `from`. `more` others did not fit, and stay open.
pub fn just_decide(from: &Decision, settled: &[Decision], more: usize) -> Card {
    let mut blocks = Vec::new();
    if !settled.is_empty() {
        blocks.push(Block::title([plain("This settles now:")]));
    }
    blocks.extend(settled.iter().map(|decision| Block::body(line(decision))));
    if more > 0 {
        blocks.push(Block::title([plain(format!(
            "{more} more do not fit here, and stay open."
        ))]));
    }
    let later = "From then on it takes each ★ unasked. It still asks what needs an owner, or cannot be undone.";
    blocks.push(Block::title([plain(later)]));
    let id = ButtonId::JustDecide {
        target: Target::of(from),
        seen: stamp(settled),
    };
    blocks.push(Block::controls(vec![
        Button::new("Yes, just decide", id).highlighted(),
        rows::open_button(from, "No, go back".to_owned(), Spot::START),
    ]));
    Card::titled(format!("Let {} just decide?", run_name(from)), blocks)
}

pub fn just_deciding(run: &str, settled: &[Decision]) -> Card {
    let mut words = "✅ The run takes the ★ wherever no owner's authority is needed.".to_owned();
    if !settled.is_empty() {
        let ids: Vec<String> = settled
            .iter()
            .map(|decision| decision.id().to_string())
            .collect();
        words += &format!(" Settled now: {}.", ids.join(", "));
    }
    let ending = vec![
        plain(" To end that: "),
        code(format!("/yourcall ask_again {run}")),
    ];
    undoable(words, ending, settled)
}
