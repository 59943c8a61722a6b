//! Threads. That of a run or a plan hangs from a bulletin's message, which is its root.

use crate::{
    domain::{
        Bulletin, ChannelRef, DecisionId, Platform, Request, TeamId, Timestamp, fingerprint,
        plans::RUN_PREFIX,
    },
    store::{
        Part, Result, Store, Tx,
        engine::{row, sql},
    },
};

impl Store {
    /// The bulletins whose messages have this id, each as its team, its tag and its channel.
    pub async fn thread_roots(
        &self,
        platform: Platform,
        message: &str,
    ) -> Result<Vec<(TeamId, String, ChannelRef)>> {
        let text = "
            SELECT team_id, bulletin, channel, workspace FROM cards
            WHERE bulletin IS NOT NULL AND message = $1 AND part = 'card'";
        let rows = sql(text).bind(message).fetch_all(&self.reads).await?;
        let mut roots = row::each(&rows, |row| {
            let team = TeamId(row.get()?);
            let tag: String = row.get()?;
            let channel_ref = ChannelRef {
                channel: row.word()?,
                workspace: row.get()?,
            };
            Ok((team, tag, channel_ref))
        })?;
        roots.retain(|(_, _, channel_ref)| channel_ref.channel.platform == platform);
        Ok(roots)
    }

    /// The posted messages of a bulletin, each with its channel.
    pub async fn bulletin_messages(
        &self,
        team: TeamId,
        tag: &str,
    ) -> Result<Vec<(ChannelRef, String)>> {
        let text = "
            SELECT channel, workspace, message FROM cards
            WHERE team_id = $1 AND bulletin = $2 AND part = 'card' AND message IS NOT NULL";
        let rows = sql(text)
            .bind(team.0)
            .bind(tag)
            .fetch_few(&self.reads)
            .await?;
        row::each(&rows, |row| {
            Ok((
                ChannelRef {
                    channel: row.word()?,
                    workspace: row.get()?,
                },
                row.get()?,
            ))
        })
    }

    /// The latest few cards that start the thread or are in it, each as its team, its holder and its channel.
    pub async fn cards_in_thread(
        &self,
        thread: &str,
    ) -> Result<Vec<(TeamId, DecisionId, ChannelRef)>> {
        let text = "
            SELECT team_id, number, channel, workspace FROM cards
            WHERE COALESCE(thread, message) = $1
                AND number IS NOT NULL AND part = 'card' AND message IS NOT NULL
            ORDER BY id DESC LIMIT 20";
        let rows = sql(text).bind(thread).fetch_few(&self.reads).await?;
        row::each(&rows, |row| {
            let team = TeamId(row.get()?);
            let holder = DecisionId(row.get()?);
            let channel_ref = ChannelRef {
                channel: row.word()?,
                workspace: row.get()?,
            };
            Ok((team, holder, channel_ref))
        })
    }
}

impl Tx {
    /// The row of the message in whose thread the request's card goes, if it goes in one. The
    /// first card to need that message adds it.
    pub(super) async fn thread_root(
        &mut self,
        team: TeamId,
        request: &Request,
        channel_ref: &ChannelRef,
        now: Timestamp,
    ) -> Result<Option<i64>> {
        // What a plan's run asks goes in the plan's thread, if that is in this channel.
        let of_a_plan = request
            .run
            .as_ref()
            .filter(|run| run.starts_with(RUN_PREFIX));
        let Some(tag) = request.thread_tag().or(of_a_plan.map(fingerprint)) else {
            return Ok(None);
        };
        let text = "
            SELECT c.id FROM bulletins b
            LEFT JOIN cards c ON c.team_id = b.team_id AND c.bulletin = b.tag
                AND c.channel = $3 AND c.part = 'card'
            WHERE b.team_id = $1 AND b.tag = $2";
        let query = sql(text)
            .bind(team.0)
            .bind(&tag)
            .bind(channel_ref.channel.to_string());
        let rows = self.read(query).await?;
        let has_bulletin = !rows.is_empty();
        let root: Option<i64> = row::first(&rows, |row| row.get::<Option<i64>>())?.flatten();
        if root.is_some() || !request.thread {
            return Ok(root);
        }
        if !has_bulletin {
            let bulletin = Bulletin {
                team,
                tag: tag.clone(),
                reader: None,
                follows: None,
                content: request.thread_start(),
                created_at: now,
            };
            self.insert_bulletin(&bulletin, None).await?;
        }
        let root = self
            .post_bulletin(team, &tag, channel_ref, Part::Card, now)
            .await?;
        Ok(Some(root))
    }

    /// Adds a message to the thread that the request's card would go in, unless it is there.
    pub async fn post_in_thread(
        &mut self,
        team: TeamId,
        request: &Request,
        channel_ref: &ChannelRef,
        part: Part,
        page: u32,
        now: Timestamp,
    ) -> Result<()> {
        let parent = self.thread_root(team, request, channel_ref, now).await?;
        let text = "
            INSERT INTO cards (team_id, bulletin, channel, workspace, part, page, parent, due_at)
            SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE NOT EXISTS (
                SELECT 1 FROM cards
                WHERE team_id = $1 AND bulletin = $2 AND channel = $3 AND part = $5 AND page = $6)
            RETURNING channel, message";
        let insert = sql(text)
            .bind(team.0)
            .bind(request.thread_tag())
            .bind(channel_ref.channel.to_string())
            .bind(&channel_ref.workspace)
            .bind(part.as_str())
            .bind(page)
            .bind(parent)
            .bind(now);
        self.execute_and_wake_lanes(insert).await
    }
}
