//! What a person gets by direct message: their cards, and a digest of their own.

use std::time::Duration;

use crate::{
    app::{App, ChatContext, Result},
    card::{Card, notice, settings},
    chat::{
        fault::Fault,
        outbound::{Chat, Place},
    },
    domain::{ChannelRef, Reader, Refusal, SettingsChange, Team},
};

/// Leaves time to reply within the platforms' three seconds.
const GREETING_LIMIT: Duration = Duration::from_millis(1_500);

/// `/yourcall dm`.
pub async fn switch(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    switch: &str,
) -> Result<Card> {
    // Making no change checks that they are an owner, before anything is sent to them.
    let team = app.change_settings(context, None, Vec::new()).await?;
    let person = &context.person().id;
    let (changes, done) = match switch.to_lowercase().as_str() {
        "" | "on" | "yes" | "start" | "digest" => {
            let reader = reader(chat, context, &team).await?;
            (
                vec![SettingsChange::Subscribe(reader)],
                settings::subscribed(&team),
            )
        }
        "cards" => {
            let reader = reader(chat, context, &team).await?;
            let done = notice::say(
                "✅ Your cards come by direct message, and the channel no longer calls you.",
            );
            (vec![SettingsChange::StartDirect(reader)], done)
        }
        "off" | "no" | "stop" => {
            let changes = vec![
                SettingsChange::Unsubscribe(person.clone()),
                SettingsChange::StopDirect(person.clone()),
            ];
            (
                changes,
                notice::say("✅ You get no digest of your own, and no cards by direct message."),
            )
        }
        _ => {
            let advice = "write `/yourcall dm on` for your digest, `/yourcall dm cards`, or `/yourcall dm off`";
            return Err(Refusal::invalid("switch", advice).into());
        }
    };
    app.change_settings(context, None, changes).await?;
    Ok(done)
}

/// The changes after which the person gets just what they want. They are greeted if that is more than before.
pub async fn changes(
    chat: &dyn Chat,
    context: &ChatContext,
    team: &Team,
    wants_cards: bool,
    wants_digest: bool,
) -> Result<Vec<SettingsChange>> {
    let person = &context.person().id;
    let is_among = |readers: &[Reader]| readers.iter().any(|reader| reader.person == *person);
    let starts_cards = wants_cards && !is_among(&team.settings.direct);
    let starts_digest = wants_digest && !is_among(&team.settings.readers);
    let mut changes = Vec::new();
    if starts_cards || starts_digest {
        let reader = reader(chat, context, team).await?;
        if starts_cards {
            changes.push(SettingsChange::StartDirect(reader.clone()));
        }
        if starts_digest {
            changes.push(SettingsChange::Subscribe(reader));
        }
    }
    if !wants_cards {
        changes.push(SettingsChange::StopDirect(person.clone()));
    }
    if !wants_digest {
        changes.push(SettingsChange::Unsubscribe(person.clone()));
    }
    Ok(changes)
}

/// The person, with the channel in which they have just been greeted.
async fn reader(chat: &dyn Chat, context: &ChatContext, team: &Team) -> Result<Reader> {
    let greeted = tokio::time::timeout(GREETING_LIMIT, greet(chat, context, team)).await;
    match greeted.unwrap_or(Err(Fault::uncertain("no reply came in time"))) {
        Ok(channel_ref) => Ok(Reader {
            person: context.person().id.clone(),
            channel_ref,
        }),
        Err(fault) => {
            let problem = format!("the bot could not write to you: {}", fault.problem());
            Err(Refusal::invalid("direct", problem).into())
        }
    }
}

/// Sends a first direct message, which shows that the person can be written to. Returns its channel.
async fn greet(
    chat: &dyn Chat,
    context: &ChatContext,
    team: &Team,
) -> std::result::Result<ChannelRef, Fault> {
    let workspace = context.origin.workspace.as_deref();
    let channel = chat.open_direct(workspace, &context.person().id).await?;
    let channel_ref = context.origin.channel_ref(&channel);
    let marker = format!("hello-{:x}", rand::random::<u64>());
    let place = Place {
        channel_ref: &channel_ref,
        thread: None,
        marker: &marker,
        thread_name: "",
    };
    chat.post(place, &settings::greeting(team)).await?;
    Ok(channel_ref)
}
