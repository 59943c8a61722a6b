//! Precedents and pairings.

use reqwest::Method;

use super::{Client, Result};
use crate::{
    domain::{DecisionId, Request},
    wire::{self, Decision},
};

impl Client {
    pub async fn precedents(&self, request: &Request) -> Result<Vec<Decision>> {
        let found: wire::Precedents = self.post(&["precedents"], request).await?;
        Ok(found.precedents)
    }

    /// Those that the request could name, unless its agent has been handed them before.
    pub async fn offer_precedents(&self, request: &Request) -> Result<Vec<Decision>> {
        let found: wire::Precedents = self.post(&["precedents", "offer"], request).await?;
        Ok(found.precedents)
    }

    pub async fn standing_decisions(&self, project: Option<String>) -> Result<Vec<Decision>> {
        let query = wire::ProjectQuery { project };
        let found: wire::Precedents = self.query(&["precedents"], &query).await?;
        Ok(found.precedents)
    }

    pub async fn split_off(&self, id: DecisionId) -> Result<Decision> {
        let path = ["decisions", &id.to_string(), "split"];
        self.post(&path, &wire::Nothing {}).await
    }

    pub async fn pairings(&self) -> Result<wire::Pairings> {
        self.get(&["pairings"]).await
    }

    pub async fn forget_pairings(
        &self,
        query: &wire::PairingQuery,
    ) -> Result<wire::ForgottenPairings> {
        let request = self.request(Method::DELETE, &["pairings"]).query(query);
        self.send(request).await
    }
}
