//! Finds out which of the owning groups a person is in.

use std::time::Duration;

use futures_util::future::join_all;

use super::outbound::Chat;
use crate::{app::ChatContext, domain::Person};

/// Leaves time to reply within the platforms' three seconds, even for a command that looks up two people.
pub(super) const LOOKUP_LIMIT: Duration = Duration::from_millis(1_200);

/// Adds the groups that hold `person`, among those that could matter to the context's teams. Returns the
/// problem if some could not be checked. Unless `fresh`, a recent list of members will do.
pub async fn look_up(
    chat: &dyn Chat,
    context: &ChatContext,
    person: &mut Person,
    fresh: bool,
) -> Option<String> {
    let groups = context.owner_groups();
    let mut lookups = Vec::new();
    for group in &groups {
        let lookup = chat.is_member(context, &person.id, group, fresh);
        lookups.push(tokio::time::timeout(LOOKUP_LIMIT, lookup));
    }
    let results = join_all(lookups).await;
    let mut problems = Vec::new();
    for (group, result) in groups.into_iter().zip(results) {
        match result {
            Ok(Ok(true)) => person.groups.push(group),
            Ok(Ok(false)) => {}
            Ok(Err(fault)) => problems.push(fault.problem().to_owned()),
            Err(_) => problems.push("no reply came in time".to_owned()),
        }
    }
    problems.into_iter().next()
}

/// As `look_up`, for the person who is acting.
pub async fn complete(chat: &dyn Chat, context: &mut ChatContext, fresh: bool) -> Option<String> {
    let mut person = context.person().clone();
    let problem = look_up(chat, context, &mut person, fresh).await;
    context.origin.person = person;
    problem
}
