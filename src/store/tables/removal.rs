//! Deleting old records and whole teams. Each step is small, so that other writes get in between.

use sqlx::AssertSqlSafe;

use crate::{
    domain::{Decision, TeamId, Timestamp},
    store::{
        Change, Error, Result, Store, Tx,
        engine::{row, sql},
    },
};

const ROWS_AT_ONCE: i64 = 500;

/// Each deletes about `$2` of team `$1`'s rows from a table that may be large. A row goes before
/// those that it refers to.
const DELETE_SOME: [&str; 7] = [
    "DELETE FROM cards WHERE id IN (SELECT id FROM cards WHERE team_id = $1 LIMIT $2)",
    "DELETE FROM decisions WHERE team_id = $1
     AND number IN (SELECT number FROM decisions WHERE team_id = $1 LIMIT $2)",
    "DELETE FROM events WHERE team_id = $1
     AND seq IN (SELECT seq FROM events WHERE team_id = $1 LIMIT $2)",
    "DELETE FROM event_parts WHERE team_id = $1
     AND id IN (SELECT id FROM event_parts WHERE team_id = $1 LIMIT $2)",
    "DELETE FROM runs WHERE team_id = $1
     AND name IN (SELECT name FROM runs WHERE team_id = $1 LIMIT $2)",
    "DELETE FROM agents WHERE team_id = $1
     AND id IN (SELECT id FROM agents WHERE team_id = $1 LIMIT $2)",
    "DELETE FROM memories WHERE team_id = $1
     AND topic IN (SELECT topic FROM memories WHERE team_id = $1 LIMIT $2)",
];

impl Store {
    /// Has SQLite drop its stray copies of deleted text. Moving a row leaves one in its old page, so
    /// the file is written afresh, and then its log is emptied. Writes wait meanwhile.
    pub async fn drop_traces(&self) -> Result<()> {
        if self.is_shared() {
            return Ok(());
        }
        let _pause = self.writers.pause().await;
        sql("VACUUM").fetch_all(&self.reads).await?;
        let checkpoint = sql("PRAGMA wal_checkpoint(TRUNCATE)");
        let rows = checkpoint.fetch_all(&self.reads).await?;
        let was_blocked = row::only(&rows, |row| row.flag())?;
        if was_blocked {
            return Err(Error::LogInUse);
        }
        Ok(())
    }
}

impl Tx {
    /// Deletes the decision, with the rows of its messages.
    pub async fn delete_decision(&mut self, decision: &Decision) -> Result<()> {
        let team = decision.team();
        let number = decision.id().0;
        for text in [
            "DELETE FROM cards WHERE team_id = $1 AND number = $2",
            "DELETE FROM decisions WHERE team_id = $1 AND number = $2",
        ] {
            self.execute(sql(text).bind(team.0).bind(number)).await?;
        }
        self.delete_pairings(team, decision.id(), None).await?;
        if let Some(lineage) = decision.request().lineage() {
            // The deleted approval may have been all that kept an older one from being used again.
            let text = "
                UPDATE decisions SET gate_key = NULL
                WHERE team_id = $1 AND lineage = $2 AND number < $3 AND settled_at IS NOT NULL";
            let update = sql(text).bind(team.0).bind(lineage).bind(number);
            self.execute(update).await?;
        }
        if decision.is_open() {
            self.counters(team).await?.open_decisions -= 1;
        }
        self.announce(Change::Removed(team));
        Ok(())
    }

    /// Deletes some of the runs that were last set before the time and have no decision. Returns
    /// whether there were any.
    pub async fn delete_runs(&mut self, team: TeamId, before: Timestamp) -> Result<bool> {
        let text = "
            DELETE FROM runs WHERE team_id = $1 AND name IN (
                SELECT r.name FROM runs r WHERE r.team_id = $1 AND r.set_at < $2 AND NOT EXISTS (
                    SELECT 1 FROM decisions d WHERE d.team_id = $1 AND d.run = r.name)
                LIMIT $3)";
        let delete = sql(text).bind(team.0).bind(before).bind(ROWS_AT_ONCE);
        Ok(self.count_changed(delete).await? > 0)
    }

    /// Deletes some of the events up to `seq` that no webhook still waits for. Returns whether
    /// there were any.
    pub async fn delete_events(&mut self, team: TeamId, seq: i64) -> Result<bool> {
        let text = "
            DELETE FROM events WHERE team_id = $1 AND seq IN (
                SELECT e.seq FROM events e WHERE e.team_id = $1 AND e.seq <= $2 AND NOT EXISTS (
                    SELECT 1 FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id
                    WHERE w.team_id = $1 AND d.seq = e.seq AND d.due_at IS NOT NULL)
                ORDER BY e.seq LIMIT $3)";
        let delete = sql(text).bind(team.0).bind(seq).bind(ROWS_AT_ONCE);
        Ok(self.count_changed(delete).await? > 0)
    }

    pub async fn delete_deliveries_of_no_event(&mut self, team: TeamId) -> Result<()> {
        let text = "
            DELETE FROM deliveries
            WHERE webhook_id IN (SELECT id FROM webhooks WHERE team_id = $1) AND NOT EXISTS (
                SELECT 1 FROM events e WHERE e.team_id = $1 AND e.seq = deliveries.seq)";
        self.execute(sql(text).bind(team.0)).await
    }

    /// Deletes old webhook attempts, set-up codes and bulletins. A plan's bulletin stays, and so
    /// does a digest that is still kept up to date.
    pub async fn delete_notices(&mut self, team: TeamId, before: Timestamp) -> Result<()> {
        macro_rules! from_old_bulletins {
            () => {
                r#" FROM bulletins WHERE team_id = $1 AND created_at < $2
                    AND follows IS NULL AND content NOT LIKE '{"plan"%'"#
            };
        }
        let cards = concat!(
            "DELETE FROM cards WHERE team_id = $1 AND bulletin IN (SELECT tag",
            from_old_bulletins!(),
            ")"
        );
        let bulletins = concat!("DELETE", from_old_bulletins!());
        let attempts = "
            DELETE FROM attempts
            WHERE webhook_id IN (SELECT id FROM webhooks WHERE team_id = $1) AND made_at < $2";
        let codes = "DELETE FROM setup_codes WHERE team_id = $1 AND expires_at < $2";
        for text in [cards, bulletins, attempts, codes] {
            self.execute(sql(text).bind(team.0).bind(before)).await?;
        }
        Ok(())
    }

    /// Deletes a part of the team, and returns whether more is left. Its channels and tokens go
    /// first, so that nothing new comes in meanwhile.
    pub async fn delete_team(&mut self, team: TeamId) -> Result<bool> {
        self.save_settings(team, Default::default()).await?;
        self.announce(Change::Removed(team));
        for table in ["tokens", "setup_codes", "webhooks"] {
            self.delete_all(table, team).await?;
        }
        for text in DELETE_SOME {
            let delete = sql(text).bind(team.0).bind(ROWS_AT_ONCE);
            if self.count_changed(delete).await? > 0 {
                return Ok(true);
            }
        }
        if self.delete_unused_attachment(team, None).await? {
            return Ok(true);
        }
        for table in [
            "bulletins",
            "turns",
            "plans",
            "learnings",
            "pairings",
            "workers",
        ] {
            self.delete_all(table, team).await?;
        }
        let delete = sql("DELETE FROM teams WHERE id = $1").bind(team.0);
        self.execute(delete).await?;
        self.forget_team(team);
        Ok(false)
    }

    async fn delete_all(&mut self, table: &'static str, team: TeamId) -> Result<()> {
        let text = format!("DELETE FROM {table} WHERE team_id = $1");
        self.execute(sql(AssertSqlSafe(text)).bind(team.0)).await
    }
}
