//! Hearing of other replicas' commits. A notification carries nothing: like the timer, it only
//! makes this replica compare each team's progress with what it last saw.

use std::{
    collections::{BTreeSet, HashMap},
    convert::Infallible,
    sync::Arc,
    time::Duration,
};

use sqlx::{PgPool, postgres::PgListener};
use tokio::sync::Notify;

use super::{Pool, row, sql};
use crate::{
    domain::{DecisionId, TeamId},
    store::{Change, Result, Store},
};

/// The channel is named after the schema, since servers in other schemas are not replicas.
pub(super) const NOTIFY: &str = "SELECT pg_notify('yourcall_' || md5(current_schema()), '')";
const CHANNEL: &str = "SELECT 'yourcall_' || md5(current_schema())";
const POLL_EVERY: Duration = Duration::from_secs(2);
/// A short rest, so that under load one look serves many commits.
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

/// How far a team has got. Every commit in the team changes it.
#[derive(Clone, Copy, PartialEq)]
pub struct Progress {
    writes: i64,
    last_event: i64,
}

pub type ProgressByTeam = HashMap<TeamId, Progress>;

impl Store {
    /// Announces what any replica commits, this one included, for as long as it is polled.
    pub async fn follow(&self) {
        let Pool::Postgres(pool) = &self.reads else {
            return;
        };
        let notified = Notify::new();
        tokio::join!(
            keep_listening(pool, &notified),
            self.keep_looking(&notified)
        );
    }

    async fn keep_looking(&self, notified: &Notify) {
        let mut seen = self.progress_at_start.clone();
        loop {
            tokio::time::timeout(POLL_EVERY, notified.notified())
                .await
                .ok();
            match self.catch_up(&seen).await {
                Ok(latest) => seen = latest,
                Err(error) => tracing::warn!(%error, "cannot see what the other replicas did"),
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
    }

    /// Announces what has happened since `seen`, and returns the progress up to which it did so.
    async fn catch_up(&self, seen: &ProgressByTeam) -> Result<ProgressByTeam> {
        let latest = progress(&self.reads).await?;
        for (&team, now) in &latest {
            let before = seen.get(&team);
            if before == Some(now) {
                continue;
            }
            let last_seen = before.map_or(0, |before| before.last_event);
            if now.last_event > last_seen {
                self.announce_decisions(team, last_seen, now.last_event)
                    .await?;
            }
            (self.announce)(Change::Elsewhere(team));
        }
        Ok(latest)
    }

    /// Announces the decisions that are named by the events after `after`, up to `last`.
    async fn announce_decisions(&self, team: TeamId, after: i64, last: i64) -> Result<()> {
        let text = "
            SELECT number FROM events
            WHERE team_id = $1 AND seq > $2 AND seq <= $3 AND number IS NOT NULL";
        let query = sql(text).bind(team.0).bind(after).bind(last);
        let rows = query.fetch_all(&self.reads).await?;
        let ids = BTreeSet::from_iter(row::each(&rows, |row| row.get().map(DecisionId))?);
        for record in self.records_numbered(team, &ids).await? {
            (self.announce)(Change::Decision(Arc::new(record)));
        }
        Ok(())
    }
}

pub async fn progress(pool: &Pool) -> Result<ProgressByTeam> {
    let query = sql("SELECT id, writes, last_event FROM teams");
    let teams = row::each(&query.fetch_all(pool).await?, |row| {
        let team = TeamId(row.get()?);
        let progress = Progress {
            writes: row.get()?,
            last_event: row.get()?,
        };
        Ok((team, progress))
    })?;
    Ok(ProgressByTeam::from_iter(teams))
}

async fn keep_listening(pool: &PgPool, notified: &Notify) {
    loop {
        let Err(error) = listen(pool, notified).await;
        tracing::debug!(%error, "not listening to the other replicas");
        tokio::time::sleep(POLL_EVERY).await;
    }
}

async fn listen(pool: &PgPool, notified: &Notify) -> sqlx::Result<Infallible> {
    let mut listener = PgListener::connect_with(pool).await?;
    let channel: String = sqlx::query_scalar(CHANNEL).fetch_one(&mut listener).await?;
    listener.listen(&channel).await?;
    loop {
        // The first look covers whatever was committed while nobody listened.
        notified.notify_one();
        listener.try_recv().await?;
    }
}
