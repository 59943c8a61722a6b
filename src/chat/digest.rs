//! Digests in chat: their buttons, their schedule, and the owners who get their own.

use std::{sync::Arc, time::Duration};

use super::{Chat, Chats, Fault, Place, Reply, groups};
use crate::{
    app::{App, Author, ChatContext, Recipient, Result},
    card::{Card, Target, digest::pages, form::Values, notice},
    domain::{ChannelRef, Person, Reader, Refusal, Schedule, Scope, SettingsChange, Team},
};

/// Leaves time to reply within the platforms' three seconds.
const GREETING_LIMIT: Duration = Duration::from_millis(1_500);

/// The team's readers, with their groups as they are now.
pub async fn recipients(chats: &Chats, team: &Arc<Team>) -> Vec<Recipient> {
    let mut recipients = Vec::new();
    for Reader { person, seat } in &team.settings.readers {
        let mut context = ChatContext::of_team(
            team.clone(),
            Person::bare(person.clone()),
            seat.workspace.clone(),
        );
        if let Ok(chat) = chats.get(person.platform)
            && let Some(problem) = groups::complete(chat, &mut context, true).await
        {
            tracing::warn!(%person, "their digest leaves out what their groups own: {problem}");
        }
        recipients.push((context.origin.actor, seat.clone()));
    }
    recipients
}

/// Starts or stops the context's own digest. A first message shows that they can be written to.
pub async fn subscribe(
    app: &App,
    chat: &dyn Chat,
    context: &ChatContext,
    switch: &str,
) -> Result<Card> {
    let person = context.actor().id.clone();
    match switch.to_lowercase().as_str() {
        "" | "on" | "yes" | "start" => {}
        "off" | "no" | "stop" => {
            app.change_settings(context, None, vec![SettingsChange::Unsubscribe(person)])
                .await?;
            return Ok(notice::say("✅ You get no digest of your own."));
        }
        _ => {
            return Err(Refusal::invalid(
                "switch",
                "write `/yourcall dm on` or `/yourcall dm off`",
            )
            .into());
        }
    }
    let team = app.change_settings(context, None, Vec::new()).await?;
    let greet = async {
        let workspace = context.origin.workspace.clone();
        let seat = ChannelRef {
            channel: chat.open_direct(workspace.as_deref(), &person).await?,
            workspace,
        };
        let marker = format!("hello-{:x}", rand::random::<u64>());
        chat.post(
            Place {
                seat: &seat,
                thread: None,
                marker: &marker,
                thread_name: "",
            },
            &notice::greeting(&team),
        )
        .await?;
        Ok::<ChannelRef, Fault>(seat)
    };
    let seat = tokio::time::timeout(GREETING_LIMIT, greet)
        .await
        .unwrap_or(Err(Fault::Uncertain("no reply came in time".to_owned())));
    let seat = seat.map_err(|fault| {
        Refusal::invalid(
            "dm",
            format!("the bot could not write to you: {}", fault.problem()),
        )
    })?;
    let team = app
        .change_settings(
            context,
            None,
            vec![SettingsChange::Subscribe(Reader { person, seat })],
        )
        .await?;
    Ok(notice::subscribed(&team))
}

pub async fn schedule(
    app: &App,
    context: &ChatContext,
    team: &str,
    values: &Values,
) -> Result<Reply> {
    let written = ["days", "time", "zone"]
        .map(|field| values.get(field).map_or("", String::as_str))
        .join(" ");
    let schedule: Schedule = written
        .parse()
        .map_err(|problem: String| Refusal::invalid("zone", problem))?;
    let said = notice::scheduled(&schedule);
    app.change_settings(
        context,
        Some(team),
        vec![SettingsChange::Digest(Some(schedule))],
    )
    .await?;
    Ok(Reply::Private(said))
}

/// With no scope yet, asks for one.
pub async fn make_rule(
    app: &App,
    context: &ChatContext,
    target: &Target,
    scope: Option<Scope>,
) -> Result<Card> {
    let (decision, person) = (
        app.behind(context, target).await?.decision,
        Author::Person(context.actor().clone()),
    );
    match scope {
        Some(scope) => Ok(pages::rule_made(
            &app.make_rule(
                decision.team,
                decision.id,
                Some(target.round),
                person,
                scope,
            )
            .await?,
        )),
        None => {
            app.team_by_id(decision.team)
                .await?
                .settings
                .permit(&decision.request, context.actor())?;
            Ok(pages::rule_offer(&decision))
        }
    }
}
