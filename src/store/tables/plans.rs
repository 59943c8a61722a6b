//! Plans, their turns, and each team's use of models.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    domain::{
        TeamId, Timestamp,
        plans::{Plan, PlanId, Stage, Turn},
    },
    store::{
        Change, Result, Store, Tx,
        engine::{
            Sql,
            row::{self, Columns},
            sql,
        },
    },
};

/// A plan together with its private fields, which it leaves out of its own JSON.
#[derive(Serialize, Deserialize)]
struct Stored<P> {
    team_id: TeamId,
    tag: String,
    heard: BTreeMap<String, Timestamp>,
    #[serde(flatten)]
    plan: P,
}

pub(super) fn plan_from_json(json: &str) -> serde_json::Result<Plan> {
    let stored: Stored<Plan> = serde_json::from_str(json)?;
    Ok(Plan {
        team_id: stored.team_id,
        tag: stored.tag,
        heard: stored.heard,
        ..stored.plan
    })
}

pub(super) fn plan_to_json(plan: &Plan) -> serde_json::Result<String> {
    let stored = Stored {
        team_id: plan.team_id,
        tag: plan.tag.clone(),
        heard: plan.heard.clone(),
        plan,
    };
    serde_json::to_string(&stored)
}

fn read_plan(row: &mut Columns) -> Result<Plan> {
    Ok(plan_from_json(row.get()?)?)
}

fn by_id(team: TeamId, id: PlanId) -> Sql<'static> {
    let text = "SELECT plan FROM plans WHERE team_id = $1 AND number = $2";
    sql(text).bind(team.0).bind(id.0)
}

impl Store {
    pub async fn plan(&self, team: TeamId, id: PlanId) -> Result<Option<Plan>> {
        row::first(&by_id(team, id).fetch_all(&self.reads).await?, read_plan)
    }

    /// The latest first.
    pub async fn plans(&self, team: TeamId, limit: u32) -> Result<Vec<Plan>> {
        let text = "SELECT plan FROM plans WHERE team_id = $1 ORDER BY number DESC LIMIT $2";
        let query = sql(text).bind(team.0).bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, read_plan)
    }

    /// The plans, of any team, that wait for a turn or for a scheduled launch.
    pub async fn busy_plans(&self) -> Result<Vec<(TeamId, PlanId)>> {
        let query = sql("SELECT team_id, number FROM plans WHERE due_at IS NOT NULL");
        let rows = query.fetch_all(&self.reads).await?;
        row::each(&rows, |row| Ok((TeamId(row.get()?), PlanId(row.get()?))))
    }

    pub async fn turns(&self, plan: &Plan, after: u32, limit: u32) -> Result<Vec<Turn>> {
        let text = "
            SELECT turn FROM turns
            WHERE team_id = $1 AND plan = $2 AND number > $3 ORDER BY number LIMIT $4";
        let query = sql(text)
            .bind(plan.team_id.0)
            .bind(plan.id.0)
            .bind(after)
            .bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, |row| row.json())
    }
}

impl Tx {
    /// Locks the team, and reads the plan.
    pub async fn plan(&mut self, team: TeamId, id: PlanId) -> Result<Option<Plan>> {
        self.counters(team).await?;
        row::first(&self.read(by_id(team, id)).await?, read_plan)
    }

    pub async fn unlaunched_plans(&mut self, team: TeamId) -> Result<Vec<Plan>> {
        let query = sql("SELECT plan FROM plans WHERE team_id = $1").bind(team.0);
        let mut plans = row::each(&self.read(query).await?, read_plan)?;
        plans.retain(|plan| plan.state != Stage::Launched);
        Ok(plans)
    }

    /// Those with a job that has not ended, the oldest first.
    pub async fn plans_in_queue(&mut self, team: TeamId, queue: &str) -> Result<Vec<Plan>> {
        let query = sql("SELECT plan FROM plans WHERE team_id = $1 AND queue = $2 ORDER BY number");
        row::each(&self.read(query.bind(team.0).bind(queue)).await?, read_plan)
    }

    pub async fn next_plan_id(&mut self, team: TeamId) -> Result<PlanId> {
        self.counters(team).await?;
        let query = sql("SELECT COALESCE(MAX(number), 0) + 1 FROM plans WHERE team_id = $1");
        let rows = self.read(query.bind(team.0)).await?;
        row::only(&rows, |row| row.get().map(PlanId))
    }

    pub async fn save_plan(&mut self, plan: &Plan) -> Result<()> {
        let text = "
            INSERT INTO plans (team_id, number, due_at, plan, queue) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (team_id, number) DO UPDATE SET due_at = $3, plan = $4, queue = $5";
        let upsert = sql(text)
            .bind(plan.team_id.0)
            .bind(plan.id.0)
            .bind(plan.due_at())
            .bind(plan_to_json(plan)?)
            .bind(plan.queue());
        self.execute(upsert).await?;
        self.announce(Change::Plan(plan.team_id, plan.id));
        Ok(())
    }

    pub async fn insert_turn(&mut self, plan: &Plan, turn: &Turn) -> Result<()> {
        let text = "INSERT INTO turns (team_id, plan, number, turn) VALUES ($1, $2, $3, $4)";
        let insert = sql(text)
            .bind(plan.team_id.0)
            .bind(plan.id.0)
            .bind(turn.number)
            .bind(serde_json::to_string(turn)?);
        self.execute(insert).await
    }

    /// Counts one model call on the day, unless `cap` have been made. Returns whether it did.
    pub async fn spend_call(&mut self, team: TeamId, day: &str, cap: u32) -> Result<bool> {
        let text = "
            UPDATE teams SET model_day = $2,
                model_calls = CASE WHEN model_day = $2 THEN model_calls + 1 ELSE 1 END
            WHERE id = $1 AND (model_day IS DISTINCT FROM $2 OR model_calls < $3)";
        let update = sql(text).bind(team.0).bind(day).bind(cap);
        Ok(self.count_changed(update).await? > 0)
    }
}
