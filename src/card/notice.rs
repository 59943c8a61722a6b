//! Private replies. Each says what happened, and what to do next.

pub use super::layout::say;
use super::{
    decisions::{Verdict, owners, settler},
    layout::{Block, Card, Span, Values, bold, code, mention, plain},
};
use crate::domain::{Decision, DecisionId, Principal, Refusal, Resolution, text};

/// The summary stands alone, for places that take only plain text.
pub fn refusal(refusal: &Refusal) -> Card {
    match refusal {
        Refusal::NotOwner(asked) if asked.is_empty() => say(
            "Nobody may answer this in chat, because no owner is set. An admin can add one with \
             `yourcall team set NAME --owner ID`.",
        ),
        Refusal::NotOwner(asked) => {
            let summary = "Only this decision's owners may answer it, so nothing was recorded.";
            let mut spans = vec![plain(format!("{summary} It is for "))];
            spans.extend(owners(asked));
            spans.push(plain("."));
            Card::line(summary, spans)
        }
        Refusal::Settled(decision) => too_late(decision),
        Refusal::StaleRound { id, .. } => say(&format!(
            "The options of {id} have changed since this button was drawn, so nothing was recorded. \
             Use the current card."
        )),
        Refusal::Invalid { problem, .. } => {
            let mut letters = problem.chars();
            let initial = letters.next().unwrap_or_default().to_uppercase();
            say(&format!("{initial}{}.", letters.as_str()))
        }
        other => say(&other.to_string()),
    }
}

fn too_late(decision: &Decision) -> Card {
    let id = decision.id();
    let Some(resolution) = decision.resolution() else {
        let state = decision.state();
        return say(&format!(
            "{id} is already {state}, so nothing was recorded."
        ));
    };
    let mut spans = vec![
        plain(format!("{id} is already settled, so nothing was changed: ")),
        bold(resolution.brief()),
        plain(", "),
    ];
    spans.extend(settler(resolution));
    spans.push(plain("."));
    Card::line(
        format!("Nothing was changed. {}", decision.outcome()),
        spans,
    )
}

fn brief_answer(decision: &Decision) -> String {
    decision
        .resolution()
        .map(Resolution::brief)
        .unwrap_or_default()
}

/// For the person who answered, when the card is slow to show it.
pub fn receipt(decision: &Decision) -> Card {
    let text = format!(
        "Your answer to {} is stored: {}. The card will catch up shortly.",
        decision.id(),
        brief_answer(decision)
    );
    Card::line(&text, [plain(&text)])
}

/// For the person who answered from a list or with a command.
pub fn recorded(decision: &Decision) -> Card {
    let id = decision.id();
    let answer = brief_answer(decision);
    let kind = match decision.resolution() {
        Some(resolution) if resolution.custom.is_some() => "your own answer",
        _ => "your answer",
    };
    let spans = [
        plain(format!("✅ Recorded as {kind} to {id}: ")),
        bold(&answer),
    ];
    Card::line(format!("Recorded for {id}: {answer}"), spans)
}

pub fn asked(decision: &Decision) -> Card {
    say(&format!(
        "✅ Your question is {}. You will be mentioned in its thread once it is answered.",
        decision.id()
    ))
}

pub fn assigned(name: &str, to: &Principal) -> Card {
    let spans = [
        plain(format!("✅ {name} is now with ")),
        mention(to),
        plain(". Its owners can still answer it."),
    ];
    Card::line(format!("{name} was handed on."), spans)
}

pub fn withdrawn(name: &str) -> Card {
    say(&format!(
        "✅ {name} is withdrawn, and whoever waits for it has been told."
    ))
}

pub fn sent_to_asker(decision: &Decision) -> Card {
    say(&format!(
        "✅ Your question went to the asker of {}. That is not an answer, and its deadline waits for the reply.",
        decision.id()
    ))
}

pub fn voted(decision: &Decision) -> Card {
    let standing = match decision.resolution() {
        Some(_) => Verdict::of(decision).words,
        None => "It is still open".to_owned(),
    };
    say(&format!("Recorded for {}. {standing}.", decision.id()))
}

pub fn revoked(decision: &Decision) -> Card {
    let id = decision.id();
    let state = decision.state();
    say(&format!(
        "Your approval of {id} is taken back. It is now {state}."
    ))
}

pub fn linked(person: &Principal, is_mutual: bool) -> Card {
    if is_mutual {
        return say("✅ Your two accounts now count as one person in this team.");
    }
    say(&format!(
        "To link your accounts, type `/yourcall link {person}` in this team's channel on the other platform."
    ))
}

pub fn overruled(decision: &Decision, runs: &[String]) -> Card {
    let id = decision.id();
    let mut spans = vec![
        plain(format!("✅ {id} is now: ")),
        bold(brief_answer(decision)),
    ];
    if !runs.is_empty() {
        let runs = runs.join(", ");
        spans.push(plain(format!("\nRuns that used the old answer: {runs}")));
    }
    Card::line(format!("{id} was overruled."), spans)
}

pub fn just_deciding(run: &str, settled: &[DecisionId]) -> Card {
    let mut text = format!("✅ The run {run} takes the ★ wherever no owner's authority is needed.");
    if !settled.is_empty() {
        let ids: Vec<String> = settled.iter().map(ToString::to_string).collect();
        text += &format!(" Settled now: {}.", ids.join(", "));
    }
    let spans = [
        plain(text + " To end that: "),
        code(format!("/yourcall ask_again {run}")),
    ];
    Card::line("The run takes each ★.", spans)
}

pub fn asking_again(run: &str) -> Card {
    let text = format!("✅ The run {run} asks again from now on.");
    Card::line("The run asks again.", [plain(text)])
}

pub fn forgotten(count: usize) -> Card {
    if count == 0 {
        say("Nothing is remembered under that key. `/yourcall memory` lists what is.")
    } else {
        say("✅ Forgotten. It will be asked again.")
    }
}

/// A refusal, with what the person typed, for platforms that close a form whatever happens.
pub fn with_draft(mut refusal: Card, typed: &Values) -> Card {
    let fields: Vec<String> = typed
        .iter()
        .map(|(field, value)| format!("{field}: {}", text::safe(value)))
        .collect();
    if !fields.is_empty() {
        let draft = Span::Listing(fields.join("\n\n"));
        refusal
            .blocks
            .push(Block::body([plain("You wrote:\n"), draft]));
    }
    refusal
}

pub fn list_changed() -> Card {
    say("This list has changed since you looked, so nothing was recorded.")
}

pub fn run_finished() -> Card {
    say("✅ The run is finished. If it asked anything, its summary is in the team's channel.")
}

pub fn empty_home() -> Card {
    say(
        "The decisions that wait for you appear here once you are an owner of a team. \
         In a team's channel, `/yourcall pending` lists them too.",
    )
}

pub fn unknown_button() -> Card {
    say(
        "This button could not be read, so nothing was recorded. Use the decision's newest card, or `/yourcall pending`.",
    )
}

pub fn unknown_workspace() -> Card {
    say(
        "This server is not connected to this workspace, so nothing was recorded. Ask its operator to add it.",
    )
}

pub fn not_stored() -> Card {
    say("The server could not store that, so nothing was recorded. Try again in a moment.")
}

pub fn groups_unknown(problem: &str) -> Card {
    say(&format!(
        "Your groups could not be checked, so nothing was recorded: {problem}."
    ))
}

pub fn form_not_opened() -> Card {
    say("The form could not be opened in time. Please try again.")
}
