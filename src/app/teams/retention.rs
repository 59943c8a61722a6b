//! Deleting what is past its retention. Each step is a small write, so that others get in between.

use crate::{
    app::{App, Result},
    domain::{Decision, DecisionId, Scope, TeamId, Timestamp},
    store::{Filter, Tx},
};

const DECISIONS_AT_ONCE: u32 = 100;

/// Selects the next few decisions.
pub(super) fn page(after: Option<DecisionId>) -> Filter {
    Filter {
        after,
        limit: DECISIONS_AT_ONCE,
        ..Filter::default()
    }
}

impl App {
    /// Deletes what all teams finished before the time.
    pub async fn prune(&self, before: Timestamp) -> Result<()> {
        for team in self.all_teams().await?.iter() {
            let count = self.prune_decisions(team.id, before).await?;
            self.prune_runs(team.id, before).await?;
            self.prune_events(team.id, before).await?;
            self.prune_event_parts(team.id).await?;
            self.prune_notices(team.id, before).await?;
            if count > 0 {
                tracing::info!(
                    team = team.name,
                    "deleted {count} decisions that were past their retention"
                );
            }
        }
        Ok(())
    }

    /// Returns how many were deleted.
    async fn prune_decisions(&self, team: TeamId, before: Timestamp) -> Result<usize> {
        let mut count = 0;
        let mut after = None;
        loop {
            let pruned = self
                .write(team, move |_, tx, _| {
                    Box::pin(prune_page(tx, team, after, before))
                })
                .await?;
            count += pruned.deleted;
            after = pruned.continue_after;
            if after.is_none() {
                return Ok(count);
            }
        }
    }

    async fn prune_runs(&self, team: TeamId, before: Timestamp) -> Result<()> {
        let mut found_any = true;
        while found_any {
            found_any = self
                .write(team, move |_, tx, _| {
                    Box::pin(async move { Ok(tx.delete_runs(team, before).await?) })
                })
                .await?;
        }
        Ok(())
    }

    async fn prune_events(&self, team: TeamId, before: Timestamp) -> Result<()> {
        let last_event = self.store.last_event(team).await?;
        let up_to = self.store.mark_at(team, before, last_event).await?.seq;
        let mut found_any = true;
        while found_any {
            found_any = self
                .write(team, move |_, tx, _| {
                    Box::pin(async move { Ok(tx.delete_events(team, up_to).await?) })
                })
                .await?;
        }
        Ok(())
    }

    pub(super) async fn prune_event_parts(&self, team: TeamId) -> Result<()> {
        self.write(team, move |_, tx, _| {
            Box::pin(async move { Ok(tx.delete_unused_event_parts(team).await?) })
        })
        .await
    }

    async fn prune_notices(&self, team: TeamId, before: Timestamp) -> Result<()> {
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                tx.delete_deliveries_of_no_event(team).await?;
                Ok(tx.delete_notices(team, before).await?)
            })
        })
        .await
    }
}

struct PrunedPage {
    deleted: usize,
    /// None if no later decision can be old enough.
    continue_after: Option<DecisionId>,
}

async fn prune_page(
    tx: &mut Tx,
    team: TeamId,
    after: Option<DecisionId>,
    before: Timestamp,
) -> Result<PrunedPage> {
    let records = tx.records(team, &page(after)).await?;
    let mut deleted = 0;
    for record in &records {
        let decision = &record.decision;
        if decision.card_holder() == decision.id() && decision.is_spent(before) {
            deleted += prune_card(tx, decision, before).await?;
        }
    }
    let continue_after = match records.last() {
        Some(last) if last.decision.created_at() < before => Some(last.decision.id()),
        _ => None,
    };
    Ok(PrunedPage {
        deleted,
        continue_after,
    })
}

/// Deletes the decisions that share the holder's card, all together or not at all. Returns how
/// many.
async fn prune_card(tx: &mut Tx, holder: &Decision, before: Timestamp) -> Result<usize> {
    let team = holder.team();
    let sharers = tx.sharers(holder).await?;
    let mut slots = Vec::new();
    for record in &sharers {
        let decision = &record.decision;
        if !decision.is_spent(before) {
            return Ok(0);
        }
        for memory in tx.memories(team, &decision.request().slots()).await? {
            if memory.decision == decision.id() {
                slots.push(memory.slot);
            }
        }
    }
    // An answer that still settles requests beyond its run must stay, so that it can be overruled.
    if slots.iter().any(|slot| slot.scope != Scope::Run) {
        return Ok(0);
    }
    for slot in &slots {
        tx.clear_slot(team, slot).await?;
    }
    for record in &sharers {
        tx.delete_decision(&record.decision).await?;
    }
    Ok(sharers.len())
}
