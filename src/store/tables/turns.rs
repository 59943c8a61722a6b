//! The lines in which posts wait for a channel: one for each asker and priority.

use crate::{
    domain::{AskerKey, Channel, Decision, TeamId, Timestamp},
    store::{
        Part, Result, Store, Tx,
        engine::{
            row::{self, Columns},
            sql,
        },
    },
};

/// The lowest is posted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority(pub i64);

impl Priority {
    const PRESSING: Self = Self(0);
    const QUESTION: Self = Self(1);
    /// The column's default, which digests have too.
    const NOTICE: Self = Self(2);

    pub fn is_pressing(self) -> bool {
        self == Self::PRESSING
    }

    pub fn is_for_notices(self) -> bool {
        self == Self::NOTICE
    }

    pub fn of(decision: &Decision, part: Part) -> Self {
        if !matches!(
            part,
            Part::Card | Part::Question | Part::File | Part::Remark
        ) {
            Self::NOTICE
        } else if decision.is_approval() || decision.request().urgent {
            Self::PRESSING
        } else {
            Self::QUESTION
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// Empty for the messages that are no asker's.
    pub asker: AskerKey,
    pub priority: Priority,
    pub first_due_at: Timestamp,
}

/// Whether the row `cards` can be posted at the time `$2`. A thread's root must go first.
macro_rules! can_be_posted {
    () => {
        " channel = $1 AND due_at IS NOT NULL AND message IS NULL AND due_at <= $2
          AND (parent IS NULL OR NOT EXISTS (
              SELECT 1 FROM cards root
              WHERE root.id = cards.parent AND root.message IS NULL AND root.due_at <= $2)) "
    };
}
pub(super) use can_be_posted;

fn read_line(row: &mut Columns) -> Result<Line> {
    Ok(Line {
        asker: AskerKey(row.get()?),
        priority: Priority(row.get()?),
        first_due_at: row.time()?,
    })
}

impl Store {
    pub async fn lines(&self, channel: &Channel, now: Timestamp) -> Result<Vec<Line>> {
        let text = concat!(
            "SELECT asker, priority, MIN(due_at) FROM cards WHERE",
            can_be_posted!(),
            "GROUP BY asker, priority"
        );
        let query = sql(text).bind(channel.to_string()).bind(now);
        row::each(&query.fetch_all(&self.reads).await?, read_line)
    }

    /// The lines in which more than `most` cards wait for the channel.
    pub async fn lines_longer_than(&self, channel: &Channel, most: u32) -> Result<Vec<Line>> {
        let text = "
            SELECT asker, priority, MIN(due_at) FROM cards
            WHERE channel = $1 AND due_at IS NOT NULL AND message IS NULL
                AND part = 'card' AND number IS NOT NULL
            GROUP BY asker, priority HAVING COUNT(*) > $2";
        let query = sql(text).bind(channel.to_string()).bind(most);
        row::each(&query.fetch_all(&self.reads).await?, read_line)
    }
}

impl Tx {
    /// Has a waiting message take this asker's turn.
    pub async fn put_in_line(
        &mut self,
        card: i64,
        asker: &AskerKey,
        priority: Priority,
    ) -> Result<()> {
        let text = "UPDATE cards SET asker = $2, priority = $3 WHERE id = $1 AND message IS NULL";
        self.execute(sql(text).bind(card).bind(&asker.0).bind(priority.0))
            .await
    }

    /// Has a waiting message go before all of this asker's.
    pub async fn put_at_front(&mut self, card: i64, asker: &AskerKey) -> Result<()> {
        let text = "UPDATE cards SET due_at = $2 WHERE id = $1";
        self.execute(sql(text).bind(card).bind(Timestamp::UNIX_EPOCH))
            .await?;
        self.put_in_line(card, asker, Priority::PRESSING).await
    }

    /// Takes a waiting card out of its asker's line if this is another asker, who waits for it too.
    pub async fn share_line(&mut self, card: i64, asker: &AskerKey) -> Result<()> {
        let text = "UPDATE cards SET asker = '' WHERE id = $1 AND message IS NULL AND asker <> $2";
        self.execute(sql(text).bind(card).bind(&asker.0)).await
    }

    /// Deletes some of the line's cards that have surely not been posted in the channel.
    pub async fn delete_waiting_cards(
        &mut self,
        team: TeamId,
        channel: &Channel,
        asker: &AskerKey,
        priority: Priority,
    ) -> Result<()> {
        let text = "
            DELETE FROM cards WHERE id IN (
                SELECT id FROM cards
                WHERE channel = $1 AND due_at IS NOT NULL AND message IS NULL AND tried_at IS NULL
                    AND part = 'card' AND number IS NOT NULL AND asker = $2 AND priority = $3
                    AND +team_id = $4
                ORDER BY due_at, id LIMIT 500)";
        let delete = sql(text)
            .bind(channel.to_string())
            .bind(&asker.0)
            .bind(priority.0)
            .bind(team.0);
        self.execute(delete).await
    }
}
