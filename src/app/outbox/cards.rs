//! What the card worker reads and records, and what chat tells us about messages.

use std::{borrow::Cow, cmp::Reverse, collections::BTreeSet, sync::Arc};

use crate::app::{About, App, CardJob, Lane, Page, Part, Result};
use crate::{
    card::{self, Audience, Card, Tally, thread},
    domain::{ChannelRef, Decision, Owner, Platform, Timestamp},
    store::{Record, Tx},
};

pub enum Picture {
    Card(Card),
    /// A message for the thread that is no longer worth posting.
    Needless,
    /// The team has left the channel.
    Moved,
}

/// How an attempt to draw a message ended.
#[derive(Clone, Debug)]
pub enum CardOutcome {
    Drawn {
        message: String,
        url: Option<String>,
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

    /// What the job's message shows as of `now`. On a shared card, the job's decision becomes the one that
    /// stands for the rest: the first that is open, or else the one answered last.
    pub async fn picture(&self, job: &mut CardJob, now: Timestamp) -> Result<Picture> {
        let record = match &mut job.about {
            About::Bulletin(bulletin) => {
                return Box::pin(self.bulletin_picture(
                    bulletin,
                    &job.card.channel_ref,
                    job.part,
                    job.page,
                ))
                .await;
            }
            About::Decision(record) => record,
        };
        let is_whole_batch = record.decision.trail.batch.is_some()
            && matches!(
                job.part,
                Part::Card | Part::Question | Part::Answer | Part::Reminder
            );
        let mut sharers: Vec<Decision> = Vec::new();
        if record.decision.share_key.is_some() || is_whole_batch {
            let all = self.store.sharers(&record.decision).await?;
            let rank = |Record { decision: it, .. }: &&Record| {
                (
                    !it.is_open(),
                    it.resolution.is_none(),
                    Reverse(it.settled_at),
                )
            };
            if let Some(standing) = all.iter().min_by_key(rank) {
                *record = Arc::new(standing.clone());
            }
            sharers.extend(all.into_iter().map(|it| it.decision));
        }
        let tally = Tally::of(&sharers);
        let team = self.team_by_id(record.decision.team).await?;
        if !team.settings.has(&job.card.channel_ref) {
            return Ok(Picture::Moved);
        }
        let mut decision = Cow::Borrowed(&record.decision);
        if decision.is_open() {
            decision.to_mut().show(&team.settings, now);
        }
        // Owners on another platform have a card of their own there.
        let here = |mut owners: Vec<Owner>| {
            let is_here = |owner: &Owner| {
                owner
                    .principal()
                    .is_none_or(|it| it.platform == job.card.channel_ref.channel.platform)
            };
            if owners.iter().any(is_here) {
                owners.retain(is_here);
            }
            owners
        };
        let (owners, backups) = (
            here(team.settings.asked(&decision.request)),
            here(team.settings.backups_for(&decision)),
        );
        let audience = Audience {
            asked: [owners.clone(), backups.clone()].concat(),
            tally,
            headcount: team.settings.headcount(&decision.trail.approvals),
        };
        let (index, is_current) = (job.page as usize, job.round == decision.round);
        if is_whole_batch && job.part != Part::Reminder {
            for member in &mut sharers {
                member.show(&team.settings, now);
            }
            let open = sharers.iter().filter(|member| member.is_open());
            let mut asked: Vec<Owner> = Vec::new();
            for owner in open.flat_map(|member| {
                here(
                    [
                        team.settings.asked(&member.request),
                        team.settings.backups_for(member),
                    ]
                    .concat(),
                )
            }) {
                asked.extend((!asked.contains(&owner)).then_some(owner));
            }
            return Ok(Picture::Card(card::batch::card(&sharers, &asked)));
        }
        let card = match job.part {
            Part::Card => Some(card::decision(&decision, &audience)),
            Part::Question => is_current.then(|| card::question(&decision, &audience)),
            Part::Answer => is_current.then(|| card::outcome(&decision, tally)),
            Part::Assignment => thread::handed(&decision, index),
            Part::Chart | Part::Turn | Part::Launch => None,
            Part::Verdict => Some(thread::verdict(&decision)),
            Part::Remark => thread::remark(&decision, index),
            Part::Round | Part::Reminder if !is_current || !decision.is_open() => None,
            Part::Round => Some(thread::new_round(&decision, &owners)),
            Part::Reminder if index == 1 => thread::reminder(&decision, &owners),
            Part::Reminder => thread::escalation(&decision, &backups),
        };
        Ok(card.map_or(Picture::Needless, Picture::Card))
    }

    /// Records the intent to post or edit, so that after a crash the next try allows for this one.
    /// Returns whether the message is still wanted.
    pub async fn begin_call(&self, job: &CardJob) -> Result<bool> {
        let (card, thread) = (job.card.clone(), job.thread.clone());
        self.write(job.about.team(), move |_, tx, now| {
            Box::pin(async move {
                Ok(tx
                    .set_card_tried(&card, thread.as_deref(), Some(now))
                    .await?)
            })
        })
        .await
    }

    pub async fn record_card(&self, job: CardJob, outcome: CardOutcome) -> Result<()> {
        if let Some(decision) = job
            .about
            .decision()
            .filter(|it| job.part == Part::Card && !it.is_open())
            && matches!(
                outcome,
                CardOutcome::Drawn {
                    is_current: true,
                    ..
                }
            )
        {
            self.signals.drawn.publish(
                &(
                    (decision.team, decision.id),
                    job.card.channel_ref.channel.platform,
                ),
                (),
            );
        }
        if let Some(decision) = job
            .about
            .decision()
            .filter(|it| it.round == 1 && it.timer.shown_at.is_none())
            && job.part == Part::Card
            && job.card.message.is_none()
            && matches!(outcome, CardOutcome::Drawn { .. })
        {
            self.metrics
                .delivery_seconds
                .observe((self.clock.now() - decision.created_at).as_seconds_f64());
        }
        self.write(job.about.team(), move |_, tx, now| {
            Box::pin(async move {
                let card = &job.card;
                let (message, url, at, is_current, follow_up) = match outcome {
                    CardOutcome::Drawn {
                        message,
                        url,
                        at,
                        is_current,
                        follow_up,
                    } => (message, url, at, is_current, follow_up),
                    CardOutcome::Gone => {
                        // A bulletin that someone deleted stays deleted.
                        let Some(decision) = job.about.decision() else {
                            return Ok(tx.delete_card(card.id).await?);
                        };
                        let cards = tx
                            .record(decision.team, decision.id)
                            .await?
                            .into_iter()
                            .flat_map(|it| it.cards);
                        if cards
                            .filter(|other| other.channel_ref == card.channel_ref)
                            .count()
                            > 1
                        {
                            return Ok(tx.delete_card(card.id).await?);
                        }
                        return Ok(tx.set_card_gone(card).await?);
                    }
                    CardOutcome::Dropped => return Ok(tx.delete_card(card.id).await?),
                    CardOutcome::Failed {
                        in_doubt,
                        problem,
                        shared,
                        retry_at,
                    } => {
                        if !in_doubt || card.message.is_some() {
                            tx.set_card_tried(card, job.thread.as_deref(), None).await?;
                        }
                        if let Some(until) = retry_at {
                            tx.postpone_card(card.id, until, problem.as_deref()).await?;
                        }
                        if shared && card.message.is_none() {
                            tx.set_channel_problem(&card.channel_ref, problem.as_deref())
                                .await?;
                        }
                        return Ok(());
                    }
                };
                if !tx
                    .set_card_shown(
                        &job,
                        &message,
                        url.as_deref(),
                        if is_current { job.wanted } else { 0 },
                    )
                    .await?
                {
                    // It is a second copy, which must be kept up to date as well.
                    if let Some(decision) = job
                        .about
                        .decision()
                        .filter(|_| job.part == Part::Card && card.message.is_none())
                        && tx
                            .record(decision.team, decision.id)
                            .await?
                            .is_some_and(|it| it.is_stray(&card.channel_ref, &message))
                    {
                        tx.insert_card(decision, &card.channel_ref, Some(message), now)
                            .await?;
                    }
                    return Ok(());
                }
                if card.message.is_none() && card.problem.is_some() {
                    tx.set_channel_problem(&card.channel_ref, None).await?;
                }
                let Some(decision) = job.about.decision() else {
                    return Ok(());
                };
                if let Some(page) = follow_up {
                    tx.insert_page(decision, &card.channel_ref, &page, now)
                        .await?;
                }
                let stands_for_several =
                    decision.share_key.is_some() || decision.trail.batch.is_some();
                if job.part == Part::Card
                    && decision.is_open()
                    && (decision.timer.shown_at.is_none() || stands_for_several)
                {
                    let team = tx.team(decision.team).await?;
                    let all = match stands_for_several {
                        true => tx
                            .sharers(decision)
                            .await?
                            .into_iter()
                            .map(|record| record.decision)
                            .collect(),
                        false => vec![decision.clone()],
                    };
                    for mut shown in all
                        .into_iter()
                        .filter(|_| team.settings.has(&card.channel_ref))
                    {
                        if shown.show(&team.settings, at) {
                            tx.start_timer(&shown).await?;
                        }
                    }
                }
                Ok(())
            })
        })
        .await
    }

    /// A message was deleted. If it was an open card, the edit that this asks for fails, and it is posted again.
    pub async fn message_deleted(&self, seat: &ChannelRef, message: &str) -> Result<()> {
        let Some(team) = self.team_at(seat).await?.map(|team| team.id) else {
            return Ok(());
        };
        let Some(id) = self
            .store
            .open_decision_at(team, &seat.channel, message)
            .await?
        else {
            return Ok(());
        };
        self.write(team, move |_, tx, now| {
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

/// Has a message posted under the decision's card, on one platform or on each, since an edit notifies nobody.
pub(in crate::app) async fn tell_in_thread(
    tx: &mut Tx,
    record: &Record,
    only: Option<Platform>,
    part: Part,
    number: u32,
    now: Timestamp,
) -> Result<()> {
    let mut told = BTreeSet::new();
    for card in record
        .cards
        .iter()
        .filter(|card| only.is_none_or(|platform| platform == card.channel_ref.channel.platform))
    {
        if let Some(thread) = card
            .message
            .as_ref()
            .and(card.root.clone())
            .or(card.message.clone())
            .filter(|_| told.insert(card.channel_ref.channel.platform))
        {
            tx.insert_page(
                &record.decision,
                &card.channel_ref,
                &Page {
                    thread,
                    part,
                    number,
                },
                now,
            )
            .await?;
        }
    }
    Ok(())
}
