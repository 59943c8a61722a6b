//! What a person in chat does to a decision.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};

use crate::app::{
    App, ChatContext, Part, Result, Surface, outbox::cards::tell_in_thread, outbox::feed,
    teams::chat_context::foreign_card,
};
use crate::{
    card::Target,
    domain::{Answer, Assignment, Decision, Person, Refusal, Request, TeamId, Timestamp},
    store::{Record, Tx},
    wire::EventKind,
};

/// How long a card may take to show an answer before it counts as slow.
const CARD_PATIENCE: Duration = Duration::from_secs(2);

pub struct Answered {
    pub record: Arc<Record>,
    /// Tells whether a card showed the answer promptly.
    pub shown: BoxFuture<'static, bool>,
}

impl App {
    /// The open decision behind a button, if the person may answer it.
    pub async fn inspect(&self, context: &ChatContext, target: &Target) -> Result<Decision> {
        let decision = self.decision_of_button(context, target).await?.decision;
        decision.answerable(Some(target.round))?;
        self.team_by_id(decision.team)
            .await?
            .settings
            .may_answer(&decision, context.person())?;
        Ok(decision)
    }

    /// Answers with what `read` makes of the person's input, and returns once that is stored.
    pub async fn answer_in_chat<F>(
        &self,
        context: &ChatContext,
        target: &Target,
        read: F,
    ) -> Result<Answered>
    where
        F: FnOnce(&Request) -> std::result::Result<Answer, Refusal> + Send + 'static,
    {
        let team = self.team_of_button(context, target).await?;
        let platform = context.person().id.platform;
        let mut drawn = self.signals.drawn.subscribe(((team, target.id), platform));
        let (context, target) = (context.clone(), target.clone());
        let settled = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, team, &target).await?;
                let decision = &mut record.decision;
                decision.answerable(Some(target.round))?;
                tx.team(team)
                    .await?
                    .settings
                    .may_answer(decision, context.person())?;
                decision.answer_as(
                    context.person(),
                    target.round,
                    &read(&decision.request)?,
                    now,
                )?;
                adopt_stray(tx, &mut record, &context, now).await?;
                app.commit_settled(tx, record, Some(context.person()), now)
                    .await
            })
        });
        let record = settled.await?;
        // The pipeline that waits is told first. The platform allows three seconds.
        tokio::task::yield_now().await;
        let (app, until, settled) = (self.clone(), self.after(CARD_PATIENCE), record.clone());
        let shown = async move {
            // A stopping server may still draw the card.
            app.wait(until, drawn.next()).await.is_some()
                || app.stopping.is_cancelled()
                    && tokio::time::timeout(CARD_PATIENCE, drawn.next())
                        .await
                        .is_ok()
                || app.is_replica()
                    && app
                        .store
                        .is_drawn(&settled.decision, platform)
                        .await
                        .unwrap_or(false)
        };
        Ok(Answered {
            record,
            shown: shown.boxed(),
        })
    }

    /// Hands a decision that the context has found to someone else, who is told in its thread.
    pub async fn assign(&self, context: &ChatContext, found: &Decision, to: Person) -> Result<()> {
        let (team, target, actor) = (found.team, Target::of(found), context.person().clone());
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, team, &target).await?;
                tx.team(team)
                    .await?
                    .settings
                    .may_assign(&record.decision.request, &actor, &to)?;
                let number = record.decision.trail.assignments.len() as u32;
                if record.decision.assign(Assignment {
                    to: to.id.clone(),
                    by: actor.id,
                    at: now,
                })? {
                    tx.update_decision(&record.decision).await?;
                    feed::emit(tx, EventKind::Assigned, &record, now).await?;
                    tx.redraw(&record, now).await?;
                    tell_in_thread(
                        tx,
                        &record,
                        Some(to.id.platform),
                        Part::Assignment,
                        number,
                        now,
                    )
                    .await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// Cancels a decision that the context has found.
    pub async fn withdraw(&self, context: &ChatContext, found: &Decision) -> Result<()> {
        let (team, target, actor) = (found.team, Target::of(found), context.person().clone());
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, team, &target).await?;
                tx.team(team)
                    .await?
                    .settings
                    .may_withdraw(&record.decision, &actor)?;
                record.decision.cancel(&actor.id.to_string(), now)?;
                app.commit_settled(tx, record, None, now).await.map(drop)
            })
        })
        .await
    }

    /// A button was pressed on a card whose decision is settled, so that card may be a stray copy.
    pub async fn mend_stale_card(&self, context: &ChatContext, settled: &Decision) -> Result<()> {
        let (team, target, context) = (settled.team, Target::of(settled), context.clone());
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, team, &target).await?;
                adopt_stray(tx, &mut record, &context, now).await
            })
        })
        .await
    }
}

async fn load(tx: &mut Tx, team: TeamId, target: &Target) -> Result<Record> {
    Ok(tx
        .record(team, target.id)
        .await?
        .filter(|record| record.decision.tag == target.tag)
        .ok_or_else(foreign_card)?)
}

/// If the press came from a duplicate that a lost reply left behind, keeps that up to date from now on.
async fn adopt_stray(
    tx: &mut Tx,
    record: &mut Record,
    context: &ChatContext,
    now: Timestamp,
) -> Result<()> {
    if let (Some(seat), Surface::Channel(Some(message))) = (&context.channel_ref, &context.origin.surface)
        // A long approval has buttons in its thread too.
        && record.decision.approved().is_none()
        && record.is_stray(seat, message)
    {
        record.cards.push(
            tx.insert_card(&record.decision, seat, Some(message.clone()), now)
                .await?,
        );
    }
    Ok(())
}
