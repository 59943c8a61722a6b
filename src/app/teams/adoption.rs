//! Putting new settings to a team's open decisions, a slice in each commit, so that other teams'
//! writes get in between.
//!
//! Until the last slice, `App::write` holds the team's own writes back. So no answer or deadline
//! meets a decision that still follows the old rules, even after a crash or on another replica.

use crate::{
    app::{App, Result},
    domain::{Author, Command, TeamId, Timestamp},
    store::{self, Adoption, Filter, Tx},
};

/// More than other bulk work takes, since the team waits for every slice's sync.
const DECISIONS_AT_ONCE: u32 = 200;

impl App {
    pub async fn teams_adopting(&self) -> Result<Vec<TeamId>> {
        Ok(self.store.teams_adopting().await?)
    }

    /// Returns once all the team's open decisions follow its settings.
    pub async fn finish_adoption(&self, team: TeamId) -> Result<()> {
        // Otherwise each write that is held back would add a slice to the same commit.
        let _turn = self.adoptions.take(team).await;
        while self.adopt_next_slice(team).await? {}
        Ok(())
    }

    /// Returns whether any decisions are left.
    async fn adopt_next_slice(&self, team: TeamId) -> Result<bool> {
        let app = self.clone();
        let write = self.store.write(Some(team), move |tx| {
            Box::pin(async move {
                if tx.is_adopting(team).await? {
                    let adoption = tx.adoption(team).await?;
                    app.adopt_slice(tx, team, adoption, app.clock.now()).await?;
                }
                Ok(tx.is_adopting(team).await?)
            })
        });
        write.await
    }

    /// Puts the team's settings to the next of its open decisions, and records how far they got.
    pub(super) async fn adopt_slice(
        &self,
        tx: &mut Tx,
        team: TeamId,
        mut adoption: Adoption,
        now: Timestamp,
    ) -> Result<()> {
        let filter = Filter {
            after: adoption.reached,
            limit: DECISIONS_AT_ONCE,
            ..Filter::open()
        };
        let ids = tx.ids(team, &filter).await?;
        for &id in &ids {
            // Each is read at its turn, since an earlier one on its card may have changed it.
            match tx.record(team, id).await {
                Ok(Some(record)) => {
                    let command = Command::AdoptSettings { old: &adoption.old };
                    self.carry_out(tx, record, command, &Author::System, now)
                        .await?;
                }
                Ok(None) => {}
                // Nobody can answer a damaged decision, and it must not hold its team back for ever.
                Err(error @ (store::Error::Json(_) | store::Error::BadRow(_))) => {
                    tracing::error!(%error, team_id = team.0, decision = %id, "cannot put new settings to a decision");
                }
                Err(error) => return Err(error.into()),
            }
        }
        adoption.reached = ids.last().copied();
        let may_be_more = ids.len() == DECISIONS_AT_ONCE as usize;
        Ok(tx
            .save_adoption(team, may_be_more.then_some(&adoption))
            .await?)
    }
}
