//! How far a team's new settings have got through its open decisions.

use serde::{Deserialize, Serialize};

use crate::{
    domain::{DecisionId, Settings, TeamId},
    store::{
        Change, Result, Store, Tx,
        engine::{row, sql},
    },
};

#[derive(Serialize, Deserialize)]
pub struct Adoption {
    /// The settings that the remaining decisions still follow.
    pub old: Settings,
    /// The last decision that follows the new ones.
    pub reached: Option<DecisionId>,
}

impl Store {
    pub async fn teams_adopting(&self) -> Result<Vec<TeamId>> {
        let query = sql("SELECT id FROM teams WHERE adoption IS NOT NULL");
        row::each(&query.fetch_all(&self.reads).await?, |row| {
            row.get().map(TeamId)
        })
    }
}

impl Tx {
    pub async fn is_adopting(&mut self, team: TeamId) -> Result<bool> {
        Ok(self.counters(team).await?.is_adopting)
    }

    pub async fn adoption(&mut self, team: TeamId) -> Result<Option<Adoption>> {
        let query = sql("SELECT adoption FROM teams WHERE id = $1").bind(team.0);
        let adoption = row::only(&self.read(query).await?, |row| row.maybe_json())?;
        // The row has the last word, so that no write is held back for a change that it lacks.
        self.counters(team).await?.is_adopting = adoption.is_some();
        Ok(adoption)
    }

    /// With None, records that all the open decisions follow the team's settings.
    pub async fn save_adoption(&mut self, team: TeamId, adoption: Option<&Adoption>) -> Result<()> {
        let json = adoption.map(serde_json::to_string).transpose()?;
        let update = sql("UPDATE teams SET adoption = $2 WHERE id = $1");
        self.execute(update.bind(team.0).bind(json)).await?;
        match (self.is_adopting(team).await?, adoption.is_some()) {
            (false, true) => self.announce(Change::Adopting(team)),
            // Its deadlines were passed over meanwhile.
            (true, false) => self.announce(Change::Deadlines),
            _ => {}
        }
        self.counters(team).await?.is_adopting = adoption.is_some();
        Ok(())
    }
}
