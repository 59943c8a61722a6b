//! Records what became of a message: what delivery did with it, and what chat tells us about it.

use super::{morning, picture::FIRST_REMINDER, thread::tell_in_thread};
use crate::{
    app::{App, CardJob, Page, Part, Result},
    domain::{ChannelRef, Decision, Timestamp},
    store::Tx,
};

/// Older than any revision that is wanted, so a message recorded with it is edited next.
const UNKNOWN_REVISION: i64 = 0;

/// How an attempt to draw a message ended.
#[derive(Clone, Debug)]
pub enum CardOutcome {
    Drawn(Drawn),
    /// The message was deleted, or can no longer be edited.
    Gone,
    /// It need not be posted, or kept up to date any more.
    Dropped,
    /// Another message stands for it.
    Folded,
    /// It is a direct message that its reader does not take.
    ReaderUnreachable,
    Failed(Failed),
}

/// The message is in chat.
#[derive(Clone, Debug)]
pub struct Drawn {
    pub message: String,
    pub url: Option<String>,
    /// When it was first shown, if this is its post.
    pub at: Timestamp,
    /// False where it may be an earlier post, whose contents are unknown.
    pub is_current: bool,
    /// Whether it was meant for a thread, and is in the channel.
    pub has_left_thread: bool,
    /// What the thread needs next. Pages are added one at a time, so that new cards get their turn between them.
    pub follow_up: Vec<Page>,
}

/// The call will be tried again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failed {
    /// Whether a post may have arrived.
    pub in_doubt: bool,
    pub problem: Option<String>,
    /// Whether the problem is the channel's, and so that of every card waiting for it.
    pub affects_channel: bool,
    /// Lets the messages that are due before this time go first.
    pub retry_at: Option<Timestamp>,
}

impl App {
    /// Records the intent to post or edit, so that after a crash the next try allows for this one.
    /// Returns whether the message is still wanted.
    pub async fn begin_call(&self, job: &mut CardJob) -> Result<bool> {
        let card = job.card.clone();
        let thread = job.thread.clone();
        let write = self.write(job.about.team(), move |_, tx, now| {
            Box::pin(async move {
                let is_wanted = tx.set_card_tried(&card, thread.as_deref(), now).await?;
                Ok(is_wanted.then_some(now))
            })
        });
        job.called_at = write.await?;
        Ok(job.called_at.is_some())
    }

    pub async fn record_card(&self, job: CardJob, outcome: CardOutcome) -> Result<()> {
        if let CardOutcome::Drawn(drawn) = &outcome
            && job.part == Part::Card
            && let Some(decision) = job.about.decision()
        {
            self.announce_drawn(&job, decision, drawn);
        }
        if let CardOutcome::Drawn(drawn) = &outcome
            && job.card.message.is_none()
        {
            self.calls.note(&job, drawn.at);
        }
        self.write(job.about.team(), move |app, tx, now| {
            Box::pin(async move {
                match outcome {
                    CardOutcome::Drawn(drawn) => record_drawn(&app, tx, &job, drawn, now).await,
                    CardOutcome::Gone => record_gone(tx, &job).await,
                    CardOutcome::Dropped => Ok(tx.delete_card(&job.card).await?),
                    CardOutcome::Folded => app.record_folded(tx, &job, now).await,
                    CardOutcome::ReaderUnreachable => call_in_the_channel(tx, &job, now).await,
                    CardOutcome::Failed(failed) => record_failed(tx, &job, failed, now).await,
                }
            })
        })
        .await
    }

    /// Tells whoever answered that the card shows it, and measures how long a first post took.
    fn announce_drawn(&self, job: &CardJob, decision: &Decision, drawn: &Drawn) {
        if drawn.is_current && !decision.needs_an_answer() {
            let platform = job.card.channel_ref.channel.platform;
            let key = ((decision.team(), decision.id()), platform);
            self.signals.drawn.publish(&key, ());
        }
        let is_first_post =
            job.card.message.is_none() && decision.round() == 1 && decision.shown_at().is_none();
        if is_first_post {
            let delay = self.clock.now() - decision.created_at();
            self.metrics
                .delivery_seconds
                .observe(delay.as_seconds_f64());
        }
    }

    /// A message was deleted. If it was an open card, the edit that this asks for fails, and it is posted again.
    pub async fn message_deleted(&self, channel_ref: &ChannelRef, message: &str) -> Result<()> {
        let Some(team) = self.team_at(channel_ref).await?.map(|team| team.id) else {
            return Ok(());
        };
        let channel = &channel_ref.channel;
        let Some(id) = self.store.open_decision_at(team, channel, message).await? else {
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

async fn record_drawn(
    app: &App,
    tx: &mut Tx,
    job: &CardJob,
    drawn: Drawn,
    now: Timestamp,
) -> Result<()> {
    let card = &job.card;
    let revision = if drawn.is_current {
        job.wanted
    } else {
        UNKNOWN_REVISION
    };
    if !tx
        .set_card_shown(job, &drawn.message, drawn.url.as_deref(), revision)
        .await?
    {
        return keep_second_copy(tx, job, drawn.message, now).await;
    }
    if card.message.is_none() && card.problem.is_some() {
        tx.set_channel_problem(&card.channel_ref, None).await?;
    }
    if drawn.has_left_thread && job.part == Part::Card {
        tx.set_card_unthreaded(card).await?;
    }
    let Some(decision) = job.about.decision() else {
        return Ok(());
    };
    for page in &drawn.follow_up {
        tx.insert_page(decision, &card.channel_ref, page, now)
            .await?;
    }
    if job.part == Part::File && drawn.follow_up.is_empty() {
        redraw_card(tx, job, now).await?;
    }
    // The card that this one superseded can link to it from now on.
    if job.part == Part::Card
        && card.message.is_none()
        && let Some(previous) = tx.previous_in_lineage(decision).await?
        && previous.decision.successor() == Some(decision.id())
    {
        tx.redraw(&previous, now).await?;
    }
    let team = tx.team(decision.team()).await?;
    if let Some(morning) = job.notifying.morning
        && card.message.is_none()
    {
        morning::schedule(tx, &team, morning, now).await?;
    }
    if job.part == Part::Card && decision.is_open() && team.settings.has(&card.channel_ref) {
        app.start_clocks(tx, decision, drawn.at).await?;
        if let Some(last) = job.last_listed
            && drawn.is_current
        {
            app.list_sharers(tx, decision, last, drawn.at).await?;
        }
    }
    Ok(())
}

/// Another replica posted the card too, and recorded its post first. This copy must be kept up to date as well.
async fn keep_second_copy(
    tx: &mut Tx,
    job: &CardJob,
    message: String,
    now: Timestamp,
) -> Result<()> {
    let channel_ref = &job.card.channel_ref;
    if job.part == Part::Card
        && job.card.message.is_none()
        && let Some(decision) = job.about.decision()
        && let Some(record) = tx.record(decision.team(), decision.id()).await?
        && record.is_stray(channel_ref, &message)
    {
        tx.insert_card(decision, channel_ref, Some(message), now)
            .await?;
    }
    Ok(())
}

/// A decision's only card in the channel is posted again. A second copy, or a bulletin, stays deleted.
async fn record_gone(tx: &mut Tx, job: &CardJob) -> Result<()> {
    let card = &job.card;
    let Some(decision) = job.about.decision() else {
        return Ok(tx.delete_card(card).await?);
    };
    let record = tx.record(decision.team(), decision.id()).await?;
    let cards = record.map(|record| record.cards).unwrap_or_default();
    let copies = cards
        .iter()
        .filter(|copy| copy.channel_ref == card.channel_ref)
        .count();
    let is_direct = job.notifying.reader.is_some();
    if copies > 1 || is_direct {
        tx.delete_card(card).await?;
    } else {
        tx.set_card_gone(card).await?;
    }
    Ok(())
}

/// The channel's cards spare whoever gets direct messages, so that must end for someone who takes none.
async fn call_in_the_channel(tx: &mut Tx, job: &CardJob, now: Timestamp) -> Result<()> {
    let team = tx.team(job.about.team()).await?;
    let mut settings = team.settings.clone();
    settings
        .direct
        .retain(|reader| reader.channel_ref != job.card.channel_ref);
    tx.save_settings(team.id, settings).await?;
    tx.delete_card(&job.card).await?;
    if let Some(decision) = job.about.decision()
        && let Some(record) = tx.record(team.id, decision.id()).await?
    {
        tell_in_thread(
            tx,
            &record,
            None,
            Part::Reminder,
            FIRST_REMINDER as u32,
            now,
        )
        .await?;
    }
    Ok(())
}

async fn record_failed(tx: &mut Tx, job: &CardJob, failed: Failed, now: Timestamp) -> Result<()> {
    let card = &job.card;
    let is_post = card.message.is_none();
    let problem = failed.problem.as_deref();
    // Only a post that may have arrived keeps its intent, so that it is searched for. An edit is simply made again.
    if !(is_post && failed.in_doubt) {
        tx.set_card_untried(job).await?;
    }
    if let Some(until) = failed.retry_at {
        tx.postpone_card(card, until, problem).await?;
    }
    if is_post && failed.affects_channel {
        tx.set_channel_problem(&card.channel_ref, problem).await?;
    }
    if job.part == Part::File && problem.is_some() && problem != card.problem.as_deref() {
        redraw_card(tx, job, now).await?;
    }
    Ok(())
}

/// For a file in the thread, since the card says how far its files have got.
async fn redraw_card(tx: &mut Tx, job: &CardJob, now: Timestamp) -> Result<()> {
    if let Some(decision) = job.about.decision()
        && let Some(record) = tx.record(decision.team(), decision.id()).await?
    {
        tx.redraw(&record, now).await?;
    }
    Ok(())
}
