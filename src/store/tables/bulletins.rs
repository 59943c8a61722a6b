//! Bulletins, and their messages.

use crate::domain::{
    Bulletin, ChannelRef, Content, Decision, DecisionId, Principal, Request, TeamId, Timestamp,
};
use crate::store::{
    Change, Lane, Part, Result, Store, Tx,
    engine::{
        Sql,
        row::{self, Columns, millis},
        sql,
    },
};

macro_rules! bulletin_columns {
    () => {
        " b.team_id, b.tag, b.reader, b.follows, b.content, b.created_at "
    };
}
pub(super) use bulletin_columns;

/// None where a join found no bulletin.
pub(super) fn read_bulletin(row: &mut Columns) -> Result<Option<Bulletin>> {
    let (team, tag, reader) = (
        row.get::<Option<i64>>()?,
        row.get::<Option<String>>()?,
        row.maybe_word()?,
    );
    let (follows, content, created_at) = (
        row.get::<Option<i64>>()?.map(DecisionId),
        row.maybe_json()?,
        row.maybe_time()?,
    );
    let found = || {
        Some(Bulletin {
            team: TeamId(team?),
            tag: tag?,
            reader,
            follows,
            content: content?,
            created_at: created_at?,
        })
    };
    Ok(found())
}

impl Store {
    pub async fn bulletin(&self, team: TeamId, tag: &str) -> Result<Option<Bulletin>> {
        let query = sql(concat!(
            "SELECT",
            bulletin_columns!(),
            "FROM bulletins b WHERE team_id = $1 AND tag = $2"
        ));
        Ok(row::first(
            &query.bind(team.0).bind(tag).fetch_all(&self.reads).await?,
            read_bulletin,
        )?
        .flatten())
    }
}

impl Tx {
    /// With `expires_at`, it is deleted after that time, and so may have no messages.
    pub async fn insert_bulletin(
        &mut self,
        bulletin: &Bulletin,
        expires_at: Option<Timestamp>,
    ) -> Result<()> {
        let (team, now, follows) = (
            bulletin.team,
            bulletin.created_at.timestamp_millis(),
            bulletin.follows.map(|id| id.0),
        );
        let counters = self.counters(team).await?;
        counters.followed = counters.followed.max(follows.unwrap_or_default());
        let sweep = sql("DELETE FROM bulletins WHERE team_id = $1 AND expires_at < $2");
        self.execute(sweep.bind(team.0).bind(now)).await?;
        let insert = sql(
            "INSERT INTO bulletins (team_id, tag, reader, follows, created_at, expires_at, content)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        );
        let insert = insert
            .bind(team.0)
            .bind(&bulletin.tag)
            .bind(bulletin.reader.as_ref().map(Principal::to_string));
        let insert = insert.bind(follows).bind(now).bind(millis(expires_at));
        self.execute(insert.bind(serde_json::to_string(&bulletin.content)?))
            .await
    }

    /// Returns the row of its message.
    pub async fn post_bulletin(
        &mut self,
        team: TeamId,
        tag: &str,
        seat: &ChannelRef,
        part: Part,
        now: Timestamp,
    ) -> Result<i64> {
        let insert = sql(
            "INSERT INTO cards (team_id, bulletin, channel, workspace, part, due_at) VALUES ($1, $2, $3, $4, $5, $6)",
        );
        let insert = insert
            .bind(team.0)
            .bind(tag)
            .bind(seat.channel.to_string())
            .bind(&seat.workspace);
        self.announce(Change::CardsDue(Lane {
            channel: seat.channel.clone(),
            edits: false,
        }));
        self.insert(insert.bind(part.as_str()).bind(now.timestamp_millis()))
            .await
    }

    /// The row of the message in whose thread the request's card goes. It is added if this is the first card to need it.
    pub(super) async fn thread_root(
        &mut self,
        team: TeamId,
        request: &Request,
        seat: &ChannelRef,
        now: Timestamp,
    ) -> Result<Option<i64>> {
        let Some(tag) = request.thread_tag() else {
            return Ok(None);
        };
        let query = sql(
            "SELECT c.id FROM bulletins b LEFT JOIN cards c ON c.team_id = b.team_id AND c.bulletin = b.tag AND c.channel = $3
                AND c.part = 'card' WHERE b.team_id = $1 AND b.tag = $2",
        );
        let rows = self
            .read(query.bind(team.0).bind(&tag).bind(seat.channel.to_string()))
            .await?;
        match row::first(&rows, |row| row.get::<Option<i64>>())? {
            Some(Some(root)) => return Ok(Some(root)),
            Some(None) => {}
            None => {
                let content = Content::RunThread {
                    run: request.run.clone().unwrap_or_default(),
                    project: request.project.clone(),
                };
                self.insert_bulletin(
                    &Bulletin {
                        team,
                        tag: tag.clone(),
                        reader: None,
                        follows: None,
                        content,
                        created_at: now,
                    },
                    None,
                )
                .await?;
            }
        }
        self.post_bulletin(team, &tag, seat, Part::Card, now)
            .await
            .map(Some)
    }

    /// Adds a message to the thread that `place` goes in, unless it is there.
    pub async fn post_in_thread(
        &mut self,
        team: TeamId,
        place: &Request,
        seat: &ChannelRef,
        part: Part,
        page: u32,
        now: Timestamp,
    ) -> Result<()> {
        let parent = self.thread_root(team, place, seat, now).await?;
        let insert = sql("INSERT INTO cards (team_id, bulletin, channel, workspace, part, page, parent, due_at)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE NOT EXISTS (
                SELECT 1 FROM cards WHERE team_id = $1 AND bulletin = $2 AND channel = $3 AND part = $5 AND page = $6)
             RETURNING channel, message");
        let insert = insert
            .bind(team.0)
            .bind(place.thread_tag())
            .bind(seat.channel.to_string())
            .bind(&seat.workspace);
        self.wake_lanes(
            insert
                .bind(part.as_str())
                .bind(i64::from(page))
                .bind(parent)
                .bind(now.timestamp_millis()),
        )
        .await
    }

    /// Has the reader's digest, or the channels', drawn one last time, as a newer one takes over its queue.
    pub async fn retire_digest(
        &mut self,
        team: TeamId,
        reader: Option<&Principal>,
        now: Timestamp,
    ) -> Result<()> {
        let update = sql("UPDATE bulletins SET follows = NULL
             WHERE team_id = $1 AND follows IS NOT NULL AND reader IS NOT DISTINCT FROM $2 RETURNING tag");
        let retired = self
            .returning(update.bind(team.0).bind(reader.map(Principal::to_string)))
            .await?;
        for tag in row::each(&retired, |row| row.get::<String>())? {
            self.redraw_bulletin(team, &tag, now).await?;
        }
        Ok(())
    }

    /// Has the bulletins that were never posted through one seat go through another.
    pub async fn redirect_bulletins(
        &mut self,
        team: TeamId,
        from: &ChannelRef,
        to: &ChannelRef,
        now: Timestamp,
    ) -> Result<()> {
        let update = sql(
            "UPDATE cards SET channel = $3, workspace = $4, due_at = $5, tried_at = NULL, problem = NULL, thread = NULL
             WHERE channel = $2 AND due_at IS NOT NULL AND message IS NULL AND team_id = $1 AND bulletin IS NOT NULL
             RETURNING channel, message",
        );
        let update = update
            .bind(team.0)
            .bind(from.channel.to_string())
            .bind(to.channel.to_string());
        self.wake_lanes(update.bind(&to.workspace).bind(now.timestamp_millis()))
            .await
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
        let update = sql("UPDATE cards SET wanted = wanted + 1, due_at = COALESCE(due_at, $3)
             WHERE team_id = $1 AND bulletin = $2 AND part = $4 AND page = $5 RETURNING channel, message");
        self.wake_lanes(
            update
                .bind(team.0)
                .bind(tag)
                .bind(now.timestamp_millis())
                .bind(part.as_str())
                .bind(i64::from(page)),
        )
        .await
    }

    pub(super) async fn redraw_digests(
        &mut self,
        changed: &Decision,
        now: Timestamp,
    ) -> Result<()> {
        if changed.id.0 > self.counters(changed.team).await?.followed {
            return Ok(());
        }
        let update = sql(
            "UPDATE cards SET wanted = wanted + 1, due_at = COALESCE(due_at, $3)
             WHERE team_id = $1 AND part = 'card' AND bulletin IN (SELECT tag FROM bulletins WHERE team_id = $1 AND follows >= $2)
             RETURNING channel, message",
        );
        self.wake_lanes(
            update
                .bind(changed.team.0)
                .bind(changed.id.0)
                .bind(now.timestamp_millis()),
        )
        .await
    }

    async fn wake_lanes(&mut self, update: Sql<'_>) -> Result<()> {
        let lane = |row: &mut Columns| {
            Ok(Lane {
                channel: row.word()?,
                edits: row.get::<Option<&str>>()?.is_some(),
            })
        };
        for lane in row::each(&self.returning(update).await?, lane)? {
            self.announce(Change::CardsDue(lane));
        }
        Ok(())
    }
}
