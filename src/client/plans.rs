//! Plans, profiles and models.

use std::time::Duration;

use reqwest::Method;

use super::REPLY_TIMEOUT;
use super::{Client, Result};
use crate::{
    domain::plans::{Change, PlanId, Preview, Profile, Routing, Start},
    wire::{self, Format, PlanView},
};

impl Client {
    pub async fn start_plan(&self, start: &Start) -> Result<wire::Plan> {
        self.post(&["plans"], start).await
    }

    pub async fn plans(&self) -> Result<wire::Plans> {
        self.get(&["plans"]).await
    }

    /// While the planner is at work, the reply is held back for up to `wait`.
    pub async fn plan(&self, id: PlanId, wait: Duration) -> Result<wire::Plan> {
        let query = wire::PlanQuery {
            wait: wait.as_secs(),
            ..Default::default()
        };
        self.query(&["plans", &id.to_string()], &query).await
    }

    pub async fn plan_report(&self, id: PlanId, format: Format, view: PlanView) -> Result<Vec<u8>> {
        let query = wire::PlanQuery {
            format,
            view,
            ..Default::default()
        };
        self.download(&["plans", &id.to_string()], &query).await
    }

    pub async fn change_plan(&self, id: PlanId, change: &Change) -> Result<wire::Plan> {
        self.post(&["plans", &id.to_string(), "changes"], change)
            .await
    }

    pub async fn claim_work(&self, claim: &wire::Claim) -> Result<wire::Claimed> {
        let request = self.request(Method::POST, &["work"]).json(claim);
        self.send(request.timeout(REPLY_TIMEOUT + Duration::from_secs(claim.wait)))
            .await
    }

    pub async fn report_work(&self, id: PlanId, report: &wire::WorkReport) -> Result<wire::Plan> {
        self.post(&["plans", &id.to_string(), "work"], report).await
    }

    pub async fn try_model(&self) -> Result<wire::Check> {
        let request = self
            .request(Method::POST, &["models", "trial"])
            .json(&wire::Nothing {});
        self.send(request.timeout(Duration::from_mins(10))).await
    }

    /// Every turn whose number is above `after`.
    pub async fn turns(&self, id: PlanId, after: u32) -> Result<Vec<wire::Turn>> {
        let path = ["plans", &id.to_string(), "turns"];
        let mut query = wire::TurnQuery { after };
        let mut turns = Vec::new();
        loop {
            let page: wire::Turns = self.query(&path, &query).await?;
            let Some(last) = page.turns.last() else {
                return Ok(turns);
            };
            query.after = last.number;
            turns.extend(page.turns);
        }
    }

    /// What would change if the plan took this profile.
    pub async fn preview_profile(&self, id: PlanId, profile: String) -> Result<Preview> {
        let query = wire::PreviewQuery { profile };
        self.query(&["plans", &id.to_string(), "preview"], &query)
            .await
    }

    pub async fn profiles(&self) -> Result<wire::Profiles> {
        self.get(&["profiles"]).await
    }

    pub async fn add_profile(&self, profile: &Profile) -> Result<Profile> {
        self.post(&["profiles"], profile).await
    }

    /// The models of one account, or of all.
    pub async fn models(&self, account: Option<String>) -> Result<wire::Accounts> {
        self.query(&["models"], &wire::AccountQuery { account })
            .await
    }

    pub async fn set_project_routing(&self, project: &str, routing: &Routing) -> Result<Routing> {
        self.put(&["projects", project, "routing"], routing).await
    }
}
