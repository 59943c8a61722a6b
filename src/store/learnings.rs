//! Learnings, and the answers that they are found in.

use std::collections::BTreeSet;

use super::{
    Result, Store, Tx,
    db::{Row, Sql, sql},
    decisions::{decision_columns, read_decision},
    row,
};
use crate::domain::{ANSWERS_READ, Decision, Learning, LearningId, TeamId, Timestamp};

fn on_theme(team: TeamId, theme: &str, since: Timestamp, limit: usize) -> Sql<'_> {
    let text = concat!(
        "SELECT",
        decision_columns!(),
        "FROM decisions d WHERE d.team_id = $1 AND d.theme = $2 AND d.settled_at >= $3
         ORDER BY d.settled_at DESC, d.number DESC LIMIT $4"
    );
    sql(text).bind(team.0).bind(theme).bind(since.timestamp_millis()).bind(limit as i64)
}

/// One answer to a shared card counts once, under the first decision that it settled.
fn read_answers(rows: &[Row]) -> Result<Vec<Decision>> {
    let (mut seen, mut answers) = (BTreeSet::new(), row::each(rows, read_decision)?);
    answers.reverse();
    answers.retain(|decision| seen.insert(decision.asked_as()));
    answers.reverse();
    Ok(answers)
}

impl Store {
    pub async fn learnings(&self, team: TeamId) -> Result<Vec<Learning>> {
        let query = sql("SELECT learning FROM learnings WHERE team_id = $1 ORDER BY number").bind(team.0);
        row::each(&query.fetch_all(&self.reads).await?, |row| row.json())
    }

    /// People's latest answers on the theme, the latest first.
    pub async fn answers_on(&self, team: TeamId, theme: &str, since: Timestamp) -> Result<Vec<Decision>> {
        read_answers(&on_theme(team, theme, since, ANSWERS_READ).fetch_all(&self.reads).await?)
    }
}

impl Tx {
    pub async fn answers_on(&mut self, team: TeamId, theme: &str, limit: usize) -> Result<Vec<Decision>> {
        read_answers(&self.read(on_theme(team, theme, Timestamp::UNIX_EPOCH, limit)).await?)
    }

    pub async fn next_learning_id(&mut self, team: TeamId) -> Result<LearningId> {
        Ok(LearningId(self.ledger(team).await?.last_learning + 1))
    }

    pub async fn learning(&mut self, team: TeamId, id: LearningId) -> Result<Option<Learning>> {
        self.ledger(team).await?;
        let query = sql("SELECT learning FROM learnings WHERE team_id = $1 AND number = $2");
        row::first(&self.read(query.bind(team.0).bind(id.0)).await?, |row| row.json())
    }

    /// Those on the theme that were retired or dismissed at or after the time.
    pub async fn ended_learnings(
        &mut self,
        team: TeamId,
        theme: &str,
        since: Option<Timestamp>,
    ) -> Result<Vec<Learning>> {
        let query = sql("SELECT learning FROM learnings WHERE team_id = $1 AND theme = $2 AND ended_at >= $3");
        row::each(&self.read(query.bind(team.0).bind(theme).bind(row::millis(since))).await?, |row| row.json())
    }

    pub async fn live_learnings(&mut self, team: TeamId, theme: &str) -> Result<Vec<Learning>> {
        if self.ledger(team).await?.last_learning == 0 {
            return Ok(Vec::new());
        }
        let query = sql(
            "SELECT learning FROM learnings WHERE team_id = $1 AND theme = $2 AND ended_at IS NULL ORDER BY +number",
        );
        row::each(&self.read(query.bind(team.0).bind(theme)).await?, |row| row.json())
    }

    pub async fn save_learning(&mut self, team: TeamId, learning: &Learning) -> Result<()> {
        let upsert =
            sql("INSERT INTO learnings (team_id, number, theme, learning, ended_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (team_id, number) DO UPDATE SET theme = $3, learning = $4, ended_at = $5");
        let upsert = upsert.bind(team.0).bind(learning.id.0).bind(learning.subject.as_ref().map(|it| it.theme()));
        self.execute(
            upsert
                .bind(serde_json::to_string(learning)?)
                .bind(row::millis((!learning.is_live()).then_some(learning.updated_at))),
        )
        .await?;
        let ledger = self.ledger(team).await?;
        ledger.last_learning = ledger.last_learning.max(learning.id.0);
        Ok(())
    }
}
