//! Decisions, each read together with the state of its cards.

use std::{collections::BTreeSet, sync::Arc};

use sqlx::AssertSqlSafe;

use super::cards::read_card_state;
use crate::domain::{
    ChannelRef, Decision, DecisionId, Source, State, Subject, TeamId, Timer, Timestamp,
};
use crate::store::{
    CardState, Change, Result, Store, Tx,
    engine::{
        Row, Sql,
        row::{self, Columns, millis},
        sql,
    },
};

macro_rules! decision_columns {
    () => {
        " d.team_id, d.number, d.tag, d.asked_by, d.request, d.state, d.round, d.resolution, d.cancelled_by,
          d.trail, d.timer, d.shown_at, d.deadline_at, d.remind_at, d.shares, d.share_key, d.created_at, d.settled_at, d.picked_up_at "
    };
}
pub(super) use decision_columns;

macro_rules! records {
    ($from:literal, $rest:literal) => {
        concat!(
            "SELECT",
            decision_columns!(),
            ", c.channel, c.id, c.workspace, c.message, c.thread, c.url, c.problem FROM ",
            $from,
            " d LEFT JOIN cards c ON c.team_id = d.team_id AND c.number = COALESCE(d.shares, d.number) AND c.part = 'card' ",
            $rest
        )
    };
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub decision: Decision,
    pub cards: Vec<CardState>,
}

impl Record {
    /// Whether `message` is a copy of the card that nothing keeps up to date. One whose post may still
    /// be waiting to be recorded is not.
    pub fn is_stray(&self, channel_ref: &ChannelRef, message: &str) -> bool {
        let mut here = self
            .cards
            .iter()
            .filter(|card| card.channel_ref == *channel_ref);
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
        trail: row.json()?,
        timer: {
            let plan: Timer = row.json()?;
            Timer {
                shown_at: row.maybe_time()?,
                deadline_at: row.maybe_time()?,
                remind_at: row.maybe_time()?,
                ..plan
            }
        },
        shares: row.get::<Option<i64>>()?.map(DecisionId),
        share_key: row.get()?,
        created_at: row.time()?,
        settled_at: row.maybe_time()?,
        picked_up_at: row.maybe_time()?,
    })
}

/// The join gives one row for each card, with a decision's rows together.
fn read_records(rows: &[Row]) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = Vec::new();
    for (decision, card) in row::each(rows, |row| Ok((read_decision(row)?, read_card_state(row)?)))?
    {
        match records
            .last_mut()
            .filter(|last| last.decision.id == decision.id)
        {
            Some(last) => last.cards.extend(card),
            None => records.push(Record {
                decision,
                cards: card.into_iter().collect(),
            }),
        }
    }
    Ok(records)
}

fn by_id<'q>(team: TeamId, id: DecisionId) -> Sql<'q> {
    sql(records!(
        "decisions",
        "WHERE d.team_id = $1 AND d.number = $2"
    ))
    .bind(team.0)
    .bind(id.0)
}

/// The decisions that share this one's card, itself included.
fn sharers<'q>(decision: &Decision) -> Sql<'q> {
    let text = records!(
        "(SELECT * FROM decisions WHERE team_id = $1 AND number = $2
          UNION ALL SELECT * FROM decisions WHERE team_id = $1 AND shares = $2)",
        // The sign keeps SQLite from scanning the whole team to spare itself a sort.
        "ORDER BY +d.number"
    );
    sql(text)
        .bind(decision.team.0)
        .bind(decision.card_holder().0)
}

fn due_at(decision: &Decision) -> Option<i64> {
    millis(decision.timer.due_at().filter(|_| decision.is_open()))
}

/// Only the conditions in use are written, so that the planner picks their index.
fn filtered(team: TeamId, filter: &Filter) -> Sql<'_> {
    let conditions = [
        ("state", filter.state.map(State::as_str)),
        ("run", filter.run.as_deref()),
        ("project", filter.project.as_deref()),
    ];
    let used: Vec<(&str, &str)> = conditions
        .iter()
        .filter_map(|&(column, value)| Some((column, value?)))
        .collect();
    let clauses: String = used
        .iter()
        .zip(4..)
        .map(|((column, _), n)| format!(" AND {column} = ${n}"))
        .collect();
    let text = format!(
        records!(
            "(SELECT * FROM decisions WHERE team_id = $1 AND number > $2 {} ORDER BY number LIMIT $3)",
            "ORDER BY d.number"
        ),
        clauses
    );
    let query = sql(AssertSqlSafe(text)).bind(team.0);
    let query = query
        .bind(filter.after.map_or(0, |id| id.0))
        .bind(i64::from(filter.limit));
    used.into_iter()
        .fold(query, |query, (_, value)| query.bind(value))
}

impl Store {
    pub async fn record(&self, team: TeamId, id: DecisionId) -> Result<Option<Arc<Record>>> {
        let rows = by_id(team, id).fetch_few(&self.reads).await?;
        Ok(read_records(&rows)?.pop().map(Arc::new))
    }

    pub async fn records(&self, team: TeamId, filter: &Filter) -> Result<Vec<Record>> {
        read_records(&filtered(team, filter).fetch_all(&self.reads).await?)
    }

    /// Those of the ids that exist, in the order of their numbers.
    pub async fn records_numbered(
        &self,
        team: TeamId,
        ids: &BTreeSet<DecisionId>,
    ) -> Result<Vec<Record>> {
        let (numbers, mut records): (Vec<String>, _) =
            (ids.iter().map(|id| id.0.to_string()).collect(), Vec::new());
        for some in numbers.chunks(500) {
            let text = format!(
                records!(
                    "decisions",
                    "WHERE d.team_id = $1 AND d.number IN ({}) ORDER BY d.number"
                ),
                some.join(",")
            );
            let query = sql(AssertSqlSafe(text)).uncached();
            records.extend(read_records(
                &query.bind(team.0).fetch_all(&self.reads).await?,
            )?);
        }
        Ok(records)
    }

    pub async fn sharers(&self, decision: &Decision) -> Result<Vec<Record>> {
        read_records(&sharers(decision).fetch_all(&self.reads).await?)
    }

    /// The open decisions, of any team, whose reminders or deadlines come first.
    pub async fn next_deadlines(&self, limit: u32) -> Result<Vec<(TeamId, DecisionId, Timestamp)>> {
        let query = sql(
            "SELECT team_id, number, due_at FROM decisions WHERE due_at IS NOT NULL ORDER BY due_at LIMIT $1",
        );
        let rows = query.bind(i64::from(limit)).fetch_all(&self.reads).await?;
        row::each(&rows, |row| {
            Ok((TeamId(row.get()?), DecisionId(row.get()?), row.time()?))
        })
    }
}

impl Tx {
    /// Locks the team, and reads the decision.
    pub async fn record(&mut self, team: TeamId, id: DecisionId) -> Result<Option<Record>> {
        self.counters(team).await?;
        Ok(read_records(&self.read(by_id(team, id)).await?)?.pop())
    }

    pub async fn records(&mut self, team: TeamId, filter: &Filter) -> Result<Vec<Record>> {
        read_records(&self.read(filtered(team, filter)).await?)
    }

    pub async fn record_for_request(
        &mut self,
        team: TeamId,
        request_id: &str,
    ) -> Result<Option<Record>> {
        let query = sql(records!(
            "decisions",
            "WHERE d.team_id = $1 AND d.request_id = $2"
        ));
        Ok(read_records(&self.read(query.bind(team.0).bind(request_id)).await?)?.pop())
    }

    pub async fn open_decisions(&mut self, team: TeamId) -> Result<i64> {
        Ok(self.counters(team).await?.open_decisions)
    }

    pub async fn next_decision_id(&mut self, team: TeamId) -> Result<DecisionId> {
        Ok(DecisionId(self.counters(team).await?.last_decision + 1))
    }

    /// All that the decision's card stands for, itself included.
    pub async fn sharers(&mut self, decision: &Decision) -> Result<Vec<Record>> {
        read_records(&self.read(sharers(decision)).await?)
    }

    /// The others that share the decision's card.
    pub async fn fellow_sharers(&mut self, decision: &Decision) -> Result<Vec<Record>> {
        if decision.share_key.is_none() {
            return Ok(Vec::new());
        }
        let all = self.sharers(decision).await?;
        Ok(all
            .into_iter()
            .filter(|record| record.decision.id != decision.id)
            .collect())
    }

    pub async fn open_with_share_key(&mut self, team: TeamId, key: &str) -> Result<Option<Record>> {
        let text = records!(
            "(SELECT * FROM decisions WHERE team_id = $1 AND share_key = $2 AND settled_at IS NULL LIMIT 1)",
            ""
        );
        Ok(read_records(&self.read(sql(text).bind(team.0).bind(key)).await?)?.pop())
    }

    /// The decisions that repeat this one's answer.
    pub async fn recalled_from(&mut self, decision: &Decision) -> Result<Vec<Record>> {
        let query = sql(records!(
            "decisions",
            "WHERE d.team_id = $1 AND d.recalled = $2 ORDER BY +d.number"
        ));
        read_records(
            &self
                .read(query.bind(decision.team.0).bind(decision.id.0))
                .await?,
        )
    }

    pub async fn latest_gate(&mut self, team: TeamId, gate_key: &str) -> Result<Option<Record>> {
        let text = records!(
            "(SELECT * FROM decisions WHERE team_id = $1 AND gate_key = $2 ORDER BY number DESC LIMIT 1)",
            ""
        );
        Ok(read_records(&self.read(sql(text).bind(team.0).bind(gate_key)).await?)?.pop())
    }

    /// The lineage's approvals that are open, or newer than `after`.
    pub async fn lineage(
        &mut self,
        team: TeamId,
        lineage: &str,
        after: Option<DecisionId>,
    ) -> Result<Vec<Record>> {
        let text = records!(
            "decisions",
            "WHERE d.team_id = $1 AND d.lineage = $2 AND (d.settled_at IS NULL OR d.number > $3) ORDER BY d.number"
        );
        read_records(
            &self
                .read(
                    sql(text)
                        .bind(team.0)
                        .bind(lineage)
                        .bind(after.map(|id| id.0)),
                )
                .await?,
        )
    }

    pub async fn mark_gate(&mut self, decision: &Decision, gate_key: &str) -> Result<()> {
        let update = sql(
            "UPDATE decisions SET gate_key = $3, lineage = $4 WHERE team_id = $1 AND number = $2",
        );
        self.execute(
            update
                .bind(decision.team.0)
                .bind(decision.id.0)
                .bind(gate_key)
                .bind(decision.request.lineage()),
        )
        .await
    }

    /// Stores a new decision, which is open.
    pub async fn insert_decision(&mut self, decision: &Decision) -> Result<()> {
        let Decision { request, timer, .. } = decision;
        let insert = sql(
            "INSERT INTO decisions (team_id, number, tag, asked_by, request_id, project, run, state, round, created_at,
                                    shown_at, deadline_at, remind_at, due_at, shares, share_key, timer, trail, request)
             VALUES ($1, $2, $3, $4, $5, $6, $7, 'open', 1, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)",
        )
        .bind(decision.team.0)
        .bind(decision.id.0)
        .bind(&decision.tag)
        .bind(decision.asked_by.to_string())
        .bind(&request.request_id)
        .bind(&request.project)
        .bind(&request.run)
        .bind(decision.created_at.timestamp_millis())
        .bind(millis(timer.shown_at))
        .bind(millis(timer.deadline_at))
        .bind(millis(timer.remind_at))
        .bind(due_at(decision))
        .bind(decision.shares.map(|id| id.0))
        .bind(&decision.share_key)
        .bind(serde_json::to_string(timer)?)
        .bind(serde_json::to_string(&decision.trail)?)
        .bind(serde_json::to_string(request)?);
        self.execute(insert).await?;
        self.announce_timer(decision);
        let counters = self.counters(decision.team).await?;
        counters.last_decision = decision.id.0;
        counters.open_decisions += 1;
        Ok(())
    }

    fn announce_timer(&mut self, decision: &Decision) {
        if due_at(decision).is_some() {
            self.announce(Change::Deadlines);
        }
    }

    /// Stores that the round's clock has started, unless the decision has moved on since it was read.
    pub async fn start_timer(&mut self, decision: &Decision) -> Result<()> {
        let update = sql("UPDATE decisions SET shown_at = $4, deadline_at = $5, remind_at = $6, due_at = $7
             WHERE team_id = $1 AND number = $2 AND round = $3 AND shown_at IS NULL AND settled_at IS NULL");
        let timer = &decision.timer;
        let update = update
            .bind(decision.team.0)
            .bind(decision.id.0)
            .bind(i64::from(decision.round))
            .bind(millis(timer.shown_at));
        self.execute(
            update
                .bind(millis(timer.deadline_at))
                .bind(millis(timer.remind_at))
                .bind(due_at(decision)),
        )
        .await?;
        self.announce_timer(decision);
        Ok(())
    }

    /// Stores a change that neither opens nor settles the decision, and that nobody waits for.
    pub async fn update_decision(&mut self, decision: &Decision) -> Result<()> {
        let resolution = decision.resolution.as_ref();
        let theme = decision
            .lesson()
            .map(|_| Subject::of(&decision.request).similarity_key());
        let update = sql(
            "UPDATE decisions SET state = $3, round = $4, resolution = $5, cancelled_by = $6, shown_at = $7, deadline_at = $8,
                 remind_at = $9, due_at = $10, settled_at = $11, picked_up_at = $12, timer = $13, trail = $14,
                 answered_by = $15, recalled = $16, searchable = $17, share_key = $18, request = $19, theme = $20
             WHERE team_id = $1 AND number = $2",
        )
        .bind(decision.team.0)
        .bind(decision.id.0)
        .bind(decision.state.as_str())
        .bind(i64::from(decision.round))
        .bind(resolution.map(serde_json::to_string).transpose()?)
        .bind(&decision.cancelled_by)
        .bind(millis(decision.timer.shown_at))
        .bind(millis(decision.timer.deadline_at))
        .bind(millis(decision.timer.remind_at))
        .bind(due_at(decision))
        .bind(millis(decision.settled_at))
        .bind(millis(decision.picked_up_at))
        .bind(serde_json::to_string(&decision.timer)?)
        .bind(serde_json::to_string(&decision.trail)?)
        .bind(resolution.filter(|it| it.source == Source::Person).and_then(|it| it.by.as_deref()))
        .bind(resolution.and_then(|it| it.recalled_from).map(|id| id.0))
        .bind((!decision.is_open()).then(|| decision.searchable()))
        .bind(&decision.share_key)
        .bind(serde_json::to_string(&decision.request)?)
        .bind(&theme);
        self.execute(update).await?;
        self.announce_timer(decision);
        Ok(())
    }

    /// Stores any change, and wakes whoever waits on the decision. An event must go with it.
    pub async fn save_decision(&mut self, record: &Arc<Record>, was_open: bool) -> Result<()> {
        self.update_decision(&record.decision).await?;
        self.counters(record.decision.team).await?.open_decisions +=
            i64::from(record.decision.is_open()) - i64::from(was_open);
        self.announce(Change::Decision(record.clone()));
        Ok(())
    }
}
