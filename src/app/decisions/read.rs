//! Reading decisions, which is also how a pipeline waits and resumes.

use std::time::Duration;

use crate::app::{App, Result};
use crate::{
    domain::{Caller, DecisionId, Refusal, TeamId, Timestamp, limits},
    store::{Filter, Record, Tx},
    wire::{self, DeliveryState},
};

const PAGE: u32 = 100;
const LARGEST_PAGE: u32 = 500;

impl App {
    /// The decision, as soon as it is settled or the wait ends.
    pub async fn read(
        &self,
        caller: &Caller,
        id: DecisionId,
        query: wire::ReadQuery,
    ) -> Result<wire::Decision> {
        let until = self.end_of_wait(query.wait)?;
        let key = (caller.team, id);
        // Subscribe, then read, then wait: an answer between any two of these is still seen.
        let mut changed = self.signals.changed.subscribe(key);
        let mut record = self.load(caller.team, id).await?;
        let is_news = |record: &Record| {
            !record.decision.is_open()
                || query
                    .remarks
                    .is_some_and(|seen| record.decision.trail.discussion.len() > seen)
        };
        if !is_news(&record) && query.wait > 0 {
            let is_pipeline = !query.peek && caller.is_pipeline_of(&record.decision);
            // Thousands of polls may be parked, so none keeps its decision in memory.
            let round = record.decision.round;
            drop(record);
            let parked = is_pipeline.then(|| self.signals.parked.subscribe(key));
            let news = async {
                loop {
                    let record = changed.next().await;
                    // Word of another replica's commit may come after a later one was read.
                    if is_news(&record) && record.decision.round >= round {
                        break record;
                    }
                }
            };
            let woken = self.wait(until, news).await;
            drop(parked);
            record = match woken {
                Some(record) => record,
                None => self.load(caller.team, id).await?,
            };
        }
        if query.peek {
            Ok(view(&caller.team_name, &record))
        } else {
            self.hand_over(caller, &record).await
        }
    }

    async fn load(&self, team: TeamId, id: DecisionId) -> Result<std::sync::Arc<Record>> {
        Ok(self
            .store
            .record(team, id)
            .await?
            .ok_or_else(|| Refusal::no_decision(id))?)
    }

    /// The decision for its reader, noting that it was picked up if the reader is its pipeline.
    pub(in crate::app) async fn hand_over(
        &self,
        caller: &Caller,
        record: &Record,
    ) -> Result<wire::Decision> {
        if caller.is_pipeline_of(&record.decision) {
            return self.collect(caller, record).await;
        }
        Ok(view(&caller.team_name, record))
    }

    /// The decision for a caller who is about to act on it, noting that it was picked up.
    pub(in crate::app) async fn collect(
        &self,
        caller: &Caller,
        record: &Record,
    ) -> Result<wire::Decision> {
        if record.decision.awaits_pickup() {
            let (team, id) = (caller.team, record.decision.id);
            match Box::pin(self.write(team, move |_, tx, now| Box::pin(pick_up(tx, team, id, now))))
                .await
            {
                // It may have been revoked or overruled since it was read.
                Ok(current) => return Ok(view(&caller.team_name, &current)),
                // An approval that is handed over must no longer be revocable. For a choice, the answer matters more.
                Err(error) if record.decision.approved().is_some() => return Err(error),
                Err(error) => {
                    tracing::warn!(%error, team_id = team.0, decision = %id, "could not record that an answer was picked up")
                }
            }
        }
        Ok(view(&caller.team_name, record))
    }

    pub async fn list(
        &self,
        caller: &Caller,
        query: wire::ListQuery,
    ) -> Result<wire::DecisionPage> {
        let wire::ListQuery {
            state,
            run,
            project,
            after,
            limit,
        } = query;
        let limit = page_size(limit)?;
        let mut records = self
            .store
            .records(
                caller.team,
                &Filter {
                    state,
                    run,
                    project,
                    after,
                    limit: limit + 1,
                },
            )
            .await?;
        let more = records.drain(records.len().min(limit as usize)..).count() > 0;
        let next = records
            .last()
            .filter(|_| more)
            .map(|record| record.decision.id);
        Ok(wire::DecisionPage {
            decisions: records
                .iter()
                .map(|record| view(&caller.team_name, record))
                .collect(),
            next,
        })
    }

    pub(in crate::app) fn end_of_wait(&self, seconds: u64) -> Result<Timestamp> {
        if seconds > limits::WAIT_SECONDS {
            let problem = format!(
                "{seconds} is over the limit of {} seconds",
                limits::WAIT_SECONDS
            );
            return Err(Refusal::invalid("wait", problem).into());
        }
        Ok(self.after(Duration::from_secs(seconds)))
    }
}

pub(in crate::app) fn page_size(limit: Option<u32>) -> Result<u32> {
    match limit.unwrap_or(PAGE) {
        limit @ 1..=LARGEST_PAGE => Ok(limit),
        _ => Err(Refusal::invalid("limit", format!("must be from 1 to {LARGEST_PAGE}")).into()),
    }
}

/// Returns the decision as it is now.
pub(in crate::app) async fn pick_up(
    tx: &mut Tx,
    team: TeamId,
    id: DecisionId,
    now: Timestamp,
) -> Result<Record> {
    let mut record = load(tx, team, id).await?;
    if record.decision.pick_up(now) {
        tx.update_decision(&record.decision).await?;
        tx.redraw(&record, now).await?;
    }
    Ok(record)
}

pub(in crate::app) fn view(team_name: &str, record: &Record) -> wire::Decision {
    let mut delivery: Vec<wire::Delivery> = Vec::new();
    for card in &record.cards {
        let state = match (&card.message, &card.problem) {
            (Some(_), _) => DeliveryState::Delivered,
            (None, Some(_)) => DeliveryState::Failed,
            (None, None) => DeliveryState::Pending,
        };
        if delivery
            .iter()
            .all(|listed| listed.channel != card.channel_ref.channel)
        {
            delivery.push(wire::Delivery {
                channel: card.channel_ref.channel.clone(),
                state,
                url: card.url.clone(),
                problem: card.problem.clone(),
            });
        }
    }
    wire::Decision::new(team_name, &record.decision, delivery)
}

pub(in crate::app) async fn load(tx: &mut Tx, team: TeamId, id: DecisionId) -> Result<Record> {
    Ok(tx
        .record(team, id)
        .await?
        .ok_or_else(|| Refusal::no_decision(id))?)
}
