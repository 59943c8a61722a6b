//! Reading decisions, which is also how a pipeline waits and resumes.

use std::{sync::Arc, time::Duration};

use crate::{
    app::{App, Result},
    domain::{Author, Caller, Command, Decision, DecisionId, Refusal, TeamId, Timestamp, limits},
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
        let run = query.run.as_deref();
        // Subscribe, then read, then wait: an answer between any two of these is still seen.
        let mut changed = self.signals.changed.subscribe(key);
        let mut record = self.load(caller.team, id).await?;
        let is_collecting = !query.peek && caller.is_pipeline_of(&record.decision);
        let ends_the_wait = |decision: &Decision| {
            let has_new_remark = query
                .remarks
                .is_some_and(|seen| decision.discussion().len() > seen);
            !decision.is_open() || has_new_remark || decision.withdrawal_of(caller, run).is_some()
        };
        if query.wait > 0 && !ends_the_wait(&record.decision) {
            let round = record.decision.round();
            // Thousands of polls may be parked, so none keeps its decision in memory.
            drop(record);
            let parked = if is_collecting {
                Some(self.signals.parked.subscribe(key))
            } else {
                None
            };
            let news = async {
                loop {
                    let record = changed.next().await;
                    // Word of another replica's commit may come after a later one was read.
                    if ends_the_wait(&record.decision) && record.decision.round() >= round {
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
        if is_collecting {
            return self.collect(caller, &record, run).await;
        }
        Ok(view_in_run(caller, &record, run))
    }

    async fn load(&self, team: TeamId, id: DecisionId) -> Result<Arc<Record>> {
        let record = self.store.record(team, id).await?;
        Ok(record.ok_or_else(|| Refusal::no_decision(id))?)
    }

    /// The decision for its reader, noting that it was picked up if the reader is its pipeline.
    pub(in crate::app) async fn hand_over(
        &self,
        caller: &Caller,
        record: &Record,
    ) -> Result<wire::Decision> {
        if caller.is_pipeline_of(&record.decision) {
            return self.collect(caller, record, None).await;
        }
        Ok(view(&caller.team_name, record))
    }

    /// The decision for a caller who is about to act on it, noting that it was picked up.
    pub(super) async fn collect(
        &self,
        caller: &Caller,
        record: &Record,
        run: Option<&str>,
    ) -> Result<wire::Decision> {
        let decision = &record.decision;
        if !decision.awaits_pickup() || decision.withdrawal_of(caller, run).is_some() {
            return Ok(view_in_run(caller, record, run));
        }
        let id = decision.id();
        let author = Author::Token(caller.clone());
        // Boxed, so that it is not part of every parked poll's future.
        match Box::pin(self.command(caller.team, id, author, Command::PickUp)).await {
            // It may have been revoked or overruled since it was read.
            Ok(current) => Ok(view(&caller.team_name, &current)),
            // An approval that is handed over must no longer be revocable.
            Err(error) if decision.is_approval() => Err(error),
            // For a choice, the answer matters more than the note.
            Err(error) => {
                let team_id = caller.team.0;
                tracing::warn!(%error, team_id, decision = %id, "could not record that an answer was picked up");
                Ok(view(&caller.team_name, record))
            }
        }
    }

    /// Notes that a webhook has delivered the answer. That brings it to no agent.
    pub(in crate::app) async fn pick_up(
        &self,
        tx: &mut Tx,
        team: TeamId,
        id: DecisionId,
        now: Timestamp,
    ) -> Result<()> {
        if let Some(record) = tx.record(team, id).await?
            && record.decision.agent_id().is_none()
        {
            self.carry_out(tx, record, Command::PickUp, &Author::System, now)
                .await?;
        }
        Ok(())
    }

    pub async fn list(
        &self,
        caller: &Caller,
        query: wire::ListQuery,
    ) -> Result<wire::DecisionPage> {
        let limit = page_size(query.limit)?;
        // The one extra tells whether there is another page.
        let mut filter = Filter {
            state: query.state,
            run: query.run,
            project: query.project,
            request_id: query.request_id,
            after: query.after,
            limit: limit + 1,
            ..Filter::default()
        };
        let sizes = self.store.sizes(caller.team, &filter).await?;
        let mut bytes = 0;
        filter.limit = 0;
        for size in sizes.iter().take(limit as usize) {
            if bytes < limits::PAGE_BYTES {
                bytes += size;
                filter.limit += 1;
            }
        }
        let records = self.store.records(caller.team, &filter).await?;
        let mut next = None;
        if sizes.len() > filter.limit as usize {
            next = records.last().map(|last| last.decision.id());
        }
        let decisions = records
            .iter()
            .map(|record| view(&caller.team_name, record))
            .collect();
        Ok(wire::DecisionPage { decisions, next })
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

pub(in crate::app) async fn load(tx: &mut Tx, team: TeamId, id: DecisionId) -> Result<Record> {
    let record = tx.record(team, id).await?;
    Ok(record.ok_or_else(|| Refusal::no_decision(id))?)
}

/// As `view`, for a caller that may have named its run.
pub(super) fn view_in_run(caller: &Caller, record: &Record, run: Option<&str>) -> wire::Decision {
    let decision = view(&caller.team_name, record);
    match record.decision.withdrawal_of(caller, run) {
        Some(withdrawal) => decision.withdrawn(withdrawal),
        None => decision,
    }
}

/// The decision as the API shows it.
pub(in crate::app) fn view(team_name: &str, record: &Record) -> wire::Decision {
    let mut delivery: Vec<wire::Delivery> = Vec::new();
    for card in &record.cards {
        let channel = &card.channel_ref.channel;
        if delivery.iter().any(|listed| listed.channel == *channel) {
            continue;
        }
        let state = match (&card.message, &card.problem) {
            (Some(_), _) => DeliveryState::Delivered,
            (None, Some(_)) => DeliveryState::Failed,
            (None, None) => DeliveryState::Pending,
        };
        delivery.push(wire::Delivery {
            channel: channel.clone(),
            state,
            url: card.url.clone(),
            problem: card.problem.clone(),
        });
    }
    wire::Decision::new(team_name, &record.decision, delivery)
}
