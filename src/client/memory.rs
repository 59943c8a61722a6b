//! Runs, remembered answers and learnings.

use reqwest::Method;

use super::{Client, Result};
use crate::{
    domain::{DecisionId, Learning, LearningId, Lesson, Scope},
    wire,
    wire::Memory,
};

impl Client {
    pub async fn run(&self, name: &str) -> Result<wire::Run> {
        self.get(&["runs", name]).await
    }

    /// Changes a run, creating it if need be.
    pub async fn change_run(&self, name: &str, change: &wire::RunChange) -> Result<wire::Run> {
        self.put(&["runs", name], change).await
    }

    pub async fn cancel_run(&self, name: &str) -> Result<wire::Cancelled> {
        self.post(&["runs", name, "cancel"], &wire::Nothing {})
            .await
    }

    pub async fn cancel_many(&self, which: &wire::Selection) -> Result<wire::Cancelled> {
        self.post(&["decisions", "cancel"], which).await
    }

    pub async fn import_decision(
        &self,
        run: &str,
        decision: &wire::ImportedDecision,
    ) -> Result<wire::Decision> {
        self.post(&["runs", run, "imports"], decision).await
    }

    pub async fn finish_run(&self, name: &str) -> Result<wire::Run> {
        self.post(&["runs", name, "finish"], &wire::Nothing {})
            .await
    }

    pub async fn memories(&self, filter: &wire::MemoryFilter) -> Result<wire::Memories> {
        self.query(&["memory"], filter).await
    }

    /// Makes a decision's answer a rule within the scope.
    pub async fn remember(&self, id: DecisionId, scope: Scope) -> Result<Memory> {
        let rule = wire::NewRule { scope };
        self.post(&["decisions", &id.to_string(), "remember"], &rule)
            .await
    }

    /// Returns what was forgotten.
    pub async fn forget(&self, filter: &wire::MemoryFilter) -> Result<wire::Memories> {
        let request = self.request(Method::DELETE, &["memory"]).query(filter);
        self.send(request).await
    }

    pub async fn learnings(&self, query: &wire::LearningQuery) -> Result<wire::Learnings> {
        self.query(&["learnings"], query).await
    }

    pub async fn add_learning(&self, lesson: &Lesson) -> Result<Learning> {
        self.post(&["learnings"], lesson).await
    }

    pub async fn confirm_learning(&self, id: LearningId) -> Result<Learning> {
        let path = ["learnings", &id.to_string(), "confirm"];
        self.post(&path, &wire::Nothing {}).await
    }

    pub async fn dismiss_learning(&self, id: LearningId) -> Result<Learning> {
        let path = ["learnings", &id.to_string(), "dismiss"];
        self.post(&path, &wire::Nothing {}).await
    }
}
