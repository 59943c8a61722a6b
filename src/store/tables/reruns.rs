//! The workflows that are to be run again once their decisions are answered.

use crate::{
    domain::{Decision, DecisionId, Rerun, TeamId, Timestamp},
    store::{
        Change, Result, Store, Tx,
        engine::{Sql, row, sql},
    },
};

fn of<'q>(decision: &Decision) -> Sql<'q> {
    let text = "SELECT rerun FROM reruns WHERE team_id = $1 AND number = $2";
    sql(text).bind(decision.team().0).bind(decision.id().0)
}

impl Store {
    pub async fn rerun(&self, decision: &Decision) -> Result<Option<Rerun>> {
        row::first(&of(decision).fetch_few(&self.reads).await?, |row| {
            row.json()
        })
    }

    pub async fn teams_with_reruns_due(&self) -> Result<Vec<TeamId>> {
        let query = sql("SELECT DISTINCT team_id FROM reruns WHERE due_at IS NOT NULL");
        row::each(&query.fetch_all(&self.reads).await?, |row| {
            row.get().map(TeamId)
        })
    }

    pub async fn next_rerun(&self, team: TeamId) -> Result<Option<(DecisionId, Timestamp, Rerun)>> {
        let text = "
            SELECT number, due_at, rerun FROM reruns
            WHERE team_id = $1 AND due_at IS NOT NULL ORDER BY due_at LIMIT 1";
        let rows = sql(text).bind(team.0).fetch_few(&self.reads).await?;
        row::first(&rows, |row| {
            Ok((DecisionId(row.get()?), row.time()?, row.json()?))
        })
    }
}

impl Tx {
    pub async fn rerun(&mut self, decision: &Decision) -> Result<Option<Rerun>> {
        row::first(&self.read(of(decision)).await?, |row| row.json())
    }

    pub async fn save_rerun(
        &mut self,
        decision: &Decision,
        rerun: &Rerun,
        due_at: Option<Timestamp>,
    ) -> Result<()> {
        let text = "
            INSERT INTO reruns (team_id, number, due_at, rerun) VALUES ($1, $2, $3, $4)
            ON CONFLICT (team_id, number) DO UPDATE SET due_at = $3, rerun = $4";
        let insert = sql(text)
            .bind(decision.team().0)
            .bind(decision.id().0)
            .bind(due_at)
            .bind(serde_json::to_string(rerun)?);
        self.execute(insert).await?;
        if due_at.is_some() {
            self.announce(Change::RerunDue(decision.team()));
        }
        Ok(())
    }
}
