//! Decisions, each read together with the state of its cards.

use std::sync::Arc;

use sqlx::{AssertSqlSafe, any::AnyRow};

use super::{
    CardState, Change, Result, Store, Tx,
    cards::read_card_state,
    row::{self, Columns, millis},
    tx::Sql,
};
use crate::domain::{Decision, DecisionId, Seat, State, TeamId, Timestamp};

macro_rules! decision_columns {
    () => {
        " d.team_id, d.number, d.tag, d.asked_by, d.request, d.state, d.round, d.resolution, d.cancelled_by,
          d.assignments, d.created_at, d.deadline_at, d.shown_at, d.settled_at, d.picked_up_at "
    };
}
pub(super) use decision_columns;

macro_rules! records {
    ($from:literal, $rest:literal) => {
        concat!(
            "SELECT",
            decision_columns!(),
            ", c.channel, c.id, c.workspace, c.message, c.problem FROM ",
            $from,
            " d LEFT JOIN cards c ON c.team_id = d.team_id AND c.number = d.number AND c.part = 'card' ",
            $rest
        )
    };
}

#[derive(Clone, Debug)]
pub struct Record {
    pub decision: Decision,
    pub cards: Vec<CardState>,
}

impl Record {
    /// Whether `message` is a copy of the card that nothing keeps up to date. One whose post may still
    /// be waiting to be recorded is not.
    pub fn is_stray(&self, seat: &Seat, message: &str) -> bool {
        let mut here = self.cards.iter().filter(|card| card.seat == *seat);
        here.all(|card| card.message.as_ref().is_some_and(|known| known != message))
    }
}

#[derive(Debug, Default)]
pub struct Filter {
    pub state: Option<State>,
    pub run: Option<String>,
    pub project: Option<String>,
    pub after: Option<DecisionId>,
    pub limit: u32,
}

pub(super) fn read_decision(row: &mut Columns) -> Result<Decision> {
    Ok(Decision {
        team: TeamId(row.get()?),
        id: DecisionId(row.get()?),
        tag: row.get()?,
        asked_by: row.word()?,
        request: row.json()?,
        state: row.word()?,
        round: row.count()?,
        resolution: row.maybe_json()?,
        cancelled_by: row.get()?,
        assignments: row.maybe_json()?.unwrap_or_default(),
        created_at: row.time()?,
        deadline_at: row.maybe_time()?,
        shown_at: row.maybe_time()?,
        settled_at: row.maybe_time()?,
        picked_up_at: row.maybe_time()?,
    })
}

/// The join gives one row for each card, with a decision's rows together.
fn read_records(rows: &[AnyRow]) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = Vec::new();
    for (decision, card) in row::each(rows, |row| Ok((read_decision(row)?, read_card_state(row)?)))? {
        match records.last_mut().filter(|last| last.decision.id == decision.id) {
            Some(last) => last.cards.extend(card),
            None => records.push(Record { decision, cards: card.into_iter().collect() }),
        }
    }
    Ok(records)
}

fn by_id<'q>(team: TeamId, id: DecisionId) -> Sql<'q> {
    sqlx::query(records!("decisions", "WHERE d.team_id = $1 AND d.number = $2")).bind(team.0).bind(id.0)
}

/// Only the conditions in use are written, so that the planner picks their index.
fn filtered(team: TeamId, filter: &Filter) -> Sql<'_> {
    let conditions = [
        ("state", filter.state.map(State::as_str)),
        ("run", filter.run.as_deref()),
        ("project", filter.project.as_deref()),
    ];
    let used: Vec<(&str, &str)> = conditions.iter().filter_map(|&(column, value)| Some((column, value?))).collect();
    let clauses: String = used.iter().zip(4..).map(|((column, _), n)| format!(" AND {column} = ${n}")).collect();
    let sql = records!(
        "(SELECT * FROM decisions WHERE team_id = $1 AND number > $2 {} ORDER BY number LIMIT $3)",
        "ORDER BY d.number"
    );
    let query = sqlx::query(AssertSqlSafe(sql.replace("{}", &clauses))).bind(team.0);
    let query = query.bind(filter.after.map_or(0, |id| id.0)).bind(i64::from(filter.limit));
    used.into_iter().fold(query, |query, (_, value)| query.bind(value))
}

impl Store {
    pub async fn record(&self, team: TeamId, id: DecisionId) -> Result<Option<Record>> {
        Ok(read_records(&by_id(team, id).fetch_all(&self.reads).await?)?.pop())
    }

    pub async fn records(&self, team: TeamId, filter: &Filter) -> Result<Vec<Record>> {
        read_records(&filtered(team, filter).fetch_all(&self.reads).await?)
    }

    /// The open decisions, of any team, whose deadlines come first.
    pub async fn next_deadlines(&self, limit: u32) -> Result<Vec<(TeamId, DecisionId, Timestamp)>> {
        let query = sqlx::query(
            "SELECT team_id, number, deadline_at FROM decisions
             WHERE deadline_at IS NOT NULL AND settled_at IS NULL ORDER BY deadline_at LIMIT $1",
        );
        let rows = query.bind(i64::from(limit)).fetch_all(&self.reads).await?;
        row::each(&rows, |row| Ok((TeamId(row.get()?), DecisionId(row.get()?), row.time()?)))
    }
}

impl Tx {
    /// Locks the team, and reads the decision.
    pub async fn record(&mut self, team: TeamId, id: DecisionId) -> Result<Option<Record>> {
        self.ledger(team).await?;
        Ok(read_records(&self.read(by_id(team, id)).await?)?.pop())
    }

    pub async fn records(&mut self, team: TeamId, filter: &Filter) -> Result<Vec<Record>> {
        read_records(&self.read(filtered(team, filter)).await?)
    }

    pub async fn record_for_request(&mut self, team: TeamId, request_id: &str) -> Result<Option<Record>> {
        let query = sqlx::query(records!("decisions", "WHERE d.team_id = $1 AND d.request_id = $2"));
        Ok(read_records(&self.read(query.bind(team.0).bind(request_id)).await?)?.pop())
    }

    pub async fn open_decisions(&mut self, team: TeamId) -> Result<i64> {
        Ok(self.ledger(team).await?.open_decisions)
    }

    pub async fn next_decision_id(&mut self, team: TeamId) -> Result<DecisionId> {
        Ok(DecisionId(self.ledger(team).await?.last_decision + 1))
    }

    pub async fn insert_decision(&mut self, decision: &Decision) -> Result<()> {
        let Decision { request, .. } = decision;
        let insert = sqlx::query(
            "INSERT INTO decisions (team_id, number, tag, asked_by, request_id, project, run, state, round,
                                    created_at, deadline_at, shown_at, request)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
        )
        .bind(decision.team.0)
        .bind(decision.id.0)
        .bind(&decision.tag)
        .bind(decision.asked_by.to_string())
        .bind(&request.request_id)
        .bind(&request.project)
        .bind(&request.run)
        .bind(decision.state.as_str())
        .bind(i64::from(decision.round))
        .bind(decision.created_at.timestamp_millis())
        .bind(millis(decision.deadline_at))
        .bind(millis(decision.shown_at))
        .bind(serde_json::to_string(request)?);
        self.execute(insert).await?;
        if decision.deadline_at.is_some() {
            self.announce(Change::Deadlines);
        }
        let ledger = self.ledger(decision.team).await?;
        ledger.last_decision = decision.id.0;
        ledger.open_decisions += 1;
        Ok(())
    }

    /// Stores a change that neither opens nor settles the decision.
    pub async fn update_decision(&mut self, decision: &Decision) -> Result<()> {
        let update = sqlx::query(
            "UPDATE decisions SET state = $3, resolution = $4, cancelled_by = $5, deadline_at = $6, shown_at = $7,
                                  settled_at = $8, picked_up_at = $9, assignments = $10, answered_by = $11, searchable = $12
             WHERE team_id = $1 AND number = $2",
        )
        .bind(decision.team.0)
        .bind(decision.id.0)
        .bind(decision.state.as_str())
        .bind(decision.resolution.as_ref().map(serde_json::to_string).transpose()?)
        .bind(&decision.cancelled_by)
        .bind(millis(decision.deadline_at))
        .bind(millis(decision.shown_at))
        .bind(millis(decision.settled_at))
        .bind(millis(decision.picked_up_at))
        .bind(Some(&decision.assignments).filter(|all| !all.is_empty()).map(serde_json::to_string).transpose()?)
        .bind(decision.resolution.as_ref().and_then(|resolution| resolution.by.as_deref()))
        .bind((!decision.is_open()).then(|| decision.searchable()));
        self.execute(update).await.map(drop)
    }

    /// Stores a decision that was open until now.
    pub async fn settle_decision(&mut self, record: &Arc<Record>) -> Result<()> {
        self.update_decision(&record.decision).await?;
        self.ledger(record.decision.team).await?.open_decisions -= 1;
        self.announce(Change::Settled(record.clone()));
        Ok(())
    }
}
