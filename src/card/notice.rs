//! Private replies. Each says what happened, and what to do next.

use super::{
    Block, Button, ButtonId, Card, Role, Span,
    decision::{owners, settler},
    form::Values,
    mention, plain,
};
use crate::domain::{
    Decision, DecisionId, Platform, Principal, Refusal, Resolution, Schedule, Team, text,
};

/// A sentence of ours, in which backticks mark commands.
pub fn say(text: &str) -> Card {
    // Some quote what a person typed.
    let text = &text::safe(text);
    let span = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            Span::Code(part.to_owned())
        } else {
            plain(part)
        }
    };
    notice(
        text.to_owned(),
        text.split('`').enumerate().map(span).collect(),
    )
}

pub(super) fn notice(summary: String, spans: Vec<Span>) -> Card {
    Card {
        summary,
        blocks: vec![Block::new(Role::Title, spans)],
        ..Card::default()
    }
}

/// The summary stands alone, for places that take only plain text.
pub fn refusal(refusal: &Refusal) -> Card {
    match refusal {
        Refusal::NotOwner(asked) if asked.is_empty() => say(
            "Nobody may answer this in chat, because no owner is set. An admin can add one with \
             `yourcall team set NAME --owner ID`.",
        ),
        Refusal::NotOwner(asked) => {
            let summary = "Only this decision's owners may answer it, so nothing was recorded.";
            notice(
                summary.to_owned(),
                [
                    vec![plain(format!("{summary} It is for "))],
                    owners(asked),
                    vec![plain(".")],
                ]
                .concat(),
            )
        }
        Refusal::Settled(decision) => too_late(decision),
        Refusal::StaleRound { id, .. } => say(&format!(
            "The options of {id} have changed since this button was drawn, so nothing was recorded. Use the current card."
        )),
        Refusal::Invalid { problem, .. } => {
            let mut letters = problem.chars();
            say(&format!(
                "{}{}.",
                letters.next().unwrap_or_default().to_uppercase(),
                letters.as_str()
            ))
        }
        other => say(&other.to_string()),
    }
}

fn too_late(decision: &Decision) -> Card {
    let Some(resolution) = &decision.resolution else {
        return say(&format!(
            "{} is already {}, so nothing was recorded.",
            decision.id, decision.state
        ));
    };
    let lead = format!(
        "{} is already settled, so nothing was changed: ",
        decision.id
    );
    let spans = [
        vec![plain(&lead), Span::Bold(resolution.brief()), plain(", ")],
        settler(resolution),
        vec![plain(".")],
    ];
    notice(
        format!("Nothing was changed. {}", decision.outcome()),
        spans.concat(),
    )
}

/// For the person who answered, when the card is slow to show it.
pub fn receipt(decision: &Decision) -> Card {
    let answer = decision
        .resolution
        .as_ref()
        .map(Resolution::brief)
        .unwrap_or_default();
    let text = format!(
        "Your answer to {} is stored: {answer}. The card will catch up shortly.",
        decision.id
    );
    notice(text.clone(), vec![plain(text)])
}

/// For the person who answered from a list or with a command.
pub fn recorded(decision: &Decision) -> Card {
    let answer = decision
        .resolution
        .as_ref()
        .map(Resolution::brief)
        .unwrap_or_default();
    let kind = if decision
        .resolution
        .as_ref()
        .is_some_and(|it| it.custom.is_some())
    {
        "your own answer"
    } else {
        "your answer"
    };
    notice(
        format!("Recorded for {}: {answer}", decision.id),
        vec![
            plain(format!("✅ Recorded as {kind} to {}: ", decision.id)),
            Span::Bold(answer),
        ],
    )
}

pub fn asked(decision: &Decision) -> Card {
    say(&format!(
        "✅ Your question is {}. You will be mentioned in its thread once it is answered.",
        decision.id
    ))
}

pub fn assigned(name: &str, to: &Principal) -> Card {
    notice(
        format!("{name} was handed on."),
        vec![
            plain(format!("✅ {name} is now with ")),
            mention(to),
            plain(". Its owners can still answer it."),
        ],
    )
}

pub fn withdrawn(name: &str) -> Card {
    say(&format!(
        "✅ {name} is withdrawn, and whoever waits for it has been told."
    ))
}

pub fn sent_to_asker(decision: &Decision) -> Card {
    say(&format!(
        "✅ Your question went to the asker of {}. That is not an answer, and its deadline waits for the reply.",
        decision.id
    ))
}

pub fn voted(decision: &Decision) -> Card {
    let standing = decision
        .resolution
        .as_ref()
        .map_or("It is still open".to_owned(), |it| {
            super::gate::verdict(it).1
        });
    say(&format!("Recorded for {}. {standing}.", decision.id))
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
    let answer = decision
        .resolution
        .as_ref()
        .map(Resolution::brief)
        .unwrap_or_default();
    let mut spans = vec![
        plain(format!("✅ {} is now: ", decision.id)),
        Span::Bold(answer),
    ];
    spans.extend((!runs.is_empty()).then(|| {
        plain(format!(
            "\nRuns that used the old answer: {}",
            runs.join(", ")
        ))
    }));
    notice(format!("{} was overruled.", decision.id), spans)
}

pub fn just_deciding(run: &str, on: bool, settled: &[DecisionId]) -> Card {
    if !on {
        return notice(
            "The run asks again.".to_owned(),
            vec![plain(format!("✅ The run {run} asks again from now on."))],
        );
    }
    let ids: Vec<String> = settled.iter().map(ToString::to_string).collect();
    let taken = if ids.is_empty() {
        String::new()
    } else {
        format!(" Settled now: {}.", ids.join(", "))
    };
    let text = format!(
        "✅ The run {run} takes the ★ wherever no owner's authority is needed.{taken} To end that: "
    );
    notice(
        "The run takes each ★.".to_owned(),
        vec![
            plain(text),
            Span::Code(format!("/yourcall ask_again {run}")),
        ],
    )
}

pub fn forgotten(count: usize) -> Card {
    say(if count == 0 {
        "Nothing is remembered under that key. `/yourcall memory` lists what is."
    } else {
        "✅ Forgotten. It will be asked again."
    })
}

/// A refusal, with what the person typed, for platforms that close a form whatever happens.
pub fn with_draft(mut refusal: Card, typed: &Values) -> Card {
    let draft = typed
        .iter()
        .map(|(field, value)| format!("{field}: {}", text::safe(value)))
        .collect::<Vec<_>>()
        .join("\n\n");
    if !draft.is_empty() {
        refusal.blocks.push(Block::new(
            Role::Body,
            [plain("You wrote:\n"), Span::Listing(draft)],
        ));
    }
    refusal
}

pub fn set_up(team: &Team, platform: Platform) -> Card {
    let let_in = match platform {
        Platform::Slack => "If the bot is not here yet, invite it with `/invite @yourcall`.",
        Platform::Discord => "If the channel is private, add the bot to it.",
    };
    let mut card = say(&format!(
        "✅ This channel is now home to the team `{}`, and you are an owner. {let_in} Then try `/yourcall ask`.",
        team.name
    ));
    if team.settings.digest.is_none() {
        let offer = Button::new(
            "Schedule it…",
            ButtonId::Schedule {
                team: team.name.clone(),
            },
        );
        let question = plain(
            "Would you like a digest here each weekday morning, with what waits and what was decided?",
        );
        card.blocks.push(Block {
            buttons: vec![offer],
            ..Block::new(Role::Body, [question])
        });
    }
    card
}

pub fn scheduled(schedule: &Schedule) -> Card {
    say(&format!(
        "✅ The digest comes `{schedule}`. `/yourcall dm` also sends you one of your own."
    ))
}

pub fn greeting(team: &Team) -> Card {
    say(&format!(
        "Your digest of the team `{}` will come here. `/yourcall dm off` in its channel stops it.",
        team.name
    ))
}

pub fn subscribed(team: &Team) -> Card {
    let advice = " The team has no schedule yet: give `/yourcall settings` a `digest` such as `mon-fri 09:00 Europe/Berlin`.";
    say(&format!(
        "✅ You get your own digest with each of the team's.{}",
        if team.settings.digest.is_none() {
            advice
        } else {
            ""
        }
    ))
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
