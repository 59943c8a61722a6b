//! Keeps each open Home tab current.

use std::time::Duration;

use super::lanes::{Next, Worker};
use crate::{
    app::{self, App, HomeKey},
    card::Card,
    chat::{Chats, Fault, groups},
    domain::Timestamp,
};

const AFTER_A_FAILED_LOOKUP: Duration = Duration::from_secs(30);
const AFTER_A_FAILURE: Duration = Duration::from_secs(5);
/// A busy team changes faster than a tab may be published.
const BETWEEN_REFRESHES: Duration = Duration::from_secs(1);

pub struct Homes {
    pub app: App,
    pub chats: Chats,
}

#[derive(Default)]
pub struct Drawn {
    /// What the tab shows, and for which visit.
    shown: Option<(Card, Timestamp)>,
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
        let (now, mut context) = (
            self.app.clock.now(),
            self.app.visit(home.origin.clone()).await?,
        );
        if groups::complete(chat, &mut context, false).await.is_some()
            && context.teams().next().is_none()
        {
            // They may own a team through a group that could not be checked.
            return Ok(Next::At(now + AFTER_A_FAILED_LOOKUP));
        }
        let wanted = (
            self.app.home_picture(key, &home, &context).await?,
            home.opened_at,
        );
        if drawn.shown.as_ref() == Some(&wanted) {
            return Ok(Next::Idle);
        }
        // What the person has just done is drawn at once.
        let is_refresh = drawn
            .shown
            .as_ref()
            .is_some_and(|(_, visit)| *visit == home.opened_at);
        let wait = match chat
            .publish_home(workspace.as_deref(), person, &wanted.0)
            .await
        {
            Ok(()) => {
                drawn.shown = Some(wanted);
                if !is_refresh {
                    return Ok(Next::Idle);
                }
                BETWEEN_REFRESHES
            }
            Err(fault @ Fault::Refused { .. }) => {
                tracing::warn!("cannot draw a Home tab: {}", fault.problem());
                return Ok(Next::Idle);
            }
            Err(fault) => fault.asked_wait().unwrap_or(AFTER_A_FAILURE),
        };
        Ok(Next::pause_until(now + wait))
    }
}
