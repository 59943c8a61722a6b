//! The workers that listen for plans' jobs.

use crate::{
    domain::{TeamId, Timestamp, plans::WorkerOffer},
    store::{
        Result, Store, Tx,
        engine::{row, sql},
    },
};

impl Store {
    /// Those of the queue that have asked for work since the time.
    pub async fn workers(
        &self,
        team: TeamId,
        queue: &str,
        since: Timestamp,
    ) -> Result<Vec<WorkerOffer>> {
        let text = "SELECT name, variables FROM workers WHERE team_id = $1 AND queue = $2 AND seen_at >= $3 ORDER BY name LIMIT 5";
        let query = sql(text).bind(team.0).bind(queue).bind(since);
        row::each(&query.fetch_few(&self.reads).await?, |row| {
            Ok(WorkerOffer {
                name: row.get()?,
                variables: row.json()?,
            })
        })
    }
}

impl Tx {
    /// Also forgets the team's workers that were last seen before `since`.
    pub async fn save_worker(
        &mut self,
        team: TeamId,
        queue: &str,
        worker: &WorkerOffer,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<()> {
        self.execute(
            sql("DELETE FROM workers WHERE team_id = $1 AND seen_at < $2")
                .bind(team.0)
                .bind(since),
        )
        .await?;
        let text = "
            INSERT INTO workers (team_id, queue, name, variables, seen_at) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (team_id, queue, name) DO UPDATE SET variables = $4, seen_at = $5";
        let variables = serde_json::to_string(&worker.variables)?;
        self.execute(
            sql(text)
                .bind(team.0)
                .bind(queue)
                .bind(&worker.name)
                .bind(variables)
                .bind(now),
        )
        .await
    }
}
