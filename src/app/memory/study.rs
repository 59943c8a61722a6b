//! An answer's search text and its learnings are kept out of its commit, which a pipeline waits for.
//! They follow within a moment, and before the next ask, a search, a digest or a list of learnings.

use super::learnings::teach;
use crate::{
    app::{App, Result},
    domain::{Decision, TeamId, Timestamp},
    store::Tx,
};

/// Keeps the team's row short while thousands are settled at once.
const MOST_UNSTUDIED: usize = 64;

/// For a decision whose answer has come, changed or gone.
pub(in crate::app) async fn study_later(
    tx: &mut Tx,
    decision: &Decision,
    teaches: bool,
    now: Timestamp,
) -> Result<()> {
    let team = decision.team();
    if tx.add_unstudied(team, (decision.id(), teaches)).await? >= MOST_UNSTUDIED {
        study(tx, team, now).await?;
    }
    Ok(())
}

pub(in crate::app) async fn study(tx: &mut Tx, team: TeamId, now: Timestamp) -> Result<()> {
    for (id, teaches) in tx.take_unstudied(team).await? {
        if let Some(record) = tx.record_unless_damaged(team, id).await? {
            tx.save_derived(&record.decision).await?;
            if teaches {
                teach(tx, &record.decision, now).await?;
            }
        }
    }
    Ok(())
}

impl App {
    pub async fn teams_with_unstudied(&self) -> Result<Vec<TeamId>> {
        Ok(self.store.teams_with_unstudied().await?)
    }

    /// Brings the team's search text and learnings up to date.
    pub async fn catch_up(&self, team: TeamId) -> Result<()> {
        if !self.store.has_unstudied(team).await? {
            return Ok(());
        }
        self.write(team, move |_, tx, now| Box::pin(study(tx, team, now)))
            .await
    }

    /// Runs a write that reads learnings. They are brought up to date just before it, in the same commit.
    pub(in crate::app) async fn after_study<T>(
        &self,
        team: TeamId,
        write: impl Future<Output = T>,
    ) -> T {
        let studied = self.write(team, move |_, tx, now| Box::pin(study(tx, team, now)));
        // If the study fails, its worker tries again.
        let (_, result) = tokio::join!(biased; studied, write);
        result
    }

    /// As `catch_up`, for a reader that is better served a moment late than not at all.
    pub(in crate::app) async fn try_to_catch_up(&self, team: TeamId) {
        if let Err(error) = self.catch_up(team).await {
            tracing::warn!(%error, team_id = team.0, "the latest answers are not learned from yet");
        }
    }
}
