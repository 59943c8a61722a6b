//! A write transaction, and the teams that it has locked.

use std::{collections::HashMap, sync::Arc};

use super::{
    Error, Lane, Record, Result, WebhookId,
    db::{Connection, Row, Sql, sql},
    recent::{Draft, Recent},
    row,
    teams::read_team,
    themes::Themes,
};
use crate::domain::{DecisionId, Team, TeamId, plans::PlanId};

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
pub(super) struct Ledger {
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
    pub(super) writes: u64,
    pub(super) ledgers: HashMap<TeamId, Ledger>,
    pub(super) recent: Draft,
    pub(super) themes: Themes,
    changes: Vec<Change>,
}

impl Tx {
    pub(super) fn new(connection: Connection, recent: &Recent) -> Self {
        let is_only_writer = !connection.is_shared();
        let (recent, themes) = (
            Draft::new(is_only_writer.then(|| recent.clone())),
            Themes::new(is_only_writer),
        );
        Self {
            connection,
            writes: 0,
            ledgers: HashMap::new(),
            recent,
            themes,
            changes: Vec::new(),
        }
    }

    /// Drops what is kept of decisions and learnings.
    pub(super) fn forget_copies(&mut self) {
        self.recent.forget_all();
        self.themes.forget_all();
    }

    /// Locks the team until the commit, and returns it as it is now.
    pub async fn team(&mut self, id: TeamId) -> Result<Arc<Team>> {
        Ok(self.ledger(id).await?.team.clone())
    }

    pub(super) async fn ledger(&mut self, id: TeamId) -> Result<&mut Ledger> {
        if !self.ledgers.contains_key(&id) {
            // Apart from the read, which would otherwise see the other tables as they were before it waited.
            self.read(sql("UPDATE teams SET writes = writes + 1 WHERE id = $1").bind(id.0))
                .await?;
            let query = sql("SELECT id, name, settings, last_decision, last_event, open_decisions,
                        (SELECT COUNT(*) FROM webhooks WHERE team_id = $1),
                        (SELECT COUNT(*) FROM (SELECT 1 FROM memories WHERE team_id = $1 LIMIT 1) one),
                        (SELECT COALESCE(MAX(number), 0) FROM learnings WHERE team_id = $1),
                        (SELECT COALESCE(MAX(follows), 0) FROM bulletins WHERE team_id = $1 AND follows IS NOT NULL)
                 FROM teams WHERE id = $1");
            let ledger = row::first(&self.read(query.bind(id.0)).await?, |row| {
                let (team, last_decision, last_event) =
                    (Arc::new(read_team(row)?), row.get()?, row.get()?);
                let (open_decisions, has_webhooks) = (row.get()?, row.count()? > 0);
                Ok(Ledger {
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
            self.ledgers.insert(
                id,
                ledger.ok_or_else(|| Error("the team has been erased".to_owned()))?,
            );
        }
        Ok(self.ledgers.get_mut(&id).expect("inserted above"))
    }

    /// A failed read may have ended the transaction, so it counts as a write and fails the commit.
    pub(super) async fn read(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        self.connection
            .fetch_all(query)
            .await
            .inspect_err(|_| self.writes += 1)
    }

    /// Runs it at once, and returns how many rows it changed.
    pub(super) async fn count_changed(&mut self, query: Sql<'_>) -> Result<u64> {
        self.writes += 1;
        self.connection.execute(query).await
    }

    /// It may be sent with the next statement. Any failure fails the commit.
    pub(super) async fn execute(&mut self, query: Sql<'_>) -> Result<()> {
        self.writes += 1;
        self.connection.defer(query).await
    }

    /// Returns the new row's `id`.
    pub(super) async fn insert(&mut self, query: Sql<'_>) -> Result<i64> {
        self.writes += 1;
        self.connection.insert(query).await
    }

    pub(super) async fn returning(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        self.writes += 1;
        self.read(query).await
    }

    pub fn announce(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Comes before each write. Those of no one team wait for each other.
    pub(super) async fn lock(&mut self, team: Option<TeamId>) -> Result<()> {
        self.connection
            .send_deferred()
            .await
            .inspect_err(|_| self.writes += 1)?;
        match team {
            Some(team) => self.ledger(team).await.map(drop),
            None if self.connection.is_shared() => self
                .read(sql(
                    "SELECT pg_advisory_xact_lock(hashtextextended(current_schema(), 0))",
                ))
                .await
                .map(drop),
            None => Ok(()),
        }
    }

    pub(super) async fn begin(&mut self) -> Result<()> {
        self.connection.begin().await
    }

    pub(super) async fn commit(&mut self) -> Result<Vec<Change>> {
        for (id, ledger) in self
            .ledgers
            .iter_mut()
            .filter(|(_, it)| it.stored != (it.last_event, it.open_decisions))
        {
            let counters = sql(
                "UPDATE teams SET last_decision = $2, last_event = $3, open_decisions = $4 WHERE id = $1",
            );
            let counters = counters
                .bind(id.0)
                .bind(ledger.last_decision)
                .bind(ledger.last_event);
            self.connection
                .defer(counters.bind(ledger.open_decisions))
                .await?;
            ledger.stored = (ledger.last_event, ledger.open_decisions);
            self.changes.push(Change::Events(*id));
        }
        self.connection.commit().await?;
        if cfg!(debug_assertions) {
            for record in self.recent.changed() {
                // The commit stands, even if this read fails.
                self.check_copy(&record).await.ok();
            }
        }
        self.recent.publish();
        if self.connection.is_shared() {
            self.ledgers.clear();
        }
        Ok(std::mem::take(&mut self.changes))
    }

    pub(super) async fn rollback(&mut self) {
        self.ledgers.clear();
        self.changes.clear();
        self.forget_copies();
        self.connection.rollback().await;
    }

    pub(super) async fn close(self) {
        self.connection.close().await;
    }
}
