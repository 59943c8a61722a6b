//! What the card worker reads and records, and what chat tells us about messages.

use super::{App, CardJob, Lane, Page, Part, Result};
use crate::{
    card::{self, Card},
    domain::{Owner, Principal, Seat, Timestamp},
    store::{Record, Tx},
};

/// How an attempt to draw a message ended.
#[derive(Clone, Debug)]
pub enum CardOutcome {
    Drawn {
        message: String,
        at: Timestamp,
        /// False where it may be an earlier post, whose contents are unknown.
        is_current: bool,
        /// What the thread needs next. Pages are added one at a time, so that new cards get their turn between them.
        follow_up: Option<Page>,
    },
    /// The message was deleted, or can no longer be edited.
    Gone,
    /// It need not be posted, or kept up to date any more.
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

    /// The picture that the job's message is made from, as of `now`. None if the team has left the channel.
    pub async fn picture(&self, job: &CardJob, now: Timestamp) -> Result<Option<Card>> {
        let mut decision = job.decision.clone();
        decision.show(now);
        let team = self.team_by_id(decision.team).await?;
        let mut asked = team.settings.asked(&decision.request);
        // Owners on another platform have a card of their own there.
        let is_here = |owner: &Owner| owner.principal().is_none_or(|it| it.platform == job.card.seat.channel.platform);
        if asked.iter().any(is_here) {
            asked.retain(is_here);
        }
        Ok(team.settings.has(&job.card.seat).then(|| match job.part {
            Part::Card => card::decision(&decision, &asked),
            Part::Question => card::question(&decision, &asked),
            Part::Answer => card::outcome(&decision),
            Part::Assignment => card::notice::handed(&decision, job.page as usize),
            Part::Verdict => card::notice::verdict(&decision),
        }))
    }

    /// Records the intent to post, so that after a crash the message is looked for before it is posted again.
    /// Returns whether it is still wanted.
    pub async fn begin_post(&self, job: &CardJob, at: Timestamp) -> Result<bool> {
        let id = job.card.id;
        self.write(move |_, tx, _| Box::pin(async move { Ok(tx.set_card_tried(id, Some(at)).await?) })).await
    }

    pub async fn record_card(&self, job: CardJob, outcome: CardOutcome) -> Result<()> {
        if job.part == Part::Card
            && !job.decision.is_open()
            && matches!(outcome, CardOutcome::Drawn { is_current: true, .. })
        {
            self.signals.drawn.publish(&((job.decision.team, job.decision.id), job.card.seat.channel.platform), ());
        }
        self.write(move |_, tx, now| {
            Box::pin(async move {
                let CardJob { card, decision, .. } = &job;
                let (message, at, is_current, follow_up) = match outcome {
                    CardOutcome::Drawn { message, at, is_current, follow_up } => (message, at, is_current, follow_up),
                    CardOutcome::Gone => {
                        let cards = tx.record(decision.team, decision.id).await?.into_iter().flat_map(|it| it.cards);
                        if cards.filter(|other| other.seat == card.seat).count() > 1 {
                            return Ok(tx.delete_card(card.id).await?);
                        }
                        return Ok(tx.set_card_gone(card).await?);
                    }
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
                tx.set_card_shown(card, &message, if is_current { job.wanted } else { 0 }).await?;
                if card.message.is_none() && card.problem.is_some() {
                    tx.set_seat_problem(&card.seat, None).await?;
                }
                if let Some(page) = follow_up {
                    tx.insert_page(decision, &card.seat, &page, now).await?;
                }
                if job.part == Part::Card
                    && decision.awaits_showing()
                    && let Some(mut record) = tx.record(decision.team, decision.id).await?
                    && tx.team(decision.team).await?.settings.has(&card.seat)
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
}

/// Has a notice posted under the decision's cards on the person's platform, since an edit notifies nobody.
pub(super) async fn tell_in_thread(
    tx: &mut Tx,
    record: &Record,
    person: &Principal,
    part: Part,
    number: u32,
    now: Timestamp,
) -> Result<()> {
    let mut cards = record.cards.iter().filter(|card| card.seat.channel.platform == person.platform);
    if let Some((seat, thread)) = cards.find_map(|card| Some((&card.seat, card.message.clone()?))) {
        tx.insert_page(&record.decision, seat, &Page { thread, part, number }, now).await?;
    }
    Ok(())
}
