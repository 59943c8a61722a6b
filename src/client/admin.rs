//! Teams, tokens, webhook endpoints, erasure and health checks.

use super::{Client, Result};
use crate::{domain::Principal, wire};

impl Client {
    pub async fn create_team(&self, name: String) -> Result<wire::Team> {
        self.post(&["teams"], &wire::NewTeam { name }).await
    }

    pub async fn teams(&self) -> Result<wire::Teams> {
        self.get(&["teams"]).await
    }

    pub async fn change_team(&self, name: &str, change: &wire::TeamChange) -> Result<wire::Team> {
        self.patch(&["teams", name], change).await
    }

    pub async fn create_setup_code(&self, team: &str) -> Result<wire::SetupCode> {
        self.post(&["teams", team, "setup-codes"], &wire::Nothing {})
            .await
    }

    pub async fn erase_team(&self, name: &str) -> Result<wire::ErasedTeam> {
        self.delete(&["teams", name]).await
    }

    pub async fn erase_person(&self, person: Principal) -> Result<wire::ErasedWords> {
        self.post(&["erasures"], &wire::NewErasure { person }).await
    }

    pub async fn create_token(&self, new: &wire::NewToken) -> Result<wire::Token> {
        self.post(&["tokens"], new).await
    }

    pub async fn tokens(&self) -> Result<wire::Tokens> {
        self.get(&["tokens"]).await
    }

    pub async fn revoke_token(&self, id: i64) -> Result<wire::Token> {
        self.delete(&["tokens", &id.to_string()]).await
    }

    pub async fn add_webhook(&self, new: &wire::NewWebhook) -> Result<wire::Webhook> {
        self.post(&["webhooks"], new).await
    }

    pub async fn webhooks(&self) -> Result<wire::Webhooks> {
        self.get(&["webhooks"]).await
    }

    pub async fn remove_webhook(&self, id: i64) -> Result<wire::Webhook> {
        self.delete(&["webhooks", &id.to_string()]).await
    }

    pub async fn webhook_attempts(&self, id: i64) -> Result<wire::Attempts> {
        self.get(&["webhooks", &id.to_string(), "attempts"]).await
    }

    /// Queues one event again or, with none, every event that the endpoint has not received.
    pub async fn resend_events(&self, id: i64, event: Option<i64>) -> Result<wire::Queued> {
        let path = ["webhooks", &id.to_string(), "resend"];
        self.post(&path, &wire::Resend { event }).await
    }

    pub async fn doctor(&self) -> Result<wire::Checks> {
        self.get(&["doctor"]).await
    }
}
