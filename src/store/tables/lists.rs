//! The lists of decisions that people read in chat.

use sqlx::AssertSqlSafe;

use super::decisions::{decision_columns, read_decision};
use crate::domain::{Decision, Principal, TeamId};
use crate::store::{
    Result, Store,
    engine::{row, sql},
};

macro_rules! of_team {
    ($rest:literal) => {
        concat!(
            "SELECT",
            decision_columns!(),
            "FROM decisions d WHERE d.team_id = $1 ",
            $rest
        )
    };
}

impl Store {
    pub async fn open_decisions(&self, team: TeamId) -> Result<Vec<Decision>> {
        let query = sql(of_team!("AND d.state = 'open' ORDER BY d.number")).bind(team.0);
        row::each(&query.fetch_all(&self.reads).await?, read_decision)
    }

    /// The latest settled decisions that hold all the words.
    pub async fn search(&self, team: TeamId, words: &str, limit: usize) -> Result<Vec<Decision>> {
        let literal = |word: &str| {
            word.to_lowercase()
                .replace('!', "!!")
                .replace('%', "!%")
                .replace('_', "!_")
        };
        let patterns: Vec<String> = words
            .split_whitespace()
            .map(|word| format!("%{}%", literal(word)))
            .collect();
        let clauses: String = (0..patterns.len())
            .map(|n| format!(" AND d.searchable LIKE ${} ESCAPE '!'", n + 3))
            .collect();
        let text = of_team!("AND d.settled_at IS NOT NULL {} ORDER BY d.number DESC LIMIT $2")
            .replace("{}", &clauses);
        let query = sql(AssertSqlSafe(text)).bind(team.0).bind(limit as i64);
        let query = patterns
            .into_iter()
            .fold(query, |query, pattern| query.bind(pattern));
        row::each(&query.fetch_all(&self.reads).await?, read_decision)
    }

    /// The latest first.
    pub async fn answered_by(
        &self,
        team: TeamId,
        person: &Principal,
        limit: usize,
    ) -> Result<Vec<Decision>> {
        let query = sql(of_team!(
            "AND d.answered_by = $2 ORDER BY d.settled_at DESC LIMIT $3"
        ));
        let query = query
            .bind(team.0)
            .bind(person.to_string())
            .bind(limit as i64);
        row::each(&query.fetch_all(&self.reads).await?, read_decision)
    }
}
