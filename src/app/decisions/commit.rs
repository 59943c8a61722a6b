//! The one function that commits a decision's events, with all that follows from them.

use std::sync::Arc;

use super::{
    announce::announce,
    read::load,
    runs::update_run,
    show::{post_notice, update_cards},
};
use crate::{
    app::{
        App, Result,
        agents::presence::{repeat_question, tell_of_amendment, tell_readers},
        memory::{
            recall::update_memory,
            study::{study, study_later},
        },
        outbox::reruns::schedule_rerun,
    },
    domain::{Author, Command, DecisionId, Event, Source, TeamId, Timestamp, Transition, apply},
    store::{CardState, Record, Tx},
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
            // An answer is learned from before it is replaced.
            if matches!(
                event.transition(),
                Transition::Failed | Transition::Overruled
            ) {
                study(tx, key.0, now).await?;
            }
            tx.save_decision(&event).await?;
            update_run(tx, &event, now).await?;

            let occasion = Occasion {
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
            post_notice(tx, &record, occasion, now).await?;
            update_cards(tx, &mut record, occasion, now).await?;
            let record = Arc::new(record);
            announce(tx, &record, occasion, now).await?;
            // Followers and plans commit in their turn, so this future must be boxed.
            latest = Some(Box::pin(self.follow_up(tx, record, occasion, author, now)).await?);
        }
        Ok(latest)
    }

    /// Passes the news on to memory, learnings, the plan and other decisions.
    async fn follow_up(
        &self,
        tx: &mut Tx,
        record: Arc<Record>,
        occasion: Occasion,
        author: &Author,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let decision = &record.decision;
        let has_new_answer = matches!(
            occasion.transition,
            Transition::Resolved | Transition::Overruled
        );
        if has_new_answer {
            update_memory(tx, decision, occasion, author, now).await?;
            tell_of_amendment(tx, decision).await?;
            schedule_rerun(tx, decision, now).await?;
        }
        let stays_open = occasion.was_open && decision.is_open();
        let only_moves_along = matches!(
            occasion.transition,
            Transition::Asked | Transition::PickedUp
        );
        if !stays_open && !only_moves_along {
            study_later(tx, decision, has_new_answer && !occasion.is_follower, now).await?;
        }
        if occasion.transition == Transition::Overruled {
            tell_readers(tx, decision).await?;
        }
        if occasion.transition == Transition::Chased {
            repeat_question(tx, decision).await?;
        }
        if occasion.is_follower {
            return Ok(record);
        }
        let was_left_unanswered = occasion.was_open
            && matches!(
                occasion.transition,
                Transition::Expired | Transition::Cancelled
            );
        if has_new_answer || was_left_unanswered {
            self.tell_plan(tx, decision, now).await?;
        }
        if occasion.transition == Transition::Resolved
            && decision
                .resolution()
                .is_some_and(|given| given.source == Source::Person)
        {
            let waited = now - decision.created_at();
            self.metrics.answer_seconds.observe(waited.as_seconds_f64());
        }
        self.tell_followers(tx, record, occasion, author, now).await
    }
}

/// What the helpers of `commit` know of the event in hand, besides its decision.
#[derive(Clone, Copy)]
pub(in crate::app) struct Occasion {
    pub transition: Transition,
    pub is_follower: bool,
    pub was_open: bool,
    /// Whether the decision is open after the command's last event. If not, nobody is called to it.
    pub ends_open: bool,
}
