//! The long parts of a decision, which are stored once however many of its events hold them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{
    domain::{Decision, Erase, Erasure, PastRound, Remark, Request, TeamId, fingerprint},
    store::{
        Result, Store, Tx,
        engine::{row, sql},
    },
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventPart {
    Request(Box<Request>),
    /// Its request is the part before it.
    Round(Box<PastRound>),
    Remark(Remark),
}

impl Erase for EventPart {
    fn erase(&mut self, erasure: &Erasure) {
        match self {
            Self::Request(_) => {}
            Self::Round(round) => round.erase(erasure),
            Self::Remark(remark) => remark.erase(erasure),
        }
    }
}

impl Store {
    pub async fn event_part(&self, team: TeamId, id: &str) -> Result<Option<EventPart>> {
        let query = sql("SELECT part FROM event_parts WHERE team_id = $1 AND id = $2");
        let rows = query.bind(team.0).bind(id).fetch_few(&self.reads).await?;
        row::first(&rows, |row| row.json())
    }
}

impl Tx {
    /// Stores those that are new, and returns the ids of all.
    pub async fn save_event_parts(
        &mut self,
        decision: &Decision,
        parts: Vec<EventPart>,
    ) -> Result<Vec<String>> {
        let (team, number) = (decision.team().0, decision.id().0);
        let query = sql("SELECT id FROM event_parts WHERE team_id = $1 AND number = $2");
        let rows = self.read(query.bind(team).bind(number)).await?;
        let mut stored: HashSet<String> = HashSet::from_iter(row::each(&rows, |row| row.get())?);
        let mut ids = Vec::new();
        for part in parts {
            let id = fingerprint(&(number, &part));
            if stored.insert(id.clone()) {
                let text =
                    "INSERT INTO event_parts (team_id, id, number, part) VALUES ($1, $2, $3, $4)";
                let json = serde_json::to_string(&part)?;
                self.execute(sql(text).bind(team).bind(&id).bind(number).bind(json))
                    .await?;
            }
            ids.push(id);
        }
        Ok(ids)
    }

    /// Deletes the parts of the decisions that are gone, and of which no event is left.
    pub async fn delete_unused_event_parts(&mut self, team: TeamId) -> Result<()> {
        let text = "
            DELETE FROM event_parts WHERE team_id = $1 AND CASE
                WHEN EXISTS (SELECT 1 FROM decisions d WHERE d.team_id = $1 AND d.number = event_parts.number)
                THEN FALSE
                ELSE number NOT IN (SELECT number FROM events WHERE team_id = $1 AND parts IS NOT NULL) END";
        self.execute(sql(text).bind(team.0)).await
    }
}
