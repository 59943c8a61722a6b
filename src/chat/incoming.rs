//! What people do in chat, and what they get back, on any platform.

use std::time::Duration;

use futures_util::{FutureExt, future::BoxFuture};

use super::{Chat, command};
use crate::{
    app::{self, App, Press},
    card::{self, Action, ButtonId, Card, Form, notice},
    domain::{Actor, Answer, Owner, Principal, Refusal, Request, Seat, read_form},
};

/// How long a card may take to show an answer before the person is told in private that it is stored.
const CARD_PATIENCE: Duration = Duration::from_secs(2);
/// Leaves time to reply within the platforms' three seconds.
const GROUP_LOOKUP: Duration = Duration::from_secs(2);

/// Who acted, and where, as the platform vouches.
#[derive(Clone, Debug)]
pub struct Origin {
    pub seat: Seat,
    pub actor: Actor,
    /// The message that carried the button, if others can see it.
    pub message: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Incoming {
    Press { button: String },
    Submit { form: String, picked: Option<usize>, text: Option<String> },
    Command { text: String },
}

pub enum Reply {
    /// The answer is stored, and the card will show it. If that is slow, this yields a private receipt.
    Stored(BoxFuture<'static, Option<Card>>),
    Private(Card),
    Form(Form),
}

/// Returns once any change is stored, so the adapter may then acknowledge.
pub async fn handle(app: &App, chat: &dyn Chat, origin: Origin, incoming: Incoming) -> Reply {
    let result = match &incoming {
        Incoming::Command { text } => command::run(app, origin, text).await,
        Incoming::Press { button: id } | Incoming::Submit { form: id, .. } => {
            let Ok(ButtonId { target, action }) = id.parse() else {
                app.metrics.unreadable_payloads.inc();
                tracing::warn!(channel = %origin.seat.channel, by = %origin.actor.id, "a button's id could not be read");
                return Reply::Private(notice::unknown_button());
            };
            let press = Press { seat: origin.seat, actor: origin.actor, message: origin.message, target };
            on_card(app, chat, press, action, &incoming).await
        }
    };
    result.unwrap_or_else(|error| {
        Reply::Private(match error {
            app::Error::Refused(refusal) => notice::refusal(&refusal),
            app::Error::Store(error) => {
                tracing::error!(%error, "could not store what someone did in chat");
                notice::not_stored()
            }
        })
    })
}

async fn on_card(
    app: &App,
    chat: &dyn Chat,
    mut press: Press,
    action: Action,
    incoming: &Incoming,
) -> app::Result<Reply> {
    let mut result = act(app, &press, action, incoming).await;
    // Most owners are named directly, so groups are looked up only for those who are not.
    if let Err(app::Error::Refused(Refusal::NotOwner(asked))) = &result {
        let team = app.team_at(&press.seat).await?;
        let owners = team.iter().flat_map(|team| &team.settings.owners).chain(asked);
        match groups_of(chat, &press, owners.filter_map(Owner::principal).collect()).await {
            Ok(groups) if groups.is_empty() => {}
            Ok(groups) => {
                press.actor.groups.extend(groups);
                result = act(app, &press, action, incoming).await;
            }
            Err(problem) => return Ok(Reply::Private(notice::groups_unknown(&problem))),
        }
    }
    if let Err(app::Error::Refused(Refusal::Settled(_))) = &result {
        app.mend_stale_card(&press).await?;
    }
    result
}

async fn act(app: &App, press: &Press, action: Action, incoming: &Incoming) -> app::Result<Reply> {
    let (picked, text) = match (incoming, action) {
        (Incoming::Submit { picked, text, .. }, _) => (*picked, text.clone()),
        (_, Action::Pick(number)) => (Some(number), None),
        (_, Action::Custom) => return Ok(Reply::Form(card::custom_form(&app.inspect(press).await?))),
    };
    let read = move |request: &Request| -> Result<Answer, Refusal> { read_form(request, picked, text.as_deref()) };
    let (decision, shown) = app.answer_in_chat(press, CARD_PATIENCE, read).await?;
    Ok(Reply::Stored(shown.map(move |shown| (!shown).then(|| notice::receipt(&decision))).boxed()))
}

/// The groups among `owners` that hold the person. It fails only if none does and some could not be checked.
async fn groups_of(chat: &dyn Chat, press: &Press, mut owners: Vec<&Principal>) -> Result<Vec<Principal>, String> {
    owners.retain(|owner| owner.is_group && owner.platform == press.actor.id.platform);
    owners.sort();
    owners.dedup();
    let lookups = owners.into_iter().map(|group| async move {
        match tokio::time::timeout(GROUP_LOOKUP, chat.is_member(&press.seat, &press.actor.id, group)).await {
            Ok(Ok(is_member)) => Ok(is_member.then(|| group.clone())),
            Ok(Err(fault)) => Err(fault.problem().to_owned()),
            Err(_) => Err("no reply in time".to_owned()),
        }
    });
    let results = futures_util::future::join_all(lookups.collect::<Vec<_>>()).await;
    let groups: Vec<Principal> = results.iter().flatten().flatten().cloned().collect();
    match results.into_iter().find_map(Result::err) {
        Some(problem) if groups.is_empty() => Err(problem),
        _ => Ok(groups),
    }
}
