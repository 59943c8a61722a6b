//! The private offer that follows what an owner wrote in a card's thread.

use super::{controls, lists::QUESTION};
use crate::{
    card::{
        buttons::{ButtonId, Location, Spot, Target, View},
        layout::{Block, Button, Card, bold, italic, plain, say},
    },
    domain::{Answer, Decision, Request, read_typed, text},
};

const QUOTED: usize = 500;
const ON_A_BUTTON: usize = 24;

/// An answer that has not been given yet, in one line.
pub(super) fn in_words(request: &Request, answer: &Answer) -> String {
    let option = |id: &String| match request.by_id(id) {
        Some((number, option)) => format!("{number}. {}", option.label),
        None => id.clone(),
    };
    let (chosen, note) = match answer {
        Answer::Option { id, note } => (option(id), note),
        Answer::Several { ids, note } => (Vec::from_iter(ids.iter().map(option)).join(", "), note),
        Answer::Custom { text, note } => (format!("“{text}”"), note),
        Answer::Defaults => ("the ★".to_owned(), &None),
    };
    match note {
        Some(note) => text::one_line(&format!("{chosen} ({note})")),
        None => text::one_line(&chosen),
    }
}

/// `words` are kept under `tag`. They are empty where the platform does not let the bot read them.
pub fn offer(decision: &Decision, audience: &super::Audience, words: &str, tag: &str) -> Card {
    let id = decision.id();
    let request = decision.request();
    let question = text::excerpt(&request.headline(), QUESTION);
    let mut blocks = vec![Block::title([bold(format!("{id} · {question}"))])];
    let target = Target::of(decision);
    let view = View::Decision {
        target: target.clone(),
        spot: Spot::START,
    };
    let open = Button::new(format!("Open {id}"), ButtonId::Go(view));

    if !decision.is_open() {
        let settled = "This is settled, so its asker does not see what you wrote in the thread.";
        blocks.push(Block::body([plain(settled)]));
        blocks.push(Block::controls(controls::others(
            decision,
            Location::Elsewhere,
        )));
    } else if words.is_empty() {
        let unread = "You wrote in its thread, which the bot may not read unless you mention it. \
                      Open it to answer, or to discuss it with the asker.";
        blocks.push(Block::body([plain(unread)]).with_buttons(vec![open]));
    } else {
        // The offer may be far from the card, so it shows all that the card does.
        blocks = super::request::blocks(decision, audience);
        blocks.splice(1..1, audience.askers.lead_ins(decision));
        blocks.push(Block::title([
            italic("You wrote:"),
            plain(format!(" {}", text::excerpt(words, QUOTED))),
        ]));
        let written = |is_answer| ButtonId::Written {
            target: Target {
                last_listed: audience.askers.last_listed(),
                ..target.clone()
            },
            tag: tag.to_owned(),
            is_answer,
        };
        let mut buttons = Vec::new();
        match read_typed(request, words) {
            _ if decision.is_approval() => {}
            Ok(answer) => buttons.push(Button::new(answer_label(request, &answer), written(true))),
            Err(_) => blocks.push(Block::title([plain(
                "It is not clear which option that means. Open it to pick one.",
            )])),
        }
        if decision.asker().is_pipeline() {
            let ask = Button::new("Ask the agent", written(false));
            if words.ends_with(['?', '？']) {
                buttons.insert(0, ask);
            } else {
                buttons.push(ask);
            }
        }
        buttons.push(open);
        buttons[0].primary = true;
        blocks.push(Block::controls(buttons));
        blocks.push(Block::small_print([plain(
            "Nothing is settled or sent until you choose.",
        )]));
    }
    Card::new(format!("About what you wrote under {id}"), blocks)
}

fn answer_label(request: &Request, answer: &Answer) -> String {
    match answer {
        Answer::Custom { .. } => "Send as my answer".to_owned(),
        Answer::Defaults if request.run.is_some() => "Just decide…".to_owned(),
        _ => format!(
            "Answer {}",
            text::shorten(&in_words(request, answer), ON_A_BUTTON)
        ),
    }
}

/// For a thread in which several questions are open.
pub fn which_one() -> Card {
    let mut card = say(
        "Several questions are open in this thread, so what you wrote was not used. Answer on the card that you mean.",
    );
    card.blocks[0].buttons = vec![Button::new("See the list", ButtonId::Go(View::QUEUE))];
    card
}
