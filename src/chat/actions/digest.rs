//! Digests in chat: their buttons, their schedule, and the owners who get their own.

use std::sync::Arc;

use crate::{
    app::{App, ChatContext, Recipient, Result},
    card::{Card, Target, digest::pages, settings},
    chat::{
        groups,
        incoming::{Reply, Submission},
        platforms::Chats,
    },
    domain::{Author, Person, Reader, Refusal, Schedule, Scope, SettingsChange, Team},
};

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
