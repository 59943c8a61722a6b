//! Agents, the decisions that they await, and standing approvals.

use super::decisions::{decision_columns, read_records, records};
use crate::{
    domain::{Agent, AgentId, TeamId, Timestamp},
    store::{
        Record, Result, Store, Tx,
        engine::{
            Sql,
            row::{self, millis},
            sql,
        },
    },
};

fn by_id(team: TeamId, id: &AgentId) -> Sql<'_> {
    let text = "SELECT agent FROM agents WHERE team_id = $1 AND id = $2";
    sql(text).bind(team.0).bind(&id.0)
}

/// Those heard from last, the latest first.
fn latest<'q>(team: TeamId, limit: u32) -> Sql<'q> {
    let text = "SELECT agent FROM agents WHERE team_id = $1 ORDER BY seen_at DESC LIMIT $2";
    sql(text).bind(team.0).bind(limit)
}

/// The agent's latest decisions that are open, or whose answers it has not picked up.
fn awaited(team: TeamId, id: &AgentId) -> Sql<'_> {
    let text = records!(
        "(SELECT * FROM decisions
          WHERE team_id = $1 AND agent = $2 AND picked_up_at IS NULL
              AND (settled_at IS NULL OR resolution IS NOT NULL)
          ORDER BY +number DESC LIMIT 200)",
        "ORDER BY +d.number"
    );
    sql(text).bind(team.0).bind(&id.0)
}

/// The latest decisions with a standing approval that has not ended, in one project or in all.
fn standing(team: TeamId, project: Option<&str>, now: Timestamp) -> Sql<'_> {
    let text = records!(
        "(SELECT * FROM decisions
          WHERE team_id = $1 AND stands_until > $2
              AND COALESCE(project, '') = COALESCE($3, project, '')
          ORDER BY +number DESC LIMIT 1000)",
        "ORDER BY +d.number"
    );
    sql(text).bind(team.0).bind(now).bind(project)
}

impl Store {
    pub async fn agent(&self, team: TeamId, id: &AgentId) -> Result<Option<Agent>> {
        let rows = by_id(team, id).fetch_few(&self.reads).await?;
        row::first(&rows, |row| row.json())
    }

    pub async fn agents(&self, team: TeamId, limit: u32) -> Result<Vec<Agent>> {
        row::each(&latest(team, limit).fetch_all(&self.reads).await?, |row| {
            row.json()
        })
    }

    /// Some of the agents, of any team, that should have checked in by now.
    pub async fn overdue_agents(&self, now: Timestamp) -> Result<Vec<(TeamId, AgentId)>> {
        let text = "SELECT team_id, id FROM agents WHERE due_at <= $1 ORDER BY due_at LIMIT 100";
        let rows = sql(text).bind(now).fetch_few(&self.reads).await?;
        row::each(&rows, |row| Ok((TeamId(row.get()?), AgentId(row.get()?))))
    }

    pub async fn awaited(&self, team: TeamId, id: &AgentId) -> Result<Vec<Record>> {
        read_records(&awaited(team, id).fetch_few(&self.reads).await?)
    }

    pub async fn standing(&self, team: TeamId, now: Timestamp) -> Result<Vec<Record>> {
        read_records(&standing(team, None, now).fetch_all(&self.reads).await?)
    }
}

impl Tx {
    /// Locks the team, and reads the agent.
    pub async fn agent(&mut self, team: TeamId, id: &AgentId) -> Result<Option<Agent>> {
        self.counters(team).await?;
        row::first(&self.read(by_id(team, id)).await?, |row| row.json())
    }

    pub async fn agents(&mut self, team: TeamId, limit: u32) -> Result<Vec<Agent>> {
        row::each(&self.read(latest(team, limit)).await?, |row| row.json())
    }

    pub async fn save_agent(&mut self, team: TeamId, agent: &Agent) -> Result<()> {
        let text = "
            INSERT INTO agents (team_id, id, seen_at, due_at, agent) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (team_id, id) DO UPDATE SET seen_at = $3, due_at = $4, agent = $5";
        let upsert = sql(text)
            .bind(team.0)
            .bind(&agent.id.0)
            .bind(agent.seen_at)
            .bind(millis(agent.due_at()))
            .bind(serde_json::to_string(agent)?);
        self.execute(upsert).await
    }

    /// Deletes a few of the agents that left before the time.
    pub async fn delete_agents(&mut self, team: TeamId, before: Timestamp) -> Result<()> {
        let text = "
            DELETE FROM agents WHERE team_id = $1 AND id IN (
                SELECT id FROM agents
                WHERE team_id = $1 AND seen_at < $2 AND due_at IS NULL LIMIT 100)";
        self.execute(sql(text).bind(team.0).bind(before)).await
    }

    pub async fn awaited(&mut self, team: TeamId, id: &AgentId) -> Result<Vec<Record>> {
        read_records(&self.read(awaited(team, id)).await?)
    }

    pub async fn standing(
        &mut self,
        team: TeamId,
        project: Option<&str>,
        now: Timestamp,
    ) -> Result<Vec<Record>> {
        read_records(&self.read(standing(team, project, now)).await?)
    }
}
