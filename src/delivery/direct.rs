//! Cards by direct message.

use crate::{
    app::{self, App, CardJob, ChatContext},
    chat::{Chat, groups},
    domain::Person,
};

/// False for a direct message to someone who may not answer, as they are in none of the groups that
/// are asked.
pub async fn is_still_theirs(app: &App, chat: &dyn Chat, job: &CardJob) -> app::Result<bool> {
    let Some(reader) = job.notifying.reader.clone() else {
        return Ok(true);
    };
    let team = app.team_by_id(job.about.team()).await?;
    let workspace = job.card.channel_ref.workspace.clone();
    let mut context = ChatContext::of_team(team.clone(), Person::bare(reader), workspace);
    groups::complete(chat, &mut context, false).await;
    let person = context.person();
    let may_answer = |decision| team.settings.may_answer(decision, person).is_ok();
    Ok(team.settings.is_named_owner(person) && job.about.decision().is_none_or(may_answer))
}
