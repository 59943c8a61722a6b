//! Keeps each open Home tab current.

use std::time::Duration;

use crate::{
    app::{self, App, HomeKey},
    card::Card,
    chat::{Chats, Fault, groups},
    domain::Timestamp,
    lanes::{Next, Worker},
};

const AFTER_A_FAILED_LOOKUP: Duration = Duration::from_secs(30);
const AFTER_A_FAILURE: Duration = Duration::from_secs(5);
/// A busy team changes faster than a tab may be published.
const BETWEEN_REFRESHES: Duration = Duration::from_secs(1);

pub struct Homes {
    pub app: App,
    pub chats: Chats,
}

/// What a tab shows.
#[derive(Default)]
pub struct Drawn {
    card: Card,
    /// Tells the visit that the card was drawn for. None until the tab is first drawn.
    opened_at: Option<Timestamp>,
}

impl Worker for Homes {
    type Key = HomeKey;
    type State = Drawn;

    const IS_SHARED: bool = false;

    const HAS_ONE_SUBJECT: bool = true;

    fn name((_, person): &HomeKey) -> String {
        format!("the Home tab of {person}")
    }

    async fn busy(&self) -> app::Result<Vec<HomeKey>> {
        Ok(Vec::new())
    }

    async fn tick(&self, key: &HomeKey, drawn: &mut Drawn) -> app::Result<Next> {
        let (workspace, person) = key;
        let (Some(home), Ok(chat)) = (self.app.home(key), self.chats.get(person.platform)) else {
            return Ok(Next::Idle);
        };
        // The lane lasts as long as the tab is open, since it remembers what the tab shows.
        let until_changed = Next::At(home.closes_at());
        let now = self.app.clock.now();
        let mut context = self.app.chat_context(home.origin.clone()).await?;
        let lookup_problem = groups::complete(chat, &mut context, false).await;
        if lookup_problem.is_some() && context.teams().next().is_none() {
            // They may own a team through a group that could not be checked.
            return Ok(Next::At(now + AFTER_A_FAILED_LOOKUP));
        }
        let card = self.app.home_picture(key, &home, &context).await?;
        let is_refresh = drawn.opened_at == Some(home.opened_at);
        if is_refresh && drawn.card == card {
            return Ok(until_changed);
        }
        match chat.publish_home(workspace.as_deref(), person, &card).await {
            Ok(()) => {
                drawn.card = card;
                drawn.opened_at = Some(home.opened_at);
                // Only refreshes are paced, so that what the person has just done is drawn at once.
                if is_refresh {
                    Ok(Next::pause_until(now + BETWEEN_REFRESHES))
                } else {
                    Ok(until_changed)
                }
            }
            Err(Fault::Refused { problem, .. }) => {
                tracing::warn!("cannot draw a Home tab: {problem}");
                Ok(until_changed)
            }
            Err(fault) => {
                let wait = fault.asked_wait().unwrap_or(AFTER_A_FAILURE);
                Ok(Next::pause_until(now + wait))
            }
        }
    }
}
