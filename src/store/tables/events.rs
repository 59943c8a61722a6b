//! The event log: each team's events, numbered in commit order.

use crate::domain::{DecisionId, TeamId, Timestamp};
use crate::store::{
    Change, Result, Store, Tx,
    engine::{row, sql},
};

#[derive(Clone, Debug)]
pub struct StoredEvent {
    pub seq: i64,
    pub id: String,
    pub kind: String,
    pub decision: Option<DecisionId>,
    /// JSON, frozen at the commit.
    pub body: String,
}

pub(super) fn read_event(row: &mut row::Columns) -> Result<StoredEvent> {
    let (seq, id, kind) = (row.get()?, row.get()?, row.get()?);
    Ok(StoredEvent {
        seq,
        id,
        kind,
        decision: row.get::<Option<i64>>()?.map(DecisionId),
        body: row.get()?,
    })
}

impl Store {
    pub async fn events(&self, team: TeamId, after: i64, limit: u32) -> Result<Vec<StoredEvent>> {
        let query = sql(
            "SELECT seq, id, kind, number, body FROM events WHERE team_id = $1 AND seq > $2 ORDER BY seq LIMIT $3",
        );
        row::each(
            &query
                .bind(team.0)
                .bind(after)
                .bind(i64::from(limit))
                .fetch_all(&self.reads)
                .await?,
            read_event,
        )
    }
}

impl Tx {
    pub async fn next_event_seq(&mut self, team: TeamId) -> Result<i64> {
        Ok(self.counters(team).await?.last_event + 1)
    }

    /// Appends the event, and queues it for the team's webhooks.
    pub async fn insert_event(
        &mut self,
        team: TeamId,
        event: StoredEvent,
        now: Timestamp,
    ) -> Result<()> {
        let insert = sql(
            "INSERT INTO events (team_id, seq, id, kind, number, body, made_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
        );
        let insert = insert
            .bind(team.0)
            .bind(event.seq)
            .bind(event.id)
            .bind(&event.kind);
        self.execute(
            insert
                .bind(event.decision.map(|id| id.0))
                .bind(event.body)
                .bind(now.timestamp_millis()),
        )
        .await?;
        let counters = self.counters(team).await?;
        counters.last_event = event.seq;
        let locked = counters.team.clone();
        if counters.has_webhooks {
            self.queue_deliveries(team, event.seq, &event.kind, now)
                .await?;
        }
        self.announce(Change::Event {
            team: locked,
            kind: event.kind,
            decision: event.decision,
        });
        Ok(())
    }
}
