//! Learnings, and the answers that they are found in.

use std::{collections::BTreeSet, sync::Arc};

use super::decisions::{decision_columns, read_decision};
use crate::domain::{ANSWERS_READ, Decision, LAST_FEW, Learning, LearningId, TeamId, Timestamp};
use crate::store::{
    Result, Store, Tx,
    engine::{Row, Sql, row, sql},
};

fn on_theme(team: TeamId, theme: &str, since: Timestamp, limit: usize) -> Sql<'_> {
    let text = concat!(
        "SELECT",
        decision_columns!(),
        "FROM decisions d WHERE d.team_id = $1 AND d.theme = $2 AND d.settled_at >= $3
         ORDER BY d.settled_at DESC, d.number DESC LIMIT $4"
    );
    sql(text)
        .bind(team.0)
        .bind(theme)
        .bind(since.timestamp_millis())
        .bind(limit as i64)
}

/// One answer to a shared card counts once, under the first decision that it settled.
fn read_answers(rows: &[Row]) -> Result<Vec<Decision>> {
    let (mut seen, mut answers) = (BTreeSet::new(), row::each(rows, read_decision)?);
    answers.reverse();
    answers.retain(|decision| seen.insert(decision.asked_as()));
    answers.reverse();
    Ok(answers)
}

fn read_learnings(rows: &[Row]) -> Result<Vec<Learning>> {
    row::each(rows, |row| row.json())
}

impl Store {
    pub async fn learnings(&self, team: TeamId) -> Result<Vec<Learning>> {
        let query =
            sql("SELECT learning FROM learnings WHERE team_id = $1 ORDER BY number").bind(team.0);
        read_learnings(&query.fetch_all(&self.reads).await?)
    }

    /// People's latest answers on the theme, the latest first.
    pub async fn answers_on(
        &self,
        team: TeamId,
        theme: &str,
        since: Timestamp,
    ) -> Result<Vec<Decision>> {
        read_answers(
            &on_theme(team, theme, since, ANSWERS_READ)
                .fetch_all(&self.reads)
                .await?,
        )
    }
}

impl Tx {
    pub async fn answers_on(&mut self, team: TeamId, theme: &str) -> Result<Vec<Decision>> {
        read_answers(
            &self
                .read(on_theme(team, theme, Timestamp::UNIX_EPOCH, ANSWERS_READ))
                .await?,
        )
    }

    /// As `answers_on`, for the last few.
    pub async fn last_answers_on(
        &mut self,
        team: TeamId,
        theme: &str,
    ) -> Result<Arc<Vec<Decision>>> {
        let query = on_theme(team, theme, Timestamp::UNIX_EPOCH, LAST_FEW);
        read_answers(&self.read(query).await?).map(Arc::new)
    }

    pub async fn next_learning_id(&mut self, team: TeamId) -> Result<LearningId> {
        Ok(LearningId(self.counters(team).await?.last_learning + 1))
    }

    pub async fn learning(&mut self, team: TeamId, id: LearningId) -> Result<Option<Learning>> {
        self.counters(team).await?;
        let query = sql("SELECT learning FROM learnings WHERE team_id = $1 AND number = $2");
        row::first(&self.read(query.bind(team.0).bind(id.0)).await?, |row| {
            row.json()
        })
    }

    /// Those on the theme that were retired or dismissed at or after the time.
    pub async fn ended_learnings(
        &mut self,
        team: TeamId,
        theme: &str,
        since: Timestamp,
    ) -> Result<Vec<Learning>> {
        let query = sql(
            "SELECT learning FROM learnings WHERE team_id = $1 AND theme = $2 AND ended_at >= $3 ORDER BY +number",
        );
        let query = query
            .bind(team.0)
            .bind(theme)
            .bind(since.timestamp_millis());
        read_learnings(&self.read(query).await?)
    }

    pub async fn live_learnings(&mut self, team: TeamId, theme: &str) -> Result<Vec<Learning>> {
        if self.counters(team).await?.last_learning == 0 {
            return Ok(Vec::new());
        }
        let query = sql(
            "SELECT learning FROM learnings WHERE team_id = $1 AND theme = $2 AND ended_at IS NULL ORDER BY +number",
        );
        read_learnings(&self.read(query.bind(team.0).bind(theme)).await?)
    }

    pub async fn save_learning(&mut self, team: TeamId, learning: &Learning) -> Result<()> {
        let upsert =
            sql("INSERT INTO learnings (team_id, number, theme, learning, ended_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (team_id, number) DO UPDATE SET theme = $3, learning = $4, ended_at = $5");
        let theme = learning.subject.as_ref().map(|it| it.similarity_key());
        let upsert = upsert.bind(team.0).bind(learning.id.0).bind(theme);
        self.execute(
            upsert
                .bind(serde_json::to_string(learning)?)
                .bind(row::millis(
                    (!learning.is_live()).then_some(learning.updated_at),
                )),
        )
        .await?;
        let counters = self.counters(team).await?;
        counters.last_learning = counters.last_learning.max(learning.id.0);
        Ok(())
    }
}
