//! Attached files. Each is stored once in its team, in parts, and kept while a decision uses it.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{
    domain::{Attachment, Decision, TeamId, Timestamp},
    store::{
        Error, Result, Store, Tx,
        engine::{Sql, row, sql},
    },
};

const PARTS_DELETED_AT_ONCE: i64 = 4;

macro_rules! from_unused {
    () => {
        " FROM attachments a WHERE a.team_id = $1 AND NOT EXISTS (
            SELECT 1 FROM attachment_uses u WHERE u.team_id = a.team_id AND u.id = a.id)"
    };
}

fn whole(team: TeamId, id: &str) -> Sql<'_> {
    let text = "SELECT attachment FROM attachments WHERE team_id = $1 AND id = $2 AND attachment IS NOT NULL";
    sql(text).bind(team.0).bind(id)
}

impl Store {
    /// None unless the team has all of the file.
    pub async fn attachment_content(&self, team: TeamId, id: &str) -> Result<Option<Vec<u8>>> {
        let rows = whole(team, id).fetch_few(&self.reads).await?;
        let Some(attachment) = row::first(&rows, |row| row.json::<Attachment>())? else {
            return Ok(None);
        };
        // The decoder wants a little room to spare, and growing the buffer would copy it.
        let mut content = Vec::with_capacity(attachment.bytes + 3);
        let mut part: i64 = 0;
        while content.len() < attachment.bytes {
            let text =
                "SELECT content FROM attachment_parts WHERE team_id = $1 AND id = $2 AND part = $3";
            let query = sql(text).bind(team.0).bind(id).bind(part);
            let rows = query.fetch_all(&self.reads).await?;
            // It is being deleted.
            let Some(row) = rows.first() else {
                return Ok(None);
            };
            STANDARD
                .decode_vec(row.get::<&str>(0)?, &mut content)
                .map_err(|error| Error::BadRow(error.to_string()))?;
            part += 1;
        }
        Ok(Some(content))
    }
}

impl Tx {
    /// None unless the team has all of the file.
    pub async fn attachment(&mut self, team: TeamId, id: &str) -> Result<Option<Attachment>> {
        row::first(&self.read(whole(team, id)).await?, |row| row.json())
    }

    pub async fn unused_attachment_bytes(&mut self, team: TeamId) -> Result<usize> {
        let text = concat!(
            "SELECT CAST(COALESCE(SUM(a.bytes), 0) AS BIGINT)",
            from_unused!()
        );
        let bytes: i64 = row::only(&self.read(sql(text).bind(team.0)).await?, |row| row.get())?;
        Ok(bytes as usize)
    }

    /// Notes an upload. The file's parts follow, unless it is there already.
    pub async fn begin_attachment(
        &mut self,
        team: TeamId,
        attachment: &Attachment,
        now: Timestamp,
    ) -> Result<()> {
        let text = "
            INSERT INTO attachments (team_id, id, bytes, uploaded_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (team_id, id) DO UPDATE SET uploaded_at = $4";
        let insert = sql(text)
            .bind(team.0)
            .bind(&attachment.id)
            .bind(attachment.bytes as i64)
            .bind(now);
        self.execute(insert).await
    }

    pub async fn save_attachment_part(
        &mut self,
        team: TeamId,
        id: &str,
        part: u32,
        content: &[u8],
    ) -> Result<()> {
        let text = "
            INSERT INTO attachment_parts (team_id, id, part, content) VALUES ($1, $2, $3, $4)
            ON CONFLICT (team_id, id, part) DO UPDATE SET content = $4";
        let insert = sql(text)
            .bind(team.0)
            .bind(id)
            .bind(part)
            .bind(STANDARD.encode(content));
        self.execute(insert).await
    }

    pub async fn finish_attachment(&mut self, team: TeamId, attachment: &Attachment) -> Result<()> {
        let text = "UPDATE attachments SET attachment = $3 WHERE team_id = $1 AND id = $2";
        let update = sql(text)
            .bind(team.0)
            .bind(&attachment.id)
            .bind(serde_json::to_string(attachment)?);
        self.execute(update).await
    }

    pub(super) async fn insert_attachment_uses(&mut self, decision: &Decision) -> Result<()> {
        let text = "INSERT INTO attachment_uses (team_id, number, id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        for attachment in &decision.request().attachments {
            let insert = sql(text)
                .bind(decision.team().0)
                .bind(decision.id().0)
                .bind(&attachment.id);
            self.execute(insert).await?;
        }
        Ok(())
    }

    /// Deletes a little of a file that no decision uses, and that was last uploaded before the time.
    /// Returns whether there was one.
    pub async fn delete_unused_attachment(
        &mut self,
        team: TeamId,
        before: Option<Timestamp>,
    ) -> Result<bool> {
        let text = concat!(
            "SELECT a.id",
            from_unused!(),
            " AND a.uploaded_at < $2 LIMIT 1"
        );
        let before = row::millis(before).unwrap_or(i64::MAX);
        let rows = self.read(sql(text).bind(team.0).bind(before)).await?;
        let Some(id) = row::first(&rows, |row| row.get::<String>())? else {
            return Ok(false);
        };
        let text = "
            DELETE FROM attachment_parts WHERE team_id = $1 AND id = $2 AND part IN (
                SELECT part FROM attachment_parts WHERE team_id = $1 AND id = $2 LIMIT $3)";
        let delete = sql(text).bind(team.0).bind(&id).bind(PARTS_DELETED_AT_ONCE);
        let text = if self.count_changed(delete).await? < PARTS_DELETED_AT_ONCE as u64 {
            "DELETE FROM attachments WHERE team_id = $1 AND id = $2"
        } else {
            "UPDATE attachments SET attachment = NULL WHERE team_id = $1 AND id = $2"
        };
        self.execute(sql(text).bind(team.0).bind(&id)).await?;
        Ok(true)
    }
}
