//! Mending the times that were stored while the server's clock was ahead.

use crate::{
    domain::{TeamId, Timestamp},
    store::{Change, Result, Store, Tx, WebhookId, engine::sql},
};

impl Store {
    /// Whether the team's last event seems to lie in the future.
    pub async fn has_event_after(&self, team: TeamId, time: Timestamp) -> Result<bool> {
        let text = "
            SELECT seq FROM events WHERE team_id = $1 AND made_at > $2
                AND seq = (SELECT last_event FROM teams WHERE id = $1)";
        let rows = sql(text)
            .bind(team.0)
            .bind(time)
            .fetch_few(&self.reads)
            .await?;
        Ok(!rows.is_empty())
    }
}

impl Tx {
    /// Makes the team's waiting messages and webhook deliveries due now. To try one early does no harm.
    pub async fn make_work_due(&mut self, team: TeamId, now: Timestamp) -> Result<()> {
        let text = "
            UPDATE cards SET due_at = $2, tried_at = CASE WHEN tried_at > $2 THEN $2 ELSE tried_at END
            WHERE team_id = $1 AND due_at > $2
            RETURNING channel, message";
        self.execute_and_wake_lanes(sql(text).bind(team.0).bind(now))
            .await?;
        let text = "
            UPDATE deliveries SET due_at = $2
            WHERE due_at > $2 AND webhook_id IN (SELECT id FROM webhooks WHERE team_id = $1)
            RETURNING webhook_id";
        for row in self.returning(sql(text).bind(team.0).bind(now)).await? {
            self.announce(Change::WebhookDue(WebhookId(row.get(0)?)));
        }
        self.announce(Change::DigestSchedule(team));
        Ok(())
    }

    /// Keeps the log's times in order, which finding a period relies on. The bodies stay as they are.
    pub async fn date_events_back(
        &mut self,
        team: TeamId,
        after: i64,
        now: Timestamp,
    ) -> Result<()> {
        let text =
            "UPDATE events SET made_at = $3 WHERE team_id = $1 AND seq > $2 AND made_at > $3";
        self.execute(sql(text).bind(team.0).bind(after).bind(now))
            .await
    }
}
