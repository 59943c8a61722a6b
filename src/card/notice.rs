//! Private replies. Each says what happened, and what to do next.

use super::{
    Block, Card, Role, Span,
    decision::{owners, settler},
    plain,
};
use crate::domain::{Decision, Refusal, Resolution, Team};

/// A sentence of ours, in which backticks mark commands.
pub fn say(text: &str) -> Card {
    let span = |(index, part): (usize, &str)| if index % 2 == 1 { Span::Code(part.to_owned()) } else { plain(part) };
    notice(text.to_owned(), text.split('`').enumerate().map(span).collect())
}

fn notice(summary: String, spans: Vec<Span>) -> Card {
    Card { summary, blocks: vec![Block::new(Role::Title, spans)], ..Card::default() }
}

/// The summary stands alone, for places that take only plain text.
pub fn refusal(refusal: &Refusal) -> Card {
    match refusal {
        Refusal::NotOwner(asked) if asked.is_empty() => {
            say("Nobody may answer this in chat, because no owner is set. An admin can add one with \
             `yourcall team set NAME --owner ID`, or answer with `yourcall inbox`.")
        }
        Refusal::NotOwner(asked) => {
            let summary = "Only this decision's owners may answer it, so nothing was recorded.";
            notice(
                summary.to_owned(),
                [vec![plain(format!("{summary} It is for "))], owners(asked), vec![plain(".")]].concat(),
            )
        }
        Refusal::Settled(decision) => too_late(decision),
        Refusal::StaleRound { id, .. } => say(&format!(
            "The options of {id} have changed since this button was drawn, so nothing was recorded. Use the current card."
        )),
        Refusal::Invalid { problem, .. } => {
            let mut letters = problem.chars();
            say(&format!("{}{}.", letters.next().unwrap_or_default().to_uppercase(), letters.as_str()))
        }
        other => say(&other.to_string()),
    }
}

fn too_late(decision: &Decision) -> Card {
    let Some(resolution) = &decision.resolution else {
        return say(&format!("{} is already {}, so nothing was recorded.", decision.id, decision.state));
    };
    let lead = format!("{} is already settled, so nothing was changed: ", decision.id);
    let spans =
        [vec![plain(&lead), Span::Bold(resolution.brief()), plain(", ")], settler(resolution), vec![plain(".")]];
    notice(format!("Nothing was changed. {}", decision.outcome()), spans.concat())
}

/// For the person who answered, when the card is slow to show it.
pub fn receipt(decision: &Decision) -> Card {
    let answer = decision.resolution.as_ref().map(Resolution::brief).unwrap_or_default();
    let text = format!("Your answer to {} is stored: {answer}. The card will catch up shortly.", decision.id);
    notice(text.clone(), vec![plain(text)])
}

pub fn set_up(team: &Team) -> Card {
    say(&format!(
        "✅ This channel is now home to the team `{}`, and you are an owner. If the bot is not here yet, \
         invite it with `/invite @yourcall`. Then try: `yourcall ask \"Does this work?\" -o Yes -o No`",
        team.name
    ))
}

pub fn help() -> Card {
    say("Pipelines post their questions here, and owners answer with the buttons.\n\
         `/yourcall setup CODE` makes this channel a team's home, and you an owner. \
         The server prints a code when it starts, and `yourcall team code NAME` prints a new one.")
}

pub fn unknown_button() -> Card {
    say("This button could not be read, so nothing was recorded. Use the decision's newest card, or `yourcall inbox`.")
}

pub fn unknown_workspace() -> Card {
    say("This server is not connected to this workspace, so nothing was recorded. Ask its operator to add it.")
}

pub fn not_stored() -> Card {
    say("The server could not store that, so nothing was recorded. Try again in a moment.")
}

pub fn groups_unknown(problem: &str) -> Card {
    say(&format!("Your groups could not be checked, so nothing was recorded: {problem}."))
}

pub fn form_not_opened() -> Card {
    say("The form could not be opened in time. Press Custom… again.")
}
