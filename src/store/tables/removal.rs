//! Deleting old records and whole teams. Each step is small, so that other writes get in between.

use sqlx::AssertSqlSafe;

use crate::domain::{Decision, TeamId, Timestamp};
use crate::store::{
    Change, Error, Result, Store, Tx,
    engine::{Pool, row, sql},
};

const ROWS_AT_ONCE: i64 = 500;

impl Store {
    /// Has SQLite drop the copies of deleted text that its log still holds.
    pub async fn drop_traces(&self) -> Result<()> {
        if let Pool::Sqlite(_) = self.reads
            && row::only(
                &sql("PRAGMA wal_checkpoint(TRUNCATE)")
                    .fetch_all(&self.reads)
                    .await?,
                |row| row.count(),
            )? > 0
        {
            return Err(Error(
                "the erased text is still in the log, which a reader such as a backup holds"
                    .to_owned(),
            ));
        }
        Ok(())
    }
}

impl Tx {
    /// Deletes it with its messages' rows.
    pub async fn delete_decision(&mut self, decision: &Decision) -> Result<()> {
        let (team, request) = (decision.team.0, &decision.request);
        self.execute(
            sql("DELETE FROM cards WHERE team_id = $1 AND number = $2")
                .bind(team)
                .bind(decision.id.0),
        )
        .await?;
        self.execute(
            sql("DELETE FROM decisions WHERE team_id = $1 AND number = $2")
                .bind(team)
                .bind(decision.id.0),
        )
        .await?;
        if let Some(lineage) = request.lineage() {
            // It may be all that keeps an older approval from being used again.
            let update = sql(
                "UPDATE decisions SET gate_key = NULL WHERE team_id = $1 AND lineage = $2 AND number < $3 AND settled_at IS NOT NULL",
            );
            self.execute(update.bind(team).bind(lineage).bind(decision.id.0))
                .await?;
        }
        self.counters(decision.team).await?.open_decisions -= i64::from(decision.is_open());
        self.announce(Change::Removed(decision.team));
        Ok(())
    }

    /// Deletes some of the runs that were last set before the time and have no decision. Returns whether there were any.
    pub async fn delete_runs(&mut self, team: TeamId, before: Timestamp) -> Result<bool> {
        let delete = sql("DELETE FROM runs WHERE team_id = $1 AND name IN (
                 SELECT r.name FROM runs r WHERE r.team_id = $1 AND r.set_at < $2
                     AND NOT EXISTS (SELECT 1 FROM decisions d WHERE d.team_id = $1 AND d.run = r.name)
                 LIMIT $3)");
        Ok(self
            .count_changed(
                delete
                    .bind(team.0)
                    .bind(before.timestamp_millis())
                    .bind(ROWS_AT_ONCE),
            )
            .await?
            > 0)
    }

    /// Deletes some of the events up to `seq` that no webhook still waits for. Returns whether there were any.
    pub async fn delete_events(&mut self, team: TeamId, seq: i64) -> Result<bool> {
        let delete = sql("DELETE FROM events WHERE team_id = $1 AND seq IN (
                 SELECT e.seq FROM events e WHERE e.team_id = $1 AND e.seq <= $2 AND NOT EXISTS (
                     SELECT 1 FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id
                     WHERE w.team_id = $1 AND d.seq = e.seq AND d.due_at IS NOT NULL)
                 ORDER BY e.seq LIMIT $3)");
        Ok(self
            .count_changed(delete.bind(team.0).bind(seq).bind(ROWS_AT_ONCE))
            .await?
            > 0)
    }

    pub async fn delete_deliveries_of_no_event(&mut self, team: TeamId) -> Result<()> {
        let delete = sql("DELETE FROM deliveries WHERE webhook_id IN (SELECT id FROM webhooks WHERE team_id = $1)
             AND NOT EXISTS (SELECT 1 FROM events e WHERE e.team_id = $1 AND e.seq = deliveries.seq)");
        self.execute(delete.bind(team.0)).await
    }

    /// Deletes webhook attempts, set-up codes and bulletins, except a plan's and the latest digests.
    pub async fn delete_notices(&mut self, team: TeamId, before: Timestamp) -> Result<()> {
        let old = r#"FROM bulletins WHERE team_id = $1 AND created_at < $2 AND follows IS NULL AND content NOT LIKE '{"plan"%'"#;
        for delete in [
            format!("DELETE FROM cards WHERE team_id = $1 AND bulletin IN (SELECT tag {old})"),
            format!("DELETE {old}"),
            "DELETE FROM attempts WHERE webhook_id IN (SELECT id FROM webhooks WHERE team_id = $1) AND made_at < $2"
                .to_owned(),
            "DELETE FROM setup_codes WHERE team_id = $1 AND expires_at < $2".to_owned(),
        ] {
            self.execute(sql(AssertSqlSafe(delete)).bind(team.0).bind(before.timestamp_millis())).await?;
        }
        Ok(())
    }

    /// Deletes a part of the team, starting with every way into it. Returns whether more is left.
    pub async fn delete_team(&mut self, team: TeamId) -> Result<bool> {
        self.save_settings(team, Default::default()).await?;
        self.announce(Change::Removed(team));
        let all = |table: &str| {
            sql(AssertSqlSafe(format!(
                "DELETE FROM {table} WHERE team_id = $1"
            )))
            .bind(team.0)
        };
        for table in ["tokens", "setup_codes", "webhooks"] {
            self.execute(all(table)).await?;
        }
        // A card's id is found faster alone, and needs no team beside it.
        for (table, within, key) in [
            ("cards", "", "id"),
            ("decisions", "team_id = $1 AND", "number"),
            ("events", "team_id = $1 AND", "seq"),
            ("runs", "team_id = $1 AND", "name"),
            ("memories", "team_id = $1 AND", "topic"),
        ] {
            let some = format!(
                "DELETE FROM {table} WHERE {within} {key} IN (SELECT {key} FROM {table} WHERE team_id = $1 LIMIT {ROWS_AT_ONCE})"
            );
            if self
                .count_changed(sql(AssertSqlSafe(some)).bind(team.0))
                .await?
                > 0
            {
                return Ok(true);
            }
        }
        for table in ["bulletins", "turns", "plans", "learnings"] {
            self.execute(all(table)).await?;
        }
        self.execute(sql("DELETE FROM teams WHERE id = $1").bind(team.0))
            .await?;
        self.locked.remove(&team);
        Ok(false)
    }
}
