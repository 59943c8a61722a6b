//! Agents and standing approvals.

use super::{Client, Result};
use crate::{
    domain::{CheckIn, DecisionId, Notice},
    wire::{self, Decision},
};

impl Client {
    /// Returns what the agent has yet to hear.
    pub async fn check_in(&self, session: &str, check_in: &CheckIn) -> Result<Vec<Notice>> {
        let reply: wire::Notices = self.put(&["sessions", session], check_in).await?;
        Ok(reply.notices)
    }

    /// The session's decisions that are open, or whose answers it has not picked up.
    pub async fn awaited(&self, session: &str) -> Result<Vec<Decision>> {
        let query = wire::SessionQuery {
            session: session.to_owned(),
        };
        let page: wire::DecisionPage = self.query(&["awaited"], &query).await?;
        Ok(page.decisions)
    }

    pub async fn note_keyboard(&self, id: DecisionId, text: String) -> Result<Decision> {
        self.post(
            &["decisions", &id.to_string(), "keyboard"],
            &wire::Text { text },
        )
        .await
    }

    pub async fn agents(&self) -> Result<wire::Agents> {
        self.get(&["agents"]).await
    }

    pub async fn send_message(&self, agent: &str, text: String) -> Result<wire::Agent> {
        self.post(&["agents", agent, "messages"], &wire::Text { text })
            .await
    }

    pub async fn standing_approvals(&self) -> Result<wire::StandingApprovals> {
        self.get(&["standing-approvals"]).await
    }

    pub async fn revoke_standing(&self, id: DecisionId) -> Result<Decision> {
        self.delete(&["decisions", &id.to_string(), "standing-approvals"])
            .await
    }

    /// The checks that any token may have run.
    pub async fn doctor_for_asking(&self) -> Result<wire::Checks> {
        self.get(&["doctor", "asking"]).await
    }
}
