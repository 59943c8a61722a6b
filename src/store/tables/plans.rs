//! Plans, their turns, and each team's use of models.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::{
    ChannelRef, Platform, TeamId, Timestamp,
    plans::{Plan, PlanId, Stage, Turn},
};
use crate::store::{
    Change, Result, Store, Tx,
    engine::{
        Sql,
        row::{self, millis},
        sql,
    },
};

#[derive(Serialize, Deserialize)]
struct Stored<P> {
    team_id: TeamId,
    tag: String,
    heard: BTreeMap<String, Timestamp>,
    #[serde(flatten)]
    plan: P,
}

fn read_plan(row: &mut row::Columns) -> Result<Plan> {
    let Stored::<Plan> {
        team_id,
        tag,
        heard,
        plan,
    } = row.json()?;
    Ok(Plan {
        team_id,
        tag,
        heard,
        ..plan
    })
}

fn by_id<'q>(team: TeamId, id: PlanId) -> Sql<'q> {
    sql("SELECT plan FROM plans WHERE team_id = $1 AND number = $2")
        .bind(team.0)
        .bind(id.0)
}

impl Store {
    pub async fn plan(&self, team: TeamId, id: PlanId) -> Result<Option<Plan>> {
        row::first(&by_id(team, id).fetch_all(&self.reads).await?, read_plan)
    }

    /// The latest first.
    pub async fn plans(&self, team: TeamId, limit: u32) -> Result<Vec<Plan>> {
        let query = sql("SELECT plan FROM plans WHERE team_id = $1 ORDER BY number DESC LIMIT $2");
        row::each(
            &query
                .bind(team.0)
                .bind(i64::from(limit))
                .fetch_all(&self.reads)
                .await?,
            read_plan,
        )
    }

    pub async fn busy_plans(&self) -> Result<Vec<(TeamId, PlanId)>> {
        let query = sql("SELECT team_id, number FROM plans WHERE due_at IS NOT NULL");
        row::each(&query.fetch_all(&self.reads).await?, |row| {
            Ok((TeamId(row.get()?), PlanId(row.get()?)))
        })
    }

    pub async fn turns(&self, plan: &Plan, after: u32, limit: u32) -> Result<Vec<Turn>> {
        let query = sql(
            "SELECT turn FROM turns WHERE team_id = $1 AND plan = $2 AND number > $3 ORDER BY number LIMIT $4",
        );
        let query = query
            .bind(plan.team_id.0)
            .bind(plan.id.0)
            .bind(i64::from(after))
            .bind(i64::from(limit));
        row::each(&query.fetch_all(&self.reads).await?, |row| row.json())
    }

    /// The bulletins whose messages have this id, each with its team and its seat.
    pub async fn thread_roots(
        &self,
        platform: Platform,
        message: &str,
    ) -> Result<Vec<(TeamId, String, ChannelRef)>> {
        let query = sql(
            "SELECT team_id, bulletin, channel, workspace FROM cards WHERE bulletin IS NOT NULL AND message = $1 AND part = 'card'",
        );
        let root = |row: &mut row::Columns| {
            Ok((
                TeamId(row.get()?),
                row.get()?,
                ChannelRef {
                    channel: row.word()?,
                    workspace: row.get()?,
                },
            ))
        };
        let mut roots = row::each(&query.bind(message).fetch_all(&self.reads).await?, root)?;
        roots.retain(|(.., seat)| seat.channel.platform == platform);
        Ok(roots)
    }
}

impl Tx {
    pub async fn plan(&mut self, team: TeamId, id: PlanId) -> Result<Option<Plan>> {
        self.counters(team).await?;
        row::first(&self.read(by_id(team, id)).await?, read_plan)
    }

    pub async fn unlaunched_plans(&mut self, team: TeamId) -> Result<Vec<Plan>> {
        let query = sql("SELECT plan FROM plans WHERE team_id = $1").bind(team.0);
        let mut plans: Vec<Plan> = row::each(&self.read(query).await?, read_plan)?;
        plans.retain(|plan| plan.state != Stage::Launched);
        Ok(plans)
    }

    pub async fn next_plan_id(&mut self, team: TeamId) -> Result<PlanId> {
        self.counters(team).await?;
        let query =
            sql("SELECT COALESCE(MAX(number), 0) + 1 FROM plans WHERE team_id = $1").bind(team.0);
        row::only(&self.read(query).await?, |row| row.get().map(PlanId))
    }

    pub async fn save_plan(&mut self, plan: &Plan) -> Result<()> {
        let upsert = sql(
            "INSERT INTO plans (team_id, number, due_at, plan) VALUES ($1, $2, $3, $4)
             ON CONFLICT (team_id, number) DO UPDATE SET due_at = $3, plan = $4",
        );
        let stored = Stored {
            team_id: plan.team_id,
            tag: plan.tag.clone(),
            heard: plan.heard.clone(),
            plan,
        };
        self.announce(Change::Plan(plan.team_id, plan.id));
        self.execute(
            upsert
                .bind(plan.team_id.0)
                .bind(plan.id.0)
                .bind(millis(plan.due_at()))
                .bind(serde_json::to_string(&stored)?),
        )
        .await
    }

    pub async fn insert_turn(&mut self, plan: &Plan, turn: &Turn) -> Result<()> {
        let insert = sql("INSERT INTO turns (team_id, plan, number, turn) VALUES ($1, $2, $3, $4)");
        self.execute(
            insert
                .bind(plan.team_id.0)
                .bind(plan.id.0)
                .bind(i64::from(turn.number))
                .bind(serde_json::to_string(turn)?),
        )
        .await
    }

    /// Counts one model call on the day, unless `cap` have been made. Returns whether it was counted.
    pub async fn spend_call(&mut self, team: TeamId, day: &str, cap: u32) -> Result<bool> {
        let update = sql(
            "UPDATE teams SET model_calls = CASE WHEN model_day = $2 THEN model_calls + 1 ELSE 1 END, model_day = $2
             WHERE id = $1 AND (model_day IS DISTINCT FROM $2 OR model_calls < $3)",
        );
        Ok(self
            .count_changed(update.bind(team.0).bind(day).bind(i64::from(cap)))
            .await?
            > 0)
    }
}
