//! The messages that are due to be posted or edited, and what came of each attempt.

use std::sync::Arc;

use super::{
    bulletins::{bulletin_columns, read_bulletin},
    cards::read_card_state,
    decisions::{decision_columns, read_decision},
    turns::can_be_posted,
};
use crate::{
    domain::{
        AskerKey, Bulletin, Channel, ChannelRef, Decision, DecisionId, Principal, TeamId, Timestamp,
    },
    store::{
        CardState, Change, Lane, Line, Part, Priority, Record, Result, Store, Tx,
        engine::{
            Row,
            row::{self, Columns},
            sql,
        },
    },
};

/// What a message is about.
#[derive(Clone, Debug)]
pub enum About {
    Decision(Arc<Record>),
    Bulletin(Bulletin),
}

impl About {
    pub fn decision(&self) -> Option<&Decision> {
        match self {
            Self::Decision(record) => Some(&record.decision),
            Self::Bulletin(_) => None,
        }
    }

    pub fn team(&self) -> TeamId {
        match self {
            Self::Decision(record) => record.decision.team(),
            Self::Bulletin(bulletin) => bulletin.team,
        }
    }

    pub fn tag(&self) -> &str {
        match self {
            Self::Decision(record) => record.decision.tag(),
            Self::Bulletin(bulletin) => &bulletin.tag,
        }
    }

    pub fn created_at(&self) -> Timestamp {
        match self {
            Self::Decision(record) => record.decision.created_at(),
            Self::Bulletin(bulletin) => bulletin.created_at,
        }
    }

    /// For logs, and for platforms on which a thread has a name.
    pub fn name(&self) -> String {
        match self {
            Self::Decision(record) => record.decision.id().to_string(),
            Self::Bulletin(bulletin) => bulletin.content.name(),
        }
    }
}

/// Whom a message notifies. It is known once the message is drawn.
#[derive(Clone, Debug, Default)]
pub struct Notifying {
    pub people: Vec<Principal>,
    /// Set if it notifies nobody because the team is not at work: when its hours next begin.
    pub morning: Option<Timestamp>,
    /// Set if it is a direct message: for whom.
    pub reader: Option<Principal>,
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
    /// The revision that the message should show.
    pub wanted: i64,
    pub due_at: Timestamp,
    /// When a call began whose outcome is unknown.
    pub tried_at: Option<Timestamp>,
    /// When this attempt recorded that it makes a call, once it has.
    pub called_at: Option<Timestamp>,
    /// Whose turn its post takes.
    pub asker: AskerKey,
    pub priority: Priority,
    /// Once a shared card is drawn, the last decision whose agent it lists.
    pub last_listed: Option<DecisionId>,
    /// Once a card is drawn, the first of its attachments that is not in its thread.
    pub missing_file: Option<usize>,
    pub notifying: Notifying,
}

/// A lane's first jobs, each with its bulletin, or else with its decision and that decision's
/// cards. One statement sees one moment, so a decision is exactly as new as the revision wanted.
macro_rules! jobs_where {
    ($($condition:expr),+; $limit:literal) => {
        concat!(
            "SELECT j.channel, j.id, j.workspace, j.message, j.thread, j.url, j.problem,
                j.part, j.page, j.round,
                COALESCE(j.thread,
                    (SELECT message FROM cards WHERE id = j.parent AND j.message IS NULL)),
                j.wanted, j.due_at, j.tried_at, j.asker, j.priority,",
            bulletin_columns!(),
            ",",
            decision_columns!(),
            ", c.channel, c.id, c.workspace, c.message, c.thread, c.url, c.problem
            FROM (SELECT * FROM cards WHERE ",
            $($condition,)+
            " ORDER BY due_at, id LIMIT ",
            $limit,
            ") j
            LEFT JOIN bulletins b ON b.team_id = j.team_id AND b.tag = j.bulletin
            LEFT JOIN decisions d ON d.team_id = j.team_id AND d.number = j.number
            LEFT JOIN cards c ON c.team_id = d.team_id AND c.number = COALESCE(d.shares, d.number)
                AND c.part = 'card'"
        )
    };
}

/// Reads a row of `jobs_where`. A decision comes with the one card that is in the row.
fn read_job(row: &mut Columns) -> Result<CardJob> {
    Ok(CardJob {
        card: row::required(read_card_state(row)?)?,
        part: row.word()?,
        page: row.count()?,
        round: row.count()?,
        thread: row.get()?,
        wanted: row.get()?,
        due_at: row.time()?,
        tried_at: row.maybe_time()?,
        called_at: None,
        asker: AskerKey(row.get()?),
        priority: Priority(row.get()?),
        last_listed: None,
        missing_file: None,
        notifying: Notifying::default(),
        about: match read_bulletin(row)? {
            Some(bulletin) => About::Bulletin(bulletin),
            None => About::Decision(Arc::new(Record {
                decision: read_decision(row)?,
                cards: Vec::from_iter(read_card_state(row)?),
            })),
        },
    })
}

/// A job whose decision has several cards has a row for each of them. This joins those.
fn read_jobs(rows: &[Row]) -> Result<Vec<CardJob>> {
    let mut read = row::each(rows, read_job)?;
    // To sort the rows, the database would copy each whole decision, which may be megabytes.
    read.sort_by_key(|job| (job.due_at, job.card.id));
    let mut jobs: Vec<CardJob> = Vec::new();
    for job in read {
        if let Some(last) = jobs.last_mut()
            && last.card.id == job.card.id
            && let About::Decision(record) = &mut last.about
            && let About::Decision(repeat) = &job.about
        {
            Arc::make_mut(record).cards.extend_from_slice(&repeat.cards);
        } else {
            jobs.push(job);
        }
    }
    Ok(jobs)
}

impl Store {
    pub async fn busy_lanes(&self) -> Result<Vec<Lane>> {
        let text = "
            SELECT channel, CAST(0 AS BIGINT) FROM cards
            WHERE due_at IS NOT NULL AND message IS NULL
            UNION
            SELECT channel, 1 FROM cards WHERE due_at IS NOT NULL AND message IS NOT NULL";
        let rows = sql(text).fetch_all(&self.reads).await?;
        row::each(&rows, |row| {
            Ok(Lane {
                channel: row.word()?,
                edits: row.flag()?,
            })
        })
    }

    /// The lane's next few messages, in the order in which they fall due.
    pub async fn card_jobs(&self, lane: &Lane, limit: usize) -> Result<Vec<CardJob>> {
        let text = if lane.edits {
            jobs_where!("channel = $1 AND due_at IS NOT NULL AND message IS NOT NULL"; "$2")
        } else {
            jobs_where!("channel = $1 AND due_at IS NOT NULL AND message IS NULL"; "$2")
        };
        let query = sql(text).bind(lane.channel.to_string()).bind(limit as i64);
        let rows = query.fetch_few(&self.reads).await?;
        read_jobs(&rows)
    }

    /// The first few of the line that can be posted now.
    pub async fn card_jobs_in_line(
        &self,
        channel: &Channel,
        line: &Line,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<CardJob>> {
        let text = jobs_where!(can_be_posted!(), "AND asker = $3 AND priority = $4"; "$5");
        let query = sql(text)
            .bind(channel.to_string())
            .bind(now)
            .bind(&line.asker.0)
            .bind(line.priority.0)
            .bind(limit as i64);
        let rows = query.fetch_all(&self.reads).await?;
        read_jobs(&rows)
    }
}

// A replica may lose its lease during an attempt. So these statements look at the row's message, and
// leave alone one that another replica has recorded since the job was read.
impl Tx {
    /// Records that a call begins. Returns whether the message is still wanted.
    pub async fn set_card_tried(
        &mut self,
        card: &CardState,
        thread: Option<&str>,
        at: Timestamp,
    ) -> Result<bool> {
        let text = "
            UPDATE cards SET tried_at = $2, thread = $3
            WHERE id = $1 AND message IS NOT DISTINCT FROM $4";
        let update = sql(text)
            .bind(card.id)
            .bind(at)
            .bind(thread)
            .bind(&card.message);
        Ok(self.count_changed(update).await? > 0)
    }

    /// Records that the job's last call surely did not happen. A later call, which is another
    /// replica's, stays in doubt.
    pub async fn set_card_untried(&mut self, job: &CardJob) -> Result<()> {
        let text = "
            UPDATE cards SET tried_at = NULL, thread = $3
            WHERE id = $1 AND message IS NOT DISTINCT FROM $4 AND tried_at IS NOT DISTINCT FROM $2";
        let update = sql(text)
            .bind(job.card.id)
            .bind(job.called_at.or(job.tried_at))
            .bind(&job.thread)
            .bind(&job.card.message);
        self.execute(update).await
    }

    /// Records that the message shows the revision. It stays due if a later one is wanted by now.
    /// Returns false if the row is gone or has another message, as when two replicas posted it.
    pub async fn set_card_shown(
        &mut self,
        job: &CardJob,
        message: &str,
        url: Option<&str>,
        revision: i64,
    ) -> Result<bool> {
        let text = "
            UPDATE cards SET message = $2, url = COALESCE($4, url), shown = $3,
                tried_at = NULL, problem = NULL,
                due_at = CASE WHEN wanted > $3 THEN COALESCE(due_at, $5) END
            WHERE id = $1 AND COALESCE(message, $2) = $2
            RETURNING wanted";
        let update = sql(text)
            .bind(job.card.id)
            .bind(message)
            .bind(revision)
            .bind(url)
            .bind(job.due_at);
        let rows = self.returning(update).await?;
        let Some(wanted) = row::first(&rows, |row| row.get::<i64>())? else {
            return Ok(false);
        };
        if wanted > revision {
            self.announce(Change::CardsDue(Lane::of_edits(&job.card.channel_ref)));
        }
        Ok(true)
    }

    /// Records that a message which was meant for a thread is in the channel.
    pub async fn set_card_unthreaded(&mut self, card: &CardState) -> Result<()> {
        let text = "UPDATE cards SET parent = NULL, thread = NULL WHERE id = $1";
        self.execute(sql(text).bind(card.id)).await
    }

    /// Has the card posted afresh. It goes in the channel, since its thread may be what is gone.
    pub async fn set_card_gone(&mut self, card: &CardState) -> Result<()> {
        let text = "
            UPDATE cards
            SET message = NULL, url = NULL, parent = NULL, thread = NULL, tried_at = NULL
            WHERE id = $1 AND message IS NOT DISTINCT FROM $2";
        self.execute(sql(text).bind(card.id).bind(&card.message))
            .await?;
        self.announce(Change::CardsDue(Lane::of_posts(&card.channel_ref)));
        Ok(())
    }

    pub async fn postpone_card(
        &mut self,
        card: &CardState,
        until: Timestamp,
        problem: Option<&str>,
    ) -> Result<()> {
        let text = "
            UPDATE cards SET due_at = $2, problem = $3
            WHERE id = $1 AND message IS NOT DISTINCT FROM $4";
        let update = sql(text)
            .bind(card.id)
            .bind(until)
            .bind(problem)
            .bind(&card.message);
        self.execute(update).await
    }

    /// Sets or clears the problem of every message that waits to be posted in the channel.
    pub async fn set_channel_problem(
        &mut self,
        channel_ref: &ChannelRef,
        problem: Option<&str>,
    ) -> Result<()> {
        let text = "
            UPDATE cards SET problem = $3
            WHERE channel = $1 AND due_at IS NOT NULL AND message IS NULL
                AND workspace IS NOT DISTINCT FROM $2 AND problem IS DISTINCT FROM $3";
        let update = sql(text)
            .bind(channel_ref.channel.to_string())
            .bind(&channel_ref.workspace)
            .bind(problem);
        self.execute(update).await
    }
}
