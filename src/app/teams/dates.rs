//! Recovering from a date that was wrong.

use std::time::Duration;

use crate::{
    app::{App, Result},
    domain::{Schedule, TeamId, Timestamp},
    store::DigestClock,
};

/// Replicas' clocks may differ by this much.
const SKEW: Duration = Duration::from_mins(1);
/// A date that is set back by less than this brings no second digest.
const DAY: Duration = Duration::from_hours(24);

impl App {
    /// Has what was put off to a date that is now far away happen. Unless the clock `has_jumped`
    /// just now, only the teams whose last event lies in the future are mended.
    pub async fn mend_future_times(&self, has_jumped: bool) -> Result<()> {
        for team in self.all_teams().await?.iter().map(|team| team.id) {
            let now = self.clock.now();
            if !has_jumped && !self.store.has_event_after(team, now + SKEW).await? {
                continue;
            }
            tracing::warn!(team_id = team.0, "the date has been set back");
            let last = self.store.last_event(team).await?;
            let last_in_the_past = self.store.mark_at(team, now, last).await?.seq;
            self.write(team, move |_, tx, now| {
                Box::pin(async move {
                    tx.date_events_back(team, last_in_the_past, now).await?;
                    Ok(tx.make_work_due(team, now).await?)
                })
            })
            .await?;
        }
        Ok(())
    }

    /// The team's digest clock, put right if it is due later than its schedule could make it.
    pub(in crate::app) async fn mended_digest_clock(&self, id: TeamId) -> Result<DigestClock> {
        let stored = self.store.digest_clock(id).await?;
        let settings = &self.team_by_id(id).await?.settings;
        let now = self.clock.now();
        let mend = |due: Option<Timestamp>, schedule: &Option<Schedule>| match schedule {
            Some(schedule) if due > Some(schedule.next_after(now + DAY)) => {
                Some(schedule.next_after(now))
            }
            _ => due,
        };
        let mut mended = DigestClock {
            due_at: mend(stored.due_at, &settings.digest),
            weekly_due_at: mend(stored.weekly_due_at, &settings.weekly_digest),
            ..stored
        };
        if mended == stored {
            return Ok(stored);
        }
        if let Some(last) = &mut mended.last {
            last.from.at = last.from.at.min(now);
            last.to.at = last.to.at.min(now);
        }
        self.write(id, move |_, tx, _| {
            Box::pin(async move {
                if tx.digest_clock(id).await? == stored {
                    tx.set_digest_clock(id, mended).await?;
                }
                Ok(tx.digest_clock(id).await?)
            })
        })
        .await
    }
}
