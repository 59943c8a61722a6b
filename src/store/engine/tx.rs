//! A write transaction, and the teams that it has locked.

use std::{collections::HashMap, sync::Arc};

use super::{
    db::{Connection, Row, Sql, sql},
    row,
};
use crate::domain::{DecisionId, Team, TeamId, plans::PlanId};
use crate::store::{Error, Lane, Record, Result, WebhookId, tables::teams::read_team};

/// What a commit changed, for whoever waits on it.
#[derive(Debug)]
pub enum Change {
    Decision(Arc<Record>),
    Events(TeamId),
    /// One of those events, for the log.
    Event {
        team: Arc<Team>,
        kind: String,
        decision: Option<DecisionId>,
    },
    CardsDue(Lane),
    WebhookDue(WebhookId),
    Deadlines,
    DigestSchedule(TeamId),
    Plan(TeamId, PlanId),
    /// A team's settings or a token.
    Directory,
    /// Anything in the team, which another replica may have written.
    Elsewhere(TeamId),
    /// Decisions were deleted, or had text erased.
    Removed(TeamId),
}

/// A locked team's counters, which are written back at the commit. With no other writer, they are kept for the next.
pub(in crate::store) struct Counters {
    pub team: Arc<Team>,
    pub last_decision: i64,
    pub last_event: i64,
    pub open_decisions: i64,
    pub has_webhooks: bool,
    /// False only if it surely has none.
    pub has_memories: bool,
    pub last_learning: i64,
    /// The highest number that a digest is kept up to date with.
    pub followed: i64,
    /// The counts of events and of open decisions that its row holds.
    stored: (i64, i64),
}

pub struct Tx {
    connection: Connection,
    /// Counts the statements that changed something, or tried to.
    pub(in crate::store) writes: u64,
    pub(in crate::store) locked: HashMap<TeamId, Counters>,
    changes: Vec<Change>,
}

impl Tx {
    pub(in crate::store) fn new(connection: Connection) -> Self {
        Self {
            connection,
            writes: 0,
            locked: HashMap::new(),
            changes: Vec::new(),
        }
    }

    /// Locks the team until the commit, and returns it as it is now.
    pub async fn team(&mut self, id: TeamId) -> Result<Arc<Team>> {
        Ok(self.counters(id).await?.team.clone())
    }

    pub(in crate::store) async fn counters(&mut self, id: TeamId) -> Result<&mut Counters> {
        if !self.locked.contains_key(&id) {
            // Apart from the read, which would otherwise see the other tables as they were before it waited.
            self.read(sql("UPDATE teams SET writes = writes + 1 WHERE id = $1").bind(id.0))
                .await?;
            let query = sql("SELECT id, name, settings, last_decision, last_event, open_decisions,
                        (SELECT COUNT(*) FROM webhooks WHERE team_id = $1),
                        (SELECT COUNT(*) FROM (SELECT 1 FROM memories WHERE team_id = $1 LIMIT 1) one),
                        (SELECT COALESCE(MAX(number), 0) FROM learnings WHERE team_id = $1),
                        (SELECT COALESCE(MAX(follows), 0) FROM bulletins WHERE team_id = $1 AND follows IS NOT NULL)
                 FROM teams WHERE id = $1");
            let counters = row::first(&self.read(query.bind(id.0)).await?, |row| {
                let (team, last_decision, last_event) =
                    (Arc::new(read_team(row)?), row.get()?, row.get()?);
                let (open_decisions, has_webhooks) = (row.get()?, row.count()? > 0);
                Ok(Counters {
                    team,
                    last_decision,
                    last_event,
                    open_decisions,
                    has_webhooks,
                    has_memories: row.count()? > 0,
                    last_learning: row.get()?,
                    followed: row.get()?,
                    stored: (last_event, open_decisions),
                })
            })?;
            self.locked.insert(
                id,
                counters.ok_or_else(|| Error("the team has been erased".to_owned()))?,
            );
        }
        Ok(self.locked.get_mut(&id).expect("inserted above"))
    }

    /// A failed read may have ended the transaction, so it counts as a write and fails the commit.
    pub(in crate::store) async fn read(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        self.connection
            .fetch_all(query)
            .await
            .inspect_err(|_| self.writes += 1)
    }

    /// Runs it at once, and returns how many rows it changed.
    pub(in crate::store) async fn count_changed(&mut self, query: Sql<'_>) -> Result<u64> {
        self.writes += 1;
        self.connection.execute(query).await
    }

    /// It may be sent with the next statement. Any failure fails the commit.
    pub(in crate::store) async fn execute(&mut self, query: Sql<'_>) -> Result<()> {
        self.writes += 1;
        self.connection.defer(query).await
    }

    /// Returns the new row's `id`.
    pub(in crate::store) async fn insert(&mut self, query: Sql<'_>) -> Result<i64> {
        self.writes += 1;
        self.connection.insert(query).await
    }

    pub(in crate::store) async fn returning(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        self.writes += 1;
        self.read(query).await
    }

    pub fn announce(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Comes before each write. Those of no one team wait for each other.
    pub(in crate::store) async fn lock(&mut self, team: Option<TeamId>) -> Result<()> {
        self.connection
            .send_deferred()
            .await
            .inspect_err(|_| self.writes += 1)?;
        match team {
            Some(team) => self.counters(team).await.map(drop),
            None if self.connection.is_shared() => self
                .read(sql(
                    "SELECT pg_advisory_xact_lock(hashtextextended(current_schema(), 0))",
                ))
                .await
                .map(drop),
            None => Ok(()),
        }
    }

    pub(in crate::store) async fn begin(&mut self) -> Result<()> {
        self.connection.begin().await
    }

    pub(in crate::store) async fn commit(&mut self) -> Result<Vec<Change>> {
        for (id, counters) in self
            .locked
            .iter_mut()
            .filter(|(_, it)| it.stored != (it.last_event, it.open_decisions))
        {
            let update = sql(
                "UPDATE teams SET last_decision = $2, last_event = $3, open_decisions = $4 WHERE id = $1",
            )
            .bind(id.0)
            .bind(counters.last_decision)
            .bind(counters.last_event)
            .bind(counters.open_decisions);
            self.connection.defer(update).await?;
            counters.stored = (counters.last_event, counters.open_decisions);
            self.changes.push(Change::Events(*id));
        }
        self.connection.commit().await?;
        if self.connection.is_shared() {
            self.locked.clear();
        }
        Ok(std::mem::take(&mut self.changes))
    }

    pub(in crate::store) async fn rollback(&mut self) {
        self.locked.clear();
        self.changes.clear();
        self.connection.rollback().await;
    }

    pub(in crate::store) async fn close(self) {
        self.connection.close().await;
    }
}
