//! Hearing of other replicas' commits. A notification only says to look, and so does a timer.

use std::{
    collections::{BTreeSet, HashMap},
    convert::Infallible,
    sync::Arc,
    time::Duration,
};

use sqlx::{PgPool, postgres::PgListener};
use tokio::sync::Notify;

use super::{
    db::{Pool, sql},
    row,
};
use crate::domain::{DecisionId, TeamId};
use crate::store::{Change, Result, Store};

/// Servers in other schemas of the database have nothing to do with these.
pub(in crate::store) const NOTIFY: &str =
    "SELECT pg_notify('yourcall_' || md5(current_schema()), '')";
const CHANNEL: &str = "SELECT 'yourcall_' || md5(current_schema())";
const POLL: Duration = Duration::from_secs(2);
/// Under load, one look serves many commits.
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

/// Each team's counts of writes and of events.
pub(in crate::store) type Seen = HashMap<TeamId, (i64, i64)>;

impl Store {
    /// Announces what any replica commits, this one included, for as long as it is polled.
    pub async fn follow(&self) {
        let (Pool::Postgres(pool), told) = (&self.reads, Notify::new()) else {
            return;
        };
        let listening = async {
            loop {
                let Err(error) = listen(pool, &told).await;
                tracing::debug!(%error, "not listening to the other replicas");
                tokio::time::sleep(POLL).await;
            }
        };
        let looking = async {
            let mut seen = self.seen_at_start.clone();
            loop {
                tokio::time::timeout(POLL, told.notified()).await.ok();
                if let Err(error) = self.catch_up(&mut seen).await {
                    tracing::warn!(%error, "cannot see what the other replicas did");
                }
                tokio::time::sleep(BETWEEN_LOOKS).await;
            }
        };
        tokio::join!(listening, looking);
    }

    async fn catch_up(&self, seen: &mut Seen) -> Result<()> {
        let now = counters(&self.reads).await?;
        for (&team, &(_, last_event)) in now
            .iter()
            .filter(|(team, counts)| seen.get(team) != Some(counts))
        {
            let after = seen.get(&team).map_or(0, |&(_, event)| event);
            if last_event > after {
                let query = sql(
                    "SELECT number FROM events WHERE team_id = $1 AND seq > $2 AND seq <= $3 AND number IS NOT NULL",
                );
                let rows = query
                    .bind(team.0)
                    .bind(after)
                    .bind(last_event)
                    .fetch_all(&self.reads)
                    .await?;
                let ids = BTreeSet::from_iter(row::each(&rows, |row| row.get().map(DecisionId))?);
                for record in self.records_numbered(team, &ids).await? {
                    (self.announce)(Change::Decision(Arc::new(record)));
                }
            }
            (self.announce)(Change::Elsewhere(team));
        }
        *seen = now;
        Ok(())
    }
}

pub(in crate::store) async fn counters(pool: &Pool) -> Result<Seen> {
    let rows = sql("SELECT id, writes, last_event FROM teams")
        .fetch_all(pool)
        .await?;
    Ok(Seen::from_iter(row::each(&rows, |row| {
        Ok((TeamId(row.get()?), (row.get()?, row.get()?)))
    })?))
}

async fn listen(pool: &PgPool, told: &Notify) -> sqlx::Result<Infallible> {
    let mut listener = PgListener::connect_with(pool).await?;
    let channel: String = sqlx::query_scalar(CHANNEL).fetch_one(&mut listener).await?;
    listener.listen(&channel).await?;
    loop {
        told.notify_one();
        listener.try_recv().await?;
    }
}
