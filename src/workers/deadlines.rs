//! Sends reminders and applies deadlines as they fall due.

use std::{collections::HashMap, time::Duration};

use futures_util::future::join_all;

use crate::{
    app::{self, App, Error},
    domain::{DecisionId, TeamId, Timestamp},
    lanes::{Next, Worker},
};

const PER_TICK: u32 = 16;
const AFTER_FAILING: Duration = Duration::from_secs(60);

/// When to try again with each decision that fails by itself, say on a damaged row. It stays due,
/// and would otherwise keep its place ahead of every team's deadlines.
type Postponed = HashMap<(TeamId, DecisionId), Timestamp>;

pub struct Deadlines {
    pub app: App,
}

impl Worker for Deadlines {
    type Key = ();
    type State = Postponed;

    fn name((): &()) -> String {
        "deadlines".to_owned()
    }

    async fn busy(&self) -> app::Result<Vec<()>> {
        Ok(vec![()])
    }

    async fn tick(&self, (): &(), postponed: &mut Postponed) -> app::Result<Next> {
        let now = self.app.clock.now();
        postponed.retain(|_, until| *until > now);
        let limit = PER_TICK + postponed.len() as u32;
        let mut deadlines = self.app.next_deadlines(limit).await?;
        deadlines.retain(|&(team, id, _)| !postponed.contains_key(&(team, id)));
        let times = deadlines.iter().map(|(.., at)| at);
        match times.chain(postponed.values()).min() {
            None => return Ok(Next::Idle),
            Some(&first) if first > now => return Ok(Next::At(first)),
            Some(_) => {}
        }

        deadlines.retain(|&(.., at)| at <= now);
        let lapses = deadlines
            .iter()
            .map(|&(team, id, _)| self.app.lapse(team, id));
        let results = join_all(lapses).await;
        for ((team, id, _), result) in deadlines.into_iter().zip(results) {
            match result {
                Ok(()) => {}
                Err(Error::Store(error)) if !error.is_of_a_row() => return Err(error.into()),
                Err(error) => {
                    tracing::error!(%error, team_id = team.0, decision = %id, "a deadline or reminder is put off");
                    postponed.insert((team, id), now + AFTER_FAILING);
                }
            }
        }
        Ok(Next::Again)
    }
}
