//! The lists of decisions that people read in chat.

use sqlx::AssertSqlSafe;

use super::decisions::{decision_columns, read_decision};
use crate::{
    domain::{Decision, Principal, TeamId},
    store::{
        Result, Store,
        engine::{row, sql},
    },
};

const OF_TEAM: &str = concat!(
    "SELECT",
    decision_columns!(),
    "FROM decisions d WHERE d.team_id = $1"
);

/// A `LIKE` pattern, with `!` as its escape, for any text that holds the word.
fn containing(word: &str) -> String {
    let escaped = word
        .to_lowercase()
        .replace('!', "!!")
        .replace('%', "!%")
        .replace('_', "!_");
    format!("%{escaped}%")
}

impl Store {
    /// The latest settled decisions that hold all the words.
    pub async fn search(&self, team: TeamId, words: &str, limit: usize) -> Result<Vec<Decision>> {
        let patterns: Vec<String> = words.split_whitespace().map(containing).collect();
        let conditions: String = (3..3 + patterns.len())
            .map(|parameter| format!(" AND d.searchable LIKE ${parameter} ESCAPE '!'"))
            .collect();
        let text = format!(
            "{OF_TEAM} AND d.settled_at IS NOT NULL {conditions} ORDER BY d.number DESC LIMIT $2"
        );
        let mut query = sql(AssertSqlSafe(text)).bind(team.0).bind(limit as i64);
        for pattern in patterns {
            query = query.bind(pattern);
        }
        row::each(&query.fetch_all(&self.reads).await?, read_decision)
    }

    /// The latest first, among the team's last thousand decisions.
    pub async fn answered_by(
        &self,
        team: TeamId,
        person: &Principal,
        limit: usize,
    ) -> Result<Vec<Decision>> {
        let text = format!(
            "{OF_TEAM} AND d.number > (SELECT last_decision - 1000 FROM teams WHERE id = $1)
             AND d.answered_by = $2 ORDER BY d.settled_at DESC, d.number LIMIT $3"
        );
        let query = sql(AssertSqlSafe(text))
            .bind(team.0)
            .bind(person.to_string())
            .bind(limit as i64);
        row::each(&query.fetch_all(&self.reads).await?, read_decision)
    }
}
