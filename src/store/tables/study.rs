//! What is derived from an answer after its commit: its search text, and its place among the
//! answers that teach. The team's row lists the decisions for which that is still to be done.

use crate::{
    domain::{Decision, DecisionId, Subject, TeamId},
    store::{
        Change, Result, Store, Tx,
        engine::{row, sql},
    },
};

/// A decision, and whether its answer is to be learned from.
pub type Unstudied = (DecisionId, bool);

impl Store {
    pub async fn teams_with_unstudied(&self) -> Result<Vec<TeamId>> {
        let query = sql("SELECT id FROM teams WHERE unstudied IS NOT NULL");
        row::each(&query.fetch_all(&self.reads).await?, |row| {
            row.get().map(TeamId)
        })
    }

    pub async fn has_unstudied(&self, team: TeamId) -> Result<bool> {
        let query = sql("SELECT id FROM teams WHERE id = $1 AND unstudied IS NOT NULL");
        Ok(!query.bind(team.0).fetch_few(&self.reads).await?.is_empty())
    }
}

impl Tx {
    /// Returns how many wait now.
    pub async fn add_unstudied(&mut self, team: TeamId, item: Unstudied) -> Result<usize> {
        let unstudied = &mut self.counters(team).await?.unstudied;
        unstudied.push(item);
        let count = unstudied.len();
        if count == 1 {
            self.announce(Change::Unstudied(team));
        }
        Ok(count)
    }

    pub async fn take_unstudied(&mut self, team: TeamId) -> Result<Vec<Unstudied>> {
        Ok(std::mem::take(&mut self.counters(team).await?.unstudied))
    }

    pub async fn save_derived(&mut self, decision: &Decision) -> Result<()> {
        let searchable = (!decision.is_open()).then(|| decision.searchable());
        let similarity_key = decision
            .lesson()
            .map(|_| Subject::of(decision.request()).similarity_key());
        let text =
            "UPDATE decisions SET searchable = $3, theme = $4 WHERE team_id = $1 AND number = $2";
        let update = sql(text)
            .bind(decision.team().0)
            .bind(decision.id().0)
            .bind(searchable)
            .bind(similarity_key);
        self.execute(update).await
    }
}
