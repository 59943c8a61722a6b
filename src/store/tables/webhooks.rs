//! Webhook endpoints, the deliveries that they are owed, and the log of attempts.

use super::events::read_event;
use crate::domain::{TeamId, Timestamp};
use crate::store::{
    Change, Result, Store, StoredEvent, Tx,
    engine::{
        row::{self, Columns, millis},
        sql,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WebhookId(pub i64);

#[derive(Clone)]
pub struct Endpoint {
    pub id: WebhookId,
    pub team: TeamId,
    pub url: String,
    pub secret: String,
    pub kinds: Vec<String>,
    pub enabled: bool,
}

#[derive(Clone)]
pub struct WebhookJob {
    pub endpoint: Endpoint,
    pub event: StoredEvent,
    pub failures: u32,
    pub due_at: Timestamp,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub seq: i64,
    pub at: Timestamp,
    pub status: Option<u16>,
    /// None if it succeeded.
    pub error: Option<String>,
    pub retry_at: Option<Timestamp>,
}

fn read_endpoint(row: &mut Columns) -> Result<Endpoint> {
    Ok(Endpoint {
        id: WebhookId(row.get()?),
        team: TeamId(row.get()?),
        url: row.get()?,
        secret: row.get()?,
        kinds: row
            .get::<&str>()?
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
        enabled: row.count()? == 1,
    })
}

impl Store {
    pub async fn endpoints(&self, team: TeamId) -> Result<Vec<Endpoint>> {
        let query = sql(
            "SELECT id, team_id, url, secret, kinds, enabled FROM webhooks WHERE team_id = $1 ORDER BY id",
        );
        row::each(
            &query.bind(team.0).fetch_all(&self.reads).await?,
            read_endpoint,
        )
    }

    pub async fn busy_webhooks(&self) -> Result<Vec<WebhookId>> {
        let query = sql("SELECT DISTINCT webhook_id FROM deliveries WHERE due_at IS NOT NULL");
        row::each(&query.fetch_all(&self.reads).await?, |row| {
            row.get().map(WebhookId)
        })
    }

    /// The endpoint's delivery that falls due first.
    pub async fn webhook_job(&self, id: WebhookId) -> Result<Option<WebhookJob>> {
        let query =
            sql("SELECT w.id, w.team_id, w.url, w.secret, w.kinds, w.enabled, e.seq, e.id, e.kind, e.number, e.body,
                    d.failures, d.due_at
             FROM deliveries d JOIN webhooks w ON w.id = d.webhook_id
                               JOIN events e ON e.team_id = w.team_id AND e.seq = d.seq
             WHERE d.webhook_id = $1 AND d.due_at IS NOT NULL AND w.enabled = 1 ORDER BY d.due_at, d.seq LIMIT 1");
        row::first(&query.bind(id.0).fetch_all(&self.reads).await?, |row| {
            Ok(WebhookJob {
                endpoint: read_endpoint(row)?,
                event: read_event(row)?,
                failures: row.count()?,
                due_at: row.time()?,
            })
        })
    }

    /// The newest first.
    pub async fn attempts(&self, endpoint: &Endpoint, limit: u32) -> Result<Vec<Attempt>> {
        let query = sql(
            "SELECT seq, made_at, status, error, retry_at FROM attempts WHERE webhook_id = $1 ORDER BY id DESC LIMIT $2",
        );
        row::each(
            &query
                .bind(endpoint.id.0)
                .bind(i64::from(limit))
                .fetch_all(&self.reads)
                .await?,
            |row| {
                let (seq, at) = (row.get()?, row.time()?);
                let status = row
                    .get::<Option<i64>>()?
                    .and_then(|status| status.try_into().ok());
                Ok(Attempt {
                    seq,
                    at,
                    status,
                    error: row.get()?,
                    retry_at: row.maybe_time()?,
                })
            },
        )
    }
}

impl Tx {
    pub async fn insert_endpoint(
        &mut self,
        team: TeamId,
        url: &str,
        secret: &str,
        kinds: &[&str],
    ) -> Result<Endpoint> {
        self.counters(team).await?.has_webhooks = true;
        let insert = sql(
            "INSERT INTO webhooks (team_id, url, secret, kinds) VALUES ($1, $2, $3, $4)
             RETURNING id, team_id, url, secret, kinds, enabled",
        );
        row::only(
            &self
                .returning(
                    insert
                        .bind(team.0)
                        .bind(url)
                        .bind(secret)
                        .bind(kinds.join(" ")),
                )
                .await?,
            read_endpoint,
        )
    }

    pub async fn delete_endpoint(&mut self, endpoint: &Endpoint) -> Result<()> {
        self.execute(sql("DELETE FROM webhooks WHERE id = $1").bind(endpoint.id.0))
            .await
    }

    pub async fn set_endpoint_enabled(&mut self, endpoint: &Endpoint, enabled: bool) -> Result<()> {
        let update = sql("UPDATE webhooks SET enabled = $2 WHERE id = $1");
        self.execute(update.bind(endpoint.id.0).bind(i64::from(enabled)))
            .await?;
        self.announce(Change::WebhookDue(endpoint.id));
        Ok(())
    }

    /// A disabled endpoint is owed its events too, so that a resend misses none.
    pub(super) async fn queue_deliveries(
        &mut self,
        team: TeamId,
        seq: i64,
        kind: &str,
        now: Timestamp,
    ) -> Result<()> {
        let insert = sql("INSERT INTO deliveries (webhook_id, seq, due_at)
             SELECT id, $2, $4 FROM webhooks WHERE team_id = $1 AND (kinds = '' OR ' ' || kinds || ' ' LIKE $3)
             RETURNING webhook_id");
        let insert = insert
            .bind(team.0)
            .bind(seq)
            .bind(format!("% {kind} %"))
            .bind(now.timestamp_millis());
        for id in row::each(&self.returning(insert).await?, |row| {
            row.get().map(WebhookId)
        })? {
            self.announce(Change::WebhookDue(id));
        }
        Ok(())
    }

    /// Queues one event again, or else all that are undelivered. Returns how many.
    pub async fn requeue(
        &mut self,
        endpoint: &Endpoint,
        seq: Option<i64>,
        now: Timestamp,
    ) -> Result<u64> {
        let query = match seq {
            None => sql("UPDATE deliveries SET failures = 0, due_at = $2 WHERE webhook_id = $1")
                .bind(endpoint.id.0)
                .bind(now.timestamp_millis()),
            Some(seq) => sql(
                "INSERT INTO deliveries (webhook_id, seq, due_at)
                 SELECT w.id, e.seq, $2 FROM webhooks w JOIN events e ON e.team_id = w.team_id WHERE w.id = $1 AND e.seq = $3
                 ON CONFLICT (webhook_id, seq) DO UPDATE SET failures = 0, due_at = $2",
            )
            .bind(endpoint.id.0)
            .bind(now.timestamp_millis())
            .bind(seq),
        };
        self.count_changed(query).await
    }

    pub async fn record_attempt(&mut self, id: WebhookId, attempt: &Attempt) -> Result<()> {
        // Selected from the endpoint, which may have been removed during the attempt.
        let log = sql(
            "INSERT INTO attempts (webhook_id, seq, made_at, status, error, retry_at)
             SELECT id, $2, $3, $4, $5, $6 FROM webhooks WHERE id = $1",
        );
        let log = log
            .bind(id.0)
            .bind(attempt.seq)
            .bind(attempt.at.timestamp_millis())
            .bind(attempt.status.map(i64::from));
        self.execute(log.bind(&attempt.error).bind(millis(attempt.retry_at)))
            .await?;
        let next = match attempt.error {
            None => sql("DELETE FROM deliveries WHERE webhook_id = $1 AND seq = $2").bind(id.0).bind(attempt.seq),
            Some(_) => {
                sql("UPDATE deliveries SET failures = failures + 1, due_at = $3 WHERE webhook_id = $1 AND seq = $2")
                    .bind(id.0)
                    .bind(attempt.seq)
                    .bind(millis(attempt.retry_at))
            }
        };
        self.execute(next).await
    }
}
