//! The decisions among which precedents are sought, and people's pairings.

use super::{decision_rows::read_sound_decisions, decisions::decision_columns};
use crate::{
    domain::{Decision, DecisionId, Pairing, Side, TeamId, Timestamp},
    store::{
        Result, Store, Tx,
        engine::{
            Sql,
            row::{self, Columns},
            sql,
        },
    },
};

/// The latest `$2` choices of team `$1` that are open, or hold a person's answer.
macro_rules! candidates {
    ($place:literal) => {
        concat!(
            "SELECT",
            decision_columns!(),
            "FROM decisions d WHERE d.team_id = $1 AND ",
            $place,
            r#" AND (d.settled_at IS NULL OR d.answered_by IS NOT NULL
                    OR d.resolution LIKE '%"source":"precedent"%')
                AND d.request NOT LIKE '%"kind":"approval"%'
            ORDER BY d.number DESC LIMIT $2"#
        )
    };
}

macro_rules! pairings {
    ($rest:literal) => {
        concat!(
            "SELECT first_key, first_number, second_key, second_number, is_same, made_by, made_at
             FROM pairings WHERE team_id = $1 ",
            $rest
        )
    };
}

fn read_pairing(row: &mut Columns) -> Result<Pairing> {
    Ok(Pairing {
        sides: [read_side(row)?, read_side(row)?],
        is_same: row.flag()?,
        by: row.get()?,
        at: row.time()?,
    })
}

fn read_side(row: &mut Columns) -> Result<Side> {
    Ok(Side {
        key: row.get()?,
        decision: DecisionId(row.get()?),
    })
}

fn pairings_of<'q>(team: TeamId, key: String) -> Sql<'q> {
    let text = concat!(
        pairings!("AND first_key = $2 UNION ALL "),
        pairings!("AND second_key = $2")
    );
    sql(text).bind(team.0).bind(key)
}

impl Store {
    /// With no project, those that name none or have the team's scope. The latest is first.
    pub async fn candidates(
        &self,
        team: TeamId,
        project: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Decision>> {
        let query = |text| sql(text).bind(team.0).bind(limit as i64);
        let query = match project {
            Some(project) => query(candidates!("d.project = $3")).bind(project),
            None => query(candidates!("d.beyond_project IS NOT NULL")),
        };
        read_sound_decisions(&query.fetch_all(&self.reads).await?)
    }

    /// The latest first.
    pub async fn pairings(&self, team: TeamId, limit: u32) -> Result<Vec<Pairing>> {
        let text = pairings!("ORDER BY made_at DESC, second_number DESC LIMIT $2");
        let query = sql(text).bind(team.0).bind(limit);
        row::each(&query.fetch_all(&self.reads).await?, read_pairing)
    }

    /// Those that have this key on either side.
    pub async fn pairings_of(&self, team: TeamId, key: String) -> Result<Vec<Pairing>> {
        let rows = pairings_of(team, key).fetch_few(&self.reads).await?;
        row::each(&rows, read_pairing)
    }
}

impl Tx {
    pub async fn pairings_of(&mut self, team: TeamId, key: String) -> Result<Vec<Pairing>> {
        row::each(&self.read(pairings_of(team, key)).await?, read_pairing)
    }

    pub async fn save_pairing(&mut self, team: TeamId, pairing: &Pairing) -> Result<()> {
        let text = "
            INSERT INTO pairings
                (team_id, first_key, second_key, first_number, second_number, is_same, made_by, made_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
            ON CONFLICT (team_id, first_key, second_key) DO UPDATE
            SET first_number = $4, second_number = $5, is_same = $6, made_by = $7, made_at = $8";
        let [first, second] = &pairing.sides;
        let upsert = sql(text)
            .bind(team.0)
            .bind(&first.key)
            .bind(&second.key)
            .bind(first.decision.0)
            .bind(second.decision.0)
            .bind(i64::from(pairing.is_same))
            .bind(&pairing.by)
            .bind(pairing.at);
        self.execute(upsert).await
    }

    /// Deletes what was said of the decision at or after the time.
    pub async fn delete_pairings_since(
        &mut self,
        team: TeamId,
        decision: DecisionId,
        since: Timestamp,
    ) -> Result<()> {
        let text = "
            DELETE FROM pairings
            WHERE team_id = $1 AND $2 IN (first_number, second_number) AND made_at >= $3";
        self.execute(sql(text).bind(team.0).bind(decision.0).bind(since))
            .await
    }

    /// Deletes the decision's pairing with the other or, with no other, all of its pairings. Returns
    /// how many.
    pub async fn delete_pairings(
        &mut self,
        team: TeamId,
        decision: DecisionId,
        other: Option<DecisionId>,
    ) -> Result<u64> {
        let text = "
            DELETE FROM pairings WHERE team_id = $1
                AND $2 IN (first_number, second_number) AND $3 IN (first_number, second_number)";
        let delete = sql(text)
            .bind(team.0)
            .bind(decision.0)
            .bind(other.unwrap_or(decision).0);
        self.count_changed(delete).await
    }
}
