//! Retention, and erasing a team or a person's words.

use std::sync::Arc;

use crate::app::{App, DEFAULT_TEAM, Result, decisions::settle::commit};
use crate::{
    domain::{Caller, DecisionId, Erasure, Principal, Refusal, Role, Scope, TeamId, Timestamp},
    store::{self, Documents, Filter, Tx},
    wire::{self, EventKind},
};

const PAGE: u32 = 100;

fn page(after: Option<DecisionId>) -> Filter {
    Filter {
        after,
        limit: PAGE,
        ..Filter::default()
    }
}

impl App {
    /// Deletes what all teams finished before the time.
    pub async fn prune(&self, before: Timestamp) -> Result<()> {
        for team in self.all_teams().await?.iter() {
            let (id, mut after, mut count) = (team.id, None, 0);
            loop {
                let (deleted, next) = self
                    .write(id, move |_, tx, _| {
                        Box::pin(prune_page(tx, id, after, before))
                    })
                    .await?;
                (count, after) = (count + deleted, next);
                if after.is_none() {
                    break;
                }
            }
            while self
                .write(id, move |_, tx, _| {
                    Box::pin(async move { Ok(tx.delete_runs(id, before).await?) })
                })
                .await?
            {}
            let seq = self
                .store
                .mark_at(id, before, self.store.last_event(id).await?)
                .await?
                .seq;
            while self
                .write(id, move |_, tx, _| {
                    Box::pin(async move { Ok(tx.delete_events(id, seq).await?) })
                })
                .await?
            {}
            self.write(id, move |_, tx, _| {
                Box::pin(async move {
                    tx.delete_deliveries_of_no_event(id).await?;
                    Ok(tx.delete_notices(id, before).await?)
                })
            })
            .await?;
            if count > 0 {
                tracing::info!(
                    team = team.name,
                    "deleted {count} decisions that were past their retention"
                );
            }
        }
        Ok(())
    }

    /// If it is cut short, it can be run again.
    pub async fn erase_team(&self, caller: &Caller, name: &str) -> Result<wire::ErasedTeam> {
        let id = self.administered_team(caller, name).await?.id;
        if !caller.is_operator() {
            return Err(Refusal::Forbidden(
                "only the operator's admin.token can erase a team".to_owned(),
            )
            .into());
        }
        if name == DEFAULT_TEAM {
            return Err(Refusal::Conflict(
                "the operator's token acts in `default`, so that team cannot be erased".to_owned(),
            )
            .into());
        }
        while self
            .write(id, move |_, tx, _| {
                Box::pin(async move { Ok(tx.delete_team(id).await?) })
            })
            .await?
        {}
        self.store.drop_traces().await?;
        tracing::info!(team = name, "the team was erased");
        Ok(wire::ErasedTeam {
            erased: name.to_owned(),
        })
    }

    /// Copies go before their originals, so that if it is cut short, running it again finds the rest.
    pub async fn erase_words(
        &self,
        caller: &Caller,
        person: Principal,
    ) -> Result<wire::ErasedWords> {
        caller.require(Role::Admin)?;
        if person.is_group {
            return Err(Refusal::invalid("person", "must be one person, not a group").into());
        }
        let (team, mut erasure, mut pages) = (caller.team, Erasure::of(&person), vec![None]);
        while let records @ [.., last] = &self
            .store
            .records(team, &page(pages[pages.len() - 1]))
            .await?[..]
        {
            records
                .iter()
                .for_each(|record| erasure.note(&record.decision));
            pages.push(Some(last.decision.id()));
        }
        let stored = self.store.learnings(team).await?;
        let learnings: Vec<_> = stored
            .iter()
            .filter(|it| erasure.note_learning(it))
            .map(|it| it.id)
            .collect();

        let erasure = Arc::new(erasure);
        for documents in Documents::ALL {
            let mut after = None;
            loop {
                let erasure = erasure.clone();
                after = self
                    .write(team, move |_, tx, _| {
                        Box::pin(async move {
                            Ok(tx
                                .rewrite(team, documents, after, |it| erasure.document(it))
                                .await?)
                        })
                    })
                    .await?;
                if after.is_none() {
                    break;
                }
            }
        }
        self.write(team, move |_, tx, _| {
            Box::pin(async move { Ok(tx.delete_deliveries_of_no_event(team).await?) })
        })
        .await?;
        for id in learnings {
            self.write(team, move |_, tx, _| {
                Box::pin(async move {
                    let Some(learning) = tx.learning(team, id).await? else {
                        return Ok(());
                    };
                    Ok(tx.save_learning(team, &learning.erased()).await?)
                })
            })
            .await?;
        }
        let mut report = wire::ErasedWords::default();
        for after in pages.into_iter().rev() {
            let erasure = erasure.clone();
            report = self
                .write(team, move |_, tx, now| {
                    Box::pin(erase_page(tx, team, after, erasure, report, now))
                })
                .await?;
        }
        self.store.drop_traces().await?;
        [
            &mut report.changed,
            &mut report.cancelled,
            &mut report.deleted,
        ]
        .into_iter()
        .for_each(|ids| ids.sort());
        Ok(report)
    }
}

/// Returns how many it deleted, and where to go on, if anywhere.
async fn prune_page(
    tx: &mut Tx,
    team: TeamId,
    after: Option<DecisionId>,
    before: Timestamp,
) -> Result<(usize, Option<DecisionId>)> {
    let (records, mut count) = (tx.records(team, &page(after)).await?, 0);
    for holder in records
        .iter()
        .map(|it| &it.decision)
        .filter(|it| it.card_holder() == it.id() && it.is_spent(before))
    {
        // Those that share a card go together or not at all.
        let (group, mut slots) = (tx.sharers(holder).await?, Vec::new());
        for decision in group.iter().map(|it| &it.decision) {
            slots.extend(
                tx.memories(team, &decision.request().slots())
                    .await?
                    .into_iter()
                    .filter(|it| it.decision == decision.id())
                    .map(|it| it.slot),
            );
        }
        // An answer that still settles requests must stay, to be overruled.
        if !group.iter().all(|it| it.decision.is_spent(before))
            || slots.iter().any(|slot| slot.scope != Scope::Run)
        {
            continue;
        }
        for slot in &slots {
            tx.clear_slot(team, slot).await?;
        }
        for record in &group {
            tx.delete_decision(&record.decision).await?;
        }
        count += group.len();
    }
    Ok((
        count,
        records
            .last()
            .filter(|it| it.decision.created_at() < before)
            .map(|it| it.decision.id()),
    ))
}

async fn erase_page(
    tx: &mut Tx,
    team: TeamId,
    after: Option<DecisionId>,
    erasure: Arc<Erasure>,
    mut report: wire::ErasedWords,
    now: Timestamp,
) -> Result<wire::ErasedWords> {
    for mut record in tx.records(team, &page(after)).await? {
        let erased = erasure
            .decision(&record.decision)
            .map_err(store::Error::from)?;
        if erasure.is_the_asker(&erased) {
            tx.delete_decision(&erased).await?;
            report.deleted.push(erased.id());
        } else if erased != record.decision {
            let is_cancelled = erased.state() != record.decision.state();
            record.decision = erased;
            if is_cancelled {
                report.cancelled.push(
                    commit(tx, record, false, EventKind::Cancelled, now)
                        .await?
                        .decision
                        .id(),
                );
            } else {
                tx.update_decision(&record.decision).await?;
                tx.redraw(&record, now).await?;
                report.changed.push(record.decision.id());
            }
            tx.announce(store::Change::Removed(team));
        }
    }
    Ok(report)
}
