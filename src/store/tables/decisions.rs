//! Finding decisions. Each is read together with the state of its cards.

use std::{collections::BTreeSet, sync::Arc};

use futures_util::{StreamExt, TryStreamExt, stream};
use sqlx::AssertSqlSafe;

use super::cards::read_card_state;
pub(super) use super::decision_rows::read_decision;
use crate::domain::{
    AskerKey, ChannelRef, Decision, DecisionId, Platform, Request, State, TeamId, Timestamp,
};
use crate::store::{
    CardState, Result, Store, Tx,
    engine::{
        Row, Sql,
        row::{self, Columns},
        sql,
    },
    unless_damaged,
};

macro_rules! decision_columns {
    () => {
        " d.team_id, d.number, d.tag, d.asked_by, d.request, d.state, d.round, d.resolution, d.cancelled_by,
          d.trail, d.timer, d.shown_at, d.deadline_at, d.remind_at, d.shares, d.share_key, d.gate_key,
          d.created_at, d.settled_at, d.picked_up_at "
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

pub(super) use records;

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub decision: Decision,
    pub cards: Vec<CardState>,
}

impl Record {
    /// The address of its card on the platform.
    pub fn url_on(&self, platform: Platform) -> Option<String> {
        let mut cards = self.cards.iter();
        cards
            .find(|card| card.channel_ref.channel.platform == platform)?
            .url
            .clone()
    }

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
    pub request_id: Option<String>,
    pub asker: Option<AskerKey>,
    pub after: Option<DecisionId>,
    pub limit: u32,
}

/// The join gives one row for each card, with a decision's rows together.
pub(super) fn read_records(rows: &[Row]) -> Result<Vec<Record>> {
    let mut records: Vec<Record> = Vec::new();
    for row in rows {
        let mut columns = Columns::of(row);
        let decision = read_decision(&mut columns)?;
        let card = read_card_state(&mut columns)?;
        match records.last_mut() {
            Some(last) if last.decision.id() == decision.id() => last.cards.extend(card),
            _ => records.push(Record {
                decision,
                cards: card.into_iter().collect(),
            }),
        }
    }
    Ok(records)
}

fn by_id<'q>(team: TeamId, id: DecisionId) -> Sql<'q> {
    let text = records!("decisions", "WHERE d.team_id = $1 AND d.number = $2");
    sql(text).bind(team.0).bind(id.0)
}

/// The decisions on this one's card, itself included.
fn sharers<'q>(decision: &Decision) -> Sql<'q> {
    let text = records!(
        "(SELECT * FROM decisions WHERE team_id = $1 AND number = $2
          UNION ALL SELECT * FROM decisions WHERE team_id = $1 AND shares = $2)",
        // The sign keeps SQLite from scanning the whole team to spare itself a sort.
        "ORDER BY +d.number"
    );
    sql(text)
        .bind(decision.team().0)
        .bind(decision.card_holder().0)
}

fn recalled_from<'q>(decision: &Decision) -> Sql<'q> {
    let text = records!(
        "decisions",
        "WHERE d.team_id = $1 AND d.recalled = $2 ORDER BY +d.number"
    );
    sql(text).bind(decision.team().0).bind(decision.id().0)
}

/// Where a statement has this, `filtered` puts its selection of the decisions.
const SELECTION: &str = "{selection}";
const RECORDS: &str = records!("(SELECT * {selection})", "ORDER BY d.number");

/// Only the conditions in use are written, so that the database picks their index.
pub(super) fn filtered<'q>(statement: &str, team: TeamId, filter: &'q Filter) -> Sql<'q> {
    const FIRST_FREE_PARAMETER: usize = 4;
    // An index of some states only is used if the statement itself names the state.
    let mut conditions = match filter.state {
        Some(state) => format!(" AND state = '{state}'"),
        None => String::new(),
    };
    let mut values = Vec::new();
    for (column, value) in [
        ("run", filter.run.as_deref()),
        ("project", filter.project.as_deref()),
        ("request_id", filter.request_id.as_deref()),
        ("asker", filter.asker.as_ref().map(|asker| asker.0.as_str())),
    ] {
        if let Some(value) = value {
            conditions += &format!(" AND {column} = ${}", FIRST_FREE_PARAMETER + values.len());
            values.push(value);
        }
    }
    let selection = format!(
        "FROM decisions WHERE team_id = $1 AND number > $2 {conditions} ORDER BY number LIMIT $3"
    );
    let text = statement.replace(SELECTION, &selection);
    let mut query = sql(AssertSqlSafe(text))
        .bind(team.0)
        .bind(filter.after.map_or(0, |id| id.0))
        .bind(i64::from(filter.limit));
    for value in values {
        query = query.bind(value);
    }
    query
}

impl Store {
    pub async fn record(&self, team: TeamId, id: DecisionId) -> Result<Option<Arc<Record>>> {
        let rows = by_id(team, id).fetch_few(&self.reads).await?;
        Ok(read_records(&rows)?.pop().map(Arc::new))
    }

    pub async fn records(&self, team: TeamId, filter: &Filter) -> Result<Vec<Record>> {
        read_records(
            &filtered(RECORDS, team, filter)
                .fetch_all(&self.reads)
                .await?,
        )
    }

    /// About how many bytes each of the decisions holds.
    pub async fn sizes(&self, team: TeamId, filter: &Filter) -> Result<Vec<usize>> {
        let text = "SELECT CAST(octet_length(request) + octet_length(trail) AS BIGINT) {selection}";
        let rows = filtered(text, team, filter).fetch_all(&self.reads).await?;
        row::each(&rows, |row| Ok(row.count()? as usize))
    }

    /// Those of the ids that exist, in the order of their numbers.
    pub async fn records_numbered(
        &self,
        team: TeamId,
        ids: &BTreeSet<DecisionId>,
    ) -> Result<Vec<Record>> {
        let numbers: Vec<String> = ids.iter().map(|id| id.0.to_string()).collect();
        let mut reads = Vec::new();
        for some in numbers.chunks(500) {
            let text = format!(
                records!(
                    "decisions",
                    "WHERE d.team_id = $1 AND d.number IN ({}) ORDER BY d.number"
                ),
                some.join(",")
            );
            let query = sql(AssertSqlSafe(text)).uncached();
            reads.push(query.bind(team.0).fetch_all(&self.reads));
        }
        // The database works on the next rows while these are decoded.
        let mut reads = stream::iter(reads).buffered(2);
        let mut records = Vec::with_capacity(ids.len());
        while let Some(rows) = reads.try_next().await? {
            records.extend(read_records(&rows)?);
        }
        Ok(records)
    }

    pub async fn sharers(&self, decision: &Decision) -> Result<Vec<Record>> {
        read_records(&sharers(decision).fetch_all(&self.reads).await?)
    }

    pub async fn recalled_from(&self, decision: &Decision) -> Result<Vec<Record>> {
        read_records(&recalled_from(decision).fetch_all(&self.reads).await?)
    }

    /// The open decisions, of any team, whose reminders or deadlines come first. A team that is
    /// adopting new settings is left out, since the others would wait for its writes.
    pub async fn next_deadlines(&self, limit: u32) -> Result<Vec<(TeamId, DecisionId, Timestamp)>> {
        let query = sql(
            "SELECT team_id, number, due_at FROM decisions WHERE due_at IS NOT NULL
                AND (SELECT adoption IS NULL FROM teams WHERE id = team_id)
             ORDER BY due_at LIMIT $1",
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

    /// As `record`, for work that can do without a decision whose row cannot be understood.
    pub async fn record_unless_damaged(
        &mut self,
        team: TeamId,
        id: DecisionId,
    ) -> Result<Option<Record>> {
        Ok(unless_damaged(self.record(team, id).await)?.flatten())
    }

    pub async fn records(&mut self, team: TeamId, filter: &Filter) -> Result<Vec<Record>> {
        read_records(&self.read(filtered(RECORDS, team, filter)).await?)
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

    /// The others that share the decision's card. A batch's members do not count as sharing.
    pub async fn other_sharers(&mut self, decision: &Decision) -> Result<Vec<Record>> {
        if !decision.may_share_card() {
            return Ok(Vec::new());
        }
        let mut sharers = self.sharers(decision).await?;
        sharers.retain(|record| record.decision.id() != decision.id());
        Ok(sharers)
    }

    /// A few of the open decisions whose card the request may be able to share.
    pub async fn share_candidates(
        &mut self,
        team: TeamId,
        request: &Request,
    ) -> Result<Vec<Record>> {
        let Some(key) = request.share_key() else {
            return Ok(Vec::new());
        };
        let text = records!(
            "(SELECT * FROM decisions
              WHERE team_id = $1 AND share_key IN ($2, $3) AND settled_at IS NULL LIMIT 8)",
            "ORDER BY +d.number"
        );
        let query = sql(text)
            .bind(team.0)
            .bind(key)
            .bind(request.broad_share_key());
        read_records(&self.read(query).await?)
    }

    /// The decisions that repeat this one's answer.
    pub async fn recalled_from(&mut self, decision: &Decision) -> Result<Vec<Record>> {
        read_records(&self.read(recalled_from(decision)).await?)
    }

    pub async fn latest_approval(
        &mut self,
        team: TeamId,
        gate_key: &str,
    ) -> Result<Option<Record>> {
        let text = records!(
            "(SELECT * FROM decisions WHERE team_id = $1 AND gate_key = $2 ORDER BY number DESC LIMIT 1)",
            ""
        );
        let query = sql(text).bind(team.0).bind(gate_key);
        Ok(read_records(&self.read(query).await?)?.pop())
    }

    /// The open approvals under the request's key and project.
    pub async fn open_in_lineage(
        &mut self,
        team: TeamId,
        request: &Request,
    ) -> Result<Vec<Record>> {
        let Some(lineage) = request.lineage() else {
            return Ok(Vec::new());
        };
        let text = records!(
            "decisions",
            "WHERE d.team_id = $1 AND d.lineage = $2 AND d.settled_at IS NULL ORDER BY +d.number"
        );
        read_records(&self.read(sql(text).bind(team.0).bind(lineage)).await?)
    }

    /// The last approval before this one under its key and project.
    pub async fn previous_in_lineage(&mut self, approval: &Decision) -> Result<Option<Record>> {
        let Some(lineage) = approval.request().lineage() else {
            return Ok(None);
        };
        let text = records!(
            "(SELECT * FROM decisions WHERE team_id = $1 AND lineage = $2 AND number < $3
              ORDER BY number DESC LIMIT 1)",
            ""
        );
        let query = sql(text)
            .bind(approval.team().0)
            .bind(lineage)
            .bind(approval.id().0);
        Ok(read_records(&self.read(query).await?)?.pop())
    }

    /// The approvals that were asked after this one, under its key and project.
    pub async fn later_in_lineage(&mut self, approval: &Decision) -> Result<Vec<Decision>> {
        let Some(lineage) = approval.request().lineage() else {
            return Ok(Vec::new());
        };
        let text = concat!(
            "SELECT",
            decision_columns!(),
            "FROM decisions d WHERE d.team_id = $1 AND d.lineage = $2 AND d.number > $3"
        );
        let query = sql(text)
            .bind(approval.team().0)
            .bind(lineage)
            .bind(approval.id().0);
        row::each(&self.read(query).await?, read_decision)
    }
}
