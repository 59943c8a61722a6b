//! Putting new settings to a team's open decisions, a slice in each commit, so that other teams'
//! writes get in between.
//!
//! Until the last slice, `App::write` holds the team's own writes back. So no answer or deadline
//! meets a decision that still follows the old rules, even after a crash or on another replica.

use std::collections::BTreeMap;

use crate::{
    app::{App, Result},
    domain::{Author, Command, DecisionId, Settings, TeamId, Timestamp, Transition, apply},
    store::{Adoption, Filter, Tx, unless_damaged},
    threads::aside,
};

/// More than other bulk work takes, since the team waits for every slice's sync.
const DECISIONS_AT_ONCE: u32 = 200;

impl App {
    pub async fn teams_adopting(&self) -> Result<Vec<TeamId>> {
        Ok(self.store.teams_adopting().await?)
    }

    /// Returns once all the team's open decisions follow its settings.
    pub async fn finish_adoption(&self, team: TeamId) -> Result<()> {
        // By now someone else may have finished it, and the team may even have been erased.
        if self.teams_adopting().await?.contains(&team) {
            self.adopt_the_rest(team).await?;
        }
        Ok(())
    }

    pub(in crate::app) async fn adopt_the_rest(&self, team: TeamId) -> Result<()> {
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
                if let Some(adoption) = tx.adoption(team).await? {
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
        aside(self.adopt_settings(tx, team, &ids, &adoption.old, now)).await?;
        adoption.reached = ids.last().copied();
        let may_be_more = ids.len() == DECISIONS_AT_ONCE as usize;
        Ok(tx
            .save_adoption(team, may_be_more.then_some(&adoption))
            .await?)
    }

    async fn adopt_settings(
        &self,
        tx: &mut Tx,
        team: TeamId,
        ids: &[DecisionId],
        old: &Settings,
        now: Timestamp,
    ) -> Result<()> {
        // For each shared card, one decision on it that has new rules.
        let mut changed_cards = BTreeMap::new();
        for &id in ids {
            // Each is read at its turn, since an earlier one on its card may have changed it.
            // Nobody can answer a damaged one or its card, and it must not hold its team back for ever.
            let Some(record) = tx.record_unless_damaged(team, id).await? else {
                continue;
            };
            let settings = &tx.team(team).await?.settings;
            let command = Command::AdoptSettings { old };
            let events = apply(&record.decision, command, &Author::System, settings, now)?;
            let has_new_rules = events
                .iter()
                .any(|event| event.transition() == Transition::RulesChanged);
            let committed = self.commit(tx, &record.cards, events, &Author::System, now);
            if let Some(record) = committed.await?
                && has_new_rules
                && record.decision.may_share_card()
            {
                changed_cards.insert(record.decision.card_holder(), record);
            }
        }
        // A check reads all on the card, so it is made once for the card, and not for each of them.
        for changed in changed_cards.into_values() {
            if let Some(sharers) = unless_damaged(tx.sharers(&changed.decision).await)? {
                self.check_sharers(tx, changed, sharers, now).await?;
            }
        }
        Ok(())
    }
}
