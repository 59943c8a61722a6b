//! Stretches of a team's event log, which digests and retros are made from.
//!
//! Each query starts from a range of `seq`, so its cost follows the period and not the size of the database.

use super::events::read_event;
use crate::domain::{DecisionId, Mark, TeamId, Timestamp, Window};
use crate::store::{
    Change, Result, Store, StoredEvent, Tx,
    engine::{
        Sql,
        row::{self, Columns, millis},
        sql,
    },
};

/// Where a team's digests stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DigestClock {
    pub due_at: Option<Timestamp>,
    pub last: Option<Window>,
}

fn clock<'q>(team: TeamId) -> Sql<'q> {
    sql("SELECT digest_due_at, last_digest FROM teams WHERE id = $1").bind(team.0)
}

fn read_clock(row: &mut Columns) -> Result<DigestClock> {
    Ok(DigestClock {
        due_at: row.maybe_time()?,
        last: row.maybe_json()?,
    })
}

fn within<'q>(text: &'static str, team: TeamId, window: Window) -> Sql<'q> {
    sql(text)
        .bind(team.0)
        .bind(window.from.seq)
        .bind(window.to.seq)
}

macro_rules! resolved {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " FROM events e CROSS JOIN decisions d
              WHERE e.team_id = $1 AND e.seq > $2 AND e.seq <= $3 AND e.kind = 'decision.resolved'
                AND d.team_id = e.team_id AND d.number = e.number ",
            $after
        )
    };
}

impl Store {
    pub async fn digest_clock(&self, team: TeamId) -> Result<DigestClock> {
        row::only(&clock(team).fetch_all(&self.reads).await?, read_clock)
    }

    pub async fn last_event(&self, team: TeamId) -> Result<i64> {
        let query = sql("SELECT last_event FROM teams WHERE id = $1").bind(team.0);
        row::only(&query.fetch_all(&self.reads).await?, |row| row.get())
    }

    /// The point before the first event at or after the time. A binary search spares every write an index.
    pub async fn mark_at(&self, team: TeamId, at: Timestamp, latest: i64) -> Result<Mark> {
        let (mut low, mut high) = (0, latest);
        while low < high {
            let middle = high - (high - low) / 2;
            let query = sql(
                "SELECT made_at FROM events WHERE team_id = $1 AND seq <= $2 ORDER BY seq DESC LIMIT 1",
            );
            let made_at = row::first(
                &query
                    .bind(team.0)
                    .bind(middle)
                    .fetch_all(&self.reads)
                    .await?,
                |row| row.time(),
            )?;
            if made_at < Some(at) {
                low = middle
            } else {
                high = middle - 1
            }
        }
        Ok(Mark { at, seq: low })
    }

    /// The window's first events that end a round or announce a learning.
    pub async fn news(&self, team: TeamId, window: Window, limit: u32) -> Result<Vec<StoredEvent>> {
        let text = "SELECT seq, id, kind, number, body FROM events WHERE team_id = $1 AND seq > $2 AND seq <= $3
                   AND kind IN ('decision.resolved', 'decision.overruled', 'decision.failed', 'decision.expired',
                                'decision.cancelled', 'decision.superseded', 'decision.revoked', 'learning.created')
                   ORDER BY seq LIMIT $4";
        row::each(
            &within(text, team, window)
                .bind(i64::from(limit))
                .fetch_all(&self.reads)
                .await?,
            read_event,
        )
    }

    pub async fn resolved_in(&self, team: TeamId, window: Window) -> Result<Vec<DecisionId>> {
        self.ids(within(resolved!("SELECT d.number", ""), team, window))
            .await
    }

    /// The window's answers that a pipeline asked for, and has not picked up.
    pub async fn uncollected(&self, team: TeamId, window: Window) -> Result<Vec<DecisionId>> {
        let text = resolved!(
            "SELECT d.number",
            "AND d.state = 'resolved' AND d.picked_up_at IS NULL AND d.asked_by NOT LIKE '%:%' AND d.asked_by <> 'planner'"
        );
        self.ids(within(text, team, window)).await
    }

    /// Of the themes that people answered in the window, those that they have answered most since the time.
    pub async fn busiest_themes(
        &self,
        team: TeamId,
        window: Window,
        since: Timestamp,
        limit: u32,
    ) -> Result<Vec<String>> {
        let text = resolved!(
            "SELECT theme FROM (SELECT DISTINCT d.theme",
            "AND d.theme IS NOT NULL) t
             ORDER BY (SELECT COUNT(*) FROM decisions WHERE team_id = $1 AND theme = t.theme AND settled_at >= $4) DESC, theme
             LIMIT $5"
        );
        let query = within(text, team, window)
            .bind(since.timestamp_millis())
            .bind(i64::from(limit));
        row::each(&query.fetch_all(&self.reads).await?, |row| row.get())
    }

    pub async fn open_ids(&self, team: TeamId) -> Result<Vec<DecisionId>> {
        self.ids(
            sql("SELECT number FROM decisions WHERE team_id = $1 AND state = 'open'").bind(team.0),
        )
        .await
    }

    async fn ids(&self, query: Sql<'_>) -> Result<Vec<DecisionId>> {
        row::each(&query.fetch_all(&self.reads).await?, |row| {
            row.get().map(DecisionId)
        })
    }
}

impl Tx {
    pub async fn digest_clock(&mut self, team: TeamId) -> Result<DigestClock> {
        self.counters(team).await?;
        row::only(&self.read(clock(team)).await?, read_clock)
    }

    pub async fn set_digest_clock(&mut self, team: TeamId, clock: DigestClock) -> Result<()> {
        let update = sql("UPDATE teams SET digest_due_at = $2, last_digest = $3 WHERE id = $1");
        let last = clock.last.as_ref().map(serde_json::to_string).transpose()?;
        self.announce(Change::DigestSchedule(team));
        self.execute(update.bind(team.0).bind(millis(clock.due_at)).bind(last))
            .await
    }
}
