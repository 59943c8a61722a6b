//! Runs.

use super::memory_rows::StoredRun;
use crate::{
    domain::{Run, TeamId},
    store::{
        Result, Store, Tx,
        engine::{
            Sql,
            row::{self, Columns},
            sql,
        },
    },
};

fn by_name(team: TeamId, name: &str) -> Sql<'_> {
    let text = "SELECT run FROM runs WHERE team_id = $1 AND name = $2";
    sql(text).bind(team.0).bind(name)
}

fn read_run(row: &mut Columns) -> Result<Run> {
    Ok(row.json::<StoredRun>()?.into())
}

impl Store {
    pub async fn run(&self, team: TeamId, name: &str) -> Result<Option<Run>> {
        let rows = by_name(team, name).fetch_few(&self.reads).await?;
        row::first(&rows, read_run)
    }
}

impl Tx {
    /// Locks the team, and reads the run, if one is named.
    pub async fn run(&mut self, team: TeamId, name: Option<&str>) -> Result<Option<Run>> {
        let Some(name) = name else {
            return Ok(None);
        };
        self.counters(team).await?;
        row::first(&self.read(by_name(team, name)).await?, read_run)
    }

    pub async fn save_run(&mut self, team: TeamId, run: &Run) -> Result<()> {
        let text = "
            INSERT INTO runs (team_id, name, run, set_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (team_id, name) DO UPDATE SET run = $3, set_at = $4";
        let upsert = sql(text)
            .bind(team.0)
            .bind(&run.name)
            .bind(serde_json::to_string(&StoredRun::from(run.clone()))?)
            .bind(run.set_at);
        self.execute(upsert).await
    }
}
