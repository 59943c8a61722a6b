//! Finding among the open decisions, of which there may be very many, without reading them all.

use std::{collections::BTreeSet, time::Duration};

use super::decisions::filtered;
use crate::{
    domain::{AskerKey, Decision, DecisionId, OpenCounts, State, TeamId, Timestamp},
    store::{
        Filter, Result, Store, Tx,
        engine::{Row, Sql, row, sql},
    },
};

const BEYOND_ANY_TAP: Duration = Duration::from_mins(30);
const IDS: &str = "SELECT number {selection}";

impl Filter {
    /// All the open decisions. It is for reading their ids.
    pub fn open() -> Self {
        Self {
            state: Some(State::Open),
            limit: u32::MAX,
            ..Self::default()
        }
    }
}

/// Some of a team's open decisions, in the order of their numbers.
pub struct OpenSample {
    pub decisions: Vec<Decision>,
    /// How many more there are.
    pub unread: usize,
}

fn counts(team: TeamId) -> Sql<'static> {
    let text = "SELECT asker, COUNT(*) FROM decisions WHERE team_id = $1 AND state = 'open' GROUP BY asker";
    sql(text).bind(team.0)
}

fn read_counts(rows: &[Row]) -> Result<OpenCounts> {
    let counts = row::each(rows, |row| Ok((AskerKey(row.get()?), row.get()?)))?;
    Ok(OpenCounts(counts.into_iter().collect()))
}

fn read_ids(rows: &[Row]) -> Result<Vec<DecisionId>> {
    row::each(rows, |row| row.get().map(DecisionId))
}

impl Store {
    pub async fn open_count(&self, team: TeamId) -> Result<u32> {
        let query = sql("SELECT open_decisions FROM teams WHERE id = $1").bind(team.0);
        row::only(&query.fetch_few(&self.reads).await?, |row| row.count())
    }

    pub async fn open_counts(&self, team: TeamId) -> Result<OpenCounts> {
        read_counts(&counts(team).fetch_all(&self.reads).await?)
    }

    /// Counts no further than `most` for each asker, and hops through the index from one asker to
    /// the next. So an asker with very many open costs no more than one with `most`.
    async fn open_counts_up_to(&self, team: TeamId, most: u32) -> Result<OpenCounts> {
        // With `=` in place of BETWEEN, PostgreSQL scans the table when one asker has most of the rows.
        let text = "
            WITH RECURSIVE askers (name) AS (
                SELECT MIN(asker) FROM decisions WHERE team_id = $1 AND state = 'open'
                UNION ALL
                SELECT (SELECT MIN(asker) FROM decisions
                        WHERE team_id = $1 AND state = 'open' AND asker > askers.name)
                FROM askers WHERE name IS NOT NULL)
            SELECT name, (SELECT COUNT(*) FROM (
                SELECT 1 FROM decisions
                WHERE team_id = $1 AND state = 'open' AND asker BETWEEN askers.name AND askers.name
                ORDER BY asker, number LIMIT $2) AS counted)
            FROM askers WHERE name IS NOT NULL";
        let query = sql(text).bind(team.0).bind(most);
        read_counts(&query.fetch_all(&self.reads).await?)
    }

    pub async fn ids(&self, team: TeamId, filter: &Filter) -> Result<Vec<DecisionId>> {
        read_ids(&filtered(IDS, team, filter).fetch_all(&self.reads).await?)
    }

    /// If more than `most` are open, each asker's oldest are taken.
    pub async fn open_decisions(&self, team: TeamId, most: u32) -> Result<OpenSample> {
        let one_more = Filter {
            limit: most.saturating_add(1),
            ..Filter::open()
        };
        let mut ids = BTreeSet::from_iter(self.ids(team, &one_more).await?);
        let mut unread = 0;
        if ids.len() > most as usize {
            ids.clear();
            let counts = self.open_counts_up_to(team, most).await?;
            for (asker, count) in counts.fair_sample(most.into()) {
                let oldest = Filter {
                    asker: Some(asker.clone()),
                    limit: count as u32,
                    ..Filter::open()
                };
                ids.extend(self.ids(team, &oldest).await?);
            }
            unread = (self.open_count(team).await? as usize).saturating_sub(ids.len());
        }
        let records = self.records_numbered(team, &ids).await?;
        let decisions = records.into_iter().map(|record| record.decision);
        Ok(OpenSample {
            decisions: decisions.filter(Decision::is_open).collect(),
            unread,
        })
    }
}

impl Tx {
    pub async fn open_counts(&mut self, team: TeamId) -> Result<OpenCounts> {
        read_counts(&self.read(counts(team)).await?)
    }

    pub async fn ids(&mut self, team: TeamId, filter: &Filter) -> Result<Vec<DecisionId>> {
        read_ids(&self.read(filtered(IDS, team, filter)).await?)
    }

    /// The open decisions that may have a tap with this mark. A tap's wait is its decision's next timer.
    pub async fn tapped(
        &mut self,
        team: TeamId,
        mark: &str,
        now: Timestamp,
    ) -> Result<Vec<DecisionId>> {
        let text = "SELECT number FROM decisions WHERE due_at <= $2 AND +team_id = $1 AND trail LIKE $3 ORDER BY +number";
        let query = sql(text)
            .bind(team.0)
            .bind(now + BEYOND_ANY_TAP)
            .bind(format!("%{mark}%"));
        read_ids(&self.read(query).await?)
    }

    pub async fn open_uses_of_tools(
        &mut self,
        team: TeamId,
        filter: &Filter,
    ) -> Result<Vec<DecisionId>> {
        let text = r#"SELECT number FROM (SELECT * {selection}) d WHERE request LIKE '%"tool":{%' ORDER BY number"#;
        read_ids(&self.read(filtered(text, team, filter)).await?)
    }

    /// The latest of the run's answered decisions in the phase, the oldest first.
    pub async fn answered_in_phase(
        &mut self,
        team: TeamId,
        run: &str,
        phase: &str,
        most: u32,
    ) -> Result<Vec<DecisionId>> {
        let text = "
            SELECT number FROM decisions
            WHERE team_id = $1 AND run = $2 AND state = 'resolved' AND replace(request, $3, '') <> request
            ORDER BY number DESC LIMIT $4";
        let field = format!("\"phase\":{}", serde_json::to_string(phase)?);
        let query = sql(text).bind(team.0).bind(run).bind(field).bind(most);
        let mut ids = read_ids(&self.read(query).await?)?;
        ids.reverse();
        Ok(ids)
    }

    /// The open decisions that may mention this one. Others may be among them.
    pub async fn open_mentioning(&mut self, earlier: &Decision) -> Result<Vec<DecisionId>> {
        let text =
            "SELECT number FROM decisions WHERE team_id = $1 AND state = 'open' AND trail LIKE $2";
        let query = sql(text)
            .bind(earlier.team().0)
            .bind(format!("%\"{}\"%", earlier.id()));
        read_ids(&self.read(query).await?)
    }
}
