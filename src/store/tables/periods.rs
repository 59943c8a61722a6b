//! Stretches of a team's event log, which digests and retros are made from.
//!
//! Each query starts from a range of `seq`, so its cost follows the period and not the size of the
//! database.

use super::events::read_event;
use crate::{
    domain::{DecisionId, Mark, TeamId, Timestamp, Window},
    store::{
        Change, Result, Store, StoredEvent, Tx,
        engine::{
            Sql,
            row::{self, Columns},
            sql,
        },
    },
};

/// When a team's next digest is due, and what its last one covered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DigestClock {
    pub due_at: Option<Timestamp>,
    pub last: Option<Window>,
    /// When its second digest, of the whole week, is due.
    pub weekly_due_at: Option<Timestamp>,
}

fn clock_of(team: TeamId) -> Sql<'static> {
    sql("SELECT digest_due_at, last_digest, weekly_due_at FROM teams WHERE id = $1").bind(team.0)
}

fn read_clock(row: &mut Columns) -> Result<DigestClock> {
    Ok(DigestClock {
        due_at: row.maybe_time()?,
        last: row.maybe_json()?,
        weekly_due_at: row.maybe_time()?,
    })
}

/// Binds the team as `$1`, and the window's ends as `$2` and `$3`.
fn bind_window(text: &'static str, team: TeamId, window: Window) -> Sql<'static> {
    sql(text)
        .bind(team.0)
        .bind(window.from.seq)
        .bind(window.to.seq)
}

/// The decisions, `d`, that were resolved in the window. `CROSS JOIN` makes SQLite start from the
/// events.
macro_rules! from_resolved {
    () => {
        " FROM events e CROSS JOIN decisions d
          WHERE e.team_id = $1 AND e.seq > $2 AND e.seq <= $3 AND e.kind = 'decision.resolved'
              AND d.team_id = e.team_id AND d.number = e.number "
    };
}

impl Store {
    pub async fn digest_clock(&self, team: TeamId) -> Result<DigestClock> {
        row::only(&clock_of(team).fetch_few(&self.reads).await?, read_clock)
    }

    pub async fn last_event(&self, team: TeamId) -> Result<i64> {
        let query = sql("SELECT last_event FROM teams WHERE id = $1").bind(team.0);
        row::only(&query.fetch_few(&self.reads).await?, |row| row.get())
    }

    /// The point just before the first event at or after the time. It is found by a binary search
    /// up to `latest`, because an index on the time would slow every write.
    pub async fn mark_at(&self, team: TeamId, at: Timestamp, latest: i64) -> Result<Mark> {
        let text = "
            SELECT made_at FROM events WHERE team_id = $1 AND seq <= $2 ORDER BY seq DESC LIMIT 1";
        let mut low = 0;
        let mut high = latest;
        while low < high {
            let middle = high - (high - low) / 2;
            let query = sql(text).bind(team.0).bind(middle);
            let made_at = row::first(&query.fetch_few(&self.reads).await?, |row| row.time())?;
            if made_at.is_none_or(|made_at| made_at < at) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        Ok(Mark { at, seq: low })
    }

    /// The window's first events that end a round or announce a learning.
    pub async fn news(&self, team: TeamId, window: Window, limit: u32) -> Result<Vec<StoredEvent>> {
        let text = "
            SELECT seq, id, kind, number, body, parts FROM events
            WHERE team_id = $1 AND seq > $2 AND seq <= $3 AND kind IN (
                'decision.resolved', 'decision.overruled', 'decision.failed', 'decision.expired',
                'decision.cancelled', 'decision.superseded', 'decision.revoked', 'learning.created')
            ORDER BY seq LIMIT $4";
        let query = bind_window(text, team, window).bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, read_event)
    }

    pub async fn resolved_in(&self, team: TeamId, window: Window) -> Result<Vec<DecisionId>> {
        let text = concat!("SELECT d.number", from_resolved!());
        self.decision_ids(bind_window(text, team, window)).await
    }

    /// The window's answers that a pipeline asked for, and has not picked up.
    pub async fn uncollected(&self, team: TeamId, window: Window) -> Result<Vec<DecisionId>> {
        // A person is written with a colon, as in `slack:U123`, and a token without one.
        let text = concat!(
            "SELECT d.number",
            from_resolved!(),
            "AND d.state = 'resolved' AND d.picked_up_at IS NULL
             AND d.asked_by NOT LIKE '%:%' AND d.asked_by <> 'planner'"
        );
        self.decision_ids(bind_window(text, team, window)).await
    }

    /// The similarity keys under which people answered in the window. Those with the most answers
    /// since the time come first.
    pub async fn busiest_similarity_keys(
        &self,
        team: TeamId,
        window: Window,
        since: Timestamp,
        limit: u32,
    ) -> Result<Vec<String>> {
        let text = concat!(
            "SELECT theme FROM (SELECT DISTINCT d.theme",
            from_resolved!(),
            "AND d.theme IS NOT NULL) t
             ORDER BY (SELECT COUNT(*) FROM decisions
                       WHERE team_id = $1 AND theme = t.theme AND settled_at >= $4) DESC, theme
             LIMIT $5"
        );
        let query = bind_window(text, team, window).bind(since).bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, |row| row.get())
    }

    async fn decision_ids(&self, query: Sql<'_>) -> Result<Vec<DecisionId>> {
        let rows = query.fetch_all(&self.reads).await?;
        row::each(&rows, |row| row.get().map(DecisionId))
    }
}

impl Tx {
    /// Locks the team, and reads its clock.
    pub async fn digest_clock(&mut self, team: TeamId) -> Result<DigestClock> {
        self.counters(team).await?;
        row::only(&self.read(clock_of(team)).await?, read_clock)
    }

    pub async fn set_digest_clock(&mut self, team: TeamId, clock: DigestClock) -> Result<()> {
        let last = clock.last.as_ref().map(serde_json::to_string).transpose()?;
        let text = "UPDATE teams SET digest_due_at = $2, last_digest = $3, weekly_due_at = $4 WHERE id = $1";
        let update = sql(text)
            .bind(team.0)
            .bind(clock.due_at)
            .bind(last)
            .bind(clock.weekly_due_at);
        self.execute(update).await?;
        self.announce(Change::DigestSchedule(team));
        Ok(())
    }
}
