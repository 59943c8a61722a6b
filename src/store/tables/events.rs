//! The event log: each team's events, numbered in commit order.

use crate::{
    domain::{DecisionId, TeamId, Timestamp},
    store::{
        Change, Result, Store, Tx,
        engine::{
            row::{self, Columns},
            sql,
        },
    },
};

#[derive(Clone, Debug)]
pub struct StoredEvent {
    pub seq: i64,
    pub id: String,
    pub kind: String,
    pub decision: Option<DecisionId>,
    /// JSON, frozen at the commit.
    pub body: String,
    /// The ids of the parts that were taken out of the body.
    pub parts: Vec<String>,
}

/// Reads `seq, id, kind, number, body, parts`.
pub(super) fn read_event(row: &mut Columns) -> Result<StoredEvent> {
    Ok(StoredEvent {
        seq: row.get()?,
        id: row.get()?,
        kind: row.get()?,
        decision: row.get::<Option<i64>>()?.map(DecisionId),
        body: row.get()?,
        parts: row
            .get::<Option<&str>>()?
            .unwrap_or_default()
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
    })
}

impl Store {
    pub async fn events(&self, team: TeamId, after: i64, limit: u32) -> Result<Vec<StoredEvent>> {
        let text = "
            SELECT seq, id, kind, number, body, parts FROM events
            WHERE team_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
        let query = sql(text).bind(team.0).bind(after).bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, read_event)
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
        let text = "
            INSERT INTO events (team_id, seq, id, kind, number, body, made_at, parts)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
        let insert = sql(text)
            .bind(team.0)
            .bind(event.seq)
            .bind(event.id)
            .bind(&event.kind)
            .bind(event.decision.map(|id| id.0))
            .bind(event.body)
            .bind(now)
            .bind((!event.parts.is_empty()).then(|| event.parts.join(" ")));
        self.execute(insert).await?;

        let counters = self.counters(team).await?;
        counters.last_event = event.seq;
        if counters.has_webhooks {
            self.queue_deliveries(team, event.seq, &event.kind, now)
                .await?;
        }
        let team = self.team(team).await?;
        self.announce(Change::Event {
            team,
            kind: event.kind,
            decision: event.decision,
        });
        Ok(())
    }
}
