//! The one function that commits a decision's events, with all that follows from them.

use std::sync::Arc;

use super::{followers, read::load};
use crate::{
    app::{
        App, Part, Result,
        memory::{learnings::teach, recall::update_memory},
        outbox::{cards::tell_in_thread, feed},
    },
    domain::{
        Asker, Author, Command, DecisionId, Event, Placement, Run, Source, TeamId, Timestamp,
        Transition, apply,
    },
    store::{CardState, Change, Record, Tx},
    wire::EventKind,
};

impl App {
    /// Carries out a command in a transaction of its own.
    pub(in crate::app) async fn command(
        &self,
        team: TeamId,
        id: DecisionId,
        author: Author,
        command: Command<'static>,
    ) -> Result<Arc<Record>> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let record = load(tx, team, id).await?;
                app.carry_out(tx, record, command, &author, now).await
            })
        })
        .await
    }

    /// Applies the command and commits its events. Returns the decision as it then stands.
    pub(in crate::app) async fn carry_out(
        &self,
        tx: &mut Tx,
        record: Record,
        command: Command<'_>,
        author: &Author,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let team = tx.team(record.decision.team()).await?;
        let events = apply(&record.decision, command, author, &team.settings, now)?;
        let committed = self.commit(tx, &record.cards, events, author, now).await?;
        Ok(committed.unwrap_or_else(|| Arc::new(record)))
    }

    /// Stores one decision's events, and does what follows from each. `cards` are those that show
    /// the decision so far. Returns the decision as it then stands, or None if there was no event.
    pub(in crate::app) async fn commit(
        &self,
        tx: &mut Tx,
        cards: &[CardState],
        events: Vec<Event>,
        author: &Author,
        now: Timestamp,
    ) -> Result<Option<Arc<Record>>> {
        let ends_open = events.last().is_some_and(|last| last.decision().is_open());
        let mut latest: Option<Arc<Record>> = None;
        for mut event in events {
            let key = (event.decision().team(), event.decision().id());
            if self.signals.parked.subscribers(&key) > 0 {
                event.hand_to_waiting_pipeline(now);
            }
            tx.save_decision(&event).await?;
            update_run(tx, &event, now).await?;

            let step = Step {
                transition: event.transition(),
                is_follower: event.is_follower(),
                was_open: event.was_open(),
                ends_open,
            };
            let mut record = Record {
                decision: event.into_decision(),
                cards: latest
                    .as_ref()
                    .map_or(cards, |record| &record.cards)
                    .to_vec(),
            };
            post_notice(tx, &record, step, now).await?;
            update_cards(tx, &mut record, step, now).await?;
            let record = Arc::new(record);
            announce(tx, &record, step, now).await?;
            // Followers and plans commit in their turn, so this future must be boxed.
            latest = Some(Box::pin(self.follow_up(tx, record, step, author, now)).await?);
        }
        Ok(latest)
    }

    /// Passes the news on to memory, learnings, the plan and other decisions.
    async fn follow_up(
        &self,
        tx: &mut Tx,
        record: Arc<Record>,
        step: Step,
        author: &Author,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let decision = &record.decision;
        let has_new_answer = matches!(
            step.transition,
            Transition::Resolved | Transition::Overruled
        );
        if has_new_answer {
            update_memory(tx, decision, step, author, now).await?;
        }
        if step.is_follower {
            return Ok(record);
        }
        if has_new_answer {
            teach(tx, decision, now).await?;
        }
        let was_left_unanswered =
            step.was_open && matches!(step.transition, Transition::Expired | Transition::Cancelled);
        if has_new_answer || was_left_unanswered {
            self.tell_plan(tx, decision, now).await?;
        }
        if step.transition == Transition::Resolved
            && decision
                .resolution()
                .is_some_and(|given| given.source == Source::Person)
        {
            let waited = now - decision.created_at();
            self.metrics.answer_seconds.observe(waited.as_seconds_f64());
        }
        self.tell_followers(tx, record, step, author, now).await
    }
}

/// What the helpers of `commit` know of the event in hand, besides its decision.
#[derive(Clone, Copy)]
pub(in crate::app) struct Step {
    pub transition: Transition,
    pub is_follower: bool,
    pub was_open: bool,
    /// Whether the decision is open after the command's last event. If not, nobody is called to it.
    pub ends_open: bool,
}

/// Creates the run at its first mention, and has it keep what it must of the event.
async fn update_run(tx: &mut Tx, event: &Event, now: Timestamp) -> Result<()> {
    let decision = event.decision();
    let team = decision.team();
    let name = decision.request().run.as_deref();
    if event.transition() == Transition::Asked
        && let (Some(name), Asker::Token(token)) = (name, decision.asker())
        && tx.run(team, Some(name)).await?.is_none()
    {
        tx.save_run(team, &Run::new(name, *token, now)).await?;
    }
    if event.transition() == Transition::WaiterJoined
        && let Some(waiter) = decision.waiters().last()
        && let Some(name) = &waiter.run
    {
        let stored = tx.run(team, Some(name)).await?;
        let mut run = stored.unwrap_or_else(|| Run::new(name, waiter.token, now));
        run.joined.insert(decision.id());
        tx.save_run(team, &run).await?;
    }
    if Run::takes_note_of(event)
        && let Some(mut run) = tx.run(team, name).await?
    {
        run.note(event);
        tx.save_run(team, &run).await?;
    }
    Ok(())
}

/// Has a message posted in the card's thread, since an edit notifies nobody.
async fn post_notice(tx: &mut Tx, record: &Record, step: Step, now: Timestamp) -> Result<()> {
    let decision = &record.decision;
    let last_index = |length: usize| length.saturating_sub(1) as u32;
    let (platform, part, number) = match step.transition {
        Transition::Failed | Transition::Revised if step.ends_open => (None, Part::Round, 0),
        Transition::Reminded => (None, Part::Reminder, decision.timer().reminders_sent),
        Transition::Discussed | Transition::Replied if !step.is_follower => {
            (None, Part::Remark, last_index(decision.discussion().len()))
        }
        Transition::Assigned if !step.is_follower => {
            let platform = decision.assignee().map(|assignee| assignee.platform);
            (
                platform,
                Part::Assignment,
                last_index(decision.assignments().len()),
            )
        }
        Transition::Resolved | Transition::Expired | Transition::Cancelled if step.was_open => {
            match decision.asker().person() {
                Some(asker) if decision.cancelled_by() != Some(&asker.to_string()) => {
                    (Some(asker.platform), Part::Verdict, 0)
                }
                _ => return Ok(()),
            }
        }
        _ => return Ok(()),
    };
    tell_in_thread(tx, record, platform, part, number, now).await
}

/// Marks the cards that are out of date, and adds those that are missing.
async fn update_cards(tx: &mut Tx, record: &mut Record, step: Step, now: Timestamp) -> Result<()> {
    let team = tx.team(record.decision.team()).await?;
    let is_shared = matches!(record.decision.placement(), Placement::Shared { .. });
    let is_out_of_date = match step.transition {
        Transition::Asked => is_shared,
        Transition::Reminded => record.decision.timer().is_escalated(),
        Transition::Rerouted => record
            .cards
            .iter()
            .any(|card| !team.settings.has(&card.channel_ref)),
        Transition::Shown
        | Transition::Picked
        | Transition::WaiterJoined
        | Transition::WaiterLeft => false,
        _ => true,
    };
    if is_out_of_date {
        tx.redraw(record, now).await?;
    }

    match step.transition {
        _ if !step.ends_open => return Ok(()),
        Transition::MovedToOwnCard => record.cards.clear(),
        // What was settled automatically, and then failed, has had no card yet.
        Transition::Asked | Transition::Failed | Transition::Revised | Transition::Rerouted => {}
        _ => return Ok(()),
    }
    // New routes bring a card to the new channel. Otherwise one card on each platform is enough.
    let needs_exact_channel = step.transition == Transition::Rerouted && !is_shared;
    for destination in team.settings.destinations(record.decision.request()) {
        let is_served = record.cards.iter().any(|card| {
            let is_on_platform = card.channel_ref.channel.platform == destination.channel.platform;
            card.channel_ref == *destination
                || (is_on_platform && !needs_exact_channel && team.settings.has(&card.channel_ref))
        });
        if !is_served {
            let card = tx
                .insert_card(&record.decision, destination, None, now)
                .await?;
            record.cards.push(card);
        }
    }
    Ok(())
}

/// Appends the event to the team's feed, and wakes the pipelines that wait on the decision.
async fn announce(tx: &mut Tx, record: &Arc<Record>, step: Step, now: Timestamp) -> Result<()> {
    let kind = feed_kind(step.transition);
    if step.transition == Transition::Overruled && !step.is_follower {
        let runs = followers::mark_runs_overruled(tx, &record.decision).await?;
        feed::emit_naming(tx, EventKind::Overruled, record, Some(runs), now).await?;
    } else if let Some(kind) = kind {
        feed::emit(tx, kind, record, now).await?;
    }
    let is_news = kind.is_some_and(|kind| kind != EventKind::Created);
    if is_news || step.transition == Transition::WaiterLeft {
        tx.announce(Change::Decision(record.clone()));
    }
    Ok(())
}

/// None for a transition that the feed and webhooks do not carry.
fn feed_kind(transition: Transition) -> Option<EventKind> {
    match transition {
        Transition::Asked => Some(EventKind::Created),
        Transition::Resolved => Some(EventKind::Resolved),
        Transition::Expired => Some(EventKind::Expired),
        Transition::Cancelled => Some(EventKind::Cancelled),
        Transition::Superseded => Some(EventKind::Superseded),
        Transition::Overruled => Some(EventKind::Overruled),
        Transition::Succeeded => Some(EventKind::Succeeded),
        Transition::Failed => Some(EventKind::Failed),
        Transition::Revised => Some(EventKind::Revised),
        Transition::Voted => Some(EventKind::Voted),
        Transition::Revoked => Some(EventKind::Revoked),
        Transition::Assigned => Some(EventKind::Assigned),
        Transition::Discussed => Some(EventKind::Discussed),
        Transition::Replied => Some(EventKind::Replied),
        Transition::Reminded
        | Transition::Shown
        | Transition::PickedUp
        | Transition::Picked
        | Transition::WaiterJoined
        | Transition::WaiterLeft
        | Transition::RulesChanged
        | Transition::Rerouted
        | Transition::MovedToOwnCard
        | Transition::Erased => None,
    }
}
