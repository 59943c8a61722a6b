//! The private offer, after an answer, of the open decisions that look like it.

use super::{askers::Askers, controls::option_label};
use crate::{
    card::{
        buttons::{ButtonId, Spot, Target, Tick, Ticks, View},
        layout::{Block, Button, Card, Span, bold, italic, plain, say},
    },
    domain::{Decision, Suggestion, fingerprint, text},
};

/// With five buttons each, these stay within the 40 components of a message on Discord.
pub const MOST_OFFERED: usize = 4;
const OPTIONS_PER_ROW: usize = 4;
/// So that all of them fit a message uncut.
const LONGEST_ITEM: usize = 750;
const STAMP_LENGTH: usize = 12;
const ANSWERED_QUESTION: usize = 160;

pub struct LookAlike {
    pub decision: Decision,
    pub askers: Askers,
    pub suggestion: Option<Suggestion>,
}

impl LookAlike {
    /// Whether the offer shows all that its card does. Otherwise the person opens it.
    pub fn is_shown_whole(&self) -> bool {
        let request = self.decision.request();
        let has_more_details = request.options.iter().any(|option| {
            !(option.pros.is_empty() && option.cons.is_empty() && option.impacts.is_empty())
        });
        let length: usize = self.whole_text().iter().map(Span::length).sum();
        !has_more_details && length <= LONGEST_ITEM
    }

    fn whole_text(&self) -> Vec<Span> {
        let request = self.decision.request();
        let mut spans = vec![self.headline()];
        for block in self.askers.lead_ins(&self.decision) {
            spans.push(plain("\n"));
            spans.extend(block.spans);
        }
        if let Some(context) = &request.context {
            spans.push(plain(format!("\n{context}")));
        }
        for (number, option) in request.offered() {
            spans.push(plain(format!("\n{}", request.option_line(number))));
            if let Some(description) = &option.description {
                spans.push(plain(format!(": {description}")));
            }
        }
        if let Some(reach) = request.key_reach() {
            spans.push(italic(format!("\nThe answer is {reach}.")));
        }
        spans
    }

    fn headline(&self) -> Span {
        let question = text::one_line(&self.decision.request().question);
        bold(format!("{} · {question}", self.decision.id()))
    }

    fn block(&self, ticks: &Ticks) -> Block {
        let decision = &self.decision;
        let tick = ticks.of(decision.id());
        let toggle = |label: String, pressed: Tick| {
            let id = ButtonId::Go(View::LookAlikes(ticks.toggled(decision.id(), pressed)));
            let label = if tick == pressed {
                format!("☑ {label}")
            } else {
                label
            };
            Button::new(label, id)
        };
        let open = || {
            let target = Target::of(decision);
            Button::new(
                format!("Open {}", decision.id()),
                ButtonId::Go(View::Decision {
                    target,
                    spot: Spot::START,
                }),
            )
        };
        let mut buttons = Vec::new();
        let mut spans = vec![
            self.headline(),
            plain("\nOpen it to see all of it, and to answer."),
        ];
        let offered: Vec<_> = decision.request().offered().collect();
        if self.is_shown_whole() {
            spans = self.whole_text();
            spans.push(self.outcome(tick));
            for &(number, option) in &offered {
                let is_suggested = self
                    .suggestion
                    .is_some_and(|suggestion| suggestion.number == number);
                if offered.len() <= OPTIONS_PER_ROW || is_suggested {
                    buttons.push(toggle(
                        option_label(decision, number, option),
                        Tick::Option(number),
                    ));
                }
            }
        }
        if buttons.len() < offered.len() {
            buttons.push(open());
        }
        buttons.push(toggle("Not the same".to_owned(), Tick::Different));
        Block::body(spans).with_buttons(buttons)
    }

    /// What Confirm would do to it.
    fn outcome(&self, tick: Tick) -> Span {
        let option = |number: usize| {
            let label = self
                .decision
                .request()
                .by_number(number)
                .map(|option| option.label.as_str());
            format!("{number}. {}", label.unwrap_or_default())
        };
        plain(match (tick, self.suggestion) {
            (Tick::Option(number), _) => format!("\n☑ It gets {}", option(number)),
            (Tick::Different, _) => "\n☑ It is another decision, and stays open".to_owned(),
            (Tick::Open, Some(suggestion)) => {
                format!(
                    "\n☐ It would get {}. Tap that if it is right",
                    option(suggestion.number)
                )
            }
            (Tick::Open, None) => {
                "\n☐ No option matches your answer. Tap one, or leave it".to_owned()
            }
        })
    }
}

/// Stands for exactly these rounds, and the agents that are listed with them.
pub fn stamp(answered: &Decision, offered: &[LookAlike]) -> String {
    let shown: Vec<_> = offered
        .iter()
        .map(|item| {
            (
                item.decision.id(),
                item.decision.round(),
                item.askers.last_listed(),
            )
        })
        .collect();
    let answer = answered.resolution().map(|given| given.text());
    fingerprint(&(answered.round(), answer, shown))[..STAMP_LENGTH].to_owned()
}

pub fn offer(answered: &Decision, offered: &[LookAlike], earlier: &Ticks) -> Card {
    if offered.is_empty() {
        return confirmed(vec![say("Those questions no longer wait for you.")]);
    }
    // A number may mean another option in a later round, so no tick outlives a change.
    let stamp = stamp(answered, offered);
    let tick = |item: &LookAlike| {
        let id = item.decision.id();
        (
            id,
            if stamp == earlier.stamp {
                earlier.of(id)
            } else {
                Tick::Open
            },
        )
    };
    let ticks = Ticks {
        answered: Target::of(answered),
        list: offered.iter().map(tick).collect(),
        stamp: stamp.clone(),
    };

    let question = text::excerpt(
        &text::one_line(&answered.request().question),
        ANSWERED_QUESTION,
    );
    let answer = answered
        .resolution()
        .map(|given| given.brief())
        .unwrap_or_default();
    let mut blocks = vec![Block::body([
        plain(format!("You answered “{question}” with ")),
        bold(answer),
    ])];
    blocks.extend(offered.iter().map(|item| item.block(&ticks)));
    let mut buttons = Vec::new();
    if ticks.list.iter().any(|(_, tick)| *tick != Tick::Open) {
        buttons.push(
            Button::new("Confirm what is ticked", ButtonId::ConfirmTicks(ticks)).highlighted(),
        );
    }
    buttons.push(next_button());
    blocks.push(Block::controls(buttons));
    let title = match offered.len() {
        1 => format!("1 open question looks like {}", answered.id()),
        count => format!("{count} open questions look like {}", answered.id()),
    };
    Card::titled(title, blocks)
}

fn next_button() -> Button {
    Button::new("Next decision ›", ButtonId::Go(View::Next(None)))
}

pub fn kept_apart(answered: &Decision, other: &Decision) -> Card {
    say(&format!(
        "{} stays open, and will not be taken for {} again.",
        other.id(),
        answered.id()
    ))
}

/// `results` says what became of each look-alike.
pub fn confirmed(results: Vec<Card>) -> Card {
    let summaries: Vec<&str> = results
        .iter()
        .map(|result| result.summary.as_str())
        .collect();
    let summary = summaries.join(" ");
    let mut blocks: Vec<Block> = results
        .into_iter()
        .flat_map(|result| result.blocks)
        .collect();
    // One Undo takes all of it back.
    let mut buttons = Vec::new();
    for block in &mut blocks {
        for button in std::mem::take(&mut block.buttons) {
            if buttons.is_empty() && matches!(button.id, ButtonId::Undo { .. }) {
                buttons.push(button);
            }
        }
    }
    buttons.push(next_button());
    blocks.push(Block::controls(buttons));
    Card::new(summary, blocks)
}
