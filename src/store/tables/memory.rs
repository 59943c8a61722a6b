//! Runs, and remembered answers.

use sqlx::AssertSqlSafe;

use crate::domain::{Memory, Run, Scope, Slot, TeamId, Timestamp};
use crate::store::{
    Result, Store, Tx,
    engine::{Sql, row, sql},
};

fn run_named(team: TeamId, name: &str) -> Sql<'_> {
    sql("SELECT run FROM runs WHERE team_id = $1 AND name = $2")
        .bind(team.0)
        .bind(name)
}

/// A topic, a scope and a run or project, each of which may be left open.
pub type Selection<'a> = (Option<&'a str>, Option<Scope>, Option<&'a str>);

/// Only a plain equality lets the query use the primary key.
fn select<'q>(
    (before, after): (&str, &str),
    team: TeamId,
    (topic, scope, within): Selection<'q>,
) -> Sql<'q> {
    let scope = scope.map(Scope::as_str);
    let conditions = [("topic", topic), ("scope", scope), ("place", within)]
        .into_iter()
        .zip(2..)
        .map(|((column, wanted), n)| match wanted {
            Some(_) => format!(" AND {column} = ${n}"),
            None => format!(" AND {column} = COALESCE(${n}, {column})"),
        });
    let text = format!(
        "{before} FROM memories WHERE team_id = $1{} {after}",
        String::from_iter(conditions)
    );
    sql(AssertSqlSafe(text))
        .bind(team.0)
        .bind(topic)
        .bind(scope)
        .bind(within)
}

fn at<'q>(text: &'static str, team: TeamId, slot: &'q Slot) -> Sql<'q> {
    sql(text)
        .bind(team.0)
        .bind(&slot.key)
        .bind(slot.scope.as_str())
        .bind(&slot.within)
}

impl Store {
    pub async fn run(&self, team: TeamId, name: &str) -> Result<Option<Run>> {
        row::first(
            &run_named(team, name).fetch_all(&self.reads).await?,
            |row| row.json(),
        )
    }

    /// The widest first, and then the latest.
    pub async fn memories(
        &self,
        team: TeamId,
        selection: Selection<'_>,
        limit: u32,
    ) -> Result<Vec<Memory>> {
        let text = (
            "SELECT memory",
            "ORDER BY scope = 'run', scope = 'project', kept_at DESC LIMIT $5",
        );
        row::each(
            &select(text, team, selection)
                .bind(i64::from(limit))
                .fetch_all(&self.reads)
                .await?,
            |row| row.json(),
        )
    }
}

impl Tx {
    pub async fn run(&mut self, team: TeamId, name: Option<&str>) -> Result<Option<Run>> {
        let Some(name) = name else { return Ok(None) };
        self.counters(team).await?;
        row::first(&self.read(run_named(team, name)).await?, |row| row.json())
    }

    pub async fn save_run(&mut self, team: TeamId, run: &Run) -> Result<()> {
        let upsert = sql(
            "INSERT INTO runs (team_id, name, run, set_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (team_id, name) DO UPDATE SET run = $3, set_at = $4",
        );
        self.execute(
            upsert
                .bind(team.0)
                .bind(&run.name)
                .bind(serde_json::to_string(run)?)
                .bind(row::millis(run.set_at)),
        )
        .await
    }

    /// What one topic's slots hold, the narrowest first.
    pub async fn memories(&mut self, team: TeamId, slots: &[Slot]) -> Result<Vec<Memory>> {
        let has_any = self.counters(team).await?.has_memories;
        let Some(first) = slots.first().filter(|_| has_any) else {
            return Ok(Vec::new());
        };
        let place = |scope: Scope| {
            slots
                .iter()
                .find(|slot| slot.scope == scope)
                .map(|slot| slot.within.as_str())
        };
        let query = sql(
            "SELECT CAST(1 AS BIGINT), memory FROM memories WHERE team_id = $1 AND topic = $2 AND scope = 'run' AND place = $3
             UNION ALL SELECT 2, memory FROM memories WHERE team_id = $1 AND topic = $2 AND scope = 'project' AND place = $4
             UNION ALL SELECT 3, memory FROM memories WHERE team_id = $1 AND topic = $2 AND scope = 'team' AND place = $5
             ORDER BY 1",
        );
        let query = query
            .bind(team.0)
            .bind(&first.key)
            .bind(place(Scope::Run))
            .bind(place(Scope::Project));
        row::each(&self.read(query.bind(place(Scope::Team))).await?, |row| {
            row.count().and_then(|_| row.json())
        })
    }

    pub async fn remember(&mut self, team: TeamId, memory: &Memory, now: Timestamp) -> Result<()> {
        self.counters(team).await?.has_memories = true;
        let text =
            "INSERT INTO memories (team_id, topic, scope, place, kept_at, memory) VALUES ($1, $2, $3, $4, $5, $6)
                   ON CONFLICT (team_id, topic, scope, place) DO UPDATE SET kept_at = $5, memory = $6";
        self.execute(
            at(text, team, &memory.slot)
                .bind(now.timestamp_millis())
                .bind(serde_json::to_string(memory)?),
        )
        .await
    }

    pub async fn clear_slot(&mut self, team: TeamId, slot: &Slot) -> Result<()> {
        let text =
            "DELETE FROM memories WHERE team_id = $1 AND topic = $2 AND scope = $3 AND place = $4";
        self.execute(at(text, team, slot)).await
    }

    /// Returns what was forgotten.
    pub async fn forget(&mut self, team: TeamId, selection: Selection<'_>) -> Result<Vec<Memory>> {
        row::each(
            &self
                .returning(select(("DELETE", "RETURNING memory"), team, selection))
                .await?,
            |row| row.json(),
        )
    }
}
