//! Webhook endpoints, the deliveries that they are owed, and the log of attempts.

use super::events::read_event;
use crate::{
    domain::{TeamId, Timestamp},
    store::{
        Change, Result, Store, StoredEvent, Tx,
        engine::{
            row::{self, Columns},
            sql,
        },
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
    /// The kinds of event that it is sent. Empty for all.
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
    /// The number of the event that was sent.
    pub seq: i64,
    pub at: Timestamp,
    pub status: Option<u16>,
    /// None if it succeeded.
    pub error: Option<String>,
    pub retry_at: Option<Timestamp>,
}

/// Reads `id, team_id, url, secret, kinds, enabled`.
fn read_endpoint(row: &mut Columns) -> Result<Endpoint> {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect();
    Ok(Endpoint {
        id: WebhookId(row.get()?),
        team: TeamId(row.get()?),
        url: row.get()?,
        secret: row.get()?,
        kinds: words(row.get()?),
        enabled: row.flag()?,
    })
}

fn read_attempt(row: &mut Columns) -> Result<Attempt> {
    Ok(Attempt {
        seq: row.get()?,
        at: row.time()?,
        status: row
            .get::<Option<i64>>()?
            .and_then(|status| status.try_into().ok()),
        error: row.get()?,
        retry_at: row.maybe_time()?,
    })
}

impl Store {
    pub async fn endpoints(&self, team: TeamId) -> Result<Vec<Endpoint>> {
        let text = "
            SELECT id, team_id, url, secret, kinds, enabled FROM webhooks
            WHERE team_id = $1 ORDER BY id";
        let rows = sql(text).bind(team.0).fetch_all(&self.reads).await?;
        row::each(&rows, read_endpoint)
    }

    /// The endpoints, of any team, that have a delivery waiting.
    pub async fn busy_webhooks(&self) -> Result<Vec<WebhookId>> {
        let query = sql("SELECT DISTINCT webhook_id FROM deliveries WHERE due_at IS NOT NULL");
        let rows = query.fetch_all(&self.reads).await?;
        row::each(&rows, |row| row.get().map(WebhookId))
    }

    /// The endpoint's delivery that falls due first.
    pub async fn webhook_job(&self, id: WebhookId) -> Result<Option<WebhookJob>> {
        let text = "
            SELECT w.id, w.team_id, w.url, w.secret, w.kinds, w.enabled,
                e.seq, e.id, e.kind, e.number, e.body, e.parts, d.failures, d.due_at
            FROM deliveries d
            JOIN webhooks w ON w.id = d.webhook_id
            JOIN events e ON e.team_id = w.team_id AND e.seq = d.seq
            WHERE d.webhook_id = $1 AND d.due_at IS NOT NULL AND w.enabled = 1
            ORDER BY d.due_at, d.seq LIMIT 1";
        let rows = sql(text).bind(id.0).fetch_all(&self.reads).await?;
        row::first(&rows, |row| {
            Ok(WebhookJob {
                endpoint: read_endpoint(row)?,
                event: read_event(row)?,
                failures: row.count()?,
                due_at: row.time()?,
            })
        })
    }

    /// The latest first.
    pub async fn attempts(&self, endpoint: &Endpoint, limit: u32) -> Result<Vec<Attempt>> {
        let text = "
            SELECT seq, made_at, status, error, retry_at FROM attempts
            WHERE webhook_id = $1 ORDER BY id DESC LIMIT $2";
        let query = sql(text).bind(endpoint.id.0).bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, read_attempt)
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
        let text = "
            INSERT INTO webhooks (team_id, url, secret, kinds) VALUES ($1, $2, $3, $4)
            RETURNING id, team_id, url, secret, kinds, enabled";
        let insert = sql(text)
            .bind(team.0)
            .bind(url)
            .bind(secret)
            .bind(kinds.join(" "));
        row::only(&self.returning(insert).await?, read_endpoint)
    }

    pub async fn delete_endpoint(&mut self, endpoint: &Endpoint) -> Result<()> {
        let delete = sql("DELETE FROM webhooks WHERE id = $1").bind(endpoint.id.0);
        self.execute(delete).await
    }

    pub async fn set_endpoint_enabled(&mut self, endpoint: &Endpoint, enabled: bool) -> Result<()> {
        let text = "UPDATE webhooks SET enabled = $2 WHERE id = $1";
        let update = sql(text).bind(endpoint.id.0).bind(i64::from(enabled));
        self.execute(update).await?;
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
        let text = "
            INSERT INTO deliveries (webhook_id, seq, due_at)
            SELECT id, $2, $4 FROM webhooks
            WHERE team_id = $1 AND (kinds = '' OR ' ' || kinds || ' ' LIKE $3)
            RETURNING webhook_id";
        let insert = sql(text)
            .bind(team.0)
            .bind(seq)
            .bind(format!("% {kind} %"))
            .bind(now);
        let rows = self.returning(insert).await?;
        for id in row::each(&rows, |row| row.get().map(WebhookId))? {
            self.announce(Change::WebhookDue(id));
        }
        Ok(())
    }

    /// Queues all the endpoint's undelivered events again. Returns how many there are.
    pub async fn requeue_undelivered(&mut self, id: WebhookId, now: Timestamp) -> Result<u64> {
        let text = "UPDATE deliveries SET failures = 0, due_at = $2 WHERE webhook_id = $1";
        self.count_changed(sql(text).bind(id.0).bind(now)).await
    }

    /// Queues one event again, delivered or not. Returns 1, or 0 if there is no such event.
    pub async fn requeue_event(&mut self, id: WebhookId, seq: i64, now: Timestamp) -> Result<u64> {
        let text = "
            INSERT INTO deliveries (webhook_id, seq, due_at)
            SELECT w.id, e.seq, $2 FROM webhooks w JOIN events e ON e.team_id = w.team_id
            WHERE w.id = $1 AND e.seq = $3
            ON CONFLICT (webhook_id, seq) DO UPDATE SET failures = 0, due_at = $2";
        let upsert = sql(text).bind(id.0).bind(now).bind(seq);
        self.count_changed(upsert).await
    }

    /// Logs the attempt, and ends or reschedules its delivery.
    pub async fn record_attempt(&mut self, id: WebhookId, attempt: &Attempt) -> Result<()> {
        // It selects from the endpoint, because that may have been removed during the attempt.
        let text = "
            INSERT INTO attempts (webhook_id, seq, made_at, status, error, retry_at)
            SELECT id, $2, $3, $4, $5, $6 FROM webhooks WHERE id = $1";
        let insert = sql(text)
            .bind(id.0)
            .bind(attempt.seq)
            .bind(attempt.at)
            .bind(attempt.status.map(i64::from))
            .bind(&attempt.error)
            .bind(attempt.retry_at);
        self.execute(insert).await?;

        if attempt.error.is_none() {
            let text = "DELETE FROM deliveries WHERE webhook_id = $1 AND seq = $2";
            self.execute(sql(text).bind(id.0).bind(attempt.seq)).await
        } else {
            let text = "
                UPDATE deliveries SET failures = failures + 1, due_at = $3
                WHERE webhook_id = $1 AND seq = $2";
            let update = sql(text)
                .bind(id.0)
                .bind(attempt.seq)
                .bind(attempt.retry_at);
            self.execute(update).await
        }
    }
}
