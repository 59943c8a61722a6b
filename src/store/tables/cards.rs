//! The chat messages that decisions have or should have, each with the revision wanted and the one shown.

use std::sync::Arc;

use super::bulletins::{bulletin_columns, read_bulletin};
use crate::domain::{
    Bulletin, Channel, ChannelRef, Decision, DecisionId, Platform, TeamId, Timestamp, words,
};
use crate::store::{
    Change, Record, Result, Store, Tx,
    engine::{
        row::{self, Columns, millis},
        sql,
    },
};

/// A channel's posts, or its edits. Platforms throttle the two apart, so neither waits for the other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub channel: Channel,
    pub edits: bool,
}

words! {
    /// The card itself, or a message in its thread: the whole of a question or an answer that was cut,
    /// a notice, or a remark in the discussion. A chart follows its digest in the channel, and a plan's thread
    /// has its turns and the revisions that were ready to launch.
    Part { Card = "card", Question = "question", Answer = "answer", Assignment = "assignment", Verdict = "verdict",
        Round = "round", Reminder = "reminder", Remark = "remark", Chart = "chart", Turn = "turn", Launch = "launch" }
}

/// A message in a card's thread.
#[derive(Clone, Debug)]
pub struct Page {
    pub thread: String,
    pub part: Part,
    pub number: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CardState {
    pub id: i64,
    pub channel_ref: ChannelRef,
    pub message: Option<String>,
    /// The thread that the card itself is in, if it is in one.
    pub root: Option<String>,
    pub url: Option<String>,
    pub problem: Option<String>,
}

/// Whose message it is.
#[derive(Clone, Debug)]
pub enum About {
    Decision(Arc<Record>),
    Bulletin(Bulletin),
}

impl About {
    pub fn decision(&self) -> Option<&Decision> {
        if let Self::Decision(record) = self {
            Some(&record.decision)
        } else {
            None
        }
    }

    pub fn team(&self) -> TeamId {
        match self {
            Self::Decision(record) => record.decision.team,
            Self::Bulletin(bulletin) => bulletin.team,
        }
    }

    pub fn tag(&self) -> &str {
        match self {
            Self::Decision(record) => &record.decision.tag,
            Self::Bulletin(bulletin) => &bulletin.tag,
        }
    }

    pub fn created_at(&self) -> Timestamp {
        match self {
            Self::Decision(record) => record.decision.created_at,
            Self::Bulletin(bulletin) => bulletin.created_at,
        }
    }

    /// For logs, and for platforms on which a thread has a name.
    pub fn name(&self) -> String {
        match self {
            Self::Decision(record) => record.decision.id.to_string(),
            Self::Bulletin(bulletin) => bulletin.content.name(),
        }
    }
}

/// A message that does not show the stored state.
#[derive(Clone, Debug)]
pub struct CardJob {
    pub about: About,
    pub card: CardState,
    pub part: Part,
    pub page: u32,
    /// The round that a message in the thread is about.
    pub round: u32,
    pub thread: Option<String>,
    pub wanted: i64,
    pub due_at: Timestamp,
    /// When a call began whose outcome is unknown.
    pub tried_at: Option<Timestamp>,
}

impl CardState {
    fn lane(&self) -> Lane {
        Lane {
            channel: self.channel_ref.channel.clone(),
            edits: self.message.is_some(),
        }
    }
}

pub(super) fn read_card_state(row: &mut Columns) -> Result<Option<CardState>> {
    let Some(channel) = row.maybe_word()? else {
        return Ok(None);
    };
    let (id, workspace) = (row.get()?, row.get()?);
    Ok(Some(CardState {
        id,
        channel_ref: ChannelRef { channel, workspace },
        message: row.get()?,
        root: row.get()?,
        url: row.get()?,
        problem: row.get()?,
    }))
}

macro_rules! jobs {
    ($message:literal) => {
        concat!(
            "SELECT c.channel, c.id, c.workspace, c.message, c.thread, c.url, c.problem, c.part, c.page, c.round,
                    COALESCE(c.thread, (SELECT message FROM cards WHERE id = c.parent AND c.message IS NULL)), c.wanted,
                    c.due_at, c.tried_at, c.team_id, c.number,",
            bulletin_columns!(),
            "FROM cards c LEFT JOIN bulletins b ON b.team_id = c.team_id AND b.tag = c.bulletin
             WHERE c.channel = $1 AND c.due_at IS NOT NULL AND c.message ",
            $message,
            " ORDER BY c.due_at, c.id LIMIT $2"
        )
    };
}

impl Store {
    pub async fn busy_lanes(&self) -> Result<Vec<Lane>> {
        let query = sql("SELECT channel, CAST(0 AS BIGINT) FROM cards WHERE due_at IS NOT NULL AND message IS NULL
             UNION SELECT channel, 1 FROM cards WHERE due_at IS NOT NULL AND message IS NOT NULL");
        row::each(&query.fetch_all(&self.reads).await?, |row| {
            Ok(Lane {
                channel: row.word()?,
                edits: row.count()? == 1,
            })
        })
    }

    /// Whether the decision has a card on the platform that is up to date.
    pub async fn is_drawn(&self, decision: &Decision, platform: Platform) -> Result<bool> {
        let query = sql(
            "SELECT channel FROM cards WHERE team_id = $1 AND number = $2 AND part = 'card' AND due_at IS NULL",
        );
        let rows = query
            .bind(decision.team.0)
            .bind(decision.card_holder().0)
            .fetch_all(&self.reads)
            .await?;
        Ok(row::each(&rows, |row| row.word::<Channel>())?
            .iter()
            .any(|channel| channel.platform == platform))
    }

    /// The open decision whose card is this message.
    pub async fn open_decision_at(
        &self,
        team: TeamId,
        channel: &Channel,
        message: &str,
    ) -> Result<Option<DecisionId>> {
        let query = sql("SELECT d.number FROM decisions d WHERE d.team_id = $1 AND d.state = 'open' AND EXISTS (
                 SELECT 1 FROM cards c WHERE c.team_id = d.team_id AND c.number = COALESCE(d.shares, d.number)
                                         AND c.channel = $2 AND c.message = $3 AND c.part = 'card')");
        let rows = query
            .bind(team.0)
            .bind(channel.to_string())
            .bind(message)
            .fetch_all(&self.reads)
            .await?;
        row::first(&rows, |row| row.get().map(DecisionId))
    }

    /// The decisions whose cards cannot be posted.
    pub async fn undelivered(&self, team: TeamId) -> Result<Vec<DecisionId>> {
        let query = sql("SELECT d.number FROM decisions d WHERE d.team_id = $1 AND d.state = 'open' AND EXISTS (
                SELECT 1 FROM cards c WHERE c.team_id = d.team_id AND c.number = COALESCE(d.shares, d.number)
                    AND c.part = 'card' AND c.message IS NULL AND c.problem IS NOT NULL)");
        row::each(&query.bind(team.0).fetch_all(&self.reads).await?, |row| {
            row.get().map(DecisionId)
        })
    }

    /// The lane's next messages, in the order in which they fall due.
    pub async fn card_jobs(&self, lane: &Lane, limit: usize) -> Result<Vec<CardJob>> {
        let query = sql(if lane.edits {
            jobs!("IS NOT NULL")
        } else {
            jobs!("IS NULL")
        });
        let rows = query
            .bind(lane.channel.to_string())
            .bind(limit as i64)
            .fetch_all(&self.reads)
            .await?;
        let mut jobs = Vec::new();
        for mut row in rows.iter().map(Columns::of) {
            let card = row::required(read_card_state(&mut row)?)?;
            let (part, page, round, thread) = (row.word()?, row.count()?, row.count()?, row.get()?);
            let (wanted, due_at, tried_at) = (row.get()?, row.time()?, row.maybe_time()?);
            // A decision is read after its job, and so is at least as new as the revision wanted.
            let about = match (TeamId(row.get()?), row.get::<Option<i64>>()?) {
                (team, Some(number)) => match self.record(team, DecisionId(number)).await? {
                    Some(record) => About::Decision(record),
                    // It has just been deleted, and the job with it.
                    None => return Box::pin(self.card_jobs(lane, limit)).await,
                },
                (_, None) => About::Bulletin(row::required(read_bulletin(&mut row)?)?),
            };
            jobs.push(CardJob {
                about,
                card,
                part,
                page,
                round,
                thread,
                wanted,
                due_at,
                tried_at,
            });
        }
        Ok(jobs)
    }
}

impl Tx {
    /// Adds a card to post or, given its `message`, one that is already in the channel.
    pub async fn insert_card(
        &mut self,
        decision: &Decision,
        channel_ref: &ChannelRef,
        message: Option<String>,
        now: Timestamp,
    ) -> Result<CardState> {
        let parent = if message.is_none() {
            self.thread_root(decision.team, &decision.request, channel_ref, now)
                .await?
        } else {
            None
        };
        let insert = sql(
            "INSERT INTO cards (team_id, number, channel, workspace, message, due_at, parent)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        );
        let insert = insert
            .bind(decision.team.0)
            .bind(decision.card_holder().0)
            .bind(channel_ref.channel.to_string());
        let insert = insert
            .bind(&channel_ref.workspace)
            .bind(&message)
            .bind(now.timestamp_millis())
            .bind(parent);
        let id = self.insert(insert).await?;
        let card = CardState {
            id,
            channel_ref: channel_ref.clone(),
            message,
            root: None,
            url: None,
            problem: None,
        };
        self.announce(Change::CardsDue(card.lane()));
        Ok(card)
    }

    /// Adds a message to a card's thread, unless it is there.
    pub async fn insert_page(
        &mut self,
        decision: &Decision,
        channel_ref: &ChannelRef,
        page: &Page,
        now: Timestamp,
    ) -> Result<()> {
        let insert = sql("INSERT INTO cards (team_id, number, channel, workspace, thread, part, page, due_at, round)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 WHERE NOT EXISTS (
                 SELECT 1 FROM cards WHERE team_id = $1 AND number = $2 AND thread = $5 AND part = $6 AND page = $7
                                       AND round = $9)");
        // Under a batch, a notice is about one of its members.
        let is_its_own = decision.trail.batch.is_some()
            && matches!(page.part, Part::Assignment | Part::Remark | Part::Round);
        let about = if is_its_own {
            decision.id
        } else {
            decision.card_holder()
        };
        let insert = insert
            .bind(decision.team.0)
            .bind(about.0)
            .bind(channel_ref.channel.to_string())
            .bind(&channel_ref.workspace);
        let insert = insert
            .bind(&page.thread)
            .bind(page.part.as_str())
            .bind(i64::from(page.number));
        self.execute(
            insert
                .bind(now.timestamp_millis())
                .bind(i64::from(decision.round)),
        )
        .await?;
        self.announce(Change::CardsDue(Lane {
            channel: channel_ref.channel.clone(),
            edits: false,
        }));
        Ok(())
    }

    /// Marks the decision's cards as out of date, and any digest that may list it.
    pub async fn redraw(&mut self, record: &Record, now: Timestamp) -> Result<()> {
        for card in &record.cards {
            let update = sql(
                "UPDATE cards SET wanted = wanted + 1, due_at = COALESCE(due_at, $2) WHERE id = $1",
            );
            self.execute(update.bind(card.id).bind(now.timestamp_millis()))
                .await?;
            self.announce(Change::CardsDue(card.lane()));
        }
        self.redraw_digests(&record.decision, now).await
    }

    pub async fn delete_card(&mut self, id: i64) -> Result<()> {
        self.execute(sql("DELETE FROM cards WHERE id = $1").bind(id))
            .await
    }

    /// Records that a call is about to begin or, with none, that it surely did not happen. Returns
    /// whether the message is still wanted.
    pub async fn set_card_tried(
        &mut self,
        card: &CardState,
        thread: Option<&str>,
        at: Option<Timestamp>,
    ) -> Result<bool> {
        let update = sql(
            "UPDATE cards SET tried_at = $2, thread = $3 WHERE id = $1 AND message IS NOT DISTINCT FROM $4",
        );
        Ok(self
            .count_changed(
                update
                    .bind(card.id)
                    .bind(millis(at))
                    .bind(thread)
                    .bind(&card.message),
            )
            .await?
            > 0)
    }

    /// Returns false if the row is gone or has another message, as when two replicas posted it.
    pub async fn set_card_shown(
        &mut self,
        job: &CardJob,
        message: &str,
        url: Option<&str>,
        revision: i64,
    ) -> Result<bool> {
        let update = |most_wanted: i64| {
            let update = sql(
                "UPDATE cards SET message = $2, url = COALESCE($4, url), shown = $3, tried_at = NULL, problem = NULL,
                                  due_at = CASE WHEN wanted > $3 THEN COALESCE(due_at, $5) END
                 WHERE id = $1 AND COALESCE(message, $2) = $2 AND wanted <= $6",
            );
            let update = update
                .bind(job.card.id)
                .bind(message)
                .bind(revision)
                .bind(url);
            update.bind(job.due_at.timestamp_millis()).bind(most_wanted)
        };
        if self.count_changed(update(revision)).await? == 0 {
            if self.count_changed(update(i64::MAX)).await? == 0 {
                return Ok(false);
            }
            self.announce(Change::CardsDue(Lane {
                channel: job.card.channel_ref.channel.clone(),
                edits: true,
            }));
        }
        Ok(true)
    }

    /// Has the card posted afresh, and in the channel, since its thread may be what is gone.
    pub async fn set_card_gone(&mut self, card: &CardState) -> Result<()> {
        self.announce(Change::CardsDue(Lane {
            channel: card.channel_ref.channel.clone(),
            edits: false,
        }));
        self.execute(sql("UPDATE cards SET message = NULL, url = NULL, parent = NULL, thread = NULL, tried_at = NULL WHERE id = $1").bind(card.id))
            .await
    }

    pub async fn postpone_card(
        &mut self,
        id: i64,
        until: Timestamp,
        problem: Option<&str>,
    ) -> Result<()> {
        let update = sql("UPDATE cards SET due_at = $2, problem = $3 WHERE id = $1");
        self.execute(update.bind(id).bind(until.timestamp_millis()).bind(problem))
            .await
    }

    /// Puts the problem on every message that waits to be posted through the channel_ref or, with none, clears it.
    pub async fn set_channel_problem(
        &mut self,
        channel_ref: &ChannelRef,
        problem: Option<&str>,
    ) -> Result<()> {
        let update = sql("UPDATE cards SET problem = $3
             WHERE channel = $1 AND due_at IS NOT NULL AND message IS NULL
               AND workspace IS NOT DISTINCT FROM $2 AND problem IS DISTINCT FROM $3");
        self.execute(
            update
                .bind(channel_ref.channel.to_string())
                .bind(&channel_ref.workspace)
                .bind(problem),
        )
        .await
    }

    /// Drops the team's messages for a channel_ref that it no longer has, unless they may have been posted.
    pub async fn delete_unposted(&mut self, team: TeamId, channel_ref: &ChannelRef) -> Result<()> {
        let delete = sql(
            "DELETE FROM cards WHERE channel = $2 AND due_at IS NOT NULL AND message IS NULL
             AND tried_at IS NULL AND team_id = $1",
        );
        self.execute(delete.bind(team.0).bind(channel_ref.channel.to_string()))
            .await
    }
}
