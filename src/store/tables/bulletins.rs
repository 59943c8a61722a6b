//! Bulletins, which are the messages that are not a decision's, such as digests.

use crate::{
    domain::{Bulletin, ChannelRef, Decision, DecisionId, Principal, TeamId, Timestamp},
    store::{
        Change, Lane, Part, Result, Store, Tx,
        engine::{
            Sql,
            row::{self, Columns},
            sql,
        },
    },
};

macro_rules! bulletin_columns {
    () => {
        " b.team_id, b.tag, b.reader, b.follows, b.content, b.created_at "
    };
}
pub(super) use bulletin_columns;

/// None where a join found no bulletin. It reads all the columns even then.
pub(super) fn read_bulletin(row: &mut Columns) -> Result<Option<Bulletin>> {
    let team: Option<i64> = row.get()?;
    let tag = row.get()?;
    let reader = row.maybe_word()?;
    let follows: Option<i64> = row.get()?;
    let content = row.maybe_json()?;
    let created_at = row.maybe_time()?;
    let Some(team) = team else {
        return Ok(None);
    };
    Ok(Some(Bulletin {
        team: TeamId(team),
        tag: row::required(tag)?,
        reader,
        follows: follows.map(DecisionId),
        content: row::required(content)?,
        created_at: row::required(created_at)?,
    }))
}

fn by_tag(team: TeamId, tag: &str) -> Sql<'_> {
    let text = concat!(
        "SELECT",
        bulletin_columns!(),
        "FROM bulletins b WHERE team_id = $1 AND tag = $2"
    );
    sql(text).bind(team.0).bind(tag)
}

impl Store {
    pub async fn bulletin(&self, team: TeamId, tag: &str) -> Result<Option<Bulletin>> {
        let rows = by_tag(team, tag).fetch_all(&self.reads).await?;
        Ok(row::first(&rows, read_bulletin)?.flatten())
    }

    /// The team's current digests that have reached no channel, the oldest first.
    pub async fn unposted_digests(&self, team: TeamId) -> Result<Vec<Bulletin>> {
        let text = concat!(
            "SELECT",
            bulletin_columns!(),
            "FROM bulletins b WHERE team_id = $1 AND follows IS NOT NULL AND reader IS NULL AND NOT EXISTS (
                SELECT 1 FROM cards c WHERE c.team_id = $1 AND c.bulletin = b.tag
                    AND c.part = 'card' AND c.message IS NOT NULL)
             ORDER BY created_at"
        );
        let rows = sql(text).bind(team.0).fetch_all(&self.reads).await?;
        Ok(row::each(&rows, read_bulletin)?
            .into_iter()
            .flatten()
            .collect())
    }
}

impl Tx {
    pub async fn has_bulletin(&mut self, team: TeamId, tag: &str) -> Result<bool> {
        Ok(!self.read(by_tag(team, tag)).await?.is_empty())
    }

    /// A bulletin with `expires_at` is deleted after that time, and so must have no messages.
    pub async fn insert_bulletin(
        &mut self,
        bulletin: &Bulletin,
        expires_at: Option<Timestamp>,
    ) -> Result<()> {
        let team = bulletin.team;
        let counters = self.counters(team).await?;
        if let Some(follows) = bulletin.follows {
            counters.last_followed = counters.last_followed.max(follows.0);
        }

        let text = "DELETE FROM bulletins WHERE team_id = $1 AND expires_at < $2";
        let delete_expired = sql(text).bind(team.0).bind(bulletin.created_at);
        self.execute(delete_expired).await?;

        let text = "
            INSERT INTO bulletins (team_id, tag, reader, follows, created_at, expires_at, content)
            VALUES ($1, $2, $3, $4, $5, $6, $7)";
        let insert = sql(text)
            .bind(team.0)
            .bind(&bulletin.tag)
            .bind(bulletin.reader.as_ref().map(Principal::to_string))
            .bind(bulletin.follows.map(|id| id.0))
            .bind(bulletin.created_at)
            .bind(expires_at)
            .bind(serde_json::to_string(&bulletin.content)?);
        self.execute(insert).await
    }

    /// Adds a message to post, and returns the id of its row.
    pub async fn post_bulletin(
        &mut self,
        team: TeamId,
        tag: &str,
        channel_ref: &ChannelRef,
        part: Part,
        now: Timestamp,
    ) -> Result<i64> {
        let text = "
            INSERT INTO cards (team_id, bulletin, channel, workspace, part, due_at)
            VALUES ($1, $2, $3, $4, $5, $6)
            RETURNING id";
        let insert = sql(text)
            .bind(team.0)
            .bind(tag)
            .bind(channel_ref.channel.to_string())
            .bind(&channel_ref.workspace)
            .bind(part.as_str())
            .bind(now);
        let rows = self.returning(insert).await?;
        self.announce(Change::CardsDue(Lane::of_posts(channel_ref)));
        row::only(&rows, |row| row.get())
    }

    /// Stops keeping the latest digest up to date, because a newer one takes its place, and has it
    /// drawn one last time. With no reader, that is the digest in the team's channels.
    pub async fn retire_digest(
        &mut self,
        team: TeamId,
        reader: Option<&Principal>,
        now: Timestamp,
    ) -> Result<()> {
        let text = "
            UPDATE bulletins SET follows = NULL
            WHERE team_id = $1 AND follows IS NOT NULL AND reader IS NOT DISTINCT FROM $2
            RETURNING tag";
        let update = sql(text)
            .bind(team.0)
            .bind(reader.map(Principal::to_string));
        let retired: Vec<String> = row::each(&self.returning(update).await?, |row| row.get())?;
        for tag in retired {
            self.redraw_bulletin(team, &tag, now).await?;
        }
        Ok(())
    }

    /// Moves the bulletins that wait to be posted in one channel to another.
    pub async fn redirect_bulletins(
        &mut self,
        team: TeamId,
        from: &ChannelRef,
        to: &ChannelRef,
        now: Timestamp,
    ) -> Result<()> {
        let text = "
            UPDATE cards SET channel = $3, workspace = $4, due_at = $5,
                tried_at = NULL, problem = NULL, thread = NULL
            WHERE channel = $2 AND due_at IS NOT NULL AND message IS NULL
                AND team_id = $1 AND bulletin IS NOT NULL
            RETURNING channel, message";
        let update = sql(text)
            .bind(team.0)
            .bind(from.channel.to_string())
            .bind(to.channel.to_string())
            .bind(&to.workspace)
            .bind(now);
        self.execute_and_wake_lanes(update).await
    }

    pub async fn redraw_bulletin(&mut self, team: TeamId, tag: &str, now: Timestamp) -> Result<()> {
        self.redraw_page(team, tag, Part::Card, 0, now).await
    }

    pub async fn redraw_page(
        &mut self,
        team: TeamId,
        tag: &str,
        part: Part,
        page: u32,
        now: Timestamp,
    ) -> Result<()> {
        let text = "
            UPDATE cards SET wanted = wanted + 1, due_at = COALESCE(due_at, $3)
            WHERE team_id = $1 AND bulletin = $2 AND part = $4 AND page = $5
            RETURNING channel, message";
        let update = sql(text)
            .bind(team.0)
            .bind(tag)
            .bind(now)
            .bind(part.as_str())
            .bind(page);
        self.execute_and_wake_lanes(update).await
    }

    /// Marks the digests that may list the decision as out of date.
    pub(super) async fn redraw_digests(
        &mut self,
        changed: &Decision,
        now: Timestamp,
    ) -> Result<()> {
        let team = changed.team();
        if changed.id().0 > self.counters(team).await?.last_followed {
            return Ok(());
        }
        let text = "
            UPDATE cards SET wanted = wanted + 1, due_at = COALESCE(due_at, $3)
            WHERE team_id = $1 AND part = 'card'
                AND bulletin IN (SELECT tag FROM bulletins WHERE team_id = $1 AND follows >= $2)
            RETURNING channel, message";
        let update = sql(text).bind(team.0).bind(changed.id().0).bind(now);
        self.execute_and_wake_lanes(update).await
    }

    /// The statement must end in `RETURNING channel, message`.
    pub(super) async fn execute_and_wake_lanes(&mut self, statement: Sql<'_>) -> Result<()> {
        let rows = self.returning(statement).await?;
        let lanes = row::each(&rows, |row| {
            Ok(Lane {
                channel: row.word()?,
                edits: row.get::<Option<&str>>()?.is_some(),
            })
        })?;
        for lane in lanes {
            self.announce(Change::CardsDue(lane));
        }
        Ok(())
    }
}
