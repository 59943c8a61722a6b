//! Private replies. Each says what happened, and what to do next.

pub use super::layout::say;
use super::{
    buttons::{Action, ButtonId, Location, View},
    decisions::{Verdict, controls, owners, settler},
    layout::{Block, Button, Card, Span, Values, bold, comma_separated, mention, plain},
};
use crate::domain::{Decision, Delay, Principal, Refusal, Resolution, text};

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
        Refusal::Tapped(decision) => came_second(decision),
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
        return say(&format!("{}, so nothing was recorded.", decision.outcome()));
    };
    let mut spans = vec![
        plain(format!("{id} is already settled, so nothing was changed: ")),
        bold(resolution.brief()),
        plain(", "),
    ];
    spans.extend(settler(resolution));
    spans.push(plain("."));
    let buttons = controls::others(decision, Location::Elsewhere);
    Card::new(
        format!("Nothing was changed. {}", decision.outcome()),
        vec![Block::title(spans).with_buttons(buttons)],
    )
}

fn came_second(decision: &Decision) -> Card {
    let counted = decision.as_if_counted();
    let mut card = too_late(&counted);
    // It cannot be changed yet, but whoever was first can still undo it.
    card.blocks[0].buttons = Vec::from_iter(controls::undo(decision));
    card
}

/// The line, with Undo while the decision's answer can be taken back.
fn undoable(mut line: Card, decision: &Decision) -> Card {
    line.blocks[0].buttons.extend(controls::undo(decision));
    line
}

pub fn undone(decisions: &[Decision]) -> Card {
    let ids: Vec<String> = decisions
        .iter()
        .map(|decision| decision.id().to_string())
        .collect();
    say(&format!("↩️ Taken back. Open again: {}.", ids.join(", ")))
}

pub fn too_late_to_undo(decision: &Decision) -> Card {
    let id = decision.id();
    if decision.is_open() {
        return say(&format!("There is nothing to undo, as {id} is still open."));
    }
    let mut card = say(&format!("It is too late to undo that, as {id} is settled."));
    card.blocks[0].buttons = controls::others(decision, Location::Elsewhere);
    card
}

pub fn snoozed(decision: &Decision, person: &Principal) -> Card {
    let id = decision.id();
    let mut spans = vec![plain(format!("🕓 {id} is put off. You will be reminded "))];
    spans.extend(decision.snoozed_until(person).map(Span::Time));
    spans.push(plain("."));
    if let Some(deadline) = decision.deadline_at() {
        spans.extend([
            plain(" Its deadline is still "),
            Span::Time(deadline),
            plain("."),
        ]);
    }
    if decision.plan().is_some() {
        spans.push(plain(
            " The plan waits for it. To go on with something else, tell the planner in the thread.",
        ));
    }
    let later = |label, delay| {
        Button::new(
            label,
            ButtonId::act(decision, Action::Later(delay), Location::Elsewhere),
        )
    };
    let buttons = vec![
        later("In an hour", Delay::Hour),
        later("Next morning", Delay::Tomorrow),
    ];
    Card::new(
        format!("{id} is put off."),
        vec![Block::title(spans).with_buttons(buttons)],
    )
}

pub fn reopened(decision: &Decision) -> Card {
    let id = decision.id();
    if !decision.is_open() {
        return say(&format!(
            "{id} could not stay open, as a newer one has been asked since."
        ));
    }
    say(&format!(
        "↩️ {id} is open again. A pipeline that has stopped gets the new verdict when it asks again."
    ))
}

fn brief_answer(decision: &Decision) -> String {
    let tapped = decision.tap().map(|tap| &tap.resolution);
    let given = decision.resolution().or(tapped);
    given.map(Resolution::brief).unwrap_or_default()
}

/// For the person who answered, when the card is slow to show it.
pub fn receipt(decision: &Decision) -> Card {
    let text = format!(
        "Your answer to {} is stored: {}. The card will catch up shortly.",
        decision.id(),
        brief_answer(decision)
    );
    undoable(Card::line(&text, [plain(&text)]), decision)
}

/// For the person who answered from a list or with a command.
pub fn recorded(decision: &Decision) -> Card {
    let id = decision.id();
    let answer = brief_answer(decision);
    let kind = match decision.as_if_counted().resolution() {
        Some(resolution) if resolution.custom.is_some() => "your own answer",
        _ => "your answer",
    };
    let spans = [
        plain(format!("✅ Recorded as {kind} to {id}: ")),
        bold(&answer),
    ];
    undoable(
        Card::line(format!("Recorded for {id}: {answer}"), spans),
        decision,
    )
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
    let counted = decision.as_if_counted();
    let standing = match counted.resolution() {
        Some(_) => Verdict::of(&counted).words,
        None if decision.editor().is_some() => {
            "Make your changes where the work is, and then press Done".to_owned()
        }
        None => "It is still open, and needs someone else's approval too".to_owned(),
    };
    undoable(
        say(&format!("Recorded for {}. {standing}.", decision.id())),
        decision,
    )
}

/// Before an edit that would clear the approvals that have been given.
pub fn edit_clears_approvals(decision: &Decision) -> Card {
    let id = decision.id();
    let approvers = decision.approvers().iter();
    let mut spans = vec![plain(format!("Editing {id} clears the approval of "))];
    spans.extend(comma_separated(
        approvers.map(|given| Span::Mention(given.by.clone(), given.by_name.clone())),
    ));
    spans.push(plain(
        ". After your changes, everyone has to approve afresh. Nothing has changed yet.",
    ));
    let confirm = ButtonId::act(decision, Action::EditAnyway, Location::Elsewhere);
    let block =
        Block::title(spans).with_buttons(vec![Button::new("Edit, and clear approvals", confirm)]);
    Card::new(format!("Editing {id} clears its approvals."), vec![block])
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
    Card::line(format!("{id} was changed."), spans)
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

/// Each group has a title, and its commands with what they do.
pub fn commands(intro: &str, groups: Vec<(&str, Vec<(String, &str)>)>) -> Card {
    let mut card = say(intro);
    card.blocks[0].buttons = vec![Button::new("My queue", ButtonId::Go(View::QUEUE))];
    for (title, commands) in groups {
        let mut spans = vec![bold(title)];
        for (usage, about) in commands {
            spans.extend([plain("\n"), Span::Code(usage), plain(format!(" — {about}"))]);
        }
        card.blocks.push(Block::body(spans));
    }
    card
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
