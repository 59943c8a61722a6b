//! Learnings, and the answers that they are found in.
//!
//! Both are looked up by their similarity key, whose column is named `theme`.

use std::collections::BTreeSet;

use super::{decision_rows::read_sound_decisions, decisions::decision_columns};
use crate::{
    domain::{ANSWERS_READ, Decision, LAST_FEW, Learning, LearningId, Subject, TeamId, Timestamp},
    store::{
        Result, Store, Tx,
        engine::{Row, Sql, row, sql},
    },
};

fn latest_answers(team: TeamId, similarity_key: &str, since: Timestamp, limit: usize) -> Sql<'_> {
    let text = concat!(
        "SELECT",
        decision_columns!(),
        "FROM decisions d WHERE d.team_id = $1 AND d.theme = $2 AND d.settled_at >= $3
         ORDER BY d.settled_at DESC, d.number DESC LIMIT $4"
    );
    sql(text)
        .bind(team.0)
        .bind(similarity_key)
        .bind(since)
        .bind(limit as i64)
}

/// One answer to a shared card counts once, under the first decision that it settled.
fn read_answers(latest_first: &[Row]) -> Result<Vec<Decision>> {
    let mut answers = read_sound_decisions(latest_first)?;
    let mut seen = BTreeSet::new();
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
        let query = sql("SELECT learning FROM learnings WHERE team_id = $1 ORDER BY number");
        read_learnings(&query.bind(team.0).fetch_all(&self.reads).await?)
    }

    /// People's latest answers under the key, the latest first.
    pub async fn answers_on(
        &self,
        team: TeamId,
        similarity_key: &str,
        since: Timestamp,
    ) -> Result<Vec<Decision>> {
        let query = latest_answers(team, similarity_key, since, ANSWERS_READ);
        read_answers(&query.fetch_all(&self.reads).await?)
    }
}

impl Tx {
    /// People's latest answers under the key, the latest first.
    pub async fn answers_on(
        &mut self,
        team: TeamId,
        similarity_key: &str,
    ) -> Result<Vec<Decision>> {
        let query = latest_answers(team, similarity_key, Timestamp::UNIX_EPOCH, ANSWERS_READ);
        read_answers(&self.read(query).await?)
    }

    /// As `answers_on`, for only the last few.
    pub async fn last_answers_on(
        &mut self,
        team: TeamId,
        similarity_key: &str,
    ) -> Result<Vec<Decision>> {
        let query = latest_answers(team, similarity_key, Timestamp::UNIX_EPOCH, LAST_FEW);
        read_answers(&self.read(query).await?)
    }

    pub async fn next_learning_id(&mut self, team: TeamId) -> Result<LearningId> {
        Ok(LearningId(self.counters(team).await?.last_learning + 1))
    }

    /// Locks the team, and reads the learning.
    pub async fn learning(&mut self, team: TeamId, id: LearningId) -> Result<Option<Learning>> {
        self.counters(team).await?;
        let query = sql("SELECT learning FROM learnings WHERE team_id = $1 AND number = $2");
        let rows = self.read(query.bind(team.0).bind(id.0)).await?;
        row::first(&rows, |row| row.json())
    }

    /// The learnings under the key that were retired or dismissed at or after the time.
    pub async fn ended_learnings(
        &mut self,
        team: TeamId,
        similarity_key: &str,
        since: Timestamp,
    ) -> Result<Vec<Learning>> {
        // The plus sign keeps SQLite from scanning the whole team to spare itself a sort.
        let text = "
            SELECT learning FROM learnings
            WHERE team_id = $1 AND theme = $2 AND ended_at >= $3 ORDER BY +number";
        let query = sql(text).bind(team.0).bind(similarity_key).bind(since);
        read_learnings(&self.read(query).await?)
    }

    pub async fn live_learnings(
        &mut self,
        team: TeamId,
        similarity_key: &str,
    ) -> Result<Vec<Learning>> {
        if self.counters(team).await?.last_learning == 0 {
            return Ok(Vec::new());
        }
        let text = "
            SELECT learning FROM learnings
            WHERE team_id = $1 AND theme = $2 AND ended_at IS NULL ORDER BY +number";
        let query = sql(text).bind(team.0).bind(similarity_key);
        read_learnings(&self.read(query).await?)
    }

    pub async fn save_learning(&mut self, team: TeamId, learning: &Learning) -> Result<()> {
        let ended_at = if learning.is_live() {
            None
        } else {
            Some(learning.updated_at)
        };
        let text = "
            INSERT INTO learnings (team_id, number, theme, learning, ended_at)
            VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (team_id, number) DO UPDATE SET theme = $3, learning = $4, ended_at = $5";
        let upsert = sql(text)
            .bind(team.0)
            .bind(learning.id.0)
            .bind(learning.subject.as_ref().map(Subject::similarity_key))
            .bind(serde_json::to_string(learning)?)
            .bind(ended_at);
        self.execute(upsert).await?;
        let counters = self.counters(team).await?;
        counters.last_learning = counters.last_learning.max(learning.id.0);
        Ok(())
    }
}
