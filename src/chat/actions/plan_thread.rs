//! What people write in threads. In a plan's, an owner's words go to the planner; all others are dropped unread.

use crate::{
    app::{App, Error, Origin, Result},
    card::notice,
    chat::{
        groups,
        outbound::{Chat, Place},
    },
    domain::{Author, Refusal, plans::Change},
};

/// A person's message in a thread.
pub struct ThreadMessage<'a> {
    pub thread: &'a str,
    pub id: &'a str,
    pub text: String,
}

/// `origin` may name no channel, as Discord does not say which one a thread is in.
pub async fn heard(app: &App, chat: &dyn Chat, origin: Origin, message: ThreadMessage<'_>) {
    if let Err(Error::Store(error)) = relay(app, chat, origin, message).await {
        tracing::error!(%error, "could not look a thread up");
    }
}

async fn relay(
    app: &App,
    chat: &dyn Chat,
    mut origin: Origin,
    message: ThreadMessage<'_>,
) -> Result<()> {
    if message.text.trim().is_empty() {
        return Ok(());
    }
    let mut plans = app
        .plans_in_thread(origin.person.id.platform, message.thread)
        .await?;
    plans.retain(|(.., channel_ref)| {
        channel_ref.workspace == origin.workspace
            && origin
                .channels
                .iter()
                .all(|channel| *channel == channel_ref.channel)
    });
    let Some((team, plan, channel_ref)) = plans.pop() else {
        return Ok(());
    };
    origin.channels = vec![channel_ref.channel.clone()];
    let mut context = app.chat_context(origin).await?;
    // The channel may have changed hands since the plan began.
    if context.team(None)?.id != team {
        return Ok(());
    }
    groups::complete(chat, &mut context, false).await;

    let author = Author::Person(context.person().clone());
    let said = Change::Say(message.text);
    let why = match app
        .change_plan(team, plan, author, said, Some(message.id.to_owned()))
        .await
    {
        // Others may talk here too, and so may anyone once the interview is over.
        Ok(_) | Err(Error::Refused(Refusal::Forbidden(_) | Refusal::Conflict(_))) => return Ok(()),
        Err(Error::Refused(refusal)) => notice::refusal(&refusal),
        Err(Error::Store(_)) => notice::not_stored(),
    };
    let marker = format!("re-{}", message.id);
    let thread_name = plan.to_string();
    let place = Place {
        channel_ref: &channel_ref,
        thread: Some(message.thread),
        marker: &marker,
        thread_name: &thread_name,
    };
    chat.post(place, &why).await.ok();
    Ok(())
}
