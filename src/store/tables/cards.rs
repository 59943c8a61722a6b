//! The chat messages that decisions have or should have. A row holds the revision that is wanted
//! and the one that is shown, and is due while they differ.

use crate::{
    domain::{Channel, ChannelRef, Decision, DecisionId, Platform, TeamId, Timestamp, words},
    store::{
        Change, Priority, Record, Result, Store, Tx,
        engine::{
            row::{self, Columns},
            sql,
        },
    },
};

/// A channel's posts, or its edits. Platforms throttle the two apart, so neither waits for the
/// other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub channel: Channel,
    pub edits: bool,
}

impl Lane {
    pub(super) fn of_posts(channel_ref: &ChannelRef) -> Self {
        Self {
            channel: channel_ref.channel.clone(),
            edits: false,
        }
    }

    pub(super) fn of_edits(channel_ref: &ChannelRef) -> Self {
        Self {
            channel: channel_ref.channel.clone(),
            edits: true,
        }
    }
}

words! {
    /// Which message a row stands for. Most are in a card's thread: the whole of a question or an
    /// answer that was cut, an attached file, a notice, or a remark in the discussion. A chart follows its digest in
    /// the channel. A plan's thread has its turns, the revisions that were ready to launch, and its jobs.
    Part {
        Card = "card",
        Question = "question",
        Answer = "answer",
        Assignment = "assignment",
        Verdict = "verdict",
        Round = "round",
        Reminder = "reminder",
        Remark = "remark",
        Chase = "chase",
        HoldEnded = "hold_ended",
        Snooze = "snooze",
        Lapsed = "lapsed",
        File = "file",
        Chart = "chart",
        Turn = "turn",
        Launch = "launch",
        JobTaken = "job_taken",
        JobEnded = "job_ended"
    }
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
    /// None until it is known to be posted.
    pub message: Option<String>,
    /// The thread that the card itself is in, if it is in one.
    pub root: Option<String>,
    pub url: Option<String>,
    pub problem: Option<String>,
}

impl CardState {
    fn lane(&self) -> Lane {
        match self.message {
            Some(_) => Lane::of_edits(&self.channel_ref),
            None => Lane::of_posts(&self.channel_ref),
        }
    }
}

/// Reads `channel, id, workspace, message, thread, url, problem`. Where a join found no card, it
/// returns None after the first of them, so they must come last in such a query.
pub(super) fn read_card_state(row: &mut Columns) -> Result<Option<CardState>> {
    let Some(channel) = row.maybe_word()? else {
        return Ok(None);
    };
    Ok(Some(CardState {
        id: row.get()?,
        channel_ref: ChannelRef {
            channel,
            workspace: row.get()?,
        },
        message: row.get()?,
        root: row.get()?,
        url: row.get()?,
        problem: row.get()?,
    }))
}

impl Store {
    /// Whether the decision has a card on the platform that is up to date.
    pub async fn is_drawn(&self, decision: &Decision, platform: Platform) -> Result<bool> {
        let text = "
            SELECT channel FROM cards
            WHERE team_id = $1 AND number = $2 AND part = 'card' AND due_at IS NULL";
        let query = sql(text)
            .bind(decision.team().0)
            .bind(decision.card_holder().0);
        let rows = query.fetch_few(&self.reads).await?;
        let channels: Vec<Channel> = row::each(&rows, |row| row.word())?;
        Ok(channels.iter().any(|channel| channel.platform == platform))
    }

    /// The messages for the decision's attachments in one thread, each with the attachment's index.
    /// The `url` of one for a picture is the platform's name for that picture.
    pub async fn file_messages(
        &self,
        decision: &Decision,
        thread: &str,
    ) -> Result<Vec<(u32, CardState)>> {
        let text = "
            SELECT page, channel, id, workspace, message, thread, url, problem FROM cards
            WHERE team_id = $1 AND number = $2 AND part = 'file' AND thread = $3";
        let query = sql(text)
            .bind(decision.team().0)
            .bind(decision.card_holder().0)
            .bind(thread);
        let rows = query.fetch_few(&self.reads).await?;
        row::each(&rows, |row| {
            Ok((row.count()?, row::required(read_card_state(row)?)?))
        })
    }

    /// The open decision whose card is this message.
    pub async fn open_decision_at(
        &self,
        team: TeamId,
        channel: &Channel,
        message: &str,
    ) -> Result<Option<DecisionId>> {
        let text = "
            SELECT d.number FROM decisions d
            WHERE d.team_id = $1 AND d.state = 'open' AND EXISTS (
                SELECT 1 FROM cards c
                WHERE c.team_id = d.team_id AND c.number = COALESCE(d.shares, d.number)
                    AND c.channel = $2 AND c.message = $3 AND c.part = 'card')";
        let query = sql(text)
            .bind(team.0)
            .bind(channel.to_string())
            .bind(message);
        let rows = query.fetch_all(&self.reads).await?;
        row::first(&rows, |row| row.get().map(DecisionId))
    }

    /// The open decisions whose cards cannot be posted.
    pub async fn undelivered(&self, team: TeamId) -> Result<Vec<DecisionId>> {
        let text = "
            SELECT d.number FROM decisions d
            WHERE d.team_id = $1 AND d.state = 'open' AND EXISTS (
                SELECT 1 FROM cards c
                WHERE c.team_id = d.team_id AND c.number = COALESCE(d.shares, d.number)
                    AND c.part = 'card' AND c.message IS NULL AND c.problem IS NOT NULL)";
        let rows = sql(text).bind(team.0).fetch_all(&self.reads).await?;
        row::each(&rows, |row| row.get().map(DecisionId))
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
        let team = decision.team();
        let mut parent = None;
        // A direct conversation has no thread for a run.
        if message.is_none() && self.team(team).await?.settings.has(channel_ref) {
            parent = self
                .thread_root(team, decision.request(), channel_ref, now)
                .await?;
        }
        let asker = decision.asker_key();
        let priority = Priority::of(decision, Part::Card);
        if let Some(root) = parent {
            self.put_in_line(root, &asker, priority).await?;
        }
        let text = "
            INSERT INTO cards
                (team_id, number, channel, workspace, message, due_at, parent, asker, priority)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
            RETURNING id";
        let insert = sql(text)
            .bind(team.0)
            .bind(decision.card_holder().0)
            .bind(channel_ref.channel.to_string())
            .bind(&channel_ref.workspace)
            .bind(&message)
            .bind(now)
            .bind(parent)
            .bind(asker.0)
            .bind(priority.0);
        let id = row::only(&self.returning(insert).await?, |row| row.get())?;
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
        // Under a batch's card, these notices are about one member, not about the whole batch.
        let is_about_member = decision.batch().is_some()
            && matches!(
                page.part,
                Part::Assignment
                    | Part::Remark
                    | Part::Round
                    | Part::Chase
                    | Part::HoldEnded
                    | Part::Snooze
                    | Part::Lapsed
            );
        // When a shared card comes to show another decision, the old pages have the wrong buttons.
        let is_about_sharer = decision.batch().is_none() && page.part == Part::Question;
        let about = if is_about_member || is_about_sharer {
            decision.id()
        } else {
            decision.card_holder()
        };
        // Every round has the same files.
        let round = if page.part == Part::File {
            1
        } else {
            decision.round()
        };
        let text = "
            INSERT INTO cards
                (team_id, number, channel, workspace, thread, part, page, due_at, round, asker, priority)
            SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11 WHERE NOT EXISTS (
                SELECT 1 FROM cards
                WHERE team_id = $1 AND number = $2 AND thread = $5 AND part = $6 AND page = $7
                    AND round = $9)";
        let insert = sql(text)
            .bind(decision.team().0)
            .bind(about.0)
            .bind(channel_ref.channel.to_string())
            .bind(&channel_ref.workspace)
            .bind(&page.thread)
            .bind(page.part.as_str())
            .bind(page.number)
            .bind(now)
            .bind(round)
            .bind(decision.asker_key().0)
            .bind(Priority::of(decision, page.part).0);
        self.execute(insert).await?;
        self.announce(Change::CardsDue(Lane::of_posts(channel_ref)));
        Ok(())
    }

    /// Marks the decision's cards as out of date, and any digest that may list it.
    pub async fn redraw(&mut self, record: &Record, now: Timestamp) -> Result<()> {
        let text = "
            UPDATE cards SET wanted = wanted + 1, due_at = COALESCE(due_at, $2) WHERE id = $1";
        for card in &record.cards {
            self.execute(sql(text).bind(card.id).bind(now)).await?;
            self.announce(Change::CardsDue(card.lane()));
        }
        self.redraw_digests(&record.decision, now).await
    }

    /// For a channel that its platform has given a new id.
    pub async fn rename_channel(
        &mut self,
        team: TeamId,
        old: &Channel,
        new: &Channel,
    ) -> Result<()> {
        let text = "
            UPDATE cards SET channel = $3 WHERE team_id = $1 AND channel = $2
            RETURNING channel, message";
        let update = sql(text)
            .bind(team.0)
            .bind(old.to_string())
            .bind(new.to_string());
        self.execute_and_wake_lanes(update).await
    }

    /// Does nothing if another replica has recorded a different message since the card was read.
    pub async fn delete_card(&mut self, card: &CardState) -> Result<()> {
        let text = "DELETE FROM cards WHERE id = $1 AND message IS NOT DISTINCT FROM $2";
        self.execute(sql(text).bind(card.id).bind(&card.message))
            .await
    }

    /// Drops the team's messages for a channel that it has left, unless they may have been posted.
    pub async fn delete_unposted(&mut self, team: TeamId, channel_ref: &ChannelRef) -> Result<()> {
        let text = "
            DELETE FROM cards
            WHERE channel = $2 AND due_at IS NOT NULL AND message IS NULL
                AND tried_at IS NULL AND team_id = $1";
        let delete = sql(text).bind(team.0).bind(channel_ref.channel.to_string());
        self.execute(delete).await
    }
}
