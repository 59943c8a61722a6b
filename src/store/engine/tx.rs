//! A write transaction, and the teams that it has locked.

use std::{collections::HashMap, sync::Arc};

use super::{Row, Sql, connection::Connection, counters::Counters, row, sql};
use crate::{
    domain::{Team, TeamId},
    store::{Change, Error, Result},
};

/// Each writer has one, which it uses for one transaction after another.
pub struct Tx {
    connection: Connection,
    locked: HashMap<TeamId, Counters>,
    /// To be announced after the commit.
    changes: Vec<Change>,
    /// Whether the write that is running has changed anything.
    has_written: bool,
    /// Why the transaction cannot be committed. No statement runs after a failure, because the
    /// database may have ended the transaction, and would then commit that statement alone.
    failure: Option<Error>,
}

/// A point in a team's write, to which it can go back.
pub struct Savepoint {
    counters: Counters,
    changes: usize,
    has_written: bool,
}

/// What use cases and the tables' SQL call.
impl Tx {
    /// Locks the team until the commit, and returns it as it is now.
    pub async fn team(&mut self, id: TeamId) -> Result<Arc<Team>> {
        Ok(self.counters(id).await?.team.clone())
    }

    pub fn announce(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// For a write that may fail after it has changed something, which would otherwise fail all the
    /// writes in its commit. It must keep to this team, and end in `keep` or `undo`.
    pub async fn savepoint(&mut self, team: TeamId) -> Result<Savepoint> {
        let counters = self.counters(team).await?.clone();
        self.read(sql("SAVEPOINT attempt")).await?;
        Ok(Savepoint {
            counters,
            changes: self.changes.len(),
            has_written: self.has_written,
        })
    }

    pub async fn keep(&mut self, _: Savepoint) -> Result<()> {
        self.read(sql("RELEASE attempt")).await?;
        Ok(())
    }

    pub async fn undo(&mut self, savepoint: Savepoint) -> Result<()> {
        self.read(sql("ROLLBACK TO attempt")).await?;
        self.read(sql("RELEASE attempt")).await?;
        self.changes.truncate(savepoint.changes);
        self.has_written = savepoint.has_written;
        self.locked
            .insert(savepoint.counters.team.id, savepoint.counters);
        Ok(())
    }

    /// Locks the team until the commit, and returns its counters.
    pub(in crate::store) async fn counters(&mut self, team: TeamId) -> Result<&mut Counters> {
        if !self.locked.contains_key(&team) {
            // The lock is a statement of its own. A read that had to wait for it would see the
            // other tables as they were before the wait.
            let lock = sql("UPDATE teams SET writes = writes + 1 WHERE id = $1").bind(team.0);
            self.read(lock).await?;
            let rows = self.read(Counters::query(team)).await?;
            let counters = row::first(&rows, Counters::read)?.ok_or(Error::TeamErased)?;
            self.locked.insert(team, counters);
        }
        Ok(self.locked.get_mut(&team).expect("inserted above"))
    }

    /// Drops the counters of a team whose row has been deleted.
    pub(in crate::store) fn forget_team(&mut self, team: TeamId) {
        self.locked.remove(&team);
    }

    pub(in crate::store) async fn read(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        self.check()?;
        let rows = self.connection.fetch_all(query).await;
        rows.inspect_err(|error| self.fail(error.clone()))
    }

    pub(in crate::store) async fn execute(&mut self, query: Sql<'_>) -> Result<()> {
        self.count_changed(query).await?;
        Ok(())
    }

    /// As `execute`, and returns how many rows the statement changed.
    pub(in crate::store) async fn count_changed(&mut self, query: Sql<'_>) -> Result<u64> {
        self.check()?;
        self.has_written = true;
        let count = self.connection.execute(query).await;
        count.inspect_err(|error| self.fail(error.clone()))
    }

    /// As `execute`, for a statement that ends in `RETURNING`.
    pub(in crate::store) async fn returning(&mut self, query: Sql<'_>) -> Result<Vec<Row>> {
        self.has_written = true;
        self.read(query).await
    }
}

/// What the writer calls.
impl Tx {
    pub(super) fn new(connection: Connection) -> Self {
        Self {
            connection,
            locked: HashMap::new(),
            changes: Vec::new(),
            has_written: false,
            failure: None,
        }
    }

    /// If the transaction cannot begin, that is its failure.
    pub(super) async fn begin(&mut self) {
        self.failure = self.connection.begin().await.err();
    }

    /// Comes before each write, and takes its lock. Writes that name no team share one lock.
    pub(super) async fn start_write(&mut self, team: Option<TeamId>) -> Result<()> {
        self.has_written = false;
        self.check()?;
        if let Some(team) = team {
            self.counters(team).await?;
        } else if self.connection.is_shared() {
            let lock = sql("SELECT pg_advisory_xact_lock(hashtextextended(current_schema(), 0))");
            self.read(lock).await?;
        }
        Ok(())
    }

    pub(super) fn has_written(&self) -> bool {
        self.has_written
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Dooms the transaction. The first failure is kept, as it is the cause of any others.
    pub(super) fn fail(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    fn check(&self) -> Result<()> {
        match &self.failure {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    /// Returns the changes to announce. After an error, `rollback` must follow.
    pub(super) async fn commit(&mut self) -> Result<Vec<Change>> {
        self.check()?;
        for (team, counters) in &mut self.locked {
            if let Some(update) = counters.take_update() {
                self.connection.execute(update).await?;
                self.changes.push(Change::Events(*team));
            }
        }
        self.connection.commit().await?;
        if self.connection.is_shared() {
            self.locked.clear();
        }
        Ok(std::mem::take(&mut self.changes))
    }

    pub(super) fn rollback(&mut self) {
        self.locked.clear();
        self.changes.clear();
        self.connection.rollback();
    }

    /// Only for SQLite's writer.
    pub(super) fn sqlite(&self) -> &rusqlite::Connection {
        match &self.connection {
            Connection::Sqlite(connection) => connection,
            Connection::Postgres(_) => unreachable!("this writer is PostgreSQL's"),
        }
    }

    pub(super) fn close(self) {
        self.connection.close();
    }
}
