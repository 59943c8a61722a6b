//! Finds out which of the owning groups a person is in.

use std::time::Duration;

use super::Chat;
use crate::{app::ChatContext, domain::Person};

/// Leaves time to reply within the platforms' three seconds, even for a command that looks up two people.
const LOOKUP_LIMIT: Duration = Duration::from_millis(1_200);

/// Adds the groups that hold `person`, among those that could matter to the context's teams. Returns the
/// problem if some could not be checked.
pub async fn look_up(
    chat: &dyn Chat,
    context: &ChatContext,
    person: &mut Person,
    fresh: bool,
) -> Option<String> {
    let id = &person.id;
    let lookups = context.owner_groups().into_iter().map(|group| async move {
        match tokio::time::timeout(LOOKUP_LIMIT, chat.is_member(context, id, &group, fresh)).await {
            Ok(Ok(is_member)) => Ok(is_member.then_some(group)),
            Ok(Err(fault)) => Err(fault.problem().to_owned()),
            Err(_) => Err("no reply came in time".to_owned()),
        }
    });
    let results = futures_util::future::join_all(lookups.collect::<Vec<_>>()).await;
    person
        .groups
        .extend(results.iter().flatten().flatten().cloned());
    results.into_iter().find_map(Result::err)
}

/// As `look_up`, for the context themselves.
pub async fn complete(chat: &dyn Chat, context: &mut ChatContext, fresh: bool) -> Option<String> {
    let mut actor = context.actor().clone();
    let problem = look_up(chat, context, &mut actor, fresh).await;
    context.origin.actor = actor;
    problem
}
