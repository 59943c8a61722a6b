//! What a transaction knows of a team that it has locked.

use std::sync::Arc;

use super::{Sql, row::Columns, sql};
use crate::{
    domain::{Team, TeamId},
    store::{
        Result,
        tables::{study::Unstudied, teams::read_team},
    },
};

/// Read when the team is locked, and written back at the commit. SQLite's one writer keeps them
/// from one commit to the next, since nobody else can change them.
#[derive(Clone)]
pub struct Counters {
    pub team: Arc<Team>,
    pub last_decision: i64,
    pub last_event: i64,
    pub open_decisions: i64,
    pub unstudied: Vec<Unstudied>,
    /// Whether new settings have yet to reach some of its open decisions.
    pub is_adopting: bool,
    /// False only if the team surely has none, which spares a query.
    pub has_webhooks: bool,
    /// False only if the team surely has none, which spares a query.
    pub has_memories: bool,
    pub last_learning: i64,
    /// The highest number of a decision that a digest is kept up to date with.
    pub last_followed: i64,
    /// The counts that the team's row holds.
    saved: Counts,
}

#[derive(Clone, PartialEq)]
struct Counts {
    last_decision: i64,
    last_event: i64,
    open_decisions: i64,
    unstudied: Vec<Unstudied>,
}

impl Counters {
    pub(super) fn query(team: TeamId) -> Sql<'static> {
        let text = "
            SELECT id, name, settings, last_decision, last_event, open_decisions, unstudied,
                CAST(CASE WHEN adoption IS NULL THEN 0 ELSE 1 END AS BIGINT),
                (SELECT COUNT(*) FROM webhooks WHERE team_id = $1),
                (SELECT COUNT(*) FROM (SELECT 1 FROM memories WHERE team_id = $1 LIMIT 1) one),
                (SELECT COALESCE(MAX(number), 0) FROM learnings WHERE team_id = $1),
                (SELECT COALESCE(MAX(follows), 0) FROM bulletins
                 WHERE team_id = $1 AND follows IS NOT NULL)
            FROM teams WHERE id = $1";
        sql(text).bind(team.0)
    }

    pub(super) fn read(row: &mut Columns) -> Result<Self> {
        let team = Arc::new(read_team(row)?);
        let saved = Counts {
            last_decision: row.get()?,
            last_event: row.get()?,
            open_decisions: row.get()?,
            unstudied: row.maybe_json()?.unwrap_or_default(),
        };
        Ok(Self {
            team,
            last_decision: saved.last_decision,
            last_event: saved.last_event,
            open_decisions: saved.open_decisions,
            unstudied: saved.unstudied.clone(),
            is_adopting: row.flag()?,
            has_webhooks: row.flag()?,
            has_memories: row.flag()?,
            last_learning: row.get()?,
            last_followed: row.get()?,
            saved,
        })
    }

    /// The statement that brings the team's row up to date, if it is behind. The counters then
    /// count as saved: if the statement fails, the rollback discards them.
    pub(super) fn take_update(&mut self) -> Option<Sql<'static>> {
        let counts = Counts {
            last_decision: self.last_decision,
            last_event: self.last_event,
            open_decisions: self.open_decisions,
            unstudied: self.unstudied.clone(),
        };
        if counts == self.saved {
            return None;
        }
        self.saved = counts.clone();
        let unstudied = (!counts.unstudied.is_empty())
            .then(|| serde_json::to_string(&counts.unstudied).expect("plain data"));
        let text = "
            UPDATE teams SET last_decision = $2, last_event = $3, open_decisions = $4, unstudied = $5
            WHERE id = $1";
        let update = sql(text)
            .bind(self.team.id.0)
            .bind(counts.last_decision)
            .bind(counts.last_event)
            .bind(counts.open_decisions)
            .bind(unstudied);
        Some(update)
    }
}
