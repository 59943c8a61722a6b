//! A write transaction, and the teams that it has locked.

use std::{collections::HashMap, sync::Arc};

use sqlx::{Any, AnyConnection, Connection, any::AnyArguments, any::AnyRow, query::Query};

use super::{Lane, Record, Result, WebhookId, row, sqlite, teams::read_team};
use crate::domain::{DecisionId, Team, TeamId, plan::PlanId};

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
}

/// A locked team's counters, which are written back at the commit.
pub(super) struct Ledger {
    pub team: Arc<Team>,
    pub last_decision: i64,
    pub last_event: i64,
    pub open_decisions: i64,
    pub has_webhooks: bool,
    pub last_learning: i64,
    /// The highest number that a digest is kept up to date with.
    pub followed: i64,
    stored_last_event: i64,
}

pub struct Tx {
    pub(super) connection: AnyConnection,
    /// Counts the statements that changed something, or tried to.
    pub(super) writes: u64,
    ledgers: HashMap<TeamId, Ledger>,
    changes: Vec<Change>,
}

pub(super) type Sql<'q> = Query<'q, Any, AnyArguments>;

impl Tx {
    pub(super) fn new(connection: AnyConnection) -> Self {
        Self { connection, writes: 0, ledgers: HashMap::new(), changes: Vec::new() }
    }

    /// Locks the team until the commit, and returns it as it is now.
    pub async fn team(&mut self, id: TeamId) -> Result<Arc<Team>> {
        Ok(self.ledger(id).await?.team.clone())
    }

    pub(super) async fn ledger(&mut self, id: TeamId) -> Result<&mut Ledger> {
        if !self.ledgers.contains_key(&id) {
            let lock = sqlx::query(
                "UPDATE teams SET writes = writes + 1 WHERE id = $1
                 RETURNING id, name, settings, last_decision, last_event, open_decisions,
                           (SELECT COUNT(*) FROM webhooks WHERE team_id = $1),
                           (SELECT COALESCE(MAX(number), 0) FROM learnings WHERE team_id = $1),
                           (SELECT COALESCE(MAX(follows), 0) FROM bulletins WHERE team_id = $1 AND follows IS NOT NULL)",
            );
            let ledger = row::only(&self.read(lock.bind(id.0)).await?, |row| {
                let (team, last_decision, last_event) = (Arc::new(read_team(row)?), row.get()?, row.get()?);
                let (open_decisions, has_webhooks) = (row.get()?, row.count()? > 0);
                Ok(Ledger {
                    team,
                    last_decision,
                    last_event,
                    open_decisions,
                    has_webhooks,
                    last_learning: row.get()?,
                    followed: row.get()?,
                    stored_last_event: last_event,
                })
            })?;
            self.ledgers.insert(id, ledger);
        }
        Ok(self.ledgers.get_mut(&id).expect("inserted above"))
    }

    /// A failed read may have ended the transaction, so it counts as a write and fails the commit.
    pub(super) async fn read(&mut self, query: Sql<'_>) -> Result<Vec<AnyRow>> {
        Ok(query.fetch_all(&mut self.connection).await.inspect_err(|_| self.writes += 1)?)
    }

    pub(super) async fn execute(&mut self, query: Sql<'_>) -> Result<u64> {
        self.writes += 1;
        Ok(query.execute(&mut self.connection).await?.rows_affected())
    }

    pub(super) async fn returning(&mut self, query: Sql<'_>) -> Result<Vec<AnyRow>> {
        self.writes += 1;
        self.read(query).await
    }

    pub(super) fn announce(&mut self, change: Change) {
        self.changes.push(change);
    }

    pub(super) async fn begin(&mut self) -> Result<()> {
        self.execute(sqlx::query(sqlite::BEGIN)).await.map(drop)
    }

    pub(super) async fn commit(&mut self) -> Result<Vec<Change>> {
        for (id, ledger) in std::mem::take(&mut self.ledgers) {
            // The other counters never change without an event.
            if ledger.last_event != ledger.stored_last_event {
                let counters = sqlx::query(
                    "UPDATE teams SET last_decision = $2, last_event = $3, open_decisions = $4 WHERE id = $1",
                );
                let counters = counters.bind(id.0).bind(ledger.last_decision).bind(ledger.last_event);
                self.execute(counters.bind(ledger.open_decisions)).await?;
                self.announce(Change::Events(id));
            }
        }
        self.execute(sqlx::query("COMMIT")).await?;
        Ok(std::mem::take(&mut self.changes))
    }

    pub(super) async fn rollback(&mut self) {
        self.ledgers.clear();
        self.changes.clear();
        // This fails when the database has already rolled back by itself.
        self.execute(sqlx::query("ROLLBACK")).await.ok();
    }

    pub(super) async fn close(self) {
        if let Err(error) = self.connection.close().await {
            tracing::warn!(%error, "could not close the database");
        }
    }
}
