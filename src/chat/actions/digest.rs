//! Digests in chat: their buttons, their schedule, and the owners who get their own.

use std::{sync::Arc, time::Duration};

use crate::{
    app::{App, ChatContext, Recipient, Result},
    card::{Card, Target, digest::pages, notice, settings},
    chat::{
        fault::Fault,
        groups,
        incoming::{Reply, Submission},
        outbound::{Chat, Place},
        platforms::Chats,
    },
    domain::{Author, ChannelRef, Person, Reader, Refusal, Schedule, Scope, SettingsChange, Team},
};

/// Leaves time to reply within the platforms' three seconds.
const GREETING_LIMIT: Duration = Duration::from_millis(1_500);

/// The team's readers, with their groups as they are now.
pub async fn recipients(chats: &Chats, team: &Arc<Team>) -> Vec<Recipient> {
    let mut recipients = Vec::new();
    for Reader {
        person,
        channel_ref,
    } in &team.settings.readers
    {
        let workspace = channel_ref.workspace.clone();
        let mut context =
            ChatContext::of_team(team.clone(), Person::bare(person.clone()), workspace);
        if let Ok(chat) = chats.get(person.platform)
            && let Some(problem) = groups::complete(chat, &mut context, true).await
        {
            tracing::warn!(%person, "their digest leaves out what their groups own: {problem}");
        }
        recipients.push((context.origin.person, channel_ref.clone()));
    }
    recipients
}

/// Starts or stops the person's own digest.
pub(super) async fn switch(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    switch: &str,
) -> Result<Card> {
    match switch.to_lowercase().as_str() {
        "" | "on" | "yes" | "start" => subscribe(app, chat, context).await,
        "off" | "no" | "stop" => {
            let change = SettingsChange::Unsubscribe(context.person().id.clone());
            app.change_settings(context, None, vec![change]).await?;
            Ok(notice::say("✅ You get no digest of your own."))
        }
        _ => {
            let advice = "write `/yourcall dm on` or `/yourcall dm off`";
            Err(Refusal::invalid("switch", advice).into())
        }
    }
}

async fn subscribe(app: &App, chat: &dyn Chat, context: &ChatContext) -> Result<Card> {
    // Making no change checks that they are an owner, before anything is sent to them.
    let team = app.change_settings(context, None, Vec::new()).await?;
    let greeted = tokio::time::timeout(GREETING_LIMIT, greet(chat, context, &team)).await;
    let channel_ref = match greeted.unwrap_or(Err(Fault::uncertain("no reply came in time"))) {
        Ok(channel_ref) => channel_ref,
        Err(fault) => {
            let problem = format!("the bot could not write to you: {}", fault.problem());
            return Err(Refusal::invalid("dm", problem).into());
        }
    };
    let person = context.person().id.clone();
    let change = SettingsChange::Subscribe(Reader {
        person,
        channel_ref,
    });
    let team = app.change_settings(context, None, vec![change]).await?;
    Ok(settings::subscribed(&team))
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

pub(super) async fn schedule(
    app: &App,
    context: &ChatContext,
    team: &str,
    submission: &Submission,
) -> Result<Reply> {
    let written = ["days", "time", "zone"]
        .map(|field| submission.text(field))
        .join(" ");
    let schedule: Schedule = written
        .parse()
        .map_err(|problem: String| Refusal::invalid("zone", problem))?;
    let confirmation = settings::scheduled(&schedule);
    let change = SettingsChange::Digest(Some(schedule));
    app.change_settings(context, Some(team), vec![change])
        .await?;
    Ok(Reply::Private(confirmation))
}

/// With no scope yet, asks for one.
pub(super) async fn make_rule(
    app: &App,
    context: &ChatContext,
    target: &Target,
    scope: Option<Scope>,
) -> Result<Card> {
    let decision = app.decision_of_button(context, target).await?.decision;
    let Some(scope) = scope else {
        let team = app.team_by_id(decision.team()).await?;
        team.settings.permit(decision.request(), context.person())?;
        return Ok(pages::rule_offer(&decision));
    };
    let author = Author::Person(context.person().clone());
    let round = Some(target.round);
    let rule = app
        .make_rule(decision.team(), decision.id(), round, author, scope)
        .await?;
    Ok(pages::rule_made(&rule))
}
