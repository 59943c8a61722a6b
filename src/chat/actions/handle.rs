//! Takes what a person did: finds their team and groups, acts, and explains any refusal.

use tracing::{Instrument, Span, field};

use super::{buttons, command, suggest, views};
use crate::{
    app::{App, ChatContext, Error, Origin, Result, Surface},
    card::{ButtonId, Card, Location, Spot, View, forms, notice},
    chat::{
        groups,
        incoming::{Incoming, Reply},
        outbound::Chat,
    },
    domain::{DecisionId, Refusal},
};

/// The commands that change nothing by an owner's authority, so that a recent list of a group's members will do.
const READING_COMMANDS: [&str; 13] = [
    "",
    "agents",
    "allowed",
    "pending",
    "show",
    "log",
    "memory",
    "digest",
    "retro",
    "learnings",
    "ask",
    "setup",
    "help",
];

/// Returns once any change is stored, so the adapter may then acknowledge.
pub async fn handle(app: &App, chat: &dyn Chat, mut origin: Origin, incoming: &Incoming) -> Reply {
    if location(incoming) == Some(Location::Elsewhere)
        && matches!(origin.surface, Surface::Channel(_))
    {
        // Otherwise the message would be taken for a stray copy of the decision's card.
        origin.surface = Surface::Channel(None);
    }
    let span = tracing::info_span!(
        "chat_action",
        action = name(incoming),
        channel = origin.channels.first().map(field::display),
        decision = decision_id(incoming).map(field::display),
        team_id = field::Empty,
    );
    let handling = async {
        match app.chat_context(origin).await {
            Ok(context) => handle_in(app, chat, context, incoming).await,
            Err(error) => refuse(incoming, &error, explain(&error)),
        }
    };
    handling.instrument(span).await
}

async fn handle_in(
    app: &App,
    chat: &dyn Chat,
    mut context: ChatContext,
    incoming: &Incoming,
) -> Reply {
    if let Some(team) = context.channel_team() {
        Span::current().record("team_id", team.id.0);
    }
    // Most clicks on a card are by owners who are named directly. So there, groups are looked up only after a refusal.
    let is_on_a_card = matches!(context.origin.surface, Surface::Channel(Some(_)))
        && context.channel_ref.is_some();
    let mut lookup_problem = None;
    if !is_on_a_card {
        lookup_problem = groups::complete(chat, &mut context, !only_reads(incoming)).await;
    }
    let mut result = act(app, chat, &context, incoming).await;
    if is_on_a_card
        && result.as_ref().is_err_and(lacks_authority)
        && !context.owner_groups().is_empty()
    {
        lookup_problem = groups::complete(chat, &mut context, true).await;
        result = act(app, chat, &context, incoming).await;
    }
    let error = match result {
        Ok(reply) => return reply,
        Err(error) => error,
    };

    if is_on_a_card
        && let Error::Refused(Refusal::Settled(decision)) = &error
        && let Err(error) = app.mend_stale_card(&context, decision).await
    {
        tracing::warn!(%error, "could not note a stray card");
    }
    let why = match lookup_problem {
        Some(problem) if may_depend_on_groups(&error, &context) => notice::groups_unknown(&problem),
        _ => explain(&error),
    };
    if matches!(incoming, Incoming::Press(_)) && !context.is_in_public() {
        // The list was out of date, so it is drawn afresh below the reason.
        let spot = location(incoming).map_or(Spot::START, Location::spot);
        return views::show_after(app, &context, View::Pending(spot), why).await;
    }
    refuse(incoming, &error, why)
}

/// The rarer futures are boxed, so that a click does not carry their size.
async fn act(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    incoming: &Incoming,
) -> Result<Reply> {
    match incoming {
        Incoming::Press(button) => buttons::press(app, context, button).await,
        Incoming::Submit(form, submission) => {
            Box::pin(buttons::submit(app, chat, context, form, submission)).await
        }
        Incoming::Command(command) => Box::pin(command::run(app, chat, context, command)).await,
        Incoming::FromMessage(text) => Ok(Reply::Form(forms::ask_about(
            &context.team(None)?.name,
            text,
        ))),
        Incoming::Suggest { command, focused } => {
            let suggestions = Box::pin(suggest::suggest(app, context, command, focused)).await?;
            Ok(Reply::Suggestions(suggestions))
        }
        Incoming::Unreadable => Ok(buttons::unknown(app, context)),
    }
}

/// For the log, so it holds nothing that the person typed.
fn name(incoming: &Incoming) -> &'static str {
    match incoming {
        Incoming::Press(_) => "press",
        Incoming::Submit(..) => "submit",
        Incoming::Command(command) => command.spec().map_or("unknown", |spec| spec.name),
        Incoming::FromMessage(_) => "from_message",
        Incoming::Suggest { .. } => "suggest",
        Incoming::Unreadable => "unknown",
    }
}

fn decision_id(incoming: &Incoming) -> Option<DecisionId> {
    match incoming.button()? {
        ButtonId::Act { target, .. }
        | ButtonId::Rule { target, .. }
        | ButtonId::Undo { target, .. }
        | ButtonId::Written { target, .. }
        | ButtonId::JustDecide { target, .. }
        | ButtonId::Batch { first: target, .. }
        | ButtonId::Go(View::Decision { target, .. }) => Some(target.id),
        _ => None,
    }
}

fn location(incoming: &Incoming) -> Option<Location> {
    match incoming.button()? {
        ButtonId::Act { location, .. } => Some(*location),
        ButtonId::Written { .. } => Some(Location::Elsewhere),
        _ => None,
    }
}

fn only_reads(incoming: &Incoming) -> bool {
    match incoming {
        Incoming::Press(button) => matches!(button, ButtonId::Go(_)),
        Incoming::Command(command) => READING_COMMANDS.contains(&command.name.as_str()),
        Incoming::FromMessage(_) | Incoming::Suggest { .. } | Incoming::Unreadable => true,
        Incoming::Submit(..) => false,
    }
}

fn lacks_authority(error: &Error) -> bool {
    matches!(
        error,
        Error::Refused(Refusal::NotOwner(_) | Refusal::Forbidden(_))
    )
}

/// Outside a team's channels, a person's groups also decide which teams they can see.
fn may_depend_on_groups(error: &Error, context: &ChatContext) -> bool {
    let is_not_found = matches!(error, Error::Refused(Refusal::NotFound(_)));
    lacks_authority(error) || (is_not_found && context.channel_ref.is_none())
}

pub fn explain(error: &Error) -> Card {
    match error {
        Error::Refused(refusal) => notice::refusal(refusal),
        Error::Store(error) => {
            tracing::error!(%error, "could not store what someone did in chat");
            notice::not_stored()
        }
    }
}

fn refuse(incoming: &Incoming, error: &Error, why: Card) -> Reply {
    match incoming {
        Incoming::Suggest { .. } => Reply::Suggestions(Vec::new()),
        Incoming::Submit(..) => Reply::Rejected {
            field: field_at_fault(error).to_owned(),
            why,
        },
        _ => Reply::Private(why),
    }
}

/// The form's field that a refusal is about: `options` for `options[2].label`.
fn field_at_fault(error: &Error) -> &str {
    match error {
        Error::Refused(Refusal::Invalid { field, .. }) => {
            field.split(['[', '.']).next().unwrap_or_default()
        }
        _ => "",
    }
}
