//! What the card worker reads and records, and what chat tells us about messages.

use super::{App, CardJob, Lane, Part, Press, Result};
use crate::{
    card::{self, Card},
    domain::{Seat, Timestamp},
    store::{Record, Tx},
};

/// How an attempt to draw a message ended.
#[derive(Clone, Debug)]
pub enum CardOutcome {
    /// `pages` is how many messages the whole text takes, if the card had to be cut.
    Drawn { message: String, at: Timestamp, pages: usize },
    /// An earlier post had arrived after all. What it shows is unknown, so it is drawn again.
    Found { message: String, at: Timestamp },
    /// The message was deleted, or can no longer be edited.
    Gone,
    /// There is no point in posting it.
    Dropped,
    Failed {
        /// Whether a post may have arrived.
        in_doubt: bool,
        problem: Option<String>,
        /// Whether the problem is the channel's, and so that of every card waiting for it.
        shared: bool,
        /// Moves this message behind the others.
        retry_at: Option<Timestamp>,
    },
}

impl App {
    pub async fn busy_lanes(&self) -> Result<Vec<Lane>> {
        Ok(self.store.busy_lanes().await?)
    }

    pub async fn card_jobs(&self, lane: &Lane, limit: usize) -> Result<Vec<CardJob>> {
        Ok(self.store.card_jobs(lane, limit).await?)
    }

    /// The picture that the job's message is made from, as of `now`.
    pub async fn picture(&self, job: &CardJob, now: Timestamp) -> Result<Card> {
        let mut decision = job.decision.clone();
        decision.show(now);
        let asked = self.team_by_id(decision.team).await?.settings.asked(&decision.request);
        Ok(match job.part {
            Part::Card => card::decision(&decision, &asked),
            Part::Question => card::question(&decision, &asked),
            Part::Answer => card::outcome(&decision),
        })
    }

    /// Records the intent to post, so that after a crash the message is looked for before it is posted again.
    pub async fn begin_post(&self, job: &CardJob, at: Timestamp) -> Result<()> {
        let id = job.card.id;
        self.write(move |_, tx, _| Box::pin(async move { Ok(tx.set_card_tried(id, Some(at)).await?) })).await
    }

    pub async fn record_card(&self, job: CardJob, outcome: CardOutcome) -> Result<()> {
        if job.part == Part::Card && !job.decision.is_open() && matches!(outcome, CardOutcome::Drawn { .. }) {
            self.signals.drawn.publish(&(job.decision.team, job.decision.id), ());
        }
        self.write(move |_, tx, now| {
            Box::pin(async move {
                let CardJob { card, decision, .. } = &job;
                let (message, at, revision, pages) = match outcome {
                    CardOutcome::Drawn { message, at, pages } => (message, at, job.wanted, pages),
                    CardOutcome::Found { message, at } if job.part == Part::Card => (message, at, 0, 0),
                    CardOutcome::Found { message, at } => (message, at, job.wanted, 0),
                    CardOutcome::Gone => return Ok(tx.set_card_gone(card).await?),
                    CardOutcome::Dropped => return Ok(tx.delete_card(card.id).await?),
                    CardOutcome::Failed { in_doubt, problem, shared, retry_at } => {
                        if !in_doubt {
                            tx.set_card_tried(card.id, None).await?;
                        }
                        if let Some(until) = retry_at {
                            tx.postpone_card(card.id, until, problem.as_deref()).await?;
                        }
                        if shared && card.message.is_none() {
                            tx.set_seat_problem(&card.seat, problem.as_deref()).await?;
                        }
                        return Ok(());
                    }
                };
                tx.set_card_shown(card, &message, revision).await?;
                if card.message.is_none() && card.problem.is_some() {
                    tx.set_seat_problem(&card.seat, None).await?;
                }
                if pages > 0 {
                    let part = if decision.is_open() { Part::Question } else { Part::Answer };
                    tx.insert_pages(&job, &message, part, pages, now).await?;
                }
                if job.part == Part::Card
                    && decision.awaits_showing()
                    && let Some(mut record) = tx.record(decision.team, decision.id).await?
                    && record.decision.show(at)
                {
                    tx.update_decision(&record.decision).await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// A message was deleted. If it was an open card, the edit that this asks for fails, and it is posted again.
    pub async fn message_deleted(&self, seat: &Seat, message: &str) -> Result<()> {
        let Some(team) = self.team_at(seat).await?.map(|team| team.id) else { return Ok(()) };
        let Some(id) = self.store.open_decision_at(team, &seat.channel, message).await? else { return Ok(()) };
        self.write(move |_, tx, now| {
            Box::pin(async move {
                if let Some(record) = tx.record(team, id).await? {
                    tx.redraw(&record, now).await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// A button was pressed on a card whose decision is settled, so that card may be a stray copy.
    pub async fn mend_stale_card(&self, press: &Press) -> Result<()> {
        let Some(team) = self.team_at(&press.seat).await?.map(|team| team.id) else { return Ok(()) };
        let press = press.clone();
        self.write(move |_, tx, now| {
            Box::pin(async move {
                match tx.record(team, press.target.id).await? {
                    Some(mut record) => adopt_stray(tx, &mut record, &press, now).await,
                    None => Ok(()),
                }
            })
        })
        .await
    }
}

/// If the press came from a duplicate that a lost reply left behind, keeps that up to date from now on.
pub(super) async fn adopt_stray(tx: &mut Tx, record: &mut Record, press: &Press, now: Timestamp) -> Result<()> {
    if let Some(message) = press.message.clone().filter(|message| record.is_stray(&press.seat, message)) {
        record.cards.push(tx.insert_card(&record.decision, &press.seat, Some(message), now).await?);
    }
    Ok(())
}
