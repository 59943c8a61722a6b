//! What a person does in chat to settle a decision: the tap, its Undo, and the moment when it counts.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};

use super::in_chat::{adopt_stray, load};
use crate::{
    app::{App, ChatContext, Part, Result, outbox::cards::tell_in_thread, random},
    card::Target,
    domain::{
        Answer, Author, Command, Decision, DecisionId, Intent, Refusal, Request, Timestamp, Vote,
        apply,
    },
    store::{Record, Tx},
};

/// How long a card may take to show an answer before it counts as slow.
const CARD_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Answered {
    pub record: Arc<Record>,
    /// Tells whether a card showed the answer promptly.
    pub shown: BoxFuture<'static, bool>,
}

impl App {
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
        let intent = |decision: &Decision| read(decision.request()).map(Intent::Answer);
        self.tap(context, target, random::tag(), intent).await
    }

    /// For what needs no reading, such as a vote.
    pub async fn act_in_chat(
        &self,
        context: &ChatContext,
        target: &Target,
        intent: Intent,
    ) -> Result<Decision> {
        let answered = self
            .tap(context, target, random::tag(), |_| Ok(intent))
            .await?;
        Ok(answered.record.decision.clone())
    }

    /// Begins an edit, unless that would clear someone else's approval.
    pub async fn edit_if_unapproved(
        &self,
        context: &ChatContext,
        target: &Target,
    ) -> Result<Decision> {
        let editor = context.person().id.clone();
        let intent = move |decision: &Decision| {
            if decision
                .approvers()
                .iter()
                .any(|approver| approver.by != editor)
            {
                return Err(Refusal::ClearsApprovals(Box::new(decision.clone())));
            }
            Ok(Intent::Vote(Vote::EditDirectly))
        };
        let answered = self.tap(context, target, random::tag(), intent).await?;
        Ok(answered.record.decision.clone())
    }

    /// One Undo takes back all the taps that have the same `mark`.
    pub(in crate::app) async fn tap<F>(
        &self,
        context: &ChatContext,
        target: &Target,
        mark: String,
        read: F,
    ) -> Result<Answered>
    where
        F: FnOnce(&Decision) -> std::result::Result<Intent, Refusal> + Send + 'static,
    {
        let team = self.team_of_button(context, target).await?;
        let platform = context.person().id.platform;
        let mut drawn = self.signals.drawn.subscribe(((team, target.id), platform));
        let context = context.clone();
        let target = target.clone();
        let answered = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let mut record = load(tx, team, &target).await?;
                let round = target.round;
                // The input was made for that round's options, so it is read only against them.
                record.decision.answerable(Some(round))?;
                let intent = read(&record.decision)?;
                let author = Author::Person(context.person().clone());
                let tap_on = |decision: &Decision| {
                    let command = Command::Tap {
                        round,
                        intent: intent.clone(),
                        mark: mark.clone(),
                    };
                    apply(decision, command, &author, settings, now)
                };
                // Any refusal comes here, before anything is written.
                let mut events = tap_on(&record.decision)?;
                if let Some(last) = target.last_listed {
                    app.list_only(tx, &record.decision, last, now).await?;
                    record = load(tx, team, &target).await?;
                    events = tap_on(&record.decision)?;
                }
                adopt_stray(tx, &mut record, &context, now).await?;
                let after = app.commit(tx, &record.cards, events, &author, now).await?;
                Ok(after.unwrap_or_else(|| Arc::new(record)))
            })
        });
        let record = answered.await?;
        // Lets the waiting pipeline be told first. The platform allows three seconds for our reply.
        tokio::task::yield_now().await;

        let app = self.clone();
        let until = self.after(CARD_TIMEOUT);
        let settled = record.clone();
        let shown = async move {
            if app.wait(until, drawn.next()).await.is_some() {
                return true;
            }
            // A stopping server may still draw the card.
            if app.stopping.is_cancelled()
                && tokio::time::timeout(CARD_TIMEOUT, drawn.next())
                    .await
                    .is_ok()
            {
                return true;
            }
            // Another replica may have drawn it.
            app.is_replica()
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

    /// An answer from a button is for the agents that were listed above it, up to the `last`, and for
    /// no others. This must be in the answer's own write, since each redraw of the card lists more.
    async fn list_only(
        &self,
        tx: &mut Tx,
        tapped: &Decision,
        last: DecisionId,
        now: Timestamp,
    ) -> Result<()> {
        for sharer in tx.sharers(tapped).await? {
            let command = if sharer.decision.id() <= last {
                Command::List
            } else {
                Command::Unlist
            };
            self.carry_out(tx, sharer, command, &Author::System, now)
                .await?;
        }
        Ok(())
    }

    /// Takes back the taps with this mark that have not counted yet. Returns their decisions.
    pub async fn undo(
        &self,
        context: &ChatContext,
        target: &Target,
        mark: &str,
    ) -> Result<Vec<Decision>> {
        let team = self
            .decision_of_button(context, target)
            .await?
            .decision
            .team();
        let author = Author::Person(context.person().clone());
        let mark = mark.to_owned();
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let mut undone = Vec::new();
                for id in tx.tapped(team, &mark, now).await? {
                    // The undoing of an earlier one on its card may have reached it already.
                    if let Some(record) = tx.record(team, id).await?
                        && let Some(tap) = record.decision.tap()
                        && tap.mark == mark
                    {
                        let tapped_at = tap.resolution.at;
                        let record = app
                            .carry_out(tx, record, Command::Undo, &author, now)
                            .await?;
                        tx.delete_pairings_since(team, id, tapped_at).await?;
                        undone.push(record.decision.clone());
                    }
                }
                Ok(undone)
            })
        })
        .await
    }

    /// Has the decision's tap count, if it has one. Returns the decision as it then stands.
    pub(in crate::app) async fn count_tap(
        &self,
        tx: &mut Tx,
        record: Record,
        now: Timestamp,
    ) -> Result<Record> {
        let team = record.decision.team();
        let id = record.decision.id();
        let Some(tap) = record.decision.tap().cloned() else {
            return Ok(record);
        };
        // The one that was tapped goes first, and the others on its card follow it.
        let mut tapped = record;
        if tap.on != id
            && let Some(original) = tx.record(team, tap.on).await?
            && original.decision.tap() == Some(&tap)
        {
            tapped = original;
        }
        // The tap is for those whom the card listed then. Each of them holds a copy of it.
        for sharer in tx.other_sharers(&tapped.decision).await? {
            if sharer.decision.needs_an_answer() {
                self.carry_out(tx, sharer, Command::Unlist, &Author::System, now)
                    .await?;
            }
        }
        let author = Author::Person(tap.by);
        let counted = self
            .carry_out(tx, tapped, Command::CountTap, &author, now)
            .await?;
        if tap.intent == Intent::JustDecide && !counted.decision.is_open() {
            super::stars::start_just_deciding(tx, &counted.decision, &author).await?;
        }
        if counted.decision.is_open() && !counted.decision.is_joiner() {
            tell_in_thread(tx, &counted, None, Part::Lapsed, 0, now).await?;
        }
        super::read::load(tx, team, id).await
    }
}
